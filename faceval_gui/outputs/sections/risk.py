"""False accepts and lock-outs per year."""

from dataclasses import asdict

from faceval_gui.core.words import counted, number, rounded
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.risk import Usage, yearly_risk


def section(calibration: Calibration, usage: Usage) -> Section:
    found = yearly_risk(calibration, usage)
    accepts, lockouts = _amount(found.false_accepts_bound, up=True), _amount(found.lockouts_bound, up=True)
    retries = (
        "Expected lock-outs use how often several photos of one person all failed here; "
        "the upper figure gives retries no credit."
        if found.retries_measured
        else "Retries get no credit, since one person's failures tend to repeat."
    )
    return Section(
        "Yearly risk",
        f"In a year, expect up to {accepts} strangers let in and up to {lockouts} genuine attempts locked out.",
        [
            ["Per year", "Expected", "At most (95%)"],
            ["Strangers let in", _amount(found.false_accepts), accepts],
            ["Genuine attempts locked out", _amount(found.lockouts), lockouts],
        ],
        f"A day has {number(usage.attempts_per_day)} genuine attempts and "
        f"{number(usage.strangers_per_day)} by strangers, "
        f"each with {counted(usage.tries, 'try', 'tries')} against {counted(usage.gallery, 'enrolled face')}. "
        f"{retries}",
        {"yearly_risk": asdict(found)},
    )


def _amount(value: float | None, up: bool | None = None) -> str:
    if value is None:
        return "too few to estimate"
    shown = rounded(value, 2, up)
    return f"{shown:,.0f}" if shown >= 10 else number(shown)
