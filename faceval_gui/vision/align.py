"""Turns, scales and moves a face so that its five landmarks lie where ArcFace and its kin expect them."""

import numpy as np
from numpy.typing import NDArray

SIDE = 112
TEMPLATE = np.array(
    [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]
)


def similarity(landmarks: NDArray[np.floating]) -> NDArray[np.float64]:
    """The 2 x 3 least-squares transform onto the template. In the complex plane it is a straight-line fit."""
    given, wanted = (points @ [1, 1j] for points in (landmarks.astype(float), TEMPLATE))
    spread = given - given.mean()
    turn = np.vdot(spread, wanted) / (np.vdot(spread, spread).real or 1)
    shift = wanted.mean() - turn * given.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def aligned(pixels: NDArray[np.uint8], landmarks: NDArray[np.floating]) -> NDArray[np.uint8]:
    """Bilinear, with a black border."""
    import cv2

    return np.asarray(cv2.warpAffine(pixels, similarity(landmarks), (SIDE, SIDE)), np.uint8)
