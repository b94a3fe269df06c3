"""Very many embeddings, long folders, and more cores. It runs on Linux."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import faceval_gui as fv
from benchmarks.common import check, command, finish, race, timed
from benchmarks.inputs import few_people, grown
from faceval_gui.core.face import FACE
from faceval_gui.core.threads import cores


def bare_product(vectors, side=4096):
    """Each pair once, on every core, with nothing kept."""
    out = np.empty((side, side), np.float32)
    for row in range(0, len(vectors), side):
        for column in range(row, len(vectors), side):
            rows, columns = vectors[row : row + side], vectors[column : column + side]
            np.matmul(rows, columns.T, out=out[: len(rows), : len(columns)])


def verdict(faces):
    return fv.evaluate(faces, device="cpu").calibrate(fmr=1e-4).verdict


def many_embeddings(faces, scratch):
    (many := grown(faces, 100_000)).save(path := scratch / "many.npz")
    ours, bare = race(partial(verdict, many), partial(bare_product, many.vectors), rounds=1, warm=False)
    seconds, memory = command("evaluate", path, "--device", "cpu")
    print(f"100,000 embeddings: {ours:.1f} s, and {seconds:.1f} s on the command line; the bare product {bare:.1f} s")
    check("100,000 embeddings, times the bare product's", ours / bare, most=1.5)
    check("100,000 embeddings, resident MB", memory, most=2000)
    for people, photos in ((10, 300), (10, 3000)):
        few = few_people(people, photos)
        ours, bare = race(partial(verdict, few), partial(bare_product, few.vectors), rounds=1, warm=False)
        print(f"{people} people with {photos:,} photos each: {ours:.2f} s; the bare product {bare:.2f} s")


def folder_of(faces, photos, count, root):
    for path in faces.paths[:count]:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).symlink_to((photos / path).absolute())
    return root


def long_folders(faces, photos, weights, scratch):
    options = "-o", scratch / "out.npz", "--model", weights, "--device", "cpu"
    os.environ["FACEVAL_CACHE"] = str(scratch / "cache")
    counts = len(faces) // 10, len(faces)
    short, long = (folder_of(faces, photos, count, scratch / str(count)) for count in counts)
    everywhere, small = command("embed", short, *options, "--no-cache")
    (first, large), (again, _) = (command("embed", long, *options) for _ in range(2))
    results = (counts[1] - counts[0]) * FACE.itemsize / 1e6
    print(
        f"Resident MB: {small:.0f} for {counts[0]:,} photos, {large:.0f} for {counts[1]:,}; results {results:.0f} more"
    )
    check(
        "growth beyond the results, as a share of the smaller run's memory", (large - small - results) / small, most=0.1
    )
    check("reopening from the cache on the command line, share of the first run", again / first, most=0.05)

    if cores() > 1:
        some, allowed = grown(faces, 20_000), os.sched_getaffinity(0)
        pairs = timed(partial(verdict, some))[0]
        os.sched_setaffinity(0, {min(allowed)})
        alone, pairs_alone = command("embed", short, *options, "--no-cache")[0], timed(partial(verdict, some))[0]
        os.sched_setaffinity(0, allowed)
        check(f"embedding, times as fast on {cores()} cores as on one", alone / everywhere, least=1.3)
        check(f"all pairs, times as fast on {cores()} cores as on one", pairs_alone / pairs, least=1.3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("embeddings", "photos", "weights"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    faces = fv.Embeddings.load(args.embeddings)
    with tempfile.TemporaryDirectory() as scratch:
        many_embeddings(faces, Path(scratch))
        long_folders(faces, args.photos, args.weights, Path(scratch))
    finish()


if __name__ == "__main__":
    main()
