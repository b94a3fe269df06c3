"""Which of a source's faces count, and as whom, after the user's edits and without duplicates."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.edits import ACTIONS, PHOTOS_THAT_COUNT, Applied, Edit
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.provenance import REFUSED, Duplicate, Provenance, Skipped
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.comparisons import Ints
from faceval_gui.stats.copies import Copies, find_copies
from faceval_gui.stats.distances import DistanceBlocks
from faceval_gui.stats.rejection import Model
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.rejection.quality import LOOKS
from faceval_gui.workflows.engines import engine


@dataclass(frozen=True, eq=False)
class Roster:
    """`rows` of `faces`, and the `identities` that they now have."""

    faces: Embeddings
    rows: Ints
    identities: NDArray[np.str_]
    provenance: Provenance

    @cached_property
    def names(self) -> NDArray[np.str_]:
        return self.faces.names[self.rows]

    @property
    def paths(self) -> NDArray[np.str_] | None:
        return None if self.faces.paths is None else self.faces.paths[self.rows]

    @property
    def probes(self) -> NDArray[np.bool_] | None:
        return None if self.faces.probes is None else self.faces.probes[self.rows]

    def looks(self, which: Ints | slice = slice(None)) -> Model | None:
        return {name: self.faces.details[name][self.rows[which]] for name in LOOKS} if self.faces.has_looks else None

    @cached_property
    def blocks(self) -> Blocks:
        people = np.unique(self.identities, return_inverse=True)[1]
        kind = DistanceBlocks if self.faces.metric == "l2" else Blocks
        return kind(self.faces.vectors, people, self.faces.name, self.rows, engine(self.faces))

    @cached_property
    def copies(self) -> Copies:
        """The original is the one with the shortest name that does not say "copy"."""
        pictures = self.faces.details.get("picture")
        rank = np.argsort(
            np.argsort([len(name) + 999 * ("copy" in name.lower()) for name in self.names.tolist()], kind="stable")
        )
        kept = [each.edit.subject for each in self.provenance.edits if each.edit.action == "keep"]
        genuine = self.blocks.as_cosines(self.blocks.genuine)
        hashes = None if pictures is None else pictures[self.rows]
        return find_copies(genuine, self.faces.vectors.shape[1], hashes, rank, np.isin(self.names, kept))

    def only(self, which: NDArray[np.bool_] | Ints) -> "Roster":
        rows, several = self.rows[which], self.provenance.several_faces
        if several and self.faces.paths is not None:
            left = set(self.faces.paths[rows].tolist())
            several = tuple(path for path in several if path in left)
        provenance = replace(self.provenance, photos=len(rows), several_faces=several)
        return Roster(self.faces, rows, self.identities[which], provenance)

    def duplicates(self, original: Ints) -> tuple[Duplicate, ...]:
        (copies,) = np.nonzero(original != np.arange(len(original)))
        return tuple(map(Duplicate, self.names[copies].tolist(), self.names[original[copies]].tolist()))

    def without(self, original: Ints) -> "Roster":
        """Without the photos whose `original` is another."""
        if not (duplicates := self.duplicates(original)):
            return self
        rest = self.only(original == np.arange(len(original)))
        return replace(rest, provenance=replace(rest.provenance, duplicates=duplicates))


def gated(roster: Roster, gate: Gate) -> Roster:
    """Refused photos become failed captures. The photos that the gate was fitted on keep their held-out scores."""
    own = gate.fitted_on == roster.faces.fingerprint
    scores = gate.own[roster.rows] if own else gate.scores(roster.faces.records(roster.rows))
    if (refused := gate.refuses(scores)).all():
        raise FaceValError(f"This gate refuses every photo in {roster.faces.name}.")
    names = roster.names[refused].tolist()
    reasons = (
        gate.reasons(roster.faces.records(roster.rows[refused])) if gate.model else ["its imported score"] * len(names)
    )
    about = zip(names, reasons, roster.identities[refused].tolist(), strict=True)
    skipped = tuple(Skipped(name, f"{REFUSED}: {reason}", owner=person) for name, reason, person in about)
    rest = roster.only(~refused)
    return replace(rest, provenance=replace(rest.provenance, skipped=rest.provenance.skipped + skipped))


def edited(faces: Embeddings, edits: Sequence[Edit] = ()) -> Roster:
    """Edits apply in order. One that names a photo or a person who is not there is passed over."""
    whole = Roster(faces, np.arange(len(faces)), faces.identities, faces.provenance)
    if not edits:
        return whole
    photos = [*faces.names.tolist(), *(file.path for file in faces.skipped)]
    numbers = {
        "photo": {name: number for number, name in enumerate(photos, 1)},
        "person": {name: number for number, name in enumerate(np.unique(faces.identities).tolist(), 1)},
    }
    identities = np.array([*faces.identities.tolist(), *(file.person for file in faces.skipped)], object)
    counts, applied, on_their_own = np.ones(len(photos), bool), [], [-1]
    for edit in edits:
        kind, to_kind, _ = ACTIONS[edit.action]
        if kind and edit.subject not in numbers[kind]:
            continue
        if kind == "photo":
            chosen = np.array([row := numbers[kind][edit.subject] - 1])
            if edit.action == "keep":
                on_their_own.append(row)
            else:  # its copies go with it, or one would come back in its place
                chosen = np.union1d(chosen, np.setdiff1d(np.flatnonzero(whole.copies.original == row), on_their_own))
        elif kind:
            chosen = np.flatnonzero(identities == edit.subject)
        else:
            chosen = _surplus(photos, identities, counts[: len(faces)])
        chosen = chosen[counts[chosen]] if edit.action not in ("keep", "separate") else chosen[:0]
        if edit.action in ("exclude", "exclude_person", "limit"):
            counts[chosen] = False
        else:
            identities[chosen] = edit.to
        own = [numbers[kind][edit.subject]] if kind else []
        own += [numbers[to_kind].setdefault(edit.to, len(numbers[to_kind]) + 1)] if to_kind else []
        applied.append(Applied(edit, tuple(own), len(chosen)))
    skipped = tuple(file for file, kept in zip(faces.skipped, counts[len(faces) :], strict=True) if kept)
    provenance = replace(whole.provenance, skipped=skipped, edits=tuple(applied))
    return Roster(faces, whole.rows, identities[: len(faces)].astype(str), provenance).only(counts[: len(faces)])


def _surplus(photos: list[str], identities: NDArray[np.object_], counts: NDArray[np.bool_]) -> Ints:
    """Each person's photos beyond those that count. A hash of the name picks them, so scores play no part."""
    (rows,) = np.nonzero(counts)
    people = np.unique(identities[rows].astype(str), return_inverse=True)[1]
    order = np.lexsort((np.array([zlib.crc32(photos[row].encode(errors="replace")) for row in rows]), people))
    place = np.arange(len(rows)) - np.searchsorted(people[order], people[order])
    return rows[order[place >= PHOTOS_THAT_COUNT]]
