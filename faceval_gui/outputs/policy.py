"""The policy file: a threshold, with all that is needed to apply it and the evidence for it."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from faceval_gui.core.files import replacing
from faceval_gui.core.policy_format import FORMAT, FORMAT_VERSION, checksum
from faceval_gui.core.version import VERSION
from faceval_gui.outputs.summary import decision, measured
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.policy import Policy


def export_policy(calibration: Calibration, path: str | Path) -> None:
    """Write the policy as JSON. It holds no photos, names or embeddings."""
    applied = Policy.of(calibration)
    policy = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        **decision(calibration),
        "measured": measured(calibration),
        "searches": [asdict(each) for each in applied.searches],
        "quality": applied.usual and {name: values.tolist() for name, values in applied.usual.items()},
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "faceval_version": VERSION,
    }
    policy["gate"] = applied.gate and applied.gate.values()
    policy["checksum"] = checksum(policy)
    # The gate's many numbers come last and on one line, so that the rest stays readable.
    last = json.dumps(policy.pop("gate"), separators=(",", ":"), allow_nan=False)
    with replacing(Path(path).expanduser()) as file:
        file.write(f'{json.dumps(policy, indent=2, allow_nan=False)[:-2]},\n  "gate": {last}\n}}\n'.encode())
