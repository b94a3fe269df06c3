"""The GPU's route, on a pretend device."""

import numpy as np
import pytest
import torch
from PIL import Image

import faceval_gui as fv
from faceval_gui.core.face import NO_FACE, Failure
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.distances import DistanceBlocks
from faceval_gui.stats.engine import NUMPY
from faceval_gui.vision import embedder as embedding
from faceval_gui.vision import network, nvjpeg, pairs
from faceval_gui.vision.devices import CPU_DEVICE
from faceval_gui.vision.weights import find_weights
from faceval_gui.workflows import engines
from tests.support.data import exact_crowd
from tests.support.device import DEVICE, Pretend, pretend_cuda
from tests.support.faces import encoded, scene

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def both(weights):
    """An embedder on the processor, and one on the device."""
    found = find_weights(weights, fv.Progress())
    plain = embedding.Embedder(found, CPU_DEVICE)
    with pytest.MonkeyPatch.context() as patch:
        pretend_cuda(patch, weights)
        with Pretend():
            remote = embedding.Embedder(found, DEVICE)
        yield plain, remote
        plain.close()


def on_device(embedder, files):
    Pretend.counts.clear()
    with Pretend():
        return embedder.embed(files, fv.Progress())


def test_the_device_finds_and_scores_as_the_processor_does(both, portraits, monkeypatch):
    turned, sent, decoded = Image.Exif(), [], nvjpeg.decoded
    turned[0x0112] = 6
    monkeypatch.setattr(nvjpeg, "decoded", lambda files, device: sent.extend(files) or decoded(files, device))
    everyday = [encoded(portraits[0], "JPEG"), encoded(scene((301, 240), (portraits[1], 0.5, (80, 90))), "JPEG")]
    everyday.append(encoded(Image.new("L", (60, 60)), "JPEG"))
    files = [*everyday, encoded(portraits[2]), encoded(portraits[3].rotate(90, expand=True), "JPEG", exif=turned)]
    files += [encoded(scene((1200, 900), (portraits[4], 1.5, (600, 400))), "JPEG"), everyday[0][:1500]]
    plain, remote = both[0].embed(files, fv.Progress()), on_device(both[1], files)
    assert sent == everyday
    assert remote[2::4] == plain[2::4] == [NO_FACE, Failure("damaged or incomplete photo")]
    plain, remote = (np.array([each for each in own if isinstance(each, np.void)]) for own in (plain, remote))
    assert remote["box"] == pytest.approx(plain["box"], abs=0.01)
    assert np.array_equal(remote["picture"], plain["picture"])
    gap = np.abs(remote["embedding"] @ remote["embedding"].T - plain["embedding"] @ plain["embedding"].T).max()
    assert 0 < gap < 0.002


def test_a_larger_batch_waits_no_more_often_and_adds_one_step_a_photo(both, portraits, monkeypatch):
    monkeypatch.setattr(both[1], "network", lambda crops: (crops[:, 0, 0], crops[:, 0, 1]))
    counts = []
    for repeats in (1, 6):
        on_device(both[1], [encoded(face, "JPEG") for face in portraits] * repeats)
        counts.append(Pretend.counts.copy())
    assert counts[1]["waits"] == counts[0]["waits"] < 150
    assert counts[1]["steps"] - counts[0]["steps"] == 5 * len(portraits)


def test_a_jpeg_that_the_device_refuses_costs_no_other_photo(both, portraits):
    whole = encoded(portraits[0], "JPEG")
    damaged = whole.replace(b"\xff\xc4\x00\x1f\x00\x00", b"\xff\xc4\x00\x1f\x00\xff")
    face, failure = on_device(both[1], [whole, damaged])
    assert (face["confidence"] > 0.9, failure) == (True, Failure("damaged or incomplete photo"))


def test_a_very_thin_photo_is_within_what_the_device_can_resize(both):
    files = [encoded(Image.new("RGB", size, "grey"), "JPEG") for size in ((9000, 30), (30, 9000))]
    assert on_device(both[1], files) == both[0].embed(files, fv.Progress()) == [NO_FACE] * 2


def test_weights_that_overflow_float16_run_in_float32(weights):
    crops = 1e5 * torch.rand(1, 3, 160, 160)
    with torch.no_grad():
        assert torch.equal(*(network.FaceNet(weights, reduced=reduced)(crops)[0] for reduced in (True, False)))


@pytest.mark.parametrize("kind", [Blocks, DistanceBlocks])
def test_all_pairs_on_the_device_are_the_same_counts(monkeypatch, kind):
    monkeypatch.setattr("faceval_gui.stats.allpairs.TAIL_LEAST", 30)
    monkeypatch.setattr("faceval_gui.stats.blocks.in_order", lambda pool, work, items, threads: map(work, items))
    (vectors, people), engine = exact_crowd([1, 2, 3, 9] * 6, flips=0.42), pairs.TorchEngine(DEVICE)
    engine.rows, engine.columns, weights = 16, 40, np.arange(90) % 3.0
    answers = []
    for own in (NUMPY, engine):
        with Pretend():
            found = AllPairs(kind(vectors, people, "test", engine=own))
            found.expect(500, weights)
            low = np.array([found.impostor_score(rank) for rank in (500, 2000, 3500)])
            answers.append([low, found.false_matches([*low, *low + 1e-5]), found.tail_scores])
            answers[-1] += [found.false_match_load(low[0], weights), found.placement_load(), found.impostor_moments()]
    for plain, remote in zip(*answers, strict=True):
        assert remote == pytest.approx(plain, rel=1e-6)


@pytest.mark.parametrize(
    ("photos", "device", "free_gb", "used"),
    [(90, "auto", 4, True), (90, "cpu", 4, False), (90, "auto", 0.5, False), (9, "auto", 4, False)],
)
def test_only_a_large_set_goes_to_a_gpu_with_room(monkeypatch, photos, device, free_gb, used):
    monkeypatch.setattr(engines, "PAIRS_FOR_A_CORE", 1000 / engines.cores())
    monkeypatch.setattr(engines, "_has_cuda_driver", lambda: True)
    monkeypatch.setattr(pairs, "named_device", lambda name: torch.device("cuda:0"))
    monkeypatch.setattr(pairs, "on_checked_device", lambda name, check: check.build(torch.device("cuda:0")))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (free_gb * 1e9, 0))
    faces = fv.open_source(fv.Embeddings(*exact_crowd([3] * (photos // 3))), device=device).system.data
    assert isinstance(engines.engine(faces), pairs.TorchEngine) == used
