"""The policy file, and the shorter forms of it: a threshold, with all that is needed to apply it and the evidence."""

import inspect
import json
import math
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from faceval_gui.core import checkpoints
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import RESOURCES, replacing
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.policy_format import FORMAT, FORMAT_VERSION, checksum
from faceval_gui.core.units import COSINE, UNITS
from faceval_gui.core.version import VERSION
from faceval_gui.outputs.summary import decision, measured
from faceval_gui.outputs.systems import system_setting
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.likelihood import likelihood_ratios
from faceval_gui.stats.policy import Policy

GATED = "This threshold was calibrated behind a gate, which only the JSON policy holds. Apply that gate too."

Values = dict[str, Any]


class Unacknowledged(FaceValError):
    """The false match target is missed or unsupported, and nobody has said to export the threshold all the same."""


def check_acknowledged(calibration: Calibration, acknowledge: bool) -> None:
    if not (calibration.fmr_holds or acknowledge):
        raise Unacknowledged(
            "The threshold was not exported, because this data does not show that it keeps to the target for "
            "strangers. To export it all the same, acknowledge that (--acknowledge). The file records it."
        )


def export_policy(
    calibration: Calibration, path: str | Path, *, acknowledge: bool = False, system: str | None = None
) -> None:
    """As JSON or, by the file's name, `.yaml`, `.toml`, `.env` or a `.py` snippet.

    It holds no photos, names or embeddings. `system` adds the own setting of the system that the data came from.
    """
    check_acknowledged(calibration, acknowledge)
    path, values = Path(path).expanduser(), decision(calibration) | _essentials(calibration)
    values["setting"] = system and asdict(system_setting(calibration, system))
    content = FORMS.get(f".{path.name.rpartition('.')[2].lower()}", _json)(calibration, values)
    with replacing(path) as file:
        file.write(content.encode(errors="backslashreplace"))


def other_units(calibration: Calibration) -> Values:
    """Unrounded, and by the plain formulas, so that a score equal to the threshold is accepted in every unit."""
    if calibration.evaluation.provenance.metric != COSINE:
        return {}
    threshold = calibration.cut
    values = {name: float(unit.of(threshold)) for name, unit in UNITS.items() if unit.is_distance}
    values["angular"] = math.acos(max(-1, threshold)) / math.pi if threshold <= 1 else -1.0
    return {name: {"threshold": value, "operator": "<="} for name, value in values.items()}


def _essentials(calibration: Calibration) -> Values:
    unit, threshold = calibration.evaluation.unit, calibration.cut
    step = np.ptp(calibration.evaluation.comparisons.score_range) / 100 or 0.01
    scores = (threshold + step, threshold, math.nextafter(threshold, -math.inf), threshold - step)
    return {
        "units": other_units(calibration),
        "acknowledged": not calibration.fmr_holds,
        "data_fingerprint": calibration.evaluation.fingerprint,
        "examples": [
            {"score": float(unit.of(each)), "decision": "accept" if each >= threshold else "reject"} for each in scores
        ],
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "faceval_version": VERSION,
    }


def _json(calibration: Calibration, values: Values) -> str:
    applied, unit, ratios = Policy.of(calibration), calibration.evaluation.unit, None
    with suppress(FaceValError):  # too little data
        fitted = calibration.evaluation.once(likelihood_ratios).logistic.map
        ratios = {"scores": np.asarray(unit.of(fitted.scores)).tolist(), "log_ratios": fitted.log_ratios.tolist()}
    policy = {"format": FORMAT, "version": FORMAT_VERSION, **values, "measured": measured(calibration)}
    policy["searches"] = [asdict(each) | {"threshold": unit.of(each.threshold)} for each in applied.searches]
    bulky = {
        "likelihood_ratios": ratios,
        "quality": applied.usual and {name: each.tolist() for name, each in applied.usual.items()},
        "baseline": asdict(applied.baseline),
        "gate": applied.gate and applied.gate.values(),
    }
    del policy["gate"]
    policy["checksum"] = checksum(policy | bulky)
    # The long lists of numbers come last, one to a line, so that the rest stays readable.
    lines = (f'  "{key}": {json.dumps(value, separators=(",", ":"), allow_nan=False)}' for key, value in bulky.items())
    return ",\n".join([json.dumps(policy, indent=2, allow_nan=False).removesuffix("\n}"), *lines]) + "\n}\n"


def _settings(values: Values) -> Values:
    """Without what is empty, for which TOML has no word."""

    def pruned(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: pruned(each) for key, each in value.items() if each not in (None, {}, [])}

    return dict(pruned(values | {"gate": values["gate"] and values["gate"] | {"note": GATED}}))


def _yaml(calibration: Calibration, values: Values) -> str:
    import yaml

    return yaml.safe_dump(json.loads(json.dumps(_settings(values))), sort_keys=False, allow_unicode=True)


def _toml(calibration: Calibration, values: Values) -> str:
    import tomli_w

    return tomli_w.dumps(_settings(values))


def _env(calibration: Calibration, values: Values) -> str:
    """None of the user's own text is in it."""
    flat = {
        name: values[name] for name in ("threshold", "metric", "operator", "verdict", "acknowledged", "from_sample")
    }
    flat |= {f"threshold_{name}": each["threshold"] for name, each in values["units"].items()}
    flat |= {"weights_sha256": values["pipeline"]["weights_sha256"]} if values["pipeline"] else {}
    flat |= {f"{values['setting']['system']}_setting": values["setting"]["value"]} if values["setting"] else {}
    flat |= {"edits": "; ".join(each["description"] for each in values["edits"])} if values["edits"] else {}
    lines = (
        f"FACEVAL_{name.upper()}={shlex.quote(each if isinstance(each, str) else json.dumps(each))}\n"
        for name, each in flat.items()
    )
    notes = [GATED] if values["gate"] else []
    notes += [values["setting"]["note"]] if values["setting"] else []
    return "".join([*(f"# {note}\n" for note in notes), *lines])


def _snippet(calibration: Calibration, values: Values) -> str:
    gate = calibration.evaluation.gate
    if not (pipeline := values["pipeline"]):
        raise FaceValError(
            "The facenet-pytorch snippet is for FaceVal's own pipeline, and this data is another system's."
        )
    if pipeline["network"] != Pipeline.network:
        raise FaceValError(
            "The facenet-pytorch snippet cannot run an ONNX model. Use the JSON policy with fv.Verifier."
        )
    if gate and gate.method not in ("combined", "mahalanobis"):
        raise FaceValError(f"The snippet cannot apply a gate by {gate.title}. Use the JSON policy with fv.Verifier.")
    about = {name: values[name] for name in ("verdict", "explanation", "acknowledged", "from_sample", "created")}
    about["edits"] = [each["description"] for each in values["edits"]]
    given = {
        "threshold": calibration.cut,
        "pipeline": pipeline,
        "about": about,
        "gate": json.dumps(gate and gate.values()),
    }
    template = Template((RESOURCES / "snippet.py.txt").read_text(encoding="utf-8"))
    literals = {name: ascii(value) for name, value in given.items()}
    return template.substitute(literals, checkpoint_reader=inspect.getsource(checkpoints).strip())


FORMS: dict[str, Callable[[Calibration, Values], str]] = {
    ".json": _json,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".toml": _toml,
    ".env": _env,
    ".py": _snippet,
}
