import numpy as np
import pytest

import faceval_gui as fv
from faceval_gui.core.presets import editable_copy, user_folder
from faceval_gui.core.provenance import Skipped
from faceval_gui.sources.folders import list_photos
from faceval_gui.sources.sample import PATH as SAMPLE
from tests.support.data import crowd
from tests.support.systems import needs_links

TABLE = "label,score\n1,0.9\n1,0.75\n0,-0.25\n0,0.5\n"


@pytest.fixture
def file(tmp_path):
    def write(content, name="scores[1].csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("-", "\u2212"),
        "Face score by label, 2026\n" + "".join(f'"a, b";{line}\n' for line in TABLE.replace(",", ";").split()),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", " , ").upper(),
        "Door trial\n\n" + TABLE.replace("\n", "\n\n") + ",\n",
        '"score","note","label"\n"0,9","a, b",TRUE\n"0,75",,Yes\n"-0,25",é,no\n"0,5",,impostor',
    ],
)
def test_a_table_as_people_save_it(file, content):
    scores = fv.open_source(file(content)).system.data
    assert (scores.genuine.tolist(), scores.impostor.tolist()) == ([0.9, 0.75], [-0.25, 0.5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header row"),
        ("label,score,score\n1,2,3\n", "exactly one column named 'score'"),
        (TABLE + "\n2,0.5\n", "Line 7 .* label '2'"),
        (TABLE + "1,high\n", "Line 6 .* score 'high'"),
        (TABLE + "1,inf\n", "finite"),
        (TABLE + "1,0,5\n", "Cannot read .* as a table"),
        ("label;score\n1;1,250\n0;900\n", "decimals or thousands"),
        ("label,score\n1,0.5\n", "no scores of different-person"),
        ("label,score\n", "no scores of same-person"),
    ],
)
def test_a_bad_table_is_explained(file, content, message):
    with pytest.raises(fv.FaceValError, match=message):
        fv.evaluate(file(content))


def test_a_missing_score_is_a_listed_failure(file):
    result = fv.evaluate(file(TABLE + "1,\n"))
    assert [(skipped.path, skipped.reason) for skipped in result.skipped] == [("line 6", "no score")]
    assert result.fta == 0.2


def test_plain_npz_files_open(tmp_path):
    vectors, people = crowd([3] * 5)
    np.savez(tmp_path / "a.npz", embeddings=vectors.astype(float), identities=people)
    assert fv.evaluate(tmp_path / "a.npz").auc == fv.evaluate(fv.Embeddings(vectors, people)).auc


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"embeddings": np.eye(2)}, "needs arrays named"),
        ({"embeddings": np.eye(2), "identities": ["a"]}, "2 vectors"),
        ({"embeddings": np.ones(2), "identities": ["a", "b"]}, "one row of numbers per photo"),
        ({"embeddings": [[1, 0], [0, 0]], "identities": ["a", "b"]}, "Row 1 .* all zeros"),
        ({"embeddings": [[np.nan, 0], [1, 0]], "identities": ["a", "b"]}, "Row 0"),
        ({"embeddings": np.eye(2), "identities": ["a", ""]}, "no identity"),
        ({"embeddings": np.eye(2), "identities": ["a", "a"]}, "only one person"),
        ({"embeddings": np.eye(2), "identities": ["a", "b"]}, "no same-person"),
        ({"embeddings": np.eye(2), "identities": np.array(["a", object()])}, "Python objects"),
        ({"embeddings": np.eye(2), "identities": ["a", "b"], "faceval": '{"version": 99}'}, "newer FaceVal"),
    ],
)
def test_a_bad_npz_is_explained(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(fv.FaceValError, match=message):
        fv.evaluate(tmp_path / "a.npz")


def test_names_may_be_bytes_or_the_word_none_but_not_missing():
    assert fv.Embeddings(np.eye(2), ["José".encode(), b"None"]).identities.tolist() == ["José", "None"]
    for names in (["a", None], [1.0, np.nan]):
        with pytest.raises(fv.FaceValError, match="no identity"):
            fv.Embeddings(np.eye(2), names)


def test_masked_scores_are_failed_captures():
    assert fv.evaluate(fv.Scores(genuine=np.ma.masked_less([3, 2, -9], 0), impostor=[0])).fta == 0.25


def test_a_cut_off_npz_is_explained(tmp_path, file):
    fv.Embeddings(*crowd([3] * 5)).save(tmp_path / "a.npz")
    with pytest.raises(fv.FaceValError, match=r"as an \.npz file"):
        fv.evaluate(file((tmp_path / "a.npz").read_bytes()[:900], "cut.npz"))


@pytest.fixture
def named():
    paths = ["Ann Lee/Ann Lee_0001.jpg", "Ann Lee/Ann Lee_0002.jpg", "Bo/Bo_0001.jpg", "Bo/Bo_0002.jpg"]
    return fv.Embeddings([[1, 0], [4, 3], [0, 1], [-3, 4]], ["Ann Lee", "Ann Lee", "Bo", "Bo"], paths)


PAIRS = "2\t1\nAnn Lee\t1\t2\nAnn Lee\t1\tBo\t1\nBo\t1\t2\nAnn Lee\t2\tBo\t1\n"


@pytest.mark.parametrize(
    "content", [PAIRS, PAIRS.replace("\t", " "), PAIRS.replace("\t", ",").replace("\n", ",,\r\n\r\n")]
)
def test_a_pair_list_picks_its_pairs(named, file, content):
    result = fv.evaluate(named, pairs=file(content, "pairs.txt"))
    assert result.comparisons.genuine.scores == pytest.approx([0.8, 0.8])
    assert result.comparisons.tail.scores == pytest.approx([0, 0.6])
    assert result.fold_accuracies == (1, 0.5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PAIRS + "Bo\t1\t2\n", "promises 4"),
        ("Bo\t1\t3\n", "Line 1 .* photo 3 of Bo"),
        ("2 1\nBo 1 2\nAnn Lee 1 2\nBo 1 Ann Lee 1\nBo 2 Ann Lee 1\n", "Fold 1 .* 2 same-person"),
        ("Bo\t1\t1\n", "with itself"),
        ("Bo\n", "should read"),
        ("", "no pairs"),
    ],
)
def test_a_bad_pair_list_is_explained(named, file, content, message):
    with pytest.raises(fv.FaceValError, match=message):
        fv.evaluate(named, pairs=file(content, "pairs.txt"))


