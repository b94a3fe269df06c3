import numpy as np
import pytest

from faceval_gui.gui.app import open_window
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.views.preview import PreviewDialog
from faceval_gui.gui.views.report import ReportDialog
from faceval_gui.workflows.embed import ModelOptions
from tests.support.data import crowd
from tests.support.window import Driver


@pytest.fixture
def answer(monkeypatch):
    """Stands in for dialogs: `answer(words="Front door")`. It gives the list of what was asked."""
    asked = []

    def set_answers(**answers):
        for name, value in answers.items():
            monkeypatch.setattr(prompts, name, lambda _, *words, value=value, **__: asked.append(words) or value)
        return asked

    set_answers(save_first=False)
    monkeypatch.setattr(ReportDialog, "exec", lambda dialog: 1)
    monkeypatch.setattr(PreviewDialog, "exec", lambda dialog: 1)
    return set_answers


@pytest.fixture
def launch(qtbot, weights, answer):
    windows = []

    def run(source=None, options=None):
        windows.append(open_window(source, None, options or ModelOptions(weights)))
        windows[-1].resize(1280, 690)
        qtbot.addWidget(windows[-1], before_close_func=lambda _: answer(save_first=False))
        (driver := Driver(qtbot, windows[-1])).settle()
        return driver

    return run


@pytest.fixture
def ui(launch):
    return launch("sample")


@pytest.fixture
def faces(tmp_path):
    """Embeddings of 120 people, with three photos each."""
    vectors, people = crowd([3] * 120)
    paths = [f"{person}/{row}.jpg" for row, person in enumerate(people)]
    np.savez(tmp_path / "a.npz", embeddings=vectors, identities=people, paths=paths)
    return tmp_path / "a.npz"
