"""Fitted scorers, with what they gave on faces, non-faces and degraded copies."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.comparisons import Floats, Ints
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.rejection import Faces
from faceval_gui.stats.rejection.gate import DEFAULT_SCORER, SCORERS, Gate
from faceval_gui.stats.rejection.judging import Discard, Discarding, Separation

STRENGTHS = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True, eq=False)
class NonFaces:
    faces: Faces
    kinds: NDArray[np.str_]
    name: str  # of their folder
    sources: Ints | None = None  # the rows that they were generated from, if they were
    unreadable: int = 0

    @property
    def generated(self) -> bool:
        return self.sources is not None

    @property
    def without_a_face(self) -> int:
        return int((self.faces["faces"] == 0).sum())


@dataclass(frozen=True, eq=False)
class Trial:
    """One scorer. `responses` has, for each kind of harm, the scores [photos, strengths] of degraded copies."""

    gate: Gate
    non_faces: Floats | None = None
    responses: dict[str, Floats] = field(default_factory=dict)
    seconds: float | None = None  # to fit


@dataclass(frozen=True, eq=False)
class Study:
    """`evaluation` has all pairs with no gate, and `rows` are its photos' rows in the source."""

    evaluation: Evaluation
    rows: Ints
    trials: dict[str, Trial]
    non_faces: NonFaces | None = None

    @property
    def default(self) -> str:
        """The scorer that FaceVal recommends, if it was tried, or else the first that can be a gate."""
        usable = [name for name in self.trials if not SCORERS[name].barred] or list(self.trials)
        return DEFAULT_SCORER if DEFAULT_SCORER in usable else usable[0]

    def gate(self, method: str | None = None) -> Gate:
        if (method := method or self.default) not in self.trials:
            raise FaceValError(f"The scorer '{method}' was not fitted. These were: {', '.join(self.trials)}.")
        return self.trials[method].gate

    def scores(self, method: str) -> Floats:
        """Of the photos that count, each from a model that never saw its person."""
        return self.gate(method).own[self.rows]

    def separation(self, method: str, kind: str | None = None) -> Separation | None:
        if (others := self.trials[method].non_faces) is None or not self.non_faces:
            return None
        return Separation.of(self.scores(method), others[self.non_faces.kinds == kind] if kind else others)

    def discards(self, method: str) -> tuple[Discard, Discard]:
        """For FNMR, and for FMR."""
        return self._discarding.curves(self.scores(method))

    @cached_property
    def _discarding(self) -> Discarding:
        assert isinstance(self.evaluation.comparisons, AllPairs)
        return Discarding(self.evaluation.comparisons)
