"""Delimited text with a header row, as spreadsheets save it."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import read_text
from faceval_gui.stats.comparisons import Floats

if TYPE_CHECKING:
    import polars as pl

LIMIT_MB = 4_000
MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")
HEADER_WITHIN = 100_000  # letters from the start


@dataclass(frozen=True)
class Table:
    path: Path
    names: list[str]  # in lower case
    cells: "pl.DataFrame"
    first_line: int

    def rows(self, *names: str, keep_partial: bool = False) -> "pl.DataFrame":
        """These columns as trimmed text, and last each row's "#" line number.

        Rows blank in all of them are dropped or, with `keep_partial`, only those that are blank throughout.
        """
        import polars as pl

        for name in names:
            if self.names.count(name) != 1:
                raise FaceValError(
                    f"{self.path} needs exactly one column named '{name}', but has: {', '.join(self.names)}."
                )
        columns = [pl.nth(self.names.index(name)).fill_null("").str.strip_chars() for name in names]
        lines = pl.int_range(self.first_line, self.first_line + len(self.cells)).alias("#")
        chosen = self.cells.select(*(column.alias(name) for column, name in zip(columns, names, strict=True)), lines)
        if keep_partial:
            return chosen.filter(self.cells.select(pl.any_horizontal(pl.all().str.strip_chars() != "")).to_series())
        return chosen.filter(pl.any_horizontal(pl.nth(range(len(names))) != ""))


def read_table(path: Path, is_header: Callable[[set[str]], bool], wanted: str) -> Table:
    """The header is the first line whose cells `is_header` accepts, and what parts those cells parts them all."""
    import polars as pl

    text = read_text(path, LIMIT_MB).replace("\r\n", "\n").replace("\r", "\n")
    headers = (
        (above, separator)
        for above, line in enumerate(text[:HEADER_WITHIN].split("\n"))
        for separator in "\t;|,"
        if (separator in line or separator == "\t") and is_header(set(map(_name, line.split(separator))))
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


def numbers(rows: "pl.DataFrame", column: str, path: Path) -> Floats:
    """A column of `Table.rows`, with NaN for a missing value."""
    import polars as pl

    text = pl.col(column)
    rows = rows.with_columns(value=text.cast(pl.Float64, strict=False))
    if rows["value"].has_nulls():  # perhaps a typographic minus sign, or full-width digits
        rows = rows.with_columns(text.str.normalize("NFKC").str.replace("\u2212", "-"))
        rows = rows.with_columns(value=text.cast(pl.Float64, strict=False))
    if rows["value"].has_nulls() and not rows[column].str.contains(".", literal=True).any():
        grouped = text.str.contains(r"^-?[1-9]\d{0,2},\d{3}$")
        if not len(rows.filter(text.str.contains(",") & ~grouped)):
            advice = "Its comma could mark decimals or thousands. Save the numbers with a decimal point."
            refuse(rows, grouped, column, path, advice)
        rows = rows.with_columns(value=text.str.replace(",", ".").cast(pl.Float64, strict=False))
    if rows["value"].has_nulls():
        unread = pl.col("value").is_null() & ~text.str.to_lowercase().is_in(MISSING)
        refuse(rows, unread, column, path, "Use a plain number, or leave it empty if there is none.")
    refuse(rows, pl.col("value").is_infinite(), column, path, "It must be finite.")
    return rows["value"].to_numpy()


def refuse(rows: "pl.DataFrame", wrong: "pl.Expr", column: str, path: Path, advice: str) -> None:
    if len(found := rows.filter(wrong).head(1)):
        raise FaceValError(f"Line {found['#'][0]} of {path} has the {column} '{found[column][0][:40]}'. {advice}")


def _name(cell: str) -> str:
    return cell.strip().strip('"').strip().lower()
