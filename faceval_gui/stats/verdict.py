"""Whether a threshold meets a target, in one word and one sentence."""

import math
from dataclasses import dataclass
from enum import StrEnum

from faceval_gui.core.target import Target
from faceval_gui.core.words import counted, one_in, percent, rounded
from faceval_gui.stats.guarantee import CONFIDENCE, Evidence, growth_needed
from faceval_gui.stats.rates import Rates


class Verdict(StrEnum):
    MET = "met"
    NOT_MET = "not_met"
    INSUFFICIENT_DATA = "insufficient_data"

    @property
    def heading(self) -> str:
        return {"met": "Target met", "not_met": "Target not met", "insufficient_data": "Not enough data"}[self]


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    sentence: str
    more_needed: int | None = None  # people or, where identities are unknown, pairs


def judge(
    rates: Rates, target: Target, matches: Evidence, non_matches: Evidence, people: int | None, chosen: bool
) -> Judgement:
    """`met` needs each upper bound within its target; `not_met` needs an observed rate above it.

    If the threshold was `chosen` for a target FMR that the data cannot support, it is a mere stand-in, and its
    FNMR is not held against the system.
    """
    fmr_shown = matches.upper() <= target.fmr
    sure = f"{CONFIDENCE:.0%} confidence" + ("" if people else ", if the pairs are independent")

    def short_of(evidence: Evidence, goal: float, claim: str, pairs: int, kind: str) -> Judgement:
        growth = growth_needed(evidence, goal)
        if math.isinf(growth):
            return Judgement(Verdict.INSUFFICIENT_DATA, f"{claim}, and the measured rate leaves no room to show it.")
        more = int(rounded(math.ceil((people or pairs) * (growth - 1)), 2, up=True))
        what = counted(more, "more person", "more people") if people else counted(more, f"more {kind} pair")
        return Judgement(Verdict.INSUFFICIENT_DATA, f"{claim}; showing that takes about {what}.", more)

    if rates.fmr > target.fmr:
        return Judgement(
            Verdict.NOT_MET,
            f"Too many strangers are accepted: {one_in(rates.fmr)} (FMR {percent(rates.fmr)}), "
            f"{_times(rates.fmr / target.fmr)} the target of {one_in(target.fmr)}.",
        )
    if target.fnmr is not None and rates.fnmr > target.fnmr and (fmr_shown or not chosen):
        lead = f"Holding strangers to {one_in(target.fmr)} rejects" if chosen else "This threshold rejects"
        return Judgement(
            Verdict.NOT_MET,
            f"{lead} too many genuine tries: {percent(rates.fnmr)} (FNMR), "
            f"{_times(rates.fnmr / target.fnmr)} the target of {percent(target.fnmr)}.",
        )
    if not fmr_shown:
        claim = (
            f"This data can promise no better than {one_in(matches.upper(), 'stranger', up=True)} accepted"
            f"{'' if chosen else ' at this threshold'}, and the target is {one_in(target.fmr)}"
        )
        return short_of(matches, target.fmr, claim, rates.impostor_pairs, "impostor")
    if target.fnmr is not None and non_matches.upper() > target.fnmr:
        claim = (
            f"Strangers are held to {one_in(target.fmr)}, but up to {percent(non_matches.upper(), up=True)} of "
            f"genuine tries may be rejected, and the target is {percent(target.fnmr)}"
        )
        return short_of(non_matches, target.fnmr, claim, rates.genuine_pairs, "genuine")
    return Judgement(
        Verdict.MET,
        f"Among new people like these, at most {one_in(target.fmr, 'stranger')} will be accepted and at most "
        f"{percent(non_matches.upper(), up=True)} of genuine tries rejected ({sure}).",
    )


def _times(ratio: float) -> str:
    return f"{rounded(ratio):,.{int(ratio < 9.95)}f} times" if ratio >= 1.05 else "just above"
