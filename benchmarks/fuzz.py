"""Feeds damaged files to each reader, which must give a result or a `FaceValError`, and in good time.

python -m benchmarks.fuzz [--rounds N] [--seed S] [--only READER] [--keep FOLDER]

To add a reader, add a row to `READERS`. A case depends only on the seed, the reader and the case's number.
"""

import argparse
import csv
import io
import json
import os
import random
import signal
import tempfile
import tomllib
import traceback
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import faceval_gui as fv
from benchmarks.common import check, finish
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.policy_format import checksum
from faceval_gui.core.provenance import Skipped
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import calibration_of, project_of
from faceval_gui.workflows.verify import refusals
from tests.support.data import featured

PATIENCE = 20  # seconds of the processor's time
VALUES = (None, True, 0, -1, 1, 2, 0.5, 1e308, -1e308, 10**30, 10**400, float("nan"), float("inf"), "", "x", "\0")
VALUES += ("\udcff", "9" * 5000, [], {}, [[]], [None], [1, "a"], {"a": 1}, "../..")
CELLS = ("", " ", "x", "nan", "inf", "-inf", "1e999", "1e300", "-1", "0", "1", "2", "1,5", "\0", '"', "'", "\n", ";")
CELLS += ("\t", "9" * 5000, "\u0663", "\ufeff", "#", "label", "score", "0000-00-00", "9999-12-31", "0001-01-01", "/")


def bytes_changed(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 2, 8))):
        # Headers and a zip's directory are at the ends, and matter most.
        reach = rng.randrange(min(len(data), 2000) + 1)
        at, size = rng.choice((rng.randrange(len(data) + 1), reach, len(data) - reach)), rng.choice((1, 1, 2, 4, 200))
        match rng.randrange(6):
            case 0:
                data[at : at + 1] = [byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1]]
            case 1:
                data[at : at + size] = rng.randbytes(size)
            case 2:
                data[at : at + size] = rng.choice((b"\0", b"\xff")) * size
            case 3:
                del data[at : at + size]
            case 4:
                data[at:at] = data[at : at + size] * rng.choice((1, 50))
            case 5:
                del data[at:]
    return bytes(data)


def value_changed(value, rng, top=True):
    """One place in nested lists and dictionaries is replaced, dropped or doubled."""
    if not (isinstance(value, dict | list) and value) or rng.random() < (0.02 if top else 0.15):
        return rng.choice(VALUES)
    value, chance = value.copy(), rng.random()
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance < 0.1:
        del value[key]
    elif chance < 0.15:
        value.append(value[key]) if isinstance(value, list) else value.update(extra=value[key])
    else:
        value[key] = value_changed(value[key], rng, False)
    return value


def json_changed(data, rng):
    return b"[" * 100_000 if rng.random() < 0.01 else json.dumps(value_changed(json.loads(data), rng)).encode()


def policy_changed(data, rng):
    """With a checksum to match, or nothing past that check would be tried."""
    values = json.loads(data)
    for key in rng.sample(sorted(values), 1) if rng.random() < 0.5 else [rng.choice(("gate", "baseline", "quality"))]:
        values[key] = value_changed(values[key], rng, False)
    if rng.random() < 0.05:
        del values[rng.choice(sorted(values))]
    return json.dumps(values | {"checksum": checksum(values)}).encode()


def toml_changed(data, rng):
    values = {key: json.dumps(value) for key, value in tomllib.loads(data.decode()).items()}
    odd = (*map(json.dumps, VALUES), "nan", "inf", "1979-05-27", "9" * 5000, "0x" + "f" * 5000, "[" * 5000, '"1e-400%"')
    values[rng.choice([*values, "FMR", "extra"])] = rng.choice(odd)
    return "\n".join(f"{key} = {value}" for key, value in values.items() if rng.random() < 0.9).encode()


def array_changed(array, rng):
    if array.dtype.kind == "S" and not array.ndim and rng.random() < 0.85:
        return np.array(json_changed(array.item(), rng))
    if array.size and array.dtype.kind in "fU" and rng.random() < 0.3:
        odd = (np.nan, np.inf, 0, -1, 6e4, 1e38, 1e-38) if array.dtype.kind == "f" else ("", "/", ".", "1", "\udcff")
        array = array.copy()
        array.flat[rng.choice((rng.randrange(array.size), slice(None)))] = rng.choice(odd)
        return array
    kinds = (bool, "i1", "u8", ">f8", "f2", complex, "U3", "S3", "M8[s]", "V4", "i4,f4", object)
    flat = np.atleast_1d(array)
    shapes = (flat[:0], flat[:1], flat[1:], flat[..., :0], flat[..., 1:], flat.T, flat[None], flat.ravel(), np.array(1))
    return rng.choice(shapes) if rng.random() < 0.6 else np.ones(array.shape, rng.choice(kinds))


