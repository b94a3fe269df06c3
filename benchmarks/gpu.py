"""Every check of a GPU: its results beside the CPU's, odd photos, several threads, little memory, and its speed."""

import argparse
import io
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image

import faceval_gui as fv
from benchmarks.common import check, finish, timed
from benchmarks.inputs import grown
from faceval_gui.core.face import Failure
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.engine import NUMPY
from faceval_gui.vision.crop import cut
from faceval_gui.vision.devices import named_device
from faceval_gui.vision.pairs import engine_for
from faceval_gui.vision.probe import describe_device
from faceval_gui.vision.self_check import checked_embedder, checked_finder
from faceval_gui.vision.weights import find_weights

SMALL_CARD_BYTES = 4e9


def score_gaps(first, second):
    """How far each pair's score is apart between two sets of embeddings of the same faces."""
    return np.abs(first @ first.T - second @ second.T)[np.triu_indices(len(first), 1)]


def same_photos(on_cpu, on_gpu):
    check("photos with a face on the CPU but none here", len(set(on_cpu.paths) - set(on_gpu.paths)), most=0)
    _, cpu_rows, gpu_rows = np.intersect1d(on_cpu.paths, on_gpu.paths, return_indices=True)
    gaps = score_gaps(on_cpu.vectors[cpu_rows[:3000]], on_gpu.vectors[gpu_rows[:3000]])
    print(f"Scores of whole photos move by a median of {np.median(gaps):.4f}, and by at most {gaps.max():.4f}")
    for fmr in (1e-3, 1e-4):
        thresholds = [fv.evaluate(faces).calibrate(fmr=fmr).observed.threshold for faces in (on_cpu, on_gpu)]
        check(f"gap between thresholds at FMR {fmr:g}", np.ptp(thresholds), most=0.01)


def same_crops(embedders, root, faces):
    photos = (np.array(Image.open(root / path).convert("RGB")) for path in faces.paths[:200])
    parts = [cut(pixels, box) for pixels, box in zip(photos, faces.details["box"], strict=False)]
    vectors = (np.array(each.describe(parts, fv.Progress()))["embedding"] for each in embedders)
    check("score gap on the same crops", score_gaps(*vectors).max(), most=0.002)


def odd_photos(embedders, path):
    """Each form takes another route on a GPU: its own decoder or Pillow's, and its own resizing or the CPU's."""

    def jpeg(picture, **options):
        picture.save(file := io.BytesIO(), "JPEG", **options)
        return file.getvalue()

    photo = Image.open(path).convert("RGB")
    files = [jpeg(photo), jpeg(photo, progressive=True), jpeg(photo.convert("L")), jpeg(photo.convert("CMYK"))]
    files += [jpeg(photo.resize(size)) for size in ((4000, 3000), (9000, 30), (30, 9000), (1, 1))]
    files.append(files[0][: len(files[0]) // 2])
    on_cpu, on_gpu = (embedder.embed(files, fv.Progress()) for embedder in embedders)

    def agree(ours, theirs):
        if isinstance(ours, Failure) or isinstance(theirs, Failure):
            return type(ours) is type(theirs) and ours == theirs
        return ours["embedding"] @ theirs["embedding"] > 0.95

    check("odd photos with another outcome", len(files) - sum(map(agree, on_cpu, on_gpu)), most=0)


def false_matches(faces, engine):
    """At three thresholds, among all pairs."""
    people = np.unique(faces.identities, return_inverse=True)[1]
    return AllPairs(Blocks(faces.vectors, people, faces.name, engine=engine)).false_matches([0.2, 0.4, 0.6])


def same_counts(faces, device):
    engine = engine_for(device, faces.vectors.nbytes)
    print(f"All pairs are scored by {type(engine).__name__}")
    expected, found = false_matches(faces, NUMPY), false_matches(faces, engine)
    # Float32 sums in another order, so a score within 0.000001 of a threshold may fall on its other side.
    check("share by which counts of pairs differ", np.max(np.abs(found - expected) / (expected + 1000)), most=0.001)


def at_once(embed, alone, many, device):
    """Two folders and all pairs together, as the window can have them."""
    counting = partial(false_matches, many, engine_for(device, many.vectors.nbytes))
    with ThreadPoolExecutor(3) as pool:
        *folders, counts = pool.map(lambda work: work(), (embed, embed, counting))
    check("counts that other threads changed", np.count_nonzero(counts != counting()), most=0)
    for faces in folders:
        check("least likeness to a run alone, beside other threads", least_likeness(faces, alone), least=0.95)


def least_likeness(faces, others):
    """Of each photo's two embeddings. It is 0 if the runs found faces in different photos."""
    if not np.array_equal(faces.paths, others.paths):
        return 0
    return np.einsum("ij,ij->i", faces.vectors, others.vectors).min()


def on_a_small_card(embed, roomy, device):
    torch.cuda.empty_cache()
    share = min(1.0, SMALL_CARD_BYTES / torch.cuda.get_device_properties(device).total_memory)
    torch.cuda.set_per_process_memory_fraction(share, device)
    check("least likeness to a full card's run, with 4 GB", least_likeness(embed(), roomy), least=0.95)
    torch.cuda.set_per_process_memory_fraction(1.0, device)


def speed(args, faces, device):
    words = args.photos, args.weights, "--device", device, "--target", "lfw"
    run = subprocess.run([sys.executable, "-u", "-m", "benchmarks.embedding", *map(str, words)], check=False)
    check("exit code of the embedding benchmark", run.returncode, most=0)
    if device.type == "cuda":
        million = grown(faces, 10**6)
        seconds, _ = timed(lambda: fv.evaluate(million, device=str(device)).calibrate(fmr=1e-4))
        check("a million embeddings to a verdict, s", seconds, most=60, aim=20)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of people, with several hundred of LFW's photos or more")
    parser.add_argument("weights", type=Path)
    parser.add_argument("--device", default="auto", help="cpu tries the checks themselves")
    args = parser.parse_args()
    device = named_device(args.device)
    if device.type == "cpu" and args.device != "cpu":
        sys.exit("torch finds no GPU here. `faceval doctor` may say why.")
    name = str(device)  # a device that is named never gives way to the CPU
    print("{}, with torch {} for CUDA {}".format(*describe_device(name)))

    weights = find_weights(args.weights, fv.Progress())
    with closing(checked_embedder(weights, "cpu")) as reference, tempfile.TemporaryDirectory() as cache:
        os.environ["FACEVAL_CACHE"] = cache
        embedders = reference, checked_embedder(weights, name)
        checked_finder(name)
        print("The built-in face gave the CPU's result")
        embed = partial(fv.embed, args.photos, model=args.weights, device=name, cache=False)
        on_cpu, on_gpu = embed(device="cpu"), embed()
        same_photos(on_cpu, on_gpu)
        same_crops(embedders, args.photos, on_cpu)
        odd_photos(embedders, args.photos / on_cpu.paths[0])
        same_counts(many := grown(on_cpu, 20_000), name)
        at_once(embed, on_gpu, many, name)
        if device.type == "cuda":
            on_a_small_card(embed, on_gpu, device)
    speed(args, on_gpu, device)
    finish()


if __name__ == "__main__":
    main()
