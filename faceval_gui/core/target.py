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
    """The most false matches, the most false non-matches, or both. A preset is a target with a name."""

    fmr: float | None = None
    fnmr: float | None = None
    name: str | None = None
    title: str = "Custom target"
    description: str = ""
    source: str = ""  # the standard that the figures follow
    every_group: bool = False  # the FMR must hold in each demographic group too

    def __post_init__(self) -> None:
        if self.fmr is None and self.fnmr is None:
            raise FaceValError("A target needs an FMR, an FNMR or both.")
        if self.every_group and self.fmr is None:
            raise FaceValError("Holding every group to the target needs a target FMR.")
        for name in ("fmr", "fnmr"):
            if (rate := getattr(self, name)) is not None:
                object.__setattr__(self, name, parse_rate(rate, f"The target {name.upper()}"))

    @property
    def citation(self) -> str:
        return f"Figures from {self.source}. Meeting them here is no certification." if self.source else ""

    def __str__(self) -> str:
        parts = []
        if self.fmr:
            where = " in every group" * self.every_group
            parts.append(f"{one_in(self.fmr, 'stranger')} accepted{where} (FMR {percent(self.fmr)})")
        if self.fnmr:
            parts.append(f"{percent(self.fnmr)} of genuine tries rejected (FNMR)")
        return f"at most {' and '.join(parts)}"
