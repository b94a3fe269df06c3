import json
import os
import shutil
import subprocess
import sys
import threading

import pytest
import torch
from pypdf import PdfReader
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

import faceval_gui as fv
from faceval_gui.gui import theme
from faceval_gui.gui.views.settings import SettingsDialog
from faceval_gui.gui.workbench import VIEWS
from faceval_gui.outputs.charts import GENUINE
from faceval_gui.vision import self_check
from faceval_gui.vision.embedder import Embedder
from faceval_gui.workflows.embed import ModelOptions
from tests.support.window import LEFT, cells, painted


@pytest.fixture
def held(monkeypatch):
    """Embedding stops after the first seven photos, until the event is set or the job is cancelled."""
    go_on, real, calls = threading.Event(), Embedder.embed, iter(range(99))

    def embed(self, files, progress):
        if next(calls) >= 7:
            while not go_on.wait(0.005):
                progress.check()
        return real(self, files, progress)

    monkeypatch.setattr(Embedder, "embed", embed)
    for name, value in (("embed.BATCH", 1), ("embed.MOST_THREADS", 1), ("load.PARTIAL_SECONDS", 0)):
        monkeypatch.setattr(f"faceval_gui.workflows.{name}", value)
    monkeypatch.setattr("faceval_gui.workflows.load.PARTIAL_SHARE", 1e9)
    return go_on


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # older Qts take only this kind of point
def test_it_welcomes_and_takes_a_drop(launch, faces):
    ui = launch()
    assert ui.window.welcome.isVisible()
    ui.click(ui.window.welcome.open_sample)
    assert ui.session.calibration.threshold == fv.evaluate("sample").calibrate().threshold
    (dropped := QMimeData()).setUrls([QUrl.fromLocalFile(faces)])
    how = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.ShiftModifier
    QApplication.sendEvent(ui.window, QDragEnterEvent(QPoint(9, 9), *how))
    QApplication.sendEvent(ui.window, drop := QDropEvent(QPointF(9, 9), *how))
    ui.until(lambda: ui.session.evaluation.people == 120)
    assert drop.dropAction() == Qt.DropAction.CopyAction


def test_from_a_folder_to_a_dragged_exported_threshold(launch, photos, weights, tmp_path, answer):
    (photos / "a/broken.jpg").write_text("broken")
    ui, asked = launch(), answer(photo_folder=photos, confirmed=True)
    ui.click(ui.window.welcome.open_folder)
    ui.drag(ui.curves.plots[2], 0.6)
    for control, name in ((ui.panel.export_policy, "policy.json"), (ui.panel.export_report, "report.pdf")):
        answer(file_to_save=tmp_path / name)
        ui.click(control)
    policy = json.loads((tmp_path / "policy.json").read_text())
    assert policy["threshold"] == float(ui.curves.bar.field.text()) == pytest.approx(0.6, abs=0.02)
    assert policy["measured"]["frr"] == fv.evaluate(photos, model=weights).at(policy["threshold"]).frr
    assert asked[1][1].startswith(policy["explanation"]) and policy["acknowledged"]
    assert ui.curves.bar.field.text() in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
    ui.click(ui.panel.systems.health)
    assert cells(ui.panel.view("Health").table) == [["a/broken.jpg: not a photo in a known format"]]


def test_curves_form_as_photos_arrive_and_cancel_can_be_resumed(ui, photos, held):
    banner = ui.window.banner
    ui.bench.opener.open(photos)
    ui.until(lambda: ui.session.evaluation.provenance.photos == 7)
    assert "7 of 12 photos" in banner.message.text()
    assert painted(ui.curves.plots[0], GENUINE) > 100
    ui.click(banner.buttons[0])
    assert (banner.buttons[0].text(), ui.panel.export_policy.isEnabled()) == ("Resume", False)
    assert (ui.panel.verdict.verdict.text(), ui.window.menus.actions["Save project"].isEnabled()) == (
        "No verdict yet",
        False,
    )
    held.set()
    ui.click(banner.buttons[0])
    assert (ui.session.evaluation.provenance.photos, ui.session.can_export, ui.bench.document.unsaved) == (
        12,
        True,
        False,
    )


