import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, roc_auc_score

import faceval_gui as fv
from faceval_gui.stats.folds import fold_accuracies
from faceval_gui.stats.thresholds import at_fmr, between
from tests.support.data import evaluation, labelled, roc_crossing, scores, tied


@pytest.mark.parametrize(
    ("genuine", "impostor", "auc", "eer"),
    [
        ([0.8, 0.9], [0.1, 0.2], 1, 0),
        ([0.1, 0.2], [0.8, 0.9], 0, 1),
        ([0.5, 0.5], [0.5, 0.5, 0.5], 0.5, 0.5),
        ([2, 4], [1, 3], 0.75, 0.5),
        ([2, 3], [1, 2], 0.875, 0.25),
    ],
)
def test_cases_that_can_be_checked_by_eye(genuine, impostor, auc, eer):
    result = evaluation(genuine, impostor)
    assert (result.auc, result.eer) == (auc, eer)


@given(scores, scores)
def test_auc_and_eer_match_scikit_learn(genuine, impostor):
    result = evaluation(genuine, impostor)
    assert result.auc == pytest.approx(roc_auc_score(*labelled(genuine, impostor)), abs=1e-12)
    assert result.eer == pytest.approx(roc_crossing(genuine, impostor), abs=1e-12)


def test_auc_of_long_tied_lists():
    random = np.random.default_rng(0)
    genuine, impostor = random.normal(1, 1, 50_000).round(2), random.normal(0, 1, 70_000).round(2)
    assert evaluation(genuine, impostor).auc == pytest.approx(roc_auc_score(*labelled(genuine, impostor)), abs=1e-12)


@given(tied, tied, st.integers(-5, 5).map(lambda n: n / 10))
def test_confusion_matrix_matches_scikit_learn(genuine, impostor, threshold):
    labels, values = labelled(genuine, impostor)
    rates = evaluation(genuine, impostor).at(threshold)
    ours = [[rates.true_non_matches, rates.false_matches], [rates.false_non_matches, rates.true_matches]]
    assert ours == confusion_matrix(labels, values >= threshold, labels=[0, 1]).tolist()


def test_a_threshold_is_not_rounded_to_the_scores_type():
    result = evaluation([0.9], [0.5], np.float32)
    assert (result.at(0.5).false_matches, result.at(0.5 + 1e-12).false_matches) == (1, 0)


@given(scores, scores, st.floats(1e-3, 0.999))
def test_observed_threshold_is_the_most_lenient_within_the_target(genuine, impostor, target):
    result = evaluation(genuine, impostor)
    rates = result.at(at_fmr(result.comparisons, target))
    candidates = [result.at(score) for score in [*genuine, *impostor, 2e6]]
    best = max((c.false_matches, c.true_matches) for c in candidates if c.fmr <= target)
    assert (rates.false_matches, rates.true_matches) == best


@given(st.floats(-2, 2, width=32), st.integers(1, 1000))
def test_a_threshold_between_two_scores_parts_them_in_float32_too(low, steps):
    high = float(np.float32(low + steps * abs(float(np.spacing(np.float32(low))))))
    assume(high > low)
    threshold = between(low, high)
    assert low < threshold <= high
    assert np.float32(low) < np.float32(threshold) <= np.float32(high)


@given(scores, scores)
def test_the_drawn_curve_and_histogram_cover_every_pair(genuine, impostor):
    result = evaluation(genuine, impostor)
    curve, shares = result.curve, result.distributions
    assert (curve.fmr[0], curve.fnmr[0], curve.fmr[-1], curve.fnmr[-1]) == (1, 0, 0, 1)
    assert curve.fmr.tolist() == [np.mean(np.array(impostor) >= threshold) for threshold in curve.thresholds]
    assert (shares.genuine.sum(), shares.impostor.sum()) == pytest.approx((1, 1))


def test_failed_captures_count_in_far_and_frr_only():
    result = fv.evaluate(fv.Scores(genuine=[0.9, 0.8, 0.7, 0.1, np.nan], impostor=[0.6, 0.2, 0.1, 0.0, np.nan]))
    rates = result.at(0.5)
    assert (rates.fmr, rates.fnmr, rates.fta) == (0.25, 0.25, 0.2)
    assert (rates.far, rates.frr) == pytest.approx((0.2, 0.4))


def test_fold_accuracy_chooses_each_threshold_on_the_other_folds():
    values = np.array([0.9, 0.7, 0.6, 0.1, 0.5, np.nan, 0.3, np.nan])
    same = np.array([True, True, False, False] * 2)
    # Fold 1 gives fold 0 the threshold 0.4, and fold 0 gives fold 1 0.65. A failed pair is rejected.
    assert fold_accuracies(values, same, np.repeat([0, 1], 4)) == (0.75, 0.5)
