"""FaceNet's layers in onnxruntime, which on a CPU is a tenth faster than torch, and a third for a single face.

torch's own exporter takes seconds, and its tracer disturbs the other threads' networks.
"""

from typing import Any

import numpy as np
import torch
from onnx import GraphProto, TensorProto, helper
from torch import Tensor, nn

from faceval_gui.vision.runtime import session

AT_ONCE = 8  # faces, whose maps stay in a processor's cache


class Compiled:
    def __init__(self, layers: nn.Module, cores: int) -> None:
        model = helper.make_model(GraphProto(name="facenet"), opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        result = _add(model.graph, weights := dict[str, np.ndarray](), layers, "crops")
        for ends, name in ((model.graph.input, "crops"), (model.graph.output, result)):
            ends.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        for name, values in weights.items():  # they are handed over beside the model, which saves three copies
            place = {"data_location": TensorProto.EXTERNAL, "external_data": [{"key": "location", "value": name}]}
            model.graph.initializer.add(name=name, dims=values.shape, data_type=TensorProto.FLOAT, **place)
        self._session = session(model.SerializeToString(), torch.device("cpu"), cores, weights)

    def __call__(self, crops: Tensor) -> Tensor:
        parts = (self._session.run(None, {"crops": part.contiguous().numpy()})[0] for part in crops.split(AT_ONCE))
        return torch.cat(list(map(torch.from_numpy, parts)))


def _add(graph: GraphProto, weights: dict[str, np.ndarray], layer: Any, given: str) -> str:
    """Adds `layer`'s operations on the value `given`, and names their result."""

    def node(operation: str, *inputs: str, **settings: Any) -> str:
        graph.node.append(helper.make_node(operation, inputs, [result := str(len(graph.node))], **settings))
        return result

    if isinstance(layer, nn.Sequential):
        for child in layer:
            given = _add(graph, weights, child, given)
        return given
    if isinstance(layer, nn.Conv2d):
        own = dict(layer.named_parameters(str(len(graph.node))))
        weights.update({name: each.contiguous().numpy(force=True) for name, each in own.items()})
        return node("Conv", given, *own, strides=layer.stride, pads=layer.padding * 2)
    if isinstance(layer, nn.MaxPool2d):
        return node("MaxPool", given, kernel_shape=[layer.kernel_size] * 2, strides=[layer.stride] * 2)
    if isinstance(layer, nn.ReLU | nn.AdaptiveAvgPool2d):
        return node("Relu" if isinstance(layer, nn.ReLU) else "GlobalAveragePool", given)
    # The rest are branches side by side. A residual block then merges them, and adds its input.
    branches = getattr(layer, "branches", layer.children())
    joined = node("Concat", *(_add(graph, weights, branch, given) for branch in branches), axis=1)
    if not hasattr(layer, "merge"):
        return joined
    added = node("Add", _add(graph, weights, layer.merge, joined), given)
    return node("Relu", added) if layer.rectify else added
