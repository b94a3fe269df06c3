"""Numbers as people read them. The window, the terminal and the report all use these."""

import math

import numpy as np


def rounded(value: float, digits: int = 2, up: bool | None = None) -> float:
    """To `digits` significant figures: the nearest, or else always up or always down."""
    if value == 0 or up is None:
        return float(f"{value:.{digits}g}")
    unit = 10.0 ** (math.floor(math.log10(abs(value))) - digits + 1)
    steps = round(value / unit, 6)
    return float(f"{(math.ceil(steps) if up else math.floor(steps)) * unit:.{digits}g}")


def number(value: float) -> str:
    """Every digit that the value needs, with no exponent."""
    return np.format_float_positional(value, trim="-")


def percent(rate: float, up: bool | None = None) -> str:
    shown = rounded(rate * 100, 3, up)
    return "over 99.9%" if shown == 100 and rate < 1 and not up else f"{number(shown)}%"


def seen(rate: float) -> str:
    """No errors never reads as a rate of zero."""
    return percent(rate) if rate else "none seen"


def one_in(rate: float, noun: str = "", up: bool | None = None) -> str:
    """0.000102 is "1 in 9,800", or "1 stranger in 9,800". Rates above a fifth are given out of 100."""
    if rate > 0.2:
        count = math.ceil(round(rate * 100, 6)) if up else min(round(rate * 100), 99 + (rate == 1))
        return f"{count} {noun}{'s ' * bool(noun)}in 100"
    odds = rounded(1 / rate, 2, None if up is None else not up)
    return f"1 {noun}{' ' * bool(noun)}in {odds:,.{int(odds % 1 > 0)}f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    """A file name may hold control characters or undecodable bytes."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "\ufffd" for letter in text)
