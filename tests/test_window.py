import json
import os
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage

import faceval_gui as fv
from faceval_gui.gui import prompts
from faceval_gui.gui.app import open_window
from faceval_gui.gui.chart import ChartPlot
from faceval_gui.gui.data import FilesDialog
from faceval_gui.outputs.charts import GENUINE, IMPOSTOR
from faceval_gui.vision.embedder import Embedder
from faceval_gui.workflows.embed import ModelOptions
from tests.support.data import crowd

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 60_000


@pytest.fixture
def window(qtbot, weights):
    opened = open_window("sample", None, ModelOptions(weights))
    qtbot.addWidget(opened)
    settle(qtbot, opened)
    yield opened
    opened.close()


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
    for name, value in (("embed.BATCH", 1), ("embed.MOST_THREADS", 1), ("evaluate.PARTIAL_SECONDS", 0)):
        monkeypatch.setattr(f"faceval_gui.workflows.{name}", value)
    monkeypatch.setattr("faceval_gui.workflows.evaluate.PARTIAL_SHARE", 1e9)
    return go_on


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.session.loader.busy and window.session.can_export, timeout=PATIENCE)


def pixel(plot, x):
    return plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, np.mean(plot.chart.y.span))))


def drag(qtbot, plot, to, release=True):
    qtbot.mousePress(plot.viewport(), LEFT, pos=pixel(plot, plot.marker.pos().x()))
    qtbot.mouseMove(plot.viewport(), pixel(plot, to))
    if release:
        qtbot.mouseRelease(plot.viewport(), LEFT, pos=pixel(plot, to))


