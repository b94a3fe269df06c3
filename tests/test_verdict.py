import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

import faceval_gui as fv
from benchmarks.populations import Population
from faceval_gui.core.words import one_in, percent
from tests.support.data import crowd


def listed(impostors, genuine=(0, *[1e9] * 999)):
    return fv.evaluate(fv.Scores(genuine=genuine, impostor=np.arange(impostors)))


@pytest.mark.parametrize(
    ("pairs", "target", "errors"), [(3000, 1e-3, 0), (10_000, 1e-3, 4), (100_000, 1e-3, 83), (100_000, 1e-4, 4)]
)
def test_independent_pairs_get_the_exact_binomial_threshold(pairs, target, errors):
    calibration = listed(pairs).calibrate(fmr=target)
    assert (calibration.false_matches, calibration.verdict) == (errors, "met")
    assert calibration.fmr_bound == pytest.approx(proportion_confint(errors, pairs, 0.1, "beta")[1])
    assert "independent" in calibration.sentence


def test_too_few_pairs_are_said_to_be_too_few():
    assert listed(2995).calibrate(fmr=1e-3).verdict == "met"
    assert listed(2994).calibrate(fmr=1e-3).verdict == "insufficient_data"
    calibration = listed(1000).calibrate(fmr=1e-3)
    assert calibration.false_matches == 0 < calibration.fmr_bound
    assert 1995 <= calibration.more_needed <= 2100


def test_the_people_asked_for_are_enough():
    few = fv.evaluate(fv.Embeddings(*crowd([3] * 20, noise=0.3))).calibrate(fmr=1e-3)
    assert few.verdict == "insufficient_data"
    assert f"about {few.more_needed} more people" in few.sentence
    enough = fv.evaluate(fv.Embeddings(*crowd([3] * (22 + few.more_needed), noise=0.3)))
    assert enough.calibrate(fmr=1e-3).verdict == "met"


def test_many_photos_do_not_stand_in_for_people():
    result = fv.evaluate(fv.Embeddings(*crowd([100] * 8, noise=0.3)))
    assert result.impostor_pairs > 100_000
    assert result.calibrate(fmr=1e-3).verdict == "insufficient_data"


@given(st.integers(0, 99), st.integers(3, 60), st.sampled_from([0.3, 0.05, 1e-2, 1e-3]))
def test_a_chosen_threshold_never_exceeds_its_target(seed, people, target):
    counts = np.random.default_rng(seed).integers(2, 16, people)
    calibration = fv.evaluate(fv.Embeddings(*crowd(counts, seed=seed))).calibrate(fmr=target)
    assert calibration.fmr <= calibration.observed.fmr <= target
    assert calibration.fmr < calibration.fmr_bound
    assert (calibration.verdict == "met") == (calibration.fmr_bound <= target)


def test_scores_that_do_not_overlap_are_parted_in_the_middle():
    scores = fv.Scores(genuine=np.linspace(0.8, 1, 200), impostor=np.linspace(0, 0.2, 20_000))
    assert fv.evaluate(scores).calibrate().threshold == 0.5


def test_failed_captures_and_a_hopeless_fnmr_are_in_the_sentence():
    failing = listed(10_000, genuine=[0, *[1e9] * 999, *[np.nan] * 1000]).calibrate()
    assert failing.verdict == "met"
    assert "50% of captures that fail" in failing.sentence
    assert fv.yearly_risk(failing, fv.Usage(100)).lockouts > 36_500 / 2
    hopeless = listed(1000, genuine=[0, 1e9]).calibrate()
    assert (hopeless.verdict, hopeless.stand_in) == ("insufficient_data", True)
    assert "FNMR at that rate looks like 50%" in hopeless.sentence


def test_a_miss_that_only_the_margin_causes_says_so():
    calibration = listed(10_000, genuine=[0, *[9993] * 99, *[1e9] * 900]).calibrate()
    assert (calibration.verdict, calibration.observed.fnmr) == ("not_met", 0.001)
    assert "safety margin is the cause" in calibration.sentence


def test_one_easy_person_with_most_of_the_photos_cannot_carry_the_verdict():
    hard, people = crowd([3] * 150, noise=1.2)
    easy, _ = crowd([400], noise=0.2, seed=1)
    result = fv.evaluate(fv.Embeddings(np.vstack([hard, easy]), np.append(people, [999] * 400))).calibrate(
        fmr=0.01, fnmr=0.05
    )
    assert result.fnmr < 0.01
    assert (result.verdict, result.fnmr_bound > 0.3) == ("not_met", True)
    assert "nobody counts for more than 10 photos" in result.sentence


@pytest.mark.parametrize("kind", ["mixed", "one dominant person", "look-alike families"])
def test_the_promise_is_kept_on_new_people_where_the_observed_rate_fails(kind):
    population, random = Population(kind, families=200 * (kind == "look-alike families")), np.random.default_rng(3)
    strangers = np.sort(
        np.concatenate(
            [(a @ b.T).ravel() for a, b in population.draw(np.ones(40_000, int), random)[0].reshape(-1, 2, 200, 64)]
        )
    )
    true_threshold = strangers[-len(strangers) // 100]
    results = [fv.evaluate(fv.Embeddings(*population.sample(40, random))).calibrate(fmr=0.01) for _ in range(100)]
    assert {result.verdict for result in results} == {"met"}
    assert sum(result.threshold < true_threshold for result in results) <= 5
    assert sum(result.observed.threshold < true_threshold for result in results) >= 40


def test_each_way_of_missing_a_target_is_named():
    result = listed(10_000, genuine=np.r_[np.full(950, 2e4), np.zeros(50)])
    lax, strict = result.calibrate(threshold=9900), result.calibrate()
    assert (lax.verdict, strict.verdict) == ("not_met", "not_met")
    assert "strangers are accepted: 1 in 100 (FMR 1%), 10 times the target" in lax.sentence
    assert "5% (FNMR), 2.5 times the target of 2%" in strict.sentence
    assert result.calibrate(fmr=1e-3, fnmr=0.055).verdict == "insufficient_data"
    assert result.calibrate(fmr=1e-3, fnmr=0.07).verdict == "met"


@pytest.mark.parametrize("target", [0, 1, -0.1, 5, float("nan"), "often"])
def test_a_target_must_be_a_rate(target):
    with pytest.raises(fv.FaceValError, match="above 0 and below 1"):
        listed(10).calibrate(fmr=target)


def test_wording_of_rates():
    assert one_in(1 / 9812, "stranger") == "1 stranger in 9,800"
    assert one_in(1 / 9890, up=True) == "1 in 9,800"
    assert one_in(0.999, "stranger") == "99 strangers in 100"
    assert [percent(1e-7), percent(0.011111, up=True), percent(0.99999)] == ["0.00001%", "1.12%", "over 99.9%"]
