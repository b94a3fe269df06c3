"""Data health: what looks wrong with a data set, and the edits that would mend it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from faceval_gui.core.edits import PHOTOS_THAT_COUNT, Edit
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Provenance
from faceval_gui.core.words import counted
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.project import Project
from faceval_gui.stats.blocks import make_unit
from faceval_gui.stats.labels import Labels
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.load import Source, load
from faceval_gui.workflows.roster import Roster, edited

DOMINANT_SHARE = 0.2
MOST_DOUBTFUL_COPIES = 1000
PHOTOS_SHOWN = 3  # of each person in a finding

MERGING = "Merge only if you know: merging two people who look alike makes the threshold too lenient."
KINDS = {  # each one's heading, and why it matters
    "wrong_folder": (
        "Photos in the wrong folder",
        "One that is misplaced counts as false rejects. One that is merely hard should stay.",
    ),
    "split_person": ("One person in two folders", f"Their pairs count as strangers let in. {MERGING}"),
    "possible_duplicate": ("Possible duplicates", "They still count. If they are one picture, they flatter FNMR."),
    "dominant_person": (
        "One person dominates",
        "The measured rates are mostly theirs. The bounds and the verdict already allow for that.",
    ),
    "look_alike": ("Look-alikes", f"Most are different people, but a few may be one in two folders. {MERGING}"),
    "duplicate": ("Duplicates, left out", "A photo always matches its own copy, so only the original counts."),
    "skipped": ("Skipped files", "A photo that is unreadable or has no face counts as a failed capture."),
    "several_faces": ("Several faces", "The main face was used: the largest near the middle."),
}
TO_REVIEW = ("wrong_folder", "split_person", "possible_duplicate", "dominant_person")


@dataclass(frozen=True)
class Finding:
    """`photos` are those that it is about. `evidence` has captioned rows of photos to judge it by."""

    kind: str
    description: str
    photos: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    fixes: dict[str, Edit] = field(default_factory=dict)  # by the words on their buttons
    evidence: dict[str, tuple[str, ...]] = field(default_factory=dict, repr=False)

    @property
    def values(self) -> dict[str, Any]:
        fixes = [asdict(edit) for edit in self.fixes.values()]
        return {name: getattr(self, name) for name in ("kind", "description", "photos", "people")} | {"fixes": fixes}


def health(
    source: Source,
    *,
    model: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
) -> list[Finding]:
    """What looks wrong in a folder of photos, embeddings or a project: by kind, and then the clearest first."""
    with (progress or Progress.current()).active():
        return findings(load(source, ModelOptions(model, device, cache)))


def outline(found: list[Finding]) -> str:
    count = sum(finding.kind in TO_REVIEW for finding in found)
    review = f"{counted(count, 'finding')} to review. These come from the model's own scores: look before you edit."
    return review if count else "Nothing looks wrong with the labels."


def findings(project: Project) -> list[Finding]:
    if not isinstance(faces := project.system.data, Embeddings):
        if not faces.skipped:
            raise FaceValError("Data health needs photos or embeddings, and this source has only scores.")
        return [Finding("skipped", f"{file.path}: {file.reason}") for file in faces.skipped]
    if not len((everyone := edited(faces, project.edits)).rows):
        raise FaceValError(f"{faces.name} has no faces to check.")
    roster = everyone if project.keep_duplicates else everyone.without(everyone.copies.original)
    found = [*_doubtful_copies(everyone), *_dominant(roster), *_left_out(roster.provenance)]
    if len(roster.blocks.sizes) > 1 and len(roster.blocks.genuine):
        found += _labels(roster)
    checked = {edit for edit in project.edits if edit.action in ("keep", "separate")}
    found = [each for each in found if each.kind == "duplicate" or checked.isdisjoint(each.fixes.values())]
    return sorted(found, key=lambda finding: list(KINDS).index(finding.kind))


def _labels(roster: Roster) -> Iterator[Finding]:
    blocks = roster.blocks
    unit = make_unit(blocks.unit + np.float32(1e-12)) if roster.faces.metric == "l2" else blocks.unit
    labels, starts = Labels(unit, blocks.sizes), np.cumsum(blocks.sizes) - blocks.sizes
    photos, owners = roster.names[blocks.order].tolist(), roster.identities[blocks.order].tolist()
    people = [owners[start] for start in starts]
    number = {name: index for index, name in enumerate(people)}

    def some_of(person: str, but: str = "") -> tuple[str, ...]:
        own = photos[(start := starts[number[person]]) : start + min(blocks.sizes[number[person]], PHOTOS_SHOWN + 1)]
        return tuple(photo for photo in own if photo != but)[:PHOTOS_SHOWN]

    for each in labels.misplaced():
        photo, owner = photos[each.photo], owners[each.photo]
        evidence = {"This photo": (photo,), f"Others of {owner}": some_of(owner, photo)}
        fixes = {"Exclude it": Edit("exclude", photo), "It is right": Edit("keep", photo)}
        if each.fits is not None:
            other = people[each.fits]
            fixes = {f"Relabel as {other}": Edit("relabel", photo, other)} | fixes
            words = f"{photo} looks like {other}, and not like {owner}"
            yield Finding("wrong_folder", words, (photo,), (owner, other), fixes, evidence | {other: some_of(other)})
        elif each.rival is not None:
            photo, rival = sorted((photo, photos[each.rival]))
            fixes = {"Exclude the first": Edit("exclude", photo), "Exclude the second": Edit("exclude", rival)}
            fixes["They are the same person"] = Edit("keep", photo)
            words = f"{photo} and {rival} look like two people"
            yield Finding("wrong_folder", words, (photo, rival), (owner,), fixes, {owner: (photo, rival)})
        else:
            words = f"{photo} does not look like the other photos of {owner}"
            yield Finding("wrong_folder", words, (photo,), (owner,), fixes, evidence)

    for split in labels.splits():
        first, second = (people[person] for person in split.people)
        fixes = {
            f"Merge into {first}": Edit("merge", second, first),
            f"Merge into {second}": Edit("merge", first, second),
            "They are different people": Edit("separate", first, second),
        }
        kind, how = ("split_person", "like one person") if split.likely else ("look_alike", "alike")
        words = f"{first} and {second} look {how} (mean similarity {split.score:.2f})"
        yield Finding(kind, words, (), (first, second), fixes, {name: some_of(name) for name in (first, second)})


def _doubtful_copies(roster: Roster) -> Iterator[Finding]:
    doubtful, seen = roster.copies.doubtful, set()
    closest = doubtful[np.argsort(-doubtful.scores)[:MOST_DOUBTFUL_COPIES]]
    for first, second in roster.names[closest.photos].T.tolist():
        if second not in seen:
            seen.add(second)
            fixes = {"Exclude the second": Edit("exclude", second), "They are different photos": Edit("keep", second)}
            words, both = f"{first} and {second} are nearly the same", (first, second)
            yield Finding("possible_duplicate", words, both, (), fixes, {"The two photos": both})


def _dominant(roster: Roster) -> Iterator[Finding]:
    """A large share of the genuine pairs, and at least three times an even one."""
    sizes = roster.blocks.sizes
    pairs, person = sizes * (sizes - 1) / 2, int(sizes.argmax())
    if sizes[person] <= PHOTOS_THAT_COUNT:
        return
    if (share := pairs[person] / pairs.sum()) >= min(0.75, max(DOMINANT_SHARE, 3 / np.count_nonzero(pairs))):
        (rows,) = np.nonzero(roster.blocks.people == person)
        name = str(roster.identities[rows[0]])
        words = f"{name} has {len(rows):,} photos, which make {share:.0%} of the genuine pairs"
        fixes = {f"Use at most {PHOTOS_THAT_COUNT} photos of each person": Edit("limit")}
        some = tuple(roster.names[rows[:PHOTOS_SHOWN]].tolist())
        yield Finding("dominant_person", words, (), (name,), fixes, {name: some})


def _left_out(provenance: Provenance) -> Iterator[Finding]:
    for copy in provenance.duplicates:
        both, fixes = (copy.original, copy.photo), {"Count it after all": Edit("keep", copy.photo)}
        words = f"{copy.photo} is a copy of {copy.original}"
        yield Finding("duplicate", words, both, (), fixes, {"The original, and the copy": both})
    for file in provenance.skipped:
        found = Finding("skipped", f"{file.path}: {file.reason}", (file.path,))
        fixes = {"It is no photo of a person: exclude it": Edit("exclude", file.path)}
        yield replace(found, fixes=fixes, evidence={"This file": found.photos}) if file.failure else found
    for path in provenance.several_faces:
        fixes = {"Exclude it": Edit("exclude", path)}
        yield Finding("several_faces", path, (path,), (), fixes, {"The face that was used": (path,)})
