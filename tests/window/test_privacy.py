import sys

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel, QPushButton

import faceval_gui as fv
from faceval_gui.core.files import cache_folder, config_folder
from faceval_gui.gui.views.privacy import PrivacyDialog
from faceval_gui.gui.workbench import VIEWS
from faceval_gui.sources.recovery import read_copy, recovery_files
from tests.support.systems import is_private
from tests.support.traces import found_in, offline, traces_of
from tests.support.window import cells

WHO = "Zelda_Quartz"


@pytest.fixture(autouse=True)
def _prompt_copies(monkeypatch):
    monkeypatch.setattr("faceval_gui.gui.state.document.RECOVERY_MS", 0)


@pytest.mark.parametrize("saved", [True, False])
def test_a_person_is_erased_from_the_window_and_the_disk(launch, photos, tmp_path, answer, saved):
    (photos / "a").rename(photos / WHO)
    (folder := tmp_path / "work").mkdir()
    ui = launch(photos)
    if saved:
        answer(file_to_save=folder / "door.faceval")
        ui.menu("Save project")
    for edit in (fv.Edit("exclude", "b/b_0001.png"), fv.Edit("separate", WHO, "b")):
        ui.session.edit(edit)
    ui.session.undo()
    ui.settle()
    places, traces = (
        [folder, cache_folder(), config_folder()],
        traces_of(WHO, ui.session.project.system.data.vectors[:3]),
    )
    people = ui.view("People")
    people.search.setText("zelda")
    answer(confirmed=False)
    ui.click(people.erase)
    assert (ui.session.evaluation.people, len(found_in(places, traces))) == (4, 2 + saved)

    asked = answer(confirmed=True)
    ui.click(people.erase)
    assert f"{WHO} (3 photos)" in asked[-1][1]
    assert not (found_in(places, traces) or cells(people.table) or ui.session.undone or ui.failures)
    assert "3 cached faces" in ui.window.statusBar().currentMessage()
    kept = fv.load_project(folder / "door.faceval") if saved else read_copy(recovery_files()[0])[0]
    assert (fv.evaluate(kept).provenance.photos, ui.window.isWindowModified()) == (8, not saved)


def test_a_person_is_erased_from_imported_scores(launch, tmp_path, answer):
    people, rng = [WHO, "p1", "p2"], np.random.default_rng(0)
    lines = [f"{a},{b},{rng.normal(a == b, 0.1)}" for a in people for b in people]
    (tmp_path / "scores.csv").write_text("\n".join(["subject_a,subject_b,score", *lines]))
    ui, asked = launch(tmp_path / "scores.csv"), answer(choice=WHO, confirmed=True)
    ui.menu("Erase a person")
    assert f"{WHO} (5 scores)" in asked[-1][1]
    assert (ui.session.evaluation.people, ui.session.evaluation.genuine_pairs, ui.failures) == (2, 2, [])


def test_the_last_stranger_is_not_erased_by_halves(launch, tmp_path, answer):
    fv.Embeddings(np.eye(4) + 1, list("aabb")).save(tmp_path / "two.npz")
    ui, asked = launch(tmp_path / "two.npz"), answer(choice="a", confirmed=True)
    ui.menu("Erase a person")
    assert (len(asked), "faceval erase" in ui.failures[0], ui.session.evaluation.people) == (1, True, 2)


def test_the_dialog_shows_what_is_stored_and_erases_it(launch, photos, tmp_path, answer):
    ui = launch(photos)
    answer(file_to_save=tmp_path / "door.faceval", confirmed=False)
    ui.menu("Save project")
    ui.menu("Hide faces")
    ui.session.set_threshold(0.5)
    ui.bench.preferences.flush()
    ui.settle()
    assert "door.faceval" in (config_folder() / "window.ini").read_text()
    assert not [path for path in (config_folder(), config_folder() / "window.ini") if not is_private(path)]
    ui.menu("Stored data and privacy")
    dialog = ui.window.findChild(PrivacyDialog)

    def shown():
        return " ".join(each.text() for each in dialog.findChildren(QLabel) if each.isVisible())

    ui.click(dialog.erase_everything)
    assert all(words in shown() for words in ("12 photos", "1 unsaved project", "12 embeddings of 4 people"))
    answer(confirmed=True)
    ui.click(dialog.erase_everything)
    ui.session.set_threshold(0.6)
    ui.settle()
    assert shown().count("nothing") == 4 and not any(kind.files for kind in fv.stored())
    assert (ui.bench.preferences.recent, ui.bench.thumbnails.hidden) == ([], True)
    assert (tmp_path / "door.faceval").exists()


def test_an_unexpected_error_shows_a_dialog_and_keeps_the_project(launch, faces, monkeypatch, caplog):
    ui = launch(faces)
    ui.session.edit(fv.Edit("merge", "1", "2"))
    ui.settle()
    project, faults = ui.session.project, ui.window.faults
    monkeypatch.setattr(sys, "excepthook", faults.catch)
    (broken := QPushButton(ui.window)).clicked.connect(lambda: {}[WHO])
    for fail in (broken.click, lambda: ui.session.exporter.start(lambda _: int(WHO), print)):
        fail()
        ui.until(lambda: faults.dialog and faults.dialog.isVisible())
        assert "still open" in faults.dialog.text() and "test_privacy.py" in faults.dialog.detailedText()
        assert WHO not in faults.dialog.detailedText() + caplog.text
        faults.dialog.close()
    broken.click()  # the same fault again is only in the banner
    ui.settle()
    assert (faults.dialog.isVisible(), len(ui.failures), caplog.text.count("Error\n")) == (False, 3, 3)
    assert (ui.session.project, read_copy(recovery_files()[0])[0].edits) == (project, project.edits)


def test_the_window_works_with_a_cache_folder_that_cannot_be_used(launch, photos, tmp_path, answer, monkeypatch):
    for name in ("FACEVAL_CACHE", "FACEVAL_CONFIG"):
        monkeypatch.setenv(name, str(photos / "a/a_0001.png/folder"))
    ui = launch(photos)
    ui.session.set_threshold(0.5)
    ui.until(lambda: ui.failures)
    answer(file_to_save=tmp_path / "door.faceval")
    ui.menu("Save project")
    assert ("recovery copy" in ui.failures[0], fv.load_project(tmp_path / "door.faceval").system.threshold) == (
        True,
        0.5,
    )


def test_the_window_opens_no_connection(launch, photos):
    with offline() as attempts:
        ui = launch(photos)
        for title in VIEWS:
            ui.view(title)
        ui.menu("Stored data and privacy")
        assert (ui.session.evaluation.people, attempts) == (4, [])