def type_into(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def painted(plot, colour):
    """How many pixels inside the axes have this colour."""
    area = plot.mapFromScene(plot.getViewBox().sceneBoundingRect()).boundingRect()
    image = plot.grab(area).toImage().convertToFormat(QImage.Format.Format_RGB32)
    return int((np.frombuffer(image.constBits(), np.uint32) == QColor(colour).rgb()).sum())


def test_it_opens_on_the_sample_with_curves_really_painted(window):
    assert window.session.calibration.threshold == fv.evaluate("sample").calibrate().threshold
    assert window.scenario.presets.currentText() == "Door access"
    assert painted(window.roc, GENUINE) > 100
    for plot in (window.errors, window.scores):
        assert min(painted(plot, GENUINE), painted(plot, IMPOSTOR)) > 30
        assert plot.getViewBox().sceneBoundingRect().right() < plot.width()


@pytest.mark.parametrize(("name", "to"), [("errors", 0.3), ("scores", 0.7), ("roc", -2.0)])
def test_dragging_any_marker_moves_them_all(qtbot, window, name, to):
    plot = getattr(window, name)
    drag(qtbot, plot, to, release=False)
    rates = window.session.rates
    assert plot.marker.pos().x() == pytest.approx(to, abs=0.05)
    assert window.errors.marker.value() == window.scores.marker.value() == float(window.threshold.field.text())
    assert tuple(window.roc.marker.pos()) == pytest.approx((np.log10(rates.far), 1 - rates.frr))
    accepted = (window.session.evaluation.comparisons.tail.scores >= window.errors.marker.value()).sum()
    assert window.confusion.cells[2, 1].text() == f"{accepted:,}"
    assert window.readout.strangers.text().startswith("1 stranger in ")
    assert not window.export_policy.isEnabled()

    qtbot.mouseRelease(plot.viewport(), LEFT)
    settle(qtbot, window)
    assert window.session.calibration.threshold == rates.threshold
    qtbot.mouseClick(window.threshold.reset, LEFT)
    settle(qtbot, window)
    assert window.session.calibration.rule


def test_scenarios_and_typed_values(qtbot, window):
    qtbot.keyClicks(window.scenario.presets, "Pay")
    settle(qtbot, window)
    assert (window.scenario.fmr.text(), window.threshold.verdict.text()) == ("0.001", "Not enough data")
    type_into(qtbot, window.scenario.fmr, "2,5")
    settle(qtbot, window)
    assert (window.session.target.fmr, window.threshold.verdict.text()) == (0.025, "Target met")
    type_into(qtbot, window.threshold.field, "0.1")
    settle(qtbot, window)
    assert (window.scores.marker.value(), window.threshold.verdict.text()) == (0.1, "Target not met")
    type_into(qtbot, window.threshold.field, "high")
    assert "must be a number" in window.banner.message.text()
    assert window.threshold.field.text() == "0.1"


def test_from_a_folder_to_a_dragged_exported_threshold(qtbot, window, photos, weights, tmp_path, monkeypatch):
    (photos / "a/broken.jpg").write_text("broken")
    asked = []
    monkeypatch.setattr(prompts, "folder", lambda *_: photos)
    monkeypatch.setattr(prompts, "file_to_save", lambda _, title, name: tmp_path / name)
    monkeypatch.setattr(prompts, "confirmed", lambda _, title, reason, yes: asked.append(reason) or True)
    qtbot.mouseClick(window.open_folder, LEFT)
    settle(qtbot, window)
    qtbot.mouseClick(window.data.files, LEFT)
    rows = window.findChild(FilesDialog).table.model()
    assert rows.index(0, 0).data() == "a/broken.jpg"

    drag(qtbot, window.scores, 0.6)
    for control in (window.export_policy, window.export_report):
        settle(qtbot, window)
        with qtbot.waitSignal(window.session.exported, timeout=PATIENCE):
            qtbot.mouseClick(control, LEFT)
    policy = json.loads((tmp_path / "policy.json").read_text())
    assert policy["threshold"] == float(window.threshold.field.text()) == pytest.approx(0.6, abs=0.02)
    assert policy["measured"]["frr"] == fv.evaluate(photos, model=weights).at(policy["threshold"]).frr
    assert asked == [policy["explanation"]]
    assert window.threshold.field.text() in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()


def test_curves_form_as_photos_arrive_and_cancel_can_be_resumed(qtbot, window, photos, held):
    window.session.open(photos)
    qtbot.waitUntil(lambda: window.session.evaluation.provenance.photos == 7, timeout=PATIENCE)
    assert "7 of 12 photos" in window.banner.message.text()
    assert painted(window.roc, GENUINE) > 100
    with qtbot.waitSignal(window.session.loader.cancelled, timeout=PATIENCE):
        qtbot.mouseClick(window.banner.button, LEFT)
    assert (window.banner.button.text(), window.export_policy.isEnabled()) == ("Resume", False)
    assert window.threshold.verdict.text() == "No verdict yet"
    held.set()
    qtbot.mouseClick(window.banner.button, LEFT)
    settle(qtbot, window)
    assert window.session.evaluation.provenance.photos == 12


def test_a_new_source_replaces_a_running_one_and_closing_ends_every_thread(qtbot, window, photos, held):
    window.session.open(photos)
    qtbot.waitUntil(lambda: not window.session.complete, timeout=PATIENCE)
    window.session.open("sample")
    settle(qtbot, window)
    assert window.session.evaluation.people == 300
    window.session.open(photos)
    window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("faceval")]


def test_a_failure_is_shown_and_loses_nothing(qtbot, window, tmp_path, monkeypatch):
    before = window.session.calibration
    with qtbot.waitSignal(window.session.failed):
        window.session.open(tmp_path)
    assert "holds no photos" in window.banner.message.text()
    monkeypatch.setattr("faceval_gui.gui.session.evaluate", lambda *_, **__: 1 / 0)
    with qtbot.waitSignal(window.session.failed):
        window.session.open("sample")
    assert "ZeroDivisionError" in window.banner.message.text()
    assert window.session.calibration is before


def test_missing_weights_can_be_cured_from_the_message(qtbot, window, photos, weights, monkeypatch):
    window.session.options = ModelOptions()
    with qtbot.waitSignal(window.session.failed, timeout=PATIENCE):
        window.session.open(photos)
    assert "20180402-114759-vggface2.pt" in window.banner.message.text()
    monkeypatch.setattr(prompts, "file_to_open", lambda *_: weights)
    qtbot.mouseClick(window.banner.button, LEFT)
    settle(qtbot, window)
    assert window.session.evaluation.people == 4


