"""Each group's error rates at the one shared threshold, and how far apart they are."""

from dataclasses import dataclass, replace

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.calibration import Calibration, calibrated
from faceval_gui.stats.comparisons import Floats


@dataclass(frozen=True)
class Fairness:
    """FMR and FNMR weigh the same in each measure. One is None where zero errors leave it undefined."""

    groups: dict[str, Calibration]
    fdr: float | None  # fairness discrepancy rate; 1 is even
    inequity_rate: float | None  # 1 is even
    garbe: float | None  # 0 is even


def fairness(calibration: Calibration) -> Fairness:
    """A group's pairs are those whose photos both belong to it. Each is judged on the target FMR, if there is one."""
    if not (groups := calibration.evaluation.groups):
        raise FaceValError("Comparing groups needs a table that says who is in which.")
    target = replace(
        calibration.target, every_group=False, fnmr=None if calibration.target.fmr else calibration.target.fnmr
    )
    judged = {name: calibrated(group, target, calibration.cut) for name, group in groups.members.items()}
    return Fairness(judged, *disparities(np.array([(each.fmr, each.fnmr) for each in judged.values()])))


def disparities(rates: Floats) -> tuple[float | None, float | None, float | None]:
    """(FDR, inequity rate, GARBE) from [groups, 2] of FMR and FNMR."""
    if len(rates) < 2:
        return None, None, None
    fdr = 1 - float(np.ptp(rates, axis=0).mean())
    inequity = float(np.sqrt((rates.max(0) / rates.min(0)).prod())) if rates.all() else None
    gaps = np.abs(rates[:, None] - rates).sum((0, 1))
    garbe = float((gaps / (2 * (len(rates) - 1) * rates.sum(0))).mean()) if rates.sum(0).all() else None
    return fdr, inequity, garbe
