"""NumPy's `.npz` archives, which hold embeddings and projects."""

import sys
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from lzma import LZMAError
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import check_regular, sweep

T = TypeVar("T")

LIMIT_MB = 16_000

Arrays = Mapping[str, NDArray[Any]]

FAULTS = (
    zipfile.BadZipFile, zlib.error, LZMAError, EOFError, ValueError,
    MemoryError, OverflowError, RuntimeError, TokenError, SyntaxError,
)  # fmt: skip


class _Archive(np.lib.npyio.NpzFile):
    def __getitem__(self, key: str) -> NDArray[Any]:
        """NumPy gives a member with a damaged header as plain bytes, or trips over it."""
        with suppress(TypeError, IndexError):
            if isinstance(array := super().__getitem__(key), np.ndarray):
                return sound_text(array)
        raise ValueError(f"'{key}' in it is damaged")


def sound_text(array: NDArray[Any]) -> NDArray[Any]:
    """NumPy takes any four bytes for a letter, and Python then fails on those that are none."""
    if array.dtype.kind == "U" and array.nbytes:
        letters = np.frombuffer(array.tobytes(), np.dtype("u4").newbyteorder(array.dtype.byteorder))
        if letters.max() > sys.maxunicode:
            raise ValueError("some text in it is damaged")
    return array


def validated(kind: type[T], values: Any) -> T:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        raise ValueError(f"'{'.'.join(map(str, error.errors()[0]['loc']))}' in it is missing or damaged") from error


@contextmanager
def opened(path: Path, kind: str) -> Iterator[Arrays]:
    """An array is read when it is asked for, and nothing is unpickled."""
    with explained(f"read {path} as {kind}", *FAULTS):
        check_regular(path)
        sweep(path.parent)
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LIMIT_MB * 1_000_000:
                raise FaceValError(f"{path} unpacks to more than the limit of {LIMIT_MB:,} MB.")
        with path.open("rb") as stream, _Archive(stream, allow_pickle=False) as file:
            yield file