def shown(qtbot, window, title):
    """The tab's view, once it has a result."""
    view = window.analyses[title]
    window.tabs.setCurrentIndex(1 + list(window.analyses).index(title))
    qtbot.waitUntil(lambda: view.section is not None, timeout=PATIENCE)
    return view


def test_each_tab_shows_what_the_api_gives(qtbot, window, tmp_path, monkeypatch):
    vectors, people = crowd([3] * 120)
    np.savez(tmp_path / "a.npz", embeddings=vectors, identities=people)
    np.savez(tmp_path / "b.npz", embeddings=vectors[:, :8], identities=people)
    (tmp_path / "g.csv").write_text("identity,site,team\n" + "".join(f"{n},<b>{n % 2},x\n" for n in range(120)))
    window.session.open(tmp_path / "a.npz")
    settle(qtbot, window)
    calibration = window.session.calibration
    measures = shown(qtbot, window, "Measures")
    assert measures.section.values["auc_interval"] == fv.intervals(calibration.evaluation).auc
    assert all(painted(plot, GENUINE) > 20 for plot in measures.findChildren(ChartPlot)[:3])
    assert "times likelier" in shown(qtbot, window, "Likelihood ratios").lead.text()
    assert "gallery of 119" in shown(qtbot, window, "1:N search").lead.text()
    assert len(shown(qtbot, window, "New people").section.values["cross_validation"]["folds"]) == 5

    shown(qtbot, window, "Yearly risk").gallery.setValue(50)
    risk = shown(qtbot, window, "Yearly risk").section.values["yearly_risk"]
    assert risk["false_accepts_bound"] == fv.yearly_risk(calibration, fv.Usage(gallery=50)).false_accepts_bound

    monkeypatch.setattr(prompts, "data_file", lambda _: tmp_path / "b.npz")
    qtbot.mouseClick(window.analyses["Compare"].with_file, LEFT)
    assert shown(qtbot, window, "Compare").lead.text().startswith("A is better than B")

    monkeypatch.setattr(prompts, "file_to_open", lambda *_: tmp_path / "g.csv")
    monkeypatch.setattr(prompts, "choice", lambda *_: "site")
    qtbot.mouseClick(window.analyses["Groups"].choose, LEFT)
    groups = shown(qtbot, window, "Groups")
    assert list(groups.section.values["groups"]["members"]) == ["<b>0", "<b>1"]
    groups.every_group.click()
    settle(qtbot, window)
    window.scenario.reload()
    assert window.session.target.every_group
    assert "in the group" in window.threshold.sentence.text()


def test_rules_and_saved_scenarios(qtbot, window, monkeypatch):
    qtbot.keyClicks(window.threshold.rule.rules, "Least")
    type_into(qtbot, window.threshold.rule.settings["false_accept_cost"], "50")
    settle(qtbot, window)
    expected = fv.evaluate("sample").calibrate(rule=fv.Rule("cost", false_accept_cost=50))
    assert window.scores.marker.value() == expected.threshold
    window.session.set_target(fv.Target(fmr=0.01))
    with qtbot.waitSignal(window.session.failed):
        window.session.set_rule(fv.Rule("fnmr"))
    settle(qtbot, window)
    assert (window.threshold.rule.rules.currentText(), window.session.calibration.rule.name) == ("Target FMR", "fmr")
    type_into(qtbot, window.scenario.fmr, "0.3")
    monkeypatch.setattr(prompts, "words", lambda *_: "Side door")
    window.scenario.save()
    assert (window.scenario.presets.currentText(), fv.load_preset("side-door").fmr) == ("Side door", 0.003)


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_it_starts_on_a_real_x_server():
    script = (
        "from faceval_gui.gui.threshold import ThresholdView as View; from faceval_gui.cli import main\n"
        "from PySide6.QtWidgets import QApplication as App\n"
        "View._show_threshold = lambda view: (print(App.platformName(), view.isVisible()), App.quit())\n"
        "main([])"
    )
    run = ["xvfb-run", "--auto-servernum", sys.executable, "-c", script]
    assert (
        subprocess.check_output(run, env=os.environ | {"QT_QPA_PLATFORM": "xcb"}, text=True, timeout=120)
        == "xcb True\n"
    )
