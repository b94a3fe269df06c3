"""Delimited text with a header row, as spreadsheets save it."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import read_text

if TYPE_CHECKING:
    import polars as pl

LIMIT_MB = 4_000
HEADER_WITHIN = 100_000  # letters from the start


@dataclass(frozen=True)
class Table:
    path: Path
    names: list[str]  # in lower case
    cells: "pl.DataFrame"
    first_line: int

    def rows(self, *names: str) -> "pl.DataFrame":
        """These columns as trimmed text, and last each row's "#" line number. Rows blank in all of them are dropped."""
        import polars as pl

        for name in names:
            if self.names.count(name) != 1:
                raise FaceValError(
                    f"{self.path} needs exactly one column named '{name}', but has: {', '.join(self.names)}."
                )
        columns = [pl.nth(self.names.index(name)).fill_null("").str.strip_chars() for name in names]
        lines = pl.int_range(self.first_line, self.first_line + len(self.cells)).alias("#")
        chosen = self.cells.select(*(column.alias(name) for column, name in zip(columns, names, strict=True)), lines)
        return chosen.filter(pl.any_horizontal(pl.nth(range(len(names))) != ""))


def read_table(path: Path, is_header: Callable[[set[str]], bool], wanted: str) -> Table:
    """The header is the first line whose cells `is_header` accepts, and what parts those cells parts them all."""
    import polars as pl

    text = read_text(path, LIMIT_MB).replace("\r\n", "\n").replace("\r", "\n")
    headers = (
        (above, separator)
        for above, line in enumerate(text[:HEADER_WITHIN].split("\n"))
        for separator in "\t;|,"
        if separator in line and is_header(set(map(_name, line.split(separator))))
    )
    if not (header := next(headers, None)):
        raise FaceValError(f"{path} needs a header row that names {wanted}")
    above, separator = header
    try:
        cells = pl.read_csv(
            io.StringIO(text), separator=separator, skip_lines=above, has_header=False, infer_schema=False
        )
    except pl.exceptions.PolarsError as error:
        raise FaceValError(
            f"Cannot read {path} as a table: a row has more cells than the header, or a stray quotation mark. "
            f"A cell that holds {separator!r} or a quotation mark must be quoted."
        ) from error
    return Table(path, [_name(cell or "") for cell in cells.row(0)], cells.slice(1), above + 2)


def _name(cell: str) -> str:
    return cell.strip().strip('"').strip().lower()
