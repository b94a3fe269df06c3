"""Reads PyTorch checkpoints in the format from before torch 1.6, without running anything that is in them.

facenet-pytorch's files are in that format, and from 2.16 torch reads it only by running the code that it may hold.
Such a file is five pickles: a magic number, a version, the writer's system, the saved object, and the keys of its
storages. Each storage then follows, as a 64-bit count of its values and the values, little-endian.

This text is copied into the exported script, so it imports nothing of FaceVal's.
"""

import os
import pickle
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

LEGACY_MAGIC = 0x1950A86A20F9469CFC6C.to_bytes(10, "little")
STORAGE_TYPES = {
    "DoubleStorage": "<f8",
    "FloatStorage": "<f4",
    "HalfStorage": "<f2",
    "BFloat16Storage": "<u2",  # numpy has no such type; each value is the upper half of a float32
    "LongStorage": "<i8",
    "IntStorage": "<i4",
    "ShortStorage": "<i2",
    "CharStorage": "i1",
    "ByteStorage": "u1",
    "BoolStorage": "?",
}
DEEPEST_NESTING = 20


def is_legacy_checkpoint(file: BinaryIO) -> bool:
    """Tell whether the file starts with the old format's magic number, and rewind it."""
    start = file.read(32)
    file.seek(0)
    return LEGACY_MAGIC in start


def read_legacy_checkpoint(file: BinaryIO) -> dict[str, np.ndarray]:
    """Return the file's tensors under the names that `named_leaves` gives them. All else in it is ignored."""
    for _ in ("magic number", "version", "system"):
        _InertUnpickler(file).load()
    unpickler = _InertUnpickler(file)
    saved = unpickler.load()
    storages = {key: _read_storage(file, unpickler.storage_types[key]) for key in _InertUnpickler(file).load()}
    return {name: leaf.within(storages) for name, leaf in named_leaves(saved) if isinstance(leaf, _TensorLayout)}


def named_leaves(saved: Any, prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield each value in nested dictionaries and lists with its keys joined by dots, as in `model.conv1.weight`."""
    if type(saved) in (list, tuple):
        saved = dict(enumerate(saved))
    if not isinstance(saved, dict):
        yield prefix.removesuffix("."), saved
    elif prefix.count(".") < DEEPEST_NESTING:
        for key, value in saved.items():
            yield from named_leaves(value, f"{prefix}{key}.")


class _TensorLayout(NamedTuple):
    """Where a tensor lies in its storage. The offset and the strides count values, not bytes."""

    storage_key: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def within(self, storages: dict[str, np.ndarray]) -> np.ndarray:
        """Return the tensor as a view of its storage, or raise `ValueError` if it would reach outside."""
        storage = storages[self.storage_key]
        last = self.offset + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True))
        is_empty = 0 in self.shape
        if min([self.offset, *self.shape, *self.strides]) < 0 or not (is_empty or last < len(storage)):
            raise ValueError("a tensor lies outside its storage")
        byte_strides = [stride * storage.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(storage[self.offset :], self.shape, byte_strides)


class _Ignored:
    """Stands in for any other class or function that the file names, and discards whatever it is given."""

    def __init__(self, *arguments: object) -> None:
        pass

    __call__ = __setstate__ = __setitem__ = append = __init__


class _InertUnpickler(pickle._Unpickler):
    """Imports nothing that the file names. Unlike the C unpickler, its base cannot be made to fill all memory."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, encoding="latin-1")  # which never fails on Python 2's byte strings
        self.storage_types: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        """Return a stand-in. Each function and class is a new one, since a pickle can set attributes on it."""
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if module in ("torch", "torch.cuda") and name in STORAGE_TYPES:
            return name
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda key, offset, shape, strides, *_: _TensorLayout(key, offset, shape, strides)
        if module == "torch._utils" and name == "_rebuild_parameter":
            return lambda tensor, *_: tensor
        return type("Ignored", (_Ignored,), {})

    def persistent_load(self, record: Any) -> Any:
        """Return a storage's key, and note its type. The other kind of record stands for a model's class."""
        if record[0] == "module":
            return record[1]
        _, storage_type, key, _device, _count, view = record
        if view is not None:
            raise ValueError("it holds part of a storage, as only torch 0.4 and earlier wrote")
        self.storage_types[key] = storage_type
        return key


def _read_storage(file: BinaryIO, storage_type: str) -> np.ndarray:
    value_type = np.dtype(STORAGE_TYPES[storage_type])
    count = int.from_bytes(file.read(8), "little")
    if count * value_type.itemsize > os.fstat(file.fileno()).st_size - file.tell():
        raise ValueError("it is cut short")
    values = np.fromfile(file, value_type, count)
    if storage_type == "BFloat16Storage":
        return (values.astype(np.uint32) << 16).view(np.float32)
    return values
