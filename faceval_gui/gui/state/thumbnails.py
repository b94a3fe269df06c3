"""Faces for the views. They are read in the background, held in memory only, and hidden by one switch."""

from collections import OrderedDict

from PySide6.QtCore import QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from faceval_gui.core.face import Failure
from faceval_gui.gui import theme
from faceval_gui.gui.state.preferences import Preferences
from faceval_gui.gui.state.session import Session
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.workflows.album import Album, Photo

SIDE = 192  # pixels kept: twice what is shown, for dense screens
MOST_KEPT = 800
AT_ONCE = 12


def image_of(photo: Photo) -> QImage:
    height, width, _ = photo.pixels.shape
    return QImage(photo.pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


class Thumbnails(QObject):
    """A view asks as it paints and repaints on `changed`, so only what is on screen is ever read."""

    changed = Signal()

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session)
        self._session, self._preferences, self.worker = session, preferences, session.new_worker()
        self.album: Album | None = None
        self.missing = False  # the photos' folder is not known, or no longer there
        self._kept: OrderedDict[str, QImage | None] = OrderedDict()
        self._wanted: dict[str, None] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._fetch)
        self.worker.failed.connect(session.failed)
        session.project_changed.connect(self._follow)
        preferences.changed.connect(self._preferred)

    @property
    def hidden(self) -> bool:
        return self._preferences.hide_faces

    def paint(self, painter: QPainter, area: QRect, name: str) -> None:
        painter.fillRect(area, theme.colour(theme.Role.Window))
        words = "hidden" if self.hidden else "no photo"
        if self.album and not self.hidden:
            if name not in self._kept:
                self._wanted[name] = None
                self._timer.start()
                return
            self._kept.move_to_end(name)
            if image := self._kept[name]:
                fitted = QRect(area.topLeft(), image.size().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
                fitted.moveCenter(area.center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(fitted, image)
                return
        painter.setPen(theme.colour(theme.MUTED))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, words)

    def _preferred(self, key: str) -> None:
        if key == "hide_faces":
            self.changed.emit()

    def _follow(self) -> None:
        system = self._session.project.system
        faces = system.data if isinstance(system.data, Embeddings) and system.data.paths is not None else None
        album, missing = (
            Album(faces, system.photos) if faces and system.photos else None,
            bool(faces and not system.photos),
        )
        if album != self.album or (not album and missing != self.missing):
            if not (album and self.album and album.root == self.album.root and not self._session.complete):
                self._kept.clear()  # but not each time that more of the same folder has been read
            self.worker.abandon()
            self.album, self.missing = album, missing
            self.changed.emit()

    def _fetch(self) -> None:
        if self.worker.busy or not (album := self.album):
            return
        names, self._wanted = list(self._wanted)[:AT_ONCE], {}

        def read(name: str) -> QImage | None:
            face, smooth = album.face(name, SIDE // 2), Qt.TransformationMode.SmoothTransformation
            if isinstance(face, Failure):
                return None
            return image_of(face).scaled(SIDE, SIDE, Qt.AspectRatioMode.KeepAspectRatio, smooth)

        def work(_: object) -> tuple[dict[str, QImage | None], bool]:
            images = {name: read(name) for name in names}
            return images, not (any(images.values()) or album.is_there)

        self.worker.start(work, lambda found: self._arrived(*found))

    def _arrived(self, images: dict[str, QImage | None], missing: bool) -> None:
        self._kept.update(images)
        self.missing = missing
        self._wanted = {}
        while len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        self.changed.emit()
