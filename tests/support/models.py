"""A tiny ONNX embedder. It knows nothing of faces, but gives each picture its own vector."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def onnx_model(path, dimensions=64):
    weights = np.random.default_rng(0).normal(size=(3 * 7 * 7, dimensions)).astype(np.float32)
    nodes = [
        helper.make_node("AveragePool", ["pictures"], ["small"], kernel_shape=[16, 16], strides=[16, 16]),
        helper.make_node("Flatten", ["small"], ["flat"]),
        helper.make_node("MatMul", ["flat", "weights"], ["vectors"]),
    ]
    takes = helper.make_tensor_value_info("pictures", TensorProto.FLOAT, ["n", 3, 112, 112])
    gives = helper.make_tensor_value_info("vectors", TensorProto.FLOAT, ["n", dimensions])
    graph = helper.make_graph(nodes, "tiny", [takes], [gives], [numpy_helper.from_array(weights, "weights")])
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), path)
    return path
