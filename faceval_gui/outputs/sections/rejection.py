"""A rejection study: the ranking of scorers, and each view of one scorer."""

from itertools import cycle
from typing import Any

import numpy as np

from faceval_gui.core.words import counted, number, percent
from faceval_gui.outputs import text
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import COLOURS, GENUINE, GREY, IMPOSTOR, Chart, Series, dot
from faceval_gui.outputs.sections import Section
from faceval_gui.stats import curves
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.rejection.judging import DISCARD_LIMIT, Discard
from faceval_gui.stats.rejection.study import STRENGTHS, Study

PHOTOS_FOR_A_GOOD_GATE = 1000
BINS = 60


def measured(study: Study, gate: Gate) -> dict[str, Any]:
    """Rates are fractions. Those that need non-faces are None without any."""
    method, trial = gate.method, study.trials[gate.method]
    (fnmr, fmr), ruined = study.discards(method), [scores[:, -1] for scores in trial.responses.values()]
    values: dict[str, Any] = dict.fromkeys(("auroc", "tnr_at_95_tpr", "ood_refused", "precision", "recall", "f1"))
    if (found := study.separation(method)) and study.non_faces:
        at = found.at(gate.limit)
        values = {"auroc": found.auroc, "tnr_at_95_tpr": found.tnr_at_95_tpr, "ood_refused": at.recall}
        values |= {"precision": at.precision, "recall": at.recall, "f1": at.f1, "kinds": {}}
        for kind in np.unique(study.non_faces.kinds).tolist():
            own = study.separation(method, kind) or found
            values["kinds"][kind] = {"auroc": own.auroc, "ood_refused": own.at(gate.limit).recall}
    return values | {
        "faces_refused": float(gate.refuses(study.scores(method)).mean()),
        "ruined_refused": float(gate.refuses(np.hstack(ruined)).mean()) if ruined else None,
        "refuse_above": gate.limit,
        "fnmr_at_start": fnmr.at(0),
        "fnmr_at_20_discarded": fnmr.at(DISCARD_LIMIT),
        "pauc_fnmr": fnmr.pauc,
        "pauc_fmr": fmr.pauc,
        "response": {kind: np.median(scores, axis=0).tolist() for kind, scores in trial.responses.items()},
        "fit_seconds": trial.seconds,
    }


def ranked(study: Study) -> dict[str, dict[str, Any]]:
    """Each scorer at its own default gate. The best at both of a gate's jobs comes first."""

    def shortfall(values: dict[str, Any]) -> float:
        refusing = sum(values[key] or 0 for key in ("auroc", "ood_refused", "ruined_refused"))
        return float((values["pauc_fnmr"] or 0) / 2 - refusing)

    found = {name: measured(study, trial.gate) for name, trial in study.trials.items()}
    return dict(sorted(found.items(), key=lambda item: shortfall(item[1])))


def ranking(study: Study) -> Section:
    found, others = ranked(study), study.non_faces
    table = [["Scorer", "AUROC", "Non-faces", "Ruined", "Faces", "FNMR left", "pAUC, FNMR", "pAUC, FMR"]]
    for name, values in found.items():
        rates = (
            _shown(values[key], True)
            for key in ("ood_refused", "ruined_refused", "faces_refused", "fnmr_at_20_discarded")
        )
        areas = (_shown(values[key], digits=2) for key in ("pauc_fnmr", "pauc_fmr"))
        table.append([study.gate(name).title, _shown(values["auroc"]), *rates, *areas])
    start = percent(next(iter(found.values()))["fnmr_at_start"])
    note = (
        f"{about_non_faces(study)} Non-faces, Ruined (by blur, a cover or darkness) and Faces are the shares refused. "
        f"FNMR left is what remains of {start} once 20% of the genuine pairs are discarded. "
        "pAUC runs from 0 (the best order to discard in) to 1 (a random one)."
    )
    values = {
        "default": study.default,
        "methods": found,
        "non_faces": others and {
            "count": len(others.faces),
            "generated": others.generated,
            "without_a_face": 0 if others.generated else others.without_a_face,
            "unreadable": others.unreadable,
        },
    }  # fmt: skip
    return Section("Scorers", effect(study, study.gate()), table, note, values)


