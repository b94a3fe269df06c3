"""The words of the report's own pages. The further analyses bring theirs as sections."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from faceval_gui.core.version import VERSION
from faceval_gui.core.words import counted, number, percent
from faceval_gui.outputs import curves, text
from faceval_gui.outputs.charts import Chart
from faceval_gui.outputs.policy import other_units
from faceval_gui.outputs.report import Chapter
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.intervals import intervals, rate_bands

UNIT_TITLES = {"cosine_distance": "cosine distance", "l2": "L2", "squared_l2": "squared L2", "angular": "angular"}


def front(calibration: Calibration, risk: Section) -> dict[str, Any]:
    evaluation, target, unit = calibration.evaluation, calibration.target, calibration.evaluation.unit
    gate = evaluation.gate
    return {
        "source": evaluation.provenance.name,
        "footer": f"FaceVal {VERSION}, {date.today().isoformat()}",
        "warning": text.SAMPLE_NOTE if evaluation.provenance.is_sample else None,
        "verdict": calibration.verdict.value,
        "heading": calibration.verdict.heading,
        "sentence": calibration.sentence,
        "decision": [
            ("Scenario", f"{target.title}: {target}. {target.citation}"),
            ("Rule", text.acceptance(evaluation, calibration.cut, unit)),
            *([("Gate", f"First refuse a photo whose {gate.title} is above {number(gate.limit)}")] if gate else []),
            ("Set by", text.origin(calibration)),
            ("On this data", f"{text.strangers(calibration)}. {text.genuine_users(calibration)}."),
            ("Without a margin", text.without_margin(calibration, unit)),
        ],
        "rates": [
            ["", "Target", "Measured", "95% upper bound", "With failed captures"],
            [
                "Strangers accepted (FMR)",
                "not set" if target.fmr is None else percent(target.fmr),
                text.fmr(calibration),
                percent(calibration.fmr_bound, up=True),
                f"FAR {text.far(calibration)}",
            ],
            [
                "Genuine tries rejected (FNMR)",
                "not set" if target.fnmr is None else percent(target.fnmr),
                text.fnmr(calibration),
                percent(calibration.fnmr_bound, up=True),
                f"FRR {text.frr(calibration)}",
            ],
        ],
        "risk": {"lead": risk.lead, "table": risk.table, "note": risk.note},
    }


def data(calibration: Calibration, names: bool) -> list[Chapter]:
    evaluation = calibration.evaluation
    chapters = [Chapter("Data and exclusions", facts=text.data_rows(evaluation) + text.overall_rows(evaluation))]
    if edits := evaluation.provenance.edits:
        items = [
            (str(each.edit) if names else each.anonymous) + f" ({counted(each.photos, 'photo')})" * (each.photos > 1)
            for each in edits
        ]
        note = "Every figure is for the data after these edits." + " Photos and people go by number." * (not names)
        chapters.append(Chapter("Edits to the data", note=note, items=items))
    return chapters


def charts(calibration: Calibration) -> Chapter:
    evaluation = calibration.evaluation
    scene = curves.Scene(
        evaluation, calibration.target, None, evaluation.once(intervals).band, evaluation.once(rate_bands)
    )
    drawn: list[Chart] = [
        build(scene).marked(calibration) for build in (curves.roc, curves.det, curves.error_rates, curves.distributions)
    ]
    return Chapter("Curves", charts=drawn, paired=False)


def scenarios(named: Sequence[tuple[str, Calibration]]) -> Chapter:
    table = [["Scenario", "Threshold", "FMR", "FMR bound", "FNMR", "Verdict"]]
    for name, each in named:
        threshold = text.threshold(each.evaluation, each.cut, each.evaluation.unit) + "*" * each.stand_in
        table.append(
            [name, threshold, text.fmr(each), percent(each.fmr_bound, up=True), text.fnmr(each), each.verdict.heading]
        )
    note = "Each scenario is judged against its own targets, and a pinned threshold against this report's."
    note += " A * marks a cautious stand-in, where the data cannot support the target." * any(
        each.stand_in for _, each in named
    )
    return Chapter("Scenarios side by side", table=table, note=note)


def confusion(calibration: Calibration) -> Chapter:
    own = text.custom_rows(calibration)
    note = "Pairs of photos, at the threshold." + " The other measures are the user's own functions of them." * bool(
        own
    )
    return Chapter("Confusion matrix", table=text.confusion(calibration), facts=own, note=note)


def speed(calibration: Calibration) -> list[Chapter]:
    if not (timing := calibration.evaluation.provenance.timing):
        return []
    pace = f"{timing.photos / timing.seconds:,.1f} a second: {timing.photos:,} in {timing.seconds:,.1f} s"
    note = "Reading, detecting and embedding in batches, with loading the model, on the machine that read the photos."
    return [Chapter("Speed", facts=[("Photos", pace), ("Device", timing.device)], note=note)]


def method(calibration: Calibration) -> Chapter:
    people = calibration.evaluation.people
    items = [
        "FMR and FNMR count comparisons. FAR and FRR also count tries in which no usable face was read.",
        "Each bound is one-sided, at 95%. A target is met when its bound is within it, and not met when the measured "
        "rate is above it. Otherwise there is not enough data.",
        "The bounds count people, not pairs of photos, and allow for look-alikes that the data missed. They hold for "
        "new people who are like these, photographed in the same way."
        if people
        else "These scores came without identities, so the bounds treat every pair as independent. If people recur "
        "among the pairs, the true rates may be higher.",
        "The threshold holds only for the detector, crop and model that gave these scores, and for one comparison. "
        "Retries, and searching a gallery, let in more strangers.",
        "The strangers here made no effort to be accepted. Spoofing with photos, screens or masks was not tested.",
        "This report is no certification against any standard.",
    ]
    return Chapter("Method and limits", items=items)


def reproducing(calibration: Calibration) -> Chapter:
    evaluation, unit = calibration.evaluation, calibration.evaluation.unit
    others = (f"{UNIT_TITLES[name]} \u2264 {each['threshold']!r}" for name, each in other_units(calibration).items())
    facts = [("Software", f"FaceVal {VERSION}"), ("Data fingerprint", evaluation.fingerprint)]
    facts.append(("Threshold", "\n".join([f"{unit.title} {unit.operator} {unit.of(calibration.cut)!r}", *others])))
    if pipeline := evaluation.provenance.pipeline:
        facts += [
            ("Network", f"{pipeline.network}, weights {pipeline.weights_name}"),
            ("Weights' SHA-256", pipeline.weights_sha256),
            ("Face", f"{pipeline.detector}, from {pipeline.least_face_px} px; chosen by {pipeline.face_choice}"),
            ("Crop", f"{pipeline.crop}, {pipeline.crop_px} px, margin {pipeline.crop_margin_px}; {pipeline.scaling}"),
        ]
    note = (
        "Keep the project file with this report: 'faceval evaluate PROJECT --report FILE' writes the report again. "
        "Every draw is seeded, and the policy has the same fingerprint. Another machine may move a last digit."
    )
    return Chapter("Reproducing this", facts=facts, note=note)
