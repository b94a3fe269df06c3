"""facenet-pytorch as its makers wrote it, to compare FaceVal with."""

from functools import partial
from unittest.mock import patch

import torch
from facenet_pytorch import MTCNN


def stock_mtcnn(**options):
    """From 2.16, torch reads the package's own three files only if it is told to trust them."""
    with patch("torch.load", partial(torch.load, weights_only=False)):
        return MTCNN(**options)
