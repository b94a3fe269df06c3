"""A table of any length, whose cells are made only as they come into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from faceval_gui.core.words import printable
from faceval_gui.gui.parts.widgets import terms_in, tip
from faceval_gui.outputs.terms import TERMS

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
PADDING = 10


@dataclass(frozen=True)
class Column:
    """`cell` gives the words for a record's number. `keys` have one entry per record, to sort by."""

    title: str
    cell: Callable[[int], str]
    keys: ArrayLike | None = None
    is_text: bool = False


class Table(QTableView):
    """Its first column takes the spare width."""

    chosen = Signal()

    def __init__(self, name: str, sortable: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName(name)
        self._records = _Records(self)
        self.setModel(self._records)
        self.setSortingEnabled(sortable)
        self.setTabKeyNavigation(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.selectionModel().currentRowChanged.connect(lambda: self.chosen.emit())

    @property
    def current(self) -> int | None:
        """The chosen record's number."""
        index = self.currentIndex()
        return int(self._records.order[index.row()]) if index.isValid() else None

    def show_records(self, columns: Sequence[Column], records: ArrayLike, place: int | None = None) -> None:
        """`place` is the row to choose, or the last if there are fewer."""
        model, header = self._records, self.horizontalHeader()
        model.beginResetModel()
        model.columns, model.order = columns, np.asarray(records, int)
        model.endResetModel()
        if self.isSortingEnabled():
            model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        for each in range(1, len(columns)):
            header.resizeSection(each, max(self.sizeHintForColumn(each), header.sectionSizeHint(each)) + PADDING)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        if place is not None and len(model.order):
            self.selectRow(min(max(place, 0), len(model.order) - 1))
        else:
            self.chosen.emit()

    def choose(self, record: int) -> None:
        for place in np.flatnonzero(self._records.order == record):
            self.selectRow(int(place))


class _Records(QAbstractTableModel):
    columns: Sequence[Column] = ()
    order = np.empty(0, int)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column = self.columns[index.column()]
        if role == Role.DisplayRole or (role == Role.ToolTipRole and column.is_text):
            words = column.cell(int(self.order[index.row()]))
            return _indent(column, index.column()) + printable(words) if role == Role.DisplayRole else tip(words)
        return _alignment(column) if role == Role.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        help_lines = "\n".join(TERMS[term] for term in terms_in(column.title))
        answers = {
            Role.DisplayRole: _indent(column, section) + column.title,
            Role.ToolTipRole: help_lines and tip(help_lines),
        }
        return _alignment(column) if role == Role.TextAlignmentRole else answers.get(Role(role))

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if 0 <= column < len(self.columns) and (keys := self.columns[column].keys) is not None:
            self.beginResetModel()
            ranks = np.unique(np.asarray(keys)[records := np.sort(self.order)], return_inverse=True)[1]
            self.order = records[np.argsort(ranks if order == Qt.SortOrder.AscendingOrder else -ranks, kind="stable")]
            self.endResetModel()


def _indent(column: Column, place: int) -> str:
    """Words start where the numbers on their left end, unless something parts them."""
    return "   " * (column.is_text and place > 0)


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return (
        Qt.AlignmentFlag.AlignLeft if column.is_text else Qt.AlignmentFlag.AlignRight
    ) | Qt.AlignmentFlag.AlignVCenter
