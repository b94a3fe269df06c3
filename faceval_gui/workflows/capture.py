"""Taking a few good photos of one person from a camera, with coaching: to enrol them, or for a data set."""

import re
from itertools import count
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import replacing
from faceval_gui.sources.feed import Frame
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.policy import Policy
from faceval_gui.stats.rejection import quality
from faceval_gui.workflows.live import Sight
from faceval_gui.workflows.verify import refusals

TO_ENROL, TO_KEEP = 5, 8
ENROL_GAP, KEEP_GAP = 0.25, 0.7  # seconds between photos
SAME_PERSON = 0.6  # the least similarity to one of the earlier photos
TOO_ALIKE = 0.93  # for a data set, where like photos would flatter FNMR


class Capture:
    """With a `folder`, the photos are saved in the person's subfolder, and must differ from each other."""

    def __init__(self, name: str, policy: Policy | None, folder: Path | None = None) -> None:
        self.name, self._policy, self.folder = name, policy, folder and _subfolder(folder, name)
        self.wanted, self._gap = (TO_KEEP, KEEP_GAP) if folder else (TO_ENROL, ENROL_GAP)
        self.vectors: list[Floats] = []
        self._next = 0.0

    @property
    def done(self) -> bool:
        return len(self.vectors) >= self.wanted

    def offer(self, frame: Frame, sight: Sight) -> str:
        """What the person should do now."""
        if (face := sight.face) is None or sight.crowded:
            return "One face at a time, please" if sight.crowded else "Look at the camera"
        # A data set should show what the camera really sees, poor photos included.
        if not self.folder and (
            advice := quality.coaching(np.array([face])) or refusals(self._policy, np.array([face]))[0]
        ):
            return advice[0].upper() + advice[1:]
        scores = np.array(self.vectors).reshape(-1, len(face["embedding"])) @ face["embedding"]
        if len(scores) and scores.max() < SAME_PERSON:
            return f"This does not look like the earlier photos of {self.name}"
        if self.folder and len(scores) and scores.max() > TOO_ALIKE:
            return "Turn your head a little, or change your expression"
        if frame.taken >= self._next:
            self._next = frame.taken + self._gap
            if self.folder:
                _save(frame, self.folder)
            self.vectors.append(face["embedding"].copy())
        return "Hold still"


def _subfolder(root: Path, name: str) -> Path:
    if not re.fullmatch(r'[^.\s\\/:*?"<>|\x00-\x1f][^\\/:*?"<>|\x00-\x1f]{0,79}', name) or name.endswith((".", " ")):
        raise FaceValError(
            f"'{name}' cannot name a folder. Use up to 80 letters, without \\ / : * ? \" < > | or a dot at an end."
        )
    return root / name


def _save(frame: Frame, folder: Path) -> None:
    """Without loss, so that the file gives what the frame did. No earlier photo is replaced."""
    from PIL import Image

    with explained(f"make the folder {folder}"):
        folder.mkdir(0o700, exist_ok=True)
    path = next(path for number in count(1) if not (path := folder / f"{folder.name}_{number:04}.png").exists())
    with replacing(path) as file:
        Image.fromarray(frame.pixels).save(file, "PNG", compress_level=1)
