"""`faceval detection`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from faceval_gui.cli import options
from faceval_gui.cli.terminal import progress_bar, say, say_json, say_section, say_skipped
from faceval_gui.core.errors import FaceValError
from faceval_gui.outputs.sections import detection as words
from faceval_gui.stats.detection import MOST_PER_PHOTO
from faceval_gui.workflows import detection as workflow


def detection(
    annotations: Annotated[
        Path | None, Argument(help="The marked boxes: COCO JSON, dlib XML, or a Pascal VOC file or folder.")
    ] = None,
    detections: Annotated[
        Path | None,
        Option(metavar="FILE", help="Another detector's results: COCO JSON, or a path,x,y,width,height,score table."),
    ] = None,
    photos: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the photos are, if not beside the annotations.")
    ] = None,
    confidence: Annotated[
        float | None, Option(metavar="SCORE", help="Count detections from this score up. Default: the best F-beta's.")
    ] = None,
    iou: Annotated[float, Option(metavar="SHARE", help="The overlap that makes a detection right.")] = 0.5,
    beta: Annotated[float, Option(metavar="WEIGHT", help="How many times as much recall matters as precision.")] = 1,
    face_class: Annotated[
        str | None, Option(metavar="NAME", help="The class that FaceVal's detector should find, among several.")
    ] = None,
    max_detections: Annotated[
        int, Option(metavar="COUNT", help="How many count in each photo and class. Raise it for crowds.")
    ] = MOST_PER_PHOTO,
    quality: Annotated[
        Path | None, Option(metavar="FILE", help="Quality scores, as a path,score,reference table. Needs no boxes.")
    ] = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Measure FaceVal's face detector, or another's results, against marked boxes."""
    if annotations:
        with progress_bar():
            found = workflow.detection(
                annotations,
                detections,
                photos=photos,
                confidence=confidence,
                iou=iou,
                beta=beta,
                face_class=face_class,
                max_detections=max_detections,
                quality=quality,
                device=device,
            )
        scores, skipped = found.quality, found.skipped
        sections = [each for each in (words.boxes_section(found), words.landmarks_section(found)) if each]
    elif quality and not detections:
        scores, skipped, sections = workflow.quality_scores(quality), (), []
    else:
        raise FaceValError("Give the marked boxes: faceval detection ANNOTATIONS [--detections FILE]")
    if scores:
        sections.append(words.quality_section(scores))
    if as_json:
        say_json({key: value for section in sections for key, value in section.values.items()})
        return
    for place, section in enumerate(sections):
        if place:
            say()
        say_section(section)
    say_skipped(skipped)