def about_non_faces(study: Study) -> str:
    if not (others := study.non_faces):
        return "There are no non-faces to test on."
    if others.generated:
        return (
            f"With no folder of non-faces, {len(others.faces):,} generated corruptions of your photos stand in. "
            "Real non-faces may be harder or easier."
        )
    unread = f", and {counted(others.unreadable, 'file')} could not be read" * bool(others.unreadable)
    return (
        f"Of the {len(others.faces):,} non-faces, {others.without_a_face:,} had no face and were scored whole{unread}."
    )


def effect(study: Study, gate: Gate) -> str:
    scores, others = study.scores(gate.method), study.trials[gate.method].non_faces
    refused = int(gate.refuses(scores).sum())
    words = f"{gate.title} above {number(gate.limit)} refuses {refused:,} of your {len(scores):,} faces"
    words += f" ({percent(refused / len(scores))})" * bool(refused)
    if others is not None and study.non_faces:
        what = "generated corruptions" if study.non_faces.generated else "non-faces"
        words += f", and {percent(float(gate.refuses(others).mean()))} of the {what}"
    few = f" A gate works best from {PHOTOS_FOR_A_GOOD_GATE:,} photos." * (len(scores) < 0.8 * PHOTOS_FOR_A_GOOD_GATE)
    return f"{words}.{few if gate.model else ''}"


def cost(before: Calibration, after: Calibration) -> str:
    return (
        f"With the gate, FRR is {text.frr(after)} and FAR {text.far(after)}; "
        f"without it, {text.frr(before)} and {text.far(before)}. Refused photos count in FRR."
    )


def distributions(study: Study, method: str) -> Chart:
    """The axis leaves out the wildest half percent at each end, which go in the outer bins."""
    others, sides = study.trials[method].non_faces, {("Your faces", GENUINE): study.scores(method)}
    if others is not None and study.non_faces:
        sides["Generated corruptions" if study.non_faces.generated else "Non-faces", IMPOSTOR] = others
    ends = [end for scores in sides.values() for end in np.quantile(scores, (0.005, 0.995))] + [
        study.gate(method).limit
    ]
    margin = (max(ends) - min(ends) or 1) / 12
    edges, series = np.linspace(min(ends) - margin, max(ends) + margin, BINS + 1), []
    for key, scores in sides.items():
        shares = np.histogram(np.clip(scores, edges[0], edges[-1]), edges)[0] / len(scores)
        series.append(Series(*key, np.repeat(edges, 2), np.pad(np.repeat(shares, 2), 1), "filled"))
    y = Axis("Share", 0, 1.08 * max(float(each.y.max()) for each in series), "rate")
    return Chart("Uncertainty", Axis(study.gate(method).title, edges[0], edges[-1]), y, series)


def non_faces(study: Study, gate: Gate) -> Section:
    values, found = measured(study, gate), study.separation(gate.method)
    if not found:
        return Section("Non-faces", "", [], "This scorer has not been tried on non-faces. Add a folder of them.", {})
    names = {
        "auroc": "AUROC",
        "tnr_at_95_tpr": "TNR at 95% TPR",
        "precision": "Precision",
        "recall": "Recall",
        "f1": "F1",
    }
    table = [["Measure", "Value"], *([title, _shown(values[key])] for key, title in names.items())]
    for kind, own in values["kinds"].items() if len(values["kinds"]) > 1 else ():
        table.append([f"{kind}: AUROC, refused", f"{_shown(own['auroc'])}, {percent(own['ood_refused'])}"])
    x = Axis("Faces refused", 0.4 / len(study.rows), 1, "log_rate")
    curve, at = curves.curve(found.comparisons, 0), found.at(gate.limit)
    series = [Series("", GENUINE, x.position(curve.fmr), 1 - curve.fnmr), dot(x.position(at.fmr), at.recall)]
    chart = Chart("Non-faces against faces", x, Axis("Non-faces refused", 0, 1, "rate"), series)
    note = f"{about_non_faces(study)} Precision, recall and F1 take a refused non-face as the positive."
    return Section("Non-faces", "", table, note, values, [chart], beside=True)


