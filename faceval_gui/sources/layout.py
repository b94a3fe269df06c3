"""Where a table starts among its first lines, and what parts its cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

IsHeader = Callable[[set[str]], bool]
Grid = Sequence[Sequence[str]]

SPACES = " "  # any run of them
_NUMBER = re.compile(r"[-+\u2212]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+\u2212]?\d+)?|nan|inf)", re.IGNORECASE)
_GROUPED = re.compile(r"-?\d{1,3}(?:[.,\s]\d{3})+(?:[.,]\d*)?")


@dataclass(frozen=True)
class Layout:
    above: int  # lines of title
    separator: str
    headed: bool
    width: int


def name_of(cell: str) -> str:
    return " ".join(cell.strip().strip('"').lower().split())


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip().strip('"')))


def is_amount(cell: str) -> bool:
    """A number, perhaps with its thousands marked."""
    return is_number(cell) or bool(_GROUPED.fullmatch(cell))


def grids_of(lines: Sequence[str]) -> dict[str, Grid]:
    """The lines, split in each way that they might be. Only the number and the kind of the cells are reliable."""
    return {separator: [_split(line, separator) for line in lines] for separator in ("\t", ";", "|", ",", SPACES)}


def find_layout(grids: dict[str, Grid], is_header: IsHeader, open_minded: bool) -> Layout | None:
    """The header is the first line that `is_header` accepts.

    Failing that, an `open_minded` reader takes any words that stand above numbers, or rows with no header at all.
    """
    for above, separator, cells in _lines(grids):
        alone = len(cells) == 1 and (len(grids) == 1 or separator == "\t")
        if (len(cells) > 1 or alone) and is_header(set(map(name_of, cells))) and _leads(grids, separator, above):
            return Layout(above, separator, True, len(cells))
    for above, separator, cells in _lines(grids) if open_minded else ():
        below = _below(grids[separator], above)
        if len(cells) > 1 and all(map(str.strip, cells[1:])) and not any(map(is_number, cells)):
            if below and len(below[0]) == len(cells) and any(map(is_number, below[0])):
                return Layout(above, separator, True, len(cells))
        elif is_number(cells[-1]) and not cells[0].startswith("#") and _is_data(cells, below, separator):
            return Layout(above, separator, False, len(cells))
    return None


def _lines(grids: dict[str, Grid]) -> Iterator[tuple[int, str, Sequence[str]]]:
    for above, ways in enumerate(zip(*grids.values(), strict=True)):
        yield from ((above, separator, cells) for separator, cells in zip(grids, ways, strict=True) if any(cells))


def _below(grid: Grid, above: int) -> list[Sequence[str]]:
    return [cells for cells in grid[above + 1 :] if any(map(str.strip, cells)) and not cells[0].startswith("#")]


def _leads(grids: dict[str, Grid], separator: str, above: int) -> bool:
    """A title may hold the words "label" and "score" too, so a header with spaces must stand right above numbers."""
    cells, below = grids[separator][above], _below(grids[separator], above)
    return separator != SPACES or (bool(below) and len(below[0]) == len(cells) and any(map(is_number, below[0])))


def _is_data(cells: Sequence[str], below: list[Sequence[str]], separator: str) -> bool:
    """With no header, a comma parts cells only where the numbers have points: "1,53" may be one number."""
    if separator == "," and not any("." in row[-1] for row in (cells, *below)):
        return False
    return (len(cells) > 1 or separator in (SPACES, "")) and (not below or len(below[0]) == len(cells))


def _split(line: str, separator: str) -> list[str]:
    masked = re.sub(r'"[^"]*"', lambda quoted: quoted[0].replace(separator, "."), line) if '"' in line else line
    return masked.split() if separator == SPACES else masked.split(separator)
