import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from pypdf import PdfReader

import faceval_gui as fv
from tests.support.data import crowd, every_pair, unit


def named(vectors, people):
    return fv.Embeddings(vectors, [f"p{each}" for each in people], [f"p{p}/{row}.jpg" for row, p in enumerate(people)])


def of_kind(source, *kinds):
    return [finding for finding in fv.health(source) if finding.kind in kinds]


def test_copies_of_real_photos_change_no_figure(photos, weights):
    clean = fv.evaluate(photos, model=weights)
    shutil.copy(photos / "a/a_0001.png", photos / "a/Copy of a_0001.png")
    Image.open(photos / "b/b_0001.png").resize((184, 224)).save(photos / "b/b_0001 (1).jpg")
    ImageOps.mirror(Image.open(photos / "c/c_0002.png")).save(photos / "c/c_0002 mirrored.png")
    copied = fv.evaluate(photos, model=weights)
    assert not clean.provenance.duplicates
    assert [each.original for each in copied.provenance.duplicates] == ["a/a_0001.png", "b/b_0001.png", "c/c_0002.png"]
    assert copied.comparisons.genuine_scores == pytest.approx(clean.comparisons.genuine_scores)
    assert copied.impostor_pairs == clean.impostor_pairs
    assert fv.evaluate(photos, model=weights, keep_duplicates=True).genuine_pairs == 21
    assert fv.evaluate(photos, model=weights, edits=[fv.Edit("keep", "b/b_0001 (1).jpg")]).genuine_pairs == 15


@given(st.lists(st.integers(0, 29), max_size=20, unique=True), st.sampled_from([0, 0.004]), st.integers(0, 9))
def test_copied_embeddings_never_flatter_fnmr(rows, blur, seed):
    vectors, people = crowd([3] * 10, size=128, seed=seed)
    copies = unit(vectors[rows] + blur * np.random.default_rng(seed).normal(size=(len(rows), 128)))
    found = fv.evaluate(fv.Embeddings(np.vstack([vectors, copies]), np.append(people, people[rows])))
    assert len(found.provenance.duplicates) == len(rows)
    assert found.comparisons.genuine_scores == pytest.approx(np.sort(every_pair(vectors, people)[0]), abs=1e-6)


def test_an_edit_takes_a_photos_copies_along():
    vectors, people = crowd([3] * 4)
    faces = named(np.vstack([vectors, vectors[:1]]), np.append(people, people[0]))
    assert fv.evaluate(faces, edits=[fv.Edit("exclude", faces.paths[0])]).provenance.photos == 11
    moved = fv.evaluate(faces, edits=[fv.Edit("relabel", faces.paths[0], "new")])
    assert (moved.provenance.photos, moved.at(0.999).false_matches) == (12, 0)


def test_only_copies_is_no_evidence():
    vectors, people = crowd([1] * 5)
    with pytest.raises(fv.FaceValError, match="all copies of one picture"):
        fv.evaluate(fv.Embeddings(np.repeat(vectors, 2, 0), np.repeat(people, 2)))


def test_a_listed_pair_of_copies_is_left_out_and_edits_reach_the_list(tmp_path):
    vectors, _ = crowd([1] * 6)
    vectors[2] = vectors[0]
    faces = fv.Embeddings(vectors, list("aaabbc"), ["a/1.jpg", "a/2.jpg", "a/3.jpg", "b/1.jpg", "b/2.jpg", "c/1.jpg"])
    (pairs := tmp_path / "pairs.txt").write_text("a 1 2\na 1 3\nb 1 2\na 3 b 1\na 1 c 1\nb 2 c 1\n")

    def counts(*edits):
        found = fv.evaluate(faces, pairs=pairs, edits=edits)
        return found.genuine_pairs, found.impostor_pairs, found.fta

    assert counts() == (2, 3, 0)
    assert counts(fv.Edit("merge", "c", "b")) == (3, 2, 0)
    assert counts(fv.Edit("exclude", "b/2.jpg")) == (1, 2, 0)


