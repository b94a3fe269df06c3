import json
import sys
from dataclasses import astuple

import numpy as np
import pytest
from pypdf import PdfReader
from sklearn.metrics import confusion_matrix, precision_score

import faceval_gui as fv
from faceval_gui.stats.custom import custom_metrics

pytestmark = pytest.mark.usefixtures("install_metrics")

COUNTS = fv.Counts(true_matches=8, false_non_matches=2, false_matches=30, true_non_matches=960)


def precision(counts):
    return counts.true_matches / (counts.true_matches + counts.false_matches)


def test_metrics_reach_the_terminal_the_json_and_the_report(install_metrics, faceval, tmp_path):
    install_metrics(
        "own_cost", "def cost(c): return 10 * c.false_matches + c.false_non_matches", "Cost = own_cost:cost"
    )
    fv.register_metric("#panic() *bold*", precision)
    fv.register_metric("Broken", lambda counts: counts.typo)
    values = json.loads(faceval("evaluate", "sample", "--json")[1])
    cost = 10 * values["false_matches"] + values["false_non_matches"]
    assert values["custom_metrics"]["Cost"] == cost
    out = faceval("evaluate", "sample", "--report", tmp_path / "r.pdf")[1]
    for text in (out, " ".join(page.extract_text() for page in PdfReader(tmp_path / "r.pdf").pages)):
        for words in (f"Cost {cost:,}", "#panic() *bold* 0.", "Broken failed (AttributeError"):
            assert words in " ".join(text.split())


@pytest.mark.parametrize(
    ("metric", "shown"),
    [
        (lambda _: np.float32(0.5), 0.5),
        (lambda _: 1 / 0, "undefined"),
        (lambda _: np.log(-1), "undefined"),
        (lambda _: "0.5", "failed (not a real number)"),
        (lambda _: np.sqrt(-1 + 0j), "failed (not a real number)"),
        (lambda _: sys.exit("no\nmore"), "failed (SystemExit: no more)"),
    ],
)
def test_what_a_metric_gives_is_a_number_or_a_reason(metric, shown):
    fv.register_metric("Mine", metric)
    assert custom_metrics(COUNTS) == {"Mine": shown}
    fv.register_metric("Mine", None)
    assert custom_metrics(COUNTS) == {}


def test_a_broken_package_is_imported_once_and_hides_no_other(install_metrics, capsys):
    install_metrics("own_exit", "print('imported'); raise SystemExit(3)", "Exit = own_exit:metric")
    install_metrics("own_damaged", "", "no equals sign")
    install_metrics("own_good", "one = lambda _: 1\ntwo = 2", "One = own_good:one\nTwo = own_good:two")
    for _ in range(2):
        assert custom_metrics(COUNTS) == {"Exit": "failed (SystemExit: 3)", "One": 1, "Two": "failed (not a function)"}
    assert "".join(capsys.readouterr()).count("imported") == 1


@pytest.mark.parametrize(("name", "metric"), [("", precision), (5, precision), ("a\nb", precision), ("Mine", 5)])
def test_a_bad_metric_is_refused(name, metric):
    with pytest.raises(fv.FaceValError, match="A metric needs"):
        fv.register_metric(name, metric)


def test_a_prior_reweighs_the_pairs():
    fv.register_metric("Precision", precision, impostor_prior="10%")
    assert custom_metrics(COUNTS)["Precision"] == pytest.approx(0.9 * 0.8 / (0.9 * 0.8 + 0.1 * 30 / 990))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_stream_equals_scikit_learn_at_every_step(sign):
    rng = np.random.default_rng(0)
    genuine, weights = rng.random(300) < 0.3, rng.random(300)
    scores = (genuine + rng.normal(size=300)).round(1)
    fv.register_metric("Precision", precision)
    tally = fv.Tally(sign * 0.5, distances=sign < 0)
    assert tally.update(np.nan, True) == {"Precision": "undefined"}
    for end in (100, 200, 300):
        new, so_far = slice(end - 100, end), (genuine[:end], scores[:end] >= 0.5)
        values = tally.update(sign * scores[new, None], genuine[new], weights[new])
        assert values["Precision"] == pytest.approx(precision_score(*so_far, sample_weight=weights[:end]))
    expected = confusion_matrix(*so_far, labels=[True, False], sample_weight=weights)
    assert astuple(tally.counts) == pytest.approx(expected.ravel())


@pytest.mark.parametrize("given", [([1], [1, 0]), ([1, 2], [1, 2]), (["a"], [1]), ([1], [1], [-1])])
def test_a_bad_part_of_a_stream_is_refused_whole(given):
    with pytest.raises(fv.FaceValError):
        (tally := fv.Tally(0.5)).update(*given)
    assert tally.counts == fv.Counts()
