"""A table's cells, from delimited text, a workbook or Parquet."""

import io
import re
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from faceval_gui.core.errors import Ambiguous, FaceValError, explained
from faceval_gui.core.files import read_text
from faceval_gui.sources import archives
from faceval_gui.sources.dataframes import pl
from faceval_gui.sources.layout import SPACES, Grid, Layout, grids_of

LIMIT_MB = 4_000
MOST_ROWS = 100_000_000
MOST_COLUMNS = 20_000
MOST_SHEET_CELLS = 50_000_000
WORKBOOK_LIMIT_MB = 2_000  # unpacked
HEAD_BYTES = 1_000_000
HEAD_ROWS = 300
FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException)

Finder = Callable[[dict[str, Grid]], Layout | None]
Types = Mapping[int, type[pl.DataType]]


@dataclass(frozen=True)
class Cells:
    """`read` gives the rows under the header. It tries the types that it is given, and else gives text."""

    titles: list[str] | None
    head: pl.DataFrame  # the first rows, as text
    first_line: int
    read: Callable[[Types], pl.DataFrame]
    sheet: str = ""


def cells_of(path: Path, find: Finder, sheet: str | None) -> Cells | None:
    """By the file's content, whatever it is called. None if `find` finds no table."""
    with explained(f"read {path}"):
        if not path.is_file() and path.exists():
            raise FaceValError(f"{path} is not a regular file.")
        if (size := path.stat().st_size) > LIMIT_MB * 1_000_000:
            raise FaceValError(f"{path} is larger than the limit of {LIMIT_MB:,} MB for such a file.")
        with path.open("rb") as file:
            start = file.read(HEAD_BYTES)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(path, find, sheet)
    if sheet:
        raise FaceValError(f"{path} is no workbook, so it has no sheet '{sheet}'.")
    return _parquet(path) if start.startswith(b"PAR1") else _delimited(path, start, size, find)


def _check_size(path: Path, rows: int, columns: int) -> None:
    for count, most, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > most:
            raise FaceValError(f"{path} has more than the limit of {most:,} {what}.")


