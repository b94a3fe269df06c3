"""Scores as likelihood ratios."""

import math

import numpy as np

from faceval_gui.core.words import rounded
from faceval_gui.outputs import charts
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import GENUINE, IMPOSTOR, MARKER, Chart, Series
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.likelihood import likelihood_ratios


def section(calibration: Calibration) -> Section:
    evaluation, found = calibration.evaluation, calibration.evaluation.once(likelihood_ratios)
    fits = {"Logistic": (found.logistic, GENUINE), "Isotonic": (found.isotonic, IMPOSTOR)}
    ratios = {name: math.exp(fit.map(calibration.cut)) for name, (fit, _) in fits.items()}
    best = ratios[min(fits, key=lambda name: fits[name][0].cllr)]
    sides = "the same person than from a stranger" if best >= 1 else "a stranger than from the same person"
    odds, (lowest, highest) = rounded(max(best, 1 / best)), evaluation.comparisons.score_range
    lead = f"A score right at the threshold is about {odds:,.10g} times likelier from {sides}."
    if not lowest <= calibration.cut <= highest:
        lead = "The threshold lies outside all of the scores, so the data says nothing of a score there."
    elif odds == 1:
        lead = "A score right at the threshold is as likely from a stranger as from the same person."
    table = [["Map", "Cllr", "Ratio at the threshold"]]
    table += [[name, f"{fit.cllr:.4f}", f"{rounded(ratios[name]):,.10g}"] for name, (fit, _) in fits.items()]
    table += [["Best possible (minCllr)", f"{found.min_cllr:.4f}", ""]]
    values = {
        name.lower(): {
            "cllr": fit.cllr,
            "scores": evaluation.unit.of(fit.map.scores).tolist(),
            "log_ratios": fit.map.log_ratios.tolist(),
            "reliability": {"stated": fit.stated.tolist(), "actual": fit.actual.tolist()},
        }
        for name, (fit, _) in fits.items()
    }

    scores = evaluation.curve.cuts
    maps = [Series(name, colour, scores, fit.map(scores) / math.log(10)) for name, (fit, colour) in fits.items()]
    low, high = min(series.y.min() for series in maps), max(series.y.max() for series in maps)
    ratio_axis = Axis("Likelihood ratio", 10 ** (low - 0.1), 10 ** (high + 0.1), "log")
    reliability = [Series(name, colour, fit.stated, fit.actual) for name, (fit, colour) in fits.items()]
    reliability.append(Series("Perfect", MARKER, np.array([0.0, 1]), np.array([0.0, 1]), "dashed"))
    stated, actual = Axis("Stated chance of the same person", 0, 1, "rate"), Axis("How often it was so", 0, 1, "rate")
    return Section(
        "Likelihood ratios",
        lead,
        table,
        "Cllr is 0 for perfect ratios and 1 for useless ones. It and the reliability plot are measured on "
        f"{'people' if evaluation.people else 'pairs'} that the map was not fitted on. "
        "Ratios stop where the data's size does.",
        {"likelihood_ratios": values | {"min_cllr": found.min_cllr}},
        [
            Chart("What a score is worth", charts.score_axis(evaluation, "Score"), ratio_axis, maps),
            Chart("Reliability at even odds", stated, actual, reliability),
        ],
    )
