import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np
import polars as pl
import pytest

import faceval_gui as fv
from faceval_gui.core.face import NO_FACE, face_type
from faceval_gui.core.files import PARTS, cache_folder, replacing, sweep
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.policy_format import checksum
from faceval_gui.core.provenance import Skipped
from faceval_gui.vision.cache import Cache, cache_files, count_cached
from tests.support.data import featured
from tests.support.systems import needs_pipes, needs_size_limits

PIPELINE = Pipeline("1" * 64, "made up", network="ONNX")
KILLED = """
import os, sys
from pathlib import Path
from faceval_gui.core.files import replacing

with replacing(Path(sys.argv[1])) as file:
    file.write(b"half of the new")
    file.flush()
    os._exit(9)
"""


@pytest.fixture
def outcomes():
    faces = np.zeros(40, face_type(300))
    faces["embedding"] = np.random.default_rng(0).normal(size=(40, 300))
    return {Cache(PIPELINE).key(b"%d" % row): face for row, face in enumerate([*faces, NO_FACE])}


def plain(outcomes):
    return {key: each.tobytes() if isinstance(each, np.void) else each for key, each in outcomes.items()}


def put(outcomes):
    with closing(Cache(PIPELINE)) as cache:
        cache.put(outcomes)


def got(keys):
    with closing(Cache(PIPELINE)) as cache:
        return plain(cache.get(list(keys)))


