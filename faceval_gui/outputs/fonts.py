"""Fonts for users' own words. Typst and matplotlib have none for Chinese, and drop a missing letter quietly."""

from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

import matplotlib
import noto_cjk_sans_otc
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from faceval_gui.core.words import printable

FAMILIES = ["DejaVu Sans", "Noto Sans CJK JP"]


@cache
def bundled() -> list[Path]:
    """The files of `FAMILIES`. The second covers Chinese, Japanese and Korean."""
    files = [Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), Path(str(noto_cjk_sans_otc.FONT_PATH))]
    font_manager.fontManager.addfont(files[-1])
    return files


def legible(text: str, system_fonts: bool = True) -> str:
    """A letter that no font here has is written as its code, such as [U+1F600]."""
    return "".join(
        letter if letter.isascii() or _has(letter, system_fonts) else f"[U+{ord(letter):04X}]"
        for letter in printable(text.replace("\r\n", "\n").replace("\t", " "))
    )


@cache
def _has(letter: str, system_fonts: bool) -> bool:
    for path in chain(bundled(), _system() if system_fonts else ()):
        with suppress(OSError, RuntimeError):
            if FT2Font(str(path)).get_char_index(ord(letter)):
                return True
    return False


@cache
def _system() -> list[str]:
    return [each.fname for each in font_manager.fontManager.ttflist if matplotlib.get_data_path() not in each.fname]
