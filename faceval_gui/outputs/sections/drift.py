"""What has moved since the calibration."""

from dataclasses import asdict

import numpy as np

from faceval_gui.core.units import Unit
from faceval_gui.core.words import counted, percent, seen
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import GENUINE, GREY, IMPOSTOR, TARGET, Chart, Series
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.drift import SHARES, Check, Drift
from faceval_gui.stats.rejection.quality import COMPARISONS, MEASURES, READABLE

TITLES = {  # for the table, and for an alert
    "fmr": ("Strangers accepted (FMR)", "more strangers are accepted"),
    "fnmr": ("Genuine tries rejected (FNMR)", "more genuine tries are rejected"),
    "failed_captures": ("Failed captures", "more captures fail or are refused"),
    "accept_rate": ("Accept rate", "the accept rate has {}"),
    "nobody_accepted": ("Accepted", "almost nobody is accepted"),
    "genuine": ("Mean genuine score", "genuine scores have {}"),
    "impostor": ("Mean stranger's score", "strangers' scores have {}"),
    "scores": ("Gap from the baseline's scores", "the scores fit no mix of the baseline's"),
} | {name: (READABLE[name][0], f"faces are {words}") for name, words in zip(MEASURES, COMPARISONS, strict=True)}


def section(found: Drift, unit: Unit) -> Section:
    def natural(check: Check, value: float | None) -> float | None:
        if value is not None and check.name in READABLE:
            return float(READABLE[check.name][1](value))
        return float(unit.of(value)) if value is not None and check.name in ("genuine", "impostor") else value

    def shown(check: Check, value: float | None) -> str:
        if (value := natural(check, value)) is None:
            return ""
        return f"{value:.3g}" if check.name in ("genuine", "impostor", *READABLE) else seen(value)

    def moved(check: Check) -> str:
        way = "risen" if (natural(check, check.now) or 0) > (natural(check, check.before) or 0) else "fallen"
        return TITLES[check.name][1].format(way)

    whole = {check.name for check in found.alerts if not check.since}
    alerts = [
        moved(check) + f" since {check.since}" * bool(check.since)
        for check in found.alerts
        if not (check.since and check.name in whole)
    ]
    lead = f"No drift was found in {found.name}."
    if alerts:
        lead = f"Drift in {found.name}: {'; '.join(alerts)}. The policy's bounds may no longer hold."
    table = [["Check", "Baseline", "Now", ""]]
    for check in found.checks:
        title = TITLES[check.name][0] + f", since {check.since}" * bool(check.since)
        table.append([title, shown(check, check.before), shown(check, check.now), "ALERT" * check.alert])
    note = "An alert needs a change that is beyond chance and large enough to matter. Little data can hide one."
    if not found.labelled:
        note += " Without labels of both kinds, nothing here shows that strangers are still kept out."
    if found.accept_rate is not None:
        note += f" The accept rate is {percent(found.accept_rate)}."
    listed = [
        asdict(each) | {"before": natural(each, each.before), "now": natural(each, each.now)} for each in found.checks
    ]
    values = {"drift": found.drift, "alerts": alerts, "explanation": lead, "labelled": found.labelled, "checks": listed}
    values |= {"accept_rate": found.accept_rate, "periods": [asdict(each) for each in found.periods]}
    return Section("Monitoring", lead, table, note, values, _charts(found, unit), beside=True)


def _charts(found: Drift, unit: Unit) -> list[Chart]:
    if len(found.periods) > 1:
        days = np.array([each.start for each in found.periods], "datetime64[D]")
        x, series = (days - days[0]).astype(float), []
        shown = {"accept_rate": ("Accepted", TARGET), "failed_captures": ("Failed", GREY)}
        for name, key in (shown | {"fnmr": ("FNMR", GENUINE), "fmr": ("FMR", IMPOSTOR)}).items():
            y = np.array([getattr(each, name) for each in found.periods], float)
            series.append(Series(*key, x[~np.isnan(y)], y[~np.isnan(y)]))
        days_axis = Axis(f"Days from {days[0]}, in {counted(len(days), 'period')}", 0, float(x[-1]))
        return [Chart("Over time", days_axis, Axis("Share of attempts", 0, 1, "rate"), series)]
    if not found.now.quantiles:
        return []
    colours = {"genuine": ("Same person", GENUINE), "impostor": ("Strangers", IMPOSTOR), "scores": ("Now", TARGET)}
    series = [
        Series("Baseline" * (kind == "genuine"), GREY, np.array(each), SHARES, "dashed")
        for kind, each in found.before.quantiles.items()
    ]
    series += [Series(*colours[kind], np.array(each), SHARES) for kind, each in found.now.quantiles.items()]
    low, high = min(each.x[0] for each in series), max(each.x[-1] for each in series)
    return [
        Chart("Scores", Axis("Score", low, high + 1e-9, unit=unit), Axis("Share to the left", 0, 1, "rate"), series)
    ]
