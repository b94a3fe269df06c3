"""A rejection study: fit scorers on the user's photos, and measure each one."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import PhotoFolder, list_photos
from faceval_gui.sources.photo_values import read_ratings, read_uncertainty
from faceval_gui.sources.project import Project
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.comparisons import Ints
from faceval_gui.stats.rejection import Faces, quality
from faceval_gui.stats.rejection.gate import DEFAULT_SCORER, IMPORTED, SCORERS, Gate, default_limit
from faceval_gui.stats.rejection.study import STRENGTHS, NonFaces, Study, Trial
from faceval_gui.workflows.album import Album
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import calibrated, evaluated
from faceval_gui.workflows.fitting import HEADS, OnEpoch, Training, fit
from faceval_gui.workflows.load import Source, existing, load
from faceval_gui.workflows.roster import Roster, edited
from faceval_gui.workflows.scoring import of_faces

if TYPE_CHECKING:
    from faceval_gui.workflows.specimens import Specimens

MOST_COPIES = 1200
RESPONDENTS = 40
GENERATED = 160
BUILT_IN = tuple(name for name in SCORERS if name not in ("rating", IMPORTED))


@dataclass(frozen=True)
class Request:
    """With `probe`, degraded copies test each scorer, and stand in for non-faces if there is no `ood` folder."""

    methods: Sequence[str] = (DEFAULT_SCORER,)
    ood: Path | None = None
    ratings: Path | None = None
    scores: Path | None = None
    probe: bool = False
    seed: int = 0
    on_epoch: OnEpoch = field(default=lambda *_: None, compare=False)

    def __post_init__(self) -> None:
        if unknown := [name for name in self.methods if name not in SCORERS]:
            raise FaceValError(f"There is no scorer '{unknown[0]}'. Choose from: {', '.join(SCORERS)}.")
        for name, path, option in (("rating", self.ratings, "--ratings"), (IMPORTED, self.scores, "--scores")):
            if name in self.methods and not path:
                raise FaceValError(f"The scorer '{name}' needs a table: add {option} FILE.")
        if not 0 <= self.seed < 2**32:
            raise FaceValError(f"The seed must be from 0 to {2**32 - 1:,}; it is {self.seed}.")

    def non_faces(self) -> PhotoFolder | None:
        return list_photos(existing(self.ood).absolute(), Progress.current(), loose=True) if self.ood else None


def rejection(
    source: Source,
    *,
    ood: str | Path | None = None,
    methods: Sequence[str] | None = None,
    ratings: str | Path | None = None,
    scores: str | Path | None = None,
    seed: int = 0,
    model: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
) -> Study:
    """Fit and measure `methods`, or else every scorer that the source allows.

    `ood` is a folder of non-faces. `ratings` and `scores` are tables with a number for each photo.
    """
    folder, rated, imported = (None if each is None else Path(each).expanduser() for each in (ood, ratings, scores))
    request, options = Request(methods or (), folder, rated, imported, True, seed), ModelOptions(model, device, cache)
    with (progress or Progress.current()).active():
        request.non_faces()  # a wrong folder should fail before the photos are read
        return study(load(source, options), request, options)


def fit_gate(source: Source, *, model: str | Path | None = None, device: str = "auto", cache: bool = True) -> Gate:
    """The default gate alone, which is quick."""
    return fit(DEFAULT_SCORER, Training(_roster(load(source, ModelOptions(model, device, cache))))).gate


def study(project: Project, request: Request, options: ModelOptions) -> Study:
    roster, root, folder = _roster(project), project.system.photos, request.non_faces()
    faces, photos = roster.faces, roster.faces.names.tolist()
    root = root if root and Album(faces, root).is_there else None
    methods = list(request.methods) or [name for name in BUILT_IN if faces.has_features and (root or name not in HEADS)]
    methods = list(dict.fromkeys(methods + ["rating"] * bool(request.ratings) + [IMPORTED] * bool(request.scores)))
    if not root and (heads := set(methods) & set(HEADS)):
        raise FaceValError(f"Training '{min(heads)}' needs the photos, which {faces.name} does not lead to.")
    trials = {}
    if request.scores:
        own = read_uncertainty(request.scores, photos)
        trials[IMPORTED] = Trial(Gate(IMPORTED, default_limit(IMPORTED, own[roster.rows]), {}, own, faces.fingerprint))
    if (to_fit := [name for name in methods if name != IMPORTED]) or not methods:
        ratings = read_ratings(request.ratings, photos) if request.ratings else None
        if ratings is not None and (count := np.isfinite(ratings[roster.rows]).sum()) < quality.LEAST_RATINGS:
            raise FaceValError(f"Quality is learnt from at least {quality.LEAST_RATINGS} rated photos, not {count}.")
        training = Training(roster, request.seed, ratings, on_epoch=request.on_epoch)
        _ = training.faces  # refuses embeddings that have no features
        tester = _Tester(training)
        if folder or (root and (request.probe or set(to_fit) & set(HEADS))):
            from faceval_gui.workflows.specimens import Specimens

            with closing(Specimens(faces, root, options, request.seed)) as specimens:
                tester.gather(specimens, folder, bool(root and request.probe), bool(set(to_fit) & set(HEADS)))
        trials = {name: tester.trial(name) for name in to_fit} | trials
        return replace(outline(project, roster), trials=trials, non_faces=tester.non_faces)
    return replace(outline(project, roster), trials=trials)


def outline(project: Project, roster: Roster | None = None) -> Study:
    """With just the project's own gate, if it has one, and nothing fitted."""
    roster, gate = roster or _roster(project), project.system.gate
    return Study(of_faces(roster, None, None), roster.rows, {gate.method: Trial(gate)} if gate else {})


