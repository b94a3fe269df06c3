"""Driving the real window with mouse and keyboard events."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 60_000


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.bench, self.session = qtbot, window, window.bench, window.bench.session
        self.failures = []
        self.session.failed.connect(lambda error: self.failures.append(str(error)))

    @property
    def panel(self):
        return self.window.workbench

    @property
    def curves(self):
        return self.panel.view("Curves")

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Until no job is running, or about to."""
        while True:
            self.until(lambda: not any(worker.busy for worker in self.session._workers))
            self.qtbot.wait(1)
            if not any(worker.busy for worker in self.session._workers):
                return

    def open(self, source):
        self.bench.commands.open(source)
        self.settle()

    def view(self, title):
        view = self.panel.show_view(title)
        self.settle()
        return view

    def click(self, widget, pos=None):
        self.qtbot.mouseClick(widget, LEFT, **({"pos": pos} if pos else {}))
        self.settle()

    def click_row(self, view, row=0):
        self.click(view.viewport(), view.visualRect(view.model().index(row, 0)).center())

    def menu(self, words):
        action = self.window.menus.actions[words]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def drag(self, plot, to, release=True):
        self.qtbot.mousePress(plot.viewport(), LEFT, pos=pixel(plot, plot.marker.pos().x()))
        self.qtbot.mouseMove(plot.viewport(), pixel(plot, to))
        if release:
            self.qtbot.mouseRelease(plot.viewport(), LEFT, pos=pixel(plot, to))
            self.settle()

    def type(self, field, text):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def pick(self, box, text):
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())
        self.settle()


def pixel(plot, x):
    return plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, np.mean(plot.viewRange()[1]))))


def pixels(widget, *area):
    image = widget.grab(*area).toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).copy()


def painted(plot, colour):
    """How many pixels inside the axes have this colour."""
    area = plot.mapFromScene(plot.getViewBox().sceneBoundingRect()).boundingRect()
    return int((pixels(plot, area) == QColor(colour).rgb()).sum())


def cells(table):
    model = table.model()
    return [[model.index(r, c).data().strip() for c in range(model.columnCount())] for r in range(model.rowCount())]
