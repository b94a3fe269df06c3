"""onnxruntime, with its reports to its makers switched off."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch

# The official builds send them unless this is set before they are loaded.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime


def session(model: Path | bytes, device: torch.device, cores: int, weights: dict[str, np.ndarray] | None = None) -> Any:
    """On the CPU, or on CUDA if onnxruntime-gpu is installed. Several threads may run it at once."""
    onnxruntime.disable_telemetry_events()
    options, providers = onnxruntime.SessionOptions(), list[object](["CPUExecutionProvider"])
    options.intra_op_num_threads, options.log_severity_level = cores, 4
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the detector needs the cores next
    if values := list(map(onnxruntime.OrtValue.ortvalue_from_numpy, (weights or {}).values())):
        options.add_external_initializers(list(weights or ()), values)  # the session copies them as it starts
    if device.type == "cuda" and "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        providers.insert(0, ("CUDAExecutionProvider", {"device_id": device.index or 0}))
    return onnxruntime.InferenceSession(model, options, providers)
