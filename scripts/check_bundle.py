"""Build the bundle with this Python, then run it with no Python on the path.

python -m scripts.check_bundle [--no-build] [--cuda]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scripts.trial import Trial, require

ROOT = Path(__file__).resolve().parent.parent
BUNDLE = ROOT / "dist" / ("FaceVal.app" if sys.platform == "darwin" else "FaceVal")
PROGRAMS = BUNDLE / "Contents" / "MacOS" if sys.platform == "darwin" else BUNDLE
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--no-build", action="store_true", help="check the bundle that is in dist")
    parser.add_argument("--cuda", action="store_true", help="allow a GPU build of torch")
    options = parser.parse_args()
    if not options.no_build:
        build(options.cuda)
    require(CONSOLE.is_file(), f"there is no {CONSOLE}")
    files = [path for path in BUNDLE.rglob("*") if path.is_file() and not path.is_symlink()]
    require(any(path.match("licences/pyside6-essentials/LGPL-3.0.txt") for path in files), "licences are missing")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        trial = Trial(CONSOLE, Path(folder, "a trial"))
        trial.run("--version")
        launches = [trial.window(WINDOWED, stands_alone) for _ in range(1 if sys.platform == "darwin" else 3)]
        trial.main_job()
        # scikit-learn, the trained heads and polars load only here.
        trial.json("rejection", "photos", "--fmr", "0.01")
        (trial.folder / "scores.csv").write_text("label,score\n" + "".join(f"{n // 50},{n}\n" for n in range(100)))
        require(trial.json("evaluate", "scores.csv")["auc"] == 1, "a score table was misread")
        trial.doctor()

    print(f"Passed: {BUNDLE}")
    print(f"Size: {sum(path.stat().st_size for path in files) / 1e6:,.0f} MB in {len(files):,} files")
    if all(launches):
        print(f"Launch, until the window shows the sample: {', '.join(f'{each:.1f} s' for each in launches)}")


if __name__ == "__main__":
    main()
