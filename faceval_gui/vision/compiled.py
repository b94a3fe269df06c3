"""FaceNet's layers in onnxruntime, which on a CPU runs a single face much faster than torch does.

torch's own exporter takes seconds, and its tracer disturbs the other threads' networks.
"""

from typing import Any

import torch
from onnx import GraphProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from faceval_gui.vision.runtime import session


class Compiled:
    def __init__(self, layers: nn.Module, cores: int) -> None:
        model = helper.make_model(GraphProto(name="facenet"), opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        for ends, name in ((model.graph.input, "crops"), (model.graph.output, _add(model.graph, layers, "crops"))):
            ends.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))
        self._session = session(model.SerializeToString(), torch.device("cpu"), cores)

    def __call__(self, crops: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"crops": crops.contiguous().numpy()})[0])


def _add(graph: GraphProto, layer: Any, given: str) -> str:
    """Adds `layer`'s operations on the value `given`, and names their result."""

    def node(operation: str, *inputs: str, **settings: Any) -> str:
        graph.node.append(helper.make_node(operation, inputs, [result := str(len(graph.node))], **settings))
        return result

    if isinstance(layer, nn.Sequential):
        for child in layer:
            given = _add(graph, child, given)
        return given
    if isinstance(layer, nn.Conv2d):
        own = dict(layer.named_parameters(str(len(graph.node))))
        graph.initializer.extend(numpy_helper.from_array(each.numpy(force=True), name) for name, each in own.items())
        return node("Conv", given, *own, strides=layer.stride, pads=layer.padding * 2)
    if isinstance(layer, nn.MaxPool2d):
        return node("MaxPool", given, kernel_shape=[layer.kernel_size] * 2, strides=[layer.stride] * 2)
    if isinstance(layer, nn.ReLU | nn.AdaptiveAvgPool2d):
        return node("Relu" if isinstance(layer, nn.ReLU) else "GlobalAveragePool", given)
    # The rest are branches side by side. A residual block then merges them, and adds its input.
    branches = getattr(layer, "branches", layer.children())
    joined = node("Concat", *(_add(graph, branch, given) for branch in branches), axis=1)
    if not hasattr(layer, "merge"):
        return joined
    added = node("Add", _add(graph, layer.merge, joined), given)
    return node("Relu", added) if layer.rectify else added
