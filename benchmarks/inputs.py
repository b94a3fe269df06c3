"""Inputs unlike LFW, and larger than it, made from it with fixed seeds."""

import numpy as np
from PIL import Image

import faceval_gui as fv
from faceval_gui.sources.folders import list_photos

# How many photos; the range of each side; the range of the pasted portrait's side, as a share of the shorter one.
KINDS = {
    "phone": (24, (4032, 4032), (0.5, 0.9)),
    "mixed": (200, (200, 1100), (0.4, 1.0)),
    "small-faces": (120, (480, 800), (0.12, 0.25)),
    "faceless": (120, (480, 800), (0.6, 0.6)),
}


def write_photos(kind, lfw, folder):
    """Portraits on a clutter of other photos' corners. Of the faceless kind, only one in ten has a portrait."""
    count, sides, shares = KINDS[kind]
    random, paths = np.random.default_rng(27), list_photos(lfw, fv.Progress()).paths
    for number in range(count):
        width, height = random.integers(*sides, 2, endpoint=True).tolist()
        height = width * 3 // 4 if kind == "phone" else height
        clutter = Image.new("RGB", (240, 240))
        for place, path in enumerate(random.choice(paths, 16)):
            clutter.paste(Image.open(lfw / path).crop((0, 190, 60, 250)), (place % 4 * 60, place // 4 * 60))
        photo, side = clutter.resize((width, height)), round(min(width, height) * random.uniform(*shares))
        if kind != "faceless" or number % 10 == 0:
            corner = (random.uniform(0.1, 0.9, 2) * (width - side, height - side)).astype(int).tolist()
            photo.paste(Image.open(lfw / random.choice(paths)).resize((side, side)), corner)
        grain = random.integers(-3, 4, (height, width, 1), np.int16)  # a sensor's noise, which makes the file larger
        (person := folder / str(number // 2)).mkdir(parents=True, exist_ok=True)
        Image.fromarray((np.asarray(photo) + grain).clip(0, 255).astype(np.uint8)).save(
            person / f"{number}.jpg", quality=90
        )


def grown(faces, count, details=False):
    """`count` embeddings. Each further round of `faces` is turned about at random, which makes new people."""
    rows, copy = np.arange(count) % len(faces), np.arange(count) // len(faces)
    signs = np.random.default_rng(0).choice(np.float32([-1, 1]), (copy.max() + 1, faces.vectors.shape[1]))
    vectors, people = faces.vectors[rows], np.char.add(faces.identities[rows], copy.astype(str))
    for number, sign in enumerate(signs):
        vectors[number * len(faces) : (number + 1) * len(faces)] *= sign
    known = {name: values[rows] for name, values in faces.details.items()} if details else {}
    paths = [f"{person}/{row}.jpg" for row, person in enumerate(people.tolist())]
    return fv.Embeddings(vectors, people, paths, details=known, pipeline=faces.pipeline if details else None)


def few_people(people, photos):
    random, who = np.random.default_rng(0), np.repeat(np.arange(people), photos)
    return fv.Embeddings(random.normal(size=(people, 512))[who] + 0.8 * random.normal(size=(len(who), 512)), who)
