"""Loads the tensors in a PyTorch file of either format. Nothing that the file holds is ever run."""

from pathlib import Path

import torch
from torch import Tensor

from faceval_gui.core.checkpoints import is_legacy_checkpoint, named_leaves, read_legacy_checkpoint


def load_tensors(path: Path) -> dict[str, Tensor]:
    """Return the tensors on the CPU, by their dotted names. A damaged file may raise any kind of error."""
    with path.open("rb") as file:
        if is_legacy_checkpoint(file):
            return {name: torch.from_numpy(array) for name, array in read_legacy_checkpoint(file).items()}
    saved = torch.load(path, map_location="cpu", weights_only=True)
    return {name: leaf for name, leaf in named_leaves(saved) if isinstance(leaf, Tensor)}
