import pytest

import faceval_gui as fv
from faceval_gui.sources import lfw
from faceval_gui.sources.pairs import read_pairs

pytestmark = pytest.mark.usefixtures("small_lfw")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_photos_and_pairs_arrive_once(photos, tmp_path, faceval):
    code, out, _ = faceval("lfw", target := tmp_path / "new" / "my data")
    assert (code, f'faceval evaluate "{target / "lfw"}"' in out) == (0, True)
    assert sorted(each.name for each in target.iterdir()) == ["lfw", "lfw-pairs.txt"]
    assert contents(target / "lfw") == contents(photos)
    assert len(read_pairs(target / "lfw-pairs.txt").find(["a/a_0001.png", "a/a_0002.png", "b/b_0001.png"], "")) == 2
    code, _, err = faceval("lfw", target)
    assert (code, "is already there" in err) == (2, True)


@pytest.mark.parametrize(("kept", "cause"), [(None, "could not be downloaded"), (1000, "has SHA-256")])
def test_a_missing_or_cut_file_leaves_nothing(kept, cause, tmp_path):
    data = (archive := tmp_path / "lfw.tgz").read_bytes()
    archive.write_bytes(data[:kept]) if kept else archive.unlink()
    with pytest.raises(fv.FaceValError, match=cause) as raised:
        fv.download_lfw(tmp_path / "new")
    assert lfw.FILES["lfw.tgz"][0] in str(raised.value)
    assert not list((tmp_path / "new").iterdir())


@pytest.mark.parametrize("step", ["Downloading LFW", "Unpacking LFW"])
def test_cancelling_leaves_nothing(step, tmp_path):
    progress = fv.Progress(lambda update: update.step == step and progress.cancel())
    with progress.active(), pytest.raises(fv.Cancelled):
        fv.download_lfw(tmp_path / "new")
    assert not list((tmp_path / "new").iterdir())


@pytest.mark.parametrize("name", ["pairs.txt", "x" * 300], ids=["a file", "too long"])
def test_a_place_that_cannot_be_a_folder_is_explained(name, tmp_path):
    with pytest.raises(fv.FaceValError, match="Cannot put LFW in"):
        fv.download_lfw(tmp_path / name)
