"""Scorers that need no training: how unlike the user's own photos a face is."""

import numpy as np
from numpy.typing import NDArray

from faceval_gui.stats.blocks import make_unit
from faceval_gui.stats.comparisons import Floats, Ints
from faceval_gui.stats.rejection import Faces, Model, evened_features

COMPONENTS = 128
USUAL_SHARE = 2.2  # spreads above the median
TRIMMED = 0.05
NEIGHBOURS = 10
TREES = 100


def fit_mahalanobis(faces: Faces, people: Ints) -> Model:
    """A few non-faces among the photos would teach the model their kind, so the oddest photos are left out of it.

    Cartoons stand out by their raw features, and pets only once a rough model of other people has scored them.
    """
    raw, features = faces["features"].astype(np.float32), evened_features(faces)
    usual = _usual(np.linalg.norm(raw - raw.mean(0), axis=1))
    features, half = features[usual], np.unique(people[usual], return_inverse=True)[1] % 2 == 0
    if min(half.sum(), (~half).sum()) >= 20:
        sides = features[half], features[~half]
        features = np.vstack([own[_usual(_distances(_gaussian(other), own))] for own, other in (sides, sides[::-1])])
    return _gaussian(features)


def mahalanobis(model: Model, faces: Faces) -> Floats:
    return _distances(model, evened_features(faces))


def unexplained(model: Model, faces: Faces) -> Floats:
    """The share of each face's features that lies outside the directions in which the user's faces vary."""
    along, across = _split(model, evened_features(faces))
    return np.asarray(across / np.maximum(across + along.sum(1), 1e-12))


def combined(model: Model, faces: Faces) -> Floats:
    """The distance, which ranks faces best, times a penalty once an unusual share is unexplained.

    A covered or very dark face has weak features, and so is not far away. Yet such faces all match each other.
    """
    penalty = np.maximum(1, unexplained(model, faces) / model["usual_share"]) ** 2
    return np.asarray(mahalanobis(model, faces) * penalty)


def _usual(scores: Floats) -> NDArray[np.bool_]:
    return np.asarray(scores <= np.quantile(scores, 1 - TRIMMED))


def _gaussian(features: Floats) -> Model:
    """The main directions keep their own variances, and all others share one (probabilistic PCA)."""
    from sklearn.utils.extmath import randomized_svd

    centred, count = features - (mean := features.mean(0)), min(COMPONENTS, len(features) // 2)
    _, lengths, directions = randomized_svd(centred, count, n_iter=2, random_state=0)
    total, variances = float(np.vdot(centred, centred)) / len(centred), lengths**2 / len(centred)
    rest = max(total - float(variances.sum()), total * 1e-4, 1e-12) / (features.shape[1] - count)
    variances = np.maximum(variances, rest)
    # Rounded, so that a policy file can hold them exactly in few digits.
    return {"mean": mean, "directions": directions.round(5), "variances": variances, "rest": np.array(rest)}


def _split(model: Model, features: Floats) -> tuple[Floats, Floats]:
    """Squared lengths along each of the main directions, and across them all."""
    centred = features - model["mean"]
    along = (centred @ model["directions"].T) ** 2
    return along, np.maximum(0, np.einsum("ij,ij->i", centred, centred) - along.sum(1))


def _distances(model: Model, features: Floats) -> Floats:
    along, across = _split(model, features)
    return np.asarray(np.sqrt((along @ (1 / model["variances"]) + across / model["rest"]) / features.shape[1]))


def fit_neighbours(faces: Faces) -> Model:
    features = evened_features(faces)
    return {"mean": (mean := features.mean(0)), "references": make_unit(features - mean + np.float32(1e-9))}


def neighbours(model: Model, faces: Faces) -> Floats:
    """The cosine distance to the tenth nearest reference."""
    parts, rank = [], min(NEIGHBOURS, len(model["references"]))
    for some in np.array_split(faces, 1 + len(faces) // 2000):
        similarities = make_unit(evened_features(some) - model["mean"] + np.float32(1e-9)) @ model["references"].T
        parts.append(1 - np.partition(similarities, -rank, axis=1)[:, -rank])
    return np.concatenate(parts)


def fit_forest(faces: Faces, seed: int) -> Model:
    """scikit-learn's trees, end to end in flat arrays. A leaf leads to itself."""
    from sklearn.ensemble import IsolationForest

    forest = IsolationForest(n_estimators=TREES, random_state=seed).fit(evened_features(faces))
    trees = [each.tree_ for each in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    left, right = (
        np.concatenate([np.where(to < 0, np.arange(len(to)), to) + root for to, root in zip(side, roots, strict=True)])
        for side in ([tree.children_left for tree in trees], [tree.children_right for tree in trees])
    )
    depths = np.concatenate([tree.compute_node_depths() - 1 + _search_length(tree.n_node_samples) for tree in trees])
    return {
        "roots": roots,
        "left": left,
        "right": right,
        "feature": np.concatenate([tree.feature.clip(min=0) for tree in trees]),
        "split": np.concatenate([tree.threshold for tree in trees]),
        "length": depths / _search_length(np.array(forest.max_samples_)),
    }


def forest(model: Model, faces: Faces) -> Floats:
    """From 0 to 1, and higher for a face that is quickly isolated: the negative of scikit-learn's `score_samples`."""
    features, nodes = evened_features(faces), np.tile(model["roots"], (len(faces), 1))
    for _ in range(8):  # the trees' depth, for 256 photos each
        lower = np.take_along_axis(features, model["feature"][nodes], 1) <= model["split"][nodes]
        nodes = np.where(lower, model["left"][nodes], model["right"][nodes])
    return np.asarray(2 ** -model["length"][nodes].mean(1))


def _search_length(count: Ints) -> Floats:
    """The mean depth at which a search fails in a binary tree of this many points."""
    many = 2 * (np.log(np.maximum(count - 1, 1)) + np.euler_gamma) - 2 * (count - 1) / count
    return np.where(count > 2, many, count - 1)
