"""A project in one file. docs/projects.md describes the format."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal

import numpy as np

from faceval_gui.core.edits import Edit
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import replacing
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.target import Target
from faceval_gui.sources import archives
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.groups import GroupTable
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.pairs import PairList, Photo
from faceval_gui.sources.policy import check_gate
from faceval_gui.sources.project import Data, Marker, Project, ReportOptions, System
from faceval_gui.sources.sample import load_sample
from faceval_gui.sources.scores import Scores, Who
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.risk import Usage
from faceval_gui.stats.rules import Rule

SUFFIX = ".faceval"
FORMAT_VERSION = 1


@dataclass
class _Data:
    kind: Literal["embeddings", "scores", "distances", "sample"]
    name: str


@dataclass
class _Gate:
    method: str
    limit: float
    fitted_on: str


@dataclass
class _System:
    data: _Data
    test: _Data | None
    photos: str | None
    photos_from_here: str | None
    threshold: float | None
    markers: tuple[Marker, ...]
    gate: _Gate | None
    given: Input | None


@dataclass
class _Choices:
    """But for `systems`, these are the `Project`'s own fields."""

    systems: tuple[_System, ...]
    active: int
    edits: tuple[Edit, ...]
    keep_duplicates: bool
    target: Target | None
    rule: Rule | None
    unit: str
    usage: Usage
    folds: int
    report: ReportOptions


@dataclass
class _Pairs:
    name: str
    pairs: list[tuple[Photo, Photo]]
    lines: list[int]
    folds: list[int] | None
    labels: list[bool] | None
    owners: dict[str, str] | None


def is_project(source: object) -> bool:
    source = source.path if isinstance(source, Input) else source
    return isinstance(source, str | Path) and Path(source).suffix.lower() == SUFFIX and not Path(source).is_dir()


def bulk(project: Project) -> tuple[object, ...]:
    """The parts of a project that are not in its `choices`."""
    parts = (
        (each.data, each.test, each.gate and (each.gate.method, hash(each.gate.own.tobytes())))
        for each in project.systems
    )
    return *parts, project.pairs, project.groups


def choices(project: Project, path: Path) -> bytes:
    """The small part of a project that is to be saved at `path`."""
    plain = {field.name: getattr(project, field.name) for field in fields(_Choices)}
    plain["systems"] = tuple(_system_record(system, path) for system in project.systems)
    return _json({"format": "faceval-project", "version": FORMAT_VERSION, **asdict(_Choices(**plain))})


def save_project(project: Project, path: str | Path) -> None:
    """The file holds embeddings and names, but no photos. An older file stays whole until the new one is complete."""
    path = Path(path).expanduser()
    members: dict[str, Any] = {"project": choices(project, path)}
    for number, system in enumerate(project.systems):
        for role, data in (("data", system.data), ("test", system.test)):
            members |= {f"{number}/{role}/{key}": array for key, array in _arrays(data)}
        if system.gate:
            members |= {f"{number}/gate/{key}": array for key, array in system.gate.model.items()}
            members[f"{number}/uncertainty"] = system.gate.own
    if pairs := project.pairs:
        folds = None if pairs.folds is None else pairs.folds.tolist()
        members["pairs"] = _json(
            vars(_Pairs(pairs.path.name, pairs.pairs, pairs.lines, folds, pairs.labels, pairs.owners))
        )
    if project.groups:
        members["groups"] = _json(vars(project.groups) | {"path": project.groups.path.name})
    with replacing(path) as file:
        np.savez(file, **members, contents=_json(list(members)))


def load_project(path: str | Path, newer_choices: bytes | None = None) -> Project:
    """`newer_choices` replace those in the file, and must be for the same `bulk`."""
    path = Path(path).expanduser()
    with archives.opened(path, "a FaceVal project") as file:
        try:
            record = json.loads(newer_choices or file["project"].item())
            if record["version"] > FORMAT_VERSION:
                raise FaceValError(f"{path} was written by a newer FaceVal. Upgrade to open it.")
            if missing := set(json.loads(file["contents"].item())) - set(file):
                raise KeyError(missing)
            chosen = archives.validated(_Choices, record)
            systems = tuple(_system(each, file, f"{number}/", path) for number, each in enumerate(chosen.systems))
            groups = archives.validated(GroupTable, json.loads(file["groups"].item())) if "groups" in file else None
            pairs = (
                _pair_list(archives.validated(_Pairs, json.loads(file["pairs"].item()))) if "pairs" in file else None
            )
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError("a part of it is missing or damaged") from error
    parts: dict[str, Any] = {"systems": systems, "pairs": pairs, "groups": groups}
    return Project(**vars(chosen) | parts)


