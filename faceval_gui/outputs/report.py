"""Lays out the PDF report. Its content reaches the template as data, so users' text is never read as markup."""

import base64
import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.files import RESOURCES, replacing
from faceval_gui.outputs.charts import Chart
from faceval_gui.outputs.sections import Section
from faceval_gui.outputs.terms import TERMS
from faceval_gui.outputs.text import Rows

WIDE, HALF = (6.7, 2.55), (3.5, 2.7)  # inches


@dataclass(frozen=True)
class Chapter:
    """Its parts are printed in this order, and the empty ones left out."""

    title: str
    lead: str = ""
    facts: Rows = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)
    note: str = ""
    items: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    faces: list[tuple[list[NDArray[np.uint8]], str]] = field(default_factory=list)
    paired: bool = True  # two charts side by side

    @classmethod
    def of(cls, section: Section) -> "Chapter":
        return cls(section.title, section.lead, table=section.table, note=section.note, charts=section.charts)


def write_report(front: dict[str, Any], chapters: list[Chapter], path: Path) -> None:
    import typst

    from faceval_gui.outputs import fonts

    def in_print(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: each if key == "svg" else in_print(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [in_print(each) for each in value]
        return fonts.legible(value) if isinstance(value, str) else value

    content = json.dumps(in_print(front | {"chapters": [_values(chapter) for chapter in chapters]}))
    folders = [str(file.parent) for file in fonts.bundled()]
    pdf = typst.compile(str(RESOURCES / "report.typ"), font_paths=folders, sys_inputs={"content": content})
    with replacing(path) as file:
        file.write(pdf)


def _values(chapter: Chapter) -> dict[str, Any]:
    from faceval_gui.outputs.figures import svg

    paired = chapter.paired and len(chapter.charts) > 1
    charts = [
        {"title": each.title, "caption": TERMS.get(each.title, ""), "svg": svg(each, HALF if paired else WIDE)}
        for each in chapter.charts
    ]
    faces = [{"svg": _side_by_side(pictures), "caption": words} for pictures, words in chapter.faces]
    return vars(chapter) | {"charts": charts, "faces": faces, "paired": paired}


def _side_by_side(pictures: list[NDArray[np.uint8]]) -> str:
    from PIL import Image

    parts = []
    for place, pixels in enumerate(pictures):
        Image.fromarray(pixels).resize((160, 160)).save(file := io.BytesIO(), "JPEG", quality=88)
        data = base64.b64encode(file.getvalue()).decode()
        parts.append(f'<image x="{102 * place}" width="100" height="100" href="data:image/jpeg;base64,{data}"/>')
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 202 100">{"".join(parts)}</svg>'
