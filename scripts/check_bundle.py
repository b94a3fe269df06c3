"""Build the bundle with this Python, then run it with no Python on the path.

python -m scripts.check_bundle [--no-build] [--cuda] [--weights FILE]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx
import openpyxl
import polars as pl
from PIL import Image
from pillow_heif import from_pillow

from faceval_gui.vision.weights import DEFAULT_MODEL, MODELS
from scripts.trial import Trial, require
from tests.support.weights import weights_file

ROOT = Path(__file__).resolve().parent.parent
BUNDLE = ROOT / "dist" / ("FaceVal.app" if sys.platform == "darwin" else "FaceVal")
PROGRAMS = Path("Contents/MacOS" if sys.platform == "darwin" else ".")
CONSOLE, WINDOWED = (PROGRAMS / f"{name}{'.exe' * (os.name == 'nt')}" for name in ("faceval", "faceval-window"))


def build(cuda: bool) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--clean", "--log-level=WARN", "pyinstaller.spec"]
    require(not subprocess.run([*command, *["--", "--cuda"] * cuda], cwd=ROOT).returncode, "the build stopped")
    print(f"Built in {time.perf_counter() - started:.0f} s", flush=True)


def stands_alone(process: int) -> None:
    """A library's search path can still lead back to the environment that it came from."""
    mapped = {line.split(maxsplit=5)[-1] for line in Path(f"/proc/{process}/maps").read_text().splitlines()}
    prefixes = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)} - {Path("/usr")}
    borrowed = [file for file in mapped if any(map(Path(file).is_relative_to, prefixes))]
    require(not borrowed, f"the bundle loads {borrowed}")


def other_formats(trial: Trial) -> None:
    """Each is read by a native library of its own."""
    scores = pl.DataFrame({"label": np.arange(100) // 50, "score": np.arange(100)})
    scores.write_csv(trial.folder / "scores.csv")
    scores.write_parquet(trial.folder / "scores.parquet")
    book = openpyxl.Workbook()
    for row in (scores.columns, *scores.rows()):
        book.active.append(row)
    book.save(trial.folder / "scores.xlsx")
    for name in ("scores.csv", "scores.parquet", "scores.xlsx"):
        require(trial.json("evaluate", name)["auc"] == 1, f"{name} was misread")

    for photo in sorted(trial.folder.glob("enrol/known/*")):
        (heic := trial.folder / "phone" / "known" / f"{photo.stem}.heic").parent.mkdir(parents=True, exist_ok=True)
        from_pillow(Image.open(photo).convert("RGB")).save(heic)
    pooling = """<ir_version: 8, opset_import: ["": 17]> pooling (float[N, 3, 112, 112] x) => (float[N, 3, 7, 7] y)
        {y = AveragePool<kernel_shape = [16, 16], strides = [16, 16]>(x)}"""
    onnx.save(onnx.parser.parse_model(pooling), trial.folder / "tiny.onnx")
    embedded = trial.json("embed", "phone", "--model", "tiny.onnx:insightface", "-o", "tiny.npz")
    require(embedded["photos"] and not embedded["skipped"], f"HEIC photos and an ONNX model gave {embedded}")


def other_commands(trial: Trial) -> None:
    """Those that load what the main job does not, such as scikit-learn and torch's counter of operations."""
    trial.json("rejection", "photos", "--fmr", "0.01")
    models = trial.json("speed", "enrol", "--model", "tiny.onnx:insightface")["models"]
    require(len(models) == 2 and models[1]["flops"], f"faceval speed gave {models}")
    photo = min(trial.folder.glob("enrol/known/*"))
    width, height = Image.open(photo).size
    face = {"image_id": 1, "bbox": [width / 4, height / 4, width / 2, height / 2]}
    marked = {"images": [{"id": 1, "file_name": photo.name}], "annotations": [face]}
    photo.with_name("boxes.json").write_text(json.dumps(marked))
    require(trial.json("detection", photo.with_name("boxes.json"))["ap50"] > 0.99, "the marked face was not found")
    people = trial.json("stored", "faces.npz")["people"]
    trial.json("erase", "faces.npz", "--person", min(people), "--yes")
    require(trial.json("stored", "faces.npz")["people"].keys() == people.keys() - {min(people)}, "erasing failed")


def weights_beside(trial: Trial, folder: Path, published: Path | None) -> None:
    """Without the published file, the test weights take its name, and must be found and refused."""
    del trial.env["FACEVAL_MODEL"]
    if sys.platform == "darwin":  # where the cache takes the place of the bundle's folder
        (folder := Path(trial.env["FACEVAL_CACHE"], "weights")).mkdir(parents=True, exist_ok=True)
    beside = shutil.copy(published or weights_file(), folder.resolve() / MODELS[DEFAULT_MODEL][0])
    found = trial.doctor(excused=("weights",))["weights"]
    expected = "ok" if published else "problem"
    require(found["status"] == expected and str(beside) in found["found"], f"weights beside the bundle gave {found}")
    if published:
        require(trial.json("embed", "phone", "-o", "beside.npz")["photos"], "the weights beside it embed nothing")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--no-build", action="store_true", help="check the bundle that is in dist")
    parser.add_argument("--cuda", action="store_true", help="allow a GPU build of torch")
    parser.add_argument("--weights", type=Path, help=f"the published {DEFAULT_MODEL} file, to try beside the bundle")
    options = parser.parse_args()
    if not options.no_build:
        build(options.cuda)
    require((BUNDLE / CONSOLE).is_file(), f"there is no {BUNDLE / CONSOLE}")
    files = [path for path in BUNDLE.rglob("*") if path.is_file() and not path.is_symlink()]
    require(any(path.match("licences/pyside6-essentials/LGPL-3.0.txt") for path in files), "licences are missing")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # A copy shows that it runs from anywhere, and keeps weights out of the bundle that is passed on.
        copy = Path(shutil.copytree(BUNDLE, Path(folder, "moved here", BUNDLE.name), symlinks=True))
        trial = Trial(copy / CONSOLE, Path(folder, "a trial"))
        trial.run("--version")
        launches = [trial.window(copy / WINDOWED, stands_alone) for _ in range(1 if sys.platform == "darwin" else 3)]
        trial.main_job()
        other_formats(trial)
        other_commands(trial)
        weights_beside(trial, copy, options.weights)

    print(f"Passed: {BUNDLE}")
    print(f"Size: {sum(path.stat().st_size for path in files) / 1e6:,.0f} MB in {len(files):,} files")
    if all(launches):
        print(f"Launch, until the window shows the sample: {', '.join(f'{each:.1f} s' for each in launches)}")


if __name__ == "__main__":
    main()
