"""A GPU is used only once it has given the CPU's result. The pretend device stands in, sound or with a fault."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import faceval_gui as fv
from faceval_gui.stats.engine import NUMPY
from faceval_gui.vision import pairs, probe, self_check
from faceval_gui.vision.devices import CPU_DEVICE, device_lock, named_device
from faceval_gui.vision.self_check import checked_embedder, checked_finder
from faceval_gui.vision.weights import WeightsError, find_weights
from faceval_gui.workflows.doctor import models
from tests.support import device as pretend
from tests.support.device import DEVICE, Pretend, pretend_cuda

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def gpu(weights, monkeypatch):
    """Makes `auto` and `cuda` the pretend device. `gpu(operation, spoil)` lets `spoil` change its results."""
    pretend_cuda(monkeypatch, weights)
    monkeypatch.setattr(self_check, "_faults", {})
    for module in (self_check, probe):
        monkeypatch.setattr(module, "named_device", lambda name: CPU_DEVICE if name == "cpu" else DEVICE)
    sound = pretend._run

    def give_fault(operation, spoil):
        def run(operator, args, kwargs):
            result = sound(operator, args, kwargs)
            if operator.overloadpacket.__name__ == operation and isinstance(result, pretend.Remote):
                spoil(result.inner)
            return result

        monkeypatch.setattr(pretend, "_run", run)

    with Pretend():
        yield give_fault


@pytest.fixture
def model(weights):
    return find_weights(weights, fv.Progress())


def raising(error):
    def spoil(result):
        raise error

    return spoil


def tilted(result):
    if result.ndim == 4:  # the network's pooled features
        result[:, ::2] *= 1.2


def test_a_sound_gpu_is_used_and_checked_once(gpu, model, caplog):
    assert (checked_embedder(model, "auto").device, checked_finder("auto").device) == (DEVICE, DEVICE)
    gpu("convolution", raising(AssertionError("It was checked again.")))
    assert (checked_embedder(model, "cuda").device, caplog.text) == (DEVICE, "")


@pytest.mark.parametrize(
    ("operation", "spoil", "reason"),
    [
        ("convolution", raising(RuntimeError("CUDA error: no kernel image\nSee...")), "(CUDA error: no kernel image)"),
        ("nms", raising(NotImplementedError("Could not run 'torchvision::nms'")), "torchvision::nms"),
        ("convolution", torch.Tensor.zero_, "it gave 0 face boxes where the CPU gave 2"),
        ("mean", tilted, "its embeddings differ from the CPU's by 0.0"),
        ("mean", lambda pooled: pooled.fill_(float("nan")), "its embeddings differ from the CPU's by nan"),
    ],
    ids=["no kernels", "a torchvision for the CPU", "no faces", "slightly wrong", "no numbers"],
)
def test_auto_passes_over_a_faulty_gpu_and_says_why_once(gpu, model, caplog, operation, spoil, reason):
    gpu(operation, spoil)
    assert [checked_embedder(model, "auto").device for _ in range(2)] == [CPU_DEVICE] * 2
    (warning,) = caplog.messages
    assert warning.startswith("The CPU is used instead of the GPU") and reason in warning
    with pytest.raises(fv.FaceValError, match="cannot be used, since") as raised:
        checked_embedder(model, "cuda")
    assert reason in str(raised.value)


def test_a_gpu_with_no_free_memory_is_tried_again_later(gpu, caplog):
    gpu("_to_copy", raising(RuntimeError("MPS backend out of memory")))
    assert checked_finder("auto").device == CPU_DEVICE and "too little free memory" in caplog.text
    gpu(None, None)
    assert checked_finder("auto").device == DEVICE


def test_a_bad_model_file_is_not_blamed_on_the_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr(self_check, "named_device", lambda name: DEVICE)
    (tmp_path / "bad.pt").write_text("not weights")
    with pytest.raises(WeightsError):
        checked_embedder(find_weights(tmp_path / "bad.pt", fv.Progress()), "cuda")


@pytest.mark.parametrize("precision", [torch.float32, torch.float16])
def test_all_pairs_stay_off_a_gpu_that_multiplies_coarsely(gpu, monkeypatch, caplog, precision):
    monkeypatch.setattr(pairs, "named_device", lambda name: torch.device("cuda:0"))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (1e10, 0))
    gpu("mm", lambda product: product.copy_(product.to(precision)))
    is_coarse = precision == torch.float16
    assert (pairs.engine_for("auto", 0) is NUMPY, "its scores differ" in caplog.text) == (is_coarse, is_coarse)


def test_the_doctor_notes_a_gpu_that_auto_passes_over(gpu, weights, monkeypatch):
    monkeypatch.setattr(models, "apart", lambda call: call())
    gpu("nms", raising(NotImplementedError("Could not run 'torchvision::nms'")))
    passed_over, insisted_on = (models.check_embedding(weights, device) for device in ("auto", "cuda"))
    assert (passed_over.status, insisted_on.status) == ("note", "problem")
    assert "embedded on cpu" in passed_over.found and "torchvision::nms" in passed_over.found


def test_every_thread_shares_one_lock_for_a_gpu():
    def is_free(name):
        if free := (lock := device_lock(torch.device(name))).acquire(blocking=False):
            lock.release()
        return free

    with device_lock(torch.device("cuda")), ThreadPoolExecutor(1) as other_thread:
        assert list(other_thread.map(is_free, ["cuda", "cuda:0", "cuda:1", "mps"])) == [False, False, True, True]


def test_the_cpu_can_be_named_where_asking_about_a_gpu_fails(monkeypatch):
    monkeypatch.delattr(torch.cuda, "is_available")
    assert named_device("CPU") == CPU_DEVICE