def discards(study: Study, gate: Gate) -> Section:
    """The chosen scorer in colour, over the others in grey."""
    names, charts = sorted(study.trials, key=lambda name: name == gate.method), []
    found = {name: study.discards(name) for name in names}
    for side, rate in enumerate(("FNMR", "FMR")):
        series = [
            Series(gate.title, GENUINE, *_steps(found[name][side]))
            if name == gate.method
            else Series("Other scorers" * (name == names[0]), GREY, *_steps(found[name][side]), "dashed")
            for name in names
        ]
        own = found[gate.method][side]
        y = Axis(f"{rate} among the rest", 0, 1.2 * float(_steps(own)[1].max()) or 1, "rate")
        charts.append(
            Chart(f"{rate}, pAUC {_shown(own.pauc, digits=2)}", Axis("Pairs discarded", 0, 0.5, "rate"), y, series)
        )
    note = "Errors left as the most uncertain photos are discarded, at a fixed threshold. A steeper fall is better."
    return Section("Discarding", "", [], note, {}, charts)


def responses(study: Study, gate: Gate) -> Section:
    strengths, series = np.array(STRENGTHS, float), []
    if not study.trials[gate.method].responses:
        return Section(
            "Response", "", [], "Degraded copies are scored when a scorer is fitted with the photos at hand.", {}
        )
    for (kind, scores), colour in zip(study.trials[gate.method].responses.items(), cycle(COLOURS)):
        low, middle, high = np.quantile(scores, (0.25, 0.5, 0.75), axis=0)
        series.append(Series("", colour, np.append(strengths, strengths[::-1]), np.append(low, high[::-1]), "band"))
        series.append(Series(kind.replace("_", " ").capitalize(), colour, strengths, middle))
    series.append(Series("The gate", GREY, strengths, np.full(len(strengths), gate.limit), "dashed"))
    heights = np.concatenate([each.y for each in series])
    y = Axis("Uncertainty", float(heights.min()), float(heights.max()) + 1e-9)
    note = "The median and middle half, for copies of people whom the scorer never saw. A useful score rises."
    return Section("Response", "", [], note, {}, [Chart("Response to harm", Axis("Strength", 0, 1, "rate"), y, series)])


def training(histories: dict[str, list[tuple[float, float]]]) -> Section:
    note = "Each head keeps the epoch that did best on people held back from its training."
    charts = [losses(name.upper(), history) for name, history in histories.items()]
    return Section(
        "Training", "", [], note if charts else "Compare all scorers to train RTS, DUL and ODIN.", {}, charts
    )


def losses(title: str, history: list[tuple[float, float]]) -> Chart:
    epochs, values = np.arange(1.0, len(history) + 1), np.array(history).T
    series = [Series("Training", GENUINE, epochs, values[0]), Series("Held back", IMPOSTOR, epochs, values[1])]
    y = Axis("Loss", float(values.min()), float(values.max()) + 1e-6)
    return Chart(title, Axis("Epoch", 1, max(2, len(history))), y, series)


def _steps(curve: Discard) -> tuple[Floats, Floats]:
    kept = np.unique(
        np.linspace(0, np.searchsorted(curve.discarded, 0.5).clip(max=len(curve.errors) - 1), 800).astype(int)
    )
    return np.append(np.repeat(curve.discarded[kept], 2)[1:], max(0.5, curve.discarded[kept[-1]])), np.repeat(
        curve.errors[kept], 2
    )


def _shown(value: float | None, rate: bool = False, digits: int = 4) -> str:
    return "\u2013" if value is None else percent(value) if rate else f"{value:.{digits}f}"
