"""What one photo gives: a face, or the reason that it has none."""

from dataclasses import dataclass

import numpy as np

MOST_DIMENSIONS = 16_384


def face_type(dimensions: int, features: int = 0) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("embedding", "<f4", (dimensions,)),  # unit length
            ("features", "<f2", (features,)),  # the pooled layer under the embedding, which only FaceNet gives
            ("box", "<f4", 4),  # left, top, right, bottom, in pixels of the upright photo
            ("landmarks", "<f4", (5, 2)),  # x and y of the eyes, nose and mouth corners
            ("confidence", "<f4"),
            ("faces", "<i4"),  # this face, and others of at least half its size
            ("sharpness", "<f4"),  # of the middle of the crop: its Laplacian's deviation, over its own
            ("brightness", "<f4"),  # of the same, from 0 to 1
            ("picture", "u1", 128),  # a hash of the whole photo, for finding its copies
        ]
    )


FACE = face_type(512, 1792)
_BARE = face_type(0).itemsize


def face_from(record: bytes, is_facenet: bool) -> np.void:
    """The inverse of `tobytes`."""
    face: np.void = np.frombuffer(record, FACE if is_facenet else face_type((len(record) - _BARE) // 4))[0]
    return face


@dataclass(frozen=True)
class Failure:
    reason: str


NO_FACE = Failure("no face found")

Outcome = np.void | Failure
"""A `FACE` record, or a failure to acquire one."""
