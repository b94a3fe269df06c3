"""Fits a scorer on the user's own photos, so that no photo is scored by a model that saw its person."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import FACE
from faceval_gui.core.progress import Progress
from faceval_gui.core.words import counted
from faceval_gui.stats.comparisons import Floats, Ints
from faceval_gui.stats.rejection import Faces, Model, novelty, quality, spreads_up
from faceval_gui.stats.rejection.gate import SCORERS, Gate, default_limit, scored
from faceval_gui.workflows.roster import Roster

LEAST_PHOTOS, LEAST_PEOPLE = 50, 10
MOST_FITTED = 3000
HEADS = ("rts", "dul", "odin")

OnEpoch = Callable[[str, int, float, float], None]
"""Given the scorer, the fold, and the loss on the training and the held-back people."""


@dataclass(frozen=True, eq=False)
class Training:
    roster: Roster
    seed: int = 0
    ratings: Floats | None = None
    copies: Faces = field(default_factory=lambda: np.empty(0, FACE))
    sources: Ints = field(default_factory=lambda: np.empty(0, int))  # the row behind each copy
    on_epoch: OnEpoch = lambda *_: None

    def __post_init__(self) -> None:
        photos, people = len(self.roster.rows), len(self.roster.blocks.sizes)
        if photos < LEAST_PHOTOS or people < LEAST_PEOPLE:
            raise FaceValError(
                f"A gate is fitted on at least {LEAST_PHOTOS} photos of {LEAST_PEOPLE} people, and works best from "
                f"1,000 photos. {self.roster.faces.name} has {counted(photos, 'photo')} of "
                f"{counted(people, 'person', 'people')}."
            )

    @cached_property
    def faces(self) -> Faces:
        return self.roster.faces.records()

    @cached_property
    def people(self) -> Ints:
        """For each row of the source, in a random order of people. A row that does not count goes by its old name."""
        names = self.roster.faces.identities.astype(object)
        names[self.roster.rows] = self.roster.identities
        people = np.unique(names.astype(str), return_inverse=True)[1]
        return np.asarray(np.random.default_rng(self.seed).permutation(people.max() + 1)[people])

    @cached_property
    def rows(self) -> Ints:
        """Those to fit on. Where there are too many, everyone's first photos come before anyone's later ones."""
        rows = np.random.default_rng(self.seed).permutation(self.roster.rows)
        rows = rows[np.argsort(self.people[rows], kind="stable")]
        place = np.arange(len(rows)) - np.searchsorted(self.people[rows], self.people[rows])
        return np.sort(rows[np.argsort(place, kind="stable")[:MOST_FITTED]])

    def folds(self, count: int) -> Ints:
        """Each row's fold. Those with the most photos are dealt out first, to keep the folds alike in size."""
        order = np.argsort(-np.bincount(self.people[self.rows], minlength=self.people.max() + 1), kind="stable")
        return np.asarray((count - 1 - np.argsort(order) % count)[self.people])


@dataclass(frozen=True, eq=False)
class Fitted:
    """The gate's model is the first fold's: one fitted on everyone would score lower than those that were measured."""

    gate: Gate
    models: list[Model]
    folds: Ints

    def of_copies(self, copies: Faces, sources: Ints) -> Floats:
        """Each by the model that never saw its source."""
        return _held_out(SCORERS[self.gate.method].score, self.models, copies, self.folds[sources])


def fit(method: str, training: Training) -> Fitted:
    count = 4 if method in HEADS else 10
    folds, models, progress = training.folds(count), [], Progress.current()
    for fold in range(count):
        progress.report(f"Fitting {SCORERS[method].title}", fold, count, "folds")
        models.append(_fit_without(method, training, folds != fold, fold))
    if method == "combined":  # a model explains its own photos too well, so the usual share comes from held-out ones
        shares = _held_out(novelty.unexplained, models, training.faces[training.rows], folds[training.rows])
        models = [model | {"usual_share": np.array(spreads_up(shares, novelty.USUAL_SHARE) or 1.0)} for model in models]
    own = _held_out(SCORERS[method].score, models, training.faces, folds)
    model = quality.fit_usual(training.faces[training.rows]) | models[0]
    gate = Gate(method, default_limit(method, own[training.roster.rows]), model, own, training.roster.faces.fingerprint)
    return Fitted(gate, models, folds)


def _fit_without(method: str, training: Training, allowed: np.ndarray, fold: int) -> Model:
    rows = training.rows[allowed[training.rows]]
    faces, people = training.faces[rows], training.people[rows]
    if method in HEADS:
        from faceval_gui.vision.heads import train_head

        usable = allowed[training.sources]
        copies, sources = training.copies[usable], np.searchsorted(rows, training.sources[usable])
        on_epoch = partial(training.on_epoch, method, fold)
        return train_head(method, faces, people, copies, sources, training.seed, on_epoch)
    if method == "rating":
        assert training.ratings is not None
        rated = training.roster.rows[allowed[training.roster.rows]]
        return quality.fit_rating(training.faces[rated], training.ratings[rated])
    fits: dict[str, Callable[[], Model]] = {
        "combined": lambda: novelty.fit_mahalanobis(faces, people),
        "mahalanobis": lambda: novelty.fit_mahalanobis(faces, people),
        "neighbours": lambda: novelty.fit_neighbours(faces),
        "isolation_forest": lambda: novelty.fit_forest(faces, training.seed),
        "quality": lambda: quality.fit_usual(faces),
    }
    return fits[method]()


def _held_out(score: Callable[[Model, Faces], Floats], models: list[Model], faces: Faces, folds: Ints) -> Floats:
    scores = np.empty(len(faces))
    for fold, model in enumerate(models):
        Progress.current().check()
        scores[folds == fold] = scored(score, model, faces[folds == fold])
    return scores
