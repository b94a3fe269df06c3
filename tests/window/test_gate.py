import json

import pytest

import faceval_gui as fv
from tests.support.data import featured


def test_a_gate_is_fitted_dragged_exported_and_reopened(launch, tmp_path, answer):
    featured([4] * 40, odd=3).save(tmp_path / "a.npz")
    ui = launch(tmp_path / "a.npz")
    ui.click((view := ui.view("Gate")).fit)
    before, gate = ui.session.calibration, ui.session.project.system.gate
    assert (view.use.isChecked(), before.fta) == (True, gate.refuses(gate.own).mean())
    assert view.cost.text().startswith("With the gate, FRR is")

    view.plot.setXRange(1, 3)  # the odd photos stretch the axis until all the others share a pixel
    ui.drag(view.plot, sorted(gate.own)[120], release=False)
    assert ui.session.calibration is before
    ui.drag(view.plot, sorted(gate.own)[120])
    refused = int((gate.own > view.plot.marker.value()).sum())
    assert ui.session.calibration.fta == refused / 160 > before.fta
    assert f"refuses {refused} of your 160" in view.effect.text()
    for place in range(view.details.count()):
        view.details.setCurrentIndex(place)
        ui.settle()
        assert view.details.found.value

    for command, name in (("Save project", "p.faceval"), ("Export threshold", "policy.json")):
        answer(file_to_save=tmp_path / name, confirmed=True)
        ui.menu(command)
    assert json.loads((tmp_path / "policy.json").read_text())["gate"]["refuse_above"] == view.plot.marker.value()
    again = launch(tmp_path / "p.faceval")
    assert again.view("Gate").effect.text() == view.effect.text()
    again.view("Gate").use.click()
    again.settle()
    assert (again.session.calibration.fta, ui.failures, again.failures) == (0, [], [])


def test_training_shows_its_losses_and_can_be_cancelled(launch, crowd_project, few_copies):
    ui = launch(crowd_project)
    view, lab = ui.view("Gate"), ui.bench.lab
    lab.trained.connect(lambda: len(lab.history["rts"]) == 3 and view.cancel.click())
    lab.fit(["rts", "dul", "odin"])
    ui.settle()
    assert (lab.study, len(view.losses.chart.series[1].y) >= 3) == (None, True)
    assert view.fit.isEnabled()


@pytest.mark.parametrize("source", ["sample", featured([3] * 4)])
def test_too_little_for_a_gate_is_explained(launch, source):
    ui = launch(source if source == "sample" else fv.Project((fv.System(source),)))
    ui.click((view := ui.view("Gate")).fit)
    assert "needs photos" in view.notice.title.text() or "at least 50 photos" in ui.window.banner.message.text()
