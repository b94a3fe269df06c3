"""FaceVal: choose a face-verification threshold, and defend it.

Importing this loads neither Qt nor torch.
"""

from faceval_gui.core.errors import Cancelled, FaceValError
from faceval_gui.core.presets import load_preset
from faceval_gui.core.progress import Progress
from faceval_gui.core.target import Target
from faceval_gui.core.version import VERSION as __version__
from faceval_gui.outputs.policy import export_policy
from faceval_gui.outputs.report import export_report
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.evaluation import Calibration, Evaluation
from faceval_gui.stats.rates import Rates
from faceval_gui.stats.verdict import Verdict
from faceval_gui.workflows.embed import embed
from faceval_gui.workflows.evaluate import evaluate

__all__ = [
    "Calibration",
    "Cancelled",
    "Embeddings",
    "Evaluation",
    "FaceValError",
    "Progress",
    "Rates",
    "Scores",
    "Target",
    "Verdict",
    "__version__",
    "embed",
    "evaluate",
    "export_policy",
    "export_report",
    "load_preset",
]
