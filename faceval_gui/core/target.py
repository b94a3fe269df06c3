"""The error rates that a deployment can live with."""

from dataclasses import dataclass

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import one_in, percent

LEAST_RATE = 1e-12


def parse_rate(text: str | float, name: str) -> float:
    """A fraction, or a percentage with its sign."""
    try:
        bare = str(text).strip()
        rate = float(f"{float(bare[:-1]) / 100:.12g}") if bare.endswith("%") else float(bare)
    except ValueError:
        rate = -1
    if not LEAST_RATE <= rate < 1:
        raise FaceValError(f"{name} must be a rate above 0 and below 1, such as 0.001, 1e-3 or 0.1%; it is '{text}'.")
    return rate


@dataclass(frozen=True)
class Target:
    """The most false matches and, if it is set, the most false non-matches. A preset is a target with a name."""

    fmr: float
    fnmr: float | None = None
    name: str | None = None
    title: str = "Custom target"
    description: str = ""

    def __str__(self) -> str:
        text = f"at most {one_in(self.fmr, 'stranger')} accepted (FMR {percent(self.fmr)})"
        return text if self.fnmr is None else f"{text} and {percent(self.fnmr)} of genuine tries rejected (FNMR)"
