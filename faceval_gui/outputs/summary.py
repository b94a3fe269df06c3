"""A calibration as plain values, for `--json` and for the policy file."""

from dataclasses import asdict
from typing import Any

from faceval_gui.stats.evaluation import Calibration
from faceval_gui.stats.guarantee import CONFIDENCE


def measured(calibration: Calibration) -> dict[str, Any]:
    """Counts and rates only: nothing here names a person or a file."""
    evaluation = calibration.evaluation
    values: dict[str, Any] = {
        "people": evaluation.people,
        "photos": evaluation.provenance.photos,
        "genuine_pairs": evaluation.genuine_pairs,
        "impostor_pairs": evaluation.impostor_pairs,
        "auc": evaluation.auc,
        "eer": evaluation.eer,
    }
    for name in ("fmr", "fnmr", "fta", "far", "frr", "fmr_bound", "fnmr_bound"):
        values[name] = getattr(calibration, name)
    values["confidence"] = CONFIDENCE
    values["bounds_assume"] = "independent people" if evaluation.people else "independent pairs"
    for name in ("false_matches", "false_non_matches", "true_matches", "true_non_matches"):
        values[name] = getattr(calibration, name)
    if evaluation.fold_accuracies:
        values |= {"fold_accuracy": evaluation.fold_accuracy, "fold_accuracies": list(evaluation.fold_accuracies)}
    return values


def decision(calibration: Calibration) -> dict[str, Any]:
    """The threshold, what it applies to, and how it stands against its target."""
    provenance, target = calibration.evaluation.provenance, calibration.target
    return {
        "threshold": calibration.threshold,
        "metric": provenance.metric,
        "operator": ">=",
        "pipeline": provenance.pipeline and asdict(provenance.pipeline),
        "target": {"preset": target.name, "fmr": target.fmr, "fnmr": target.fnmr},
        "threshold_set_by": "target" if calibration.chosen else "user",
        "verdict": calibration.verdict.value,
        "explanation": calibration.sentence,
        "from_sample": provenance.is_sample,
    }


def summary(calibration: Calibration) -> dict[str, Any]:
    provenance, observed = calibration.evaluation.provenance, calibration.observed
    return {
        **decision(calibration),
        **measured(calibration),
        "more_needed": calibration.more_needed,
        "observed_rate": {"threshold": observed.threshold, "fmr": observed.fmr, "fnmr": observed.fnmr},
        "skipped": [asdict(file) for file in provenance.skipped],
        "several_faces": list(provenance.several_faces),
    }
