import json
import re
import runpy
import socket
import sys
import time
import tomllib
from functools import partial
from pathlib import Path

import pytest

from faceval_gui.cli.doctor import try_qt
from faceval_gui.core import libraries
from faceval_gui.core.apart import Crashed, apart
from faceval_gui.core.files import cache_folder
from faceval_gui.workflows.doctor import desktop, files, models

linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux leaves these to the system.")


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """Replaces modules with the given code, in the processes that are started from now on."""

    def replace(**modules):
        for name, code in modules.items():
            (tmp_path / f"{name}.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)

    return replace


@pytest.fixture
def system(monkeypatch):
    return lambda **release: monkeypatch.setattr("platform.freedesktop_os_release", lambda: release)


def test_a_sound_installation_has_no_problem(faceval, weights, monkeypatch, tmp_path):
    monkeypatch.setattr(desktop, "DEVICES", tmp_path)
    code, out, _ = faceval("doctor", "--model", weights, "--device", "cpu", "--json")
    found = json.loads(out)
    assert (code, found["ok"]) == (0, True), found
    assert found["checks"]["weights"] == {"status": "ok", "found": str(weights), "cure": None}
    assert found["checks"]["embedding"]["found"] == "A built-in face was found and embedded on cpu."
    assert found["checks"]["exports"]["status"] == "ok"
    assert found["checks"]["device"]["found"].startswith("cpu, with torch")
    assert all((check["status"] == "ok") == (check["cure"] is None) for check in found["checks"].values())
    assert not cache_folder().exists()


def test_libraries_that_raise_or_abort_are_each_reported_with_a_cure(faceval, broken, system, weights, monkeypatch):
    system(ID="ubuntu", ID_LIKE="debian")
    monkeypatch.setattr(files, "LATE", (("typst", "typst", "reports"), ("json", "json", "nothing")))
    broken(
        torch="import os; os.write(2, b'Illegal instruction\\n'); os._exit(9)",
        cv2="raise ImportError('libGL.so.1: cannot open shared object file: No such file or directory')",
        PySide6="import os; os.abort()",
        typst="raise OSError('damaged')",
    )
    code, out, _ = faceval("doctor", "--model", weights)
    assert code == 1 and out.endswith("7 problems found.\n")
    for words in (
        "torch does not run: it stopped with exit code 9: Illegal instruction",
        "pip install --force-reinstall torch torchvision",
        "is there, but does not load",
        "No photo can be embedded: it stopped with exit code 9",
        "No policy or report can be made: damaged",
        "sudo apt install libgl1",
        "Qt does not start: it ",
        "typst, for reports, does not load: damaged",
        "pip install --force-reinstall typst\n",
    ):
        assert words in out


def test_every_dependency_is_tried():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    needed = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    to_start = {"numpy", "scipy", "typer", "rich", "platformdirs"}
    for_photos = {each.partition("==")[0] for each in models.PHOTO_PACKAGES.split()}
    for_desktop = {"opencv-python-headless", "cv2-enumerate-cameras", "PySide6-Essentials", "pyqtgraph", "pywin32"}
    assert needed == to_start | for_photos | for_desktop | {package for _, package, _ in files.LATE}


def test_absent_weights_are_not_downloaded(broken):
    broken(pooch="class HTTPDownloader:\n    def __init__(self, **_): raise SystemExit(7)")
    found = models.check_weights(None)
    assert found.status == "note" and "20180402-114759-vggface2.pt" in found.cure and str(cache_folder()) in found.cure
    assert not cache_folder().exists()


def test_a_face_is_embedded_before_the_weights_are_downloaded():
    found = models.check_embedding(None, "cpu")
    assert (found.status, "untrained weights" in found.found, cache_folder().exists()) == ("ok", True, False)


def test_a_detector_that_finds_nothing_is_a_problem(weights, monkeypatch):
    monkeypatch.setattr(models, "apart", lambda call: call())
    monkeypatch.setattr("faceval_gui.vision.mtcnn.PASS_MARKS", (0.6, 0.7, 1))
    found = models.check_embedding(weights, "cpu")
    assert (found.status, found.found) == ("problem", "The built-in face was not embedded: no face found.")


def test_a_copy_that_is_not_the_published_file_is_named():
    (copy := cache_folder() / "weights" / "20180402-114759-vggface2.pt").parent.mkdir(parents=True)
    copy.write_bytes(b"cut off")
    found = models.check_weights(None)
    assert found.status == "problem" and found.found.startswith(f"{copy} is not used")


def test_wrong_weights_are_a_problem(tmp_path):
    assert models.check_weights(tmp_path / "absent.pt").status == "problem"
    (tmp_path / "damaged.pt").write_bytes(b"not weights")
    found = models.check_weights(tmp_path / "damaged.pt")
    assert found.status == "problem" and "damaged" in found.found


def test_a_check_can_neither_connect_nor_hang():
    with socket.create_server(("127.0.0.1", 0)) as server, pytest.raises(Crashed, match="may not use the network"):
        apart(partial(socket.create_connection, server.getsockname()))
    with pytest.raises(Crashed, match=r"no answer in 0\.2 s"):
        apart(partial(time.sleep, 60), 0.2)


def test_a_gpu_that_torch_cannot_use_is_noted(monkeypatch):
    monkeypatch.setattr(models, "_has_nvidia_driver", lambda: True)
    for cuda, cure in ((None, "a CUDA build of torch"), ("13.0", "a driver for CUDA 13.0")):
        monkeypatch.setattr(models, "apart", lambda _, cuda=cuda: ("cpu", "2.14.1", cuda))
        assert cure in models.check_device("auto").cure and models.check_device("cpu").status == "ok"


@linux
def test_a_camera_that_the_user_may_not_open(monkeypatch, tmp_path):
    (tmp_path / "video0").symlink_to(tmp_path / "nothing")  # which bars root too
    monkeypatch.setattr(desktop, "DEVICES", tmp_path)
    found = desktop.check_cameras()
    assert "video0" in found.found and "usermod -aG video" in found.cure


@linux
def test_a_missing_library_is_named_with_its_package(system, tmp_path, monkeypatch):
    from PySide6 import __file__ as package

    plugin = Path(package).parent / "Qt" / "lib" / "libQt6XcbQpa.so.6"
    (copy := tmp_path / "PySide6" / "Qt" / "plugins" / "platforms" / "libqxcb.so").parent.mkdir(parents=True)
    copy.write_bytes(plugin.read_bytes().replace(b"libxcb-cursor.so.0", b"libxcb-cursor.so.9"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(plugin.parent))
    monkeypatch.setattr(sys.modules["PySide6"].__spec__, "origin", str(tmp_path / "PySide6" / "__init__.py"))
    system(ID="debian")
    found = desktop.check_libraries()
    assert found.status == "problem" and "libxcb-cursor.so.9" in found.found and "libxcb-cursor9" in found.cure


def test_each_family_of_systems_gets_its_own_command(system):
    absent = ["libEGL.so.1", "libdbus-1.so.3", "libglib-2.0.so.0", "libxkbcommon-x11.so.0"]
    system(ID="linuxmint", ID_LIKE="ubuntu debian")
    assert libraries.install_command(absent) == "sudo apt install libdbus-1-3 libegl1 libglib2.0-0 libxkbcommon-x11-0"
    system(ID="fedora")
    assert libraries.install_command(absent[:1]) == "sudo dnf install 'libEGL.so.1()(64bit)'"
    system(ID="nixos")
    assert libraries.install_command(absent) is None


@linux
def test_no_display_is_a_note_and_a_remote_one_is_left_alone(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert desktop.check_window(try_qt).status == "note"
    monkeypatch.setenv("DISPLAY", "localhost:10.0")
    monkeypatch.setattr(desktop, "apart", lambda call: ("6.12", call.args[0], True))
    assert desktop.check_window(try_qt).found == "Qt 6.12, on offscreen. The remote display was not tried."


@linux
def test_a_system_without_fonts_is_told_apart(monkeypatch, tmp_path):
    assert apart(partial(try_qt, "offscreen"))[2]
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    assert not apart(partial(try_qt, "offscreen"))[2]


def test_a_folder_that_cannot_be_written(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FACEVAL_CONFIG", str(tmp_path / "file" / "settings"))
    assert "FACEVAL_CONFIG" in files.check_folders().cure


def test_the_bundle_shows_an_error_when_it_has_no_streams(monkeypatch):
    start, shown = runpy.run_path(str(Path(__file__).parents[1] / "bundle" / "entry.py"))["start"], []
    with monkeypatch.context() as windowed, pytest.raises(SystemExit) as stop:
        windowed.setitem(start.__globals__, "alert", shown.append)
        for name, value in (("stdout", None), ("stderr", None), ("argv", ["faceval-window", "no-such-folder"])):
            windowed.setattr(sys, name, value)
        try:
            start()
        finally:
            sys.stdout.close()
    assert stop.value.code == 2 and "no-such-folder" in shown[0]
