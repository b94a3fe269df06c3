"""The PDF report. Its content is passed to the template as data, so users' text is never read as markup."""

import json
from datetime import date
from pathlib import Path
from typing import Any

from faceval_gui.core.files import RESOURCES, replacing
from faceval_gui.core.version import VERSION
from faceval_gui.core.words import counted, percent, printable
from faceval_gui.outputs import curves, text
from faceval_gui.outputs.terms import TERMS
from faceval_gui.stats.calibration import Calibration

FIGURE_INCHES = (6.7, 2.75)


def export_report(calibration: Calibration, path: str | Path) -> None:
    """Write a PDF with the verdict, the rates and vector curves. It shows no faces and names no people."""
    import typst

    template = RESOURCES / "report.typ"
    pdf = typst.compile(str(template), sys_inputs={"content": json.dumps(_content(calibration))})
    with replacing(Path(path).expanduser()) as file:
        file.write(pdf)


def _content(calibration: Calibration) -> dict[str, Any]:
    evaluation, target = calibration.evaluation, calibration.target
    provenance = evaluation.provenance
    return {
        "source": printable(provenance.name),
        "footer": f"FaceVal {VERSION}, {date.today().isoformat()}",
        "note": text.SAMPLE_NOTE if provenance.is_sample else None,
        "verdict": calibration.verdict.value,
        "heading": calibration.verdict.heading,
        "sentence": calibration.sentence,
        "decision": [
            ("Scenario", printable(f"{target.title}: {target}. {target.citation}")),
            ("Rule", text.acceptance(evaluation, calibration.threshold, text.own_unit(evaluation))),
            ("Set by", text.origin(calibration)),
            ("On this data", f"{text.strangers(calibration)}. {text.genuine_users(calibration)}."),
            ("Without a margin", text.without_margin(calibration)),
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
        "confusion": text.confusion(calibration),
        "data": [(key, printable(value)) for key, value in text.data_rows(evaluation) + text.overall_rows(evaluation)],
        "edits": [
            each.anonymous + f" ({counted(each.photos, 'photo')})" * (each.photos > 1) for each in provenance.edits
        ],
        "pipeline": _pipeline(calibration),
        "identities": evaluation.people is not None,
        "figures": _figures(calibration),
    }


def _pipeline(calibration: Calibration) -> text.Rows:
    if not (pipeline := calibration.evaluation.provenance.pipeline):
        return []
    return [
        ("Network", printable(f"{pipeline.network}, weights {pipeline.weights_name}")),
        ("Weights' SHA-256", pipeline.weights_sha256),
        ("Face", f"{pipeline.detector}, from {pipeline.least_face_px} px; chosen by {pipeline.face_choice}"),
        ("Crop", f"{pipeline.crop_px} px with a margin of {pipeline.crop_margin_px}; {pipeline.scaling}"),
    ]


def _figures(calibration: Calibration) -> list[dict[str, str]]:
    from faceval_gui.outputs.figures import svg

    scene = curves.Scene(calibration.evaluation, calibration.target)
    charts = [build(scene).marked(calibration) for build in (curves.roc, curves.error_rates, curves.distributions)]
    return [{"title": each.title, "caption": TERMS[each.title], "svg": svg(each, FIGURE_INCHES)} for each in charts]
