"""Scores as likelihood ratios: how many times likelier a score is from the same person than from a stranger."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.comparisons import Comparisons, Floats, Pairs, grouped
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.validation import split_people

RELIABILITY_BINS = 10


class Weighted(NamedTuple):
    scores: Floats
    counts: Floats


@dataclass(frozen=True)
class RatioMap:
    """Straight lines between (`scores`, `log_ratios`), level beyond the ends. Calling it gives natural logarithms."""

    scores: Floats
    log_ratios: Floats

    def __call__(self, scores: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(scores, float), self.scores, self.log_ratios))


@dataclass(frozen=True)
class Fit:
    """A map fitted on everyone, and how such a map does on people that it was not fitted on."""

    map: RatioMap
    cllr: float
    stated: Floats  # the chance of "same person" that it states, at even odds, in bins
    actual: Floats  # and how often that was so


@dataclass(frozen=True)
class LikelihoodRatios:
    logistic: Fit
    isotonic: Fit
    min_cllr: float  # the best that any rising map could do on this very data


def likelihood_ratios(evaluation: Evaluation) -> LikelihoodRatios:
    """Each half of the people scores the other half's map. No ratio is stated beyond what the data's size supports."""
    halves = _halves(evaluation)

    def fit(method: Callable[[Evaluation], RatioMap]) -> Fit:
        genuine: list[tuple[Floats, Floats]] = []
        impostor: list[tuple[Floats, Floats]] = []
        for fitted_on, scored_on in (halves, halves[::-1]):
            ratio = method(fitted_on)
            for own, (scores, counts) in zip((genuine, impostor), _weighted(scored_on.comparisons), strict=True):
                own.append((ratio(scores), counts))
        held_out = Weighted(*np.hstack(genuine)), Weighted(*np.hstack(impostor))
        return Fit(method(evaluation), cllr(*held_out), *_reliability(*held_out))

    return LikelihoodRatios(fit(logistic), fit(isotonic), min_cllr(evaluation.comparisons))


def cllr(genuine: Weighted, impostor: Weighted) -> float:
    """The cost of these log ratios, in bits: 0 is perfect, and 1 is no better than saying nothing."""
    costs = (
        np.average(np.logaddexp(0, sign * ratios[counts > 0]), weights=counts[counts > 0])
        for sign, (ratios, counts) in ((-1, genuine), (1, impostor))
    )
    return float(sum(costs) / (2 * math.log(2)))


def min_cllr(comparisons: Comparisons) -> float:
    _, ratios, genuine, impostor = _pooled(comparisons)
    return cllr(Weighted(ratios, genuine), Weighted(ratios, impostor))


def isotonic(evaluation: Evaluation) -> RatioMap:
    scores, ratios, _, _ = _pooled(evaluation.comparisons)
    ratios = np.clip(ratios, *_limits(evaluation))
    ends = np.diff(ratios, prepend=np.nan).astype(bool) | np.diff(ratios, append=np.nan).astype(bool)
    return RatioMap(scores[ends], ratios[ends])


def logistic(evaluation: Evaluation) -> RatioMap:
    """A straight line in the score, with the two kinds of pair weighing the same."""
    from scipy.optimize import minimize

    genuine, impostor = _weighted(evaluation.comparisons)
    scores, signs = np.append(genuine.scores, impostor.scores), np.repeat([1, -1], [len(genuine[0]), len(impostor[0])])
    weights = np.append(genuine.counts / genuine.counts.sum(), impostor.counts / impostor.counts.sum()) / 2
    centre = weights @ scores
    scale = math.sqrt(weights @ (scores - centre) ** 2) or 1.0
    inputs = signs * np.stack([(scores - centre) / scale, np.ones(len(scores))])
    ridge = np.array([1e-3 / evaluation.guarantee.genuine_worth, 0])  # keeps the slope finite for separable scores

    def cost(line: Floats) -> tuple[float, Floats]:
        margins = line @ inputs
        value = weights @ np.logaddexp(0, -margins) + ridge @ line**2 / 2
        return float(value), ridge * line - inputs @ (weights * expit(-margins))

    slope, offset = minimize(cost, np.zeros(2), jac=True, options={"gtol": 1e-9}).x
    if slope < 1e-9:
        return RatioMap(np.array([centre]), np.zeros(1))
    limits = np.array(_limits(evaluation))
    return RatioMap(centre + scale * (limits - offset) / slope, limits)


def _limits(evaluation: Evaluation) -> tuple[float, float]:
    return -math.log(1 + evaluation.guarantee.genuine_worth), math.log(1 + evaluation.guarantee.impostor_worth)


def _pooled(comparisons: Comparisons) -> tuple[Floats, Floats, Floats, Floats]:
    """Pool adjacent violators, exactly: (score, log ratio, genuine pairs, impostor pairs) for each cell.

    A cell is one genuine score with its ties, or all the impostor scores between two of those.
    """
    from scipy.optimize import isotonic_regression

    values, repeats = np.unique(comparisons.genuine_scores, return_counts=True)
    edges = np.column_stack([values, np.nextafter(values, np.inf)]).ravel()
    impostor = comparisons.impostors_per_bin(edges)
    genuine, scores = np.zeros(len(impostor)), np.empty(len(impostor))
    genuine[1::2], scores[1::2] = repeats, values
    low, high = comparisons.score_range
    cell_ends = np.concatenate([[low], values, [high]], dtype=float)
    scores[::2] = (cell_ends[:-1] + cell_ends[1:]) / 2
    if not comparisons.false_matches(values[0]):  # separable: the ratio rises across the gap
        scores[0] = comparisons.impostor_score(0)
    used = genuine + impostor > 0
    genuine, impostor = genuine[used] / genuine.sum(), impostor[used] / impostor.sum()
    blocks = isotonic_regression(genuine / (genuine + impostor), weights=genuine + impostor).blocks
    with np.errstate(divide="ignore"):
        ratios = np.log(np.add.reduceat(genuine, blocks[:-1])) - np.log(np.add.reduceat(impostor, blocks[:-1]))
    return scores[used], np.repeat(ratios, np.diff(blocks)), genuine, impostor


def _weighted(comparisons: Comparisons) -> tuple[Weighted, Weighted]:
    return Weighted(*grouped(comparisons.genuine_scores)), Weighted(*comparisons.grouped_impostors())


def _halves(evaluation: Evaluation) -> list[Evaluation]:
    comparisons = evaluation.comparisons
    if evaluation.people:
        folds, plain = split_people(evaluation, 2), replace(evaluation, groups=None)
        return [plain.among(folds == half) for half in (0, 1)]
    if min(comparisons.genuine_pairs, comparisons.impostor_pairs) < 4:
        raise FaceValError("Likelihood ratios need at least four pairs of each kind.")
    random = np.random.default_rng(0)
    lists = [random.permutation(pairs.scores) for pairs in (comparisons.genuine, comparisons.tail)]
    return [Evaluation(Comparisons(Pairs(lists[0][half::2]), Pairs(lists[1][half::2]))) for half in (0, 1)]


def _reliability(genuine: Weighted, impostor: Weighted) -> tuple[Floats, Floats]:
    chances = expit(np.append(genuine.scores, impostor.scores))
    weights = np.append(genuine.counts / genuine.counts.sum(), impostor.counts / impostor.counts.sum())
    bins = np.minimum((chances * RELIABILITY_BINS).astype(int), RELIABILITY_BINS - 1)
    same = np.arange(len(bins)) < len(genuine.scores)
    total, stated, actual = (np.bincount(bins, weights * factor) for factor in (1, chances, same))
    return stated[total > 0] / total[total > 0], actual[total > 0] / total[total > 0]
