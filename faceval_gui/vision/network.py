"""FaceNet's InceptionResnetV1, loaded from a weights file and prepared for inference."""

import copy
from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError
from zipfile import is_zipfile

import torch
from facenet_pytorch import InceptionResnetV1
from facenet_pytorch.models.inception_resnet_v1 import BasicConv2d
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval, fuse_linear_bn_eval

from faceval_gui.vision.tensor_files import load_tensors
from faceval_gui.vision.weights import WeightsError

FIRST = "conv2d_1a.conv.weight"


class FaceNet(nn.Module):
    """Crops to (unit embeddings, pooled features), with batch norm and residual scales folded into the weights."""

    def __init__(self, weights: Path, device: torch.device | str = "cpu", reduced: bool = False) -> None:
        super().__init__()
        stock = stock_network(weights)
        head = ("dropout", "last_linear", "last_bn")
        layers = [_folded(layer) for name, layer in stock.named_children() if name not in head]
        self.stem, self.trunk = nn.Sequential(*layers[:4]), nn.Sequential(*layers[4:])
        self.project = fuse_linear_bn_eval(stock.last_linear, stock.last_bn)
        self.to(device).to(memory_format=torch.channels_last)
        self._reduced = copy.deepcopy(nn.Sequential(self.stem, self.trunk)).half() if reduced else None
        self._compiled: Callable[[Tensor], Tensor] | None = None

    def compile_for_cpu(self, cores: int) -> None:
        if not self._compiled:
            from faceval_gui.vision.compiled import Compiled

            self._compiled = Compiled(nn.Sequential(self.stem, self.trunk), cores)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        features = self._compiled(crops).flatten(1) if self._compiled else self._in_float16(crops)
        if features is None:
            # The first layers' maps are large. A few at a time stay in a processor's cache.
            parts = crops.split(4 if crops.is_cpu else 128)
            features = self.trunk(torch.cat([self.stem(part) for part in parts])).flatten(1)
        return nn.functional.normalize(self.project(features)), features

    def _in_float16(self, crops: Tensor) -> Tensor | None:
        """None, from then on, if these weights overflow it."""
        if self._reduced is None:
            return None
        # cuDNN plans every layer again for each new size of batch, so only powers of two are used.
        rows = torch.arange(1 << (len(crops) - 1).bit_length(), device=crops.device).clamp_(max=len(crops) - 1)
        batch = crops.half()[rows].contiguous(memory_format=torch.channels_last)
        features: Tensor = self._reduced(batch)[: len(crops)].flatten(1).float()
        if features.isfinite().all():
            return features
        self._reduced = None
        return None


class _Residual(nn.Module):
    """One of the stock residual blocks, adding and rectifying in place."""

    def __init__(self, block: InceptionResnetV1) -> None:
        super().__init__()
        self.branches = nn.ModuleList(child for name, child in block.named_children() if name.startswith("branch"))
        self.merge = block.conv2d
        self.merge.weight *= block.scale
        self.merge.bias *= block.scale
        self.rectify = hasattr(block, "relu")

    def forward(self, x: Tensor) -> Tensor:
        out: Tensor = self.merge(torch.cat([branch(x) for branch in self.branches], 1)).add_(x)
        return out.relu_() if self.rectify else out


def _folded(layer: InceptionResnetV1) -> nn.Module:
    if isinstance(layer, BasicConv2d):
        return nn.Sequential(fuse_conv_bn_eval(layer.conv, layer.bn), nn.ReLU(inplace=True))
    for name, child in layer.named_children():
        setattr(layer, name, _folded(child))
    return _Residual(layer) if hasattr(layer, "scale") else layer


def stock_network(path: Path) -> InceptionResnetV1:
    advice = "Use one of facenet-pytorch's weights files, or save your own with torch.save(model.state_dict(), FILE)."
    try:
        given = load_tensors(path)
    except Exception as error:  # there is a different kind for each way in which a file can be wrong
        if isinstance(error, UnpicklingError) and is_zipfile(path):
            cause = "holds more than weights, and torch cannot read the rest without running code, which is never done"
        else:
            cause = "is not a PyTorch weights file, or is damaged"
        raise WeightsError(f"{path} {cause}. {advice}") from error
    with torch.device("meta"):  # no time is spent on random weights
        network = InceptionResnetV1()
    wanted = {name: like for name, like in network.state_dict().items() if like.is_floating_point()}
    # A training checkpoint keeps the weights a level or two down, beside other things.
    prefixes = [name.removesuffix(FIRST) for name in given if name.endswith(FIRST)] or [""]
    if len(prefixes) > 1:
        raise WeightsError(f"{path} holds several networks ({', '.join(prefixes)}). Save the one to use by itself.")
    given = {name.removeprefix(prefixes[0]): tensor for name, tensor in given.items()}
    for name, like in wanted.items():
        if name not in given or given[name].shape != like.shape:
            raise WeightsError(
                f"{path} does not hold InceptionResnetV1 weights: '{name}' is missing or has another shape. {advice}"
            )
        if not given[name].isfinite().all():
            raise WeightsError(f"{path} is damaged: '{name}' holds values that are not numbers. {advice}")
    # The makers' files also hold a classifier, which verification does not use.
    network.load_state_dict({name: given[name].float() for name in wanted}, strict=False, assign=True)
    return network.eval().requires_grad_(False)
