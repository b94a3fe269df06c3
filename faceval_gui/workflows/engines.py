"""Whether all pairs are scored on the processor or on a GPU."""

import ctypes
import sys

from faceval_gui.core.threads import cores
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.stats.engine import NUMPY, Engine

PAIRS_FOR_A_CORE = 200_000_000  # about as long as it takes to import torch and start CUDA


def engine(faces: Embeddings) -> Engine:
    if len(faces) ** 2 / 2 < PAIRS_FOR_A_CORE * cores() or faces.device.lower() == "cpu" or not _has_cuda_driver():
        return NUMPY
    from faceval_gui.vision.pairs import engine_for

    return engine_for(faces.device, faces.vectors.nbytes)


def _has_cuda_driver() -> bool:
    """Asking torch would take seconds, and half a gigabyte."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
