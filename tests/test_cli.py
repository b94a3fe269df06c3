import hashlib
import json
import subprocess
import sys

import numpy as np
import pytest
from pypdf import PdfReader

import faceval_gui as fv
from tests.support.data import crowd, every_pair


def test_photos_to_a_policy_and_a_report(faceval, photos, weights, tmp_path):
    (photos / "a/secret-name.jpg").write_text("broken")
    npz, policy, report = tmp_path / "faces.npz", tmp_path / "policy.json", tmp_path / "report.pdf"
    code, out, _ = faceval("embed", photos, "-o", npz, "--model", weights)
    assert code == 0
    assert "a/secret-name.jpg: not a photo" in out

    code, out, _ = faceval("evaluate", npz, "--json", "--export", policy, "--report", report, "--acknowledge")
    result, saved = json.loads(out), json.loads(policy.read_text())
    with np.load(npz) as arrays:
        assert arrays["paths"][0] == "a/a_0001.png"
        genuine, impostor = every_pair(arrays["embeddings"], arrays["identities"])
    assert (code, result["genuine_pairs"], result["impostor_pairs"]) == (0, 12, 54)
    assert result["fmr"] == np.mean(impostor >= saved["threshold"]) == saved["measured"]["fmr"]
    assert result["fnmr"] == np.mean(genuine < saved["threshold"]) == saved["measured"]["fnmr"]
    assert result["verdict"] == saved["verdict"] == "insufficient_data"
    assert result["skipped"][0]["path"] == "a/secret-name.jpg"
    assert (saved["metric"], saved["operator"]) == ("cosine_similarity", ">=")
    assert saved["pipeline"]["weights_sha256"] == hashlib.sha256(weights.read_bytes()).hexdigest()

    pages = PdfReader(report).pages
    words = " ".join(page.extract_text() for page in pages)
    for part in ("Not enough data", str(saved["threshold"]), "none in 54", "ROC curve"):
        assert part in words
    assert "secret-name" not in words + policy.read_text()
    assert not any(page.images for page in pages)  # the curves are vectors

    direct = json.loads(faceval("evaluate", photos, "--model", weights, "--json")[1])
    assert direct == result


def test_users_text_is_not_read_as_markup(tmp_path):
    name = '#panic("x") *bold* $y$ <z>'
    fv.export_report(fv.evaluate(fv.Embeddings(*crowd([3] * 9), name=name)).calibrate(), tmp_path / "r.pdf")
    assert name in PdfReader(tmp_path / "r.pdf").pages[0].extract_text()


def test_check_exits_3_unless_the_target_is_met(faceval):
    choices = (["--fmr", "1%"], ["--preset", "door-access"], ["--preset", "payment"], ["--threshold", "0.2"])
    results = [faceval("evaluate", "sample", "--check", "--json", *choice) for choice in choices]
    assert [(code, json.loads(out)["verdict"]) for code, out, _ in results] == [
        (0, "met"),
        (3, "not_met"),
        (3, "insufficient_data"),
        (3, "not_met"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "nowhere"], "no folder or file 'nowhere'"),
        (["nowhere"], "no folder or file 'nowhere'"),
        (["evaluate", "."], "holds no photos"),
        (["evaluate", "sample", "--preset", "bank"], "door-access"),
        (["evaluate", "sample", "--preset", "payment", "--fmr", "0.1"], "not both"),
        (["evaluate", "sample", "--threshold", "nan"], "finite"),
        (["evaluate", "sample", "--export", "missing/policy.json"], "Cannot write"),
        (["evaluate", "scores.csv", "--export", "scores.csv"], "also reads"),
        (["evaluate", "sample", "--beta", "2"], "needs --rule f-beta"),
        (["evaluate", "sample", "--rule", "eer", "--threshold", "1"], "not both"),
        (["evaluate", "sample", "--rule", "fnmr", "--fmr", "0.1"], "sets none"),
        (["evaluate", "sample", "--every-group"], "--groups FILE"),
        (["evaluate", "sample", "--one-to-many"], "photo folder or on embeddings"),
        (["evaluate", "sample", "--tries", "0"], "tries must be"),
        (["compare", "sample", "sample"], "same pairs"),
        (["presets", "--save", "mine"], "--fmr"),
        (["embed", ".", "-o", "faces.csv"], "end in .npz"),
    ],
)
def test_bad_input_exits_2_with_one_message(faceval, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    code, out, err = faceval(*arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_every_analysis_prints_as_text_and_as_json(faceval, tmp_path):
    vectors, people = crowd([3] * 200)
    for name, rows in (("a", people < 120), ("b", people >= 100)):
        np.savez(tmp_path / f"{name}.npz", embeddings=vectors[rows], identities=people[rows])
    (tmp_path / "g.csv").write_text("identity,site\n" + "".join(f"{n},s{n % 2}\n" for n in range(200)))
    arguments = ["evaluate", tmp_path / "a.npz", "--fmr", "0.01", "--groups", tmp_path / "g.csv", "--every-group"]
    arguments += ["--measures", "--likelihood-ratios", "--one-to-many", "--folds", "3", "--tries", "2"]
    arguments += ["--test", tmp_path / "b.npz"]
    result = json.loads(faceval(*arguments, "--json")[1])
    assert {"roc_band", "likelihood_ratios", "identification", "cross_validation", "yearly_risk"} < set(result)
    assert (result["test"]["shared_people"], result["test"]["people"]) == (20, 80)
    assert max(group["fmr_bound"] for group in result["groups"]["members"].values()) == result["fmr_bound"] <= 0.01
    code, out, _ = faceval(*arguments)
    assert (code, out.count("\n---")) == (0, 7)


def test_compare_gives_delongs_test_for_two_tables(faceval, tmp_path):
    from MLstatkit import Delong_test

    random, labels = np.random.default_rng(0), np.arange(300) % 3 == 0
    first = (2 * labels + random.normal(size=300)).round(1)
    second = (first + random.normal(size=300)).round(1)
    for name, scores in (("a", first), ("b", second)):
        np.savetxt(tmp_path / f"{name}.csv", np.c_[labels, scores], "%g", ",", header="label,score", comments="")
    result = json.loads(faceval("compare", tmp_path / "a.csv", tmp_path / "b.csv", "--json")[1])
    assert result["p_value"] == pytest.approx(Delong_test(labels.astype(int), first, second)[1], abs=1e-9)
    assert (result["auc_a"] > result["auc_b"], result["verdict"]) == (True, "better")
    assert "A is worse than B" in faceval("compare", tmp_path / "b.csv", tmp_path / "a.csv")[1].splitlines()[-1]


def test_a_saved_preset_is_listed_and_used(faceval):
    assert faceval("presets", "--save", "Side door", "--fmr", "0.5%")[0] == 0
    assert "side-door" in faceval("presets")[1]
    assert json.loads(faceval("evaluate", "sample", "--preset", "side-door", "--json")[1])["target"]["fmr"] == 0.005


def test_a_failed_export_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "policy.json").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(fv.FaceValError, match="No space left"):
        fv.export_policy(fv.evaluate("sample").calibrate(), tmp_path / "policy.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_cached_folder_needs_neither_torch_nor_qt(photos, weights):
    fv.embed(photos, model=weights)
    script = (
        "import sys, faceval_gui as fv, faceval_gui.cli; fv.evaluate(sys.argv[1], model=sys.argv[2]).calibrate();"
        "print({'torch', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, photos, weights], text=True) == "set()\n"
