import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter

import faceval_gui as fv
from faceval_gui.stats.drift import Check
from faceval_gui.stats.policy import Policy
from tests.support.data import crowd


def log(path, seed, count=3000, genuine=0.7, impostor=0.1, share=0.5, label=True, days=None, sign=1):
    random = np.random.default_rng(seed)
    same = random.random(count) < share
    scores = sign * np.where(same, random.normal(genuine, 0.12, count), random.normal(impostor, 0.12, count))
    columns = {"score": scores} | ({"label": same.astype(int)} if label else {})
    if days:
        columns["timestamp"] = [
            f"{each}T09:30:00Z" for each in np.datetime64(days[0]) + random.integers(days[1], size=count)
        ]
    lines = [",".join(map(str, each)) for each in zip(*columns.values(), strict=True)]
    with path.open("a") as file:
        file.write("\n".join([",".join(columns)] * (not file.tell()) + lines) + "\n")
    return path


@pytest.fixture(params=[1, -1], ids=["similarities", "distances"])
def sign(request):
    return request.param


@pytest.fixture
def policy(tmp_path, sign):
    fv.export_policy(fv.evaluate(log(tmp_path / "base.csv", 0, sign=sign)).calibrate(fmr=0.01), tmp_path / "p.json")
    return tmp_path / "p.json"


@pytest.mark.parametrize(
    ("change", "alert"),
    [
        ({}, None),
        ({"label": False, "share": 0.95}, None),
        ({"share": 1}, None),
        ({"genuine": 0.55}, "more genuine tries are rejected"),
        ({"impostor": 0.2}, "more strangers are accepted"),
        ({"label": False, "genuine": 0.6}, "fit no mix"),
    ],
)
def test_logs_alert_only_when_something_has_moved(faceval, policy, sign, tmp_path, change, alert):
    code, out, _ = faceval("monitor", policy, log(tmp_path / "new.csv", 1, sign=sign, **change), "--json")
    assert (code, json.loads(out)["drift"]) == ((3, True) if alert else (0, False))
    assert (alert or "No drift") in json.loads(out)["explanation"]


def test_a_quiet_past_does_not_hide_a_bad_last_day(faceval, policy, sign, tmp_path):
    path = log(tmp_path / "new.csv", 1, 9000, share=0.95, label=False, days=("2026-03-01", 20), sign=sign)
    assert not fv.monitor(policy, path).drift
    log(path, 2, 300, share=0.6, label=False, days=("2026-03-21", 1), sign=sign)
    code, out, _ = faceval("monitor", policy, path)
    assert (code, "the accept rate has fallen since 2026-03-21" in out, "recalibrate" in out) == (3, True, True)
    log(path, 3, 1, label=False, days=("1970-01-01", 1), sign=sign)
    assert len(fv.monitor(policy, path).periods) == 21


def test_outages_and_missing_scores_alert(policy, sign, tmp_path):
    nobody = fv.monitor(policy, log(tmp_path / "a.csv", 1, share=0, label=False, impostor=0.09, sign=sign))
    assert "nobody_accepted" in [check.name for check in nobody.alerts]
    for scored in (0, 50):
        (tmp_path / "b.csv").write_text("id,score\n" + f"1,{0.7 * sign}\n" * scored + "2,\n,\n" * 50)
        assert fv.monitor(policy, tmp_path / "b.csv").checks[0] == Check("failed_captures", 0, 50 / (50 + scored), True)
    with pytest.raises(fv.FaceValError, match="run the other way"):
        fv.monitor(policy, log(tmp_path / "c.csv", 1, sign=-sign))


def test_an_ambiguous_date_is_refused(policy, tmp_path):
    (tmp_path / "new.csv").write_text("date,score\n" + "03/04/2026,0.5\n" * 30)
    with pytest.raises(fv.FaceValError, match="year first"):
        fv.monitor(policy, tmp_path / "new.csv")


def test_new_people_alone_rarely_alert_and_worse_photos_do():
    sizes = np.random.default_rng(0).integers(1, 9, 80)
    quiet = loud = 0
    for seed in range(40):
        policy = Policy.of(fv.evaluate(fv.Embeddings(*crowd(sizes, seed=seed))).calibrate(fmr=0.01))
        quiet += fv.monitor(policy, fv.Embeddings(*crowd(sizes, seed=100 + seed))).drift
        loud += fv.monitor(policy, fv.Embeddings(*crowd(sizes, noise=0.85, seed=100 + seed))).drift
    assert (quiet <= 2, loud >= 38) == (True, True)


def test_photos_with_or_without_labels(crowd_project, weights, tmp_path):
    policy, root = Policy.of(fv.evaluate(crowd_project).calibrate(fmr=0.2)), crowd_project.system.photos
    assert not fv.monitor(policy, crowd_project).drift
    for folder in ("same", "blurred"):
        (tmp_path / folder).mkdir()
    for photo in sorted(root.rglob("*.png"))[::4]:
        shutil.copy(photo, tmp_path / "same")
        Image.open(photo).filter(ImageFilter.GaussianBlur(2)).save(tmp_path / "blurred" / photo.name)
    same, blurred = (fv.monitor(policy, tmp_path / name, model=weights) for name in ("same", "blurred"))
    assert (same.drift, same.labelled, "blurred" in [check.name for check in blurred.alerts]) == (False, False, True)
    (tmp_path / "black").mkdir()
    for number in range(10):
        Image.new("RGB", (40, 40 + number)).save(tmp_path / f"black/{number}.png")
    assert fv.monitor(policy, tmp_path / "black", model=weights).drift
    few = tuple(fv.Edit("exclude_person", each.name) for each in sorted(root.iterdir())[2:])
    with pytest.raises(fv.FaceValError, match="photos of 2 people"):
        fv.monitor(policy, replace(crowd_project, edits=few))
    with pytest.raises(fv.FaceValError, match="does not come from the model"):
        fv.monitor(policy, fv.Embeddings(*crowd([3] * 9)))
