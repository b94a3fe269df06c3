"""The window: launching, dragging, and how long it stalls while it reads a folder. It needs a display."""

import argparse
import compileall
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

import faceval_gui as fv
from benchmarks.common import check, finish, race, timed
from faceval_gui.cli import tune_collector
from faceval_gui.gui.app import open_window
from faceval_gui.gui.workbench import VIEWS
from faceval_gui.workflows.embed import ModelOptions

BARE = """
import os, pyqtgraph as pg
app = pg.mkQApp(); plot = pg.plot([1, 2]); app.processEvents(); plot.repaint(); os._exit(0)
"""
OURS = """
import os
from faceval_gui.cli import main, tune_collector
tune_collector()
from faceval_gui.gui.workbench import Workbench
Workbench._enable_exports = lambda view: view._session.can_export and (view.window().repaint(), os._exit(0))
main(["sample"])
"""


def wait_until_ready(window, action=lambda: None):
    """The gaps between ticks of a 5 ms timer, from an action until every job has ended."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=5), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) > 3 and not any(worker.busy for worker in window.bench.session._workers):
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    return np.diff(ticks)


def drag_ms(plot):
    """The median time from a mouse move to a repainted window."""
    area, times = plot.viewport(), []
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
    parser.add_argument("--cache", help="a cache folder to use, in place of an empty one")
    args = parser.parse_args()

    compileall.compile_dir(Path(fv.__file__).parent, quiet=1)  # as pip does, and has done for the bare window
    launches = [lambda code=code: subprocess.run([sys.executable, "-c", code], check=True) for code in (OURS, BARE)]
    ours, bare = race(*launches, rounds=5)
    print(f"Launch to a drawn sample: {ours:.2f} s; a bare pyqtgraph window: {bare:.2f} s")
    check("launch, times the bare window's", ours / bare, most=2.5, aim=1.5)

    tune_collector()
    QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FACEVAL_CACHE=args.cache or scratch, FACEVAL_CONFIG=scratch)
        window = open_window("sample", None, ModelOptions(args.weights))
        bench, session = window.bench, window.bench.session
        session.failed.connect(lambda error: (print(error), os._exit(2)))
        wait_until_ready(window)
        for run in ("first", "cached"):
            gaps = wait_until_ready(window, partial(bench.opener.open, args.photos))
            rate = session.evaluation.provenance.photos / gaps.sum()
            print(
                f"Folder to verdict, bands and findings, {run} run: {gaps.sum():.1f} s, {rate:,.0f} photos/s", end="; "
            )
            print(f"stalls: longest {gaps.max() * 1000:.0f} ms, {np.count_nonzero(gaps > 0.1)} over 100 ms")

        faces = session.project.system.data
        actions = {f"Showing {title}": partial(window.workbench.show_view, title) for title in reversed(VIEWS)}
        actions["An edit"] = partial(session.edit, fv.Edit("exclude", faces.paths[0]))
        actions["Saving"] = partial(bench.document.save, project := Path(scratch) / "project.faceval")
        actions["Reopening"] = partial(bench.opener.open, project)
        for name in ("policy", "report"):
            actions[f"Exporting a {name}"] = partial(
                session.export, getattr(fv, f"export_{name}"), Path(scratch) / name
            )
        for name, action in actions.items():
            gaps = wait_until_ready(window, action)
            print(f"{name}: {gaps.sum():.2f} s until all has followed; longest stall {gaps.max() * 1000:.0f} ms")

        drags = {"Curves": [], "Errors": []}
        for count in (142, 13_233):
            # Made-up vectors, under the real photos' names, so that the gallery has faces to show.
            random, people, rows = np.random.default_rng(0), np.arange(count) // 4, np.arange(count) % len(faces)
            vectors = random.normal(size=(count, 64)) + 1.3 * random.normal(size=(count, 64))[people]
            paths = ["./" * (row // len(faces)) + faces.paths[row % len(faces)] for row in range(count)]
            made_up = fv.Embeddings(vectors, people, paths, details={"box": faces.details["box"][rows]})
            wait_until_ready(window, partial(bench.opener.open, fv.Project((fv.System(made_up, args.photos),))))
            for title, times in drags.items():
                view = window.workbench.show_view(title)
                wait_until_ready(window)
                times.append(drag_ms(view.plots[1] if title == "Curves" else view.plot))
                wait_until_ready(window)
                print(f"Dragging over {count * (count - 1) // 2:,} pairs, in {title}: {times[-1]:.1f} ms a move")
        for title, (small, large) in drags.items():
            check(f"dragging in {title}, large over small", large / small, most=1.5)
        bench.close()
    finish()


if __name__ == "__main__":
    main()
