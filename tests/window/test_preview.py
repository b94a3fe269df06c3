import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox

from faceval_gui.gui.views.preview import PreviewDialog
from tests.support.data import crowd
from tests.support.window import cells


def can_open(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Open).isEnabled()


def test_the_preview_asks_for_what_the_table_does_not_say(ui, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("outcome,first,second\n" + "ok,0.9,2\nok,0.7,6\nbad,0.1,5\nbad,0.8,9\n" * 30)

    def choose(dialog):
        assert (cells(dialog.table)[0], can_open(dialog)) == (["ok", "0.9", "2"], False)
        ui.pick(dialog.label, "outcome")
        ui.pick(dialog.genuine, "ok")
        dialog.scores.item(0).setCheckState(Qt.CheckState.Checked)
        assert can_open(dialog)
        assert "60 genuine and 60 impostor pairs, and read as distances or similarities" in dialog.status.text()
        return 1

    monkeypatch.setattr(PreviewDialog, "exec", choose)
    ui.open(tmp_path / "a.csv")
    assert [(each.name, each.data.distances) for each in ui.session.project.systems] == [
        ("first in a.csv", False),
        ("second in a.csv", True),
    ]


def test_raw_embeddings_ask_for_their_metric_and_cancelling_keeps_the_project(ui, tmp_path, monkeypatch):
    vectors, people = crowd([3] * 20)
    np.savez(tmp_path / "a.npz", embeddings=vectors * 9, identities=people)
    before = ui.session.project
    monkeypatch.setattr(PreviewDialog, "exec", lambda dialog: 0)
    ui.open(tmp_path / "a.npz")
    assert ui.session.project is before
    monkeypatch.setattr(PreviewDialog, "exec", lambda dialog: dialog.measure.setCurrentIndex(1) or 1)
    ui.open(tmp_path / "a.npz")
    assert (ui.session.project.system.data.metric, ui.failures) == ("l2", [])
