"""Every scorer, as a function of its plain arrays, and the gate that refuses photos by one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit, logsumexp

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.face import FACE
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.rejection import Faces, Model, evened_features, novelty, quality, spreads_up

DEFAULT_SCORER = "combined"
IMPORTED = "imported"
AT_ONCE = 4096


@dataclass(frozen=True)
class Scorer:
    """A higher score is more uncertain. `barred` says why it cannot be a gate, if it cannot."""

    title: str
    score: Callable[[Model, Faces], Floats]
    barred: str = ""


def head(model: Model, faces: Faces) -> Floats:
    """A trained head's outputs. Its scaling and its batch norm are folded into two linear maps."""
    return np.asarray(evened_features(faces) @ model["first"] @ model["second"] + model["bias"])


def _log_mean_exp(values: Floats) -> Floats:
    return np.asarray(logsumexp(values, axis=1) - np.log(values.shape[1]))


def _not_computed(model: Model, faces: Faces) -> Floats:
    raise FaceValError("This gate uses scores that were imported, and FaceVal cannot work them out for other photos.")


SCORERS = {
    "combined": Scorer("Combined novelty", novelty.combined),
    "mahalanobis": Scorer("Mahalanobis distance", novelty.mahalanobis),
    "neighbours": Scorer(
        "Nearest neighbours", novelty.neighbours, "its model is everyone's face features, which no policy may hold"
    ),
    "isolation_forest": Scorer("IsolationForest", novelty.forest),
    "quality": Scorer("Worst quality measure", quality.worst_measure),
    # The logarithm of the mean variance; that of the harmonic mean of the deviations; and the temperature.
    "rts": Scorer("Random Temperature Scaling", lambda model, faces: _log_mean_exp(head(model, faces))),
    "dul": Scorer("DUL", lambda model, faces: -_log_mean_exp(-head(model, faces) / 2)),
    "odin": Scorer("Generalized ODIN", lambda model, faces: expit(head(model, faces)[:, 0])),
    "rating": Scorer("10 minus the learnt rating", lambda model, faces: 10 - quality.rating(model, faces)),
    IMPORTED: Scorer("Imported score", _not_computed),
}


def scored(score: Callable[[Model, Faces], Floats], model: Model, faces: Faces) -> Floats:
    parts = (faces[first : first + AT_ONCE] for first in range(0, len(faces), AT_ONCE))
    return np.concatenate([np.empty(0), *(score(model, part) for part in parts)])


def default_limit(method: str, scores: Floats) -> float:
    """Some spreads above the median, so that other cameras pass and a few bad photos do not move it.

    With fewer photos to fit on, non-faces score closer to faces, and it must close in.
    """
    spreads = np.interp(np.log2(len(scores)), np.log2((100, 1000)), (2.2, 6 if method == DEFAULT_SCORER else 4))
    return float(f"{max(spreads_up(scores, spreads), np.quantile(scores, 0.95)):.6g}")


@dataclass(frozen=True, eq=False)
class Gate:
    """It refuses a photo whose score is above `limit`.

    `own` has a score for each of the photos that it was fitted on, from a model that never saw that person.
    """

    method: str
    limit: float
    model: Model = field(repr=False)
    own: Floats = field(repr=False, default_factory=lambda: np.empty(0))
    fitted_on: str = field(repr=False, default="")  # those photos' fingerprint

    def __post_init__(self) -> None:
        if self.method not in SCORERS:
            raise FaceValError(f"There is no scorer '{self.method}'. Choose from: {', '.join(SCORERS)}.")
        if not np.isfinite(self.limit):
            raise FaceValError(f"The gate's limit must be a finite number; it is {self.limit}.")

    @property
    def title(self) -> str:
        return SCORERS[self.method].title

    def scores(self, faces: Faces) -> Floats:
        with explained("apply the gate, whose arrays are damaged", KeyError, ValueError, IndexError, TypeError):
            return scored(SCORERS[self.method].score, self.model, faces)

    def refuses(self, scores: Floats) -> np.ndarray:
        """A score that is not a number never passes."""
        return ~(scores <= self.limit)

    def reasons(self, faces: Faces) -> list[str]:
        """What is most wrong with each face, in words to act on."""
        return quality.reasons(self.model, faces)

    def check_usable(self) -> None:
        if barred := SCORERS[self.method].barred:
            raise FaceValError(f"{self.title} can be measured but cannot be the gate: {barred}.")

    def summary(self) -> dict[str, Any]:
        return {"method": self.method, "refuse_above": self.limit}

    def values(self) -> dict[str, Any]:
        """For a policy file. Each number is written with just the digits that give it back."""
        self.check_usable()
        arrays = {
            name: {"type": str(array.dtype), "shape": array.shape, "values": _short(array.ravel())}
            for name, array in self.model.items()
        }
        return self.summary() | {"arrays": arrays}

    @classmethod
    def from_values(cls, values: dict[str, Any]) -> "Gate":
        with explained("read the policy's gate", KeyError, ValueError, TypeError, AttributeError, OverflowError):
            kinds = {name: np.dtype(name) for name in ("float32", "float64", "int32", "int64")}
            arrays = values["arrays"].items()
            model = {
                name: np.array(each["values"], kinds[each["type"]]).reshape(each["shape"]) for name, each in arrays
            }
            gate = cls(values["method"], float(values["refuse_above"]), model)
        if gate.method != IMPORTED:
            gate.scores(np.zeros(1, FACE))
        return gate


def _short(array: np.ndarray) -> list[Any]:
    return list((array.astype(str).astype(float) if array.dtype == np.float32 else array).tolist())
