"""1:N search."""

import numpy as np

from faceval_gui.core.words import one_in, percent, seen
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import GENUINE, IMPOSTOR, Chart, Series
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.crossed import Crossed
from faceval_gui.stats.identification import identify


def section(calibration: Calibration) -> Section:
    found = identify(calibration)
    sizes = [size for size in (1, 10, 100, 1_000, 10_000, 100_000) if size < len(found.fpir)] + [len(found.fpir)]
    table = [["Gallery size", "Strangers matched (FPIR)", "Enrolled people missed (FNIR)"]]
    for size in sizes:
        rates = found.fpir[size - 1], found.fnir[size - 1]
        table.append([f"{size:,}", *map(seen, rates)])
    worst = float(found.fpir[-1])
    lead = f"Against a gallery of {sizes[-1]:,}, " + (
        f"{one_in(worst, 'stranger')} would be matched with someone." if worst else "no stranger here was matched."
    )
    points = np.unique(np.geomspace(1, len(found.fpir), 200).round().astype(int))
    cmc, fpir, fnir = (rates[points - 1] for rates in (found.cmc, found.fpir, found.fnir))
    size_axis, rank_axis = (Axis(label, 1, max(2, sizes[-1]), "log") for label in ("Gallery size", "Rank"))
    x = size_axis.position(points.astype(float))
    errors = [Series("FPIR", IMPOSTOR, x, fpir), Series("FNIR", GENUINE, x, fnir)]
    within = Axis("Found within this rank", max(0.0, float(cmc[0]) - 0.02), 1, "rate")
    values = {"sizes": points.tolist(), "cmc": cmc.tolist(), "fpir": fpir.tolist(), "fnir": fnir.tolist()}
    enrolled = "gallery photos" if isinstance(calibration.evaluation.comparisons, Crossed) else "first photo"
    return Section(
        "1:N search",
        f"{lead} With no threshold, the right person ranks first in {percent(found.cmc[0])} of searches.",
        table,
        f"Each of the {found.people:,} people has their {enrolled} enrolled, and their other {found.searches:,} "
        "photos search for them. A 1:1 threshold lets in more strangers as the gallery grows.",
        {"identification": values},
        [
            Chart(
                "Errors by gallery size",
                size_axis,
                Axis("Share of searches", 0, max(0.01, worst, fnir.max()), "rate"),
                errors,
            ),
            Chart("CMC curve", rank_axis, within, [Series("", GENUINE, x, cmc)]),
        ],
    )
