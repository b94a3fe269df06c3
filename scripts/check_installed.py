"""Put an installed FaceVal through its main job: photos to a policy, a PDF, `verify`, the script and the window.

python -m scripts.check_installed [PYTHON] [--no-window]

PYTHON is that of the environment to check. On Linux the window is worked under Xvfb; elsewhere it is only opened.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from scripts.trial import Trial, require

WHERE_PROGRAMS_ARE = "import sysconfig; print(sysconfig.get_path('scripts'), end='')"


def check(python: Path, folder: Path, with_window: bool = True) -> None:
    programs = Path(subprocess.check_output([python, "-c", WHERE_PROGRAMS_ARE], text=True))
    trial = Trial(programs / ("faceval.exe" if sys.platform == "win32" else "faceval"), folder)
    trial.main_job()
    trial.exported_script(python)
    checks = trial.doctor(excused=() if with_window else ("window",))
    require(checks["weights"]["status"] == "ok", "faceval doctor cannot load the weights")
    if with_window and sys.platform == "linux":
        trial.main_job_in_window(trial.folder / "photos")
    elif with_window:
        trial.window(trial.command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", type=Path, nargs="?", default=Path(sys.executable))
    parser.add_argument("--no-window", action="store_true", help="where none can be shown, as under Wine")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        check(options.python.absolute(), Path(folder), not options.no_window)
    print("Passed")


if __name__ == "__main__":
    main()
