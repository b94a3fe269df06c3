"""Quality in terms that a person can act on, and a 1-10 rating learnt from the user's own."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import expit, log_expit

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.rejection import Faces, Model, evened_features

# Each rises as the photo gets worse. Then the least spread that counts, and the reason with its cure.
MEASURES = {
    "small": (0.2, "the face is small: move closer"),
    "blurred": (0.15, "the face is blurred: hold still, or focus"),
    "dark": (0.15, "the face is dark: add light"),
    "bright": (0.15, "the face is washed out: use less light"),
    "turned": (0.1, "the head is turned: face the camera"),
    "tilted": (0.08, "the head is tilted: hold it level"),
    "doubtful": (1.0, "the detector doubts that this is a face: uncover it"),
}
COMPARISONS = ("smaller", "more blurred", "darker", "brighter", "more turned", "more tilted", "harder to detect")
READABLE: dict[str, tuple[str, Callable[[float], float]]] = {  # each measure turned back into its own terms
    "small": ("Face size, pixels", lambda value: math.exp(-value)),
    "blurred": ("Sharpness", lambda value: math.exp(-value)),
    "dark": ("Brightness", lambda value: math.exp(-value)),
    "bright": ("Room left below white", lambda value: math.exp(-value)),
    "turned": ("Head turn, eye widths", float),
    "tilted": ("Head tilt, degrees", math.degrees),
    "doubtful": ("Detector's doubt", math.exp),
}
LOOKS = ("box", "landmarks", "confidence", "sharpness", "brightness")  # all that the measures need of a face
# The worst of each measure that is good enough to enrol: 56 pixels, and so on.
GOOD_ENOUGH = np.array([-np.log(56), -np.log(0.04), -np.log(0.15), -np.log(0.12), 0.35, 0.35, np.log(0.05)])
UNLIKE = "it is unlike the faces that the gate was fitted on"
NOTICEABLE = 2.5  # spreads from the usual, for a measure to be given as a reason
LEAST_RATINGS = 30
PENALTY = 1.0


def measures(faces: Faces | Model) -> Floats:
    """[n, 7], in the order of `MEASURES`."""
    marks, sides = faces["landmarks"].astype(float), faces["box"][:, 2:] - faces["box"][:, :2]
    eyes = marks[:, 1] - marks[:, 0]
    sideways = ((marks[:, 2] - marks[:, :2].mean(1)) * eyes).sum(1) / np.maximum((eyes**2).sum(1), 1)
    brightness = faces["brightness"].clip(0.01, 0.99)
    columns = (
        -np.log(sides.clip(min=1).prod(1)) / 2,
        -np.log(faces["sharpness"] + 1e-3),
        -np.log(brightness),
        -np.log(1 - brightness),
        np.abs(sideways),
        np.abs(np.arctan2(eyes[:, 1], eyes[:, 0])),
        np.log(np.maximum(1 - faces["confidence"], 1e-4)),
    )
    return np.column_stack(columns)


def fit_usual(faces: Faces | Model) -> Model:
    low, middle, high = np.quantile(measures(faces), (0.25, 0.5, 0.75), axis=0)
    return {"usual": middle, "spread": np.maximum((high - low) / 1.349, [least for least, _ in MEASURES.values()])}


def deviations(model: Model, faces: Faces) -> Floats:
    return np.asarray((measures(faces) - model["usual"]) / model["spread"])


def worst_measure(model: Model, faces: Faces) -> Floats:
    return np.asarray(deviations(model, faces).max(1))


def reasons(model: Model, faces: Faces) -> list[str]:
    words, found = [reason for _, reason in MEASURES.values()], deviations(model, faces)
    return [words[each.argmax()] if each.max() >= NOTICEABLE else UNLIKE for each in found]


def coaching(face: Faces) -> str:
    """What would make one face fit to enrol, or "" if it is."""
    faults = measures(face)[0] > GOOD_ENOUGH
    return next((reason for (_, reason), fault in zip(MEASURES.values(), faults, strict=True) if fault), "")


def fit_rating(faces: Faces, ratings: Floats) -> Model:
    """From the faces whose rating is not NaN. Its inputs are the measures, and the features at a like total scale."""
    faces, ratings = faces[rated := ~np.isnan(ratings)], ratings[rated]
    if len(np.unique(ratings)) < 2:
        raise FaceValError("The ratings must differ, among more than a few people, for quality to be learnt from them.")
    features = evened_features(faces)
    model = fit_usual(faces) | {"mean": features.mean(0), "scale": np.array(np.sqrt(features.var(0).sum() / 30) + 1e-9)}
    model["levels"], grades = np.unique(ratings, return_inverse=True)
    model["weights"], model["cuts"] = ordinal_regression(_inputs(model, faces), grades, PENALTY)
    return model


def rating(model: Model, faces: Faces) -> Floats:
    """The expected rating."""
    above = expit((_inputs(model, faces) @ model["weights"])[:, None] - model["cuts"])
    return np.asarray(model["levels"][0] + above @ np.diff(model["levels"]))


def ordinal_regression(inputs: Floats, grades: np.ndarray, penalty: float) -> tuple[Floats, Floats]:
    """Proportional odds, with a ridge: P(grade > k) = expit(inputs @ weights - cuts[k]). Every grade must occur."""
    from scipy.optimize import minimize

    width, count = inputs.shape[1], int(grades.max())

    def cuts_of(values: Floats) -> Floats:
        """From the first cut and the logarithms of the gaps, which keeps them in order."""
        return np.cumsum(np.append(values[width], np.exp(values[width + 1 :])))

    def loss(values: Floats) -> tuple[float, Floats]:
        weights, edges = values[:width], np.concatenate([[-np.inf], cuts_of(values), [np.inf]])
        upper, lower = edges[grades + 1] - (level := inputs @ weights), edges[grades] - level
        likelihood = log_expit(upper) + log_expit(-lower) + np.log(-np.expm1(lower - upper))
        shared = np.exp(lower - upper) / -np.expm1(lower - upper)
        by_upper, by_lower = expit(-upper) + shared, -expit(lower) - shared
        by_cut = np.bincount(grades, by_upper, count + 1)[:-1] + np.bincount(grades, by_lower, count + 1)[1:]
        by_gap = np.cumsum(by_cut[::-1])[::-1] * np.append(1, np.exp(values[width + 1 :]))
        slope = np.append(inputs.T @ (by_upper + by_lower) + penalty * weights, -by_gap)
        return float(penalty * weights @ weights / 2 - likelihood.sum()), slope

    bounds = [(None, None)] * (width + 1) + [(-10, 5)] * (count - 1)
    best = minimize(loss, np.zeros(width + count), jac=True, method="L-BFGS-B", bounds=bounds).x
    return best[:width], cuts_of(best)


def _inputs(model: Model, faces: Faces) -> Floats:
    return np.hstack([deviations(model, faces), (evened_features(faces) - model["mean"]) / model["scale"]])
