"""Made-up model files."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Trap:
    """Unpickling this makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def tiny(path, shape=("n", 3, 112, 112)):
    """An ONNX embedder that knows nothing of faces. It gives its input, pooled to 8 x 8 for each colour."""
    first = [helper.make_node("Transpose", ["x"], ["y"], perm=[0, 1, 2, 3] if shape[1] == 3 else [0, 3, 1, 2])]
    nodes = [*first, helper.make_node("AveragePool", ["y"], ["z"], kernel_shape=[14, 14], strides=[14, 14])]
    nodes.append(helper.make_node("Reshape", ["z", "flat"], ["out"]))
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, own)] for name, own in (("x", shape), ("out", None))
    )
    graph = helper.make_graph(nodes, "tiny", *ends, [numpy_helper.from_array(np.array([0, -1]), "flat")])
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path
