"""The policy file: a threshold, with all that is needed to apply it and the evidence for it."""

import json
from datetime import UTC, datetime
from pathlib import Path

from faceval_gui.core.files import replacing
from faceval_gui.core.version import VERSION
from faceval_gui.outputs.summary import decision, measured
from faceval_gui.stats.calibration import Calibration

FORMAT_VERSION = 1


def export_policy(calibration: Calibration, path: str | Path) -> None:
    """Write the policy as JSON. It holds no photos, names or embeddings."""
    policy = {
        "format": "faceval-policy",
        "version": FORMAT_VERSION,
        **decision(calibration),
        "measured": measured(calibration),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "faceval_version": VERSION,
    }
    with replacing(Path(path).expanduser()) as file:
        file.write(json.dumps(policy, indent=2, allow_nan=False).encode() + b"\n")