def archive_changed(data, rng):
    """One member is changed within a sound zip, whose checksums would otherwise catch nearly all."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    records = [name for name in members if name.endswith(("project.npy", "faceval.npy", "pairs.npy", "groups.npy"))]
    name, chance = rng.choice(records if rng.random() < 0.4 else list(members)), rng.random()
    if chance < 0.05:
        del members[name]
    elif chance < 0.2:
        members[name] = bytes_changed(members[name][:128], rng) + members[name][128:]
    else:
        np.save(file := io.BytesIO(), array_changed(np.load(io.BytesIO(members[name])), rng))
        members[name] = file.getvalue()
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def table_changed(data, rng):
    separator = "," if b"," in data else "\t"
    rows = list(csv.reader(io.StringIO(data.decode()), delimiter=separator))
    for _ in range(rng.choice((1, 1, 3))):
        row = rng.choice((rows[0], rng.choice(rows)))
        at, cell = rng.randrange(max(len(row), 1)), rng.choice(CELLS)
        match rng.randrange(7):
            case 0 | 1:
                row[at : at + 1] = [cell]
            case 2:
                row[at : at + 1] = rng.choice(([], [cell, cell]))
            case 3:
                for each in rows[1:]:
                    each[at : at + 1] = [cell]
            case 4:
                del rows[rng.choice((1, 2, 3, 25)) :]
            case 5:
                rows.insert(rng.randrange(len(rows)), list(row))
            case 6:
                rows = [each + each[at : at + 1] for each in rows]
    text = rng.choice(("\n", "\n", "\r\n", "\r")).join(map(separator.join, rows))
    return text.encode(rng.choice(("utf-8",) * 6 + ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")), "replace")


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
    fv.save_project(project, path.with_stem("again"))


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


READERS = {
    "project": Reader("project.faceval", archive_changed, use_project),
    "score project": Reader("scores.faceval", archive_changed, use_project),
    "policy": Reader("policy.json", policy_changed, use_policy),
    "preset": Reader("preset.toml", toml_changed, lambda path, _: str(fv.load_preset(path))),
    "npz": Reader("faces.npz", archive_changed, lambda path, _: (evaluated(path), fv.health(path))),
    "pairs": Reader("pairs.txt", table_changed, lambda path, sound: evaluated(sound / "faces.npz", pairs=path)),
    "groups": Reader("groups.csv", table_changed, lambda path, sound: evaluated(sound / "faces.npz", groups=path)),
    "log": Reader("log.csv", table_changed, lambda path, sound: fv.monitor(sound / "policy.json", path)),
    "scores": Reader("scores.csv", table_changed, lambda path, _: evaluated(path)),
}


def write_sound_files(folder):
    made, rng = featured([5] * 12), np.random.default_rng(0)
    order = np.argsort(made.identities, kind="stable")
    people, details = [f"p{row // 5}" for row in range(60)], {key: each[order] for key, each in made.details.items()}
    paths = [f"{who}/{who}_{row % 5}.jpg" for row, who in enumerate(people)]
    about = {"pipeline": Pipeline("0" * 64, "made up"), "skipped": [Skipped("p1/p1_9.jpg", "no face found")]}
    (faces := fv.Embeddings(made.vectors[order], people, paths, details=details, **about)).save(folder / "faces.npz")
    same, scores = [row % 2 for row in range(200)], rng.normal(0, 0.1, 200) + np.arange(200) % 2 * 0.6
    texts = {
        "pairs.txt": ["2\t3"] + [f"p{who}\t1\t{to}" for who in range(6) for to in ("2", f"p{who + 1}\t3")],
        "groups.csv": ["identity,site"] + [f"p{who},{'north' if who % 2 else 'south'}" for who in range(12)],
        "scores.csv": ["label,score"] + [f"{same[row]},{scores[row]:.3f}" for row in range(200)],
        "log.csv": ["timestamp,label,score"]
        + [f"2026-03-{1 + row // 10:02},{same[row]},{scores[row]:.3f}" for row in range(200)],
        "preset.toml": ['title = "Door"', 'source = "Ours"', "fmr = 0.01", 'fnmr = "5%"', "every_group = false"],
    }
    for name, lines in texts.items():
        (folder / name).write_text("\n".join(lines))
    project = project_of(faces, ModelOptions(), folder / "pairs.txt", folder / "groups.csv")
    gate, table = fv.fit_gate(faces), project_of(folder / "scores.csv", ModelOptions())
    markers = fv.Marker("Today", 0.5), fv.Marker("EER", rule=fv.Rule("eer"))
    choices = {"target": fv.Target(0.1, 0.1), "rule": fv.Rule("cost")}
    project = replace(project, edits=(fv.Edit("merge", "p10", "p11"), fv.Edit("exclude", paths[0])), **choices)
    fv.save_project(project.with_system(photos=folder, markers=markers, gate=gate), folder / "project.faceval")
    table = replace(table, **choices).with_system(threshold=0.3, test=table.system.data)
    fv.save_project(table, folder / "scores.faceval")
    fv.export_policy(evaluated(faces, gate=gate), folder / "policy.json", acknowledge=True)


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
            path.write_bytes(content := (bytes_changed if case % 3 == 0 else reader.changed)(data, rng))
            signal.setitimer(signal.ITIMER_PROF, PATIENCE)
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
