"""Everything between a photo and its embedding. A threshold holds for one pipeline only."""

import hashlib
import json
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Pipeline:
    """The defaults are the settings that `vision` runs with."""

    weights_sha256: str
    weights_name: str
    network: str = "InceptionResnetV1"
    detector: str = "MTCNN"
    least_face_px: int = 20
    face_choice: str = "size, centrality and confidence"
    crop: str = "box"
    crop_px: int = 160
    crop_margin_px: int = 32
    scaling: str = "RGB, (x - 127.5) / 128"
    # Raise this with any change to `vision` that moves embeddings: it retires cached ones.
    revision: int = 1

    @property
    def is_facenet(self) -> bool:
        """Or else it is an ONNX model."""
        return self.network == Pipeline.network

    @property
    def fingerprint(self) -> str:
        """Equal for pipelines that give equal embeddings, whatever the weights file is called."""
        settings = asdict(self)
        del settings["weights_name"]
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()
