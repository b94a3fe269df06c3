"""Data health: the share of planted faults that it finds in a real folder, and what it says of the folder as it is."""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

import faceval_gui as fv
from benchmarks.common import check, finish, timed

COPIES = {
    "exact": None,
    "saved again": lambda photo: photo,
    "halved": lambda photo: photo.reduce(2),
    "doubled": lambda photo: photo.resize((2 * photo.width, 2 * photo.height)),
    "brightened": lambda photo: ImageEnhance.Brightness(photo).enhance(1.2),
    "grey": lambda photo: photo.convert("L"),
    "mirrored": ImageOps.mirror,
    "cropped": lambda photo: photo.crop(np.multiply(photo.size * 2, (0.08, 0.05, 0.94, 0.96)).round().tolist()),
}
EACH = 40  # of each kind of fault, in one round


def relabelled(faces, identities):
    return fv.Embeddings(faces.vectors, identities, faces.paths, details=faces.details)


def copies(root, faces, weights, random):
    """(kind, left out by default, reported) for each planted copy."""
    with tempfile.TemporaryDirectory() as scratch:
        kinds = {}
        for kind, rows in zip(COPIES, random.choice(len(faces), (len(COPIES), EACH), replace=False), strict=True):
            for path in faces.paths[rows]:
                kinds[name := f"{path} copy.jpg"] = kind
                (copy := Path(scratch, name)).parent.mkdir(exist_ok=True)
                if COPIES[kind]:
                    COPIES[kind](Image.open(root / path)).save(copy)
                else:
                    shutil.copy(root / path, copy)
        more = fv.embed(scratch, model=weights, cache=False)
    arrays = (np.concatenate([getattr(faces, key), getattr(more, key)]) for key in ("vectors", "identities", "paths"))
    both = fv.Embeddings(*arrays, details={"picture": np.vstack([each.details["picture"] for each in (faces, more)])})
    found = {photo: each.kind for each in fv.health(both) if "duplicate" in each.kind for photo in each.photos}
    return [(kind, found.get(name) == "duplicate", name in found) for name, kind in kinds.items()]


def swaps(faces, random):
    """(the person's photos, found), for photos swapped between people who have two or more."""
    names, sizes = np.unique(faces.identities, return_counts=True)
    people = random.choice(np.flatnonzero(sizes > 1), EACH, replace=False)
    rows = np.array([random.choice(np.flatnonzero(faces.identities == names[person])) for person in people])
    identities = faces.identities.copy()
    identities[rows] = identities[rows[np.arange(EACH) ^ 1]]
    wrong = [each for each in fv.health(relabelled(faces, identities)) if each.kind == "wrong_folder"]
    found = {photo for each in wrong for photo in each.photos}
    return [(sizes[person], faces.paths[row] in found) for person, row in zip(people, rows, strict=True)]


def splits(faces, random):
    """(the person's photos, found), for people with half of their photos put under a new name."""
    names, sizes = np.unique(faces.identities, return_counts=True)
    people, identities = random.choice(np.flatnonzero(sizes > 1), EACH, replace=False), faces.identities.astype(object)
    for person in people:
        rows = random.permutation(np.flatnonzero(faces.identities == names[person]))
        identities[rows[: len(rows) // 2]] = f"{names[person]} 2"
    kinds = "split_person", "look_alike"
    found = [set(each.people) for each in fv.health(relabelled(faces, identities)) if each.kind in kinds]
    return [(sizes[person], {names[person], f"{names[person]} 2"} in found) for person in people]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    faces, random = fv.embed(args.photos, model=args.weights), np.random.default_rng(args.seed)
    seconds, found = timed(lambda: fv.health(faces))
    print(f"As it is, in {seconds:.2f} s: {dict(Counter(each.kind for each in found))}")

    planted = copies(args.photos, faces, args.weights, random)
    for kind in COPIES:
        left_out, reported = np.mean([rest for own, *rest in planted if own == kind], axis=0)
        print(f"  {kind}: {left_out:.0%} left out by default, {reported:.0%} reported")
    check("duplicates found", np.mean([reported for *_, reported in planted]), least=0.9)
    for name, plant in (("swapped photos", swaps), ("split people", splits)):
        sizes, hits = np.array([each for _ in range(20) for each in plant(faces, random)]).T
        bands = {"2": sizes == 2, "3": sizes == 3, "4 or more": sizes > 3}
        print("  " + ", ".join(f"{hits[some].mean():.1%} with {words} photos" for words, some in bands.items()))
        check(f"{name} found", hits.mean(), least=0.9)
    finish()


if __name__ == "__main__":
    main()
