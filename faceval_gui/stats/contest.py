"""Two systems on the same pairs: is one really better?"""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import one_in, percent, seen
from faceval_gui.stats.comparisons import Comparisons, Floats, placements
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.evidence import CONFIDENCE, EACH_SIDE, Interval
from faceval_gui.stats.intervals import REPLICATES
from faceval_gui.stats.resampling import resample
from faceval_gui.stats.thresholds import allowed_errors, at_fmr

FAILURES_ALLOWED = 0.05  # the extra share of failed captures that a winner may have, when only the AUCs can be compared


@dataclass(frozen=True)
class Comparison:
    """`verdict` says whether A is `better` or `worse` than B, or is `cannot_tell`. Differences are A minus B.

    The FNMRs are each system's at its own observed-rate threshold, and None if the data does not resolve `fmr`.
    """

    a: Evaluation = field(repr=False)
    b: Evaluation = field(repr=False)
    auc_a: float
    auc_b: float
    z: float
    p_value: float
    fmr: float
    fnmr_a: float | None
    fnmr_b: float | None
    fnmr_difference: Interval | None
    verdict: str
    sentence: str
    left_out: tuple[int, int] = (0, 0)  # photos or pairs that only A, and only B, could score


def contest(a: Evaluation, b: Evaluation, fmr: float, failed: tuple[float, float] = (0, 0)) -> Comparison:
    """`a` and `b` must list the same pairs in the same order.

    `failed` is the share of genuine attempts that only A, and only B, could not score. A system does not win by less
    than its extra failures, since those are left out of both.
    """
    if min(a.genuine_pairs, a.impostor_pairs) < 2 or (a.people and a.people < 4):
        raise FaceValError("Comparing systems takes at least two pairs of each kind, and four people.")
    z, p_value = delong(a, b)
    by_auc = 0 if p_value >= 1 - CONFIDENCE else 1 if z > 0 else -1
    aucs = f"AUC {a.auc:.5f} against {b.auc:.5f}, {'p < 0.001' if p_value < 0.001 else f'p = {p_value:.2g}'}"
    fnmr_a = fnmr_b = gap = None
    if fmr < a.guarantee.resolved_fmr:
        winner, reason = (
            by_auc,
            f"overall, {aucs}; the data is too little to compare at FMR {percent(fmr)}",
        )
    else:
        fnmr_a, fnmr_b = (each.at_cut(at_fmr(each.comparisons, fmr)).fnmr for each in (a, b))
        gap = _fnmr_gap(a, b, fmr, fnmr_a - fnmr_b)
        winner = (gap.high < 0) - (gap.low > 0)
        said = [seen(rate) for rate in (fnmr_a, fnmr_b)]
        reason = f"when {one_in(fmr, 'stranger')} is accepted, FNMR is {said[0]} for A and {said[1]} for B"
        if not winner and fnmr_a != fnmr_b:
            reason += ", a gap that chance could explain"
        if by_auc and by_auc != winner:
            reason += f", though {'A' if by_auc > 0 else 'B'} is ahead over all thresholds ({aucs})"
    extra = failed[0] - failed[1]
    if extra * winner > (min(map(abs, gap)) if gap else FAILURES_ALLOWED):
        winner, reason = (
            0,
            f"{reason}, but {'A' if extra > 0 else 'B'} fails on {percent(abs(extra))} more of the captures",
        )
    verdict, lead = {1: ("better", "A is better than B"), -1: ("worse", "A is worse than B")}.get(
        winner, ("cannot_tell", "This data cannot tell which is better")
    )
    return Comparison(a, b, a.auc, b.auc, z, p_value, fmr, fnmr_a, fnmr_b, gap, verdict, f"{lead}: {reason}.")


def delong(a: Evaluation, b: Evaluation) -> tuple[float, float]:
    """(z, two-sided p) for equal AUCs. With identities, all of a person's pairs move together."""
    first, second, difference = a.comparisons, b.comparisons, a.auc - b.auc
    genuine = _genuine_placements(first) - _genuine_placements(second)
    if (people := first.people) is None:
        impostor = placements(second.genuine_scores, second.tail.scores)
        impostor -= placements(first.genuine_scores, first.tail.scores)
        variance = genuine.var(ddof=1) / len(genuine) + impostor.var(ddof=1) / len(impostor)
    else:
        loads = first.impostor_load(np.ones(len(people)))
        impostor = second.placement_load() - first.placement_load()
        impostor -= loads * impostor.sum() / loads.sum()
        influence = np.bincount(people, impostor) / first.impostor_pairs
        influence += np.bincount(first.owners, genuine - difference, len(influence)) / len(genuine)
        variance = influence @ influence * len(influence) / (len(influence) - 1)
    if variance < 1e-30:  # every pair moved alike, which says nothing of how others would
        variance = 1 / (4 * min(a.guarantee.genuine_worth, a.guarantee.impostor_worth))
    z = difference / math.sqrt(variance)
    return z, float(2 * (ndtr(-abs(z)) if people is None else stdtr(_freedom(a), -abs(z))))


def _genuine_placements(comparisons: Comparisons) -> Floats:
    """The share of impostor pairs that each genuine pair outscores."""
    scores = comparisons.genuine.scores
    higher = comparisons.false_matches(scores) + comparisons.false_matches(np.nextafter(scores, np.inf))
    return 1 - higher / (2 * comparisons.impostor_pairs)


def _freedom(evaluation: Evaluation) -> float:
    """How many equally weighted people the genuine pairs come from, less one."""
    if evaluation.people is None:
        return evaluation.genuine_pairs - 1
    pairs = np.bincount(evaluation.comparisons.owners).astype(float)
    return max(1.0, float(pairs.sum() ** 2 / (pairs @ pairs)) - 1)


def _fnmr_gap(a: Evaluation, b: Evaluation, fmr: float, gap: float) -> Interval:
    """Both systems share each bootstrap draw, and choose their thresholds afresh in it."""
    pairs = a.impostor_pairs
    errors = allowed_errors(fmr, pairs)
    ranks = np.unique(np.geomspace(errors / 5, min(5 * errors, pairs - 1), 120).astype(int))
    systems = []
    for each in (a, b):
        comparisons, tail, coarse = each.comparisons, each.comparisons.tail_scores, each.curve.cuts
        scores = tail[-1 - ranks[ranks < len(tail)]]
        beyond = coarse[coarse <= comparisons.floor] if ranks[-1] >= len(tail) else coarse[:0]
        systems.append((comparisons, np.unique(np.append(np.nextafter(scores, np.inf), beyond).astype(float))))
    drawn_a, drawn_b = (drawn.fnmr_at(np.array([fmr]))[:, 0] for drawn in resample(systems, REPLICATES))
    # One more pair on which they disagree, so that no disagreement at all is not taken for certainty.
    spread = math.sqrt(np.var(drawn_a - drawn_b, ddof=1) + a.guarantee.genuine_worth**-2)
    reach = float(stdtrit(_freedom(a), EACH_SIDE)) * spread
    return Interval(max(-1, gap - reach), min(1, gap + reach))
