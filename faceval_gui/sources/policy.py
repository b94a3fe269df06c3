"""Reads a policy file."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.face import FACE
from faceval_gui.core.files import read_text
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.policy_format import FORMAT, FORMAT_VERSION, checksum
from faceval_gui.core.units import unit_for
from faceval_gui.stats.drift import Profile
from faceval_gui.stats.policy import Policy, Search
from faceval_gui.stats.rejection import Model
from faceval_gui.stats.rejection.gate import IMPORTED, Gate
from faceval_gui.stats.rejection.quality import MEASURES
from faceval_gui.stats.verdict import Verdict

T = TypeVar("T")

LIMIT_MB = 50


def load_policy(path: str | Path) -> Policy:
    """Its layout and encoding may have changed since it was exported, but none of its values."""
    path = Path(path).expanduser()
    with explained(f"read {path} as a policy, which must be the JSON form", ValueError, RecursionError):
        values = json.loads(read_text(path, LIMIT_MB))
        expected = checksum(values) if isinstance(values, dict) else None
    if not isinstance(values, dict) or values.get("format") != FORMAT:
        raise FaceValError(f"{path} is not a FaceVal policy. Export one with: faceval evaluate SOURCE --export FILE")
    if isinstance(version := values.get("version"), int | float) and version > FORMAT_VERSION:
        raise FaceValError(f"{path} was written by a newer FaceVal. Upgrade to use it.")
    if values.get("checksum") != expected:
        raise FaceValError(
            f"{path} has been edited since it was exported, so its bounds and its verdict may not hold. "
            "To change the threshold, export it again: faceval evaluate SOURCE --threshold T --export FILE"
        )
    with explained(f"read {path} as a policy", KeyError, TypeError, ValueError, AttributeError, OverflowError):
        json.dumps(values, allow_nan=False)
        return _policy(values)


def _policy(values: dict[str, Any]) -> Policy:
    """Anyone can write a matching checksum, so each value is checked before a door depends on it."""
    unit = unit_for(metric := _checked(str, values, "metric"))
    threshold = float(unit.score(_checked(float, values, "threshold")))
    if any((unit.score(each["score"]) >= threshold) != (each["decision"] == "accept") for each in values["examples"]):
        raise ValueError("its threshold disagrees with its own examples")
    gate = None if values["gate"] is None else Gate.from_values(values["gate"])
    if gate:
        check_gate(gate)
    pipeline = None if values["pipeline"] is None else _checked(Pipeline, values, "pipeline")
    if pipeline and (unknown := set(values["pipeline"]) - set(vars(pipeline))):
        raise ValueError(f"its pipeline has a setting that this FaceVal lacks, '{min(unknown)}'")
    searches = _checked(list[Search], values, "searches")
    if not searches:
        raise ValueError("'searches' in it is empty")
    return Policy(
        threshold,
        metric,
        Verdict(values["verdict"]),
        pipeline,
        gate,
        tuple(replace(each, threshold=unit.score(each.threshold)) for each in searches),
        None if values["quality"] is None else _usual(values["quality"]),
        _baseline(_checked(Profile, values, "baseline")),
        _checked(bool, values, "acknowledged"),
        _checked(bool, values, "from_sample"),
    )


def check_gate(gate: Gate) -> None:
    """Raise `ValueError` unless its arrays fit together."""
    if gate.method != IMPORTED:
        _usual(gate.model)
        if gate.scores(np.zeros(3, FACE)).shape != (3,):
            raise ValueError("its gate is damaged")


def _usual(values: dict[str, Any]) -> Model:
    usual = {name: np.array(values.get(name, ()), float) for name in ("usual", "spread")}
    if any(each.shape != (len(MEASURES),) for each in usual.values()) or not (usual["spread"] > 0).all():
        raise ValueError("its quality measures are damaged")
    return usual


def _baseline(baseline: Profile) -> Profile:
    kinds, rates = {"genuine", "impostor"}, {"fmr", "fnmr", "failed_captures"}
    whole = kinds <= set(baseline.means) and kinds <= set(baseline.quantiles) and rates <= set(baseline.rates)
    if not (whole and all(0 < mean.units < 2**63 for mean in baseline.means.values())):
        raise ValueError("its baseline is damaged")
    return baseline


def _checked(kind: type[T], values: dict[str, Any], key: str) -> T:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(values[key])
    except (KeyError, ValidationError) as error:
        raise ValueError(f"'{key}' in it is missing or damaged") from error
