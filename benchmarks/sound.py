"""A small, sound file of each kind that FaceVal reads, for `fuzz` to damage."""

from dataclasses import replace

import numpy as np
import openpyxl
import polars as pl
from PIL import Image

import faceval_gui as fv
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.provenance import Skipped
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import project_of
from tests.support.boxes import dlib_xml, random_coco, voc_xml, write_json
from tests.support.data import featured
from tests.support.models import tiny


def write_sound_files(folder):
    _write_own(folder)
    _write_boxes(folder)
    tiny(folder / "model.onnx")
    (exif := Image.Exif())[0x0112] = 6  # stored on its side
    Image.effect_mandelbrot((60, 40), (-2, -1, 1, 1), 20).convert("RGB").save(folder / "photo.jpg", exif=exif)


def _write_own(folder):
    made, rng = featured([5] * 12), np.random.default_rng(0)
    order = np.argsort(made.identities, kind="stable")
    people, details = [f"p{row // 5}" for row in range(60)], {key: each[order] for key, each in made.details.items()}
    paths = [f"{who}/{who}_{row % 5}.jpg" for row, who in enumerate(people)]
    about = {"pipeline": Pipeline("0" * 64, "made up"), "skipped": [Skipped("p1/p1_9.jpg", "no face found")]}
    (faces := fv.Embeddings(made.vectors[order], people, paths, details=details, **about)).save(folder / "faces.npz")
    same, scores = [row % 2 for row in range(200)], rng.normal(0, 0.1, 200) + np.arange(200) % 2 * 0.6
    texts = {
        "pairs.txt": ["2\t3"] + [f"p{who}\t1\t{to}" for who in range(6) for to in ("2", f"p{who + 1}\t3")],
        "groups.csv": ["identity,site"] + [f"p{who},{'north' if who % 2 else 'south'}" for who in range(12)],
        "scores.csv": ["label,score"] + [f"{same[row]},{scores[row]:.3f}" for row in range(200)],
        "log.csv": ["timestamp,label,score"]
        + [f"2026-03-{1 + row // 10:02},{same[row]},{scores[row]:.3f}" for row in range(200)],
        "preset.toml": ['title = "Door"', 'source = "Ours"', "fmr = 0.01", 'fnmr = "5%"', "every_group = false"],
    }
    texts |= _others(folder, faces, same, scores)
    for name, lines in texts.items():
        (folder / name).write_text("\n".join(lines))
    pl.read_csv(folder / "people.csv").write_parquet(folder / "scores.parquet")
    book = openpyxl.Workbook()
    for row in [("subject_a", "subject_b", "score"), *pl.read_csv(folder / "people.csv").head(60).rows()]:
        book.active.append(row)
    book.save(folder / "scores.xlsx")
    listed = project_of(faces, ModelOptions(), folder / "pairs.csv")
    fv.save_project(listed.with_system(given=fv.Input(folder / "pairs.csv").anchored()), folder / "pairs.faceval")
    project = project_of(faces, ModelOptions(), folder / "pairs.txt", folder / "groups.csv")
    gate, table = fv.fit_gate(faces), project_of(folder / "people.csv", ModelOptions())
    markers = fv.Marker("Today", 0.5), fv.Marker("EER", rule=fv.Rule("eer"))
    choices = {"target": fv.Target(0.1, 0.1), "rule": fv.Rule("cost")}
    project = replace(project, edits=(fv.Edit("merge", "p10", "p11"), fv.Edit("exclude", paths[0])), **choices)
    fv.save_project(project.with_system(photos=folder, markers=markers, gate=gate), folder / "project.faceval")
    table = replace(table, **choices).with_system(threshold=0.3, test=fv.open_source(folder / "scores.csv").system.data)
    fv.save_project(table, folder / "scores.faceval")
    fv.export_policy(fv.evaluate(faces, gate=gate).calibrate(fmr=0.1), folder / "policy.json", acknowledge=True)


def _others(folder, faces, same, scores):
    """Other systems' files. It gives the lines of those that are text."""
    people, paths, vectors = faces.identities.tolist(), faces.paths.tolist(), faces.vectors[:, :20]
    for path in paths:
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).touch()
    np.save(folder / "vectors.npy", vectors)
    np.save(folder / "labels.npy", people)
    pl.DataFrame({"identity": people, "embedding": vectors.tolist()}).write_parquet(folder / "vectors.parquet")
    pairs = [(f"p{row % 12}", f"p{(row + 1 - same[row]) % 12}", f"{score:.3f}") for row, score in enumerate(scores)]
    both = list(zip(paths, people, strict=True))
    rows = [(who, [f"{number:.3f}" for number in vector]) for who, vector in zip(people, vectors, strict=True)]
    return {
        "people.csv": ["subject_a,subject_b,score", *map(",".join, pairs)],
        "bob.txt": [f"{claimed} {real} {real}_1 {score}" for claimed, real, score in pairs],
        "genuine.txt": [f"{score:.3f}" for score in scores[1::2]],
        "impostor.txt": [f"{score:.3f}" for score in scores[::2]],
        "vectors.csv": [f"identity,{','.join(f'e{at}' for at in range(20))}"]
        + [",".join([who, *numbers]) for who, numbers in rows],
        "lists.tsv": ["identity\tembedding"] + [f"{who}\t[{' '.join(numbers)}]" for who, numbers in rows],
        "labels.csv": ["path,identity", *map(",".join, both)],
        "labels.txt": people,
        "manifest.csv": ["path,identity,role"]
        + [f"{path},{who},{'probe' if row % 5 else 'gallery'}" for row, (path, who) in enumerate(both)],
        "pairs.csv": ["file_x,file_y,label"]
        + [f"{paths[row]},{paths[row + 2]},{int(people[row] == people[row + 2])}" for row in range(58)],
        "ratings.csv": ["path,rating"] + [f"{path},{1 + row % 10}" for row, path in enumerate(paths)],
        "quality.csv": ["path,score,reference"] + [f"{path},{row % 7},{row % 5}" for row, path in enumerate(paths)],
        "boxes.csv": ["path,x,y,width,height,score"] + [f"a.jpg,{row * 9},10,40,40,0.{row}" for row in range(9)],
    }


def _write_boxes(folder):
    marked, found = random_coco(1)
    write_json(folder / "coco.json", marked)
    write_json(folder / "found.json", found[:40])
    points = [(20, 20), (25, 20), (35, 20), (40, 20), (30, 35)]
    dlib_xml(folder / "dlib.xml", {"a.jpg": [(10, 10, 40, 40, points), (60, 10, 40, 40, points)], "b.jpg": []})
    voc_xml(folder / "voc.xml", [("face", 10, 10, 50, 50, 0), ("face", 60, 10, 99, 50, 1)], (200, 100), "a")
