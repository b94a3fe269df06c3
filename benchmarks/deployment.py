"""After export: the monitor's false alarms and catches, and the snippet's FMR, on real photos."""

import argparse
import os
import runpy
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

import faceval_gui as fv
from benchmarks.common import check, finish
from benchmarks.rejection import some
from faceval_gui.stats.policy import Policy

HARMS = {
    "blurred": lambda photo: photo.filter(ImageFilter.GaussianBlur(1.7)),
    "more blurred": lambda photo: photo.filter(ImageFilter.GaussianBlur(2.1)),
    "more darkened": lambda photo: ImageEnhance.Brightness(photo).enhance(0.135),
    "darkened": lambda photo: ImageEnhance.Brightness(photo).enhance(0.17),
}


def harmed(root, paths, harm, weights):
    with tempfile.TemporaryDirectory() as scratch:
        for path in paths:
            Path(scratch, path).parent.mkdir(exist_ok=True)
            harm(Image.open(root / path)).save(Path(scratch, path), quality=95)
        return fv.embed(scratch, model=weights)


def of(faces, names):
    chosen = some(faces, np.flatnonzero(np.isin(faces.identities, names)))
    chosen.skipped = tuple(file for file in faces.skipped if file.path.partition("/")[0] in names)
    return chosen


def monitoring(args, faces):
    names, sizes = np.unique(faces.identities, return_counts=True)
    random, names = np.random.default_rng(0), names[sizes > 1]
    pool = random.choice(names, 300, replace=False)
    rows = np.concatenate([np.flatnonzero(faces.identities == name)[:6] for name in pool])
    worse = {name: harmed(args.photos, faces.paths[rows], harm, args.weights) for name, harm in HARMS.items()}
    threshold = fv.evaluate(faces).calibrate(fmr=1e-3).threshold
    for name, each in {"as they are": some(faces, rows), **worse}.items():
        print(f"FNMR of the new people's photos, {name}: {fv.evaluate(each).at(threshold).fnmr:.1%}")
    for calibrated, new in ((400, 30), (400, 150), (100, 100)):
        alerts = {name: [] for name in ("unchanged", *worse)}
        for _ in range(args.draws):
            newcomers = random.choice(pool, new, replace=False)
            own = random.choice(np.setdiff1d(names, newcomers), calibrated, replace=False)
            policy = Policy.of(fv.evaluate(of(faces, own)).calibrate(fmr=1e-3))
            for name, source in {"unchanged": faces, **worse}.items():
                alerts[name].append(fv.monitor(policy, of(source, newcomers)).drift)
        for name, found in alerts.items():
            goal = {"most": 0.05} if name == "unchanged" else {"least": 0.95}
            check(f"alerts, {calibrated} people then {new} new ones, {name}", np.mean(found), **goal)


def snippet(args, faces):
    calibration = fv.evaluate(faces).calibrate(fmr=1e-3)
    os.environ["FACEVAL_MODEL"] = str(args.weights)
    with tempfile.TemporaryDirectory() as scratch:
        fv.export_policy(calibration, path := Path(scratch, "snippet.py"))
        embed = runpy.run_path(str(path))["embed"]
    found = {row: vector for row, path in enumerate(faces.paths) if (vector := embed(args.photos / path)) is not None}
    rates = fv.evaluate(fv.Embeddings(list(found.values()), faces.identities[list(found)])).at(calibration.threshold)
    print(f"The snippet found {len(found):,} faces; its FNMR is {rates.fnmr:.2%}, and ours {calibration.fnmr:.2%}")
    check(f"its FMR, where ours is {calibration.fmr:.4g}", rates.fmr, most=calibration.fmr_bound)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--only", choices=["monitoring", "snippet"])
    args = parser.parse_args()
    faces = fv.embed(args.photos, model=args.weights)
    for part in (monitoring, snippet):
        if args.only in (None, part.__name__):
            part(args, faces)
    finish()


if __name__ == "__main__":
    main()
