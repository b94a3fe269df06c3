"""Marked boxes and detections for tests, in each format."""

import json

import numpy as np
from PIL import Image, ImageOps


def write_json(path, data):
    path.write_text(json.dumps(data))
    return path


def random_coco(seed):
    """On a coarse grid with few distinct scores, so that overlaps and confidences often tie."""
    rng = np.random.default_rng(seed)
    images, classes = rng.permutation(40)[: rng.integers(1, 7)].tolist(), rng.permutation(9)[:3].tolist()
    step, levels = float(rng.choice([1, 5, 0.37])), rng.choice([3, 10, 10**6])

    def box():
        return (np.append(rng.integers(0, 6, 2), rng.integers(0, 9, 2)) * step).tolist()

    def place(labels):
        return {"image_id": int(rng.choice(images)), "category_id": int(rng.choice(labels))}

    marked = [
        {"id": at + 1, **place(classes[:2]), "bbox": box(), "iscrowd": int(at > 0 and rng.random() < 0.15)}
        for at in range(rng.integers(1, 60))
    ]
    found = [{**place([*classes, 99]), "bbox": box()} for _ in range(rng.choice([1, 30, 900]))]
    for each in marked:
        each |= {"area": each["bbox"][2] * each["bbox"][3], "ignore": int(rng.random() < 0.1)}
        for _ in range(rng.integers(each is marked[0], 3)):
            moved = (each["bbox"] + rng.integers(0, 2, 4) * step * rng.choice([0, 0.5, 1])).tolist()
            found.append({"image_id": each["image_id"], "category_id": each["category_id"], "bbox": moved})
    found = [found[at] | {"score": float(rng.integers(levels) / levels)} for at in rng.permutation(len(found))]
    data = {
        "images": [{"id": key, "file_name": f"{key}.jpg"} for key in images],
        "categories": [{"id": key, "name": f"class {key}"} for key in classes],
        "annotations": marked,
    }
    return data, found


def dlib_xml(path, images):
    """`images` has each file's boxes as (left, top, width, height), perhaps with its points."""

    def box(left, top, width, height, points=()):
        parts = "".join(f"<part name='{at}' x='{x}' y='{y}'/>" for at, (x, y) in enumerate(points))
        return f"<box top='{top}' left='{left}' width='{width}' height='{height}'>{parts}</box>"

    body = "".join(f"<image file='{name}'>{''.join(box(*b) for b in boxes)}</image>" for name, boxes in images.items())
    path.write_text(f"<dataset><images>{body}</images></dataset>")
    return path


def voc_xml(path, objects, size=(0, 0), photo=None):
    """`objects` are (class, xmin, ymin, xmax, ymax, difficult)."""
    each = (
        "<object><name>{}</name><bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
        "<difficult>{}</difficult></object>"
    )
    head = (
        f"<filename>{photo or path.stem}.jpg</filename><size><width>{size[0]}</width><height>{size[1]}</height></size>"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<annotation>{head}{''.join(each.format(*one) for one in objects)}</annotation>")
    return path


def group_photo(portraits):
    """Three faces of different sizes on 480 x 300 pixels, and roughly their boxes."""
    photo, boxes = Image.new("RGB", (480, 300), "#555555"), []
    for portrait, (left, top, scale) in zip(portraits, ((10, 20, 2), (230, 30, 1), (380, 200, 0.6)), strict=False):
        photo.paste(ImageOps.crop(portrait, 30).resize((round(92 * scale), round(112 * scale))), (left, top))
        boxes.append((left + 8 * scale, top + 14 * scale, 76 * scale, 94 * scale))
    return photo, boxes