def _system_record(system: System, path: Path) -> _System:
    def record(data: Data) -> _Data:
        kind: Any = {Embeddings: "embeddings", Scores: "scores"}.get(type(data), "sample")
        if not isinstance(data, Embeddings | Scores) and not data.provenance.is_sample:
            raise FaceValError("A project is saved from embeddings or scores, and not from a finished evaluation.")
        return _Data("distances" if isinstance(data, Scores) and data.distances else kind, System(data).name)

    absolute = relative = None
    if system.photos:
        absolute = str(system.photos.absolute())
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            relative = Path(os.path.relpath(absolute, path.absolute().parent)).as_posix()
    test = None if system.test is None else record(system.test)
    gate = _Gate(system.gate.method, system.gate.limit, system.gate.fitted_on) if system.gate else None
    return _System(record(system.data), test, absolute, relative, system.threshold, system.markers, gate, system.given)


def _system(record: _System, file: archives.Arrays, prefix: str, path: Path) -> System:
    def under(role: str) -> dict[str, Any]:
        return {key.removeprefix(prefix + role): file[key] for key in file if key.startswith(prefix + role)}

    def data(about: _Data, role: str) -> Data:
        arrays = under(role)
        if about.kind == "sample":
            return load_sample()
        if about.kind == "embeddings":
            return Embeddings.from_arrays(arrays, about.name)
        skipped = archives.validated(list[Skipped], json.loads(arrays["skipped"].item()))
        scores = Scores(genuine=arrays["genuine"], impostor=arrays["impostor"], name=about.name, skipped=skipped)
        scores.labels, scores.distances = arrays.get("labels"), about.kind == "distances"  # stored negated
        scores.reading = str(arrays["reading"].item())
        if "people" in arrays:
            scores.who = Who(arrays["people"], arrays["genuine_people"], arrays["impostor_people"])
        scores.check()
        return scores

    photos = Path(record.photos) if record.photos else None
    if record.photos_from_here and (moved_along := path.parent / record.photos_from_here).is_dir():
        photos = moved_along.resolve()
    test = None if record.test is None else data(record.test, "test/")
    main, gate = data(record.data, "data/"), None
    if about := record.gate:
        gate = Gate(about.method, about.limit, under("gate/"), file[f"{prefix}uncertainty"], about.fitted_on)
        _check_fit(gate, main)
    return System(main, photos, record.threshold, record.markers, gate, test, record.given)


def _check_fit(gate: Gate, data: Data) -> None:
    misfits = isinstance(data, Embeddings) and gate.own.shape != (len(data),) and gate.fitted_on == data.fingerprint
    if misfits or gate.own.dtype.kind != "f" or any(each.dtype.kind not in "fi" for each in gate.model.values()):
        raise ValueError("its gate is damaged")
    check_gate(gate)


def _arrays(data: Data | None) -> Iterator[tuple[str, Any]]:
    if isinstance(data, Embeddings):
        yield from data.arrays().items()
    elif isinstance(data, Scores):
        yield from (("genuine", data.genuine), ("impostor", data.impostor))
        yield "skipped", _json([vars(file) for file in data.skipped])
        if data.labels is not None:
            yield "labels", data.labels
        yield "reading", data.reading
        if who := data.who:
            yield from (("people", who.names), ("genuine_people", who.genuine), ("impostor_people", who.impostor))


def _pair_list(record: _Pairs) -> PairList:
    if any(each is not None and len(each) != len(record.pairs) for each in (record.lines, record.folds, record.labels)):
        raise ValueError("its pair list is damaged")
    folds = None if record.folds is None else np.array(record.folds)
    return PairList(Path(record.name), record.pairs, record.lines, folds, record.labels, record.owners)


def _json(values: Any) -> bytes:
    return json.dumps(values, allow_nan=False, default=lambda number: number.item()).encode()
