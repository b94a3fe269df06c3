"""A folder of photos to embeddings, beside stock facenet-pytorch: speed, and what it costs in accuracy."""

import argparse
import os
import tempfile
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from facenet_pytorch import InceptionResnetV1, extract_face, fixed_image_standardization
from PIL import Image

import faceval_gui as fv
from benchmarks.common import check, command, finish, timed
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.threads import cores
from faceval_gui.sources.folders import identity, list_photos
from faceval_gui.vision.devices import named_device
from faceval_gui.workflows.embed import ModelOptions, embed_folder
from tests.support.stock import stock_mtcnn


def stock_network(weights, device):
    network = InceptionResnetV1().eval()
    network.load_state_dict(torch.load(weights, map_location="cpu", weights_only=True), strict=False)
    return network.to(device)


@torch.no_grad()
def stock(folder, network, device, batch):
    """Its default search, with FaceVal's crop margin, batched wherever neighbouring photos have one size."""
    torch.set_num_threads(cores())  # which FaceVal changes as it runs
    root, paths = folder.root, folder.paths
    mtcnn = stock_mtcnn(margin=32, selection_method="center_weighted_size", device=device)
    vectors, found = [], []
    for first in range(0, len(paths), batch):
        photos = [Image.open(root / path).convert("RGB") for path in paths[first : first + batch]]
        crops = []
        for _, alike in groupby(photos, lambda photo: photo.size):
            alike = list(alike)
            for photo, boxes, chances, marks in zip(alike, *mtcnn.detect(alike, landmarks=True), strict=True):
                # One at a time, since its batched choice fails when only some photos have a face.
                if boxes is not None:
                    boxes = mtcnn.select_boxes(boxes, chances, marks, photo, method=mtcnn.selection_method)[0]
                crops.append(mtcnn.extract(photo, boxes, None))
        found += [path for path, crop in zip(paths[first:], crops, strict=False) if crop is not None]
        if crops := [crop for crop in crops if crop is not None]:
            vectors.append(network(torch.stack(crops).to(device)).cpu().numpy())
    return vectors, found


def take_turns(args):
    """Our seconds, stock's, and stock's embeddings. Each loads its weights once, and reads the whole folder.

    FaceVal runs between the two halves of stock's run, which shares out a machine's drift.
    """
    folder, device = list_photos(args.photos, fv.Progress()), named_device(args.device)
    peer, network = timed(partial(stock_network, args.weights, device))
    vectors, found = [], []
    for half, paths in enumerate(np.array_split(folder.paths, 2)):
        if half:
            seconds = timed(partial(embed_folder, folder, ModelOptions(args.weights, args.device), fv.Progress()))[0]
        taken, result = timed(partial(stock, replace(folder, paths=paths.tolist()), network, device, args.stock_batch))
        peer, vectors, found = peer + taken, vectors + result[0], found + result[1]
    missed = [Skipped(path, "no face found") for path in set(folder.paths) - set(found)]
    return seconds, peer, fv.Embeddings(np.concatenate(vectors), list(map(identity, found)), found, skipped=missed)


@torch.no_grad()
def same_crop_gap(root, faces, weights):
    """The largest change in any score among 200 photos, when stock embeds the boxes that FaceVal found."""
    rows = np.unique(np.linspace(0, len(faces) - 1, 200).astype(int))
    photos = (Image.open(root / path).convert("RGB") for path in faces.paths[rows])
    crops = [extract_face(photo, box, margin=32) for photo, box in zip(photos, faces.details["box"][rows], strict=True)]
    theirs = stock_network(weights, "cpu")(fixed_image_standardization(torch.stack(crops))).numpy()
    return np.abs(theirs @ theirs.T - faces.vectors[rows] @ faces.vectors[rows].T).max()


def check_accuracy(ours, theirs, pairs):
    accuracies = [100 * fv.evaluate(faces, pairs=pairs).fold_accuracy for faces in (ours, theirs)]
    print("Fold accuracy: ours {:.2f}%, stock {:.2f}%".format(*accuracies))
    check("fold accuracy lost, in points", accuracies[1] - accuracies[0], most=0.2)
    for fmr in (1e-3, 1e-4):
        a, b = (fv.evaluate(faces).calibrate(fmr=fmr).observed for faces in (ours, theirs))
        print(f"FMR {fmr:g}: ours {a.threshold:.4f} (FNMR {a.fnmr:.2%}), stock {b.threshold:.4f} (FNMR {b.fnmr:.2%})")
        check(f"gap between thresholds at FMR {fmr:g}", abs(a.threshold - b.threshold), most=0.01)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--pairs", type=Path, help="LFW's pairs.txt, to compare accuracy too")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--stock-batch", type=int, help="use 1 for large photos; the default is 32, or 256 on a GPU")
    parser.add_argument("--target", choices=["lfw", "phone"], help="without one, FaceVal must only be the faster")
    args = parser.parse_args()
    on_gpu = named_device(args.device).type == "cuda"
    args.stock_batch = args.stock_batch or (256 if on_gpu else 32)
    least, aim = {"lfw": (20, 50) if on_gpu else (3, 4), "phone": (20, 40), None: (1, None)}[args.target]

    with tempfile.TemporaryDirectory() as cache:
        os.environ["FACEVAL_CACHE"] = cache
        seconds, peer, theirs = take_turns(args)
        again, ours = timed(lambda: fv.embed(args.photos, model=args.weights, device=args.device))
        options = ("-o", Path(cache) / "faces.npz", "--model", args.weights, "--device", args.device)
        cached_command, _ = command("embed", args.photos, *options)
        fresh_command, _ = command("embed", args.photos, *options, "--no-cache")

    count = len(theirs) + len(theirs.skipped)
    runs = {"stock": peer, "API": seconds, "command": fresh_command, "API, cached": again}
    for name, taken in (runs | {"command, cached": cached_command}).items():
        print(f"{name}: {taken:.2f} s, {count / taken:,.1f} photos/s")
    check("times as fast as stock", peer / seconds, least=least, aim=aim)
    print(f"Photos without a face: {count - len(ours)}; stock {len(theirs.skipped)}")
    if args.photos.name != "faceless":  # where a face that is found is an error
        check("photos without a face", count - len(ours), most=len(theirs.skipped))
    if args.pairs:
        check("score gap on the same crops", same_crop_gap(args.photos, ours, args.weights), most=0.002)
        check_accuracy(ours, theirs, args.pairs)
    finish()


if __name__ == "__main__":
    main()
