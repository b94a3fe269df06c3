import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor

from faceval_gui.core.progress import Progress
from faceval_gui.gui.parts.boxed import PENS
from faceval_gui.outputs.charts import GENUINE
from faceval_gui.workflows.detection import detection
from tests.support.boxes import dlib_xml, group_photo, voc_xml
from tests.support.window import LEFT, cells, painted, pixels


@pytest.fixture
def view(ui):
    return ui.view("Detector")


def test_every_tab_fits_a_small_screen(ui):
    assert ui.panel.tabs.tabBar().sizeHint().width() <= ui.panel.tabs.width()


def test_imported_detections_follow_a_drag_with_no_photos(ui, view, tmp_path, answer):
    boxes = [(0, 0, 50, 50), (100, 0, 50, 50)]
    marked = dlib_xml(tmp_path / "a.xml", {"&lt;b>1.jpg": boxes, "2.jpg": boxes})
    rows = "<b>1.jpg,0,0,50,50,.9\n<b>1.jpg,100,10,50,50,.8\n2.jpg,0,90,50,50,.7\n2.jpg,0,0,50,50,.6\n"
    (table := tmp_path / "d.csv").write_text(f"path,x,y,width,height,score\n{rows}")
    page, plot = view.boxes, view.boxes.plot
    answer(file_to_open=marked)
    ui.click(page.open_file)
    assert page.notice.title.text() == "Where are the photos?"
    answer(file_to_open=table)
    ui.click(page.imported)
    assert page.lead.text() == "At confidence 0.6, it finds 3 of 4 faces, with 1 false detection."
    assert cells(page.table) == [["2.jpg", "1", "1", "1"], ["<b>1.jpg", "2", "0", "0"]]
    assert painted(plot, GENUINE) > 20
    assert (pixels(page.photo) == QColor(PENS["False"].color()).rgb()).sum() > 300

    at = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(0.26, 0.98)))
    ui.qtbot.mousePress(plot.viewport(), LEFT, pos=at)
    assert (page.confidence.text(), plot.marker.pos().x()) == ("0.9", 0.25)
    assert [each.kind for each in page.photo.boxes] == ["Missed", "Missed"]
    ui.qtbot.mouseRelease(plot.viewport(), LEFT, pos=at)
    ui.qtbot.keyClick(plot, Qt.Key.Key_Right)
    ui.settle()
    assert cells(page.table)[0] == ["2.jpg", "0", "2", "0"]
    page.iou.setValue(0.75)
    ui.type(page.confidence, "0,7")
    assert view.trial.found.counts == detection(marked, table, iou=0.75, confidence=0.7).counts
    ui.click(page.best)
    assert view.trial.found.confidence == 0.6

    for other in (view.classes, view.landmarks):
        view.setCurrentWidget(other)
        ui.settle()
    assert view.classes.section.values["ap50_95"] == detection(marked, table).ap50_95
    assert view.landmarks.notice.title.text() == "There are no landmarks to compare"
    table.write_text("path,x,y,width,height,score\n")
    view.setCurrentWidget(page)
    ui.click(page.imported)
    ui.click(plot.viewport(), at)
    assert "finds 0 of 4" in page.lead.text()
    assert not ui.failures
    assert ui.window.minimumSizeHint().width() <= 1280 and ui.window.minimumSizeHint().height() <= 660


def test_our_detectors_photos_are_shown_and_hidden(ui, view, tmp_path, portraits, answer):
    photo, boxes = group_photo(portraits)
    photo.save(tmp_path / "a.jpg")
    objects = [("head", x, y, x + width, y + height, 0) for x, y, width, height in boxes]
    voc_xml(tmp_path / "a.xml", [*objects, ("hat", 1, 1, 9, 9, 0)])
    answer(folder=tmp_path, choice="head")
    ui.click(view.boxes.open_folder)
    ui.click(view.boxes.face_class)
    assert "finds 3 of 3" in view.boxes.lead.text()
    shown = pixels(view.boxes.photo)
    ui.click(ui.window.hide_faces)
    hidden = pixels(view.boxes.photo)
    view.boxes.photo.image.fill(0)
    assert (shown != hidden).mean() > 0.3
    assert np.array_equal(hidden, pixels(view.boxes.photo))


def test_a_run_can_be_cancelled(ui, view, tmp_path, answer, monkeypatch):
    go = threading.Event()
    monkeypatch.setattr("faceval_gui.gui.state.trial.detection", lambda **_: go.wait(30) and Progress.current().check())
    answer(file_to_open=tmp_path / "a.xml")
    view.boxes.open_file.click()
    assert view.boxes.cancel.isVisible()
    view.boxes.cancel.click()
    go.set()
    ui.settle()
    assert (view.boxes.notice.title.text(), view.boxes.own.isVisible()) == ("Stopped", True)


def test_quality_scores_need_no_boxes(ui, view, tmp_path, answer):
    view.setCurrentWidget(page := view.quality)
    answer(file_to_open=(table := tmp_path / "q.csv"))
    ui.click(page.choose)
    assert "Cannot read" in page.notice.words.text()
    table.write_text("path,score,reference\na.jpg,2,1\nb.jpg,4,7\n")
    ui.click(page.choose)
    assert page.content.lead.text() == "On 2 photos, the quality score is off by 2 on average."


def test_speed_is_timed_on_request_and_survives_a_bad_model(launch, photos, weights, answer):
    ui = launch(photos)
    (view := ui.view("Detector")).setCurrentWidget(page := view.speed)
    assert not (page.worker.busy or page.add.isVisible())
    page.own.click()
    page.cancel.click()
    ui.settle()
    assert page.notice.title.text() == "Stopped"
    answer(folder=photos / "a", weights=str(photos / "missing.pt"))
    ui.click(page.choose)
    ui.click(page.add)
    assert "missing.pt" in page.notice.words.text()
    ui.click(page.own)
    assert [(each["model"], each["photos"]) for each in page.section.values["models"]] == [(weights.name, 12)]
