"""The camera's picture with the tracked face, over the decision in large letters."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from faceval_gui.core.words import printable
from faceval_gui.gui.state.camera import Camera
from faceval_gui.gui.state.thumbnails import Thumbnails
from faceval_gui.outputs.text import NO_SPOOF_CHECK, STATES

LOOKS = {  # the same in both themes, with a sign for those who do not see the colour
    "accept": ("#00795a", "\u2713"),
    "reject": ("#b8420a", "\u2715"),
    "cannot_judge": ("#4a5361", "?"),
}
COACHING = "#0068a3"
Align = Qt.AlignmentFlag


class Stage(QWidget):
    def __init__(self, camera: Camera, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._camera, self._thumbnails = camera, thumbnails
        self.setMinimumSize(320, 240)
        self.setAccessibleName("Live decision")
        camera.seen.connect(self._refresh)
        thumbnails.changed.connect(self.update)

    @property
    def words(self) -> tuple[str, str]:
        moment, capture = self._camera.moment, self._camera.capture
        if capture and moment.coaching:
            return f"{'Saving photos of' if capture.folder else 'Enrolling'} {capture.name}", moment.coaching
        return f"{LOOKS[moment.reading.state][1]} {STATES[moment.reading.state]}", moment.reading.reason

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.isWindow() and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        moment, unit = self._camera.moment, max(13.0, self.height() / 30)
        colour = QColor(COACHING if self._camera.capture and moment.coaching else LOOKS[moment.reading.state][0])
        picture = QRectF(0, 0, self.width(), self.height() - 5.2 * unit)
        with QPainter(self) as painter:

            def write(top: float, height: float, size: float, words: str, how: Align = Align.AlignCenter) -> None:
                (font := QFont(self.font())).setPixelSize(round(size * unit))
                font.setBold(size > 1.5)
                painter.setFont(font)
                area = QRectF(unit / 2, top, self.width() - unit, height * unit)
                painter.drawText(area, how.value | Qt.TextFlag.TextWordWrap.value, printable(words))

            painter.fillRect(self.rect(), QColor("#101216"))
            self._paint_frame(painter, picture, colour)
            painter.fillRect(QRectF(0, picture.bottom(), self.width(), 5.2 * unit), colour)
            painter.setPen(QColor("white"))
            write(picture.bottom(), 2.6, 2, self.words[0])
            write(
                picture.bottom() + 2.6 * unit,
                2.6,
                1.05 if len(self.words[1]) > 40 else 1.4,
                self.words[1],
                Align.AlignHCenter,
            )
            if moment.frame:
                painter.fillRect(QRectF(0, 0, self.width(), 1.5 * unit), QColor(0, 0, 0, 120))
                speed = f"{moment.rate:.0f} frames/s, {moment.latency * 1000:.0f} ms"
                write(0, 1.5, 0.9, speed, Align.AlignRight | Align.AlignVCenter)
                if self.isWindow():
                    write(0, 1.5, 0.6, f"{NO_SPOOF_CHECK} Esc goes back.", Align.AlignLeft | Align.AlignVCenter)

    def _paint_frame(self, painter: QPainter, area: QRectF, colour: QColor) -> None:
        moment, source = self._camera.moment, self._camera.source
        if not moment.frame:
            return
        height, width, _ = (pixels := moment.frame.pixels).shape
        scale = min(area.width() / width, area.height() / height)
        painter.save()
        painter.translate(area.center())
        painter.scale(-scale if source and isinstance(source.where, int) else scale, scale)  # a camera is a mirror
        painter.translate(-width / 2, -height / 2)
        if not self._thumbnails.hidden:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not self.isWindow())
            painter.drawImage(0, 0, QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888))
        if moment.box is not None:
            left, top, right, bottom = moment.box.tolist()
            painter.setPen(QPen(colour.lighter(160), 3 / scale))
            painter.drawRect(QRectF(left, top, right - left, bottom - top))
        painter.restore()

    def _refresh(self) -> None:
        self.setAccessibleDescription(": ".join(self.words))
        self.update()