def test_a_new_source_replaces_a_running_one_and_closing_ends_every_thread(ui, photos, held):
    ui.bench.opener.open(photos)
    ui.until(lambda: not ui.session.complete)
    ui.open("sample")
    assert ui.session.evaluation.people == 300
    ui.bench.opener.open(photos)
    ui.until(lambda: not ui.session.complete)
    ui.panel.show_view("Errors")
    ui.window.close()
    ui.qtbot.wait(20)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("faceval")]


@pytest.mark.parametrize("step", ["state.opener.load", "state.session.workflow.evaluated"])
def test_a_failing_worker_is_shown_and_loses_nothing(ui, tmp_path, faces, monkeypatch, step):
    before = ui.session.calibration
    (tmp_path / "empty").mkdir()
    ui.open(tmp_path / "empty")
    assert "holds no photos" in ui.window.banner.message.text()
    monkeypatch.setattr(f"faceval_gui.gui.{step}", lambda *_, **__: 1 / 0)
    ui.open(faces)
    assert "ZeroDivisionError" in ui.window.banner.message.text()
    assert (ui.session.calibration, ui.session.can_export) == (before, True)


def test_missing_weights_can_be_cured_from_the_message_and_stay_cured(launch, photos, weights, answer):
    ui = launch(photos, ModelOptions())
    assert "20180402-114759-vggface2.pt" in ui.window.banner.message.text()
    answer(weights=weights)
    ui.click(ui.window.banner.buttons[0])
    assert ui.session.evaluation.people == 4
    ui.window.close()
    assert launch(photos, ModelOptions()).session.evaluation.people == 4


def test_settings_theme_and_layout_are_remembered(launch, monkeypatch):
    ui = launch("sample")
    monkeypatch.setattr(SettingsDialog, "exec", lambda dialog: dialog.device.setCurrentText("cpu") or 1)
    for words in ("Settings", "Dark", "Hide faces"):
        ui.menu(words)
    assert painted(ui.curves.plots[0], theme.ON_DARK[GENUINE]) > 100 > painted(ui.curves.plots[0], GENUINE)
    ui.pick(ui.curves.kinds[0], "DET curve")
    ui.window.close()
    again = launch("sample", ModelOptions())
    assert again.session.options == ModelOptions(device="cpu")  # the model came from the command line
    assert (theme.is_dark(), again.window.hide_faces.isChecked()) == (True, True)
    assert again.curves.plots[0].chart.title == "DET curve"


def test_every_view_fits_a_small_screen_and_names_its_controls(launch, photos):
    ui = launch(photos)
    for title in VIEWS:
        view = ui.view(title)
        assert ui.window.minimumSizeHint().width() <= 1280, title
        assert ui.window.minimumSizeHint().height() <= 660, title
        for control in (*view.findChildren(QWidget), *ui.panel.systems.parent().findChildren(QWidget)):
            if control.isVisible() and control.focusPolicy() & Qt.FocusPolicy.TabFocus and not control.focusProxy():
                assert control.accessibleName() or (isinstance(control, QAbstractButton) and control.text()), control
    assert not ui.failures


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="It needs Xvfb, which Windows and macOS lack.")
def test_it_starts_on_a_real_x_server():
    script = (
        "from faceval_gui.gui.bench import Bench; from faceval_gui.cli import main\n"
        "from PySide6.QtWidgets import QApplication as App\n"
        "Bench._check_health = lambda bench: bench.session.can_export and (print(App.platformName()), App.quit())\n"
        "main(['sample'])"
    )
    run = ["xvfb-run", "--auto-servernum", sys.executable, "-c", script]
    assert subprocess.check_output(run, env=os.environ | {"QT_QPA_PLATFORM": "xcb"}, text=True, timeout=120) == "xcb\n"


def test_the_window_says_why_the_gpu_is_not_used(launch, photos, monkeypatch):
    absent = torch.device("cuda:99")
    monkeypatch.setattr(self_check, "_faults", {})
    monkeypatch.setattr(self_check, "named_device", lambda name: absent)
    notice = (ui := launch(photos)).window.notice
    assert (ui.session.evaluation.people, ui.failures, notice.isVisible()) == (4, [], True)
    assert notice.message.text().startswith("The CPU is used instead of the GPU (cuda:99), since it failed a test run")
    ui.click(notice.dismiss)
    assert not notice.isVisible()
