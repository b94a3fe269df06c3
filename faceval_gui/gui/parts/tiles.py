"""A gallery of faces, each opening to its whole photo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.photos import PhotosDialog
from faceval_gui.gui.parts.table import ROOT, Index, Role
from faceval_gui.gui.parts.widgets import tip

FACE = 92
GAP = 4
PAGE = 120  # tiles laid out before the user scrolls further


@dataclass(frozen=True)
class Tile:
    photos: tuple[str, ...]
    captions: tuple[str, ...]  # one under each photo
    note: str = ""
    detail: str = ""  # too long for the tile


class Tiles(QListView):
    def __init__(self, bench: Bench, name: str, photos: int = 1, lines: int = 1) -> None:
        super().__init__(uniformItemSizes=True, resizeMode=QListView.ResizeMode.Adjust)
        self.setAccessibleName(name)
        self._bench, self._tiles = bench, _Tiles(self)
        self.dialog: PhotosDialog | None = None
        self.tile_size = QSize(photos * (FACE + GAP) + 3 * GAP, FACE + 3 * GAP + lines * self.fontMetrics().height())
        self.setModel(self._tiles)
        self.setItemDelegate(_Painter(bench, self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setMinimumSize(self.tile_size + QSize(30, 6))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)
        self.activated.connect(self._open)
        bench.thumbnails.changed.connect(self.viewport().update)

    def show_tiles(self, count: int, tile: Callable[[int], Tile]) -> None:
        self._tiles.beginResetModel()
        self._tiles.tile, self._tiles.count, self._tiles.rows, self._tiles.reach = tile, count, min(count, PAGE), PAGE
        self._tiles.endResetModel()

    def show_these(self, tiles: Sequence[Tile]) -> None:
        self.show_tiles(len(tiles), tiles.__getitem__)

    def set_count(self, count: int) -> None:
        """The same list, cut at another length. That takes the same time, however long it is."""
        self._tiles.count = count
        self._tiles.fit()

    def tile(self, index: Index) -> Tile:
        return self._tiles.tile(index.row())

    def _open(self, index: QModelIndex) -> None:
        if self.dialog:
            self.dialog.close()
            self.dialog.deleteLater()
        tile = self.tile(index)
        self.dialog = PhotosDialog(self._bench, tile.photos, ": ".join(filter(None, (tile.note, tile.detail))), self)
        self.dialog.show()


class _Tiles(QAbstractListModel):
    tile: Callable[[int], Tile]
    count = rows = reach = 0

    def fit(self) -> None:
        if (rows := min(self.count, self.reach)) > self.rows:
            self.beginInsertRows(ROOT, self.rows, rows - 1)
            self.rows = rows
            self.endInsertRows()
        elif rows < self.rows:
            self.beginRemoveRows(ROOT, rows, self.rows - 1)
            self.rows = rows
            self.endRemoveRows()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.rows

    def canFetchMore(self, parent: Index) -> bool:
        return self.rows < self.count

    def fetchMore(self, parent: Index) -> None:
        self.reach = self.rows + PAGE
        self.fit()

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        words = "\n".join(filter(None, (*(tile := self.tile(index.row())).photos, tile.note, tile.detail)))
        return tip(words) if role == Role.ToolTipRole else printable(words)


class _Painter(QStyledItemDelegate):
    def __init__(self, bench: Bench, view: Tiles) -> None:
        super().__init__(view)
        self._thumbnails, self._view = bench.thumbnails, view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.tile_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, area, metrics = self._view.tile(index), option.rect, self._view.fontMetrics()
        # People's names differ at the start, and one person's files at the end.
        cut = Qt.TextElideMode.ElideRight if len(tile.photos) > 1 else Qt.TextElideMode.ElideLeft
        painter.save()
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(theme.colour(theme.Role.Highlight))
            painter.drawRect(area.adjusted(2, 2, -3, -1))
        for place, (photo, caption) in enumerate(zip(tile.photos, tile.captions, strict=True)):
            face = QRect(area.left() + 2 * GAP + place * (FACE + GAP), area.top() + 2 * GAP, FACE, FACE)
            self._thumbnails.paint(painter, face, photo)
            painter.setPen(theme.colour(theme.MUTED))
            words = metrics.elidedText(printable(caption), cut, FACE)
            painter.drawText(face.translated(0, FACE + 1), Qt.AlignmentFlag.AlignHCenter, words)
        painter.setPen(theme.colour(theme.Role.Text))
        painter.drawText(
            area.adjusted(0, 0, 0, -2), Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, tile.note
        )
        painter.restore()
