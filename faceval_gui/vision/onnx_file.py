"""What an ONNX file says of itself, without running it."""

import math
from dataclasses import dataclass
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from faceval_gui.core.errors import FaceValError, explained


@dataclass(frozen=True)
class OnnxFile:
    parts: list[Path]  # the file, and those beside it that hold its weights
    side: int | None  # of its input, if that is fixed
    parameters: int


def inspect(path: Path) -> OnnxFile:
    graph = _model(path).graph
    stored = {tensor.name for tensor in graph.initializer}
    shapes = [_shape(each) for each in graph.input if each.name not in stored]
    if len(shapes) != 1 or len(shapes[0]) != 4 or 3 not in (shapes[0][1], shapes[0][3]) or not graph.output:
        raise FaceValError(f"{path} is no face embedder: it must take one batch of colour pictures.")
    beside = {entry.value for tensor in graph.initializer for entry in tensor.external_data if entry.key == "location"}
    if any(Path(name).is_absolute() or ".." in Path(name).parts for name in beside):
        raise FaceValError(f"{path} keeps its weights outside its own folder.")
    parameters = sum(math.prod(tensor.dims) for tensor in graph.initializer)
    return OnnxFile([path, *sorted(path.parent / name for name in beside)], shapes[0][2] or None, parameters)


def flops(path: Path, side: int) -> int:
    """Of one face's convolutions and matrix products, with a multiplication and an addition as two."""
    model = _model(path)
    stored = {tensor.name: list(tensor.dims) for tensor in model.graph.initializer}
    (picture,) = (each for each in model.graph.input if each.name not in stored)
    for dimension, usual in zip(picture.type.tensor_type.shape.dim, (1, side, side, side), strict=True):
        dimension.dim_value = dimension.dim_value or usual
    del model.graph.value_info[:]
    with explained(f"count the operations in {path}", onnx.shape_inference.InferenceError, UnicodeDecodeError):
        graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    shapes = {each.name: _shape(each) for each in (*graph.value_info, *graph.input, *graph.output)} | stored
    total = 0
    for node in graph.node:
        if node.op_type in ("Conv", "Gemm", "MatMul"):
            places = math.prod(shapes.get(node.output[0], [])[2:]) if node.op_type == "Conv" else 1
            total += 2 * math.prod(shapes.get(node.input[1], [0])) * places
    return total


def _model(path: Path) -> onnx.ModelProto:
    with explained(f"read {path} as an ONNX model, as it is damaged or cut off", DecodeError):
        return onnx.load(path, "protobuf", load_external_data=False)


def _shape(value: onnx.ValueInfoProto) -> list[int]:
    """With 0 for a size that is free."""
    return [max(0, dimension.dim_value) for dimension in value.type.tensor_type.shape.dim]
