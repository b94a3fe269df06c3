"""Puts an installed FaceVal through its main job, from another folder, with nothing on the path."""

import ctypes
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab

from scripts.desktop import Desktop
from tests.support.faces import orl_folder
from tests.support.video import shots, write_video
from tests.support.weights import makers_format_file

SAMPLE_TITLE = "Sample (LFW) \u2013 FaceVal"
PATIENCE_SECONDS = 60
KEPT = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PROCESSOR_ARCHITECTURE", "TEMP", "TMP", "TMPDIR", "USERNAME", "LANG"),
    "KMP_AFFINITY",  # without which torch does not start under Wine
)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"Failed: {otherwise}")


class Trial:
    def __init__(self, command: Path, folder: Path) -> None:
        self.command, self.folder = command, folder
        (home := folder / "home").mkdir(parents=True)
        self.env = {name: os.environ[name] for name in KEPT if name in os.environ}
        self.env |= dict.fromkeys(("PATH", "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
        self.env |= {"FACEVAL_CACHE": str(home / "cache"), "FACEVAL_CONFIG": str(home / "config")}
        self.env["FACEVAL_MODEL"] = str(makers_format_file())

    def run(self, *words: str | Path, codes: tuple[int, ...] = (0,)) -> str:
        started = time.perf_counter()
        done = subprocess.run(
            [self.command, *words], cwd=self.folder, env=self.env, capture_output=True, errors="replace", timeout=900
        )
        require(done.returncode in codes, f"faceval {words[0]} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        ours = re.search(r"faceval_gui\S* \w*Warning", done.stderr)  # such as of what a library will stop doing
        require(not ours, f"faceval {words[0]} printed a warning:\n{done.stderr}")
        print(f"  faceval {words[0]}: {time.perf_counter() - started:.1f} s", flush=True)
        return done.stdout

    def json(self, *words: str | Path) -> dict:
        return json.loads(self.run(*words, "--json"))

    def main_job(self) -> None:
        """Real photos to a policy and a PDF, and then that policy on photos and on a video."""
        photos = Path(shutil.copytree(orl_folder(), self.folder / "photos"))
        embedded = self.json("embed", photos, "-o", "faces.npz")
        require(embedded["photos"] == len(list(photos.glob("*/*"))), f"photos were skipped: {embedded['skipped']}")
        outputs = (
            "--export",
            "policy.json",
            "--export",
            "policy.yaml",
            "--export",
            "verify.py",
            "--report",
            "report.pdf",
        )
        found = self.json("evaluate", "faces.npz", "--fmr", "0.01", "--acknowledge", *outputs)
        require(found["auc"] > 0.99, f"the AUC is {found['auc']}")
        policy = json.loads((self.folder / "policy.json").read_bytes())
        require(policy["threshold"] == found["threshold"], "the policy has another threshold")
        require((self.folder / "report.pdf").read_bytes().startswith(b"%PDF"), "the report is no PDF")

        known, stranger = self._two_people()
        self.run("verify", "policy.json", known[0], known[1])
        self.run("verify", "policy.json", known[0], stranger[0], codes=(1,))
        (enrolled := self.folder / "enrol" / "known").mkdir(parents=True)
        for photo in known[1:]:
            shutil.copy(photo, enrolled)
        for name, photo, expected in (("known", known[0], ["known"]), ("stranger", stranger[0], [])):
            video = write_video(self.folder / f"{name}.avi", shots(25, (Image.open(photo).convert("RGB"), 150, 1)))
            seen = self.json("live", "policy.json", "--enrol", "enrol", "--source", video)
            require((seen["frames"], seen["accepted"]) == (25, expected), f"the video of the {name} gave {seen}")
        print(f"  {embedded['photos']} photos, AUC {found['auc']:.4f}; the video accepts only the enrolled person")

    def exported_script(self, python: Path) -> None:
        """Run the script that `main_job` exported, which uses plain facenet-pytorch."""
        known, stranger = self._two_people()
        for probe, expected in ((known[1], "accept"), (stranger[0], "reject")):
            command = [python, "verify.py", known[0], probe]
            done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, errors="replace")
            require(done.stdout.strip() == expected, f"the script did not {expected}:\n{done.stdout}{done.stderr}")
        print("  The exported script accepts only the same person", flush=True)

    def main_job_in_window(self, photos: Path, patience_seconds: float = 120) -> None:
        """Open photos in the real window with no cache, and export a policy and a PDF through its dialogs."""
        policy, report, main = self.folder / "window.json", self.folder / "window.pdf", f"^{photos.name}.* FaceVal$"
        started, desktop = time.perf_counter(), Desktop(self.env, patience_seconds)
        with self._display(), self._launched(self.command, photos, "--no-cache"):
            desktop.open_dialog(main, "ctrl+e", "^Export th(e|is) threshold")
            if desktop.find("^Export this threshold"):  # which asks first, as the target is not met
                desktop.answer("^Export this threshold", "Tab", "space")
            desktop.save_as("^Export the threshold", policy)
            desktop.open_dialog(main, "ctrl+p", "^Export the report")
            desktop.answer("^Export the report", "Return")
            desktop.save_as("^Export the report", report)
        embedded = json.loads(policy.read_bytes())["measured"]["photos"]
        require(embedded > 0.99 * len(list(photos.glob("*/*"))), f"the window's policy is of {embedded} photos")
        require(report.read_bytes().startswith(b"%PDF"), "the window's report is no PDF")
        print(f"  The window took {embedded} photos to a policy and a PDF: {time.perf_counter() - started:.1f} s")

    def window(self, command: Path, look: Callable[[int], None] = lambda _: None) -> float | None:
        """Seconds until the window shows the sample; None on macOS, where only its staying open is seen.

        `look` is given the process's number meanwhile.
        """
        with self._display(), self._launched(command, "sample") as process:
            started, wait = time.perf_counter(), 15 if sys.platform == "darwin" else PATIENCE_SECONDS
            while not (shown := self._shown()) and process.poll() is None and time.perf_counter() - started < wait:
                time.sleep(0.05)
            seconds = time.perf_counter() - started
            if shown and sys.platform == "linux":
                time.sleep(2)
                look(process.pid)
            require(shown or sys.platform == "darwin", "the window did not show the sample")
        return seconds if shown else None

    def doctor(self, excused: tuple[str, ...] = ()) -> dict[str, dict[str, str]]:
        """Return its checks, of which only the `excused` may have a problem."""
        with self._display():
            checks = json.loads(self.run("doctor", "--json", codes=(0, 1)))["checks"]
        problems = {name for name, check in checks.items() if check["status"] == "problem"}
        required = {"window", "packages", "embedding", "exports"}
        unwell = problems | {name for name in required if checks[name]["status"] != "ok"}
        require(unwell <= set(excused), f"faceval doctor found {checks}")
        return checks

    def _two_people(self) -> list[list[Path]]:
        return [sorted(person.iterdir()) for person in sorted((self.folder / "photos").iterdir())[:2]]

    @contextmanager
    def _launched(self, *command: str | Path) -> Iterator[subprocess.Popen]:
        """Run a window, which must stay open and raise no error. What it printed is shown in any case."""
        with (self.folder / "window.log").open("w+") as log:
            # On Windows it gets no streams, as when it is double-clicked.
            streams = {} if sys.platform == "win32" else {"stdout": log, "stderr": log}
            process = subprocess.Popen(command, cwd=self.folder, env=self.env, **streams)
            try:
                yield process
                require(process.poll() is None, "the window closed")
            finally:
                process.kill()
                process.wait()
                log.seek(0)
                print(said := log.read(), end="")
        require("Traceback" not in said and "unexpected" not in said, "the window raised an error")

    @contextmanager
    def _display(self) -> Iterator[None]:
        if sys.platform != "linux":
            yield
            return
        require(shutil.which("Xvfb") and shutil.which("xdotool"), "this needs: sudo apt install xvfb xdotool")
        words = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                self.env["DISPLAY"] = f":{int(server.stdout.readline())}"
                yield
            finally:
                self.env.pop("DISPLAY", None)
                server.terminate()

    def _shown(self) -> bool:
        if sys.platform == "win32":
            return bool(ctypes.windll.user32.FindWindowW(None, SAMPLE_TITLE))
        if sys.platform == "linux":
            return bool(Desktop(self.env, PATIENCE_SECONDS).find(SAMPLE_TITLE.split()[0])) and self._painted()
        return False

    def _painted(self) -> bool:
        """Without its plots, the window is nearly all grey."""
        screen = ImageGrab.grab(xdisplay=self.env["DISPLAY"]).convert("RGB").reduce(2)
        return bool(np.mean(np.ptp(np.asarray(screen), axis=2) > 40) > 0.025)
