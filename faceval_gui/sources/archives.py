"""NumPy's `.npz` archives, which hold embeddings and projects."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import check_regular, sweep

LIMIT_MB = 16_000

Arrays = Mapping[str, NDArray[Any]]


@contextmanager
def opened(path: Path, kind: str) -> Iterator[Arrays]:
    """An array is read when it is asked for, and nothing is unpickled."""
    faults = zipfile.BadZipFile, zlib.error, EOFError, ValueError, MemoryError, RuntimeError, TokenError, SyntaxError
    with explained(f"read {path} as {kind}", *faults):
        check_regular(path)
        sweep(path.parent)
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LIMIT_MB * 1_000_000:
                raise FaceValError(f"{path} unpacks to more than the limit of {LIMIT_MB:,} MB.")
        with np.load(path, allow_pickle=False) as file:
            yield file
