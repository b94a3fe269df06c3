"""False accepts and lock-outs per year."""

from dataclasses import asdict

from faceval_gui.core.words import counted, number, rounded
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import GENUINE, IMPOSTOR, Chart, Pin, Series, score_axis
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.rates import with_failures
from faceval_gui.stats.risk import DAYS, Usage, yearly_risk


def section(calibration: Calibration, usage: Usage) -> Section:
    found = yearly_risk(calibration, usage)
    accepts = _amount(min(rounded(found.false_accepts_bound, up=True), DAYS * usage.strangers_per_day))
    lockouts = _amount(min(rounded(found.lockouts_bound, up=True), DAYS * usage.attempts_per_day))
    expected = [_amount(value and rounded(value)) for value in (found.false_accepts, found.lockouts)]
    retries = (
        "Expected lock-outs use how often several photos of one person all failed here; "
        "the upper figure gives retries no credit."
        if found.retries_measured
        else "Retries get no credit, since one person's failures tend to repeat."
    )
    if calibration.evaluation.guarantee.false_non_matches(calibration.cut).highest_rate > 1.1 * calibration.fnmr:
        retries += (
            " People with many photos do better here than the rest, so these figures are above the measured rates."
        )
    if usage.gallery > 1:
        retries += " Being mistaken for another enrolled person is not counted here: 1:N search measures that."
    return Section(
        "Yearly risk",
        f"In a year, expect up to {accepts} strangers let in and up to {lockouts} genuine attempts locked out.",
        [
            ["Per year", "Expected", "At most (95%)"],
            ["Strangers let in", expected[0], accepts],
            ["Genuine attempts locked out", expected[1], lockouts],
        ],
        f"A day has {number(usage.attempts_per_day)} genuine attempts and "
        f"{number(usage.strangers_per_day)} by strangers, "
        f"each with {counted(usage.tries, 'try', 'tries')} against {counted(usage.gallery, 'enrolled face')}. "
        f"{retries}",
        {"yearly_risk": asdict(found)},
        _charts(calibration, usage),
    )


def _charts(calibration: Calibration, usage: Usage) -> list[Chart]:
    curve = calibration.evaluation.curve
    counts = {
        ("Strangers let in", IMPOSTOR): usage.strangers_let_in(curve.fmr),
        ("Locked out", GENUINE): DAYS * usage.attempts_per_day * with_failures(curve.fnmr, calibration.failed_captures),
    }
    if not (most := max(each.max() for each in counts.values())):
        return []
    y = Axis("Per year", min(0.001, most / 1000), 2 * most, "log")
    shown = {key: each >= y.low for key, each in counts.items()}
    series = [Series(*key, curve.cuts[shown[key]], y.position(each[shown[key]])) for key, each in counts.items()]
    x, pins = score_axis(calibration.evaluation, "Threshold"), (Pin("This threshold", calibration.cut),)
    return [Chart("At the measured rates, with no credit for retries", x, y, series, pins)]


def _amount(value: float | None) -> str:
    if value is None:
        return "none seen"
    return f"{value:,.0f}" if value >= 10 else number(rounded(value, 3))
