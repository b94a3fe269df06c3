import os
import shutil
import subprocess
import sys

import numpy as np
import torch

import faceval_gui as fv
from faceval_gui.core.files import cache_folder
from faceval_gui.workflows.embed import ModelOptions
from tests.support.window import cells, pixels

CRASH = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import faceval_gui as fv
from faceval_gui.gui.app import open_window
from faceval_gui.gui.state import document
from faceval_gui.workflows.embed import ModelOptions

document.RECOVERY_MS = 0
app, window = QApplication([]), open_window(sys.argv[1], None, ModelOptions())
session, steps = window.bench.session, []
steps += [lambda: session.edit(fv.Edit("merge", "1", "2")), lambda: session.set_threshold(0.4321)]
steps += [lambda: None] * 3 + [lambda: os._exit(9)]
timer = QTimer(interval=10, timeout=lambda: any(each.busy for each in session._workers) or steps.pop(0)())
timer.start()
app.exec()
"""


def left_behind():
    return sorted(path.suffix for path in cache_folder().glob("recovery/*"))


def test_a_project_reopens_whole_after_its_photos_have_moved(launch, photos, tmp_path, answer):
    ui = launch(photos)
    ui.session.edit(fv.Edit("relabel", "a/a_0001.png", "b"))
    ui.pick(ui.panel.scenario.presets, "Payment")
    ui.pick(ui.curves.bar.units, "L2 distance")
    ui.drag(ui.curves.plots[2], 0.6)
    ui.curves.pin.pin(fv.Marker("Today", 0.5))
    ui.settle()
    assert ui.window.isWindowModified()
    answer(file_to_save=tmp_path / "door.faceval")
    ui.menu("Save project")
    assert not ui.window.isWindowModified()
    shown = ui.curves.bar.field.text(), ui.panel.verdict.sentence.text(), cells(ui.curves.markers.table)
    ui.window.close()
    shutil.move(photos, tmp_path / "moved")
    shutil.rmtree(cache_folder())

    ui = launch(options=ModelOptions("no such weights"))
    ui.click_row(ui.window.welcome.recent)
    assert (ui.curves.bar.field.text(), ui.panel.verdict.sentence.text(), cells(ui.curves.markers.table)) == shown
    assert (ui.panel.scenario.presets.currentText(), ui.window.isWindowModified()) == ("Payment", False)
    gallery = ui.view("Errors").rejects.viewport()
    pixels(gallery)
    ui.settle()
    assert ui.bench.thumbnails.missing
    for folder in (tmp_path, tmp_path / "moved"):
        answer(photo_folder=folder)
        ui.menu("Locate photos")
    pixels(gallery)
    ui.settle()
    assert (ui.bench.thumbnails.missing, len(ui.failures)) == (False, 1)
    ui.menu("Undo edit")
    assert ui.session.evaluation.genuine_pairs == 12


def test_it_asks_before_losing_work(launch, faces, tmp_path, answer):
    ui, asked = launch(faces), answer(save_first=None)
    ui.open(faces)
    assert not asked
    ui.session.set_threshold(0.5)
    ui.open("sample")
    assert (ui.window.close(), ui.session.evaluation.people, len(asked)) == (False, 120, 2)
    for path in (None, tmp_path / "no such folder/x.faceval"):
        answer(save_first=True, file_to_save=path)
        ui.window.close()
        ui.settle()
        assert ui.window.isVisible()
    assert "Cannot write" in ui.window.banner.message.text()
    answer(file_to_save=tmp_path / "x.faceval")
    ui.window.close()
    ui.until(lambda: not ui.window.isVisible())
    assert (fv.load_project(tmp_path / "x.faceval").system.threshold, left_behind()) == (0.5, [])


def test_an_edit_that_is_still_being_scored_is_saved_on_closing(launch, faces, tmp_path, answer):
    ui = launch(faces)
    answer(save_first=True, file_to_save=tmp_path / "x.faceval")
    ui.session.edit(fv.Edit("merge", "1", "2"))
    ui.window.close()
    ui.until(lambda: not ui.window.isVisible())
    assert fv.evaluate(tmp_path / "x.faceval").people == 119


def test_nothing_can_be_changed_in_a_project_that_is_being_replaced(ui, faces, tmp_path):
    for source in (tmp_path / "missing", faces):
        ui.bench.opener.open(source)
        assert not (ui.panel.isEnabled() or ui.window.menus.actions["Pin this threshold"].isEnabled())
        ui.settle()
        assert ui.panel.isEnabled() and ui.window.menus.actions["Pin this threshold"].isEnabled()


def test_a_project_keeps_its_edits_as_a_test_set_or_another_system(launch, faces, tmp_path):
    saved = fv.Embeddings.load(faces)
    others = fv.System(fv.Embeddings(saved.vectors, np.char.add("x", saved.identities)))
    edits = (fv.Edit("exclude_person", "x7"),)
    fv.save_project(fv.Project((others,), edits=edits), path := tmp_path / "b.faceval")
    ui = launch(faces)
    for use in (ui.bench.opener.test_on, ui.bench.opener.add_system):
        use(path)
        ui.settle()
    assert ui.session.validation.calibration.evaluation.people == 119
    ui.click_row(ui.panel.systems.systems, 1)
    assert ui.session.evaluation.people == 119


def test_reading_again_keeps_edits_and_never_replaces_a_model(launch, photos, weights, tmp_path):
    ui = launch(photos)
    ui.session.edit(fv.Edit("exclude", "a/a_0001.png"))
    ui.session.set_threshold(0.5)
    (photos / "b/b_0001.png").unlink()
    ui.menu("Read the photos again")
    assert (ui.session.evaluation.provenance.photos, ui.session.calibration.threshold) == (10, 0.5)
    torch.save(torch.load(weights), tmp_path / "other.pt")
    ui.session.options = ModelOptions(tmp_path / "other.pt")
    ui.menu("Read the photos again")
    assert [system.threshold for system in ui.session.project.systems] == [0.5, None]


def test_work_is_recovered_after_a_crash(launch, faces, tmp_path):
    fv.save_project(fv.Project((fv.System(fv.Embeddings.load(faces)),)), project := tmp_path / "door.faceval")
    assert subprocess.run([sys.executable, "-c", CRASH, project], env=os.environ, timeout=120).returncode == 9
    launch().window.close()  # ignoring the offer loses nothing
    ui, second = launch(), launch()
    assert (bool(ui.bench.document.orphan), second.bench.document.orphan) == (True, None)
    ui.click(ui.window.banner.buttons[0])
    assert (ui.session.calibration.threshold, ui.session.evaluation.people) == (0.4321, 119)
    assert (ui.bench.document.path, ui.window.isWindowModified()) == (project, True)
    ui.menu("Save project")
    ui.until(lambda: not left_behind())
    assert fv.evaluate(project).people == 119


def test_without_the_cache_no_copy_is_kept(launch, faces, monkeypatch):
    monkeypatch.setattr("faceval_gui.gui.state.document.RECOVERY_MS", 0)
    for cache, files in ((False, []), (True, [".faceval", ".json", ".lock"])):
        ui = launch(faces, ModelOptions(cache=cache))
        ui.session.set_threshold(0.5)
        ui.settle()
        assert left_behind() == files
