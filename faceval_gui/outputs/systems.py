"""A threshold as another system's own setting, for scores or embeddings that came from that system."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.units import COSINE, DISTANCE, UNITS
from faceval_gui.core.words import number
from faceval_gui.stats.calibration import Calibration

SYSTEMS = {
    "deepface": "DeepFace",
    "face_recognition": "face_recognition",
    "insightface": "InsightFace",
    "sface": "OpenCV SFace",
    "compreface": "CompreFace",
    "frigate": "Frigate",
    "immich": "Immich",
}
GIVES_DISTANCES = {"deepface": True, "face_recognition": True, "immich": True, "sface": None}  # SFace gives either
COMPREFACE_CURVE = 1.1817961, 5.291995557
FRIGATE_UNKNOWN_SCORE = 0.8  # its default
IMMICH_DISTANCES = 0.1, 2.0  # the least and the most that its settings accept


@dataclass(frozen=True)
class Setting:
    system: str
    name: str
    value: float
    note: str

    def __str__(self) -> str:
        return f"{SYSTEMS[self.system]}: {self.name} = {number(self.value)}. {self.note}"


def system_setting(calibration: Calibration, system: str) -> Setting:
    """It is never more lenient than the threshold. An error says why a system cannot express it."""
    provenance, system = calibration.evaluation.provenance, system.lower().replace("-", "_")
    if system not in SYSTEMS:
        raise FaceValError(f"There is no system '{system}'. Choose from: {', '.join(SYSTEMS)}.")
    title, distances = SYSTEMS[system], provenance.metric == DISTANCE.name
    if provenance.pipeline:
        raise FaceValError(
            f"This threshold is for FaceVal's own detector and crop, and means nothing to {title}, even with a model "
            f"of that name. Calibrate on scores or embeddings from {title} itself."
        )
    if provenance.metric != COSINE and GIVES_DISTANCES.get(system, False) not in (distances, None):
        kinds = ("distances", "similarities")[:: -1 if distances else 1]
        raise FaceValError(f"{title} compares {kinds[0]}, and {provenance.name} holds {kinds[1]}.")
    if provenance.raw_l2 and system not in ("deepface", "face_recognition"):
        raise FaceValError(f"{title} does not compare embeddings by raw L2 distance. Calibrate with --metric cosine.")
    threshold = calibration.cut
    name, value, note = (
        _of_embeddings(system, threshold) if provenance.metric == COSINE else _of_scores(system, threshold, distances)
    )
    if provenance.raw_l2 and system == "deepface":  # it rounds each distance to six decimals before it compares
        value, note = _to(-threshold - 5e-7, 6, ROUND_FLOOR), "Set distance_metric to 'euclidean'."
    accepts_below = distances or (provenance.metric == COSINE and GIVES_DISTANCES.get(system))
    low, high = (0.0, math.inf) if accepts_below else (-1.0 if system in ("insightface", "sface") else 0.0, 1.0)
    if system == "immich":
        low, high = IMMICH_DISTANCES
        value = low if math.isclose(value, low, rel_tol=1e-15) else value  # 1 - 0.9 is just under 0.1
    # DeepFace reads a threshold of 0 as "use the default". Frigate needs an unknown_score above 0, and below this.
    too_low = {"deepface": value == 0, "frigate": value <= 0.01}.get(system, False)
    if too_low or not low <= value <= high:
        allowed = f", and it accepts only {low:g} to {high:g}" if system == "immich" else ""
        raise FaceValError(f"{title} cannot express this threshold: its {name} would be {number(value)}{allowed}.")
    if system == "frigate" and value <= FRIGATE_UNKNOWN_SCORE:
        note += (
            f" Also set face_recognition.unknown_score to {value - 0.01:.2f}: Frigate first drops every score at or "
            f"below that, which is {FRIGATE_UNKNOWN_SCORE} by default."
        )
    return Setting(system, name, value, note)


def _of_scores(system: str, threshold: float, distances: bool) -> tuple[str, float, str]:
    return {
        "deepface": (
            "threshold",
            _to(-threshold, 6, ROUND_FLOOR),
            "Keep the model and distance_metric that gave the scores.",
        ),
        "face_recognition": ("tolerance", -threshold, "Pass it to compare_faces."),
        "insightface": ("threshold", threshold, "Its server also reads INSIGHTFACE_DEFAULT_THRESHOLD."),
        "sface": ("FR_NORM_L2 threshold", -threshold, "Accept at or below it.")
        if distances
        else ("FR_COSINE threshold", threshold, "Accept at or above it."),
        "compreface": ("similarity", _to(threshold, 5, ROUND_CEILING), "Your client must accept at or above it."),
        "frigate": (
            "face_recognition.recognition_threshold",
            _to(threshold, 2, ROUND_CEILING),
            "It is rounded up, as Frigate's scores have two decimals.",
        ),
        "immich": ("machineLearning.facialRecognition.maxDistance", -threshold, _CLUSTERS),
    }[system]


def _of_embeddings(system: str, threshold: float) -> tuple[str, float, str]:
    reasons = {
        "face_recognition": "it compares raw L2 distances, so calibrate with --metric l2",
        "frigate": "it averages over frames, against each person's mean embedding, with a penalty for blur",
    }
    if system in reasons:
        raise FaceValError(f"{SYSTEMS[system]} cannot express this threshold: {reasons[system]}. Or import its scores.")
    middle, slope = COMPREFACE_CURVE
    similarity = (1 + math.tanh(slope * (middle - float(UNITS["l2"].of(threshold))))) / 2
    return (
        _of_scores(system, threshold, False)
        if system in ("insightface", "sface")
        else {
            # It rounds each distance to six decimals before it compares.
            "deepface": ("threshold", _to(1 - threshold - 5e-7, 6, ROUND_FLOOR), "Set distance_metric to 'cosine'."),
            "compreface": (
                "similarity",
                _to(similarity + 5e-6, 5, ROUND_CEILING),  # it rounds each similarity half up, to five decimals
                "Your client must accept at or above it. This holds for its default model only.",
            ),
            "immich": ("machineLearning.facialRecognition.maxDistance", 1 - threshold, _CLUSTERS),
        }[system]
    )


_CLUSTERS = "Immich clusters faces with it, so one false match can join many photos."


def _to(value: float, decimals: int, rounding: str) -> float:
    return float(round(Decimal(repr(value)).scaleb(decimals).to_integral_value(rounding)) / 10**decimals)
