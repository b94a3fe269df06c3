"""Kills FaceVal at random moments as it embeds, saves and exports, and runs two instances at once.

python -m benchmarks.faults PHOTOS WEIGHTS [--kills 100] [--people 12] [--seed 0]
"""

import argparse
import itertools
import multiprocessing
import os
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
from pypdf import PdfReader

import faceval_gui as fv
from benchmarks.common import check, finish
from faceval_gui.core.files import PARTS, cache_folder
from faceval_gui.sources.folders import identity, list_photos
from faceval_gui.vision.cache import count_cached
from faceval_gui.workflows import embed as embedding

BATCH = 4  # small, so that a few photos give many commits to die among
PHOTOS_EACH = 4
# Children are forked from a process that has imported torch, or most kills would land in that import.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["faceval_gui.vision.embedder", "faceval_gui.outputs.report", "matplotlib.figure"])


def embed(tell, work, weights, output="faces.npz"):
    """It tells how many photos are done, and lastly how many of them reached the network."""
    from faceval_gui.vision.embedder import Embedder

    fresh, real, embedding.BATCH = [], Embedder.embed, BATCH
    Embedder.embed = lambda self, files, *rest: fresh.extend(files) or real(self, files, *rest)
    tell(0)
    faces = fv.embed(work / "photos", model=weights, device="cpu", progress=fv.Progress(lambda now: tell(now.done)))
    faces.save(work / output)
    tell(len(fresh))


def save(tell, work):
    """Each version of the project has its number as its threshold."""
    project = fv.load_project(work / "door.faceval")
    for version in itertools.count(int(project.system.threshold) + 1):
        tell(version - 1)
        fv.save_project(project.with_system(threshold=version), work / "door.faceval")


def export(tell, work, with_report, times=None):
    result = fv.evaluate(work / "reference.npz").calibrate(fmr=0.05)
    for count in itertools.islice(itertools.count(), times):
        tell(count)
        fv.export_policy(result, work / "policy.json", acknowledge=True)
        fv.export_curve(result, work / "curve.csv")
        if with_report:
            fv.export_report(result, work / "report.pdf")


def _child(step, pipe, work, *arguments):
    os.environ["FACEVAL_CACHE"] = str(work / "cache")
    step(pipe.send, work, *arguments)


def start(step, *arguments):
    ours, theirs = PROCESSES.Pipe(duplex=False)
    (process := PROCESSES.Process(target=_child, args=(step, theirs, *arguments))).start()
    theirs.close()
    return process, ours


def run(step, *arguments, kill_after=None):
    """(The last thing that it told, its exit code, its seconds). The clock starts when it first tells."""
    process, pipe = start(step, *arguments)
    told, started = pipe.recv(), time.perf_counter()
    if kill_after is not None:
        process.join(kill_after)
        process.kill()
    with suppress(EOFError):
        while True:
            told = pipe.recv()
    process.join()
    return told, process.exitcode, time.perf_counter() - started


def same(faces, reference):
    """Batches differ from run to run, and move the last digits."""
    return np.array_equal(faces.paths, reference.paths) and np.allclose(faces.vectors, reference.vectors, atol=1e-4)


def kill_embedding(work, weights, reference, delay, counts):
    shutil.rmtree(cache_folder(), ignore_errors=True)
    done, code, _ = run(embed, work, weights, kill_after=delay)
    if code != -signal.SIGKILL:
        return None  # it finished first
    whole, total = same(fv.Embeddings.load(work / "faces.npz"), reference), len(reference) + len(reference.skipped)
    cached = count_cached()
    fresh, code, _ = run(embed, work, weights)
    counts["embedding, with some photos done"] += 0 < cached < total
    resumed = code == 0 and fresh == total - cached and same(fv.Embeddings.load(work / "faces.npz"), reference)
    return whole and cached >= done, resumed


def kill_saving(work, weights, reference, delay, counts):
    version, code, _ = run(save, work, kill_after=delay)
    counts["saving, within a write"] += any(part.stat().st_size for part in work.glob(PARTS))
    project = fv.load_project(work / "door.faceval")
    whole = project.system.threshold in (version, version + 1) and same(project.system.data, reference)
    return whole, code == -signal.SIGKILL and fv.evaluate(project).provenance.photos == len(reference)


def kill_exporting(work, weights, reference, delay, counts):
    curve, pages = (work / "curve.csv").read_bytes(), len(PdfReader(work / "report.pdf", strict=True).pages)
    threshold = fv.Verifier(work / "policy.json").policy.threshold
    # Drawing the report takes so long that, with it, hardly a kill would land in a write.
    code = run(export, work, counts["exporting"] % 2, kill_after=delay)[1]
    counts["exporting, within a write"] += any(part.stat().st_size for part in work.glob(PARTS))
    whole = (work / "curve.csv").read_bytes() == curve and fv.Verifier(
        work / "policy.json"
    ).policy.threshold == threshold
    whole &= len(PdfReader(work / "report.pdf", strict=True).pages) == pages
    return whole, code == -signal.SIGKILL and run(export, work, False, 1)[1] == 0


def two_at_once(work, weights, reference):
    shutil.rmtree(cache_folder(), ignore_errors=True)
    both = [start(embed, work, weights) for _ in range(2)]  # to one cache and one file
    for process, _ in both:
        process.join()
    whole = not any(process.exitcode for process, _ in both) and same(fv.Embeddings.load(work / "faces.npz"), reference)
    return whole and run(embed, work, weights)[:2] == (0, 0)


def copy_some(root, people, to):
    paths = list_photos(root, fv.Progress()).paths
    groups = (list(own)[:PHOTOS_EACH] for _, own in itertools.groupby(paths, identity))
    for own in itertools.islice((own for own in groups if len(own) == PHOTOS_EACH), people):
        for path in own:
            (to / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / path, to / path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("weights", type=Path)
    for name, default in (("kills", 100), ("people", 12), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given, counts = parser.parse_args(), Counter()
    rng, lost, stuck, strays = random.Random(given.seed), 0, 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FACEVAL_CACHE"] = str((work := Path(scratch)) / "cache")
        copy_some(given.photos, given.people, work / "photos")
        seconds = run(embed, work, given.weights, "reference.npz")[2]
        (reference := fv.Embeddings.load(work / "reference.npz")).save(work / "faces.npz")
        fv.save_project(fv.Project((fv.System(reference, threshold=0),)), work / "door.faceval")
        steps = [
            ("embedding", kill_embedding, seconds),
            ("saving", kill_saving, 0.2),
            ("exporting", kill_exporting, run(export, work, True, 1)[2]),
        ]
        for name, step, longest in itertools.islice(itertools.cycle(steps), given.kills):
            while not (outcome := step(work, given.weights, reference, rng.uniform(0, longest), counts)):
                pass
            counts[name] += 1
            lost, stuck = lost + (not outcome[0]), stuck + (not outcome[1])
            strays += any(part.stat().st_size for part in work.glob(PARTS))
        print(
            f"{len(reference)} photos. Kills: {'; '.join(f'{key}: {count}' for key, count in sorted(counts.items()))}"
        )
        check("Kills that lost or damaged something saved", lost, most=0)
        check("Kills after which the next run did not resume", stuck, most=0)
        check("Kills whose half-written file outlasted the next run", strays, most=0)
        failed = sum(not two_at_once(work, given.weights, reference) for _ in range(10))
        check("Of 10 runs of two instances at once, failed", failed, most=0)
    finish()


if __name__ == "__main__":
    main()
