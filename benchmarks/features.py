"""Each feature through the API, the command line and the window, at three sizes. It needs a display.

The API and the window are timed from data that is already evaluated. A command is timed from start to finish.
"""

import argparse
import os
import sys
import tempfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

import faceval_gui as fv
from benchmarks.common import check, command, finish, peak_mb, race, timed
from benchmarks.inputs import grown
from benchmarks.window import wait_until_ready
from faceval_gui.cli import tune_collector
from faceval_gui.gui.app import open_window
from faceval_gui.workflows.embed import ModelOptions

SIZES = (500, 5_000, 50_000)
QUICK = 0.05  # seconds or tens of MB below which growth is only noise


def features(faces, folder, window):
    """By name: the power of the size that its job grows with, then its API call, command and action in the window."""
    path, second, groups, project, pdf = (folder / name for name in ("a.npz", "b.npz", "g.csv", "p.faceval", "r.pdf"))
    noise = np.random.default_rng(0).standard_normal(faces.vectors.shape, np.float32) / 100
    faces.save(path), (other := fv.Embeddings(faces.vectors + noise, faces.identities, faces.paths)).save(second)
    groups.write_text("identity,site\n" + "".join(f"{n},{zlib.crc32(n.encode()) % 4}\n" for n in set(faces.identities)))
    evaluation, whole = fv.evaluate(faces), fv.Project((fv.System(faces),))
    calibration, grouped = evaluation.calibrate(), fv.evaluate(faces, groups=groups)
    bench, session, show = window.bench, window.bench.session, window.workbench.show_view

    def tab(title, before=lambda: None):
        return lambda: (before(), show(title))

    def fit():
        show("Gate").fit.click()

    return {
        "Open and evaluate": (2, partial(fv.evaluate, path), ["evaluate", path], partial(bench.opener.open, path)),
        "Calibration": (
            1,
            partial(evaluation.calibrate, fmr=2e-4),
            ["evaluate", path, "--fmr", 2e-4],
            partial(session.set_target, fv.Target(fmr=2e-4)),
        ),
        "Intervals": (2, partial(fv.intervals, evaluation), ["evaluate", path, "--measures"], tab("Measures")),
        "Cross-validation": (
            2,
            partial(fv.cross_validate, calibration),
            ["evaluate", path, "--folds", 5],
            tab("New people"),
        ),
        "1:N": (2, partial(fv.identify, calibration), ["evaluate", path, "--one-to-many"], tab("1:N")),
        "Data health": (2, partial(fv.health, faces), ["health", path], tab("Health")),
        "Report": (
            2,
            partial(fv.export_report, calibration, pdf),
            ["evaluate", path, "--report", pdf],
            partial(session.export, fv.export_report, pdf),
        ),
        "Project save": (
            1,
            partial(fv.save_project, whole, project),
            ["evaluate", path, "--save", project],
            partial(bench.document.save, project),
        ),
        "Project open": (
            1,
            partial(fv.load_project, project),
            ["evaluate", project],
            partial(bench.opener.open, project),
        ),
        "Groups": (
            2,
            lambda: fv.fairness(grouped.calibrate()),
            ["evaluate", path, "--groups", groups],
            tab("Groups", partial(bench.opener.use_groups, groups, None)),
        ),
        "Comparison": (
            2,
            partial(fv.compare, faces, other),
            ["compare", path, second],
            tab("Compare", partial(bench.opener.add_system, second)),
        ),
        "Rejection": (1, partial(fv.fit_gate, faces), ["evaluate", path, "--gate"], fit),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embeddings", type=Path, help="from faceval embed")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    args = parser.parse_args()
    faces, before = fv.Embeddings.load(args.embeddings), {}
    print(f"Command start-up: {race(partial(command, '--version'), rounds=3)[0]:.2f} s")
    tune_collector()
    QApplication([])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FACEVAL_CACHE=scratch, FACEVAL_CONFIG=scratch)
        window = open_window("sample", None, ModelOptions(cache=False))
        wait_until_ready(window)
        window.bench.session.failed.connect(lambda error: (print(error), sys.stdout.flush(), os._exit(2)))
        for size in args.sizes:
            print(f"\n{size:,} embeddings")
            print(f"{'':20}{'API s':>9}{'MB':>7}{'command s':>11}{'MB':>7}{'window s':>10}{'stall s':>9}")
            for name, (power, call, words, action) in features(grown(faces, size, True), Path(scratch), window).items():
                wait_until_ready(window, partial(window.workbench.show_view, "Curves"))
                seconds, memory, (run, resident) = timed(call)[0], peak_mb(call), command(*words)
                gaps = wait_until_ready(window, action)
                print(
                    f"{name:20}{seconds:9.3f}{memory:7.0f}{run:11.2f}{resident:7.0f}{gaps.sum():10.2f}{gaps.max():9.2f}"
                )
                before.setdefault(name, []).append((size, power, max(seconds, QUICK), max(memory, 200 * QUICK)))
        window.bench.close()
    for name, (*_, usual, large) in before.items() if len(args.sizes) > 1 else ():
        more = large[0] / usual[0]
        check(f"{name}, growth in time over its job's", large[2] / usual[2] / more ** large[1], most=1.5)
        check(f"{name}, growth in memory over the data's", large[3] / usual[3] / more, most=1.5)
    finish()


if __name__ == "__main__":
    main()
