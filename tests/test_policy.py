import csv
import json
import math
import os
import runpy
import shlex
import subprocess
import sys
import tomllib
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations

import jsonschema
import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

import faceval_gui as fv
from faceval_gui.core.files import RESOURCES
from faceval_gui.core.words import number, percent
from tests.support.data import crowd, featured

SCHEMA = json.loads((RESOURCES / "policy.schema.json").read_text())
FORMULAS = {
    "cosine_distance": lambda s: 1 - s,
    "squared_l2": lambda s: 2 - 2 * s,
    "l2": lambda s: np.sqrt(2 - 2 * s),
    "angular": lambda s: np.array([math.acos(each) / math.pi for each in s]),
}


@pytest.fixture(scope="module")
def made_up():
    return fv.evaluate(fv.Embeddings(*crowd([3] * 60)))


def table(path, genuine, impostor):
    path.write_text(
        "label,score\n" + "".join(f"{label},{x}\n" for label, own in ((1, genuine), (0, impostor)) for x in own)
    )
    return path


def test_every_kind_of_policy_fits_the_schema(made_up, tmp_path):
    faces = featured([4] * 40)
    distances = fv.evaluate(table(tmp_path / "d.csv", np.linspace(0.1, 0.6, 50), np.linspace(0.5, 1.2, 500)))
    for evaluation in (made_up, distances, fv.evaluate("sample"), fv.evaluate(faces, gate=fv.fit_gate(faces))):
        fv.export_policy(calibration := evaluation.calibrate(fmr=0.05), tmp_path / "p.json")
        jsonschema.validate(values := json.loads((tmp_path / "p.json").read_text()), SCHEMA)
        verifier = fv.Verifier(tmp_path / "p.json")
        assert verifier.policy.threshold == calibration.cut
        assert [verifier.decide(each["score"]).decision for each in values["examples"]] == ["accept"] * 2 + [
            "reject"
        ] * 2


def test_every_form_and_unit_makes_the_same_decisions_at_a_tie(crowd_project, tmp_path):
    evaluation = fv.evaluate(crowd_project)
    scores = np.append(evaluation.comparisons.genuine.scores, evaluation.comparisons.tail.scores).astype(float)
    for threshold in np.sort(scores)[[-60, -130, -900]].tolist():
        calibration = evaluation.calibrate(fmr=0.9, threshold=threshold)
        for name in ("p.json", "p.yaml", "p.toml", ".env"):
            fv.export_policy(calibration, tmp_path / name)
        readers = {"p.json": json.loads, "p.yaml": yaml.safe_load, "p.toml": tomllib.loads}
        env = dict(each.split("=", 1) for each in shlex.split((tmp_path / ".env").read_text()))
        for values in (read((tmp_path / name).read_text()) for name, read in readers.items()):
            assert (values["threshold"], values["operator"]) == (threshold, env["FACEVAL_OPERATOR"])
            for name, formula in FORMULAS.items():
                assert float(env[f"FACEVAL_THRESHOLD_{name.upper()}"]) == values["units"][name]["threshold"]
                assert np.array_equal(formula(scores) <= values["units"][name]["threshold"], scores >= threshold)


def test_verify_and_the_snippet_decide_as_the_evaluation_does(faceval, crowd_project, weights, tmp_path, monkeypatch):
    root, faces = crowd_project.system.photos, crowd_project.system.data
    gate = replace(fv.fit_gate(crowd_project), limit=9.0)
    calibration = fv.evaluate(crowd_project, gate=gate).calibrate(fmr=0.3, threshold=0.7)
    for name in ("p.json", "p.py"):
        fv.export_policy(calibration, tmp_path / name)
    monkeypatch.setenv("FACEVAL_MODEL", str(weights))
    snippet, verifier = runpy.run_path(str(tmp_path / "p.py")), fv.Verifier(tmp_path / "p.json")
    for a, b in combinations((0, 1, 5, 6), 2):
        score, both = float(faces.vectors[a] @ faces.vectors[b]), root / faces.paths[[a, b]].astype(object)
        found = verifier.verify(*both)
        assert (found.score, bool(found)) == (pytest.approx(score, abs=1e-5), score >= 0.7)
        assert snippet["verify"](*both) == found.decision
    face = faces.records([0])
    assert snippet["uncertainty"](face["features"][0].astype(float)) == pytest.approx(gate.scores(face)[0], rel=1e-4)

    Image.new("RGB", (90, 90)).save(blank := tmp_path / "blank.png")
    for photo, code, decision in ((faces.paths[1], 0, "accept"), (faces.paths[5], 1, "reject"), (blank, 1, "refused")):
        ran = faceval("verify", tmp_path / "p.json", root / faces.paths[0], root / photo, "--json")
        assert (ran[0], json.loads(ran[1])["decision"]) == (code, decision)
    assert faceval("verify", tmp_path / "p.json", blank, tmp_path / "missing.png")[0] == 2
    strict = fv.Verifier(replace(verifier.policy, gate=replace(gate, limit=0.0)))
    assert strict.verify(*both).decision == "refused"

    (other := tmp_path / "other.pt").write_bytes(b"other weights")
    code, _, error = faceval("verify", tmp_path / "p.json", blank, blank, "--model", other)
    assert (code, "different ones" in error) == (2, True)
    with pytest.raises(fv.FaceValError, match="crop_margin_px"):
        fv.Verifier(replace(verifier.policy, pipeline=replace(faces.pipeline, crop_margin_px=0))).verify(*both)


