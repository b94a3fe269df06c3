"""Applies a policy to photos."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import NO_FACE, Failure
from faceval_gui.core.progress import Progress
from faceval_gui.core.threads import cores
from faceval_gui.sources.folders import read_photo
from faceval_gui.sources.policy import load_policy
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.policy import Policy
from faceval_gui.stats.rejection import Faces
from faceval_gui.vision.weights import Weights, weights_for

if TYPE_CHECKING:
    from faceval_gui.vision.embedder import Embedder

Photo = str | Path | bytes


@dataclass(frozen=True)
class Decision:
    """It is true only for `accept`. A `refused` photo has no `score`, and a `reason`."""

    decision: Literal["accept", "reject", "refused"]
    score: float | None
    threshold: float
    reason: str = ""

    def __bool__(self) -> bool:
        return self.decision == "accept"


class Verifier:
    """Applies a policy, with its gate. It refuses weights or settings other than those that it was calibrated on."""

    def __init__(self, policy: str | Path | Policy, *, model: str | Path | None = None, device: str = "auto") -> None:
        self.policy = policy if isinstance(policy, Policy) else load_policy(policy)
        self._model, self._device = model, device
        self._name = "This threshold" if isinstance(policy, Policy) else f"The policy {policy}"

    def decide(self, score: float) -> Decision:
        """For a score that you worked out yourself, in the policy's metric. No gate is applied."""
        unit, threshold = self.policy.unit, self.policy.threshold
        return Decision(
            "accept" if unit.score(float(score)) >= threshold else "reject", float(score), unit.of(threshold)
        )

    def verify(self, first: Photo, second: Photo) -> Decision:
        """Are these the same person? Each photo is a path, or a file's bytes."""
        faces = [self.face(photo) for photo in (first, second)]
        for face, photo, which in zip(faces, (first, second), ("first", "second"), strict=True):
            if isinstance(face, Failure):
                name = f"The {which} photo" if isinstance(photo, bytes) else str(photo)
                return Decision("refused", None, self.policy.threshold, f"{name}: {face.reason}")
        return self.decide(cosine(*(face["embedding"] for face in faces if isinstance(face, np.void))))

    def face(self, photo: Photo) -> np.void | Failure:
        """The main face, or why the photo is refused. A file that is no photo at all is an error."""
        content = photo if isinstance(photo, bytes) else read_photo(Path(photo).expanduser())
        (face,) = [content] if isinstance(content, Failure) else self.embedder.embed([content], Progress.current())
        if isinstance(face, Failure) and face != NO_FACE:
            raise FaceValError(f"{'A photo' if isinstance(photo, bytes) else photo} cannot be used: {face.reason}.")
        return (
            face
            if isinstance(face, Failure) or not (reason := refusals(self.policy, np.array([face]))[0])
            else Failure(reason)
        )

    @cached_property
    def weights(self) -> Weights:
        return weights_for(self.policy.pipeline, self._name, self._model, Progress.current())

    @cached_property
    def embedder(self) -> "Embedder":
        weights = self.weights
        from faceval_gui.vision.self_check import checked_embedder

        return checked_embedder(weights, self._device, cores())


def refusals(policy: Policy | None, faces: Faces) -> list[str]:
    """Why the gate refuses each face, or "" if it does not."""
    if not (policy and (gate := policy.gate)):
        return [""] * len(faces)
    refused = gate.refuses(gate.scores(faces)).tolist()
    return [reason * out for reason, out in zip(gate.reasons(faces), refused, strict=True)]


def cosine(first: Floats, second: Floats) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second)))
