import hashlib
import os
from pathlib import Path

import pytest
import torch

import faceval_gui as fv
from faceval_gui.vision import weights as module
from faceval_gui.vision.weights import find_weights
from tests.support.models import Trap

CONTENT = b"weights" * 500_000
FILE = module.MODELS["vggface2"][0]


@pytest.fixture(autouse=True)
def _expecting_our_content(monkeypatch):
    monkeypatch.setitem(module.MODELS, "vggface2", (FILE, hashlib.sha256(CONTENT).hexdigest()))


@pytest.fixture
def served(server, tmp_path, monkeypatch):
    """The folder of a local server that stands in for the makers'."""
    monkeypatch.setattr(module, "RELEASE", server)
    return tmp_path


def test_weights_are_downloaded_once_with_progress(served):
    (served / FILE).write_bytes(CONTENT)
    updates = []
    found = find_weights(None, fv.Progress(updates.append))
    assert (found.path.read_bytes(), found.pipeline.weights_name) == (CONTENT, "vggface2")
    assert {update.done for update in updates} == {0, 1, 2, 3}
    (served / FILE).unlink()
    assert find_weights(None, fv.Progress()) == found


def test_a_mismatch_names_both_hashes_and_the_way_out(served):
    (served / FILE).write_bytes(b"other")
    with pytest.raises(fv.FaceValError) as raised:
        find_weights(None, fv.Progress())
    for part in (hashlib.sha256(b"other").hexdigest(), hashlib.sha256(CONTENT).hexdigest(), "--model FILE"):
        assert part in str(raised.value)


def test_a_failed_download_says_which_file_to_get(served):
    with pytest.raises(fv.FaceValError, match=f"Get http.*/{FILE} .* --model FILE"):
        find_weights(None, fv.Progress())


def test_facenet_pytorchs_copy_is_reused():
    theirs = Path(os.environ["TORCH_HOME"]) / "checkpoints" / FILE
    theirs.parent.mkdir(parents=True)
    theirs.write_bytes(CONTENT)
    assert find_weights(None, fv.Progress()).path == theirs


def test_the_environment_chooses_unless_the_caller_does(tmp_path, monkeypatch):
    (tmp_path / "mine.pt").write_bytes(CONTENT)
    monkeypatch.setenv("FACEVAL_MODEL", str(tmp_path / "mine.pt"))
    assert find_weights(None, fv.Progress()).path.name == "mine.pt"
    with pytest.raises(fv.FaceValError, match="neither a weights file nor one of"):
        find_weights("arcface", fv.Progress())


def test_a_wrong_weights_file_is_explained_and_never_run(photos, tmp_path):
    (tmp_path / "text.pt").write_text("not weights")
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "other.pt")
    torch.save(Trap(tmp_path / "sprung"), tmp_path / "trap.pt")
    torch.save(Trap(tmp_path / "sprung"), tmp_path / "old-trap.pt", _use_new_zipfile_serialization=False)
    torch.save(torch.nn.Linear(2, 2), tmp_path / "old-model.pt", _use_new_zipfile_serialization=False)
    convert = r".*torch\.save\(model\.state_dict"
    messages = {"text": "not a PyTorch", "trap": f"holds more than weights{convert}"}
    messages |= dict.fromkeys(("other", "old-trap", "old-model"), f"does not hold Inception{convert}")
    for name, message in messages.items():
        with pytest.raises(fv.FaceValError, match=f"{name}.pt .*{message}"):
            fv.embed(photos, model=tmp_path / f"{name}.pt")
    assert not (tmp_path / "sprung").exists()