def test_an_unsupported_or_missed_target_needs_acknowledging(faceval, tmp_path):
    path = tmp_path / "p.json"
    for how in (("--preset", "payment"), ("--threshold", "0.1")):
        code, _, error = faceval("evaluate", "sample", *how, "--export", path, "--curve", tmp_path / "c.csv")
        assert (code, "--acknowledge" in error, path.exists(), (tmp_path / "c.csv").exists()) == (3, True, False, True)
    assert faceval("evaluate", "sample", *how, "--export", path, "--acknowledge")[0] == 0
    assert json.loads(path.read_text())["acknowledged"]
    assert faceval("evaluate", "sample", "--fmr", "0.01", "--fnmr", "1e-4", "--export", path)[0] == 0
    assert not json.loads(path.read_text())["acknowledged"]


def test_an_edited_or_newer_policy_is_refused_and_a_reformatted_one_is_not(made_up, tmp_path):
    fv.export_policy(made_up.calibrate(fmr=0.05), path := tmp_path / "p.json")
    values = json.loads(path.read_text())
    path.write_text(json.dumps(values, indent=7, sort_keys=True).replace(".0,", ","), encoding="utf-16", newline="\r\n")
    assert fv.Verifier(path).policy.threshold == values["threshold"]
    cases = {
        "edited since": values | {"threshold": 0.1},
        "newer FaceVal": values | {"version": 2},
        "not a FaceVal": [1],
    }
    for message, changed in cases.items():
        path.write_text(json.dumps(changed))
        with pytest.raises(fv.FaceValError, match=message):
            fv.Verifier(path)


def test_a_kill_during_export_leaves_the_old_file_whole(tmp_path):
    (path := tmp_path / "p.json").write_text("old")
    script = "import os, sys, faceval_gui as fv; os.fsync = lambda _: os._exit(9)\n"
    script += "fv.export_policy(fv.evaluate('sample').calibrate(fmr=0.01), sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", script, path], env=os.environ).returncode == 9
    assert path.read_text() == "old"


@given(st.floats(0.05, 0.9))
def test_other_systems_settings_are_never_more_lenient(made_up, threshold):
    scores = np.append(threshold + np.linspace(-2e-6, 2e-6, 41), np.linspace(-0.9, 0.99, 300))
    calibration = made_up.calibrate(threshold=threshold)
    rules = {
        "deepface": lambda value: np.round(1 - scores, 6) <= value,
        "immich": lambda value: 1 - scores <= value,
        "insightface": lambda value: scores >= value,
        "sface": lambda value: scores >= value,
    }
    for system, rule in rules.items():
        accepted = rule(fv.system_setting(calibration, system).value)
        assert not accepted[scores < threshold - 1e-12].any()
        assert accepted[scores > threshold + 1.6e-6].all()


@given(st.floats(0.05, 0.9))
def test_comprefaces_setting_allows_for_its_rounding(made_up, threshold):
    def similarity(cosine):
        return (1 + np.tanh(5.291995557 * (1.1817961 - np.sqrt(2 - 2 * cosine)))) / 2

    def reported(cosine):
        return float(Decimal(repr(float(similarity(cosine)))).quantize(Decimal("0.00001"), ROUND_HALF_UP))

    value = fv.system_setting(made_up.calibrate(threshold=threshold), "compreface").value
    assert reported(threshold - 1e-12) < value <= similarity(threshold) + 1.5e-5


def test_settings_keep_within_what_immich_and_frigate_accept(made_up, tmp_path):
    with pytest.raises(fv.FaceValError, match=r"accepts only 0\.1 to 2"):
        fv.system_setting(made_up.calibrate(threshold=0.95), "immich")
    alike = fv.evaluate(table(tmp_path / "s.csv", np.linspace(0.5, 0.99, 50), np.linspace(0.1, 0.6, 500)))
    notes = [fv.system_setting(alike.calibrate(threshold=each), "frigate").note for each in (0.611, 0.8, 0.81)]
    assert ["unknown_score to 0.61" in notes[0], "unknown_score to 0.79" in notes[1]] == [True, True]
    assert "unknown_score" not in notes[2]
    fv.export_policy(alike.calibrate(threshold=0.611), tmp_path / "p.env", acknowledge=True, system="frigate")
    assert f"# {notes[0]}\n" in (tmp_path / "p.env").read_text()
    with pytest.raises(fv.FaceValError, match="cannot express"):
        fv.system_setting(alike.calibrate(threshold=0.01), "frigate")


