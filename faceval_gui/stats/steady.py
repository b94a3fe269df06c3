"""One steady decision from a run of frames. docs/live.md gives the reasoning."""

from collections import Counter, deque
from dataclasses import dataclass

import numpy as np

from faceval_gui.stats.comparisons import Floats

WINDOW = 15  # frames in a row that must all match
SHARE = 2 / 3  # of all the frames since the face appeared, that must have matched
SLIPS = 3  # frames in a window that may then fail
# From one frame to the next, the face is surely the same above one similarity, and surely another below the other.
SAME_FACE, OTHER_FACE = 0.75, 0.4
NOBODY = -1


@dataclass(frozen=True)
class Outcome:
    """`person` is the accepted one. Without one, the face is rejected if the outcome is `decided`."""

    person: int | None = None
    decided: bool = False


class Steady:
    """Frames of one face are no independent tries, so those that failed count against it for as long as it stays."""

    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=WINDOW)
        self._matches: Counter[int] = Counter()  # frames, by the person that they matched
        self._last: Floats | None = None
        self._accepted: int | None = None

    def add(self, embedding: Floats, scores: Floats, threshold: float) -> Outcome:
        """`scores` has one entry per enrolled person. A frame matches the best, if that reaches the threshold."""
        likeness = -1 if self._last is None else float(self._last @ embedding)
        if likeness < SAME_FACE:  # in doubt, what spoke for the face goes, and what spoke against it stays
            against = self._matches[NOBODY] if likeness >= OTHER_FACE else 0
            self.clear()
            self._matches[NOBODY] = against
        self._last, best = embedding, int(np.argmax(scores))
        return self._count(best if float(scores[best]) >= threshold else NOBODY)

    def refuse(self) -> None:
        """A frame that the gate refused is one that did not match."""
        self._count(NOBODY)

    def clear(self) -> None:
        self._recent.clear()
        self._matches.clear()
        self._last = self._accepted = None

    def _count(self, match: int) -> Outcome:
        self._recent.append(match)
        self._matches[match] += 1
        accepted, frames = self._accepted, self._matches.total()
        if accepted is not None and (match not in (NOBODY, accepted) or self._recent.count(NOBODY) > SLIPS):
            self._accepted = None
        if match != NOBODY and self._recent.count(match) == WINDOW and self._matches[match] >= SHARE * frames:
            self._accepted = match
        return Outcome(self._accepted, frames >= WINDOW)
