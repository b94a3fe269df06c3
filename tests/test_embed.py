import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import faceval_gui as fv
from faceval_gui.core.files import cache_folder
from faceval_gui.vision.cache import Cache
from faceval_gui.vision.compiled import Compiled
from faceval_gui.vision.embedder import Embedder
from tests.support.systems import is_private, needs_links


@pytest.fixture
def embedded(monkeypatch):
    """The content of each photo that reaches the networks."""
    seen, real = [], Embedder.embed
    monkeypatch.setattr(Embedder, "embed", lambda self, files, *rest: seen.extend(files) or real(self, files, *rest))
    return seen


def test_real_faces_are_told_apart(orl, weights):
    result = fv.evaluate(orl, model=weights)
    assert result.provenance.photos + len(result.skipped) == 248
    assert len(result.skipped) <= 2
    assert result.eer < 0.03


def test_failures_are_listed_counted_and_kept_in_the_npz(photos, weights, tmp_path):
    Image.new("RGB", (200, 200)).save(photos / "a/wall.jpg")
    (photos / "b/broken.jpg").write_text("not a photo")
    (photos / "c/empty.jpg").touch()
    (photos / "d/notes.txt").touch()
    faces = fv.embed(photos, model=weights)
    assert [file.path for file in faces.skipped] == ["a/wall.jpg", "b/broken.jpg", "c/empty.jpg", "d/notes.txt"]
    faces.save(tmp_path / "faces.npz")
    again = fv.Embeddings.load(tmp_path / "faces.npz")
    assert (again.skipped, again.pipeline) == (faces.skipped, faces.pipeline)
    assert again.details["features"].shape == (12, 1792)
    assert fv.evaluate(again).fta == 3 / 15


@needs_links
def test_a_link_that_leads_nowhere_is_a_failed_photo(photos, weights, tmp_path):
    (photos / "c/gone.jpg").symlink_to(tmp_path / "nowhere")
    faces = fv.embed(photos, model=weights)
    assert ([file.path for file in faces.skipped], fv.evaluate(faces).fta) == (["c/gone.jpg"], 1 / 13)


def test_a_listed_pair_with_no_face_is_a_failed_attempt(photos, weights, tmp_path, embedded):
    Image.new("RGB", (200, 200)).save(photos / "b/b_0002.png")
    (tmp_path / "pairs.txt").write_text("2 1\na 1 2\na 1 b 1\nb 1 2\na 2 b 1\n")
    result = fv.evaluate(photos, pairs=tmp_path / "pairs.txt", model=weights)
    assert (result.genuine_pairs, result.impostor_pairs, result.fta, len(embedded)) == (1, 2, 0.25, 4)
    assert [file.path for file in result.skipped] == ["b/b_0002.png"]


def test_the_cache_follows_content_not_names(photos, weights, embedded):
    first = fv.embed(photos, model=weights)
    (photos / "a").rename(photos / "z")
    embedded.clear()
    assert np.array_equal(fv.embed(photos, model=weights).vectors, np.roll(first.vectors, -3, 0))
    assert not embedded
    changed = photos / "b/b_0001.png"
    Image.open(changed).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(changed)
    fv.embed(photos, model=weights)
    assert embedded == [changed.read_bytes()]
    assert is_private(cache_folder() / "faces.sqlite")

    pipeline = first.pipeline
    others = (
        replace(pipeline, weights_name="copy"),
        replace(pipeline, weights_sha256="0"),
        replace(pipeline, revision=0),
    )
    assert [Cache(other).key(b"x") == Cache(pipeline).key(b"x") for other in others] == [True, False, False]


def test_no_cache_stores_nothing(photos, weights):
    assert len(fv.embed(photos, model=weights, cache=False)) == 12
    assert not cache_folder().exists()


def test_a_cancelled_run_resumes(photos, weights, embedded, monkeypatch):
    monkeypatch.setattr("faceval_gui.workflows.embed.BATCH", 1)
    monkeypatch.setattr("faceval_gui.workflows.embed.MOST_THREADS", 1)
    progress = fv.Progress(lambda update: update.done >= 4 and progress.cancel())
    with pytest.raises(fv.Cancelled):
        fv.embed(photos, model=weights, progress=progress)
    embedded.clear()
    assert len(fv.embed(photos, model=weights)) == 12
    assert 0 < len(embedded) <= 8


def test_a_damaged_cache_is_begun_afresh(photos, weights, embedded):
    cache_folder().mkdir()
    (cache_folder() / "faces.sqlite").write_bytes(b"rubbish" * 500)
    first, second = (fv.embed(photos, model=weights) for _ in range(2))
    assert np.array_equal(first.vectors, second.vectors)
    assert len(embedded) == 12


@pytest.mark.parametrize(
    ("remove", "message"),
    [("*", "holds no photos"), ("[bcd]", "only one person"), ("*/*[23].png", "Nobody .* has two photos")],
)
def test_a_hopeless_folder_is_refused_before_any_weights_are_needed(photos, remove, message):
    for path in list(photos.glob(remove)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    with pytest.raises(fv.FaceValError, match=message):
        fv.evaluate(photos)


def test_a_folder_too_high_is_seen_through_and_one_too_low_gets_a_hint(photos, weights):
    assert set(fv.embed(photos.parent, model=weights).identities) == set("abcd")
    with pytest.raises(fv.FaceValError, match="none in a subfolder"):
        fv.evaluate(photos / "a")


def test_a_folder_with_no_face_says_why(photos, weights):
    for path in photos.glob("*/*"):
        path.write_bytes(b"")
    with pytest.raises(fv.FaceValError, match=r"No photo .* \(empty file: 12\)"):
        fv.evaluate(photos, model=weights)


def test_a_long_run_changes_to_the_compiled_network_and_gives_the_same_faces(photos, weights, monkeypatch):
    plain, calls, real = fv.embed(photos, model=weights, cache=False), [], Compiled.__call__
    monkeypatch.setattr(Compiled, "__call__", lambda *given: calls.append(1) or real(*given))
    for name in ("LONG_RUN", "BATCH"):
        monkeypatch.setattr(f"faceval_gui.workflows.embed.{name}", 4)
    assert fv.embed(photos, model=weights, cache=False).vectors == pytest.approx(plain.vectors, abs=1e-5)
    assert calls
