import numpy as np
import pytest
import torch
from facenet_pytorch import InceptionResnetV1, extract_face, fixed_image_standardization
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision.ops import box_iou

import faceval_gui as fv
from faceval_gui.core.face import NO_FACE, Failure
from faceval_gui.core.progress import Progress
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.crop import crops
from faceval_gui.vision.decode import decode
from faceval_gui.vision.devices import named_device
from faceval_gui.vision.embedder import Embedder
from faceval_gui.vision.mtcnn import DETECTION
from faceval_gui.vision.network import FaceNet
from faceval_gui.vision.search import prominence
from faceval_gui.vision.weights import find_weights
from tests.support.faces import encoded, scene
from tests.support.stock import stock_mtcnn

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def embedder(weights):
    return Embedder(find_weights(weights, Progress()), CPU, torch.get_num_threads())


@pytest.fixture
def embed(embedder):
    def run(*pictures):
        return embedder.embed([p if isinstance(p, bytes) else encoded(p) for p in pictures], fv.Progress())

    return run


def centre(face):
    return face["box"].reshape(2, 2).mean(0)


def test_pooled_regions_equal_torchs_area_interpolation():
    random = np.random.default_rng(0)
    photos = [random.integers(256, size=(*shape, 3), dtype=np.uint8) for shape in ((90, 131), (17, 20))]
    boxes = [(3, 7, 131, 80), (2, 0, 19, 17)]
    ours = Canvas(photos, CPU).pooled(torch.arange(2), torch.tensor(boxes), 24)
    for region, photo, (left, top, right, bottom) in zip(ours, photos, boxes, strict=True):
        part = torch.tensor(photo[top:bottom, left:right]).permute(2, 0, 1)[None].float()
        expected = fixed_image_standardization(torch.nn.functional.interpolate(part, (24, 24), mode="area"))
        assert torch.allclose(region, expected[0], atol=1e-5)


@given(st.lists(st.tuples(st.integers(1, 500), st.integers(1, 500)), min_size=1, max_size=3))
def test_crops_equal_pillows_to_the_byte(sizes):
    photo = np.random.default_rng(0).integers(256, size=(510, 520, 3), dtype=np.uint8)
    boxes = [(9, 4, 9 + width, 4 + height) for width, height in sizes]
    ours = crops([photo[4:bottom, 9:right] for *_, right, bottom in boxes], CPU).permute(0, 2, 3, 1) * 128 + 127.5
    for crop, box in zip(ours, boxes, strict=True):
        assert np.array_equal(crop, Image.fromarray(photo).crop(box).resize((160, 160), Image.Resampling.BILINEAR))


def test_sums_that_wrap_around_still_give_exact_means():
    canvas = Canvas([np.full((3000, 3000, 3), 255, np.uint8)], CPU)
    assert (canvas.pooled(torch.arange(1), torch.tensor([[0, 0, 3000, 3000]]), 12) == 127.5 / 128).all()


def test_the_same_crop_scores_as_in_facenet_pytorch(embed, portraits, weights):
    pictures = [scene((400, 360), (face, scale, (200, 180))) for face, scale in zip(portraits, [1, 2, 0.6, 1.4] * 2)]  # noqa: B905
    faces = embed(*pictures)
    stock = InceptionResnetV1().eval()
    stock.load_state_dict(torch.load(weights))
    theirs = [extract_face(picture, face["box"], margin=32) for picture, face in zip(pictures, faces, strict=True)]
    with torch.no_grad():
        theirs = stock(fixed_image_standardization(torch.stack(theirs))).numpy()
    ours = np.stack([face["embedding"] for face in faces])
    assert np.abs(ours @ ours.T - theirs @ theirs.T).max() < 0.002


