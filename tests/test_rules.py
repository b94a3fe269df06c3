import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import faceval_gui as fv
from faceval_gui.core.pipeline import Pipeline
from tests.support.data import crowd, evaluation, every_pair, exact_crowd, labelled, scores, tied


def candidates(result, genuine, impostor):
    return [result.at(score) for score in [*genuine, *impostor, 2e6]]


@given(scores, scores, st.sampled_from([0.5, 1, 3]), st.sampled_from([1, 100]), st.sampled_from([0.01, 0.5]))
def test_each_rule_finds_the_best_of_all_thresholds(genuine, impostor, beta, cost, prior):
    result = evaluation(genuine, impostor)
    losses = {
        fv.Rule("eer"): lambda rates: abs(rates.fmr - rates.fnmr),
        fv.Rule("youden"): lambda rates: rates.fmr + rates.fnmr,
        fv.Rule("f-beta", beta): lambda rates: -rates.f_beta(beta),
        fv.Rule("cost", 1, cost, 2, prior): lambda rates: cost * prior * rates.fmr + 2 * (1 - prior) * rates.fnmr,
    }
    for rule, loss in losses.items():
        best = min(map(loss, candidates(result, genuine, impostor)))
        assert loss(result.calibrate(rule=rule)) == pytest.approx(best, abs=1e-10), rule


@given(scores, scores, st.floats(0.01, 0.9))
def test_a_target_fnmr_is_never_exceeded(genuine, impostor, target):
    result = evaluation(genuine, impostor)
    calibration = result.calibrate(fnmr=target)
    strictest = min(c.false_matches for c in candidates(result, genuine, impostor) if c.fnmr <= target)
    assert calibration.fnmr <= calibration.observed.fnmr <= target
    assert calibration.observed.false_matches == strictest
    assert (calibration.verdict == "met") == (calibration.fnmr_bound <= target)


@given(tied, tied, st.sampled_from([-0.2, 0, 0.3]), st.sampled_from([0.5, 2]))
def test_point_measures_match_scikit_learn(genuine, impostor, threshold, beta):
    result, (labels, values) = evaluation(genuine, impostor), labelled(genuine, impostor)
    rates, accepted = result.at(threshold), values >= threshold
    precision, recall, f_beta, _ = metrics.precision_recall_fscore_support(
        labels, accepted, beta=beta, average="binary", zero_division=0
    )
    assert (rates.precision or 0, rates.recall, rates.f_beta(beta)) == pytest.approx((precision, recall, f_beta))
    assert rates.accuracy == pytest.approx(metrics.accuracy_score(labels, accepted))
    assert result.average_precision == pytest.approx(metrics.average_precision_score(labels, values))


def test_all_pairs_give_the_same_measures_as_their_scores_listed():
    vectors, people = exact_crowd([4] * 150, flips=0.37)
    genuine, impostor = every_pair(vectors, people)
    blocks, listed = fv.evaluate(fv.Embeddings(vectors, people)), evaluation(genuine, impostor)
    d_prime = (genuine.mean() - impostor.mean()) / np.sqrt((genuine.var() + impostor.var()) / 2)
    assert (blocks.d_prime, listed.d_prime) == pytest.approx((d_prime, d_prime))
    assert blocks.average_precision == pytest.approx(listed.average_precision, abs=1e-12)
    for rule in ("eer", "youden", "f-beta"):
        ours, theirs = blocks.calibrate(rule=rule), listed.calibrate(rule=rule)
        assert (ours.fmr, ours.fnmr) == (theirs.fmr, theirs.fnmr)


def test_cross_validation_keeps_people_apart_and_counts_each_once():
    vectors, people = crowd([3] * 60 + [1] * 20)
    calibration = fv.evaluate(fv.Embeddings(vectors, people)).calibrate(fmr=0.05)
    found = fv.cross_validate(calibration, 4)
    for fold in found.folds:
        held_out = np.isin(people.astype(str), calibration.evaluation.identities[fold.photos])
        trained = fv.evaluate(fv.Embeddings(vectors[~held_out], people[~held_out])).calibrate(fmr=0.05)
        assert fold.held_out.threshold == pytest.approx(trained.threshold, abs=1e-5)
        genuine, impostor = every_pair(vectors[held_out], people[held_out])
        assert len(set(people[held_out])) == 20
        assert fold.held_out.fmr == np.mean(impostor >= fold.held_out.threshold)
        assert fold.held_out.fnmr == np.mean(genuine < fold.held_out.threshold)
    assert found.pooled.genuine_pairs == calibration.genuine_pairs
    with pytest.raises(fv.FaceValError, match="needs identities"):
        fv.cross_validate(evaluation([1, 2], [0, 1]).calibrate())


def test_a_failed_test_overrules_the_verdict():
    easy, hard = (fv.evaluate(fv.Embeddings(v, p + 1000 * n)) for n in (0, 1) for v, p in [crowd([3] * 200, 0.5 + n)])
    calibration = easy.calibrate(fmr=0.01, fnmr=0.05)
    assert (calibration.verdict, fv.validate(calibration, hard).overall.verdict) == ("met", "not_met")


def test_a_test_set_loses_shared_people_and_must_share_the_pipeline():
    vectors, people = crowd([3] * 40)

    def part(rows, weights="a"):
        return fv.evaluate(fv.Embeddings(vectors[rows], people[rows], pipeline=Pipeline(weights, "model")))

    calibration = part(people < 25).calibrate(fmr=0.05)
    found = fv.validate(calibration, part(people >= 20))
    assert (found.shared_people, found.calibration.fmr) == (5, part(people >= 25).at(calibration.threshold).fmr)
    with pytest.raises(fv.FaceValError, match="other weights"):
        fv.validate(calibration, part(people >= 25, "b"))
    with pytest.raises(fv.FaceValError, match="Without the 25 names"):
        fv.validate(calibration, calibration.evaluation)
