"""A calibration as plain values, for `--json` and for the policy file."""

from dataclasses import asdict
from typing import Any

from faceval_gui.core.units import Unit
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.custom import Counts, custom_metrics
from faceval_gui.stats.evidence import CONFIDENCE
from faceval_gui.stats.rates import Rates


def rate_values(rates: Rates, unit: Unit) -> dict[str, Any]:
    counts = "genuine_pairs", "impostor_pairs", "false_matches", "false_non_matches", "true_matches", "true_non_matches"
    return {"threshold": unit.of(rates.cut)} | {
        name: getattr(rates, name) for name in (*counts, "fmr", "fnmr", "fta", "genuine_fta", "far", "frr")
    }


def measured(calibration: Calibration) -> dict[str, Any]:
    """Counts and rates only: nothing here names a person or a file."""
    evaluation = calibration.evaluation
    values: dict[str, Any] = {
        "people": evaluation.people,
        "photos": evaluation.provenance.photos,
        "refused": evaluation.refused,
        "auc": evaluation.auc,
        "eer": evaluation.eer,
    }
    values |= rate_values(calibration, evaluation.unit)
    for name in ("fmr_bound", "fnmr_bound", "fmr_interval", "fnmr_interval", "accuracy", "precision", "recall", "f1"):
        values[name] = getattr(calibration, name)
    values["confidence"] = CONFIDENCE
    values["bounds_assume"] = "independent people" if evaluation.people else "independent pairs"
    if evaluation.fold_accuracies:
        values |= {"fold_accuracy": evaluation.fold_accuracy, "fold_accuracies": list(evaluation.fold_accuracies)}
    return values


def decision(calibration: Calibration) -> dict[str, Any]:
    """The threshold, what it applies to, and how it stands against its target."""
    provenance, target = calibration.evaluation.provenance, calibration.target
    return {
        "threshold": (unit := calibration.evaluation.unit).of(calibration.cut),
        "metric": provenance.metric,
        "operator": unit.plain_operator,
        "pipeline": provenance.pipeline and asdict(provenance.pipeline),
        "target": {
            "preset": target.name,
            "title": target.title,
            "fmr": target.fmr,
            "fnmr": target.fnmr,
            "every_group": target.every_group,
        },
        "rule": calibration.rule and {"name": calibration.rule.name, **calibration.rule.settings},
        "verdict": calibration.verdict.value,
        "explanation": calibration.sentence,
        "gate": (gate := calibration.evaluation.gate) and gate.summary(),
        "from_sample": provenance.is_sample,
        "edits": [each.values for each in provenance.edits],
        "duplicates_left_out": len(provenance.duplicates),
    }


def summary(calibration: Calibration) -> dict[str, Any]:
    provenance, observed = calibration.evaluation.provenance, calibration.observed
    return {
        **decision(calibration),
        **measured(calibration),
        "custom_metrics": custom_metrics(Counts.of(calibration)),
        "more_needed": calibration.more_needed,
        "observed_rate": {
            "threshold": observed.threshold,
            "fmr": observed.fmr,
            "fnmr": observed.fnmr,
        },
        "edits": [each.values | asdict(each.edit) for each in provenance.edits],
        "duplicates": [asdict(each) for each in provenance.duplicates],
        "skipped": [file.values for file in provenance.skipped],
        "reading": provenance.reading,
        "several_faces": list(provenance.several_faces),
    }
