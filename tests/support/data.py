"""Made-up scores and embeddings, and slow, plain oracles."""

import numpy as np
from hypothesis import strategies as st

import faceval_gui as fv
from faceval_gui.core.face import FACE
from faceval_gui.stats.comparisons import Comparisons, Pairs

tied = st.lists(st.integers(-4, 4).map(lambda n: n / 10), min_size=1, max_size=30)
spread = st.lists(st.floats(-1e6, 1e6, allow_subnormal=False), min_size=1, max_size=30)
scores = tied | spread


def evaluation(genuine, impostor, kind=float):
    return fv.Evaluation(Comparisons(Pairs(np.array(genuine, kind)), Pairs(np.array(impostor, kind))))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def crowd(photos_per_person, noise=0.7, seed=0, size=32):
    """(vectors, identities), in no order."""
    random = np.random.default_rng(seed)
    people = random.permutation(np.repeat(np.arange(len(photos_per_person)), photos_per_person))
    centres = random.normal(size=(len(photos_per_person), size))
    return unit(centres[people] + noise * random.normal(size=(len(people), size))).astype(np.float32), people


def featured(counts, seed=0, odd=0):
    """Embeddings with made-up features that lie near a few directions. The last `odd` photos' do not."""
    random, (vectors, people) = np.random.default_rng(seed), crowd(counts, size=512, seed=seed)
    faces = np.zeros(len(people), FACE)
    basis = np.random.default_rng(99).normal(size=(12, 1792))
    faces["features"] = 0.1 * (vectors[:, :12] * 22) @ basis + 0.02 * random.normal(size=(len(people), 1792))
    faces["features"][len(people) - odd :] = 0.3 * random.normal(size=(odd, 1792))
    faces["box"], faces["confidence"], faces["faces"] = (0, 0, 100, 120), 0.9999, 1
    faces["landmarks"] = [(30, 40), (70, 40), (50, 65), (35, 90), (65, 90)]
    faces["sharpness"], faces["brightness"] = random.uniform(0.1, 0.2, len(people)), 0.5
    faces["picture"] = random.integers(256, size=(len(people), 128))
    details = {name: faces[name].copy() for name in FACE.names[1:]}
    return fv.Embeddings(vectors, people, [f"{who}/{row}.jpg" for row, who in enumerate(people)], details=details)


def exact_crowd(photos_per_person, seed=0, flips=0.15, size=1024):
    """Unit vectors of +-1/32, whose cosines are exact in float32 whatever the order of summing, and often tied."""
    random = np.random.default_rng(seed)
    people = random.permutation(np.repeat(np.arange(len(photos_per_person)), photos_per_person))
    centres = random.choice([-1, 1], size=(len(photos_per_person), size))
    flipped = np.where(random.random((len(people), size)) < flips, -1, 1)
    return (centres[people] * flipped / np.sqrt(size)).astype(np.float32), people


def every_pair(vectors, people):
    """(genuine scores, impostor scores), from the whole matrix."""
    first, second = np.triu_indices(len(people), 1)
    scores, same = (vectors.astype(float) @ vectors.astype(float).T)[first, second], people[first] == people[second]
    return scores[same], scores[~same]


def roc_crossing(genuine, impostor):
    """The EER, from scikit-learn's ROC curve."""
    from sklearn.metrics import roc_curve

    fmr, tmr, _ = roc_curve(*labelled(genuine, impostor))
    return np.interp(0, fmr - (1 - tmr), fmr)


def labelled(genuine, impostor):
    return np.r_[np.ones(len(genuine)), np.zeros(len(impostor))], np.r_[genuine, impostor]