@contextmanager
def room_for(size):
    """No file can grow beyond this, as on a full disk."""
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_damaged_cache_never_gives_a_wrong_face_and_heals(outcomes):
    put(outcomes)
    sound, right, rng, lost = cache_files()[0].read_bytes(), plain(outcomes), random.Random(0), 0
    # The header, the schema at the end of the first page, the two trees' roots, and anywhere.
    places = [
        *range(16, 60, 2),
        *range(3950, 4096, 5),
        *range(4096, 4110),
        *range(8192, 8206),
        *range(12_200, 12_288, 3),
    ]
    places += rng.sample(range(len(sound)), 60)
    flipped = [sound[:at] + bytes([sound[at] ^ 1 << rng.randrange(8)]) + sound[at + 1 :] for at in places]
    for damaged in (b"rubbish" * 500, sound[:50], sound[: len(sound) // 2], *flipped):
        cache_files()[0].write_bytes(damaged)
        found = got(outcomes)
        assert found.items() <= right.items()
        lost += found != right
        for _ in range(2):  # damage that only a write meets takes the other records with it
            put({key: outcomes[key] for key in right.keys() - got(outcomes)})
        assert got(outcomes) == right
    assert lost > 60


def test_one_flipped_byte_costs_one_record(outcomes):
    put(outcomes)
    key, content = next(iter(outcomes)), bytearray(cache_files()[0].read_bytes())
    content[content.index(outcomes[key].tobytes()[:16])] ^= 1
    cache_files()[0].write_bytes(content)
    assert outcomes.keys() - got(outcomes) == {key}


@needs_size_limits
def test_a_run_outlasts_a_full_disk_or_a_cache_that_cannot_be_used(photos, weights, tmp_path, caplog, monkeypatch):
    with room_for(40_000):
        first = fv.embed(photos, model=weights)
    monkeypatch.setenv("FACEVAL_CACHE", str(photos / "a/a_0001.png/cache"))
    assert np.array_equal(fv.embed(photos, model=weights).vectors, first.vectors)
    assert (len(first), caplog.text.count("cache cannot be used"), "a_0001" in caplog.text) == (12, 2, False)


@needs_size_limits
def test_a_full_disk_keeps_what_was_saved(outcomes, tmp_path):
    fv.save_project(project := fv.Project((fv.System(fv.evaluate("sample")),)), path := tmp_path / "p.faceval")
    put(some := dict(list(outcomes.items())[:5]))
    before = path.read_bytes()
    with room_for(100), pytest.raises(fv.FaceValError, match=r"Cannot write .*p\.faceval"):
        fv.save_project(project, path)
    with room_for(40_000), closing(Cache(PIPELINE)) as cache:
        cache.put(outcomes)
        assert plain(cache.get(list(outcomes))) == plain(some)
    assert (path.read_bytes(), list(tmp_path.iterdir()), got(outcomes)) == (before, [path], plain(some))


def test_a_killed_write_keeps_the_old_file_and_is_swept_up(tmp_path):
    (path := tmp_path / "p.faceval").write_bytes(b"old")
    assert subprocess.run([sys.executable, "-c", KILLED, path]).returncode == 9
    assert (path.read_bytes(), len(list(tmp_path.glob(PARTS)))) == (b"old", 1)
    with replacing(tmp_path / "other") as file:
        file.write(b"under way")
        file.flush()
        sweep(tmp_path)
    assert sorted(each.read_bytes() for each in tmp_path.iterdir()) == [b"old", b"under way"]


def test_instances_that_start_at_once_share_a_new_cache(outcomes, caplog):
    start, items = threading.Barrier(4), list(outcomes.items())

    def instance(number):
        start.wait()
        with closing(Cache(PIPELINE)) as cache:
            for item in items[number::4]:
                cache.put(dict([item]))

    for _ in range(5):
        shutil.rmtree(cache_folder(), ignore_errors=True)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(instance, range(4)))
        assert (got(outcomes), caplog.text) == (plain(outcomes), "")


def test_a_cache_that_another_instance_holds_is_not_taken_for_damaged(outcomes, monkeypatch):
    monkeypatch.setattr("faceval_gui.vision.cache.WAIT_SECONDS", 0.05)
    put(outcomes)
    with closing(sqlite3.connect(cache_files()[0])) as other:
        other.execute("BEGIN EXCLUSIVE")
        put({b"new": NO_FACE})
    assert count_cached() == len(outcomes)


def test_photos_that_vanish_during_a_run_are_listed(photos, weights, monkeypatch):
    monkeypatch.setattr("faceval_gui.workflows.embed.BATCH", 1)
    monkeypatch.setattr("faceval_gui.workflows.embed.MOST_THREADS", 1)
    progress = fv.Progress(lambda update: update.done == 1 and shutil.rmtree(photos / "d"))
    faces = fv.embed(photos, model=weights, progress=progress)
    with pytest.raises(FileNotFoundError) as missing:  # each system has its own words
        (photos / "d/d_0001.png").stat()
    assert (len(faces), faces.provenance.skipped_by_reason) == (9, {f"cannot be read ({missing.value.strerror})": 3})


@needs_pipes
@pytest.mark.parametrize("name", ["scores.csv", "faces.npz", "door.faceval"])
def test_a_pipe_is_refused_rather_than_waited_for(tmp_path, name):
    os.mkfifo(tmp_path / name)
    with pytest.raises(fv.FaceValError, match="not a regular file"):
        fv.evaluate(tmp_path / name)


@pytest.mark.parametrize(
    "change",
    [
        {"threshold": 10**400},
        {"threshold": float("nan"), "examples": []},
        {"quality": {"usual": [0] * 7}},
        {"baseline": {"means": {}, "rates": {}, "quantiles": {}}},
        {"searches": [{"gallery": "many", "threshold": 0.5, "supported": True}]},
        {"gate": 0},
    ],
)
def test_a_damaged_policy_is_refused_even_with_a_matching_checksum(tmp_path, change):
    scores = fv.Scores(genuine=np.linspace(0.5, 1, 50), impostor=np.linspace(0, 0.6, 50))
    fv.export_policy(fv.evaluate(scores).calibrate(fmr=0.1), path := tmp_path / "policy.json", acknowledge=True)
    values = json.loads(path.read_text()) | change
    path.write_text(json.dumps(values | {"checksum": checksum(values)}))
    with pytest.raises(fv.FaceValError, match="Cannot read"):
        fv.Verifier(path)


@pytest.mark.parametrize("value", ["0x" + "f" * 5000, "9" * 5000, "[" * 5000], ids=["hex", "long", "deep"])
def test_an_absurd_preset_is_refused(tmp_path, value):
    (tmp_path / "odd.toml").write_text(f"fmr = {value}")
    with pytest.raises(fv.FaceValError, match="Cannot read the preset"):
        fv.load_preset(tmp_path / "odd.toml")


@pytest.fixture(scope="module")
def gated_project():
    faces = featured([5] * 12)
    return fv.Project((fv.System(faces, gate=fv.fit_gate(faces)),))


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("0/uncertainty", lambda array: array[1:]),
        ("0/gate/usual", lambda array: array[:0]),
        ("0/data/paths", lambda array: np.full(len(array), 2**31, "u4").view("U1")),
        ("0/data/faceval", lambda record: record.item().replace(b"[]", b'[{"path": 1, "reason": ""}]')),
    ],
)
def test_a_project_with_a_damaged_part_is_refused(gated_project, tmp_path, member, change):
    fv.save_project(gated_project, path := tmp_path / "p.faceval")
    with np.load(path) as file:
        members = dict(file) | {member: change(file[member])}
    with path.open("wb") as file:
        np.savez(file, **members)
    with pytest.raises(fv.FaceValError, match="damaged"):
        fv.load_project(path)


def test_a_file_name_that_is_no_unicode_is_not_taken_for_damage(tmp_path):
    skipped = (Skipped("a/\udcff.jpg", "no face found"),)
    fv.Embeddings(np.eye(2), ["\udcff", "b"], skipped=skipped).save(tmp_path / "a.npz")
    assert fv.Embeddings.load(tmp_path / "a.npz").skipped == skipped


def test_a_date_beyond_the_calendar_is_refused(tmp_path):
    pl.DataFrame({"label": 1, "score": 0.5, "day": pl.Series([2**31 - 1]).cast(pl.Date)}).write_parquet(tmp_path / "a")
    with pytest.raises(fv.FaceValError, match="as Parquet"):
        fv.evaluate(tmp_path / "a")
