"""Feeds damaged files to each reader, which must give a result or a `FaceValError`, and in good time.

python -m benchmarks.fuzz [--rounds N] [--seed S] [--only READER] [--keep FOLDER]

To add a reader, add a row to `READERS` and its file to `sound`. A case depends only on the seed, the reader and the
case's number.
"""

import argparse
import faulthandler
import json
import os
import random
import signal
import tempfile
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import faceval_gui as fv
from benchmarks import damage
from benchmarks.common import check, finish
from benchmarks.sound import write_sound_files
from faceval_gui.outputs.sections.detection import boxes_section, quality_section
from faceval_gui.sources import manifests
from faceval_gui.sources.photo_values import read_ratings
from faceval_gui.sources.score_files import open_table
from faceval_gui.vision.decode import decode
from faceval_gui.vision.onnx_file import flops
from faceval_gui.vision.weights import find_weights
from faceval_gui.workflows.evaluate import calibration_of
from faceval_gui.workflows.removal import without
from faceval_gui.workflows.verify import refusals

PATIENCE = 20  # seconds of the processor's time


@dataclass(frozen=True)
class Reader:
    """`use` is given the damaged file and the folder of sound ones. It goes on to use what was read."""

    file: str
    changed: Callable[[bytes, random.Random], bytes]
    use: Callable[[Path, Path], object]


def use_project(path, sound):
    project = fv.load_project(path)
    for active in range(len(project.systems)):
        calibration_of(replace(project, active=active))
    fv.save_project(without(project, "p1").project, path.with_stem("again"))


def use_policy(path, sound):
    verifier = fv.Verifier(path)
    policy, faces = verifier.policy, fv.Embeddings.load(sound / "faces.npz").records()
    json.dumps([verifier.decide(0.5).threshold, policy.search(7).threshold], allow_nan=False)
    refusals(policy, faces)
    policy.differences(faces)
    for source in ("log.csv", "faces.npz"):
        fv.monitor(policy, sound / source)


def evaluated(source, **more):
    return fv.evaluate(source, **more).calibrate(fmr=0.1)


def use_table(path, sound):
    evaluated(path)


def use_vectors(vectors, labels):
    evaluated(fv.Input(vectors, labels=labels, metric="l2"))


def use_manifest(path, sound):
    manifests.of_manifest(open_table(path), fv.Input(path)).check_comparable()


def use_pairs(path, sound):
    evaluated(sound / "faces.npz", pairs=path)


def use_boxes(marked, found):
    boxes_section(fv.detection(marked, found))


def use_quality(path, sound):
    quality_section(fv.detection(sound / "dlib.xml", sound / "boxes.csv", quality=path).quality)


def use_model(path, sound):
    import torch

    from faceval_gui.vision.onnx_network import OnnxNetwork

    profile = find_weights(f"{path}:insightface", fv.Progress()).profile
    OnnxNetwork(path, profile, torch.device("cpu"), 1)(torch.linspace(0, 1, 112).expand(2, 3, 112, 112))
    flops(path, profile.side)


