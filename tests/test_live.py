import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import faceval_gui as fv
from faceval_gui.core.progress import Progress
from faceval_gui.sources.feed import Feed, Frame
from faceval_gui.sources.video import VideoSource
from faceval_gui.stats.policy import Policy
from faceval_gui.stats.steady import WINDOW, Steady
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.live import eyes_for
from tests.support.data import crowd
from tests.support.faces import encoded
from tests.support.video import Webcam, shots, write_video

ONE, OTHER = np.eye(2)


@pytest.fixture(scope="module")
def policy(crowd_project, tmp_path_factory):
    fv.export_policy(
        fv.evaluate(crowd_project).calibrate(fmr=0.2, threshold=0.7), path := tmp_path_factory.mktemp("p") / "p.json"
    )
    return path


@pytest.fixture
def enrol(crowd_folder, tmp_path):
    """Ann is enrolled. It gives the folder, another photo of her, and a stranger's."""
    ann, stranger = sorted(crowd_folder.iterdir())[:2]
    (tmp_path / "enrol/Ann").mkdir(parents=True)
    *own, new = sorted(ann.iterdir())
    for photo in own:
        shutil.copy(photo, tmp_path / "enrol/Ann")
    return tmp_path / "enrol", Image.open(new).convert("RGB"), Image.open(min(stranger.iterdir())).convert("RGB")


def outcomes(*runs):
    """Each run is (face, score, frames)."""
    rule = Steady()
    return [rule.add(face, np.atleast_1d(score), 0.5).person for face, score, frames in runs for _ in range(frames)]


def test_the_rule_is_steady_and_forgets_at_a_change_of_face():
    assert outcomes((ONE, 0.5, WINDOW))[-2:] == [None, 0]
    assert outcomes((ONE, 0.9, 20), (ONE, 0.4, 3), (ONE, 0.9, 1))[WINDOW:] == [0] * 9
    assert outcomes((ONE, 0.9, 20), (ONE, 0.4, 4))[-1] is None
    assert outcomes((ONE, 0.9, 20), (OTHER, 0.9, 1))[-1] is None
    assert outcomes((ONE, [0.9, 0.1], 20), (ONE, [0.6, 0.9], 1))[-1] is None
    assert set(outcomes((ONE, 0.4, 30), (ONE, 0.9, 50))) == {None}  # waiting for a lucky spell does not pay
    alike = np.array([0.7, 0.71])
    assert outcomes((ONE, 0.9, 20), (alike, 0.9, 1))[-1] is None
    assert set(outcomes((ONE, 0.4, 30), (alike, 0.9, 50))) == {None}


def test_refused_frames_count_against_a_face():
    (rule := Steady()).add(ONE, np.ones(1), 0.5)
    for _ in range(30):
        rule.refuse()
    assert not [each for _ in range(50) if (each := rule.add(ONE, np.ones(1), 0.5)).person is not None]


@given(st.lists(st.booleans(), max_size=60))
def test_acceptance_needs_a_whole_window_and_most_frames(passes):
    found = outcomes(*((ONE, float(each), 1) for each in passes))
    if 0 in found:
        first = found.index(0) + 1
        assert first >= WINDOW and all(passes[first - WINDOW : first]) and np.mean(passes[:first]) >= 2 / 3


@pytest.mark.parametrize("lasting", [0.0, 0.5, 0.8])
def test_simulated_strangers_who_linger_get_in_no_more_often_than_on_one_frame(lasting):
    random = np.random.default_rng(0)
    passing = random.normal(size=(4000, 100))
    scores = np.sqrt(lasting) * random.normal(size=(4000, 1)) + np.sqrt(1 - lasting) * passing - 1.25
    accepted = sum(0 in outcomes(*((ONE, each, 1) for each in own)) for own in scores[(scores >= 0.5).sum(1) >= WINDOW])
    assert accepted / 4000 <= (scores >= 0.5).mean() < (scores >= 0.5).any(1).mean() / 3


def test_the_threshold_for_a_gallery_keeps_the_chance_of_matching_anyone():
    calibration = fv.evaluate(fv.Embeddings(*crowd([2] * 300))).calibrate(fmr=0.01)
    policy, (vectors, _) = Policy.of(calibration), crowd([1] * 4020, seed=1)
    for size in (1, 4, 20):
        search = policy.search(size)
        assert (search.supported, search.gallery >= size) == (True, True)
        assert ((vectors[20:] @ vectors[:size].T) >= search.threshold).any(1).mean() <= 0.0125
    assert ((vectors[20:] @ vectors[:20].T) >= policy.threshold).any(1).mean() > 0.05
    assert not policy.search(5000).supported


