from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import faceval_gui as fv
from faceval_gui.stats.resampling import resample
from tests.support.data import crowd, evaluation, every_pair, labelled, scores, unit


def test_without_identities_rates_get_the_exact_binomial_interval():
    calibration = evaluation(np.arange(200) + 983, np.arange(1000)).calibrate(threshold=993)
    assert calibration.fmr_interval == pytest.approx(proportion_confint(7, 1000, method="beta"))
    assert calibration.fnmr_interval == pytest.approx(proportion_confint(10, 200, method="beta"))


@settings(max_examples=20)
@given(scores, scores)
def test_an_interval_holds_its_estimate_and_is_never_a_point(genuine, impostor):
    result = evaluation(genuine, impostor)
    found = fv.intervals(result, 100)
    for (low, high), value in ((found.auc, result.auc), (found.eer, result.eer)):
        assert 0 <= low <= value <= high <= 1
        assert low < high


def test_intervals_cover_a_known_truth():
    random, hits = np.random.default_rng(0), Counter()
    for _ in range(60):
        found = fv.intervals(evaluation(random.normal(3, 1, 150), random.normal(0, 1, 1500)), 100)
        on_curve = norm.cdf(norm.isf(found.band.fmr[10]) - 3)
        hits["auc"] += found.auc.low <= norm.cdf(3 / np.sqrt(2)) <= found.auc.high
        hits["eer"] += found.eer.low <= norm.sf(1.5) <= found.eer.high
        hits["band"] += found.band.low[10] <= on_curve <= found.band.high[10]
    assert min(hits.values()) >= 55
    assert found.eer.high - found.eer.low < 0.12


def test_reweighting_equals_really_redrawing_people():
    vectors, people = crowd([4] * 25, noise=1.2)
    result = fv.evaluate(fv.Embeddings(vectors, people))
    (drawn,) = resample([(result.comparisons, result.curve.thresholds)], 5)
    first, second = np.triu_indices(len(people), 1)
    own, same = result.comparisons.people, people[first] == people[second]
    for times, auc in zip(np.random.default_rng(0).multinomial(25, [1 / 25] * 25, 5), drawn.auc(), strict=True):
        weights = np.append(times[own[first[same]]], (times[own[first]] * times[own[second]])[~same])
        assert auc == pytest.approx(
            roc_auc_score(*labelled(*every_pair(vectors, people)), sample_weight=weights), abs=1e-3
        )


def test_repeating_each_photo_does_not_narrow_the_intervals_as_it_would_for_pairs():
    vectors, people = crowd([5] * 30, noise=1.3)
    vectors, people = np.tile(vectors, (4, 1)), np.tile(people, 4)
    by_person = fv.intervals(fv.evaluate(fv.Embeddings(vectors, people)), 200).eer
    by_pair = fv.intervals(evaluation(*every_pair(vectors, people)), 200).eer
    assert np.ptp(by_person) > 3 * np.ptp(by_pair)


def noisy_copies(seed, noises, people=40):
    vectors, names = crowd([6] * people, noise=1, seed=seed)
    random = np.random.default_rng(seed + 1000)
    # Each system is poor at its own few people, which pairs treated as independent would take for a real difference.
    return [
        fv.Embeddings(
            vectors + noise * random.gamma(2, 0.5, (people, 1))[names] * unit(random.normal(size=vectors.shape)), names
        )
        for noise in noises
    ]


def test_equal_systems_are_not_told_apart_when_people_are_shared():
    alarms = Counter()
    for seed in range(40):
        a, b = noisy_copies(seed, (0.8, 0.8))
        found = fv.compare(a, b, fmr=0.01)
        listed = (
            fv.Scores(**dict(zip(("genuine", "impostor"), every_pair(unit(x.vectors), x.identities), strict=True)))
            for x in (a, b)
        )
        alarms.update(
            auc=found.p_value < 0.05, fnmr=found.verdict != "cannot_tell", naive=fv.compare(*listed).p_value < 0.05
        )
    assert max(alarms["auc"], alarms["fnmr"]) <= 4 < 12 <= alarms["naive"]


def test_a_real_difference_is_found_either_way_round():
    a, b = noisy_copies(0, (0.1, 0.8), people=100)
    forward, back = fv.compare(a, b, fmr=0.01), fv.compare(b, a, fmr=0.01)
    assert (forward.verdict, back.verdict, forward.p_value < 0.001) == ("better", "worse", True)
    assert forward.fnmr_difference == pytest.approx([-end for end in reversed(back.fnmr_difference)])
    same = fv.compare(a, a, fmr=0.01)
    assert (same.verdict, same.p_value) == ("cannot_tell", 1)


def test_a_system_does_not_win_by_failing_on_the_hard_pairs():
    random = np.random.default_rng(0)
    genuine, impostor = random.normal(3, 1, 1000), random.normal(0, 1, 5000)
    b = fv.Scores(genuine=genuine - 0.5, impostor=impostor)
    assert fv.compare(fv.Scores(genuine=genuine, impostor=impostor), b, fmr=0.01).verdict == "better"
    found = fv.compare(fv.Scores(genuine=np.append(genuine[:400], [np.nan] * 600), impostor=impostor), b, fmr=0.01)
    assert (found.verdict, "A fails on 60% more" in found.sentence) == ("cannot_tell", True)


def test_delong_by_blocks_equals_delong_on_the_same_pairs_listed(tmp_path):
    a, b = noisy_copies(0, (0.5, 0.7), people=12)
    paths = [f"{name}/{row}.jpg" for row, name in enumerate(a.identities)]
    pairs = zip(*np.triu_indices(len(a), 1), strict=True)
    (tmp_path / "p.txt").write_text("".join(f"{a.identities[i]} {i} {a.identities[j]} {j}\n" for i, j in pairs))
    a, b = (fv.Embeddings(each.vectors, each.identities, paths) for each in (a, b))
    assert fv.compare(a, b).z == pytest.approx(fv.compare(a, b, pairs=tmp_path / "p.txt").z, rel=1e-3)


def test_photos_are_matched_by_path_and_rows_by_order():
    vectors, people = crowd([3] * 10)
    paths = np.array([f"{n}.jpg" for n in range(30)])
    whole = fv.Embeddings(vectors, people, paths)
    found = fv.compare(whole, fv.Embeddings(vectors[:1:-1], people[:1:-1], paths[:1:-1]))
    assert (found.left_out, found.auc_a) == ((2, 0), found.auc_b)
    with pytest.raises(fv.FaceValError, match="disagree about who"):
        fv.compare(whole, fv.Embeddings(vectors, np.roll(people, 1), paths))
    a, b = fv.Scores(genuine=[3, 2, 1], impostor=[0, 1.5]), fv.Scores(genuine=[3, 2, np.nan], impostor=[0, 1.5])
    assert (fv.compare(a, b).left_out, fv.compare(a, b).auc_a) == ((1, 0), 1)
    with pytest.raises(fv.FaceValError, match="same pairs"):
        fv.compare(a, fv.Scores(genuine=[3, 2], impostor=[0, 1, 1.5]))
