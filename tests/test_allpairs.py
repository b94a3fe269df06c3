import tracemalloc

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_info

import faceval_gui as fv
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.thresholds import at_fmr
from tests.support.data import crowd, every_pair, exact_crowd, labelled, roc_crossing

sizes = st.lists(st.integers(1, 9), min_size=2, max_size=14).filter(lambda counts: max(counts) > 1)
with_fixture = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def tiny_blocks(monkeypatch):
    """So that a few dozen photos span many blocks, and most scores fall below the tail."""
    monkeypatch.setattr("faceval_gui.stats.engine.Engine.rows", 7)
    monkeypatch.setattr("faceval_gui.stats.engine.Engine.columns", 11)
    monkeypatch.setattr("faceval_gui.stats.allpairs.TAIL_LEAST", 20)


@with_fixture
@given(sizes, st.integers(0, 99), st.sampled_from([0, 0.3, 0.42, 0.5]))
def test_every_answer_equals_a_brute_force_count(tiny_blocks, counts, seed, flips):
    vectors, people = exact_crowd(counts, seed, flips)
    genuine, impostor = every_pair(vectors, people)
    result = fv.evaluate(fv.Embeddings(vectors * 4, people), keep_duplicates=True)
    pairs = result.comparisons
    assert (result.genuine_pairs, result.impostor_pairs) == (len(genuine), len(impostor))
    assert result.auc == pytest.approx(roc_auc_score(*labelled(genuine, impostor)), abs=1e-12)
    assert result.eer == pytest.approx(roc_crossing(genuine, impostor), abs=1e-12)
    thresholds = np.concatenate([impostor, impostor + 1e-10, genuine, [-5, 5]])
    assert pairs.false_matches(thresholds).tolist() == (impostor >= thresholds[:, None]).sum(1).tolist()
    assert pairs.false_non_matches(thresholds).tolist() == (genuine < thresholds[:, None]).sum(1).tolist()
    assert [pairs.impostor_score(rank) for rank in range(len(impostor))] == sorted(impostor, reverse=True)
    assert result.distributions.impostor.sum() == pytest.approx(1)
    assert (result.curve.fmr[0], result.curve.fmr[-1]) == (1, 0)


@with_fixture
@given(sizes, st.integers(0, 99), st.floats(0.05, 0.9))
def test_a_band_gives_the_brute_force_scores_and_loads(tiny_blocks, counts, seed, share):
    vectors, people = exact_crowd(counts, seed)
    weights, impostor = np.random.default_rng(seed).random((2, len(people))), -np.sort(-every_pair(vectors, people)[1])
    pairs, matrix = AllPairs(Blocks(vectors, people, "test")), vectors @ vectors.T
    pairs.expect(rank := int(share * len(impostor)), weights)
    for near in {rank // 2, rank * 3 // 4, rank, len(impostor) - 1}:
        assert pairs.impostor_score(near) == impostor[near]
        expected = weights @ ((people[:, None] != people) & (matrix >= impostor[near])) * weights
        assert pairs.false_match_load(impostor[near], weights) == pytest.approx(expected, rel=1e-5)


def test_a_lenient_target_costs_one_more_pass_and_gives_the_same_threshold(monkeypatch):
    faces, passes, real = fv.Embeddings(*crowd([3] * 300 + [12] * 5)), [], Blocks.map
    monkeypatch.setattr("faceval_gui.stats.allpairs.TAIL_LEAST", 10**6)
    whole = fv.evaluate(faces).calibrate(fmr=0.1)
    monkeypatch.setattr("faceval_gui.stats.allpairs.TAIL_LEAST", 20)
    monkeypatch.setattr(Blocks, "map", lambda *given: passes.append(1) or real(*given))
    found = fv.evaluate(faces).calibrate(fmr=0.1)
    assert (len(passes), found.threshold, found.observed.cut) == (2, whole.threshold, whole.observed.cut)
    assert found.fmr_bound == pytest.approx(whole.fmr_bound, rel=1e-6)


@with_fixture
@given(sizes, st.integers(0, 99), st.floats(-0.1, 0.1))
def test_errors_are_laid_at_the_right_photos(tiny_blocks, counts, seed, threshold):
    vectors, people = exact_crowd(counts, seed)
    weights = np.random.default_rng(seed).random(len(people))
    pairs, matrix = AllPairs(Blocks(vectors, people, "test")), (vectors @ vectors.T).astype(float)
    strangers = people[:, None] != people
    assert pairs.impostor_load(weights) == pytest.approx(strangers @ weights * weights)
    expected = (strangers & (matrix >= threshold)) @ weights * weights
    assert pairs.false_match_load(threshold, weights) == pytest.approx(expected, rel=1e-5)
    for kept in (pairs.tail, pairs.genuine):
        assert matrix[tuple(kept.photos)].tolist() == kept.scores.tolist()


def test_full_sized_blocks_and_thresholds_on_both_sides_of_the_tail():
    vectors, people = exact_crowd([1, 2, 7] * 240 + [300], flips=0.35)
    _, impostor = every_pair(vectors, people)
    result = fv.evaluate(fv.Embeddings(vectors, people))
    assert len(result.comparisons.tail) < len(impostor) / 20
    for target in (1e-5, 1e-3, 0.3):
        threshold = at_fmr(result.comparisons, target)
        assert result.at(threshold).fmr == np.mean(impostor >= threshold) <= target
        assert np.mean(impostor >= impostor[impostor < threshold].max()) > target


def test_nearly_all_embeddings_identical_is_nearly_chance():
    vectors = np.ones((600, 4))
    with pytest.raises(fv.FaceValError, match="is the same"):
        fv.evaluate(fv.Embeddings(vectors, np.arange(600) // 3), keep_duplicates=True)
    vectors[0, 0] = -1
    result = fv.evaluate(fv.Embeddings(vectors, np.arange(600) // 3), keep_duplicates=True)
    assert (result.auc, result.eer) == pytest.approx((0.5, 0.5))
    assert result.calibrate(fmr=0.01).fnmr == 1


def test_drawing_and_dragging_never_score_the_pairs_again(monkeypatch):
    result = fv.evaluate(fv.Embeddings(*crowd([3] * 400)))
    monkeypatch.setattr(result.comparisons.blocks, "map", None)
    result.prepare()
    rates = [result.at(result.snap(threshold)).fmr for threshold in np.linspace(-1.2, 1.2, 3001)]
    assert rates == sorted(rates, reverse=True)
    assert (rates[0], rates[-1]) == (1, 0)


def test_the_matrix_is_never_held(monkeypatch):
    monkeypatch.setattr("faceval_gui.stats.engine.cores", lambda: 2)
    faces = fv.Embeddings(*crowd([3] * 2000))
    tracemalloc.start()
    result = fv.evaluate(faces)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.impostor_pairs * 4 / 3


def test_a_cancelled_pass_stops_and_leaves_blas_as_it_was():
    before = threadpool_info()
    progress = fv.Progress(lambda update: progress.cancel())
    with pytest.raises(fv.Cancelled):
        fv.evaluate(fv.Embeddings(*crowd([3] * 4000)), progress=progress)
    assert threadpool_info() == before
