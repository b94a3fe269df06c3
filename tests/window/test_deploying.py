import json

import yaml
from pypdf import PdfReader

from faceval_gui.gui.views.report import ReportDialog
from tests.test_monitor import log


def test_the_window_and_the_command_line_give_the_same_report(launch, faces, faceval, answer, tmp_path, monkeypatch):
    ui = launch(faces)
    monkeypatch.setattr(ReportDialog, "exec", lambda dialog: dialog.notes.setPlainText("Seen by security.") or 1)
    for command, name in (("Export PDF", "window.pdf"), ("Save project", "p.faceval")):
        answer(file_to_save=tmp_path / name)
        ui.menu(command)
    faceval("evaluate", tmp_path / "p.faceval", "--report", tmp_path / "command.pdf")
    ours, theirs = (
        [page.extract_text() for page in PdfReader(tmp_path / name).pages] for name in ("window.pdf", "command.pdf")
    )
    assert ours == theirs
    assert "Seen by security." in ours[1]


def test_distances_are_typed_shown_and_exported_as_distances(launch, answer, tmp_path):
    ui = launch(log(tmp_path / "d.csv", 0, genuine=0.3, impostor=0.9))
    ui.type(ui.curves.bar.field, "0.5")
    assert (ui.panel.verdict.rule.text(), ui.session.calibration.fmr < 0.01) == (
        "Accept when distance \u2264 0.5",
        True,
    )
    answer(confirmed=True, choice="DeepFace", file_to_save=tmp_path / "s.yaml")
    ui.menu("Another system's own setting")
    assert yaml.safe_load((tmp_path / "s.yaml").read_text())["setting"]["value"] == 0.5
    answer(confirmed=False, file_to_save=tmp_path / "p.json")
    ui.type(ui.curves.bar.field, "0.9")
    ui.menu("Export threshold")
    assert not (tmp_path / "p.json").exists()
    answer(confirmed=True)
    ui.menu("Export threshold")
    assert json.loads((tmp_path / "p.json").read_text())["acknowledged"]


def test_an_alert_offers_to_recalibrate(launch, answer, tmp_path):
    ui = launch(log(tmp_path / "base.csv", 0))
    view = ui.view("Monitor")
    for name, genuine in (("quiet.csv", 0.7), ("moved.csv", 0.55)):
        answer(data_file=log(tmp_path / name, 1, genuine=genuine))
        ui.click(view.log)
        assert view.recalibrate.isVisible() == view.content.lead.text().startswith("Drift") == (genuine < 0.7)
    ui.click(view.recalibrate)
    assert ui.session.project.system.name == "moved.csv"
