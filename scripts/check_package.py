"""Install a wheel, and the last commit by its git URL, each into a fresh environment, and run the main job.

python -m scripts.check_package
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from scripts.check_installed import check
from scripts.trial import require

ROOT = Path(__file__).resolve().parent.parent


def call(*command: str | Path) -> str:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, env=env, capture_output=True, errors="replace")
    require(not done.returncode, f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def environment(folder: Path, requirement: str | Path) -> Path:
    """The folder of its programs."""
    venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    call(programs / "python", "-m", "pip", "install", requirement)
    return programs


def contents(wheel: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def built_wheel(folder: Path) -> Path:
    """The one that the sdist gives, once it is seen to hold the same as the one that the source gives."""
    python = environment(folder / "tools", "build") / "python"
    call(python, "-m", "build", "--outdir", folder / "through-sdist", ROOT)
    call(python, "-m", "build", "--wheel", "--outdir", folder / "direct", ROOT)
    wheel, direct = (next((folder / name).glob("*.whl")) for name in ("through-sdist", "direct"))
    differing = {name for name, _ in contents(wheel).items() ^ contents(direct).items()}
    require(not differing, f"the sdist's wheel differs in {sorted(differing)}")
    require(any(name.endswith("/licenses/LICENSE") for name in contents(wheel)), "the wheel has no licence")
    print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB, the same from the sdist as from the source", flush=True)
    return wheel


def main() -> None:
    if sys.argv[1:]:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder, commit = Path(name), call("git", "-C", ROOT, "rev-parse", "HEAD")
        for kind, requirement in {"wheel": built_wheel(folder), "git": f"git+{ROOT.as_uri()}@{commit}"}.items():
            print(f"From the {kind}:" if kind == "wheel" else f"From git, at {commit[:7]}:", flush=True)
            check(environment(folder / "fresh", requirement) / "python", folder / kind)
            shutil.rmtree(folder / "fresh")  # with CUDA, it is several gigabytes
    print("Passed")


if __name__ == "__main__":
    main()