@pytest.mark.parametrize("offset", [0, 0.2])  # some models score even strangers above 0.8
def test_planted_faults_are_found_and_their_fixes_undo_them(offset):
    vectors, people = crowd([4] * 80, size=128)
    vectors, labels = vectors + offset, people.copy()
    assert not fv.health(named(vectors, people))
    first, second = (np.flatnonzero(people == person)[0] for person in (0, 1))
    labels[[first, second]] = 1, 0
    labels[np.flatnonzero(people == 2)[:2]] = 99
    found = fv.health(faces := named(vectors, labels))
    assert {(each.kind, *sorted(each.photos or each.people)) for each in found} == {
        ("wrong_folder", faces.paths[first]),
        ("wrong_folder", faces.paths[second]),
        ("split_person", "p2", "p99"),
    }
    mended = fv.evaluate(faces, edits=[next(iter(each.fixes.values())) for each in found])
    assert mended.auc == fv.evaluate(named(vectors, people)).auc
    dismissals = tuple(list(each.fixes.values())[-1] for each in found)
    assert not fv.health(checked := fv.Project((fv.System(faces),), edits=dismissals))
    assert fv.evaluate(checked).auc == fv.evaluate(faces).auc


def test_a_dominant_person_is_found_and_limited():
    faces = named(*crowd([40] + [3] * 30, size=128))
    (found,) = fv.health(faces)
    assert found.description == "p0 has 40 photos, which make 90% of the genuine pairs"
    assert fv.evaluate(faces, edits=list(found.fixes.values())).genuine_pairs == 45 + 90
    assert not of_kind(named(*crowd([15] * 4, size=128)), "dominant_person")


edit = st.one_of(
    st.tuples(st.just("exclude"), st.integers(0, 23)),
    st.tuples(st.just("relabel"), st.integers(0, 23), st.integers(0, 9)),
    st.tuples(st.just("merge"), st.integers(0, 7), st.integers(0, 9)),
    st.tuples(st.just("exclude_person"), st.integers(0, 7)),
)


@given(st.lists(edit, max_size=4))
def test_edits_equal_the_same_changes_made_by_hand(steps):
    vectors, people = crowd([3] * 8)
    labels, edits = people.copy(), []
    for action, subject, *to in steps:
        by_photo = action in ("exclude", "relabel")
        edits.append(fv.Edit(action, f"{people[subject]}/row {subject}" if by_photo else subject, *to))
        labels[(np.arange(24) == subject if by_photo else labels == subject) & (labels >= 0)] = to[0] if to else -1
    found = fv.evaluate(fv.Embeddings(vectors, people), edits=edits)
    genuine, impostor = every_pair(vectors[labels >= 0], labels[labels >= 0])
    assert found.comparisons.genuine_scores == pytest.approx(np.sort(genuine), abs=1e-6)
    assert found.impostor_pairs == len(impostor)


def test_an_edit_of_nothing_is_refused():
    with pytest.raises(fv.FaceValError, match="has no 'nobody' to merge"):
        fv.evaluate(named(*crowd([3, 3])), edits=[fv.Edit("merge", "nobody", "p1")])
    with pytest.raises(fv.FaceValError, match="takes a photo and a person"):
        fv.Edit("relabel", "p0/1.jpg")


def test_exports_list_every_edit_and_name_nobody(faceval, tmp_path):
    vectors, people = crowd([3] * 30, size=128)
    faces = fv.Embeddings(vectors, [f"Zed{each:02}" for each in people], [f"Zed/{row}.jpg" for row in range(90)])
    edits = (
        fv.Edit("exclude", "Zed/4.jpg"),
        fv.Edit("merge", "Zed07", "Zed02"),
        fv.Edit("relabel", "Zed/0.jpg", "Zed new"),
    )
    fv.save_project(fv.Project((fv.System(faces),), edits=edits), project := tmp_path / "door.faceval")
    _, out, _ = faceval(
        "evaluate", project, "--acknowledge", "--export", tmp_path / "p.json", "--report", tmp_path / "r.pdf"
    )
    listed = ["Excluded photo 5", "Merged person 8 into person 3", "Relabelled photo 1 as person 31"]
    policy, report = (
        (tmp_path / "p.json").read_text(),
        "".join(p.extract_text() for p in PdfReader(tmp_path / "r.pdf").pages),
    )
    assert [each["description"] for each in json.loads(policy)["edits"]] == listed
    assert all(words in report for words in listed)
    assert "Zed" not in policy + report
    assert "Merged Zed07 into Zed02" in out
    found = json.loads(faceval("health", project, "--json")[1])["findings"]
    assert [each["description"] for each in found] == [each.description for each in fv.health(project)] != []
    assert found[0]["description"] in faceval("health", project)[1]
