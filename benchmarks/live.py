"""Live verification on real clips: its decisions, how often it lets a stranger in, its speed and its memory."""

import argparse
import resource
import tempfile
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from facenet_pytorch import InceptionResnetV1
from PIL import Image

import faceval_gui as fv
from benchmarks.common import check, finish, race
from faceval_gui.core.threads import cores
from faceval_gui.sources.video import VideoSource
from faceval_gui.stats.policy import Policy
from faceval_gui.stats.steady import Steady
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.live import Eyes, Judge, eyes_for, template
from tests.support.stock import stock_mtcnn


def frames_of(path):
    with VideoSource.parse(path).opened() as (frames, _):
        yield from frames


def ever_accepted(embeddings, scores, threshold):
    rule = Steady()
    return any(rule.add(each, scores[at : at + 1], threshold).person is not None for at, each in enumerate(embeddings))


def strangers(clips, faces, evaluation):
    """Every photo of the data set is an enrolled stranger to each clip, who stays for the whole of it."""
    for fmr in (1e-2, 1e-3, 1e-4):
        threshold, once, any_frame, steady = evaluation.calibrate(fmr=fmr).threshold, [], [], []
        for embeddings in clips:
            scores = faces.vectors @ embeddings.T
            once.append((scores >= threshold).mean())
            any_frame.append((reached := (scores >= threshold).any(1)).mean())
            steady.append(sum(ever_accepted(embeddings, own, threshold) for own in scores[reached]) / len(scores))
        rates = f"one frame {np.mean(once):.4%}, any frame {np.mean(any_frame):.4%}, the rule {np.mean(steady):.4%}"
        print(f"Strangers accepted at the threshold for FMR {fmr:g}: {rates}")
        check("the rule's rate, less one frame's", np.mean(steady) - np.mean(once), most=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("photos", "weights", "enrol", "same"):
        parser.add_argument(name, type=Path)
    parser.add_argument("others", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=20_000)
    args = parser.parse_args()
    faces, videos = fv.embed(args.photos, model=args.weights), [args.enrol, args.same, *args.others]
    evaluation = fv.evaluate(faces)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "enrolled").mkdir()
        for number, pixels in enumerate(list(frames_of(args.enrol))[::15]):
            Image.fromarray(pixels).save(f"{scratch}/enrolled/{number}.png")
        for gate in (None, fv.fit_gate(faces)):
            policy = Policy.of(fv.evaluate(faces, gate=gate).calibrate(fmr=1e-4))
            door = fv.Door(policy, scratch, model=args.weights, cache=False)
            for video in videos[1:]:
                run = door.watch(video)
                print(f"{video.name}, {'with' if gate else 'without'} the gate: {run.states}")
                check("wrong decisions", int(bool(run.accepted) != (video == args.same)), most=0)

    embedder = fv.Verifier(policy, model=args.weights).embedder
    clips = [np.array([each.face["embedding"] for each in Eyes(embedder).see(frames_of(video))]) for video in videos]
    strangers(clips, faces, evaluation)
    wrong = 0
    for enrolled in clips[0]:
        for clip, expected in zip(clips[1:], [True] + [False] * len(args.others), strict=True):
            wrong += ever_accepted(clip, clip @ enrolled, policy.threshold) != expected
    check(f"wrong decisions, enrolling each of the {len(clips[0])} frames alone", wrong, most=0)

    detector, network = stock_mtcnn(margin=32), InceptionResnetV1().eval()
    network.load_state_dict(torch.load(args.weights, weights_only=True), strict=False)
    enrolled, count = template(clips[0]), sum(map(len, clips))

    eyes, _ = eyes_for(policy.pipeline, ModelOptions(args.weights))

    def stock():
        torch.set_num_threads(cores())  # which FaceVal changes as it runs
        with torch.inference_mode():
            for video in videos:
                for pixels in frames_of(video):
                    float(network(detector(Image.fromarray(pixels))[None])[0].numpy() @ enrolled)

    def one_at_a_time(frames):
        judge = Judge(policy, {"enrolled": enrolled})
        eyes.tracker.forget()
        for pixels in frames:
            judge.read(*eyes.see([pixels]))

    def as_a_camera():
        for video in videos:
            one_at_a_time(frames_of(video))

    theirs, from_file, as_camera = race(stock, lambda: [door.watch(video) for video in videos], as_a_camera, rounds=2)
    print(
        f"Frames a second: stock {count / theirs:.1f}; a file {count / from_file:.1f}; a camera {count / as_camera:.1f}"
    )
    check("a file, times as fast", theirs / from_file, least=3, aim=4)
    check("a camera's frames, one at a time, times as fast", theirs / as_camera, least=3, aim=4)

    resident = []

    def watched(frames):
        for number, pixels in enumerate(frames, 1):
            if number % (args.frames // 10) == 0:
                resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6)
            yield pixels

    one_at_a_time(watched(islice((pixels for video in cycle(videos) for pixels in frames_of(video)), args.frames)))
    print(f"Resident MB over {args.frames:,} frames: {' '.join(f'{each:.0f}' for each in resident)}")
    check("growth after the first tenth, MB", resident[-1] - resident[0], most=20)
    finish()


if __name__ == "__main__":
    main()
