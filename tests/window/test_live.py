import os
import threading

import pytest
from PIL import Image

from faceval_gui.sources.video import VideoSource
from tests.support.systems import needs_pipes
from tests.support.video import Webcam, shots, write_video
from tests.support.window import LEFT, pixel


@pytest.fixture
def people(crowd_folder):
    """Two people's photos."""
    return [
        [Image.open(each).convert("RGB") for each in sorted(own.iterdir())]
        for own in sorted(crowd_folder.iterdir())[:2]
    ]


@pytest.fixture
def webcam(people, tmp_path, monkeypatch):
    monkeypatch.setattr("faceval_gui.gui.views.live.cameras", lambda: [VideoSource(0, "Desk camera")])
    for name, value in (
        ("sources.feed.RETRY_SECONDS", 0.05),
        ("workflows.capture.ENROL_GAP", 0),
        ("workflows.capture.KEEP_GAP", 0),
    ):
        monkeypatch.setattr(f"faceval_gui.{name}", value)
    return Webcam(monkeypatch, write_video(tmp_path / "ann.avi", shots(20, (people[0][0], 150, 1))))


@pytest.fixture
def live(launch, crowd_project, webcam):
    ui = launch(crowd_project)
    ui.session.set_threshold(0.75)
    return ui, ui.view("Live")


def says(ui, view, words):
    ui.until(lambda: words in " ".join(view.stage.words) or ui.failures)
    assert not ui.failures


def test_enrol_verify_unplug_recover_and_leave(live, webcam, people, answer, tmp_path):
    ui, view = live
    assert view.sources.currentText() == "Desk camera"
    ui.qtbot.mouseClick(view.switch, LEFT)
    says(ui, view, "Nobody is enrolled")
    answer(words="Ann")
    view.enrol_from_camera()
    says(ui, view, "Accepted Ann")
    assert "stranger" in view.plots.odds.text()
    assert view.camera.moment.rate > 0 < view.camera.moment.latency

    webcam.plugged = False
    says(ui, view, "Cannot judge Desk camera")
    webcam.video, webcam.plugged = write_video(tmp_path / "bob.avi", shots(20, (people[1][0], 150, 1))), True
    says(ui, view, "Rejected Not Ann")

    trace = view.plots.trace
    bottom = pixel(trace, -5)
    bottom.setY(trace.mapFromScene(trace.getViewBox().sceneBoundingRect().bottomLeft()).y() - 3)
    ui.qtbot.mousePress(trace.viewport(), LEFT, pos=bottom)
    says(ui, view, "Accepted Ann")
    ui.qtbot.mouseRelease(trace.viewport(), LEFT, pos=bottom)
    ui.view("Curves")
    ui.until(lambda: not webcam.open)
    assert ui.session.calibration.threshold < 0
    assert not list(tmp_path.rglob("*.png"))


def test_people_come_from_a_photo_or_the_project_and_can_be_claimed(live, crowd_folder, answer):
    ui, view = live
    ann, bob = sorted(crowd_folder.iterdir())[:2]
    answer(file_to_open=min(ann.iterdir()), words="Ann", choice=bob.name)
    view.enrol_from_photo()
    view.enrol_from_project()
    ui.settle()
    ui.qtbot.mouseClick(view.switch, LEFT)
    says(ui, view, "Accepted Ann")
    assert view.camera.moment.reading.search.gallery == 2
    view.people.setCurrentRow(1)
    says(ui, view, f"Rejected Not {bob.name}")
    assert view.camera.moment.reading.search.threshold == 0.75


def test_captured_photos_differ_and_open_as_a_data_set(live, webcam, people, answer, tmp_path, monkeypatch):
    ui, view = live
    monkeypatch.setattr("faceval_gui.workflows.capture.TO_KEEP", 2)
    (tmp_path / "set").mkdir()
    for name, photos in zip(("Ann", "Bob"), people, strict=True):
        webcam.video = write_video(
            tmp_path / f"{name} 2.avi", [shot for photo in photos for shot in shots(3, (photo, 150, 1))]
        )
        view.camera.start(VideoSource(0, name))
        answer(folder=tmp_path / "set", words=name)
        view.capture_photos()
        ui.until(lambda: not view.camera.capture)
    answer(words="../Eve")
    view.capture_photos()
    assert "cannot name a folder" in ui.failures.pop()
    view.camera.stop()
    ui.click(view.calibrate)
    assert (ui.session.evaluation.genuine_pairs, ui.session.evaluation.impostor_pairs) == (2, 4)


@needs_pipes
def test_a_source_that_stalls_accepts_nobody_and_then_ends(live, crowd_folder, people, answer, tmp_path, monkeypatch):
    ui, view = live
    monkeypatch.setattr("faceval_gui.sources.feed.STALL_SECONDS", 0.5)
    video, go_on = (
        write_video(tmp_path / "long.mkv", shots(70, (people[0][0], 150, 1)), rate=12).read_bytes(),
        threading.Event(),
    )
    os.mkfifo(pipe := tmp_path / "stream")

    def send():
        with pipe.open("wb", buffering=0) as file:
            file.write(video[: len(video) * 9 // 10])
            go_on.wait(60)

    (sender := threading.Thread(target=send, daemon=True)).start()
    view.camera.enrol_from_project(min(crowd_folder.iterdir()).name)
    answer(file_to_open=pipe)
    view.sources.setCurrentText("A video file\u2026")
    ui.qtbot.mouseClick(view.switch, LEFT)
    try:
        says(ui, view, "Accepted")
        says(ui, view, "Cannot judge stream has stopped sending")
    finally:
        go_on.set()
    says(ui, view, "stream has ended")
    sender.join()
    assert view.switch.text() == "Start"


def test_closing_the_window_releases_the_camera(live, webcam):
    ui, view = live
    ui.qtbot.mouseClick(view.switch, LEFT)
    says(ui, view, "Nobody is enrolled")
    view.demo.showFullScreen()
    ui.window.close()
    assert (webcam.open, view.demo.isVisible()) == (0, False)
