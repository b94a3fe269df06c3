"""FaceVal: choose a face-verification threshold, and defend it.

Importing this loads neither Qt nor torch.
"""

from faceval_gui.core.edits import Edit
from faceval_gui.core.errors import Cancelled, FaceValError
from faceval_gui.core.presets import load_preset, save_preset
from faceval_gui.core.progress import Progress
from faceval_gui.core.target import Target
from faceval_gui.core.version import VERSION as __version__
from faceval_gui.outputs.policy import export_policy
from faceval_gui.outputs.systems import system_setting
from faceval_gui.outputs.tables import export_curve, export_errors
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.lfw import download_lfw
from faceval_gui.sources.project import Marker, Project, System
from faceval_gui.sources.projectfile import load_project, save_project
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.contest import Comparison
from faceval_gui.stats.custom import Counts, Tally, register_metric
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.extrapolation import extrapolate
from faceval_gui.stats.fairness import fairness
from faceval_gui.stats.identification import identify
from faceval_gui.stats.intervals import intervals
from faceval_gui.stats.likelihood import likelihood_ratios
from faceval_gui.stats.rates import Rates
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.rejection.study import Study
from faceval_gui.stats.risk import Usage, yearly_risk
from faceval_gui.stats.rules import Rule
from faceval_gui.stats.validation import cross_validate, validate
from faceval_gui.stats.verdict import Verdict
from faceval_gui.workflows.compare import compare
from faceval_gui.workflows.detection import detection, quality_scores
from faceval_gui.workflows.door import Door
from faceval_gui.workflows.erase import erase_person
from faceval_gui.workflows.evaluate import evaluate
from faceval_gui.workflows.health import Finding, health
from faceval_gui.workflows.load import embed, open_source
from faceval_gui.workflows.monitor import monitor
from faceval_gui.workflows.rejection import fit_gate, rejection
from faceval_gui.workflows.report import export_report
from faceval_gui.workflows.speed import speed
from faceval_gui.workflows.storage import erase_everything, stored
from faceval_gui.workflows.verify import Verifier

__all__ = [
    "Calibration",
    "Cancelled",
    "Comparison",
    "Counts",
    "Door",
    "Edit",
    "Embeddings",
    "Evaluation",
    "FaceValError",
    "Finding",
    "Gate",
    "Input",
    "Marker",
    "Progress",
    "Project",
    "Rates",
    "Rule",
    "Scores",
    "Study",
    "System",
    "Tally",
    "Target",
    "Usage",
    "Verdict",
    "Verifier",
    "__version__",
    "compare",
    "cross_validate",
    "detection",
    "download_lfw",
    "embed",
    "erase_everything",
    "erase_person",
    "evaluate",
    "export_curve",
    "export_errors",
    "export_policy",
    "export_report",
    "extrapolate",
    "fairness",
    "fit_gate",
    "health",
    "identify",
    "intervals",
    "likelihood_ratios",
    "load_preset",
    "load_project",
    "monitor",
    "open_source",
    "quality_scores",
    "register_metric",
    "rejection",
    "save_preset",
    "save_project",
    "speed",
    "stored",
    "system_setting",
    "validate",
    "yearly_risk",
]
