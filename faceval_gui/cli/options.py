"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from faceval_gui.core.presets import DEFAULT_PRESET

SOURCE_HELP = "A folder with a subfolder per person, a manifest, embeddings, a file of scores, a project or 'sample'."

Model = Annotated[
    str | None,
    Option(
        metavar="NAME_OR_FILE",
        help="vggface2, casia-webface, a weights file or FILE.onnx[:PROFILE]. Default: FACEVAL_MODEL, or vggface2.",
    ),
]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, cuda:N or mps.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor store cached embeddings.")]
PairsFile = Annotated[
    Path | None, Option(metavar="FILE", help="Compare only the pairs in this table or LFW pairs.txt.")
]
KeepDuplicates = Annotated[bool, Option("--keep-duplicates", help="Count copies of a photo, which flatter FNMR.")]
Save = Annotated[Path | None, Option(metavar="FILE", help="Write a project, as .faceval.")]
Export = Annotated[
    list[Path] | None, Option(metavar="FILE", help="Write the policy: .json, .yaml, .toml, .env or .py.")
]
Acknowledge = Annotated[bool, Option("--acknowledge", help="Export even if the target FMR is missed or unsupported.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write the report, as PDF.")]
PolicyFile = Annotated[Path, Argument(help="A policy that FaceVal exported.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Preset = Annotated[str | None, Option(metavar="NAME", help=f"A scenario or its .toml file. Default: {DEFAULT_PRESET}.")]
Fmr = Annotated[str | None, Option(metavar="RATE", help="Your own target for strangers accepted.")]
Fnmr = Annotated[str | None, Option(metavar="RATE", help="Your own target for genuine tries rejected.")]
EveryGroup = Annotated[bool, Option("--every-group", help="Hold the worst group to the target FMR too.")]
