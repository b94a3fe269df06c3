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
    del policy["gate"]
    gate = calibration.evaluation.gate
    # The gate's many numbers come last and on one line, so that the rest stays readable.
    last = json.dumps(gate and gate.values(), separators=(",", ":"), allow_nan=False)
    with replacing(Path(path).expanduser()) as file:
        file.write(f'{json.dumps(policy, indent=2, allow_nan=False)[:-2]},\n  "gate": {last}\n}}\n'.encode())
