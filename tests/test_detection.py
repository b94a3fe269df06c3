import copy
import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from sklearn import metrics

from faceval_gui import Cancelled, FaceValError, Progress
from faceval_gui.sources.boxes import locate, read_annotations
from faceval_gui.workflows.detection import detection, quality_scores
from tests.support.boxes import dlib_xml, group_photo, random_coco, voc_xml, write_json

HEADER = "path,x,y,width,height,score\n"
FIVE = np.array([[30, 40], [70, 40], [50, 60], [35, 80], [65, 80]])


def oracle(data, found, **settings):
    marked = COCO()
    marked.dataset = copy.deepcopy(data) | {"info": {}}
    marked.createIndex()
    run = COCOeval(marked, marked.loadRes(copy.deepcopy(found)), "bbox")
    vars(run.params).update(areaRng=run.params.areaRng[:1], **{"maxDets": [100]} | settings)
    run.evaluate()
    run.accumulate()
    ap = run.eval["precision"][..., 0, 0].mean(1).T
    return np.where(ap < 0, np.nan, ap), [each for each in run.evalImgs if each]


@pytest.fixture
def write(tmp_path):
    def run(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return run


@pytest.mark.parametrize("seed", range(60))
def test_ap_and_counts_equal_pycocotools(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("faceval_gui.stats.boxes.PAIRS_AT_ONCE", 97)
    data, boxes = random_coco(seed)
    files, most = (
        (write_json(tmp_path / "a.json", data), write_json(tmp_path / "d.json", boxes)),
        (100, 3)[seed % 4 == 0],
    )
    found, (ap, _) = detection(*files, max_detections=most), oracle(data, boxes, maxDets=[most])
    np.testing.assert_allclose(found.ap, ap, atol=1e-12)
    assert (found.ap50, found.ap50_95) == pytest.approx((np.nanmean(ap[:, 0]), np.nanmean(ap)), abs=1e-12)

    iou = (0.3, 0.75, 1)[seed % 3]
    images = oracle(data, boxes, maxDets=[most], iouThrs=np.array([iou]))[1]
    scores, match, ignored = (
        np.hstack([np.ravel(e[k]) for e in images]) for k in ("dtScores", "dtMatches", "dtIgnore")
    )
    found = found.at(iou=iou, beta=2)
    for confidence in (0, 0.5, 2, found.confidence):
        moved, kept = found.at(confidence), (scores >= confidence) & (ignored == 0)
        wanted = [(kept & (match > 0)).sum(), (kept & (match == 0)).sum()]
        assert [moved.counts.found, moved.counts.false] == wanted == moved.by_photo.sum(0)[:2].tolist()
    assert found.counts.f_beta == pytest.approx(max(found.at(each).counts.f_beta for each in {*scores, 2}))


def test_the_three_forms_of_detections_agree(tmp_path, write, faceval, capsys):
    data, boxes = random_coco(5)
    boxes = [each for each in boxes if each["category_id"] != 99]
    renumbered = {
        "images": [each | {"id": each["id"] + 1} for each in data["images"]],
        "categories": [each | {"id": each["id"] + 1} for each in data["categories"]],
        "annotations": [b | {"image_id": b["image_id"] + 1, "category_id": b["category_id"] + 1} for b in boxes],
    }
    rows = (
        f"C:\\photos\\{b['image_id']}.JPG;Class {b['category_id']};{';'.join(map(str, b['bbox']))};{b['score']}\n"
        for b in boxes
    )
    table = write("d.csv", "File;Label;X;Y;W;H;Confidence\n" + "".join(rows))
    marked, ap = write_json(tmp_path / "a.json", data), oracle(data, boxes)[0]
    capsys.readouterr()
    for path in (write_json(tmp_path / "list.json", boxes), write_json(tmp_path / "set.json", renumbered), table):
        code, out, _ = faceval("detection", marked, "--detections", path, "--json")
        assert (code, json.loads(out)["ap50_95"]) == (0, pytest.approx(np.nanmean(ap), abs=1e-12))
    assert "All (mAP)" in faceval("detection", marked, "--detections", table)[1]
    empty = json.loads(faceval("detection", marked, "--detections", write("none.json", "[]"), "--json")[1])
    assert (empty["ap50"], empty["precision"], empty["recall"]) == (0, None, 0)


def test_voc_counts_pixels_from_one_and_excuses_difficult_boxes(tmp_path, write):
    one = voc_xml(tmp_path / "Annotations/000007.xml", [("face", 1, 1, 10, 10, 0), ("face", 51, 51, 60, 60, 1.0)])
    voc_xml(tmp_path / "Annotations/000008.xml", [])
    rows = [(7, [0, 0, 10, 10], 0.8), (7, [50, 50, 10, 10], 0.9), (8, [0, 0, 10, 10], 0.3)]
    boxes = [{"image_id": key, "category_id": 1, "bbox": box, "score": score} for key, box, score in rows]
    found = detection(tmp_path, write_json(tmp_path / "d.json", boxes), confidence=0)
    assert (found.ap50_95, found.mean_iou, found.counts.precision, found.counts.recall) == (1, 1, 0.5, 1)
    assert found.at(0, beta=2).counts.f_beta == pytest.approx(metrics.fbeta_score([1, 0], [1, 1], beta=2))
    assert found.at().confidence == 0.8
    alone = detection(one, write("d.csv", "path,xmin,ymin,xmax,ymax,score\n000007.jpg,0,0,10,10,1\nz.jpg,0,0,9,9,1\n"))
    assert (alone.ap50_95, "'z.jpg'" in alone.notes[0]) == (1, True)


def test_a_namesake_in_another_folder_is_another_photo(tmp_path, write):
    marked = dlib_xml(tmp_path / "a.xml", {"a/1.jpg": [(0, 0, 10, 10)]})
    found = detection(marked, write("d.csv", f"{HEADER}b/1.jpg,50,50,9,9,.9\na/1.jpg,0,0,10,10,.8\n"))
    assert (found.ap50, len(found.notes)) == (1, 1)
    with pytest.raises(FaceValError, match="has a namesake"):
        detection(marked, write("d.csv", f"{HEADER}b/1.jpg,50,50,9,9,.9\nc/1.jpg,0,0,10,10,.8\n"))


def test_each_scheme_of_landmarks_maps_to_the_five(tmp_path):
    many = np.zeros((68, 2))
    many[36:42], many[42:48], many[[30, 48, 54]] = FIVE[0] + np.arange(-5, 6, 2)[:, None], FIVE[1], FIVE[2:]
    corners = [[78, 40], [62, 40], [22, 40], [38, 40], [50, 66]]
    for points, wanted in ((many, FIVE), (FIVE, FIVE), (corners, [*FIVE[:2], *[[np.nan] * 2] * 3])):
        marked = read_annotations(dlib_xml(tmp_path / "a.xml", {"1.jpg": [(0, 0, 100, 100, points)]}))
        np.testing.assert_allclose(marked.boxes["landmarks"][0], wanted)
    assert "not 5 or 68" in read_annotations(dlib_xml(tmp_path / "a.xml", {"1": [(0, 0, 9, 9, FIVE[:3])]})).notes[0]


def scikit_learn(references, estimates):
    names = {"mae": "mean_absolute_error", "mse": "mean_squared_error", "rmse": "root_mean_squared_error"}
    names |= {"mape": "mean_absolute_percentage_error", "r2": "r2_score"}
    return {key: pytest.approx(getattr(metrics, name)(references, estimates)) for key, name in names.items()}


def test_landmark_and_quality_errors_equal_scikit_learn(tmp_path, write, faceval):
    rng = np.random.default_rng(0)
    true = FIVE + rng.normal(0, 3, (20, 5, 2))
    theirs, ratings, scores = true + rng.normal(0, 2, true.shape), rng.integers(1, 11, 50), rng.normal(5, 2, 50)
    marked = dlib_xml(tmp_path / "a.xml", {f"{at}.jpg": [(200, 200, 99, 99, p + 200)] for at, p in enumerate(true)})

    def results(points):
        boxes = [{"keypoints": np.c_[each + 200, np.ones(5)].ravel().tolist()} for each in points]
        common = {"bbox": [200, 200, 99, 99], "score": 1}
        return write_json(tmp_path / "d.json", [b | common | {"image_id": at} for at, b in enumerate(boxes)])

    rows = "".join(
        f"{at}.jpg,{score},{rating}\n" for at, (score, rating) in enumerate(zip(scores, ratings, strict=True))
    )
    table = write("q.csv", f"path,score,reference\n{rows}x.jpg,,3\n")
    values = json.loads(faceval("detection", marked, "--detections", results(theirs), "--quality", table, "--json")[1])
    for got, wanted in (
        (values["landmarks"], scikit_learn(true.ravel(), theirs.ravel())),
        (values["landmarks"]["points"]["nose"], scikit_learn(true[:, 2].ravel(), theirs[:, 2].ravel())),
        (values["quality"], scikit_learn(ratings, scores) | {"left_out": 1}),
    ):
        assert {key: got[key] for key in wanted} == wanted
    assert not values["landmarks"]["mirrored"]
    assert detection(marked, results(theirs[:, [1, 0, 2, 4, 3]])).landmarks.mirrored
    errors = quality_scores(flat := write("q.csv", "path,score,reference\na,1,0\nb,3,0\n")).errors
    assert (errors.mae, errors.mape, errors.r2) == (2, None, None)
    assert "MAPE leaves out 2 references of zero" in faceval("detection", "--quality", flat)[1]
    assert "sum up" in faceval("detection", "--quality", write("q.csv", "path,score,reference\na,1,2\nTotal,1,2"))[2]


def test_our_detector_finds_every_face_without_weights(tmp_path, portraits, faceval):
    photo, boxes = group_photo(portraits)
    (folder := tmp_path / "elsewhere").mkdir()
    photo.save(folder / "group.png")
    Image.new("RGB", (8, 8)).save(folder / "tiny.png")
    (folder / "bad.png").write_bytes(b"no")
    marked = dlib_xml(tmp_path / "a.xml", {"group.png": boxes, "tiny.png": [], "bad.png": boxes, "gone.png": boxes})
    assert "--photos" in faceval("detection", marked)[2]
    values = json.loads(faceval("detection", marked, "--photos", folder, "--device", "cpu", "--json")[1])
    assert [values[key] for key in ("ap50", "found", "missed", "photos")] == [1, 3, 0, 2]
    assert [each["path"] for each in values["skipped"]] == ["bad.png", "gone.png"]
    progress = Progress(lambda update: update.step == "Finding faces" and progress.cancel())
    with pytest.raises(Cancelled):
        detection(marked, photos=folder, progress=progress)


@pytest.mark.parametrize(
    ("orientation", "turn"), [(5, "TRANSPOSE"), (6, "ROTATE_90"), (7, "TRANSVERSE"), (8, "ROTATE_270")]
)
def test_boxes_may_be_on_the_upright_or_the_stored_photo(orientation, turn, tmp_path, portraits, monkeypatch):
    monkeypatch.setattr("faceval_gui.vision.scene.MOST_PIXELS", 200_000)
    photo, boxes = group_photo(portraits)
    (exif := Image.Exif())[274] = orientation
    (tmp_path / "JPEGImages").mkdir()
    photo.resize((960, 600)).transpose(Image.Transpose[turn]).save(tmp_path / "JPEGImages/a.jpg", exif=exif)
    for stored in (False, True):
        objects = []
        for left, top, width, height in boxes:
            (mask := Image.new("1", photo.size)).paste(1, tuple(map(round, (left, top, left + width, top + height))))
            mask = mask.transpose(Image.Transpose[turn]) if stored else mask
            objects.append(("Face", *np.add(mask.getbbox(), (1, 1, 0, 0)), 0))
        voc_xml(tmp_path / "Annotations/a.xml", [*objects, ("hat", 1, 1, 9, 9, 0)], mask.size, photo="old name")
        found = detection(tmp_path)
        assert (found.ap50, "reduced size" in found.notes[-1]) == (1, True)
    with pytest.raises(FaceValError, match="is 960 x 600 pixels, but was marked at 500 x 500"):
        detection(voc_xml(tmp_path / "Annotations/a.xml", objects, (500, 500)))


def test_a_network_path_is_never_looked_up(tmp_path, monkeypatch):
    marked, asked = read_annotations(dlib_xml(tmp_path / "a.xml", {r"\\host\share\1.jpg": []})), []
    monkeypatch.setattr("os.path.isfile", lambda path: asked.append(str(path)))
    assert locate(marked, 0) is None
    assert asked and not any("host" in path for path in asked)


COCO_FILE = '{"images": [{"id": 1, "file_name": "1.jpg"}], "annotations": [%s], "categories": [{"id": 1}]}'
GOOD = COCO_FILE % (BOX := '{"image_id": 1, "category_id": 1, "bbox": [0, 0, 10, 10]}')
RESULT = f'[{BOX[:-1]}, "score": 1}}]'
OBJECT = "<object><name>{}</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></object>"
TWO_CLASSES = f"<annotation><filename>1.jpg</filename>{OBJECT.format('cat')}{OBJECT.format('dog')}</annotation>"


@pytest.mark.parametrize(
    ("marked", "found", "cause"),
    [
        ("", RESULT, "is empty"),
        ("a,b", RESULT, "neither JSON nor XML"),
        (GOOD[:60], RESULT, "cut short"),
        (TWO_CLASSES[:60], RESULT, "cut short"),
        ("<a></b>", RESULT, "not valid XML"),
        ("<html/>", RESULT, "starts with <html>"),
        ('<!DOCTYPE a [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><dataset>&b;</dataset>', RESULT, "entities"),
        ('<!DOCTYPE a [<!ENTITY a SYSTEM "found">]><dataset>&a;</dataset>', RESULT, "entities"),
        ('<!DOCTYPE a SYSTEM "found"><dataset/>', RESULT, "entities"),
        (TWO_CLASSES.replace(">9<", ">nine<"), RESULT, "has the xmax 'nine'"),
        (TWO_CLASSES.replace("<name>", "<difficult>hard</difficult><name>"), RESULT, "'hard' for difficult"),
        (GOOD, "", "is empty"),
        (TWO_CLASSES, None, "--face-class, from: cat, dog"),
        (TWO_CLASSES, f"{HEADER}1.jpg,0,0,9,9,1", "several classes"),
        (RESULT, GOOD, "Give the marked boxes first"),
        (COCO_FILE % "", RESULT, "marks no boxes"),
        (GOOD.replace('"bbox"', '"iscrowd": 1, "bbox"'), RESULT, "no box to find"),
        (GOOD.replace('"bbox"', '"box"'), RESULT, "'bbox' of entry 1 of 'annotations' is missing"),
        (GOOD.replace('"image_id": 1', '"image_id": 2'), RESULT, "does not list"),
        (GOOD, GOOD, "has no 'score'"),
        (GOOD, "[" * 9999, "not valid JSON"),
        (GOOD, RESULT.replace('"score": 1', '"score": NaN'), "a number that is missing"),
        (GOOD, RESULT.replace("10]", "-10]"), "negative"),
        (GOOD, RESULT.replace('"image_id": 1', '"image_id": 2'), "the photo '2'"),
        (GOOD, RESULT.replace('"category_id": 1', '"category_id": 0'), "the class '0'"),
        (GOOD, "path,score\n1.jpg,1", "needs a header row"),
        (GOOD, f"{HEADER}1.jpg,0,0,9,9,", "Line 2"),
        (GOOD, f"{HEADER}1.jpg,.1,.1,.5,.5,1", "fractions"),
        (GOOD, "path;x;y;w;h;score\n1.jpg;1.205;0;9;9;0,5", "may mark thousands"),
    ],
    ids=lambda text: (text or "")[:20],
)
def test_bad_input_gets_one_message(marked, found, cause, write, faceval):
    code, out, err = faceval(
        "detection", write("marked", marked), *["--detections", write("found", found or "")] * (found is not None)
    )
    assert (code, out, err.count("\n"), cause in err) == (2, "", 1, True), err


def test_bad_settings_and_huge_files_are_refused_at_once(write, faceval):
    marked = write("a.json", GOOD)
    for option, value in (("--iou", 50), ("--beta", 0), ("--confidence", "nan"), ("--max-detections", 0)):
        assert faceval("detection", marked, "--detections", write("d.json", RESULT), option, value)[0] == 2
    with marked.open("r+b") as file:
        file.truncate(201_000_000)
    assert "limit of 200 MB" in faceval("detection", marked)[2]