ARCHIVE, TABLE, JSON, XML = damage.archive_changed, damage.table_changed, damage.json_changed, damage.xml_changed
READERS = {
    "project": Reader("project.faceval", ARCHIVE, use_project),
    "score project": Reader("scores.faceval", ARCHIVE, use_project),
    "pair project": Reader("pairs.faceval", ARCHIVE, use_project),
    "policy": Reader("policy.json", damage.policy_changed, use_policy),
    "preset": Reader("preset.toml", damage.toml_changed, lambda path, _: str(fv.load_preset(path))),
    "npz": Reader("faces.npz", ARCHIVE, lambda path, _: (evaluated(path), fv.health(path))),
    "pairs": Reader("pairs.txt", TABLE, use_pairs),
    "pair table": Reader("pairs.csv", TABLE, use_pairs),
    "manifest": Reader("manifest.csv", TABLE, use_manifest),
    "groups": Reader("groups.csv", TABLE, lambda path, sound: evaluated(sound / "faces.npz", groups=path)),
    "ratings": Reader("ratings.csv", TABLE, lambda path, _: read_ratings(path, ["p0/p0_0.jpg", "p1/p1_0.jpg"])),
    "log": Reader("log.csv", TABLE, lambda path, sound: fv.monitor(sound / "policy.json", path)),
    "scores": Reader("scores.csv", TABLE, use_table),
    "scores with people": Reader("people.csv", TABLE, use_table),
    "scores xlsx": Reader("scores.xlsx", damage.workbook_changed, use_table),
    "scores parquet": Reader("scores.parquet", damage.parquet_changed, use_table),
    "bob": Reader("bob.txt", TABLE, use_table),
    "score lists": Reader(
        "genuine.txt", TABLE, lambda path, sound: evaluated(fv.Input(path, impostors=sound / "impostor.txt"))
    ),
    "embedding columns": Reader("vectors.csv", TABLE, use_table),
    "embedding lists": Reader("lists.tsv", TABLE, use_table),
    "embedding parquet": Reader("vectors.parquet", damage.parquet_changed, use_table),
    "npy": Reader("vectors.npy", damage.npy_changed, lambda path, sound: use_vectors(path, sound / "labels.txt")),
    **{
        f"labels {kind}": Reader(
            f"labels.{kind}", changed, lambda path, sound: use_vectors(sound / "vectors.npy", path)
        )
        for kind, changed in (("npy", damage.npy_changed), ("csv", TABLE), ("txt", TABLE))
    },
    "coco": Reader("coco.json", JSON, lambda path, sound: use_boxes(path, sound / "found.json")),
    "coco results": Reader("found.json", JSON, lambda path, sound: use_boxes(sound / "coco.json", path)),
    "voc": Reader("voc.xml", XML, lambda path, sound: use_boxes(path, sound / "boxes.csv")),
    "dlib": Reader("dlib.xml", XML, lambda path, sound: use_boxes(path, sound / "boxes.csv")),
    "box table": Reader("boxes.csv", TABLE, lambda path, sound: use_boxes(sound / "dlib.xml", path)),
    "quality": Reader("quality.csv", TABLE, use_quality),
    "photo": Reader("photo.jpg", damage.bytes_changed, lambda path, _: decode(path.read_bytes())),
    "onnx": Reader("model.onnx", damage.onnx_changed, use_model),
}


class Hang(BaseException):
    """No reader's `except Exception` may swallow it."""


def _hang(*_):
    raise Hang


def fuzz(name, sound, cases, seed=0):
    """Counts of the outcomes, and for each kind of fault its first case: (number, error, the file's content)."""
    reader, counts, faults = READERS[name], Counter(), {}
    data, path = (sound / reader.file).read_bytes(), sound / f"damaged-{reader.file}"
    reader.use(sound / reader.file, sound)
    signal.signal(signal.SIGPROF, _hang)
    for case in cases:
        rng = random.Random(f"{seed} {name} {case}")
        with warnings.catch_warnings(action="ignore"):
            path.write_bytes(content := (damage.bytes_changed if case % 3 == 0 else reader.changed)(data, rng))
            signal.setitimer(signal.ITIMER_PROF, PATIENCE)
            faulthandler.dump_traceback_later(6 * PATIENCE, exit=True)  # no signal interrupts a native library
            try:
                reader.use(path, sound)
                counts["read"] += 1
            except fv.FaceValError:
                counts["refused"] += 1
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # which a panic in polars is
                counts["faults"] += 1
                ours = [each for each in traceback.extract_tb(error.__traceback__) if "faceval_gui" in each.filename]
                where = f"{Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else "what was read"
                faults.setdefault(f"{type(error).__name__} in {where}", (case, error, content))
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
                faulthandler.cancel_dump_traceback_later()
    return counts, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=READERS, action="append")
    parser.add_argument("--keep", type=Path, help="a folder for the files that gave a fault")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FACEVAL_CACHE=scratch, FACEVAL_CONFIG=scratch)
        write_sound_files(Path(scratch))
        for name in given.only or READERS:
            counts, faults = fuzz(name, Path(scratch), range(given.rounds), given.seed)
            check(f"{name}, {counts['read']} read and {counts['refused']} refused; faults", counts["faults"], most=0)
            for kind, (case, error, content) in faults.items():
                print(f"         case {case}: {kind}: {str(error)[:110]!a}")
                if given.keep:
                    given.keep.mkdir(exist_ok=True)
                    (given.keep / f"{given.seed}-{case}-{READERS[name].file}").write_bytes(content)
    finish()


if __name__ == "__main__":
    main()
