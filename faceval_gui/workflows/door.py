"""Live verification with no window: a policy, a folder of enrolled people, and a video or a camera."""

import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import REFUSED, Skipped
from faceval_gui.sources.feed import Feed, Frame, Trouble
from faceval_gui.sources.folders import list_photos
from faceval_gui.sources.video import VideoSource
from faceval_gui.stats.policy import Policy, Search
from faceval_gui.workflows.embed import BATCH, ModelOptions, embed_folder
from faceval_gui.workflows.live import Eyes, Judge, Reading, Sight, State, Templates, template
from faceval_gui.workflows.load import existing
from faceval_gui.workflows.verify import Verifier, refusals


@dataclass
class Run:
    """`accepted` is in order of first acceptance, and `seconds` leaves out loading the model."""

    search: Search
    enrolled: list[str]
    skipped: list[Skipped]
    frames: int = 0
    seconds: float = 0
    accepted: list[str] = field(default_factory=list)
    states: dict[State, int] = field(default_factory=lambda: {"accept": 0, "reject": 0, "cannot_judge": 0})
    unlike: list[str] = field(default_factory=list)

    def add(self, reading: Reading) -> None:
        self.frames += 1
        self.states[reading.state] += 1
        self.accepted += [reading.name] if reading.name and reading.name not in self.accepted else []
        self.unlike += [each for each in reading.unlike if each not in self.unlike]


class Door:
    """Enrols a folder with one subfolder per person. With a `claim`, it verifies against that person alone."""

    def __init__(
        self,
        policy: str | Path | Policy,
        enrol: str | Path,
        *,
        claim: str | None = None,
        model: str | Path | None = None,
        device: str = "auto",
        cache: bool = True,
    ) -> None:
        self._verifier = verifier = Verifier(policy, model=model, device=device)
        self.policy = verifier.policy
        options = ModelOptions(verifier.weights.choice, device, cache)
        self._templates, self._skipped = _enrolled(verifier.policy, existing(enrol), options)
        if claim is not None:
            if claim not in self._templates:
                raise FaceValError(f"Nobody named '{claim}' is enrolled from {enrol}.")
            self._templates = {claim: self._templates[claim]}

    def watch(
        self,
        source: str | int | Path | VideoSource,
        seconds: float | None = None,
        on_reading: Callable[[Run, Reading], None] = lambda *_: None,
    ) -> Run:
        """Every frame of a video file, or the newest frames of a camera or a stream, until `seconds` or Ctrl+C."""
        video = source if isinstance(source, VideoSource) else VideoSource.parse(source)
        judge, eyes = Judge(self.policy, self._templates), Eyes(self._verifier.embedder)
        run = Run(judge.search, list(self._templates), self._skipped)
        if not video.is_file:
            video.ask_permission()
            self._verifier.embedder.suit_long_runs()
        sights, started = (
            _every_frame(video, eyes) if video.is_file else _newest_frames(video, eyes, run),
            time.monotonic(),
        )
        with closing(sights), suppress(KeyboardInterrupt):
            for sight in sights:
                reading = judge.read(sight) if isinstance(sight, Sight) else judge.interrupted(sight.message)
                run.seconds = time.monotonic() - started
                if isinstance(sight, Sight):
                    run.add(reading)
                on_reading(run, reading)
                if seconds is not None and run.seconds >= seconds:
                    break
        if not run.frames and video.is_file:
            raise FaceValError(f"{video.name} has no frames that can be read.")
        return run


def _enrolled(policy: Policy, root: Path, options: ModelOptions) -> tuple[Templates, list[Skipped]]:
    """Photos that the gate refuses are not enrolled, since a poor one can match many strangers."""
    faces = embed_folder(list_photos(root, Progress.current()), options, Progress.current())
    reasons = np.array(refusals(policy, faces.records()) if policy.gate else [""] * len(faces))
    refused = [
        Skipped(path, f"{REFUSED}: {why}") for path, why in zip(faces.names.tolist(), reasons, strict=True) if why
    ]
    people, vectors = faces.identities[reasons == ""], faces.vectors[reasons == ""]
    if not len(people):
        raise FaceValError(f"Nobody in {root} could be enrolled. {refused[0].path} was {refused[0].reason}.")
    names, starts = np.unique(people[order := np.argsort(people)], return_index=True)
    own = map(template, np.split(vectors[order], starts[1:]))
    return dict(zip(names.tolist(), own, strict=True)), [*faces.skipped, *refused]


def _every_frame(video: VideoSource, eyes: Eyes) -> Generator[Sight | Trouble, None, None]:
    with video.opened() as (frames, _):
        while sights := eyes.see(islice(frames, BATCH)):
            yield from sights


def _newest_frames(video: VideoSource, eyes: Eyes, run: Run) -> Generator[Sight | Trouble, None, None]:
    """Trouble is an error only before the first frame."""
    with closing(Feed(video)) as feed:
        while True:
            if isinstance(news := feed.next(0.2), Frame):
                yield from eyes.see([news.pixels])
            elif isinstance(news, Trouble):
                if not run.frames:
                    raise FaceValError(news.message)
                eyes.tracker.forget()
                yield news
