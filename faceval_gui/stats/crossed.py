"""Every probe against every photo of a gallery."""

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.comparisons import Comparisons, Pairs, require_both_kinds

MOST_PAIRS = 100_000_000


def check_size(name: str, probes: int, gallery: int) -> None:
    if probes * gallery > MOST_PAIRS:
        raise FaceValError(
            f"{name} makes {probes * gallery:,} pairs of a probe and a gallery photo, above the limit of "
            f"{MOST_PAIRS:,}. Use fewer probes, or one folder of everyone's photos, which has no such limit."
        )


class Crossed(Comparisons):
    """`probes` says, for each of the caller's photos, whether it is one."""

    def __init__(self, blocks: Blocks, probes: NDArray[np.bool_]) -> None:
        self.blocks, self.probes = blocks, probes[blocks.order]
        rows, columns = np.flatnonzero(self.probes), np.flatnonzero(~self.probes)
        check_size(blocks.name, len(rows), len(columns))
        scores, people = blocks.between(rows, columns), blocks.people[blocks.order]
        same = people[rows, None] == people[columns]
        require_both_kinds(blocks.name, int(same.sum()), int((~same).sum()))
        photos = np.broadcast_arrays(blocks.order[rows, None], blocks.order[columns])
        kinds = (Pairs(scores[kind], np.stack([side[kind] for side in photos])) for kind in (same, ~same))
        super().__init__(next(kinds), next(kinds), blocks.people)
