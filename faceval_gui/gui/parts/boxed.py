"""A photo with its marked boxes and a detector's. Without the photo, the boxes are drawn alone."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QToolTip, QWidget

from faceval_gui.core.face import Failure
from faceval_gui.core.words import printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.widgets import tip
from faceval_gui.gui.state.thumbnails import image_of
from faceval_gui.outputs.drawn import Drawn, drawn_boxes
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.detection import Detection
from faceval_gui.workflows.album import Photo
from faceval_gui.workflows.detection import scene_of

Line = Qt.PenStyle
# These lie on photos, so they do not follow the theme.
BACKDROP, FRAME, WORDS = QColor("#16181d"), QColor("#343a45"), QColor("#e6e9ee")
PENS = {
    "Marked": QPen(QColor("#ffffff"), 1),
    "Found": QPen(QColor("#56b4e9"), 2),
    "Missed": QPen(QColor("#f0e442"), 2, Line.DashLine),
    "False": QPen(QColor("#ff6a3d"), 3),
    "Ignored": QPen(QColor("#b9bfc8"), 1.5, Line.DotLine),
}
GAP = 6


class BoxedPhoto(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._thumbnails, self.worker = bench.thumbnails, bench.session.new_worker()
        self.image: QImage | None = None
        self.boxes: list[Drawn] = []
        self.words = ""
        self._shown: object = None
        self._frame, self._to_frame = QRectF(), QTransform()
        self.setMinimumSize(300, 200)
        self.setAccessibleName("The photo, with its boxes")
        self.worker.failed.connect(bench.session.failed)
        bench.thumbnails.changed.connect(self.update)

    def show_photo(self, found: Detection, photo: int) -> None:
        self.boxes, annotations = drawn_boxes(found, photo), found.annotations
        if self._shown != (annotations, photo):
            self._shown, self.image, self.words, self._to_frame = (annotations, photo), None, "", QTransform()
            self._frame = QRectF(0, 0, *found.extent(photo))

            def read(_: object) -> tuple[QImage, Floats] | Failure:
                scene = scene_of(annotations, photo)
                if isinstance(scene, Failure):
                    return scene
                return image_of(Photo(scene.pixels, None)), np.linalg.inv(scene.to_marked)

            self.worker.start(read, self._arrived)
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self._to_frame * self._fit()
            under = [each.words for each in self.boxes if place.mapRect(QRectF(*each.box)).contains(event.pos())]
            QToolTip.showText(event.globalPos(), tip("\n".join(under[:8])) if under else "", self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), BACKDROP)
            if self._frame.isEmpty():
                return
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            self._paint_key(painter)
            area, hidden = self._fit().mapRect(self._frame), self._thumbnails.hidden
            if self.image and not hidden:
                painter.drawImage(area, self.image)
            else:
                painter.fillRect(area, FRAME)
                painter.setPen(WORDS)
                below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(GAP, 0, -GAP, -GAP), below, "hidden" if self.image else self.words)
            painter.setClipRect(area.adjusted(-2, -2, 2, 2))
            place = self._to_frame * self._fit()
            for each in self.boxes:
                for pen in (QPen(QColor(0, 0, 0, 130), PENS[each.kind].widthF() + 1.5), PENS[each.kind]):
                    painter.setPen(pen)
                    painter.drawRect(place.mapRect(QRectF(*each.box)))
                painter.setPen(QPen(pen.color(), 2.5, c=Qt.PenCapStyle.RoundCap))
                for point in () if hidden else each.landmarks:
                    painter.drawPoint(place.map(QPointF(*point)))

    def _paint_key(self, painter: QPainter) -> None:
        metrics, left = self.fontMetrics(), 2.0 * GAP
        middle = self.height() - GAP - metrics.height() / 2
        for kind, pen in PENS.items():
            if kind != "Ignored" or any(each.kind == kind for each in self.boxes):
                painter.setPen(pen)
                painter.drawRect(QRectF(left, middle - 5, 12, 10))
                painter.setPen(WORDS)
                painter.drawText(QPointF(left + 18, middle + metrics.capHeight() / 2), kind)
                left += metrics.horizontalAdvance(kind) + 32

    def _fit(self) -> QTransform:
        """From the frame to the widget, above the key."""
        width, height = self.width() - 2 * GAP, self.height() - 3 * GAP - self.fontMetrics().height()
        frame = self._frame.size().expandedTo(QRectF(0, 0, 1, 1).size())
        scale = min(width / frame.width(), height / frame.height())
        left, top = GAP + (width - scale * frame.width()) / 2, GAP + (height - scale * frame.height()) / 2
        return QTransform(scale, 0, 0, scale, left, top)

    def _arrived(self, photo: tuple[QImage, Floats] | Failure) -> None:
        if isinstance(photo, Failure):
            self.words = printable(photo.reason)
        else:
            self.image, to_pixels = photo
            self._frame, self._to_frame = QRectF(self.image.rect()), QTransform(*to_pixels[:2].T.ravel().tolist())
        self.update()
