"""Whole photos, with the face that was used marked, and the edits that a look at them may call for."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QBoxLayout, QDialog, QWidget

from faceval_gui.core.edits import Edit
from faceval_gui.core.face import Failure
from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.widgets import Card, button, column, label, muted, row
from faceval_gui.gui.state.thumbnails import image_of
from faceval_gui.stats.comparisons import Floats
from faceval_gui.workflows.album import Photo


class PhotosDialog(QDialog):
    def __init__(self, bench: Bench, photos: Sequence[str], note: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._bench, self._evaluation = bench, bench.session.evaluation
        self.setWindowTitle("Photos")
        self.views = [_PhotoView(bench) for _ in photos]
        sides = row(None, *map(self._side, self.views, photos), spacing=16)
        column(
            self,
            sides,
            row(None, label(note, bold=True), button("Close", self.close)),
            spacing=14,
            margin=12,
        )
        self.resize(420 * len(photos) + 40, 560)
        bench.session.evaluation_changed.connect(self.close)
        album = bench.thumbnails.album
        bench.viewer.start(
            lambda _: [album.photo(name) if album else Failure("FaceVal has no photos for this") for name in photos],
            self._show,
        )

    def _side(self, view: QWidget, photo: str) -> QBoxLayout:
        names, identities = self._evaluation.names, self._evaluation.identities
        person = "" if names is None or identities is None else "".join(identities[names == photo])
        edits = [button("Exclude", lambda: self._bench.session.edit(Edit("exclude", photo)), f"Exclude {photo}")]
        edits += [button("Relabel\u2026", lambda: self._relabel(photo), f"Relabel {photo}")] * bool(person)
        for each in edits:
            each.setEnabled(self._bench.session.complete)
        side = column(None, view, label(printable(person), bold=True), muted(printable(photo)), row(None, *edits, None))
        side.setStretch(0, 1)
        return side

    def _relabel(self, photo: str) -> None:
        people = np.unique(np.asarray(self._evaluation.identities)).tolist()
        if person := prompts.choice(
            self, "Relabel", f"Who is in {photo}? Choose a name, or type a new one.", people, True
        ):
            self._bench.session.edit(Edit("relabel", photo, person))

    def _show(self, photos: list[Photo | Failure]) -> None:
        for view, photo in zip(self.views, photos, strict=True):
            view.set_photo(photo)


class _PhotoView(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._thumbnails, self._words = bench.thumbnails, ""
        self.image: QImage | None = None
        self._box: Floats | None = None
        self.setMinimumSize(200, 200)
        bench.thumbnails.changed.connect(self.update)

    def set_photo(self, photo: Photo | Failure) -> None:
        if isinstance(photo, Failure):
            self._words = photo.reason
        else:
            self.image, self._box = image_of(photo), photo.box
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(theme.Role.Base))
            if self._thumbnails.hidden or not self.image:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "hidden" if self.image else self._words)
                return
            scale = min(self.width() / self.image.width(), self.height() / self.image.height())
            painter.translate(
                (self.width() - scale * self.image.width()) / 2, (self.height() - scale * self.image.height()) / 2
            )
            painter.scale(scale, scale)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(0, 0, self.image)
            if self._box is not None:
                left, top, right, bottom = self._box.tolist()
                painter.setPen(QPen(QColor("#f0e442"), 2 / scale))
                painter.drawRect(QRectF(left, top, right - left, bottom - top))


class MissingPhotos(Card):
    """On show only while the photos' folder is not known, or is no longer there."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._thumbnails = bench.thumbnails
        words = label("The photos were not found, so there are no faces to show. Every figure is still right.")
        self.locate = button("Locate photos\u2026", bench.commands.locate_photos)
        row(self, words, self.locate, margin=6).setStretch(0, 1)
        self.set_tone("caution")
        bench.thumbnails.changed.connect(self._refresh)
        if not bench.thumbnails.missing:
            self.hide()

    def _refresh(self) -> None:
        self.setVisible(self._thumbnails.missing)
