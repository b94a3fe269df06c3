import io
import json
import os
import shutil
import socket
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import faceval_gui as fv
from faceval_gui.core.face import FACE, face_type
from faceval_gui.core.faults import Unexpected
from faceval_gui.core.files import cache_folder, config_folder, private_folder
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.provenance import Skipped
from faceval_gui.sources.recovery import read_copy, write_choices, write_data
from faceval_gui.stats.rejection.quality import fit_usual
from faceval_gui.vision.cache import Cache, cache_files, count_cached
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import calibration_of, project_of
from faceval_gui.workflows.removal import people_in, without
from tests.support.data import featured
from tests.support.models import tiny
from tests.support.systems import is_private, open_to_everyone
from tests.support.tour import use_commands
from tests.support.traces import found_in, offline, traces_of

WHO = "Zelda_Quartz"
OURS, ANOTHER = Pipeline("1" * 64, "ours"), Pipeline("2" * 64, "another", network="ONNX")


@pytest.fixture
def faces():
    """Five photos each of twelve people. The first five are of `WHO`."""
    made = featured([5] * 12)
    order = np.argsort(made.identities, kind="stable")
    people = [f"p{row // 5}" if row >= 5 else WHO for row in range(60)]
    paths = [f"{who}/{who}_{row % 5}.jpg" for row, who in enumerate(people)]
    skipped = [Skipped(f"{WHO}/{WHO}_9.jpg", "no face found"), Skipped("p1/p1_9.jpg", "no face found")]
    skipped.append(Skipped(f"{WHO}_1.jpg", "not in a person's subfolder", False))
    details = {name: each[order] for name, each in made.details.items()}
    return fv.Embeddings(made.vectors[order], people, paths, pipeline=OURS, skipped=skipped, details=details)


@pytest.fixture
def network():
    with offline() as attempts:
        yield attempts


def gate_on(faces):
    model = fit_usual(faces.records()) | {"mean": faces.vectors.mean(0)}
    return fv.Gate("quality", 1, model, np.zeros(len(faces)), faces.fingerprint)


def cached(pipeline, records):
    cache = Cache(pipeline)
    cache.put({cache.key(b"%d" % row): record for row, record in enumerate(records)})
    return cache


def recovery_copy(project, number=0):
    write_data(project, path := private_folder(cache_folder(), "recovery") / f"{number:032x}.faceval")
    write_choices(project, path, None)
    return path


