"""Every measure with its interval, and a guess beyond the data."""

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.units import Unit
from faceval_gui.core.words import number, one_in, rounded
from faceval_gui.outputs import text
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import IMPOSTOR, MARKER, Chart, Series
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.extrapolation import Extrapolation, extrapolate
from faceval_gui.stats.intervals import intervals


def section(calibration: Calibration, unit: Unit) -> Section:
    evaluation = calibration.evaluation
    found, beta = evaluation.once(intervals), calibration.rule.beta if calibration.rule else 1
    (_, auc), (_, eer), *_ = text.overall_rows(evaluation)
    plain = {
        "Accuracy": calibration.accuracy,
        "Precision": calibration.precision,
        "Recall": calibration.recall,
        "F1": calibration.f1,
        f"F{number(beta)}": calibration.f_beta(beta),
        "Average precision": evaluation.average_precision,
        "d-prime": evaluation.d_prime,
    }
    table = [
        ["Measure", "Value", "95% interval"],
        ["FMR", text.fmr(calibration), text.interval(calibration.fmr_interval)],
        ["FNMR", text.fnmr(calibration), text.interval(calibration.fnmr_interval)],
        ["EER", eer, text.interval(found.eer)],
        ["AUC", auc, f"{rounded(found.auc.low, 5, up=False):.5f} to {rounded(found.auc.high, 5, up=True):.5f}"],
        *([name, "undefined" if value is None else f"{value:.4f}", ""] for name, value in plain.items()),
    ]
    values = {
        "auc_interval": found.auc,
        "eer_interval": found.eer,
        "average_precision": evaluation.average_precision,
        "d_prime": evaluation.d_prime,
        "f_beta": calibration.f_beta(beta),
        "roc_band": {name: array.tolist() for name, array in vars(found.band).items()},
        "resolved_fmr": (resolved := min(1.0, evaluation.guarantee.resolved_fmr)),
    }
    drawn = []
    lead = f"This data resolves false match rates down to about {one_in(resolved)}."
    if resolved > 0.2:
        lead = "This data is too little to resolve any useful false match rate."
    try:
        tail = evaluation.once(extrapolate)
    except FaceValError as error:
        lead, extrapolation = f"{lead} {error}", None
    else:
        drawn.append(_tail(calibration, tail))
        goal = calibration.target.fmr or 1
        guess = float(tail.threshold(goal)) if tail.least_fmr <= goal < min(resolved, tail.share) else None
        if guess is not None and evaluation.at_cut(evaluation.snap(guess)).fmr > goal:
            guess = None  # the data already contradicts it
        extrapolation = vars(tail) | {"threshold_at_target": guess and evaluation.unit.of(guess)}
        if guess is not None:
            lead += f" Extrapolating, {one_in(goal)} might take about {unit.of(guess):.3g}: a guess, and no promise."
    note = (
        f"The intervals {'resample people' if evaluation.people else 'treat the pairs as independent'}. "
        "Accuracy, precision and the F-scores depend on this data's mix of pairs, so they do not carry to a deployment."
    )
    return Section("Measures", lead, table, note, values | {"extrapolation": extrapolation}, drawn, beside=True)


def _tail(calibration: Calibration, tail: Extrapolation) -> Chart:
    curve, rates = calibration.evaluation.curve, np.geomspace(tail.share, tail.least_fmr, 80)
    guessed, seen = tail.threshold(rates), (curve.cuts >= tail.start) & (curve.fmr > 0)
    y = Axis("FMR", min(tail.least_fmr, curve.fmr[seen].min()), tail.share * 1.5, "log_rate")
    series = [
        Series("Measured", IMPOSTOR, curve.cuts[seen], y.position(curve.fmr[seen])),
        Series("Extrapolated", MARKER, guessed, y.position(rates), "dashed"),
    ]
    x = Axis(
        "Threshold",
        tail.start,
        float(max(guessed[-1], curve.cuts[seen][-1])),
        unit=calibration.evaluation.unit,
    )
    return Chart("Beyond the data", x, y, series)
