import json

import numpy as np
import pytest
import torch
from PIL import Image

import faceval_gui as fv
from faceval_gui.vision.align import TEMPLATE, similarity
from faceval_gui.vision.network import stock_network
from faceval_gui.vision.onnx_network import OnnxNetwork
from faceval_gui.vision.profiles import PROFILES
from tests.support.models import tiny
from tests.support.wheels import stored


@pytest.fixture(scope="module")
def exported(weights):
    def export(folder):
        folder.mkdir(exist_ok=True)
        names = {"input_names": ["x"], "dynamic_axes": {"x": {0: "n"}}}
        torch.onnx.export(
            stock_network(weights), (torch.zeros(1, 3, 160, 160),), folder / "f.onnx", dynamo=False, **names
        )

    return stored("onnx", export) / "f.onnx"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_facenet_as_onnx_scores_as_it_does_in_torch(photos, weights, exported):
    ours, theirs = (fv.embed(photos, model=model).vectors for model in (weights, exported))
    assert np.abs(ours @ ours.T - theirs @ theirs.T).max() < 1e-4


@pytest.mark.parametrize("shape", [("n", 3, 112, 112), (2, 112, 112, 3)])
@pytest.mark.parametrize(
    ("profile", "expected"),
    [("insightface", (1, -1, -0.6)), ("auraface", (1, -1, -0.6)), ("sface", (255, 0, 51)), ("adaface", (-0.6, -1, 1))],
)
def test_each_profile_prepares_a_colour_as_its_makers_do(tmp_path, shape, profile, expected):
    network = OnnxNetwork(tiny(tmp_path / "m.onnx", shape), PROFILES[profile], torch.device("cpu"), 1)
    crops = ((torch.tensor([255, 0, 51]) - 127.5) / 128)[None, :, None, None].expand(3, 3, 112, 112)
    seen = network(crops)[0].numpy().reshape(3, 3, 64)[..., 0] * 8
    assert seen == pytest.approx(np.tile(expected / np.linalg.norm(expected), (3, 1)), abs=1e-4)


def test_alignment_is_the_least_squares_similarity():
    points = np.random.default_rng(0).normal(TEMPLATE @ [[1.6, 0.5], [-0.5, 1.6]] + 40, 3)
    equations = [row for x, y in points for row in ([x, -y, 1, 0], [y, x, 0, 1])]
    a, b, right, down = np.linalg.lstsq(equations, TEMPLATE.ravel())[0]
    assert similarity(points) == pytest.approx(np.array([[a, -b, right], [b, a, down]]))


def test_a_tilted_face_is_set_upright(tmp_path, portraits):
    (tmp_path / "p/a").mkdir(parents=True)
    for name, face, angle in (("0", portraits[0], 0), ("1", portraits[0], 20), ("2", portraits[1], 0)):
        face.rotate(angle, Image.Resampling.BICUBIC, fillcolor=(60, 60, 60)).save(tmp_path / f"p/a/{name}.png")
    upright, tilted, other = fv.embed(tmp_path / "p", model=tiny(tmp_path / "w600k_r50.onnx")).vectors
    assert upright @ tilted > max(0.9, upright @ other)


def test_two_models_compare_on_one_folder_and_a_policy_keeps_its_profile(photos, weights, tmp_path, faceval):
    model = tiny(tmp_path / "m.onnx")
    code, _, err = faceval("evaluate", photos, "--model", model)
    assert (code, "m.onnx:insightface" in err) == (2, True)
    out = faceval("compare", photos, photos, "--model", weights, "--model-b", f"{model}:sface", "--json")[1]
    assert json.loads(out)["auc_a"] > json.loads(out)["auc_b"]
    policy = tmp_path / "policy.json"
    faceval("evaluate", photos, "--model", f"{model}:sface", "--threshold", 0.9, "--export", policy, "--acknowledge")
    two = sorted((photos / "a").iterdir())[:2]
    vectors = fv.embed(photos, model=f"{model}:sface").vectors
    score = json.loads(faceval("verify", policy, *two, "--model", model, "--json")[1])["score"]
    assert score == pytest.approx(vectors[0] @ vectors[1], abs=1e-5)
    assert "other settings" in faceval("verify", policy, *two, "--model", f"{model}:adaface")[2]


def test_a_wrong_onnx_file_is_explained(photos, tmp_path):
    (tmp_path / "cut.onnx").write_bytes(tiny(tmp_path / "m.onnx").read_bytes()[:-30])
    tiny(tmp_path / "flat.onnx", ("n", 3))
    for model, message in (
        ("cut.onnx:sface", "damaged or cut off"),
        ("flat.onnx:sface", "no face embedder"),
        ("m.onnx:facenet", "takes pictures of 112 px"),
        ("m.onnx:other", "no profile 'other'"),
    ):
        with pytest.raises(fv.FaceValError, match=message):
            fv.embed(photos, model=tmp_path / model)


def test_a_training_checkpoint_loads(tmp_path, weights):
    state = torch.load(weights)
    torch.save({"epoch": 3, "model": {f"module.{name}": each for name, each in state.items()}}, tmp_path / "a.pth")
    assert torch.equal(stock_network(tmp_path / "a.pth").last_linear.weight, state["last_linear.weight"])
