"""What an ONNX model expects its input to be. A model file does not say, and a wrong guess costs accuracy silently."""

from dataclasses import dataclass
from pathlib import Path

from faceval_gui.core.errors import Ambiguous
from faceval_gui.core.pipeline import Pipeline


@dataclass(frozen=True)
class Profile:
    """The input is (x - `mean`) / `spread`. `hints` are in the makers' own file names."""

    name: str
    mean: float
    spread: float
    hints: tuple[str, ...] = ()
    order: str = "RGB"
    aligned: bool = True

    @property
    def side(self) -> int:
        return 112 if self.aligned else Pipeline.crop_px

    def pipeline(self, sha256: str, file_name: str) -> Pipeline:
        return Pipeline(
            sha256,
            file_name,
            f"ONNX, {self.name}",
            crop="five-point alignment" if self.aligned else Pipeline.crop,
            crop_px=self.side,
            crop_margin_px=0 if self.aligned else Pipeline.crop_margin_px,
            scaling=f"{self.order}, (x - {self.mean:g}) / {self.spread:g}",
        )


PROFILES = {
    profile.name: profile
    for profile in (
        Profile("insightface", 127.5, 127.5, ("w600k", "glintr100")),
        Profile("auraface", 127.5, 127.5, ("auraface",)),
        Profile("sface", 0, 1, ("_sface", "-sface")),
        Profile("adaface", 127.5, 127.5, ("adaface",), "BGR"),
        Profile("facenet", 127.5, 128, aligned=False),
    )
}


def profile_of(pipeline: Pipeline) -> Profile | None:
    return PROFILES.get(pipeline.network.removeprefix("ONNX, "))


def named_profile(path: Path) -> Profile | None:
    name = f"_{path.stem.lower()}"
    return next((each for each in PROFILES.values() if any(hint in name for hint in each.hints)), None)


def likely_profile(path: Path, side: int | None) -> Profile:
    if profile := PROFILES["facenet"] if side == Pipeline.crop_px else named_profile(path):
        return profile
    raise Ambiguous(
        f"{path} does not say how its input is prepared. Add a profile to its name, as in "
        f"--model {path.name}:insightface. Choose from: {', '.join(PROFILES)}.",
        PROFILES,
    )