def test_no_byte_of_an_erased_person_is_left(faces, tmp_path):
    (tmp_path / "pairs.txt").write_text(
        f"3 1\n{WHO} 0 1\n{WHO} 0 p1 1\np2 0 1\np2 0 p1 1\np3 0 1\np3 2 p4 1\n"  # p3's photo 2 is really of WHO
    )
    (tmp_path / "groups.csv").write_text(f"identity,site\n{WHO.upper()},north\np2,north\np1,south\n")
    project = project_of(faces, ModelOptions(), tmp_path / "pairs.txt", tmp_path / "groups.csv")
    onnx = np.zeros(60, face_type(128))
    onnx["embedding"], onnx["picture"] = featured([1] * 60, seed=1).vectors[:, :128], faces.details["picture"]
    second = fv.Embeddings(featured([60], seed=2).vectors, faces.identities, faces.paths)
    test = fv.Embeddings(featured([6], seed=3).vectors, [WHO, WHO, "x", "x", "y", "y"])
    edits = fv.Edit("relabel", "p3/p3_2.jpg", WHO), fv.Edit("merge", "p11", WHO), fv.Edit("separate", "p2", WHO)
    edits += fv.Edit("exclude", faces.paths[0]), fv.Edit("exclude", "p5/p5_0.jpg")
    first = fv.System(faces, tmp_path / "gone", markers=(fv.Marker(f"Admits {WHO}", 0.4),), gate=gate_on(faces))
    report = replace(project.report, notes="Zelda Quartz wore glasses.")
    project = replace(project, systems=(first, fv.System(second, test=test)), edits=edits, report=report)
    fv.save_project(project, path := tmp_path / "door.faceval")
    for folder in (tmp_path, recovery_copy(project).parent):
        shutil.copy(path, folder / ".faceval-a1b2c3d4.part")
    for name in ("pairs.txt", "groups.csv"):
        (tmp_path / name).unlink()

    theirs = np.isin(faces.identities, [WHO, "p11"]) | (faces.paths == "p3/p3_2.jpg")
    traces = traces_of(WHO, faces.vectors[theirs], second.vectors[theirs], test.vectors[:2], onnx["embedding"][theirs])
    traces += traces_of("Zelda Quartz", faces.details["features"][theirs], faces.details["picture"][theirs])
    traces += [first.gate.model["mean"].tobytes()[:32]]
    # These stay open, as in another instance, so their records are still in the write-ahead log.
    with closing(cached(OURS, faces.records())) as ours, closing(cached(ANOTHER, onnx)) as another:
        assert len(found_in([tmp_path, cache_folder()], traces)) == 6
        erased = fv.erase_person(path, WHO)
        assert not found_in([tmp_path, cache_folder()], traces)
        for cache in (ours, another):
            left = np.array([bool(cache.get([cache.key(b"%d" % row)])) for row in range(60)])
            assert np.array_equal(left, ~theirs)  # though p3's others look like their photo 2
    assert (erased.cached, erased.recovery_copies, erased.gates) == (2 * (~left).sum(), 1, 1)
    for rest in (fv.load_project(path), read_copy(next(cache_folder().glob("recovery/*.faceval")))[0]):
        assert np.array_equal(rest.system.data.records(), faces.records(~theirs))
        assert (rest.edits, rest.groups.groups) == (edits[-1:], {"p2": "north", "p1": "south"})
        assert (rest.pairs.lines, rest.report.notes) == ([4, 5, 6], "*** wore glasses.")
        assert [file.path for file in rest.system.data.skipped] == ["p1/p1_9.jpg"]
        assert calibration_of(rest)[0].evaluation.genuine_pairs == 2


def test_the_caches_free_pages_are_cleared(faces, tmp_path):
    faces.save(path := tmp_path / "faces.npz")
    with closing(cached(OURS, faces.records())) as cache:
        keys = [(cache.key(b"%d" % row),) for row in range(3)]
    with closing(sqlite3.connect(cache_files()[0])) as database, database:
        database.execute("PRAGMA secure_delete = OFF")
        database.executemany("DELETE FROM outcomes WHERE key = ?", keys)
    assert fv.erase_person(path, WHO).cached == 2
    assert not found_in([tmp_path, cache_folder()], traces_of(WHO, faces.vectors[:5], faces.details["features"][:5]))
    assert (count_cached(), len(fv.Embeddings.load(path))) == (55, 55)


def test_a_picture_that_another_decoder_read_is_erased_too(faces, tmp_path):
    faces.save(path := tmp_path / "faces.npz")
    onnx = np.zeros(60, face_type(128))
    onnx["embedding"], onnx["picture"] = featured([1] * 60, seed=1).vectors[:, :128], faces.details["picture"]
    onnx["picture"][:, :13] ^= 1
    cached(ANOTHER, onnx).close()
    assert (fv.erase_person(path, WHO).cached, count_cached()) == (5, 55)


def test_a_damaged_cache_or_copy_could_hold_anyone_and_goes_whole(faces, tmp_path):
    faces.save(path := tmp_path / "faces.npz")
    cached(OURS, faces.records()).close()
    for file in (cache_files()[0], recovery_copy(fv.Project((fv.System(faces),)))):
        file.write_bytes(b"rubbish" + file.read_bytes()[7:-100])
    fv.erase_person(path, WHO)
    assert not found_in([cache_folder()], traces_of(WHO, faces.vectors[:5]))


def test_a_namesake_in_other_unsaved_work_is_left(faces, tmp_path):
    faces.save(path := tmp_path / "faces.npz")
    copy = recovery_copy(fv.Project((fv.System(fv.Embeddings(featured([60], seed=5).vectors, faces.identities)),)))
    assert fv.erase_person(path, WHO).recovery_copies == 0
    assert WHO in people_in(read_copy(copy)[0])


