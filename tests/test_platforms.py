"""Faults that show on one operating system. Each test runs wherever it can."""

import os
import subprocess
import sys
from contextlib import closing

import cv2
import cv2_enumerate_cameras
import numpy as np
import pytest
from cv2_enumerate_cameras.camera_info import CameraInfo

import faceval_gui as fv
from faceval_gui.core.download import sha256
from faceval_gui.core.face import NO_FACE
from faceval_gui.core.files import cache_folder
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.sources import video
from faceval_gui.vision import weights
from faceval_gui.vision.cache import Cache
from tests.support.systems import is_private, open_to_everyone, unprivileged_python

WRITING_IN_A_READ_ONLY_FOLDER = """
import sys
from pathlib import Path
import faceval_gui as fv
from faceval_gui.core.files import check_outputs
from faceval_gui.workflows.doctor.files import check_folders

folder = Path(sys.argv[1])
fv.sources.lfw.FILES.clear()  # so that nothing is fetched, even if the folder can be written
for write in (
    lambda: check_outputs([folder / "policy.json"]),
    lambda: fv.Embeddings([[1, 0], [0, 1]], ["a", "b"]).save(folder / "faces.npz"),
    lambda: fv.download_lfw(folder),
):
    try:
        write()
    except fv.FaceValError as error:
        print(error)
print(check_folders().found)
"""
READING_TABLES_ON_PASSING_THREADS = """
import sys, threading, time
import faceval_gui as fv

for _ in range(4):
    (thread := threading.Thread(target=lambda: print(fv.evaluate(sys.argv[1]).auc))).start()
    thread.join()
    time.sleep(0.1)  # until the system has let go of it
"""


def printed(*command, **options):
    return subprocess.check_output(command, text=True, timeout=60, **options).splitlines()


def test_a_read_only_folder_is_refused_rather_than_tried_for_ever(tmp_path):
    (folder := tmp_path / "read only").mkdir()
    open_to_everyone(folder, writable=False)
    environment = os.environ | {"FACEVAL_CACHE": str(folder / "cache")}
    try:
        lines = printed(*unprivileged_python(), "-c", WRITING_IN_A_READ_ONLY_FOLDER, folder, env=environment)
    finally:
        open_to_everyone(folder)
    assert [line.startswith("Cannot") and str(folder) in line for line in lines] == [True] * 4, lines


def test_a_table_can_be_read_after_the_thread_that_read_the_first_has_ended(tmp_path):
    (tmp_path / "scores.csv").write_text("label,score\n1,0.9\n1,0.3\n0,0.4\n0,0.1\n")
    assert printed(sys.executable, "-c", READING_TABLES_ON_PASSING_THREADS, tmp_path / "scores.csv") == ["0.75"] * 4


def test_biometric_data_is_private_in_a_folder_that_is_open_to_everyone(tmp_path, monkeypatch):
    (shared := tmp_path / "shared").mkdir()
    open_to_everyone(shared)
    (theirs := shared / "notes.txt").write_text("not FaceVal's")
    monkeypatch.setenv("FACEVAL_CACHE", str(shared))
    (faces := fv.Embeddings(np.eye(2), ["a", "b"])).save(shared / "faces.npz")
    fv.save_project(fv.Project((fv.System(faces),)), shared / "door.faceval")
    with closing(Cache(Pipeline("0" * 64, "made up"))) as cache:
        cache.put({b"key": NO_FACE})
        ours = set(shared.iterdir()) - {theirs}
        assert (len(ours), [path.name for path in ours if not is_private(path)]) == (5, [])
    assert not is_private(shared)


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows refuses to replace a file that is open.")
def test_a_file_that_another_program_has_open_is_kept_and_the_cause_is_named(tmp_path):
    (path := tmp_path / "faces.npz").write_bytes(b"old")
    with path.open("rb"), pytest.raises(fv.FaceValError, match="open in another program"):
        fv.Embeddings(np.eye(2), ["a", "b"]).save(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows has a loader lock to deadlock on.")
def test_no_worker_is_left_to_load_matplotlibs_font_library():
    script = (
        "import os, sys; os.environ['QT_QPA_PLATFORM'] = 'offscreen'\n"
        "from faceval_gui.gui.app import *\n"
        "app = QApplication([]); open_window(None, None, ModelOptions()).close()\n"
        "print('matplotlib.ft2font' in sys.modules)"
    )
    assert printed(sys.executable, "-c", script) == ["True"]


def test_this_opencv_can_open_the_cameras_that_are_listed():
    assert video.camera_backend() in cv2.videoio_registry.getCameraBackends()


@pytest.mark.parametrize("chosen_by", ["the list", "its number"])
def test_a_windows_camera_is_opened_through_directshow(monkeypatch, chosen_by):
    def enumerate_cameras(backend):
        return [CameraInfo(1, "Desk camera", "", None, None, backend)]

    opened, absent = [], cv2.VideoCapture()
    monkeypatch.setattr(cv2_enumerate_cameras, "supported_backends", (cv2.CAP_MSMF, cv2.CAP_DSHOW))
    monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", enumerate_cameras)
    monkeypatch.setattr(cv2.videoio_registry, "hasBackend", lambda backend: backend == cv2.CAP_DSHOW)
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: opened.append(number) or absent)
    camera = video.cameras()[0] if chosen_by == "the list" else video.VideoSource.parse("1")
    with pytest.raises(fv.FaceValError), camera.opened():
        pass
    assert opened == [cv2.CAP_DSHOW + 1]


def test_a_mac_app_finds_weights_wherever_the_system_runs_it_from(tmp_path, monkeypatch):
    program = tmp_path / "AppTranslocation/1A2B/d/FaceVal.app/Contents/MacOS/faceval"
    with monkeypatch.context() as mac:
        for name, value in (("platform", "darwin"), ("frozen", True), ("executable", str(program))):
            mac.setattr(sys, name, value, raising=False)
        folder = weights.offline_folder()
        assert folder == cache_folder() / "weights"
        folder.mkdir(parents=True)
        (file := folder / "model.pt").write_bytes(b"weights")
        mac.setitem(weights.MODELS, "vggface2", (file.name, sha256(file)))
        assert weights.find_weights(None, fv.Progress()).path == file
