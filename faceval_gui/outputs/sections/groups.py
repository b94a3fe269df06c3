"""Each group at the one shared threshold."""

from itertools import cycle

from faceval_gui.core.words import percent
from faceval_gui.outputs import charts, text
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import Chart, Series
from faceval_gui.outputs.sections import Section
from faceval_gui.outputs.summary import measured
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.fairness import fairness


def section(calibration: Calibration) -> Section:
    found, evaluation = fairness(calibration), calibration.evaluation
    groups = evaluation.groups
    assert groups
    table = [
        [
            groups.attribute,
            "People",
            "FMR",
            "95% interval",
            "FNMR",
            "95% interval",
            "On FMR" if calibration.target.fmr else "On FNMR",
        ]
    ]
    for name, each in found.groups.items():
        table.append([name, f"{each.evaluation.people:,}", *text.rates_with_intervals(each), each.verdict.heading])
    table += [[name, "too few", *[""] * 5] for name in groups.too_small]
    ungrouped = int((groups.labels == "").sum())
    gaps = {"FDR": found.fdr, "inequity rate": found.inequity_rate, "GARBE": found.garbe}
    note = ", ".join(f"{name} {'undefined' if value is None else f'{value:.3f}'}" for name, value in gaps.items())
    note += (
        " (equal groups would give 1, 1 and 0; chance alone moves them, so read the intervals). "
        f"Only pairs within a group count. Photos in no group: {ungrouped:,}."
    )
    values = {
        "attribute": groups.attribute,
        "members": {name: measured(each) | {"verdict": each.verdict.value} for name, each in found.groups.items()},
        "too_small": groups.too_small,
        "ungrouped_photos": ungrouped,
        "fdr": found.fdr,
        "inequity_rate": found.inequity_rate,
        "garbe": found.garbe,
    }
    return Section("Groups", _lead(found.groups), table, note, {"groups": values}, _charts(calibration, found.groups))


def _lead(groups: dict[str, Calibration]) -> str:
    if not groups:
        return "No group has enough people and photos to measure."
    parts = []
    for rate, what in (("fmr", "Strangers are accepted"), ("fnmr", "Genuine tries are rejected")):
        ranked = sorted(groups.items(), key=lambda item: getattr(item[1], rate))
        (_, lowest), (name, highest) = ranked[0], ranked[-1]
        if value := getattr(highest, rate):
            clear = getattr(highest, f"{rate}_interval").low > getattr(lowest, f"{rate}_interval").high
            doubt = "" if clear else ", though the intervals overlap"
            parts.append(f"{what} most in '{name}' ({rate.upper()} {percent(value)}){doubt}.")
    return " ".join(parts) or "No error was seen in any group; the intervals say how little that proves."


def _charts(calibration: Calibration, groups: dict[str, Calibration]) -> list[Chart]:
    rate, roc, by_threshold = charts.fmr_axis(calibration.evaluation), [], []
    for (name, each), colour in zip(groups.items(), cycle(charts.COLOURS)):
        curve = each.evaluation.curve
        seen = curve.fmr > 0
        roc += [Series(name, colour, rate.position(curve.fmr[seen]), 1 - curve.fnmr[seen])]
        by_threshold += [Series(name, colour, curve.cuts[seen], rate.position(curve.fmr[seen]))]
        if each.fmr:
            roc += [charts.dot(rate.position(each.fmr), 1 - each.fnmr, colour)]
            by_threshold += [charts.dot(each.cut, rate.position(each.fmr), colour)]
    return [
        Chart("ROC curves", rate, Axis("1 \u2212 FNMR", 0, 1, "rate"), roc),
        Chart("FMR at each threshold", charts.score_axis(calibration.evaluation, "Threshold"), rate, by_threshold),
    ]
