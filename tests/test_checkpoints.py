"""Weights in PyTorch's older format. torch's own reader, told to trust the file, is the oracle."""

import argparse
import json
import os
import random
import runpy
import shutil
from collections import Counter
from pathlib import Path

import facenet_pytorch
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import faceval_gui as fv
from faceval_gui.core.checkpoints import _TensorLayout
from faceval_gui.core.download import sha256
from faceval_gui.core.files import cache_folder
from faceval_gui.vision import weights as catalogue
from faceval_gui.vision.tensor_files import load_tensors
from tests.support.models import Trap
from tests.support.weights import makers_format_file

TYPES = torch.float64, torch.float32, torch.float16, torch.bfloat16, torch.int64, torch.int8, torch.uint8, torch.bool


def saved_the_old_way(value, path, **options):
    torch.save(value, path, _use_new_zipfile_serialization=False, **options)
    return path


def listed(tensors):
    return {name: (tensor.shape, tensor.tolist()) for name, tensor in tensors.items()}


@pytest.mark.parametrize("name", ["pnet.pt", "rnet.pt", "onet.pt"])
def test_the_detectors_files_are_read_as_torch_reads_them(name):
    path = Path(facenet_pytorch.__file__).parent / "data" / name
    assert listed(load_tensors(path)) == listed(torch.load(path, weights_only=False))


@given(st.lists(st.integers(0, 4), max_size=4), st.sampled_from(TYPES), st.integers(2, 5), st.randoms())
def test_any_view_of_any_type_comes_back(tmp_path_factory, shape, kind, protocol, chance):
    whole = (torch.rand(shape, generator=torch.Generator().manual_seed(0)) * 99).to(kind)
    part = whole[tuple(slice(chance.randrange(3), None, chance.randint(1, 2)) for _ in shape)]
    tensors = {"whole": whole, "part": part.permute(chance.sample(range(len(shape)), len(shape)))}
    tensors |= {"repeated": whole.expand(2, *shape), "parameter": torch.nn.Parameter(whole, requires_grad=False)}
    path = saved_the_old_way(tensors, tmp_path_factory.getbasetemp() / "views.pt", pickle_protocol=protocol)
    assert listed(load_tensors(path)) == listed(tensors)


def test_all_but_the_tensors_is_ignored_and_nothing_is_run(tmp_path):
    others = [argparse.Namespace(rate=0.1), np.float64(0.9), Counter("aab"), {1, 2}, torch.nn.Linear(2, 2), b"\xff"]
    checkpoint = {"others": others, "trap": Trap(tmp_path / "sprung"), "model": {"weight": torch.eye(2)}}
    found = load_tensors(saved_the_old_way(checkpoint, tmp_path / "training.pt"))
    assert (listed(found), (tmp_path / "sprung").exists()) == (listed({"model.weight": torch.eye(2)}), False)


@pytest.mark.parametrize(
    ("offset", "shape", "strides"),
    [(0, (7,), (1,)), (1, (2, 3), (3, 1)), (6, (), ()), (5, (2,), (-1,)), (-1, (1,), (1,)), (0, (3, 3), (2**62,) * 2)],
)
def test_a_tensor_cannot_reach_outside_its_storage(offset, shape, strides):
    with pytest.raises(ValueError, match="outside its storage"):
        _TensorLayout("key", offset, shape, strides).within({"key": np.zeros(6)})


def test_a_file_that_is_cut_short_is_refused(photos, tmp_path):
    whole = saved_the_old_way(torch.nn.Linear(9, 9).state_dict(), tmp_path / "cut.pt").read_bytes()
    for length in (len(whole) - 1, *random.Random(0).sample(range(len(whole)), 20)):
        (tmp_path / "cut.pt").write_bytes(whole[:length])
        with pytest.raises(fv.FaceValError, match="is damaged"):
            fv.embed(photos, model=tmp_path / "cut.pt")


def test_a_damaged_detector_is_named(photos, weights, tmp_path, monkeypatch):
    monkeypatch.setattr(facenet_pytorch, "__file__", str(tmp_path / "__init__.py"))
    with pytest.raises(fv.FaceValError, match=r"pnet\.pt is missing or damaged"):
        fv.embed(photos, model=weights)


def exported_script(path):
    """Its `verify`, and the embedding that it gives a photo."""
    script = runpy.run_path(str(path))
    return script["verify"], script["embed"]


def script_error(path, capsys):
    with pytest.raises(SystemExit) as stop:
        exported_script(path)
    assert stop.value.code == 2
    return capsys.readouterr().err


def test_the_default_models_first_run(faceval, server, crowd_project, tmp_path, monkeypatch, capsys):
    """From the download of a file in the makers' format, to a policy, a report, `verify` and the exported script."""
    file = catalogue.MODELS["vggface2"][0]
    monkeypatch.setattr(catalogue, "RELEASE", server)
    monkeypatch.setitem(catalogue.MODELS, "vggface2", (file, sha256(makers_format_file())))
    shutil.copy(makers_format_file(), tmp_path / file)
    root, faces = crowd_project.system.photos, crowd_project.system.data
    policy, script, report, project = (tmp_path / name for name in ("p.json", "p.py", "p.pdf", "p.faceval"))
    outputs = "--export", policy, "--export", script, "--report", report, "--save", project
    assert faceval("evaluate", root, "--fmr", 0.1, *outputs)[0] == 0
    assert fv.load_project(project).system.data.vectors == pytest.approx(faces.vectors, abs=1e-6)
    assert json.loads(policy.read_bytes())["pipeline"]["weights_name"] == "vggface2"
    assert report.read_bytes().startswith(b"%PDF")

    (tmp_path / file).unlink()  # it is not downloaded again
    reference, same, other = (root / faces.paths[row] for row in (0, 1, 5))
    assert [faceval("verify", policy, reference, probe)[0] for probe in (same, other)] == [0, 1]

    (stock_cache := Path(os.environ["TORCH_HOME"], "checkpoints")).mkdir(parents=True)
    (cache_folder() / "weights" / file).rename(stock_cache / file)
    verify, _ = exported_script(script)
    assert [verify(reference, probe) for probe in (same, other)] == ["accept", "reject"]
    saved_the_old_way(Trap(tmp_path / "sprung"), stock_cache / file)
    assert "does not hold the weights" in script_error(script, capsys)


@pytest.mark.parametrize("zipped", [False, True])
def test_the_script_loads_a_training_checkpoint_as_faceval_does(photos, weights, tmp_path, monkeypatch, capsys, zipped):
    state = {f"module.{name}": tensor for name, tensor in torch.load(weights).items()}
    torch.save(
        [{"epoch": 3, "model": state}, "notes"], own := tmp_path / "own.pth", _use_new_zipfile_serialization=zipped
    )
    faces = fv.embed(photos, model=own)
    fv.export_policy(fv.evaluate(faces).calibrate(fmr=0.5), tmp_path / "p.py", acknowledge=True)
    assert "Set FACEVAL_MODEL" in script_error(tmp_path / "p.py", capsys)
    monkeypatch.setenv("FACEVAL_MODEL", str(own))
    _, embed = exported_script(tmp_path / "p.py")
    assert embed(photos / faces.paths[0]) @ faces.vectors[0] > 0.95
