"""Live verification: frames to faces, and faces to a steady decision. The window and the command line share it."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.core.threads import cores
from faceval_gui.sources.video import Pixels
from faceval_gui.stats.blocks import make_unit
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.policy import Policy, Search
from faceval_gui.stats.steady import WINDOW, Steady
from faceval_gui.vision.weights import find_weights, weights_for
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.verify import refusals

if TYPE_CHECKING:
    from faceval_gui.vision.embedder import Embedder

RIVAL = 0.5  # of the main face's prominence: from there, it is unclear who is asking
FRAMES_TO_COMPARE = 30  # with the calibration photos

Templates = dict[str, Floats]
State = Literal["accept", "reject", "cannot_judge"]


@dataclass(frozen=True)
class Sight:
    """What one frame shows."""

    face: np.void | None
    crowded: bool = False


@dataclass(frozen=True)
class Reading:
    """`name` is the accepted person, and `score` this frame's best. `unlike` lists how the camera differs."""

    state: State
    reason: str
    name: str | None = None
    score: float | None = None
    search: Search | None = None
    unlike: tuple[str, ...] = ()


def template(vectors: ArrayLike) -> Floats:
    """The plain mean of a person's unit embeddings, so that a score is a mean of ordinary scores.

    Scaling it back to length 1 would raise strangers' scores above those that the threshold was calibrated on.
    """
    return np.asarray(make_unit(np.array(vectors, np.float32)).mean(0))


class Eyes:
    """Frames take the same detector, crop and network as files do."""

    def __init__(self, embedder: "Embedder") -> None:
        from faceval_gui.vision.tracker import Tracker

        self._embedder, self.tracker = embedder, Tracker(embedder)

    def see(self, frames: Iterable[Pixels]) -> list[Sight]:
        """Consecutive frames. Several at once are faster, but wait for the last."""
        progress = Progress.current()
        located = [self.tracker.locate(pixels, progress) for pixels in frames]
        faces = iter(self._embedder.faces([each for each in located if each], progress))
        return [Sight(next(faces), each.main.rival >= RIVAL) if each else Sight(None) for each in located]


def eyes_for(pipeline: Pipeline | None, options: ModelOptions) -> tuple[Eyes, str]:
    """For a camera. Without the threshold's model it can still take photos, and the words say why it cannot judge."""
    try:
        weights, mismatch = weights_for(pipeline, "This threshold", options.model, Progress.current()), ""
    except FaceValError:
        weights = find_weights(options.model, Progress.current())
        mismatch = f"This threshold was not calibrated with the model {weights.pipeline.weights_name}"
    from faceval_gui.vision.self_check import checked_embedder

    (embedder := checked_embedder(weights, options.device, cores())).suit_long_runs()
    return Eyes(embedder), mismatch


class Judge:
    """Against all of `templates`. Make a new one when they or the policy change."""

    def __init__(self, policy: Policy, templates: Templates) -> None:
        self._policy, self._names, self._templates = policy, list(templates), np.array(list(templates.values()))
        self.search, self._steady = policy.search(len(templates)), Steady()
        self._recent: deque[np.void] = deque(maxlen=FRAMES_TO_COMPARE)

    def read(self, sight: Sight) -> Reading:
        if sight.face is not None:
            self._recent.append(sight.face)
        full = len(self._recent) >= WINDOW  # so that the warning is there by the first acceptance
        unlike = tuple(self._policy.differences(np.array(list(self._recent)))) if full else ()
        return replace(self._decide(sight), search=self.search, unlike=unlike)

    def interrupted(self, reason: str) -> Reading:
        """No decision outlasts a gap in the pictures."""
        self._steady.clear()
        return Reading("cannot_judge", reason, search=self.search)

    def _decide(self, sight: Sight) -> Reading:
        if (face := sight.face) is None or sight.crowded:
            return self.interrupted("Several faces: one at a time, please" if sight.crowded else "No face")
        if reason := refusals(self._policy, np.array([face]))[0]:
            self._steady.refuse()
            return Reading("cannot_judge", reason[0].upper() + reason[1:])
        if not self._names:
            return Reading("cannot_judge", "Nobody is enrolled yet")
        scores = self._templates @ face["embedding"]
        outcome, score = self._steady.add(face["embedding"], scores, self.search.threshold), float(scores.max())
        if outcome.person is not None:
            return Reading("accept", name := self._names[outcome.person], name, score)
        if not outcome.decided:
            return Reading("cannot_judge", "Checking\u2026", score=score)
        who = self._names[0] if len(self._names) == 1 else "anyone who is enrolled"
        unsteady = score >= self.search.threshold
        return Reading("reject", f"Not steadily like {who}" if unsteady else f"Not {who}", score=score)
