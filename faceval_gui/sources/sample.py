"""The bundled sample: real scores, with no photos, names or embeddings. `scripts/make_sample.py` writes it."""

import json

import numpy as np

from faceval_gui.core.files import RESOURCES
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.provenance import Provenance
from faceval_gui.stats.comparisons import Comparisons, Pairs
from faceval_gui.stats.evaluation import Evaluation

PATH = RESOURCES / "sample.npz"
SCALE = 10_000  # scores are stored as whole numbers


def load_sample() -> Evaluation:
    """`scores` follows the upper triangle of the photos, row by row; `photos_per_person` says whose they are."""
    with np.load(PATH, allow_pickle=False) as file:
        sizes, scores, pipeline = file["photos_per_person"], file["scores"], file["pipeline"].item()
    people = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.arange(len(people), dtype=np.int32)
    photos = np.stack([rows.repeat(rows[::-1]), np.concatenate([rows[row + 1 :] for row in rows])])
    pairs, same = Pairs(scores / SCALE, photos), (people[:, None] == people)[rows[:, None] < rows]
    provenance = Provenance(
        "Sample (LFW)", "cosine_similarity", Pipeline(**json.loads(pipeline)), len(people), is_sample=True
    )
    return Evaluation(Comparisons(pairs[same], pairs[~same], people), provenance)