def test_settings_for_imported_scores_and_those_that_cannot_be_expressed(faceval, made_up, tmp_path):
    low, high = np.linspace(0.1, 0.6, 50), np.linspace(0.5, 0.99, 500)
    distances, alike = table(tmp_path / "d.csv", low, high), table(tmp_path / "s.csv", high, low)

    def setting(source, system, threshold):
        code, out, error = faceval(
            "evaluate", source, "--threshold", threshold, "--system", system, "--acknowledge", "--json"
        )
        return (
            error
            if code
            else (json.loads(out)["operator"], json.loads(out)["threshold"], json.loads(out)["setting"]["value"])
        )

    assert setting(distances, "deepface", 0.4123456) == ("<=", 0.4123456, 0.412345)
    assert setting(distances, "face_recognition", 0.45) == ("<=", 0.45, 0.45)
    assert setting(alike, "frigate", 0.611) == (">=", 0.611, 0.62)
    assert setting(alike, "frigate", 0.57) == (">=", 0.57, 0.57)
    assert "cannot express" in setting(alike, "frigate", 1.001)
    assert "cannot express" in setting(distances, "deepface", 1e-7)
    assert "DeepFace compares distances" in setting(alike, "deepface", 0.6)
    assert "FaceVal's own detector" in setting("sample", "deepface", 0.6)
    for system in ("face_recognition", "frigate"):
        with pytest.raises(fv.FaceValError, match="cannot express"):
            fv.system_setting(made_up.calibrate(), system)


def test_tables_are_exact_and_names_stay_text(tmp_path):
    vectors, people = crowd([3] * 20)
    names = [f'=1+1;@"{each}\n\u738b' for each in people]
    calibration = (evaluation := fv.evaluate(fv.Embeddings(vectors, names))).calibrate(threshold=0.55)
    fv.export_errors(calibration, tmp_path / "e.csv")
    fv.export_curve(calibration, tmp_path / "c.csv")
    errors, curve = (list(csv.reader((tmp_path / name).open(encoding="utf-8-sig")))[1:] for name in ("e.csv", "c.csv"))
    kinds = [line[0] for line in errors]
    assert kinds == ["false_accept"] * calibration.false_matches + ["false_reject"] * calibration.false_non_matches
    assert all(cell.startswith("'=1+1") and "\u738b" in cell for line in errors for cell in line[2:])
    assert all(evaluation.at(float(line[0])).fmr == float(line[1]) for line in curve[::50])


def test_the_report_has_what_the_data_allows_and_prints_text_as_typed(faceval, tmp_path):
    faces, title = featured([4] * 40), "\u5317\u95e8 Zo\u00eb's #x *y* <b> $z$ @w \\ // office"
    (tmp_path / "g.csv").write_text(
        "identity,site\n" + "".join(f"{n},{chr(0x4E1C + n % 2)}$\n" for n in range(40)), "utf-8"
    )
    other = fv.System(fv.Embeddings(faces.vectors[:, :20], faces.identities, faces.paths, name="vendor"))
    fv.save_project(fv.Project((fv.System(faces, gate=fv.fit_gate(faces)), other)), tmp_path / "p.faceval")
    outputs = "--report", tmp_path / "r.pdf", "--export", tmp_path / "p.json", "--paper", "Letter", "--fmr", 0.05
    assert (
        faceval("evaluate", tmp_path / "p.faceval", "--groups", tmp_path / "g.csv", "--title", title, *outputs)[0] == 0
    )
    pages, policy = PdfReader(tmp_path / "r.pdf").pages, json.loads((tmp_path / "p.json").read_text())
    first, everything = pages[0].extract_text(), "".join(page.extract_text() for page in pages)
    assert (title.replace(" ", "") in first.replace(" ", ""), pages[0].mediabox.width) == (True, 612)
    assert number(policy["threshold"]) in first and percent(policy["measured"]["fmr_bound"], up=True) in first
    optional = "Cross-validation", "Groups", "Rejection", "Comparison with vendor"
    assert all(words in everything for words in (*optional, "DET curve", "\u4e1c", policy["data_fingerprint"]))
    assert not any(page.images for page in pages) and ".jpg" not in everything

    faceval("evaluate", table(tmp_path / "s.csv", [0.9, 0.8, 0.4], [0.1, 0.5, 0.2]), "--report", tmp_path / "r.pdf")
    bare = "".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)
    assert "Confusion matrix" in bare and not any(words in bare for words in optional)


def test_faces_are_in_the_report_only_on_request(crowd_project, tmp_path):
    calibration = fv.evaluate(crowd_project).calibrate(threshold=0.5)
    for faces in (False, True):
        fv.export_report(calibration, tmp_path / "r.pdf", project=crowd_project, faces=faces)
        pages = PdfReader(tmp_path / "r.pdf").pages
        assert any(page.images for page in pages) == any(".png" in page.extract_text() for page in pages) == faces
