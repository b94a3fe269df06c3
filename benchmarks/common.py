"""Timing, and checking figures against their targets."""

import os
import platform
import statistics
import subprocess
import sys
import time
import tracemalloc

from faceval_gui.core.threads import cores

_missed = []


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def race(*works, rounds=7):
    """Each one's median seconds. They take turns, so that a noisy machine slows them alike."""
    times = [[] for _ in works]
    for _ in range(rounds + 1):
        for work, own in zip(works, times, strict=True):
            time.sleep(0.2)  # lets the last one's BLAS threads stop spinning
            own.append(timed(work)[0])
    return [statistics.median(own[1:]) for own in times]


def peak_mb(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def command(*arguments):
    subprocess.run([sys.executable, "-m", "faceval_gui", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def check(name, value, *, least=None, most=None):
    passed = (least is None or value >= least) and (most is None or value <= most)
    goal = f"at least {least:g}" if most is None else f"at most {most:g}"
    print(f"{'ok    ' if passed else 'MISSED'} {name}: {value:.4g} ({goal})", flush=True)
    if not passed:
        _missed.append(name)


def finish():
    kernel = os.environ.get("OPENBLAS_CORETYPE")
    print(f"{platform.machine()}, {cores()} cores" + (f", OpenBLAS held to {kernel} kernels" if kernel else ""))
    sys.exit(f"Missed: {'; '.join(_missed)}" if _missed else 0)
