"""AP beside pycocotools', in value and in time, on generated boxes: python -m benchmarks.detection"""

import contextlib
import io
import json
import tempfile
import time
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from faceval_gui.workflows.detection import detection

PHOTOS, CLASSES, MARKED, DETECTIONS = 5_000, 5, 40_000, 500_000


def generate(folder: Path) -> tuple[Path, Path]:
    rng = np.random.default_rng(0)
    photo, label = rng.integers(PHOTOS, size=MARKED).tolist(), rng.integers(CLASSES, size=MARKED).tolist()
    boxes = np.hstack([rng.uniform(0, 500, (MARKED, 2)), rng.uniform(20, 150, (MARKED, 2))])
    source, blur = rng.integers(MARKED, size=DETECTIONS), rng.exponential(20, DETECTIONS)
    moved = np.abs(boxes[source] + rng.normal(size=(DETECTIONS, 4)) * blur[:, None]).round(2)
    scores = (rng.uniform(0.5, 1, DETECTIONS) * np.exp(-blur / 5)).round(3)
    marked = [
        {"id": at + 1, "image_id": photo[at], "category_id": label[at], "bbox": box, "area": box[2] * box[3]}
        | {"iscrowd": int(at % 50 == 0)}
        for at, box in enumerate(boxes.tolist())
    ]
    found = [
        {"image_id": photo[at], "category_id": label[at], "bbox": box, "score": score}
        for at, box, score in zip(source.tolist(), moved.tolist(), scores.tolist(), strict=True)
    ]
    images, categories = ([{"id": key} for key in range(count)] for count in (PHOTOS, CLASSES))
    data = {"info": {}, "images": images, "categories": categories, "annotations": marked}
    for name, content in (("marked.json", data), ("found.json", found)):
        (folder / name).write_text(json.dumps(content))
    return folder / "marked.json", folder / "found.json"


def reference(marked: Path, found: Path) -> np.ndarray:
    """Asked only for what FaceVal gives: all sizes of box together, and 100 detections."""
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(str(marked))
        run = COCOeval(truth, truth.loadRes(str(found)), "bbox")
        run.params.areaRng, run.params.maxDets = run.params.areaRng[:1], [100]
        run.evaluate()
        run.accumulate()
    return run.eval["precision"][..., 0, 0].mean(1).T


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files, results = generate(Path(folder)), []
        for name, run in (("FaceVal", lambda: detection(*files).ap), ("pycocotools", lambda: reference(*files))):
            start = time.process_time()
            results.append(run())
            print(f"{name}: {time.process_time() - start:.1f} s of processor time, mAP {results[-1].mean():.6f}")
        print(f"Largest difference in any class's AP: {np.abs(results[0] - results[1]).max():.1e}")


if __name__ == "__main__":
    main()
