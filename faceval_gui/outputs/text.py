"""Results in plain words, the same in the window, the terminal and the report."""

from collections.abc import Sequence

from faceval_gui.core.units import COSINE, Unit
from faceval_gui.core.words import counted, number, one_in, percent
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.custom import Counts, custom_metrics
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.evidence import Interval
from faceval_gui.stats.policy import Policy, Search
from faceval_gui.stats.rates import Rates

Rows = list[tuple[str, str]]

SAMPLE_NOTE = "This is sample data. Calibrate on your own photos before you deploy a threshold."
STATES = {"accept": "Accepted", "reject": "Rejected", "cannot_judge": "Cannot judge"}
NO_SPOOF_CHECK = "Spoofing is not tested for: a photo or a screen showing an enrolled person is accepted."


def caveats(policy: Policy) -> list[str]:
    unproven = "This policy's data did not show that it keeps to its target for strangers."
    return [unproven] * policy.acknowledged + ["This policy was calibrated on the sample."] * policy.from_sample


def live_notes(search: Search | None, unlike: Sequence[str]) -> list[str]:
    notes = []
    if search and not search.supported:
        notes.append(
            "The calibration data is too little to support a threshold for this many people, so this one is a stand-in."
        )
    if unlike:
        notes.append(
            f"This camera's faces are {' and '.join(unlike)} than the calibration photos, so the bound on strangers "
            "may not hold. Calibrate on photos from this camera."
        )
    return notes


def rarity(evaluation: Evaluation, score: float, unit: Unit) -> str:
    rates, lead = evaluation.at_cut(evaluation.snap(score)), f"{unit.title.capitalize()} {unit.of(score):.2f}"
    if not rates.false_matches:
        return f"{lead}: no stranger in {rates.impostor_pairs:,} calibration pairs was this alike."
    return f"{lead}: about {one_in(rates.fmr, 'stranger')} in the calibration photos scores this high."


def threshold(evaluation: Evaluation, value: float, unit: Unit) -> str:
    """In any unit, with enough digits that typing it back accepts the very same pairs."""
    if not unit.is_derived:
        return number(unit.of(value))
    exact = float(unit.of(value))
    near = (round(exact + step * 10.0**-decimals, decimals) for decimals in range(6, 15) for step in (0, -1, 1))
    alike = (each for each in near if evaluation.comparisons.decide_alike(value, unit.threshold(each)))
    return number(next(alike, exact) + 0.0)


def acceptance(evaluation: Evaluation, value: float, unit: Unit) -> str:
    return f"Accept when {unit.title} {unit.operator} {threshold(evaluation, value, unit)}"


def rate(errors: int, value: float, pairs: int) -> str:
    """Zero errors is a count, never a rate of zero."""
    return percent(value) if errors else f"none in {pairs:,}"


def fmr(rates: Rates) -> str:
    return rate(rates.false_matches, rates.fmr, rates.impostor_pairs)


def fnmr(rates: Rates) -> str:
    return rate(rates.false_non_matches, rates.fnmr, rates.genuine_pairs)


def far(rates: Rates) -> str:
    return rate(rates.false_matches, rates.far, rates.impostor_pairs)


def frr(rates: Rates) -> str:
    return percent(rates.frr) if rates.frr else fnmr(rates)


def strangers(rates: Rates) -> str:
    if not rates.false_matches:
        return f"No stranger was accepted in {counted(rates.impostor_pairs, 'try', 'tries')}"
    if rates.far == 1:
        return "Every stranger is accepted"
    return f"{one_in(rates.far, 'stranger')} {'are' if rates.far > 0.2 else 'is'} accepted"


def genuine_users(rates: Rates) -> str:
    if not rates.turned_away:
        return f"No genuine user was rejected in {counted(rates.genuine_pairs, 'try', 'tries')}"
    if rates.turned_away == 1:
        return "Every genuine user is rejected"
    return f"{one_in(rates.turned_away, 'genuine user')} {'are' if rates.turned_away > 0.2 else 'is'} rejected"


def bounds(calibration: Calibration) -> str:
    basis = "for new people" if calibration.evaluation.people else "if the pairs are independent"
    return (
        f"FMR up to {percent(calibration.fmr_bound, up=True)} and FNMR up to "
        f"{percent(calibration.fnmr_bound, up=True)} (95% confidence each, {basis})"
    )


