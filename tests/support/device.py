"""A pretend GPU. Its tensors compute on the processor, but refuse what CUDA's refuse, and its work is counted.

It also refuses any work from a thread that does not hold the device's lock.
"""

import copy
from collections import Counter
from typing import ClassVar

import torch
import torchvision
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from faceval_gui.vision import network
from faceval_gui.vision.devices import device_lock

DEVICE = torch.device("meta")
SIZED_BY_DATA = {"nonzero", "_local_scalar_dense", "bincount", "nms"}


class Remote(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        layout = {"strides": inner.stride(), "storage_offset": inner.storage_offset(), "dtype": inner.dtype}
        tensor = torch.Tensor._make_wrapper_subclass(cls, inner.shape, device=DEVICE, **layout)
        tensor.inner = inner
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return _run(operator, args, kwargs or {})


class Pretend(TorchDispatchMode):
    """`counts` has the "steps" that ran on the device, and the "waits" for it. A mode holds for one thread."""

    counts: ClassVar = Counter()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        return _run(operator, args, kwargs or {})


def pretend_cuda(patch, weights):
    """Make what `Pretend` cannot intercept work on its device too."""
    stock, decode_jpeg = network.stock_network(weights), torchvision.io.decode_jpeg
    patch.setattr(network, "stock_network", lambda path: copy.deepcopy(stock))
    patch.setattr(torch, "inference_mode", torch.no_grad)
    patch.setattr(torch.cuda, "synchronize", lambda device: None)
    patch.setattr(torchvision.io, "decode_jpeg", lambda files, mode, _: list(map(Remote, decode_jpeg(files, mode))))
    patch.setattr(torch.__future__, "_overwrite_module_params_on_conversion", True)


def _check_shared_memory(before, after):
    """As CUDA's antialiased resize does, for its smallest block of 32 by 1 threads."""
    tall, wide = (2 * -(-old // new) + 1 for old, new in zip(before, after, strict=True))
    if 4 * (32 * wide + 33 * tall) > 49_152:
        raise RuntimeError("Too much shared memory required")


def _run(operator, args, kwargs):
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    remote, name = [each for each in tensors if isinstance(each, Remote)], operator.overloadpacket.__name__
    stays = kwargs["device"] == DEVICE if kwargs.get("device") else bool(remote)
    if not (remote or stays):
        return operator(*args, **kwargs)
    assert operator.is_view or device_lock(DEVICE)._is_owned(), f"{name} ran without the device's lock"
    if name == "_upsample_bilinear2d_aa":
        _check_shared_memory(args[0].shape[2:], args[1])
    crosses = name == "_to_copy" and stays != bool(remote)
    if len(remote) < sum(isinstance(each, Remote) or each.ndim > 0 for each in tensors) and name != "_to_copy":
        assert name == "copy_", f"{name} mixes tensors of two devices"
        crosses = True
    masked = name.startswith("index") and any(each.dtype == torch.bool for each in tensors[1:])
    Pretend.counts.update(steps=not operator.is_view, waits=crosses or masked or name in SIZED_BY_DATA)
    given = {id(each.inner if isinstance(each, Remote) else each): each for each in tensors}
    args, kwargs = tree_map(lambda each: each.inner if isinstance(each, Remote) else each, (args, kwargs))
    result = operator(*args, **kwargs | ({"device": torch.device("cpu")} if kwargs.get("device") else {}))

    def wrapped(each):
        if not isinstance(each, torch.Tensor):
            return each
        return given[id(each)] if id(each) in given else Remote(each) if stays else each

    return tree_map(wrapped, result)