def ungated(project: Project, found: Study) -> Calibration:
    """The project's choices with no gate, to show what the gate costs."""
    as_studied = not (project.pairs or project.groups)
    return calibrated(project, found.evaluation if as_studied else evaluated(project.with_system(gate=None)))


def _roster(project: Project) -> Roster:
    if not isinstance(faces := project.system.data, Embeddings):
        raise FaceValError("A gate judges photos, and this source has only scores.")
    everyone = edited(faces, project.edits)
    return everyone if project.keep_duplicates else everyone.without(everyone.copies.original)


class _Tester:
    """Makes the pictures that every scorer is tried on, once."""

    def __init__(self, training: Training) -> None:
        self._training, self._random = training, np.random.default_rng(training.seed)
        self.non_faces: NonFaces | None = None
        self._probes: dict[str, tuple[Faces, Ints]] = {}
        self._copy_seconds = 0.0

    def gather(self, specimens: "Specimens", folder: PhotoFolder | None, probe: bool, train: bool) -> None:
        from faceval_gui.vision import degrade

        if folder:
            self.non_faces = specimens.non_faces(folder)
        elif probe:
            rows = self._some(GENERATED)
            kinds = np.resize(list(degrade.NON_FACES), len(rows))
            recipes = [(row, degrade.NON_FACES[kind], 1.0) for row, kind in zip(rows, kinds, strict=True)]
            self.non_faces = NonFaces(specimens.copies("Making non-faces", recipes), kinds, "", rows)
        if probe:
            rows = self._some(RESPONDENTS)
            for kind, change in degrade.RESPONSES.items():
                recipes = [(row, change, strength) for row in rows for strength in STRENGTHS[1:]]
                self._probes[kind] = specimens.copies(f"Making copies with {kind.replace('_', ' ')}", recipes), rows
        if train:
            started, rows = time.perf_counter(), self._some(MOST_COPIES)
            changes, strengths = (
                self._random.integers(len(degrade.TRAINING), size=len(rows)),
                self._random.random(len(rows)),
            )
            recipes = list(zip(rows, (degrade.TRAINING[each] for each in changes), strengths, strict=True))
            copies = specimens.copies("Making copies to train on", recipes)
            self._training = replace(self._training, copies=copies, sources=rows)
            self._copy_seconds = time.perf_counter() - started

    def trial(self, method: str) -> Trial:
        started, fitted = time.perf_counter(), fit(method, self._training)
        seconds, others, responses = time.perf_counter() - started, self.non_faces, {}
        for kind, (copies, rows) in self._probes.items():
            degraded = fitted.of_copies(copies, np.repeat(rows, len(STRENGTHS) - 1)).reshape(len(rows), -1)
            responses[kind] = np.column_stack([fitted.gate.own[rows], degraded])
        scores = None
        if others:
            faces, sources = others.faces, others.sources
            scores = fitted.gate.scores(faces) if sources is None else fitted.of_copies(faces, sources)
        return Trial(fitted.gate, scores, responses, seconds + self._copy_seconds * (method in HEADS))

    def _some(self, count: int) -> Ints:
        return self._random.permutation(self._training.rows)[:count]