def interval(ends: Interval) -> str:
    high = percent(ends.high, up=True)
    return f"{percent(ends.low, up=False)} to {high}" if ends.low else f"up to {high}"


def rates_with_intervals(calibration: Calibration) -> list[str]:
    return [
        fmr(calibration),
        interval(calibration.fmr_interval),
        fnmr(calibration),
        interval(calibration.fnmr_interval),
    ]


def origin(calibration: Calibration) -> str:
    """How the threshold was arrived at."""
    if not (rule := calibration.rule):
        return "Given by the user"
    if calibration.stand_in:
        return "A cautious stand-in, until there is enough data to support the target"
    return f"{rule}, with a margin for new people" if rule.name in ("fmr", "fnmr") else f"{rule}, on this data"


def without_margin(calibration: Calibration, unit: Unit) -> str:
    value = threshold(calibration.evaluation, (observed := calibration.observed).cut, unit)
    return f"{value} gives FMR {fmr(observed)} and FNMR {fnmr(observed)} on this data, but no promise"


def data_rows(evaluation: Evaluation) -> Rows:
    """What was compared, and what was left out. No file or person is named."""
    provenance, rows = evaluation.provenance, []
    if evaluation.people and provenance.photos:
        rows.append(("Faces", f"{provenance.photos:,}, from {counted(evaluation.people, 'person', 'people')}"))
    elif evaluation.people:
        rows.append(("People", f"{evaluation.people:,}"))
    rows.append(("Pairs", f"{evaluation.genuine_pairs:,} genuine, {evaluation.impostor_pairs:,} impostor"))
    if provenance.reading:
        rows.append(("Read as", provenance.reading))
    if provenance.metric != COSINE:
        way = "distances: a lower" if evaluation.unit.is_distance else "similarities: a higher"
        rows.append(("Scores", f"read as {way} one is more alike"))
    if (evaluation.people or 0) > 20 and (share := evaluation.guarantee.largest_share) >= 0.2:
        rows.append(("Uneven", f"one person has {share:.0%} of the genuine pairs; the bounds allow for that"))
    if provenance.duplicates:
        rows.append(("Duplicates", f"{counted(len(provenance.duplicates), 'copy', 'copies')} of a photo left out"))
    if gate := evaluation.gate:
        refused = f"{percent(evaluation.refused)} of faces" if evaluation.refused else "no face here"
        rows.append(("Gate", f"{gate.title} refuses {refused}"))
    if provenance.edits:
        rows.append(("Edits", f"{len(provenance.edits):,}, made by the user"))
    if provenance.skipped:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in provenance.skipped_by_reason.items())
        rows.append(("Skipped", reasons))
    if evaluation.fta:
        worse = f"; {percent(evaluation.genuine_fta)} of genuine tries" * (evaluation.genuine_fta > evaluation.fta)
        rows.append(("Failure to acquire", f"{percent(evaluation.fta)}, counted in FAR and FRR{worse}"))
    if provenance.several_faces:
        rows.append(("Several faces", f"in {counted(len(provenance.several_faces), 'photo')}; the main one was used"))
    if provenance.pipeline:
        rows.append(("Model", provenance.pipeline.weights_name))
    return rows


def overall_rows(evaluation: Evaluation) -> Rows:
    rows = [
        ("AUC", f"{min(evaluation.auc, 0.99999):.5f}" if evaluation.auc < 1 else "1"),
        ("EER", percent(evaluation.eer) if evaluation.eer else "no overlap in this data"),
    ]
    if evaluation.fold_accuracy is not None:
        rows.append(("Fold accuracy", f"{evaluation.fold_accuracy:.2%} over {len(evaluation.fold_accuracies)} folds"))
    return rows


def rate_rows(rates: Rates) -> Rows:
    return [("FAR", far(rates)), ("FRR", frr(rates)), ("FMR", fmr(rates)), ("FNMR", fnmr(rates))]


def custom_rows(rates: Rates) -> Rows:
    values = custom_metrics(Counts.of(rates)).items()
    return [(name, value if isinstance(value, str) else f"{value:,.6g}") for name, value in values]


def confusion(rates: Rates) -> list[list[str]]:
    return [
        ["", "Accepted", "Rejected"],
        ["Same person", f"{rates.true_matches:,}", f"{rates.false_non_matches:,}"],
        ["Stranger", f"{rates.false_matches:,}", f"{rates.true_non_matches:,}"],
    ]
