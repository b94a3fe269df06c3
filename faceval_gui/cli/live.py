"""`faceval live`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from faceval_gui.cli import options
from faceval_gui.cli.terminal import progress_bar, say, say_json, say_rows, say_skipped
from faceval_gui.core.words import counted, number
from faceval_gui.outputs import text
from faceval_gui.sources.video import VideoSource
from faceval_gui.workflows import door as workflow
from faceval_gui.workflows.live import Reading


def live(
    policy: options.PolicyFile,
    enrol: Annotated[Path, Option(metavar="PHOTOS", help="A folder with one subfolder per person.")],
    source: Annotated[
        str, Option(metavar="CAMERA_OR_VIDEO", help="A camera's number, a video file or an rtsp:// address.")
    ],
    claim: Annotated[str | None, Option(metavar="NAME", help="Verify against this person alone.")] = None,
    seconds: Annotated[float | None, Option(metavar="N", min=0, help="Stop after this long. So does Ctrl+C.")] = None,
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
) -> None:
    """Verify the faces in a video, or before a camera, against the enrolled people."""
    video, last = VideoSource.parse(source), ""

    def tell(run: workflow.Run, reading: Reading) -> None:
        nonlocal last
        if last != (last := f"{text.STATES[reading.state]}: {reading.reason}") and not as_json:
            say(f"Frame {run.frames:,}: {last}")

    with progress_bar():
        door = workflow.Door(policy, enrol, claim=claim, model=model, device=device, cache=not no_cache)
    for caveat in text.caveats(door.policy):
        say(f"Note: {caveat}", err=True)
    run = door.watch(video, seconds, tell)
    if as_json:
        search = {"threshold": run.search.threshold, "threshold_supported": run.search.supported}
        say_json({key: value for key, value in asdict(run).items() if key != "search"} | search)
        return
    people = counted(1 if claim else len(run.enrolled), "person", "people")
    rows = [
        ("", ""),
        ("Frames", f"{run.frames:,} in {run.seconds:.1f} s"),
        ("Threshold", f"{number(run.search.threshold)}, against {people}"),
        ("Accepted", ", ".join(run.accepted) or "nobody"),
        *(("Note", note) for note in [*text.live_notes(run.search, run.unlike), text.NO_SPOOF_CHECK]),
    ]
    say_rows(rows)
    say_skipped(run.skipped)