def test_edits_follow_their_photos_when_rows_move_up(faces):
    edits = fv.Edit("exclude", "p1/row 7"), fv.Edit("exclude", f"{WHO}/row 2"), fv.Edit("relabel", "p2/row 10", "p3")
    rest = without(fv.Project((fv.System(fv.Embeddings(faces.vectors, faces.identities)),), edits=edits), WHO).project
    assert rest.edits == (fv.Edit("exclude", "p1/row 2"), fv.Edit("relabel", "p2/row 5", "p3"))


def test_a_copy_under_another_name_goes_and_a_gate_on_others_stays(faces):
    test = fv.Embeddings(np.vstack([faces.vectors[:1], featured([5], seed=4).vectors]), list("xxxyyy"))
    others = without(fv.Project((fv.System(faces),)), WHO).project.system.data
    systems = fv.System(faces, test=test), fv.System(others, gate=gate_on(others))
    rest = without(fv.Project(systems), WHO).project
    assert (len(rest.system.test), rest.systems[1].gate) == (5, systems[1].gate)


def test_real_photos_are_erased_from_the_cache_and_never_touched(photos, weights, faceval):
    Image.new("RGB", (200, 200)).save(photos / "a/wall.jpg")
    faces, before = fv.embed(photos, model=weights), sorted(photos.rglob("*"))
    assert json.loads(faceval("erase", photos, "--person", "a", "--yes", "--json")[1])["cached"] == 3
    assert not found_in([cache_folder()], traces_of(WHO, faces.vectors[:3], faces.details["features"][:3]))
    assert (count_cached(), sorted(photos.rglob("*"))) == (9, before)


def test_a_persons_scores_go_from_every_column_and_from_a_test_set(tmp_path, faceval):
    rng, people = np.random.default_rng(0), [WHO, "p1", "p2", "p3"]
    rows = [(a, b, *rng.normal(a == b, 0.1, 2)) for a in people for b in people for _ in range(2)]
    rows += [("p1", WHO, "", 0.1), ("p1", "p2", "", 0.1)]

    def table(name, rows):
        lines = ["subject_a,subject_b,old score,new score", *(",".join(map(str, row)) for row in rows)]
        (path := tmp_path / name).write_text("\n".join(lines))
        return fv.open_source(path)

    expected = table("without.csv", [row for row in rows if WHO not in row])
    test = table("test.csv", [(WHO.upper(), "x", 0.1, 0.1), ("x", "x", 0.9, 0.9)]).system.data
    (folder := tmp_path / "work").mkdir()
    fv.save_project(project := table("with.csv", rows).with_system(test=test), path := folder / "door.faceval")
    recovery_copy(project)
    assert json.loads(faceval("stored", path, "--json")[1])["people"][WHO] == {"embeddings": 0, "scores": 30}
    erased = fv.erase_person(path, WHO)
    assert (erased.scores, erased.test_sets, erased.recovery_copies) == (31, 1, 1)
    assert not found_in([folder, cache_folder()], traces_of(WHO) + traces_of(WHO.upper()))
    for left, right in zip(fv.load_project(path).systems, expected.systems, strict=True):
        for part in ("genuine", "impostor", "labels"):
            np.testing.assert_array_equal(getattr(left.data, part), getattr(right.data, part))
        np.testing.assert_equal(vars(left.data.who), vars(right.data.who))
        assert (
            fv.evaluate(left.data).provenance.skipped_by_reason == fv.evaluate(right.data).provenance.skipped_by_reason
        )


