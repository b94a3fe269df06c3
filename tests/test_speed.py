import json
import os
import shutil

import numpy as np
import onnx
import pytest
import torch
from facenet_pytorch import InceptionResnetV1
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

import faceval_gui as fv


@pytest.fixture
def small_onnx(tmp_path):
    """A convolution to 4 x 7 x 7, and a matrix product to 8."""
    rng, shapes = np.random.default_rng(0), {"kernel": (4, 3, 16, 16), "matrix": (196, 8)}
    nodes = [
        helper.make_node("Conv", ["in", "kernel"], ["maps"], strides=[16, 16]),
        helper.make_node("Flatten", ["maps"], ["flat"]),
        helper.make_node("MatMul", ["flat", "matrix"], ["out"]),
    ]
    ends = {"in": ["n", 3, 112, 112], "out": ["n", 8]}
    graph = helper.make_graph(
        nodes,
        "small",
        *([helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)] for name, shape in ends.items()),
        [numpy_helper.from_array(rng.normal(size=shape).astype("f4"), name) for name, shape in shapes.items()],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), tmp_path / "s.onnx")
    return f"{tmp_path / 's.onnx'}:insightface"


def counted_by_hand():
    network, flops = InceptionResnetV1().eval(), []
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.Linear):
            layer.register_forward_hook(lambda own, _, out: flops.append(2 * out.numel() * own.weight[0].numel()))
    network(torch.zeros(1, 3, 160, 160))
    return sum(each.numel() for each in network.parameters()), sum(flops)


def test_every_model_is_timed_once_and_sized(photos, weights, small_onnx, faceval, monkeypatch):
    monkeypatch.setenv("FACEVAL_MODEL", str(weights))
    (photos / "a" / "cut.jpg").write_bytes(b"\xff\xd8")
    shutil.copytree(photos / "b", photos / "a" / "deeper")
    code, out, err = faceval("speed", photos / "a", "--model", small_onnx, "--model", small_onnx, "--json")
    assert code == 0, err
    small, facenet = json.loads(out)["models"]
    assert (small["parameters"], small["flops"]) == (4 * 768 + 196 * 8, 2 * (196 * 768 + 196 * 8))
    assert (facenet["parameters"], facenet["flops"]) == counted_by_hand()
    for each in (small, facenet):
        assert (list(each["seconds"]), each["photos"]) == (["decode", "detect", "crop", "embed"], 7)
        assert each["frames_per_second"] == pytest.approx(1 / sum(each["seconds"].values()))
    assert not any(files for _, _, files in os.walk(os.environ["FACEVAL_CACHE"]))


def test_timing_needs_faces(small_onnx, tmp_path):
    with pytest.raises(fv.FaceValError, match="holds no photos"):
        fv.speed(tmp_path, models=small_onnx)
    Image.new("RGB", (64, 64)).save(tmp_path / "blank.png")
    with pytest.raises(fv.FaceValError, match="needs photos with faces"):
        fv.speed(tmp_path, models=small_onnx)
