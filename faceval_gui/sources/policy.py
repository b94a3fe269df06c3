"""Reads a policy file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import read_text
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.policy_format import FORMAT, FORMAT_VERSION, checksum
from faceval_gui.core.units import unit_for
from faceval_gui.stats.drift import Mean, Profile, Rate
from faceval_gui.stats.policy import Policy, Search
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.verdict import Verdict

LIMIT_MB = 50


def load_policy(path: str | Path) -> Policy:
    """Its layout and encoding may have changed since it was exported, but none of its values."""
    path = Path(path).expanduser()
    with explained(f"read {path} as a policy, which must be the JSON form", ValueError, RecursionError):
        values = json.loads(read_text(path, LIMIT_MB))
    if not isinstance(values, dict) or values.get("format") != FORMAT:
        raise FaceValError(f"{path} is not a FaceVal policy. Export one with: faceval evaluate SOURCE --export FILE")
    if isinstance(version := values.get("version"), int | float) and version > FORMAT_VERSION:
        raise FaceValError(f"{path} was written by a newer FaceVal. Upgrade to use it.")
    if values.get("checksum") != checksum(values):
        raise FaceValError(
            f"{path} has been edited since it was exported, so its bounds and its verdict may not hold. "
            "To change the threshold, export it again: faceval evaluate SOURCE --threshold T --export FILE"
        )
    with explained(f"read {path} as a policy", KeyError, TypeError, ValueError, AttributeError):
        return _policy(values)


def _policy(values: dict[str, Any]) -> Policy:
    usual = values["quality"] and {name: np.array(each, float) for name, each in values["quality"].items()}
    unit, baseline = unit_for(values["metric"]), values["baseline"]
    means = {name: Mean(**each) for name, each in baseline["means"].items()}
    rates = {name: Rate(**each) for name, each in baseline["rates"].items()}
    threshold = float(unit.score(values["threshold"]))
    if any((unit.score(each["score"]) >= threshold) != (each["decision"] == "accept") for each in values["examples"]):
        raise ValueError("its threshold disagrees with its own examples")
    return Policy(
        threshold,
        values["metric"],
        Verdict(values["verdict"]),
        values["pipeline"] and Pipeline(**values["pipeline"]),
        values["gate"] and Gate.from_values(values["gate"]),
        tuple(Search(**each | {"threshold": unit.score(each["threshold"])}) for each in values["searches"]),
        usual,
        Profile(means, rates, baseline["quantiles"]),
        values["acknowledged"],
        values["from_sample"],
    )