def _delimited(path: Path, start: bytes, size: int, find: Finder) -> Cells | None:
    """polars reads a large file straight from the disk where it can, which is many times as fast."""

    @cache
    def text() -> str:
        return read_text(path, LIMIT_MB).replace("\r\n", "\n").replace("\r", "\n")

    direct = size > len(start) and b"\n" in start and b"\0" not in start
    lines = (start.decode("utf-8-sig", "replace") if direct else text()[:HEAD_BYTES]).split("\n", HEAD_ROWS)
    if size > len(start):
        _check_size(path, size * (len(lines) - 1 + lines[-1].count("\n")) // len(start), 0)
        lines = lines[:-1] or lines
    lines = [line.rstrip("\r") for line in lines[:HEAD_ROWS]]
    if not (layout := find(grids_of(lines))):
        return None
    _check_size(path, 0, layout.width)
    spaced, first = layout.separator == SPACES, layout.above + layout.headed

    def parsed(source: Path | str, skip: int, types: Types) -> pl.DataFrame:
        if isinstance(source, str) and spaced:
            source = re.sub(r"(?m)^[ \t]*#.*|^[ \t]+|[ \t]+$|(?<=[ \t])[ \t]+", "", source).replace("\t", " ")
        options: dict[str, Any] = {"separator": layout.separator, "has_header": False}
        schema = {str(place): types.get(place, pl.String) for place in range(layout.width)}
        if isinstance(source, Path):
            return pl.read_csv(source, schema=schema, glob=False, skip_lines=skip, **options)
        body = "".join(source.split("\n", skip)[skip:])
        # A row of the full width goes first, as polars takes the width from there.
        filled = io.StringIO(f"{layout.separator.join('0' * layout.width)}\n{body}")
        return pl.read_csv(filled, schema=schema, **options).slice(1)

    def read(types: Types) -> pl.DataFrame:
        with explained(f"read {path}"), path.open("rb") as file:
            file.seek(max(0, size - HEAD_BYTES))
            last = file.read().replace(b"\r", b"\n").rpartition(b"\n")[2].decode(errors="replace").strip("\0")
        if last.strip() and last[0] != "#" and len(grids_of([last])[layout.separator][0]) < layout.width:
            raise FaceValError(f"{path} seems to be cut off: its last line has too few cells.")
        for tried in ([types] if spaced else [types, {}]) if direct else ():
            with suppress(pl.exceptions.PolarsError):
                return parsed(path, first, tried)
        try:
            return parsed(text(), first, {})
        except pl.exceptions.PolarsError as error:
            raise FaceValError(
                f"Cannot read {path} as a table: a row has more cells than the first, or a stray quotation mark. "
                f"A cell that holds {layout.separator!r} or a quotation mark must be quoted."
            ) from error

    with explained(f"read the header of {path}", pl.exceptions.PolarsError):
        titles = [cell or "" for cell in parsed(lines[layout.above], 0, {}).row(0)]
    try:
        head = parsed("\n".join(lines), first, {})
    except pl.exceptions.PolarsError:  # a quoted cell runs on past these lines, or else `read` says what is wrong
        head = read({}).head(HEAD_ROWS)
    return Cells(titles if layout.headed else None, head, first + 1, read)


def _workbook(path: Path, find: Finder, wanted: str | None) -> Cells | None:
    from python_calamine import CalamineError, CalamineWorkbook

    with explained(f"read {path} as a workbook, as it is damaged or cut off", CalamineError, *archives.FAULTS):
        _check_workbook(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [name for name in book.sheet_names if not wanted or name.lower() == wanted.lower()]
            if not names:
                raise FaceValError(f"{path} has no sheet '{wanted}'. Choose from: {', '.join(book.sheet_names)}.")
            sheets = {}
            for name in names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                sheets[name] = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    found = {name: layout for name, rows in sheets.items() if (layout := find({"": rows[:HEAD_ROWS]}))}
    if len(found) > 1:
        raise Ambiguous(f"{path} has a table on several sheets. Choose one with --sheet: {', '.join(found)}.", found)
    for name, layout in found.items():
        rows, first = sheets[name], layout.above + layout.headed
        cells = pl.DataFrame(rows[first:], {str(place): pl.String for place in range(layout.width)}, orient="row")
        titles = rows[layout.above] if layout.headed else None
        return Cells(titles, cells.head(HEAD_ROWS), first + 1, lambda _, cells=cells: cells, name)  # type: ignore[misc]
    return None


def _check_workbook(path: Path) -> None:
    """The reader makes room for a sheet's whole rectangle, which one stray cell can make vast."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > WORKBOOK_LIMIT_MB * 1_000_000:
            raise FaceValError(f"{path} unpacks to more than the limit of {WORKBOOK_LIMIT_MB:,} MB.")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1])) if corner else 0
            if corner and width * int(corner[2]) > MOST_SHEET_CELLS:
                raise FaceValError(
                    f"A sheet of {path} reaches to the cell {(corner[1] + corner[2]).decode()}, which is past the "
                    f"limit of {MOST_SHEET_CELLS:,} cells."
                )


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _parquet(path: Path) -> Cells:
    damage = partial(explained, f"read {path} as Parquet, as it is damaged or cut off", *FAULTS)

    def reading(work: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
        with damage():
            return work(pl.scan_parquet(path, glob=False)).collect()

    head = reading(lambda table: table.head(HEAD_ROWS))
    _check_size(path, reading(lambda table: table.select(pl.len())).item(), head.width)
    with damage(ValueError, OverflowError):  # a date that Python cannot hold
        texts = [
            pl.Series(each.name, [None if cell is None else str(cell) for cell in each.to_list()], pl.String)
            for each in head
        ]
    return Cells(head.columns, pl.DataFrame(texts), 1, lambda _: reading(lambda table: table))
