import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import faceval_gui as fv
from faceval_gui.stats.nesting import people_of
from tests.support.data import crowd


@pytest.fixture
def evaluate(weights):
    return lambda path, **choices: fv.evaluate(fv.Input(path, **choices), model=weights)


def counts(result):
    return result.people, result.genuine_pairs, result.impostor_pairs


@given(
    st.sampled_from(
        ["{who}/visit{half}", "site{site}/{who}", "all/{who}", "part{half}/{who}", "all/site{site}/{who}/day{half}"]
    ),
    st.integers(0, 99),
)
def test_the_faces_show_which_folders_are_people(pattern, seed):
    vectors, people = crowd([6] * 12, seed=seed, size=128)
    halves = np.argsort(np.argsort(people, kind="stable")) % 2
    paths = [pattern.format(who=who, site=who % 3, half=half) + "/1.jpg" for who, half in zip(people, halves)]  # noqa: B905
    assert people_of(vectors, paths)[1] == list(map(str, people))


def test_namesakes_at_two_sites_stay_two_people():
    vectors, people = crowd([5] * 8, size=128)
    assert len(set(people_of(vectors, [f"site{who // 4}/{who % 4}/1.jpg" for who in people])[1])) == 8


def test_nested_folders_and_the_level_that_overrules_the_faces(photos, evaluate):
    for name, site in zip("abcd", ("Nörth", "Nörth", "南", "南"), strict=True):
        (photos / site).mkdir(exist_ok=True)
        (photos / name).rename(photos / site / name)
    assert counts(evaluate(photos)) == (4, 12, 54)
    assert evaluate(photos, person_level=1).people == 2


def test_a_manifest_gives_what_its_folders_give(photos, evaluate):
    rows = [f"photos\\{path.parent.name}\\{path.name};{path.parent.name}\r\n" for path in photos.glob("*/*")]
    (manifest := photos.parent / "list.csv").write_text("File;Person\r\n" + "".join(rows), encoding="utf-8-sig")
    listed, plain = evaluate(manifest), evaluate(photos)
    assert (counts(listed), listed.auc) == (counts(plain), pytest.approx(plain.auc))
    (photos / "a/a_0001.png").unlink()
    with pytest.raises(fv.FaceValError, match=r"lists photos/a/a_0001\.png, but there is no"):
        evaluate(manifest)


def test_a_table_of_pairs_names_its_photos(photos, evaluate, weights):
    pairs = [("a/a_0001", "a/a_0002", "yes"), ("b/b_0001", "b/b_0003", "yes"), ("a/a_0001", "c/c_0001", "no")]
    text = "file_x,file_y,decision\n" + "".join(f"{a}.png,{b}.png,{label}\n" for a, b, label in pairs)
    (photos / "pairs.csv").write_text(text), (photos.parent / "pairs.csv").write_text(text)
    for result in (
        evaluate(photos / "pairs.csv"),
        fv.evaluate(photos, pairs=photos.parent / "pairs.csv", model=weights),
    ):
        assert (counts(result), result.auc) == ((3, 2, 1), 1)


def test_a_gallery_and_its_probes(photos, tmp_path, evaluate):
    shutil.copytree(photos, probes := tmp_path / "set/Probes")
    (gallery := tmp_path / "set/gallery").mkdir()
    for name in "abc":
        (probes / name / f"{name}_0001.png").rename(gallery / f"{name.upper()}.PNG")
    for result in (evaluate(tmp_path / "set"), evaluate(gallery, probes=probes)):
        assert (counts(result), result.auc) == ((4, 6, 21), 1)
