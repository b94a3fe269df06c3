import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faceval_gui as fv
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.units import UNITS
from faceval_gui.outputs import text
from faceval_gui.sources import projectfile
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import project_of
from tests.support.data import crowd, every_pair, exact_crowd
from tests.support.systems import is_private

ODD = "\u738b \udcff<b>"  # with a byte that no encoding explains


@pytest.fixture
def project(tmp_path):
    vectors, people = crowd([3] * 20)
    order = np.argsort(people, kind="stable")
    paths = [f"p{row // 3}/{row % 3}.jpg" for row in range(60)]
    faces = fv.Embeddings(vectors[order], [path.split("/")[0] for path in paths], paths, skipped=[Skipped(ODD, "x")])
    (tmp_path / "pairs.txt").write_text("2 1\np1 0 1\np1 0 p2 1\np3 0 1\np3 0 p4 1\n")
    (tmp_path / "groups.csv").write_text("identity,site\np1,north\np2,north\n")
    (tmp_path / "scores.csv").write_text("label,score\n1,0.9\n0,0.1\n0,\n1,0.7\n")
    (tmp_path / "photos").mkdir()
    markers = fv.Marker(ODD, 0.1 + 0.2), fv.Marker("EER", rule=fv.Rule("eer")), fv.Marker("t", target=fv.Target(0.01))
    read = project_of(faces, ModelOptions(), tmp_path / "pairs.txt", tmp_path / "groups.csv")
    systems = (
        fv.System(faces, tmp_path / "photos", 1 / 3, markers, test=fv.Scores(genuine=[0.9, 0.8], impostor=[0.1, 0.2])),
        *(project_of(source, ModelOptions()).system for source in (tmp_path / "scores.csv", "sample")),
    )
    choices = {"target": fv.load_preset("android"), "rule": fv.Rule("cost", false_accept_cost=9), "unit": "l2"}
    edits = fv.Edit("relabel", "p9/0.jpg", ODD), fv.Edit("limit")
    return replace(read, systems=systems, edits=edits, usage=fv.Usage(7, 0.5, 3, 2), folds=3, **choices)


def test_everything_comes_back(project, tmp_path):
    fv.save_project(project, path := tmp_path / "p.faceval")
    back = fv.load_project(path)
    bare = [
        replace(
            each, systems=tuple(replace(one, data=None, test=None) for one in each.systems), pairs=None, groups=None
        )
        for each in (project, back)
    ]
    assert bare[0] == bare[1]
    assert (back.groups.groups, back.pairs.pairs) == (project.groups.groups, project.pairs.pairs)
    assert back.systems[1].data.labels.tolist() == [True, False, False, True]
    for active in range(3):
        plain = {"active": active} | ({"pairs": None, "groups": None} if active else {})
        before, after = (fv.evaluate(replace(each, **plain)) for each in (project, back))
        assert (before.provenance, before.fold_accuracies) == (after.provenance, after.fold_accuracies)
        assert np.array_equal(before.comparisons.tail_scores, after.comparisons.tail_scores)
    assert is_private(path)


def test_photos_are_found_when_they_move_with_the_project(project, tmp_path):
    fv.save_project(project, tmp_path / "p.faceval")
    (tmp_path / "new").mkdir()
    (tmp_path / "p.faceval").rename(tmp_path / "new/p.faceval")
    assert fv.load_project(tmp_path / "new/p.faceval").system.photos == tmp_path / "photos"
    (tmp_path / "photos").rename(tmp_path / "new/photos")
    assert fv.load_project(tmp_path / "new/p.faceval").system.photos == tmp_path / "new/photos"


def test_a_failed_save_keeps_the_old_file(project, tmp_path, monkeypatch):
    fv.save_project(project, path := tmp_path / "p.faceval")
    before, files = path.read_bytes(), set(tmp_path.iterdir())

    def full(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", full)
    with pytest.raises(fv.FaceValError, match="No space left"):
        fv.save_project(project, path)
    assert (path.read_bytes(), set(tmp_path.iterdir())) == (before, files)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "newer FaceVal"),
        ({"active": 7}, "cannot show"),
        ({"folds": "many"}, "'folds' in it is missing or damaged"),
        ({"edits": [{"action": "burn"}]}, "edits.0.action"),
    ],
)
def test_a_newer_or_altered_project_is_refused(project, tmp_path, change, message):
    fv.save_project(project, path := tmp_path / "p.faceval")
    record = json.loads(projectfile.choices(project, path)) | change
    with pytest.raises(fv.FaceValError, match=message):
        projectfile.load_project(path, json.dumps(record).encode())


def test_a_damaged_file_gives_a_message_or_the_same_project(project, tmp_path):
    fv.save_project(replace(project, systems=project.systems[:2]), path := tmp_path / "p.faceval")
    whole, random, refused = path.read_bytes(), np.random.default_rng(0), 0
    for place in random.integers(len(whole), size=150):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :] * bool(place % 5))
        try:
            back = fv.load_project(path)
            assert np.array_equal(back.system.data.paths, project.system.data.paths)
            assert back.pairs.pairs == project.pairs.pairs
        except fv.FaceValError:
            refused += 1
    assert refused > 100


def test_the_command_line_saves_and_follows_a_project(faceval, tmp_path):
    vectors, people = crowd([3] * 60)
    np.savez(tmp_path / "a.npz", embeddings=vectors, identities=people)
    path = tmp_path / "p.faceval"
    first = faceval("evaluate", tmp_path / "a.npz", "--fmr", 0.05, "--threshold", 0.45, "--save", path, "--json")[1]
    assert faceval("evaluate", path, "--json")[1] == first
    again = json.loads(faceval("evaluate", path, "--fmr", 0.02, "--json")[1])
    assert again["threshold"] == fv.evaluate(path).calibrate(fmr=0.02).threshold
    assert faceval("evaluate", path, "--save", path)[0] == 2


@given(st.integers(0, 20), st.integers(0, 400), st.sampled_from([-1e-9, 0, 1e-9, 3e-4]), st.sampled_from(list(UNITS)))
def test_a_threshold_decides_alike_in_every_unit(seed, pick, shift, name):
    vectors, people = exact_crowd([3] * 10, seed, flips=0.3)
    evaluation, unit = fv.evaluate(fv.Embeddings(vectors, people)), UNITS[name]
    scores = np.concatenate(every_pair(vectors, people))
    threshold = scores[pick] + shift
    shown = float(text.threshold(evaluation, threshold, unit))
    assert np.array_equal(scores >= unit.threshold(shown), scores >= threshold)
    if unit.is_distance and shift:
        distance = {"cosine_distance": 1 - scores, "squared_l2": 2 - 2 * scores, "l2": np.sqrt(2 - 2 * scores)}[name]
        assert np.array_equal(distance <= shown, scores >= threshold)
