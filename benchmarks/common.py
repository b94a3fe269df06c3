"""Timing, and checking figures against their targets."""

import os
import platform
import re
import statistics
import subprocess
import sys
import time
import tracemalloc

from faceval_gui.core.threads import cores

# Linux's own count, since the one that `wait4` gives starts from the parent's size.
MEASURED = """
import atexit, pathlib, sys
from faceval_gui.cli import main
status = pathlib.Path("/proc/self/status")
atexit.register(lambda: status.exists() and sys.stderr.write(status.read_text()))
main()
"""

_missed = []


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def race(*works, rounds=7, warm=True):
    """Each one's median seconds. After a round to `warm` up they take turns, so that noise slows them alike."""
    times = [[] for _ in works]
    for _ in range(rounds + warm):
        for work, own in zip(works, times, strict=True):
            time.sleep(0.2)  # lets the last one's BLAS threads stop spinning
            own.append(timed(work)[0])
    return [statistics.median(own[warm:]) for own in times]


def peak_mb(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def command(*arguments):
    """Its seconds, and its peak resident MB."""
    words = [sys.executable, "-c", MEASURED, *map(str, arguments)]
    seconds, run = timed(lambda: subprocess.run(words, capture_output=True, text=True, check=False))
    if run.returncode:
        sys.exit(run.stderr)
    peak = re.search(r"VmHWM:\s*(\d+)", run.stderr)
    return seconds, int(peak[1]) / 1000 if peak else float("nan")


def check(name, value, *, least=None, most=None, aim=None):
    passed = (least is None or value >= least) and (most is None or value <= most)
    goal = f"at least {least:g}" if most is None else f"at most {most:g}"
    goal += "" if aim is None else f"; the aim is {aim:g}"
    print(f"{'ok    ' if passed else 'MISSED'} {name}: {value:.4g} ({goal})", flush=True)
    if not passed:
        _missed.append(name)


def finish():
    kernel = os.environ.get("OPENBLAS_CORETYPE")
    print(f"{platform.machine()}, {cores()} cores" + (f", OpenBLAS held to {kernel} kernels" if kernel else ""))
    sys.exit(f"Missed: {'; '.join(_missed)}" if _missed else 0)
