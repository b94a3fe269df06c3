"""A threshold with its evidence and its verdict."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.target import Target
from faceval_gui.stats.evidence import Interval
from faceval_gui.stats.rates import Rates
from faceval_gui.stats.rules import Rule, best_threshold
from faceval_gui.stats.thresholds import allowing, at_fmr, at_fnmr
from faceval_gui.stats.verdict import Case, Verdict

if TYPE_CHECKING:
    from faceval_gui.stats.evaluation import Evaluation


@dataclass(frozen=True, kw_only=True)
class Calibration(Rates):
    """The rates at a threshold, what they may be among new people, and the verdict against a target."""

    evaluation: "Evaluation" = field(repr=False)
    target: Target
    rule: Rule | None  # None if the user gave the threshold
    fmr_bound: float  # one-sided, at 95%; the worst group's, if the target is for every group
    fnmr_bound: float
    fmr_interval: Interval  # two-sided, at 95%
    fnmr_interval: Interval
    observed: Rates  # at the threshold that only just meets the target on this data, with no margin
    verdict: Verdict
    sentence: str
    more_needed: int | None
    fmr_holds: bool  # the data shows that the target FMR is kept, or there is none

    @property
    def stand_in(self) -> bool:
        """The data cannot support the target that the threshold was chosen for, so it is as cautious as it can be."""
        aims = {"fmr": (self.fmr_bound, self.target.fmr), "fnmr": (self.fnmr_bound, self.target.fnmr)}
        bound, goal = aims.get(self.rule.name if self.rule else "", (0, None))
        return goal is not None and bound > goal


def calibrated(evaluation: "Evaluation", target: Target, choice: Rule | float) -> Calibration:
    rule = choice if isinstance(choice, Rule) else None
    groups = evaluation.groups if target.every_group else None
    members = groups.members if groups else {}
    rates = evaluation.at_cut(_chosen(evaluation, members, target, choice) if isinstance(choice, Rule) else choice)

    overall = matches = evaluation.guarantee.false_matches(rates.cut)
    non_matches = evaluation.guarantee.false_non_matches(rates.cut)
    lost = non_matches.after(evaluation.refused)  # or else a gate could meet any FNMR target by refusing enough
    for name, group in members.items():
        matches = matches.joined(group.guarantee.false_matches(rates.cut), f" in the group '{name}'")
    unchecked = "no table of groups was given" if target.every_group and not groups else ""
    if groups and groups.too_small:
        unchecked = f"the group '{groups.too_small[0]}' has too few people or photos to measure"

    if target.fnmr and (not target.fmr or (rule and rule.name == "fnmr")):
        observed = evaluation.at_cut(at_fnmr(evaluation.comparisons, target.fnmr))
    else:
        observed = evaluation.at_cut(at_fmr(evaluation.comparisons, _needed(target.fmr, "FMR")))
    case = Case(
        rates,
        observed,
        target,
        matches,
        lost,
        evaluation.people,
        rule.name if rule else None,
        unchecked,
        evaluation.refused,
    )
    return Calibration(
        **vars(rates),
        evaluation=evaluation,
        target=target,
        rule=rule,
        fmr_bound=matches.upper(),
        fnmr_bound=non_matches.upper(),
        fmr_interval=overall.interval,
        fnmr_interval=non_matches.interval,
        observed=observed,
        fmr_holds=case.fmr_holds,
        **vars(case.judge()),
    )


def _chosen(evaluation: "Evaluation", groups: "dict[str, Evaluation]", target: Target, rule: Rule) -> float:
    comparisons = evaluation.comparisons
    if (
        comparisons.impostor_score(0) < comparisons.genuine_scores[0]
    ):  # no overlap: no threshold can beat the gap's middle
        return allowing(comparisons, 0)
    if rule.name == "fmr":
        fmr = _needed(target.fmr, "FMR")
        return max(each.guarantee.threshold_for_fmr(fmr) for each in (evaluation, *groups.values()))
    if rule.name == "fnmr":
        return evaluation.guarantee.threshold_for_fnmr(_needed(target.fnmr, "FNMR"), evaluation.refused)
    return best_threshold(evaluation.comparisons, rule)


def _needed(rate: float | None, name: str) -> float:
    if rate is None:
        raise FaceValError(f"Choosing a threshold for a target {name} needs one, and this scenario sets none.")
    return rate
