"""Tries torch on a device, for `faceval doctor`."""

import torch
from torchvision.ops import nms

from faceval_gui.vision.devices import choose_device


def try_device(name: str) -> tuple[str, str, str | None]:
    """The device's name, torch's version, and the CUDA version that it was built for."""
    device = choose_device(name)
    # A build without kernels for this GPU, or a torchvision made for another torch, fails only when it is used.
    torch.conv2d(torch.ones(1, 3, 8, 8, device=device), torch.ones(4, 3, 3, 3, device=device)).cpu()
    nms(torch.tensor([[0.0, 0, 1, 1]]), torch.ones(1), 0.5)
    found = f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)
    return found, str(torch.__version__), torch.version.cuda
