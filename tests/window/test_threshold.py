import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

import faceval_gui as fv
from faceval_gui.core.units import UNITS
from faceval_gui.outputs.charts import GENUINE, IMPOSTOR
from tests.support.window import LEFT, cells, painted, pixel

PLACES = {
    "ROC curve": -2.0,
    "DET curve": -2.0,
    "FAR and FRR": 0.3,
    "Distributions": 0.7,
    "Precision and recall": 0.6,
    "Cost": 0.4,
}


def test_every_curve_is_painted_and_dragging_it_moves_every_marker(ui):
    view, session = ui.curves, ui.session
    plot, errors, scores = view.plots
    assert min(painted(errors, GENUINE), painted(errors, IMPOSTOR)) > 30
    for kind, to in PLACES.items():
        ui.pick(view.kinds[0], kind)
        assert painted(plot, GENUINE) > 30
        assert {"Too little data", *["95% band"] * (kind != "Distributions")} <= {
            each.name for each in plot.chart.series
        }
        ui.drag(plot, to, release=False)
        rates = session.rates
        assert plot.marker.pos().x() == pytest.approx(to, abs=0.05)
        assert errors.marker.value() == scores.marker.value() == float(view.bar.field.text())
        accepted = (session.evaluation.comparisons.tail.scores >= errors.marker.value()).sum()
        assert view.confusion.cells[2, 1].text() == f"{accepted:,}"
        assert not ui.panel.export_policy.isEnabled()
        ui.qtbot.mouseRelease(plot.viewport(), LEFT)
        ui.settle()
        assert session.calibration.threshold == rates.threshold
    ui.click(view.bar.reset)
    assert session.calibration.rule


def test_scenarios_and_typed_values(ui):
    scenario, bar, verdict = ui.panel.scenario, ui.curves.bar, ui.panel.verdict.verdict
    assert scenario.presets.currentText() == "Door access"
    ui.pick(scenario.presets, "Payment")
    assert (scenario.fmr.text(), verdict.text()[2:]) == ("0.001", "Not enough data")
    ui.type(scenario.fmr, "2,5")
    assert (ui.session.project.target.fmr, verdict.text()[2:]) == (0.025, "Target met")
    ui.type(bar.field, "0.1")
    assert (ui.curves.plots[2].marker.value(), verdict.text()[2:]) == (0.1, "Target not met")
    ui.type(bar.field, "high")
    assert "must be a number" in ui.window.banner.message.text()
    assert bar.field.text() == "0.1"
    ui.type(bar.fmr, "0,5%")
    assert 0.0049 < ui.session.calibration.fmr <= 0.005
    ui.type(bar.fnmr, "10")
    assert 0.099 < ui.session.calibration.fnmr <= 0.1


def test_no_unit_changes_a_decision(ui):
    bar, tie = ui.curves.bar, 0.5003
    assert tie in ui.session.evaluation.comparisons.tail.scores
    ui.type(bar.field, str(tie))
    before = ui.session.calibration
    for unit in UNITS.values():
        ui.pick(bar.units, unit.title)
        assert float(bar.field.text()) == pytest.approx(unit.of(tie), abs=2e-6)
        assert unit.title in ui.curves.plots[2].chart.x.label
        assert ui.panel.verdict.rule.text() == f"Accept when {unit.title} {unit.operator} {bar.field.text()}"
        ui.type(bar.field, bar.field.text())
        after = ui.session.calibration
        assert (after.false_matches, after.false_non_matches) == (before.false_matches, before.false_non_matches)


def test_keys_hover_and_zoom(ui):
    (roc, _, plot), key = ui.curves.plots, Qt.Key
    ui.type(ui.curves.bar.field, "0.5")
    ui.qtbot.keyClick(plot, key.Key_Right)
    ui.qtbot.keyClick(roc, key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    ui.settle()
    assert ui.session.calibration.threshold == 0.491

    ui.qtbot.mouseMove(plot.viewport(), spot := pixel(plot, 0.3))
    under = float(plot.hover.text().split()[1].rstrip(":"))
    assert under == pytest.approx(0.3, abs=0.01)
    assert f"FMR {100 * ui.session.evaluation.at(under).fmr:.3g}%" in plot.hover.text()

    whole = np.array(plot.viewRange())
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(plot.viewport(), QWheelEvent(QPointF(spot), QPointF(spot), QPoint(), QPoint(0, 480), *still))
    assert np.ptp(plot.viewRange()[0]) < np.ptp(whole[0]) / 2
    assert (pixel(plot, 0.3) - spot).manhattanLength() < 4
    ui.drag(plot, 0.35)
    assert ui.session.calibration.threshold == pytest.approx(0.35, abs=0.005)
    next(action for action in plot.actions() if action.text() == "Reset zoom").trigger()
    assert plot.viewRange() == pytest.approx(whole)


def test_markers_are_pinned_compared_used_and_saved_with_a_plot(ui, answer, tmp_path):
    view, sample = ui.curves, fv.evaluate("sample")
    answer(words="0,45")
    view.pin.menu().aboutToShow.emit()
    for action in view.pin.menu().actions():
        if action.text().startswith(("The threshold in use", "Equal", "photo-tagging")):
            action.trigger()
    answer(words="$\\frac <b>mine")
    ui.menu("Pin this threshold")
    expected = [
        0.45,
        *(sample.calibrate(**how).threshold for how in ({"rule": "eer"}, {"preset": "photo-tagging"}, {})),
    ]
    assert [float(line[1]) for line in cells(view.markers.table)] == expected
    assert [pin.x for pin in view.plots[2].chart.pins] == expected
    for kind in ("png", "svg"):
        answer(file_to_save=tmp_path / f"plot.{kind}")
        view.plots[0].save(kind)
        ui.settle()
    assert Image.open(tmp_path / "plot.png").size == (1400, 900)
    assert "<image" not in (drawing := (tmp_path / "plot.svg").read_text())
    assert "frac &lt;b&gt;mine" in drawing

    ui.click_row(view.markers.table, 2)
    ui.click(view.markers.use)
    assert (ui.session.calibration.threshold, ui.panel.scenario.presets.currentText()) == (expected[2], "Photo tagging")
    ui.click(view.markers.unpin)
    assert [line[0] for line in cells(view.markers.table)] == ["Today", "EER", "$\\frac <b>mine"]


def test_rules_and_saved_scenarios(ui, answer):
    rule, scenario = ui.panel.rule, ui.panel.scenario
    ui.pick(rule.rules, "Least cost")
    ui.type(rule.settings["false_accept_cost"], "50")
    expected = fv.evaluate("sample").calibrate(rule=fv.Rule("cost", false_accept_cost=50))
    assert ui.curves.plots[2].marker.value() == expected.threshold
    ui.session.set_target(fv.Target(fmr=0.01))
    ui.pick(rule.rules, "Target FNMR")
    assert len(ui.failures) == 1
    assert (rule.rules.currentText(), ui.session.calibration.rule.name) == ("Target FMR", "fmr")
    ui.type(scenario.fmr, "0.3")
    answer(words="Side door")
    ui.menu("Save these targets as a scenario")
    assert (scenario.presets.currentText(), fv.load_preset("side-door").fmr) == ("Side door", 0.003)
