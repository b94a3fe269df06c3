"""A table that puts people, or photos, into groups."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from faceval_gui.core.errors import FaceValError
from faceval_gui.sources.tables import Table, read_table

PERSON_COLUMNS = ("identity", "person", "subject", "person_id", "subject_id", "user_id", "name", "id")
PHOTO_COLUMNS = ("path", "photo", "file", "filename", "filepath", "file_path", "image", "image_path", "img")
KEYS = PHOTO_COLUMNS + PERSON_COLUMNS
UNKNOWN = ("", "nan", "na", "n/a", "#n/a", "null", "unknown", "-", "?")
MOST_GROUPS = 50


@dataclass(frozen=True, eq=False)
class GroupTable:
    path: Path
    attribute: str
    by_photo: bool
    groups: dict[str, str]

    def labels(self, keys: Iterable[str]) -> list[str]:
        """The group of each identity or path, or "" for none."""
        return [self.groups.get(plain(key), "") for key in keys]


def attributes(path: Path) -> list[str]:
    return _attributes(_read(path))


def read_groups(path: Path, attribute: str | None = None) -> GroupTable:
    """Letter case changes neither a name nor a group. `attribute` is needed only if the table has several."""
    table = _read(path)
    key, choices = next(name for name in KEYS if name in table.names), _attributes(table)
    column = attribute.strip().lower() if attribute else choices[0] if len(choices) == 1 else None
    if not column or column not in choices:
        raise FaceValError(
            f"Say which column of {path} to group by, with --group-by: {', '.join(choices)}."
            if choices
            else f"{path} needs a column of groups beside '{key}'."
        )
    groups: dict[str, str] = {}
    for who, value, line in table.rows(key, column).iter_rows():
        group = plain(value).rstrip(".")
        if who and group not in UNKNOWN and (earlier := groups.setdefault(plain(who), group)) != group:
            raise FaceValError(f"Line {line} of {path} puts '{who}' in '{value}', but an earlier line in '{earlier}'.")
    if (count := len(set(groups.values()))) > MOST_GROUPS:
        raise FaceValError(f"'{column}' in {path} has {count:,} values, above the limit of {MOST_GROUPS} groups.")
    return GroupTable(path, column, key in PHOTO_COLUMNS, groups)


def _read(path: Path) -> Table:
    wanted = "an 'identity' or 'path' column and a column of groups, such as: identity,sex"
    return read_table(path, lambda names: bool(names & set(KEYS)), wanted)


def _attributes(table: Table) -> list[str]:
    return [name for name in table.names if name and name not in (*KEYS, "#")]


def respelled(names: Sequence[str]) -> list[str]:
    """Each name as it is first spelled, so that letter case does not make another person."""
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(plain(name), name) for name in dict.fromkeys(names)}
    return [spelling[name] for name in names]


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("\\", "/").split())