def test_labels_and_not_folders_say_whose_a_photo_is(faces, tmp_path):
    """Every photo lies in a folder called p1, and the distances are raw."""
    paths = [f"p1/{row}.jpg" for row in range(60)]
    skipped = [Skipped("p1/a.jpg", "no face found", owner="p1"), Skipped("p1/b.jpg", "no face found", owner="p2")]
    about = {"metric": "l2", "probes": np.arange(60) % 5 > 0, "skipped": skipped}
    faces = fv.Embeddings(3 * faces.vectors, faces.identities, paths, **about)
    listed = [(row, row + step) for row in range(55) for step in (1, 5)]
    lines = [f"{paths[a]},{paths[b]},{faces.identities[a]},{faces.identities[b]}" for a, b in listed]
    (tmp_path / "pairs.csv").write_text("\n".join(["file_x,file_y,subject_x,subject_y", *lines]))
    (tmp_path / "groups.csv").write_text("\n".join(["path,site", *(f"{path},north" for path in paths)]))
    edits = fv.Edit("exclude", "p1/b.jpg"), fv.Edit("keep", "p1/20.jpg"), fv.Edit("exclude", "p1/a.jpg")
    project = project_of(faces, ModelOptions(), tmp_path / "pairs.csv", tmp_path / "groups.csv", edits=edits)
    fv.save_project(project, path := tmp_path / "door.faceval")
    assert fv.erase_person(path, "p1").photos == 6
    rest, others = fv.load_project(path), faces.identities != "p1"
    left, kept = rest.system.data, [(a, b) for a, b in listed if others[a] and others[b]]
    assert np.array_equal(left.vectors, faces.vectors[others]) and np.array_equal(left.probes, faces.probes[others])
    assert (left.metric, left.skipped, rest.edits) == ("l2", (skipped[1],), edits[:2])
    assert rest.pairs.owners == dict(zip(left.paths, left.identities, strict=True))
    assert (list(rest.groups.groups), len(rest.pairs.pairs)) == (left.paths.tolist(), len(kept))
    assert fv.evaluate(rest).genuine_pairs == sum(faces.identities[a] == faces.identities[b] for a, b in kept)


LAYOUTS = {
    "manifest": lambda who, number: f"{WHO if who == 'b' else 'b'}/{sum(who.encode())}_{number}.png",
    "gallery": lambda who, number: f"probes/{who}/{number}.png" if number else f"gallery/{who}.png",
    "nested": lambda who, number: f"{'north' if who in (WHO, 'b') else 'south'}/{who}/{number}.png",
}


