"""Compute the bundled sample from a folder of LFW photos.

python scripts/make_sample.py LFW_PHOTOS WEIGHTS_FILE
"""

import json
import sys
from dataclasses import asdict

import numpy as np

import faceval_gui as fv
from faceval_gui.sources.sample import PATH, SCALE

PEOPLE = 300
MOST_PHOTOS = 10


def main(photos: str, weights: str) -> None:
    faces = fv.embed(photos, model=weights)
    random = np.random.default_rng(0)
    names, counts = np.unique(faces.identities, return_counts=True)
    chosen = random.choice(names[counts > 1], PEOPLE, replace=False)
    rows = [random.permutation(np.flatnonzero(faces.identities == name))[:MOST_PHOTOS] for name in chosen]
    sizes = np.array([len(own) for own in rows])
    vectors, people = faces.vectors[np.concatenate(rows)], np.repeat(np.arange(PEOPLE), sizes)
    first, second = np.triu_indices(len(people), 1)
    scores = np.round((vectors @ vectors.T)[first, second] * SCALE).astype(np.int16)

    # A true score matrix would give the embeddings back, up to a rotation. Shuffling the scores within each pair of
    # people prevents that, and changes no curve or bound.
    couple = people[first] * PEOPLE + people[second]
    scores[np.argsort(couple, kind="stable")] = scores[np.lexsort((random.random(len(couple)), couple))]

    pipeline = json.dumps(asdict(faces.pipeline)).encode()
    np.savez_compressed(PATH, photos_per_person=sizes, scores=scores, pipeline=pipeline)
    print(f"{PATH}: {len(people):,} photos, {len(scores):,} scores, {PATH.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
