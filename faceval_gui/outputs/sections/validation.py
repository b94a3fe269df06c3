"""The threshold on people who took no part in choosing it."""

from faceval_gui.core.units import Unit
from faceval_gui.core.words import counted
from faceval_gui.outputs import text
from faceval_gui.outputs.sections import Section
from faceval_gui.outputs.summary import measured, rate_values
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.rates import Rates
from faceval_gui.stats.validation import Validation, cross_validate


def folds_section(calibration: Calibration, folds: int, unit: Unit) -> Section:
    found = cross_validate(calibration, folds)
    pooled, own = found.pooled, calibration.evaluation.unit

    def row(name: str, threshold: str, rates: Rates) -> list[str]:
        return [
            name,
            threshold,
            f"{rates.false_matches:,} of {rates.impostor_pairs:,}",
            text.fmr(rates),
            text.fnmr(rates),
        ]

    table = [["Fold", "Threshold", "False matches", "FMR", "FNMR"]]
    for place, fold in enumerate(found.folds, 1):
        threshold = text.threshold(calibration.evaluation, fold.held_out.cut, unit)
        table.append(row(str(place), threshold, fold.held_out))
    values = {"folds": [rate_values(fold.held_out, own) for fold in found.folds], "pooled": rate_values(pooled, own)}
    return Section(
        "Cross-validation",
        f"Among people left out of the choice, FMR was {text.fmr(pooled)} and FNMR {text.fnmr(pooled)}.",
        [*table, row("All", "", pooled)],
        "Each fold's threshold is chosen without its people. A fold is small, so its own rates are noisy.",
        {"cross_validation": values},
    )


def other_set_section(found: Validation) -> Section:
    calibration, test = found.overall, found.calibration
    name = test.evaluation.provenance.name
    table = [["Data", "FMR", "95% interval", "FNMR", "95% interval"]]
    table += [["Calibration", *text.rates_with_intervals(calibration)], ["Test", *text.rates_with_intervals(test)]]
    if found.shared_people is None:
        note = "Without names on both sides, FaceVal cannot check that these are different people."
    elif found.shared_people:
        note = f"Left out of the test, for being in both sets: {counted(found.shared_people, 'person', 'people')}."
    else:
        note = "No name is in both sets."
    values = measured(test) | {"verdict": test.verdict.value, "explanation": test.sentence}
    lead = f"On {name}: {test.verdict.heading.lower()}. {test.sentence}"
    return Section("Test on another set", lead, table, note, {"test": values | {"shared_people": found.shared_people}})
