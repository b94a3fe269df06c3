"""One steady decision from a run of frames. docs/live.md gives the reasoning."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from faceval_gui.stats.comparisons import Floats

WINDOW = 8  # frames in a row that must all match
SHARE = 2 / 3  # of all the frames since the face appeared, that must have matched
SAME_FACE = 0.6  # the least similarity from one frame to the next


@dataclass(frozen=True)
class Outcome:
    """`person` is the accepted one. Without one, the face is rejected if the outcome is `decided`."""

    person: int | None = None
    decided: bool = False


class Steady:
    """Frames of one face are no independent tries, so those that failed count against it for as long as it stays."""

    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=WINDOW)
        self._matches: dict[int, int] = {}
        self._frames = 0
        self._last: Floats | None = None
        self._accepted: int | None = None

    def continues(self, embedding: Floats) -> bool:
        return self._last is not None and float(self._last @ embedding) >= SAME_FACE

    def add(self, embedding: Floats, scores: Floats, threshold: float) -> Outcome:
        """`scores` has one entry per enrolled person. A frame matches the best, if that reaches the threshold."""
        if not self.continues(embedding):
            self.clear()
        self._last, best = embedding, int(np.argmax(scores))
        match = best if float(scores[best]) >= threshold else -1
        self._recent.append(match)
        self._frames += 1
        self._matches[match] = self._matches.get(match, 0) + 1
        if self._accepted is not None and (
            match not in (-1, self._accepted) or 2 * self._recent.count(self._accepted) <= WINDOW
        ):
            self._accepted = None
        if match >= 0 and self._recent.count(match) == WINDOW and self._matches[match] >= SHARE * self._frames:
            self._accepted = match
        return Outcome(self._accepted, self._frames >= WINDOW)

    def clear(self) -> None:
        self._recent.clear()
        self._matches.clear()
        self._frames, self._last, self._accepted = 0, None, None