@pytest.mark.parametrize("saved", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_person_goes_from_each_layout_and_every_models_cache(photos, weights, tmp_path, layout, saved):
    source = root = tmp_path / "laid out"
    (photos / "a").rename(photos / WHO)
    Image.new("RGB", (200, 200)).save(photos / WHO / "wall.png")
    lines = ["path,identity"]
    for person in photos.iterdir():
        for number, photo in enumerate(sorted(person.iterdir())):
            (to := root / (name := LAYOUTS[layout](person.name, number))).parent.mkdir(parents=True, exist_ok=True)
            photo.rename(to)
            lines.append(f"{name},{person.name}")
    if layout == "manifest":
        (source := root / "list.csv").write_text("\n".join(lines))
    else:
        (root / LAYOUTS[layout](WHO, 1)).with_name("notes.txt").touch()
    project = fv.open_source(source, model=weights)
    faces, other = project.system.data, fv.embed(source, model=f"{tiny(tmp_path / 'm.onnx')}:sface")
    (folder := tmp_path / "work").mkdir()
    fv.save_project(project, path := folder / "door.faceval")
    erased, theirs = fv.erase_person(path if saved else source, WHO), faces.identities == WHO
    assert (erased.photos, erased.cached, count_cached()) == (4, 6, 18)
    traces = traces_of(WHO, faces.vectors[theirs], other.vectors[np.isin(other.paths, faces.paths[theirs])])
    assert not found_in([cache_folder()], traces)
    if saved:
        rest = fv.load_project(path).system
        assert (rest.data.skipped, Path(rest.origin.path)) == ((), source)
        assert np.array_equal(rest.data.records(), faces.records(~theirs))
        assert fv.evaluate(path).people == 3
        assert found_in([folder], traces) == ["door.faceval"] * (layout == "manifest")  # b's folder bears the name


def test_a_name_at_two_levels_of_folders_is_not_guessed(photos, tmp_path):
    (root := tmp_path / "sites").mkdir()
    photos.rename(root / "a")
    with pytest.raises(fv.FaceValError, match="several levels"):
        fv.erase_person(root, "a")
    assert fv.erase_person(fv.Input(root, person_level=2), "a").photos == 3


def test_erasing_asks_first_and_names_a_mistake(faces, tmp_path, faceval, monkeypatch):
    fv.save_project(fv.Project((fv.System(faces),)), path := tmp_path / "door.faceval")
    cached(OURS, faces.records()).close()
    np.savez(tmp_path / "theirs.npz", embeddings=faces.vectors, identities=faces.identities)
    (tmp_path / "scores.csv").write_text(f"subject_a,subject_b,score\n{WHO},p1,0.5\n")
    for words, message in (
        ([tmp_path / "scores.csv", "--person", WHO, "--yes"], "never changes"),
        (["--everything"], "Add --yes"),
        ([path, "--person", WHO], "Add --yes"),
        ([path, "--everything", "--yes"], "Give either"),
        ([path, "--person", "Zelda Quartz", "--yes"], f"Did you mean '{WHO}'"),
        ([tmp_path / "theirs.npz", "--person", WHO, "--yes"], "not written by FaceVal"),
    ):
        code, _, error = faceval("erase", *words)
        assert code == 2 and message in " ".join(error.split())
    monkeypatch.setattr(sys, "stdin", typed := io.StringIO("n\ny\n"))
    typed.isatty = lambda: True
    assert faceval("erase", "--everything")[0] == 1
    assert "Embeddings of 60 photos" in (shown := faceval("stored", path)[1]) and f"{WHO}: 5 embeddings" in shown
    assert faceval("erase", path, "--person", WHO)[0] == 0
    assert WHO not in json.loads(faceval("stored", path, "--json")[1])["people"]


def test_erasing_everything_takes_only_what_faceval_wrote(faces, tmp_path, monkeypatch):
    for name in ("FACEVAL_CACHE", "FACEVAL_CONFIG"):
        monkeypatch.setenv(name, str(home := tmp_path / "home"))
    for name in ("thesis.txt", "faces.sqlite.bak", "recovery/mine.faceval", "weights/mine.pt", "presets/mine.toml"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("mine")
    open_to_everyone(home)
    mine = sorted(home.rglob("*"))
    cached(OURS, faces.records()).close()
    recovery_copy(fv.Project((fv.System(faces),)))
    for name in ("window.ini", "recovery/.faceval-a1b2c3d4.part", "weights/20180402-114759-vggface2.pt"):
        (home / name).write_text("FaceVal's")
    assert [len(kind.files) for kind in fv.erase_everything()] == [1, 3, 1, 1]
    assert (sorted(home.rglob("*")), is_private(home)) == (mine, False)
    assert not any(kind.files for kind in fv.stored())


def test_only_the_owner_can_read_what_is_kept(faces):
    before = os.umask(0)
    try:
        cache_folder().mkdir()
        cache_files()[0].touch()
        fv.save_preset("Ours", fv.Target(0.01))
        recovery_copy(fv.Project((fv.System(faces),)))
        with closing(cached(OURS, np.zeros(1, FACE))):
            kept = [path for root in (cache_folder(), config_folder()) for path in (root, *root.rglob("*"))]
            assert (len(kept), [path for path in kept if not is_private(path)]) == (10, [])
    finally:
        os.umask(before)


def test_a_logged_error_holds_none_of_its_text(caplog, tmp_path):
    try:
        try:
            {}[WHO]
        except KeyError as error:
            raise ValueError(f"{tmp_path} gave {np.full(3, 0.123456)}") from error
    except ValueError as error:
        Unexpected(error).log()
    assert all(words in caplog.text for words in ("ValueError", "after KeyError", "tests/test_privacy.py:"))
    assert not any(words in caplog.text for words in (WHO, str(tmp_path), "0.123456"))


def test_no_connection_is_opened_but_a_download_that_was_asked_for(
    photos, weights, tmp_path, faceval, monkeypatch, network
):
    monkeypatch.setenv("FACEVAL_MODEL", str(weights))
    use_commands(faceval, photos, tmp_path)
    fv.erase_everything()
    assert network == []

    with socket.create_server(("127.0.0.1", 0)) as server:  # the test's own, and even that is never reached
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr("faceval_gui.vision.weights.RELEASE", f"http://127.0.0.1:{server.getsockname()[1]}")
        assert "could not be downloaded" in faceval("evaluate", photos, "--model", "vggface2")[2]
        assert [(event, about[:2]) for event, about in network] == [("socket.getaddrinfo", server.getsockname())]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