def test_folding_holds_for_any_batch_norm_and_the_makers_file_format(tmp_path):
    torch.manual_seed(0)
    stock = InceptionResnetV1(classify=True, num_classes=11).eval().requires_grad_(False)
    for layer in stock.modules():
        if isinstance(layer, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
            layer.weight.uniform_(1.5, 2.5), layer.running_var.uniform_(0.5, 1.5)
            layer.bias.normal_(0, 0.1), layer.running_mean.normal_(0, 0.1)
    torch.save(stock.state_dict(), tmp_path / "old.pt", _use_new_zipfile_serialization=False)
    stock.classify = False
    batch = torch.randn(2, 3, 160, 160)
    with torch.inference_mode():
        embeddings, features = (network := FaceNet(tmp_path / "old.pt"))(batch)
        network.compile_for_cpu(1)
        assert torch.allclose(network(batch)[0], stock(batch), atol=1e-5)
        assert torch.allclose(embeddings, stock(batch), atol=1e-5)
    assert features.shape == (2, 1792)


def test_faces_that_stock_finds_are_found_small_ones_too(embed, portraits):
    scales = [1.5, 1, 0.5, 0.3]
    pictures = [scene((640, 480), (face, s, (130 + 99 * n, 300))) for n, (face, s) in enumerate(zip(portraits, scales))]  # noqa: B905
    for picture, face in zip(pictures, embed(*pictures), strict=True):
        boxes, _ = stock_mtcnn().detect(picture)
        assert box_iou(torch.tensor(boxes.astype("f4")), torch.tensor(face["box"])[None]).max() > 0.7


def test_a_photos_result_does_not_depend_on_its_batch(embed, portraits):
    pictures = [scene((201 + 13 * n, 263 - 9 * n), (face, 1, (100, 100))) for n, face in enumerate(portraits)]
    for picture, together in zip(pictures, embed(*pictures), strict=True):
        (alone,) = embed(picture)
        assert together["box"] == pytest.approx(alone["box"], abs=1e-2)
        assert together["embedding"] == pytest.approx(alone["embedding"], abs=1e-4)


def test_a_central_face_beats_a_larger_bystander_who_is_recorded(embed, portraits):
    crowded, alone = embed(
        scene((600, 300), (portraits[1], 1.5, (90, 150)), (portraits[0], 1, (300, 150))), portraits[0]
    )
    assert centre(crowded) == pytest.approx((300, 150), abs=20)
    assert (crowded["faces"], alone["faces"]) == (2, 1)


def test_a_sure_face_beats_a_larger_central_print():
    faces = np.zeros(2, DETECTION)
    faces["box"], faces["confidence"] = [(247, 174, 388, 343), (269, 78, 340, 164)], [0.97, 0.9999]
    assert prominence(faces, 480, 640).argmax() == 1


@pytest.mark.parametrize("scale", [12, 2])
def test_a_large_jpeg_is_decoded_only_as_finely_as_its_face_needs(embed, portraits, monkeypatch, scale):
    reductions = []

    def spy(*arguments):
        reductions.append((view := decode(*arguments)).reduction)
        return view

    monkeypatch.setattr("faceval_gui.vision.embedder.decode", spy)
    (face,) = embed(encoded(scene((4000, 3000), (portraits[0], scale, (2000, 1400))), "JPEG", quality=92))
    assert reductions[0] == 8
    assert reductions[-1] >= 4 if scale == 12 else reductions[-1] == 1
    assert centre(face) == pytest.approx((2000, 1400), abs=15 * scale)
    assert face["embedding"] @ embed(portraits[0])[0]["embedding"] > 0.9


def test_everyday_forms_of_a_photo_give_the_same_face(embed, portraits):
    plain, turned = portraits[0], Image.Exif()
    turned[0x0112] = 6
    grey = np.asarray(plain.convert("L")).astype(np.uint16)
    deep = [encoded(Image.fromarray(pixels), "TIFF") for pixels in (grey * 257, grey * 16, grey / np.float32(255))]
    forms = [plain.convert(mode) for mode in ("L", "RGBA", "LA")] + [plain.quantize(), *deep]
    forms += [encoded(plain, kind, quality=95) for kind in ("WEBP", "HEIF", "BMP")]
    forms += [encoded(plain.convert("CMYK"), "JPEG", quality=95)]
    forms += [encoded(plain.rotate(90, expand=True), "JPEG", exif=turned, quality=95)]
    original, *others = embed(plain, *forms)
    assert min(face["embedding"] @ original["embedding"] for face in others) > 0.95


def test_each_bad_photo_gets_its_reason(embed, portraits, monkeypatch):
    monkeypatch.setattr("faceval_gui.vision.decode.MOST_PIXELS", 1_000_000)
    cut = encoded(portraits[0], "JPEG")[:1500]
    blank, tiny, thin, huge = (Image.new("RGB", size) for size in ((300, 200), (1, 1), (900, 19), (1001, 1000)))
    assert embed(b"", b"text", cut, blank, tiny, thin, huge) == [
        Failure("empty file"),
        Failure("not a photo in a known format"),
        Failure("damaged or incomplete photo"),
        *[NO_FACE] * 3,
        Failure("larger than the limit of 1 megapixels"),
    ]


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory"), RuntimeError("MPS backend out of memory")]
)
def test_running_out_of_memory_shrinks_the_batch(embed, embedder, portraits, monkeypatch, error):
    expected, network, room = embed(*portraits), embedder.network, 3

    def cramped(batch):
        if len(batch) > room:
            raise error
        return network(batch)

    monkeypatch.setattr(embedder, "network", cramped)
    monkeypatch.setattr(embedder, "room", embedder.room)
    for face, before in zip(embed(*portraits), expected, strict=True):
        assert face["embedding"] == pytest.approx(before["embedding"], abs=1e-4)
    assert embedder.room.photos == 2
    room = 0
    with pytest.raises(fv.FaceValError, match="too little free memory"):
        embed(portraits[0])


@pytest.mark.parametrize(
    ("cuda", "mps", "chosen"), [(True, False, "cuda:0"), (False, True, "mps"), (False, False, "cpu")]
)
def test_a_gpu_is_chosen_when_present(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert str(named_device("auto")) == chosen
    with pytest.raises(fv.FaceValError, match="no device 'cuda:1'"):
        named_device("cuda:1")


def test_a_face_that_is_already_cropped_scores_as_in_its_photo(embed, portraits):
    faces = embed(*portraits)
    cropped = [
        Image.fromarray(extract_face(photo, face["box"], margin=32).permute(1, 2, 0).byte().numpy())
        for photo, face in zip(portraits, faces, strict=True)
    ]
    assert min(a["embedding"] @ b["embedding"] for a, b in zip(faces, embed(*cropped), strict=True)) > 0.95
