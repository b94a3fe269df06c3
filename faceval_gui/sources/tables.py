"""A table, as spreadsheets and programs save it, and the values in its columns."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.sources.layout import IsHeader, find_layout, is_amount, name_of
from faceval_gui.stats.comparisons import Floats

if TYPE_CHECKING:
    from faceval_gui.sources.cells import Cells
    from faceval_gui.sources.dataframes import pl

MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none", "-")


@dataclass(frozen=True)
class Table:
    path: Path
    cells: "Cells"

    @cached_property
    def titles(self) -> list[str]:
        """As they were typed or, with no header, "column 1" and so on."""
        numbered = [f"column {place + 1}" for place in range(self.cells.head.width)]
        return [title.strip() for title in self.cells.titles or numbered]

    @cached_property
    def names(self) -> list[str]:
        return list(map(name_of, self.titles))

    def title(self, name: str) -> str:
        return self.titles[self.names.index(name)]

    def column(self, typed: str) -> str:
        """The name of the column that the user means, by its title or by its number from 1."""
        if (name := name_of(typed)) in self.names:
            return name
        if name.isdecimal() and 0 < int(name) <= len(self.names):
            return self.names[int(name) - 1]
        raise FaceValError(f"{self.path} has no column '{typed}'. It has: {self.listing()}.")

    def first_of(self, names: Iterable[str]) -> str | None:
        return next((name for name in names if name in self.names), None)

    def listing(self, names: Collection[str] | None = None) -> str:
        titles = [title for title, name in zip(self.titles, self.names, strict=True) if not names or name in names]
        return ", ".join([title[:40] for title in titles[:20]] + ["\u2026"] * (len(titles) > 20))

    def some(self, name: str) -> list[str]:
        """The column's first values that are not missing."""
        cells = self.cells.head.to_series(self.names.index(name)).drop_nulls().str.strip_chars().to_list()
        return [cell for cell in cells if cell.lower() not in MISSING]

    def is_numeric(self, name: str) -> bool:
        """Mostly, so that a stray word is reported with its line."""
        return bool(some := self.some(name)) and sum(map(is_amount, some)) >= len(some) / 2

    def rows(
        self, *names: str, keep_partial: bool = False, numeric: Collection[str] = (), labels: Collection[str] = ()
    ) -> "pl.DataFrame":
        """These columns as trimmed text, and last each row's "#" line number. `numeric` ones may come as numbers.

        `labels` have few different values, and come untrimmed or as small numbers, which is faster.
        Rows blank in all of them are dropped or, with `keep_partial`, only those that are blank throughout.
        """
        from faceval_gui.sources.dataframes import pl

        places = {name: place for place, name in enumerate(self.names)}
        for name in names if len(places) < len(self.names) or set(names) - set(places) else ():
            if self.names.count(name) != 1:
                raise FaceValError(f"{self.path} needs exactly one column named '{name}', but has: {self.listing()}.")
        small = [name for name in labels if set(self.some(name)) <= {"0", "1", "-1"}]
        types = dict.fromkeys(numeric, pl.Float64) | dict.fromkeys(small, pl.Int8)
        cells = self.cells.read({places[name]: kind for name, kind in types.items()})
        kinds, numeric = cells.dtypes, set(numeric)

        def tidy(name: str) -> pl.Expr:
            kind, column = kinds[places[name]], pl.nth(places[name]).alias(name)
            as_it_is = name in numeric and (kind.is_numeric() or kind.is_nested())
            as_it_is |= name in labels and (kind.is_numeric() or kind == pl.String)
            return column if as_it_is else column.cast(pl.String).fill_null("").str.strip_chars()

        lines = pl.int_range(self.cells.first_line, self.cells.first_line + len(cells), dtype=pl.UInt32)
        with explained(f"read the columns of {self.path}", pl.exceptions.PolarsError, pl.exceptions.PanicException):
            chosen = cells.select(*map(tidy, dict.fromkeys(names)), lines.alias("#"))
        judged = cells.get_columns() if keep_partial else chosen.get_columns()[:-1]
        if any(column.dtype != pl.String and not column.has_nulls() for column in judged):
            return chosen
        filled = (each.str.strip_chars() != "" if each.dtype == pl.String else each.is_not_null() for each in judged)
        return chosen.filter(pl.any_horizontal(*filled))


def read_table(
    path: Path, is_header: IsHeader, wanted: str, open_minded: bool = False, sheet: str | None = None
) -> Table:
    """`wanted` says in words what `is_header` looks for."""
    from faceval_gui.sources.cells import cells_of

    cells = cells_of(path, partial(find_layout, is_header=is_header, open_minded=open_minded), sheet)
    if not cells or not (open_minded or is_header(set(map(name_of, cells.titles or ())))):
        raise FaceValError(f"{path} needs a header row that names {wanted}")
    return Table(path, cells)


def numbers(rows: "pl.DataFrame", column: str, path: Path) -> Floats:
    """A column of `Table.rows`, with NaN for a missing value."""
    return number_series(rows, column, path).to_numpy()


def number_series(rows: "pl.DataFrame", column: str, path: Path) -> "pl.Series":
    from faceval_gui.sources.dataframes import pl

    text, value = pl.col("text"), pl.col("value")
    if rows[column].dtype.is_nested():
        raise FaceValError(f"The column '{column}' of {path} holds lists, where a number is needed.")
    rows = pl.DataFrame({"#": rows["#"], "text": rows[column], "value": rows[column].cast(pl.Float64, strict=False)})
    check = partial(refuse, column="text", path=path, called=column)
    if rows["text"].dtype == pl.String and len(rows.filter(value.is_null() & (text != "")).head(1)):
        if rows["text"].str.contains(r"[^\x00-\x7f]").any():  # a typographic minus sign, or full-width digits
            rows = rows.with_columns(text.str.normalize("NFKC").str.replace_all("\u2212", "-"))
        rows = rows.with_columns(text.str.replace_all(r"(\d) (\d{3})\b", "$1$2"))
        if rows["text"].str.contains(r"\.\d{3},").any():  # beside decimal commas, points can only mark thousands
            written = text.str.replace_all(r"\.(\d{3})\b", "$1").str.replace(",", ".", literal=True)
        elif not rows["text"].str.contains(".", literal=True).any():
            grouped = text.str.contains(r"^-?[1-9]\d{0,2},\d{3}$")
            if not len(rows.filter(text.str.contains(",", literal=True) & ~grouped)):
                advice = "Its comma could mark decimals or thousands. Save the numbers with a decimal point."
                check(rows, grouped, advice=advice)
            written = text.str.replace(",", ".", literal=True)
        else:  # beside decimal points, commas can only mark thousands
            thousands = text.str.contains(r"^-?[1-9]\d{0,2}(,\d{3})+\.\d*$")
            written = pl.when(thousands).then(text.str.replace_all(",", "", literal=True)).otherwise(text)
        rows = rows.with_columns(value=written.cast(pl.Float64, strict=False))
        unread = ~text.str.to_lowercase().is_in(MISSING)
        check(rows.filter(value.is_null()), unread, advice="Use a plain number, or leave it empty if there is none.")
    if not math.isfinite(rows["value"].sum()):
        check(rows, value.is_infinite(), advice="It must be finite.")
    return rows["value"]


def refuse(rows: "pl.DataFrame", wrong: "pl.Expr", column: str, path: Path, advice: str, called: str = "") -> None:
    if len(found := rows.filter(wrong).head(1)):
        cell = "" if found[column][0] is None else str(found[column][0])[:40]
        raise FaceValError(f"Line {found['#'][0]} of {path} has the {called or column} '{cell}'. {advice}")
