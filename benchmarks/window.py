"""The window: launching, dragging, and how long it stalls while it reads a folder. It needs a display."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.common import check, finish, race, timed
from faceval_gui.cli import tune_collector
from faceval_gui.gui.app import open_window
from faceval_gui.workflows.embed import ModelOptions

BARE = """
import os, pyqtgraph as pg
app = pg.mkQApp(); plot = pg.plot([1, 2]); app.processEvents(); plot.repaint(); os._exit(0)
"""
OURS = """
import os
from faceval_gui.cli import main
from faceval_gui.gui.window import MainWindow
MainWindow._enable_actions = lambda window: window.session.can_export and (window.repaint(), os._exit(0))
main([])
"""


def wait_until_ready(window):
    """The gaps between ticks of a 5 ms timer."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if not window.session.loader.busy and window.session.can_export:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return np.diff(ticks)


def drag_ms(window):
    """The median time from a mouse move to a repainted window."""
    area, times = window.errors.viewport(), []
    points = [QPoint(int(x), area.height() // 2) for x in np.linspace(0.3, 0.9, 200) * area.width()]

    def move(point):
        QTest.mouseMove(area, point)
        for _ in range(3):  # a plot's repaint is queued by its scene's queued update
            QApplication.processEvents()

    QTest.mousePress(area, Qt.MouseButton.LeftButton, pos=points[0])
    for point in points:
        times.append(timed(partial(move, point))[0])
    QTest.mouseRelease(area, Qt.MouseButton.LeftButton, pos=points[-1])
    return 1000 * np.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("weights", type=Path)
    args = parser.parse_args()

    launches = [lambda code=code: subprocess.run([sys.executable, "-c", code], check=True) for code in (OURS, BARE)]
    ours, bare = race(*launches, rounds=5)
    print(f"Launch to a drawn sample: {ours:.2f} s; a bare pyqtgraph window: {bare:.2f} s")
    check("launch, times the bare window's", ours / bare, most=2.5)

    tune_collector()
    app = QApplication([])
    app.setStyle("Fusion")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVAL_CACHE"] = scratch
        window = open_window("sample", None, ModelOptions(args.weights))
        window.session.failed.connect(lambda error: (print(error), os._exit(2)))
        wait_until_ready(window)
        for run in ("first", "cached"):
            window.session.open(args.photos)
            gaps = wait_until_ready(window)
            rate = window.session.evaluation.provenance.photos / gaps.sum()
            print(f"Folder to verdict, {run} run: {gaps.sum():.1f} s, {rate:,.0f} photos/s", end="; ")
            print(f"stalls: longest {gaps.max() * 1000:.0f} ms, {np.count_nonzero(gaps > 0.1)} over 100 ms")

        drags = []
        for count in (142, 13_233):
            random, people = np.random.default_rng(0), np.arange(count) // 4
            vectors = random.normal(size=(count, 64)) + 1.3 * random.normal(size=(count, 64))[people]
            np.savez(path := Path(scratch) / f"{count}.npz", embeddings=vectors, identities=people)
            window.session.open(path)
            wait_until_ready(window)
            drags.append(drag_ms(window))
            print(f"Dragging over {count * (count - 1) // 2:,} pairs: {drags[-1]:.1f} ms a move")
        check("dragging, large over small", drags[1] / drags[0], most=1.5)
        window.close()
    finish()


if __name__ == "__main__":
    main()