def test_a_frame_gives_the_embedding_that_its_file_gives(portraits, crowd_project, weights):
    pictures, pipeline = shots(4, (portraits[0], 150, 1)), crowd_project.system.pipeline
    eyes, mismatch = eyes_for(pipeline, ModelOptions(weights))
    seen = [eyes.see([np.array(each)])[0].face["embedding"] for each in pictures]
    embedder = fv.Verifier(Policy(0.5, "cosine_similarity", "met", pipeline), model=weights).embedder
    files = [face["embedding"] for face in embedder.embed([encoded(each) for each in pictures], Progress())]
    assert (mismatch, seen[0]) == ("", pytest.approx(files[0], abs=1e-5))
    assert min(np.sum(np.multiply(seen, files), axis=1)) > np.min(np.inner(files, files)) - 0.02  # tracked


def test_the_command_accepts_the_enrolled_and_nobody_else(faceval, policy, enrol, weights, tmp_path):
    folder, ann, stranger = enrol
    clips = {
        "ann": (shots(20, (ann, 150, 1)), ["Ann"]),
        "stranger": (shots(20, (stranger, 150, 1)), []),
        "one lucky frame": (shots(6, (stranger, 150, 1)) + shots(1, (ann, 155, 1)) + shots(6, (stranger, 150, 1)), []),
        "coming and going": ((shots(12, (ann, 150, 1)) + shots(1)) * 2, []),
        "side by side": (shots(20, (ann, 95, 0.8), (stranger, 215, 0.8)), []),
        "behind a stranger": (shots(20, (stranger, 150, 1.3), (ann, 275, 0.45)), []),
    }
    for name, (pictures, expected) in clips.items():
        video = write_video(tmp_path / f"{name}.avi", pictures)
        code, out, _ = faceval("live", policy, "--enrol", folder, "--source", video, "--model", weights, "--json")
        assert (code, json.loads(out)["frames"], json.loads(out)["accepted"]) == (0, len(pictures), expected), name
    out = faceval("live", policy, "--enrol", folder, "--source", tmp_path / "ann.avi", "--model", weights)[1]
    assert "Accepted: Ann" in out and "Spoofing is not tested" in out


def test_the_gate_applies_to_frames_and_to_enrolment(crowd_project, enrol, weights, tmp_path):
    gate = fv.fit_gate(crowd_project)
    policy = Policy.of(fv.evaluate(crowd_project, gate=gate).calibrate(threshold=0.5))
    video = write_video(tmp_path / "ann.avi", shots(20, (enrol[1], 150, 1)))
    door = fv.Door(replace(policy, gate=replace(gate, limit=99)), enrol[0], model=weights)
    assert door.watch(video).accepted == ["Ann"]
    object.__setattr__(door.policy.gate, "limit", 0)
    assert door.watch(video).states == {"accept": 0, "reject": 0, "cannot_judge": 20}
    with pytest.raises(fv.FaceValError, match=r"Nobody in .* could be enrolled"):
        fv.Door(door.policy, enrol[0], model=weights)


def test_only_the_newest_frame_is_given(portraits, tmp_path, monkeypatch):
    Webcam(monkeypatch, write_video(tmp_path / "v.avi", shots(20, (portraits[0], 150, 1))))
    with closing(Feed(VideoSource.parse("0"))) as feed:
        assert isinstance(feed.next(5), Frame)
        waited_from = time.monotonic()
        while not (feed._frame and feed._frame.taken > waited_from + 0.1):
            time.sleep(0.01)
        assert feed.next(5).taken > waited_from + 0.1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("97", "Camera 97 is not plugged in" if sys.platform == "linux" else "Camera 97 would not open"),
        ("missing.mp4", "no video file"),
        ("ftp://a:secret@b/c", "must start with rtsp"),
    ],
)
def test_a_source_that_cannot_be_had_is_explained(faceval, policy, enrol, weights, source, message):
    code, _, error = faceval("live", policy, "--enrol", enrol[0], "--source", source, "--model", weights)
    assert (code, message in error, "secret" in error) == (2, True, False)


@given(
    st.sampled_from(["hunter2", "hun@ter2", "hun/ter2", "h?un#ter2"]),
    st.sampled_from(["rtsp://", " RTSPS://", "rtsp:/"]),
)
def test_an_address_is_named_without_its_password(password, start):
    source = VideoSource.parse(f"{start}admin:{password}@door.example:554/live?token=ter2")
    assert (source.name.partition("://")[2], "ter2" in repr(source)) == ("door.example:554", False)


def test_no_library_prints_the_password():
    with socket.create_server(("127.0.0.1", 0)) as camera:
        threading.Thread(target=lambda: camera.accept()[0].close(), daemon=True).start()
        script = (
            "from faceval_gui.sources.feed import *\n"
            f"feed = Feed(VideoSource.parse('rtsp://admin:hunter2@127.0.0.1:{camera.getsockname()[1]}/live'))\n"
            "while not (news := feed.next(0.05)): pass\n"
            "print(news.message); feed.close()"
        )
        environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENCV")}
        run = subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, timeout=60, env=environment
        )
    assert ("Check the address" in run.stdout, "hunter2" in run.stdout) == (True, False)
    assert (len(run.stdout.splitlines()), run.stderr) == (1, "")
