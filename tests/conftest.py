import os
import shutil
import sys
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from hypothesis import settings
from PIL import Image

import faceval_gui as fv
from faceval_gui.cli import main
from faceval_gui.core.download import sha256
from faceval_gui.sources import lfw
from faceval_gui.stats import custom
from tests.support.faces import orl_folder
from tests.support.systems import font_folder
from tests.support.weights import weights_file

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # where that platform has no fonts, and draws every letter as a wide box
    os.environ["QT_QPA_FONTDIR"] = str(font_folder())
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's files or settings, reaches the makers' download, or leaves a thread running."""
    home = tmp_path_factory.mktemp("home")
    for name in ("FACEVAL_CACHE", "FACEVAL_CONFIG", "TORCH_HOME"):
        monkeypatch.setenv(name, str(home / name.lower()))
    monkeypatch.delenv("FACEVAL_MODEL", raising=False)
    monkeypatch.setattr("faceval_gui.vision.weights.RELEASE", "no-such-scheme://weights")
    monkeypatch.setattr(lfw, "FILES", dict.fromkeys(lfw.FILES, ("no-such-scheme://lfw", "")))
    yield
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("faceval")]


@pytest.fixture(scope="session")
def weights():
    return weights_file()


@pytest.fixture(scope="session")
def orl():
    return orl_folder()


@pytest.fixture(scope="session")
def portraits(orl):
    """One photo each of several people."""
    return [Image.open(min(person.iterdir())).convert("RGB") for person in sorted(orl.iterdir())[:8]]


@pytest.fixture(scope="session")
def crowd_folder(orl, tmp_path_factory):
    """Five photos each of twelve people: just enough to fit a gate on."""
    root = tmp_path_factory.mktemp("crowd")
    for person in [each for each in sorted(orl.iterdir()) if len(list(each.iterdir())) >= 5][:12]:
        (root / person.name).mkdir()
        for photo in sorted(person.iterdir())[:5]:
            shutil.copy(photo, root / person.name)
    return root


@pytest.fixture(scope="session")
def crowd_project(crowd_folder, weights):
    return fv.Project((fv.System(fv.embed(crowd_folder, model=weights, cache=False), crowd_folder),))


@pytest.fixture
def few_copies(monkeypatch):
    for name, value in (("RESPONDENTS", 6), ("GENERATED", 12)):
        monkeypatch.setattr(sys.modules["faceval_gui.workflows.rejection"], name, value)


@pytest.fixture
def photos(orl, tmp_path):
    """A folder with three photos each of four people."""
    people = [person for person in sorted(orl.iterdir()) if len(list(person.iterdir())) >= 3][:4]
    for name, person in zip("abcd", people, strict=True):
        (tmp_path / "photos" / name).mkdir(parents=True)
        for number, photo in enumerate(sorted(person.iterdir())[:3], 1):
            shutil.copy(photo, tmp_path / "photos" / name / f"{name}_{number:04}.png")
    return tmp_path / "photos"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address at which a local server gives the files in `tmp_path`."""
    local = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    thread = threading.Thread(target=local.serve_forever, args=(0.01,))
    thread.start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield f"http://127.0.0.1:{local.server_port}"
    local.shutdown()
    local.server_close()
    thread.join()


@pytest.fixture
def small_lfw(server, photos, tmp_path):
    """Serves `photos` in LFW's place."""
    with tarfile.open(tmp_path / "lfw.tgz", "w:gz") as archive:
        archive.add(photos, "lfw")
    (tmp_path / "pairs.txt").write_text("1\t1\na\t1\t2\na\t1\tb\t1\n")
    lfw.FILES.update({name: (f"{server}/{name}", sha256(tmp_path / name)) for name in lfw.FILES})


@pytest.fixture
def install_metrics(tmp_path, monkeypatch):
    """Installs a package with this code and these entry points. No metric outlives the test."""

    def install(package, code, points):
        (info := tmp_path / "site" / f"{package}-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[faceval.metrics]\n{points}\n")
        (info.parent / f"{package}.py").write_text(code)
        monkeypatch.syspath_prepend(info.parent)
        custom.installed_metrics.cache_clear()

    monkeypatch.setattr(custom, "_registered", {})
    yield install
    custom.installed_metrics.cache_clear()


@pytest.fixture
def faceval(capsys):
    """Runs the command line, and gives (exit code, stdout, stderr)."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code, *capsys.readouterr())

    return run
