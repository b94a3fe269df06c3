"""Each further analysis as words, a table, charts and JSON, for the window and the terminal alike."""

from dataclasses import dataclass, field
from typing import Any

from faceval_gui.outputs.charts import Chart


@dataclass(frozen=True)
class Section:
    title: str
    lead: str  # the finding, in a sentence
    table: list[list[str]]  # the first row is the header
    note: str  # how to read it
    values: dict[str, Any]
    charts: list[Chart] = field(default_factory=list)
    beside: bool = False  # the table is narrow, and goes beside the charts
