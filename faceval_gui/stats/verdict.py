"""Whether a threshold meets a target, in one word and one sentence."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

from faceval_gui.core.target import Target
from faceval_gui.core.words import counted, one_in, percent, rounded
from faceval_gui.stats.evidence import CONFIDENCE, Evidence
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


@dataclass(frozen=True)
class Case:
    """A threshold's evidence. `aimed_at` is the rate that it was chosen to hold, if any."""

    rates: Rates
    observed: Rates
    target: Target
    matches: Evidence
    non_matches: Evidence
    people: int | None
    aimed_at: str | None
    unchecked: str = ""  # why a target for every group could not be checked
    refused: float = 0  # by a gate, and counted in `non_matches`

    def judge(self) -> Judgement:
        """`met` needs each upper bound within its target; `not_met` needs a measured rate above it.

        A threshold chosen for a target that the data cannot support is a mere stand-in, so the other rate is then
        not held against the system.
        """
        if (goal := self.target.fnmr) and self.refused > goal:
            sentence = (
                f"The gate alone refuses {percent(self.refused)} of genuine tries, and the target is {percent(goal)}."
            )
            return Judgement(Verdict.NOT_MET, sentence)
        doubts = {"fmr": self._fmr_doubt(), "fnmr": self._fnmr_doubt()}
        found = doubts.get(self.aimed_at or "") or self._fmr_miss() or self._fnmr_miss()
        return found or doubts["fmr"] or doubts["fnmr"] or self._met()

    @property
    def fmr_holds(self) -> bool:
        return not (self.unchecked or self._fmr_miss() or self._fmr_doubt())

    def _fmr_miss(self) -> Judgement | None:
        if not ((goal := self.target.fmr) and (view := self.matches.above(goal))):
            return None
        return Judgement(
            Verdict.NOT_MET,
            f"Too many strangers are accepted{view.where}: {one_in(view.rate)} (FMR {percent(view.rate)}), "
            f"{_times(view.rate / goal)} the target of {one_in(goal)}.",
        )

    def _fnmr_miss(self) -> Judgement | None:
        if not ((goal := self.target.fnmr) and (view := self.non_matches.above(goal))):
            return None
        held = self.target.fmr if self.aimed_at == "fmr" else None
        lead = f"Holding strangers to {one_in(held)}" if held else "This threshold"
        margin, causes = "", "FNMR, with the gate's refusals" if self.refused else "FNMR"
        if held and not self.refused and self.non_matches.highest_rate * self.observed.fnmr <= goal * self.rates.fnmr:
            margin = f"; the safety margin{self.matches.weakest.where} is the cause, and more people would shrink it"
        return Judgement(
            Verdict.NOT_MET,
            f"{lead} rejects too many genuine tries{view.where}: {percent(view.rate)} ({causes}), "
            f"{_times(view.rate / goal)} the target of {percent(goal)}{margin}.",
        )

    def _fmr_doubt(self) -> Judgement | None:
        if not (goal := self.target.fmr) or (bound := self.matches.upper()) <= goal:
            return None
        claim = f"{one_in(bound, 'stranger', up=True)} accepted"
        doubt = self._short_of(self.matches, goal, claim, one_in(goal), "impostor", self.rates.impostor_pairs)
        if self.target.fnmr and self.observed.fnmr > self.target.fnmr:
            outlook = f", but FNMR at that rate looks like {percent(self.observed.fnmr)}, against a target of"
            return replace(doubt, sentence=f"{doubt.sentence[:-1]}{outlook} {percent(self.target.fnmr)}.")
        return doubt

    def _fnmr_doubt(self) -> Judgement | None:
        if not (goal := self.target.fnmr) or (bound := self.non_matches.upper()) <= goal:
            return None
        claim = f"{percent(bound, up=True)} of genuine tries rejected"
        return self._short_of(self.non_matches, goal, claim, percent(goal), "genuine", self.rates.genuine_pairs)

    def _short_of(self, evidence: Evidence, goal: float, claim: str, wanted: str, kind: str, pairs: int) -> Judgement:
        promise = f"no better than {claim}" if evidence.upper() < 1 else "nothing"
        lead = f"This data can promise {promise}{evidence.weakest.where}, and the target is {wanted}"
        if math.isinf(growth := evidence.growth_needed(goal)):
            return Judgement(Verdict.INSUFFICIENT_DATA, f"{lead}; the measured rate leaves no room to show that.")
        more = int(rounded(math.ceil((self.people or pairs) * (growth - 1)), 2, up=True))
        what = counted(more, "more person", "more people") if self.people else counted(more, f"more {kind} pair")
        return Judgement(Verdict.INSUFFICIENT_DATA, f"{lead}; showing that takes about {what}.", more)

    def _met(self) -> Judgement:
        if self.unchecked:
            sentence = f"The target holds overall, but it must hold in every group, and {self.unchecked}."
            return Judgement(Verdict.INSUFFICIENT_DATA, sentence)
        fmr = one_in(self.target.fmr or self.matches.upper(), "stranger", up=True)
        fta = max(0, round(1 - (1 - self.rates.failed_captures) / (1 - self.refused), 12))
        lost = "rejected or refused" if self.refused else "rejected"
        failures = f", on top of the {percent(fta)} of captures that fail" if fta else ""
        return Judgement(
            Verdict.MET,
            f"Among new people like these, at most {fmr} will be accepted{' in each group' * self.target.every_group} "
            f"and at most {percent(self.non_matches.upper(), up=True)} of genuine tries {lost} "
            f"({CONFIDENCE:.0%} confidence{'' if self.people else ', if the pairs are independent'}){failures}.",
        )


def _times(ratio: float) -> str:
    return f"{rounded(ratio):,.{int(ratio < 9.95)}f} times" if ratio >= 1.05 else "just above"
