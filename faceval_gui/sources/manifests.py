"""Photos that a table lists with their people, and a gallery with its probes."""

import os
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Skipped
from faceval_gui.sources.embedding_files import owner_column
from faceval_gui.sources.folders import CLUTTER, MOST_FILES, PhotoFolder, identity, list_photos
from faceval_gui.sources.groups import PHOTO_COLUMNS, respelled
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.tables import Table, refuse

GALLERY = ("gallery", "enrol", "enroll", "enrolled", "reference", "references")
PROBES = ("probe", "probes", "query", "queries")


def of_manifest(table: Table, given: Input) -> PhotoFolder:
    """Paths start from the table's own folder. A `role` column may part the gallery from the probes."""
    from faceval_gui.sources.dataframes import pl

    given.allow("a list of photos", "label_column", "sheet")
    owner = table.column(given.label_column) if given.label_column else owner_column(table) or "identity"
    photo, role = table.first_of(PHOTO_COLUMNS) or "path", ["role"] * ("role" in table.names)
    if len(rows := table.rows(photo, owner, *role)) > MOST_FILES:
        raise FaceValError(f"{table.path} lists more than the limit of {MOST_FILES:,} photos.")
    for column in (photo, owner):
        refuse(rows, pl.col(column) == "", column, table.path, "Each row needs a photo and a person.")
    paths, people = [as_listed(path) for path in rows[photo]], dict[str, str]()
    for path, person, line in zip(paths, respelled(rows[owner].to_list()), rows["#"], strict=True):
        if people.setdefault(path, person) != person:
            raise FaceValError(f"Line {line} of {table.path} gives {path} to {person}, and an earlier one does not.")
    probes = None
    if role and (roles := rows["role"].str.to_lowercase()).is_in(GALLERY + PROBES).any():
        refuse(rows, ~pl.lit(roles).is_in(GALLERY + PROBES), "role", table.path, "Use gallery or probe.")
        probes = frozenset(path for path, own in zip(paths, roles, strict=True) if own in PROBES)
    return listed(table.path.absolute().parent, people, table.path, probes)


def listed(root: Path, people: dict[str, str], source: Path, probes: frozenset[str] | None = None) -> PhotoFolder:
    """A photo that is not there would count as a failed capture, though no camera failed, so it is an error."""
    if not people:
        raise FaceValError(f"{source} lists no photos.")
    if missing := [path for path in people if not os.path.isfile(root / path)]:  # noqa: PTH113 (is_file can raise)
        raise FaceValError(
            f"{source} lists {missing[0]}, but there is no {root / missing[0]}. "
            f"{len(missing):,} of its {len(people):,} photos are missing."
        )
    return PhotoFolder(root, sorted(people), [], people, probes, source.name)


def as_listed(path: str) -> str:
    return str(PurePosixPath(path.replace("\\", "/")))


def gallery_and_probes(root: Path) -> tuple[Path, Path] | None:
    """If those two are all the subfolders that it has."""
    inside = [each for each in root.iterdir() if each.name[0] != "." and each.name.lower() not in CLUTTER]
    if len(inside) > 100:
        return None
    folders = {each.name.lower(): each for each in inside if os.path.isdir(each)}  # noqa: PTH112
    both = [folders[name] for names in (GALLERY, PROBES) for name in names if name in folders]
    return (both[0], both[1]) if len(folders) == len(both) == 2 and both[1].name.lower() in PROBES else None


def of_gallery(gallery: Path, probes: Path, progress: Progress) -> PhotoFolder:
    """In each, a subfolder names the person, or else a loose photo's own name does: Ann.jpg, or Ann_2.jpg."""
    both = gallery.resolve(), probes.resolve()
    if both[0].is_relative_to(both[1]) or both[1].is_relative_to(both[0]):
        raise FaceValError(f"The gallery {gallery} and the probes {probes} must be two separate folders.")
    root = Path(os.path.commonpath(both)) if both[0].anchor == both[1].anchor else Path(both[0].anchor)
    sides = [list_photos(each, progress, loose=True) for each in both]
    stems = [{path: identity(path) if "/" in path else Path(path).stem for path in each.paths} for each in sides]
    known = {name.casefold() for path, name in (stems[0] | stems[1]).items() if "/" in path}
    people, ignored, prefix = dict[str, str](), [], ""
    for side, own in zip(sides, stems, strict=True):
        prefix = (side.root.relative_to(root) if side.root.is_relative_to(root) else side.root).as_posix()
        found = {f"{prefix}/{path}": name if "/" in path else _owner(name, known) for path, name in own.items()}
        people, known = people | found, known | {name.casefold() for name in found.values()}
        ignored += [Skipped(f"{prefix}/{file.path}", file.reason, False) for file in side.ignored]
    people = dict(zip(people, respelled(list(people.values())), strict=True))
    searching = frozenset(path for path in people if path.startswith(f"{prefix}/"))
    return PhotoFolder(root, sorted(people), ignored, people, searching, f"{both[0].name} and {both[1].name}")


def _owner(stem: str, known: Collection[str]) -> str:
    bare = re.sub(r"[-_ ]+\(?\d+\)?$", "", stem)
    return bare if stem.casefold() not in known and bare.casefold() in known else stem
