import os
import shutil
import sys
import threading

import pytest
from hypothesis import settings
from PIL import Image

import faceval_gui as fv
from faceval_gui.cli import main
from tests.support.faces import orl_folder
from tests.support.weights import weights_file

os.environ["QT_QPA_PLATFORM"] = "offscreen"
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
def faceval(capsys):
    """Runs the command line, and gives (exit code, stdout, stderr)."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code, *capsys.readouterr())

    return run