def test_a_share_of_the_people_keeps_the_genuine_failure_rate(named, file):
    failed = [Skipped("Bo/Bo_0003.jpg", "no face found")]
    faces = fv.Embeddings(named.vectors, named.identities, named.paths, skipped=failed)
    result = fv.evaluate(faces, pairs=file("Bo 1 2\nBo 1 3\nBo 1 Ann Lee 1\nBo 2 Ann Lee 2\n", "pairs.txt"))
    assert result.among(np.ones(4, bool)).at(0.5).failed_captures == 0.5


def test_listing_accounts_for_every_file_but_clutter(tmp_path):
    for name in [
        "é/1.JPG",
        "é/visit/2.png",
        "é/notes.txt",
        "é/Thumbs.db",
        "é/._1.JPG",
        "loose.jpg",
        "__MACOSX/é/1.jpg",
    ]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    folder = list_photos(tmp_path, fv.Progress())
    assert folder.paths == ["é/1.JPG", "é/visit/2.png"]
    assert [(file.path, file.failure) for file in folder.ignored] == [("loose.jpg", False), ("é/notes.txt", False)]


@needs_links
def test_listing_outlasts_links_that_loop(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/1.jpg").touch()
    (tmp_path / "a/loop").symlink_to(tmp_path, target_is_directory=True)
    (tmp_path / "a/self.jpg").symlink_to("self.jpg")
    folder = list_photos(tmp_path, fv.Progress())
    assert (folder.paths, folder.ignored) == (["a/1.jpg", "a/self.jpg"], [])


def test_shipped_presets():
    targets = [fv.load_preset(name) for name in ("payment", "door-access", "photo-tagging")]
    assert [(target.fmr, target.fnmr) for target in targets] == [(1e-5, 0.1), (1e-3, 0.02), (1e-2, 0.05)]


def test_presets_from_standards_cite_them():
    targets = [fv.load_preset(name) for name in ("nist-800-63b", "android", "windows-hello")]
    assert [(t.fmr, t.fnmr, t.every_group) for t in targets] == [
        (1e-4, 0.05, True),
        (2e-5, 0.1, False),
        (1e-5, 0.05, False),
    ]
    assert all(target.source and "no certification" in target.citation for target in targets)


def test_a_saved_preset_comes_back_and_replaces_nothing():
    saved = fv.save_preset('../Café "B" wing', fv.Target(fmr=3e-4))
    assert saved == fv.load_preset("café-b-wing")
    assert (saved.title, saved.fmr, saved.fnmr) == ('../Café "B" wing', 3e-4, None)
    with pytest.raises(fv.FaceValError, match="already a preset"):
        fv.save_preset("Door access", saved)


def test_an_edited_preset_replaces_the_shipped_one():
    editable_copy("door-access").write_text('FMR = "0.07%"\n', encoding="utf-8-sig", newline="\r\n")
    assert fv.evaluate("sample").calibrate().target.fmr == 0.0007


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("fmr = 0.1\nfmnr = 0.1", "unknown setting 'fmnr'"),
        ("fmr = 2", "below 1"),
        ("fmr = 0,1", "line 1"),
        ("", "fmr ="),
    ],
)
def test_a_bad_preset_is_explained(content, message):
    user_folder().mkdir(parents=True)
    (user_folder() / "mine.toml").write_text(content)
    with pytest.raises(fv.FaceValError, match=message):
        fv.load_preset("mine")


def test_the_sample_is_small_and_holds_only_scores():
    assert SAMPLE.stat().st_size < 3_000_000
    with np.load(SAMPLE) as arrays:
        assert set(arrays) == {"photos_per_person", "scores", "pipeline"}
    sample = fv.evaluate("sample")
    assert (sample.people, sample.auc > 0.99) == (300, True)
