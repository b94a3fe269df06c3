"""What users stored with a release opens whole. The files are also read with plain numpy and json, as the oracle."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest

import faceval_gui as fv
from faceval_gui.core.download import sha256
from faceval_gui.core.files import config_folder

RELEASED = Path(__file__).parent / "released" / "0.1.0"
SIDE_DOOR = fv.Target(0.002, 0.05, "side-door", "Side door", every_group=True)
DETAILS = ("features", "box", "landmarks", "confidence", "faces", "sharpness", "brightness", "picture")


def members(name, prefix=""):
    with np.load(RELEASED / name) as file:
        return {key.removeprefix(prefix): file[key] for key in file if key.startswith(prefix)}


def as_json(value):
    return json.loads(json.dumps(value, default=asdict))


def assert_whole_embeddings(faces, stored):
    found = {"embeddings": faces.vectors, "identities": faces.identities, "paths": faces.paths} | faces.details
    for name in ("embeddings", "identities", "paths", *DETAILS):
        assert np.array_equal(found[name], stored[name]), name
    about = json.loads(stored["faceval"].item())
    for name in ("pipeline", "timing", "skipped", "metric"):
        assert as_json(getattr(faces, name)) == about[name]


def test_embeddings_open_whole():
    faces = fv.open_source(RELEASED / "faces.npz").system.data
    assert_whole_embeddings(faces, members("faces.npz"))
    assert (len(faces), faces.skipped[0].path) == (60, "s1/blank.png")


@pytest.fixture(params=["as released", "saved again"])
def project(request, tmp_path):
    opened = fv.load_project(RELEASED / "door.faceval")
    if request.param == "as released":
        return opened
    fv.save_project(opened, tmp_path / "again.faceval")
    return fv.load_project(tmp_path / "again.faceval")


def test_a_project_keeps_every_choice(project):
    assert (project.target, project.rule) == (SIDE_DOOR, fv.Rule("cost", false_accept_cost=9))
    assert (project.active, project.unit, project.folds, project.keep_duplicates) == (0, "l2", 3, True)
    assert project.usage == fv.Usage(7, 0.5, 3, 2)
    assert vars(project.report) == {"title": "Side door", "notes": "Entr\u00e9e nord, \u5317\u9580", "paper": "letter"}
    assert project.edits == (
        fv.Edit("exclude", "s1/s1_0005.png"),
        fv.Edit("keep", "s10/s10_0005.png"),
        fv.Edit("separate", "s1", "s10"),
        fv.Edit("limit"),
    )
    system = project.system
    assert (system.threshold, system.photos.parts[-2:], system.given.person_level) == (0.6, ("door", "photos"), 1)
    assert system.markers == (
        fv.Marker("Today", 0.55),
        fv.Marker("EER", rule=fv.Rule("eer")),
        fv.Marker("Strict", target=fv.Target(0.01)),
    )


def test_a_project_keeps_all_its_data(project):
    (photos, vendor, sample), stored = project.systems, members("door.faceval")
    assert_whole_embeddings(photos.data, members("door.faceval", "0/data/"))
    assert_whole_embeddings(photos.test, members("door.faceval", "0/test/"))
    assert (photos.gate.method, photos.gate.limit) == ("combined", 3.99011)
    assert photos.gate.fitted_on == photos.data.fingerprint
    assert np.array_equal(photos.gate.own, stored["0/uncertainty"])
    np.testing.assert_equal(photos.gate.model, members("door.faceval", "0/gate/"))

    scores, who = vendor.data, vendor.data.who
    found = {"genuine": scores.genuine, "impostor": scores.impostor, "labels": scores.labels, "people": who.names}
    for name, array in (found | {"genuine_people": who.genuine, "impostor_people": who.impostor}).items():
        np.testing.assert_array_equal(array, stored[f"1/data/{name}"], name)
    assert (vendor.name, scores.distances, scores.skipped[0].reason) == ("vendor.csv", True, "no score")
    assert sample.data.provenance.is_sample
    assert as_json(project.pairs.pairs) == json.loads(stored["pairs"].item())["pairs"]
    assert as_json(project.groups.groups) == json.loads(stored["groups"].item())["groups"]


def test_a_project_still_gives_a_report(faceval, tmp_path):
    code, out, error = faceval("evaluate", RELEASED / "door.faceval", "--report", tmp_path / "report.pdf", "--json")
    assert (code, json.loads(out)["threshold"]) == (0, 0.6), error
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", ["policy.json", "gated-policy.json"])
def test_a_policy_opens_whole(name):
    verifier, stored = fv.Verifier(RELEASED / name), json.loads((RELEASED / name).read_bytes())
    for field in ("threshold", "metric", "verdict", "pipeline", "searches", "baseline", "acknowledged", "from_sample"):
        assert as_json(getattr(verifier.policy, field)) == stored[field], field
    assert {key: array.tolist() for key, array in verifier.policy.usual.items()} == stored["quality"]
    assert as_json(verifier.policy.gate and verifier.policy.gate.values()) == stored["gate"]
    assert (stored["gate"] is None) == (name == "policy.json")
    for example in stored["examples"]:
        assert verifier.decide(example["score"]).decision == example["decision"]


@pytest.mark.parametrize("name", ["policy.json", "gated-policy.json"])
def test_a_policy_still_scores_photos_as_its_release_did(name, orl, weights):
    policy, stored = fv.Verifier(RELEASED / name).policy, members("faces.npz")
    # Each release of torch saves the same test weights as other bytes.
    policy = replace(policy, pipeline=replace(policy.pipeline, weights_sha256=sha256(weights)))
    verifier = fv.Verifier(policy, model=weights, device="cpu")
    for other, decision in ((1, "accept"), (5, "reject")):
        found = verifier.verify(orl / stored["paths"][0], orl / stored["paths"][other])
        released_score = stored["embeddings"][0] @ stored["embeddings"][other]
        assert (found.decision, found.score) == (decision, pytest.approx(released_score, abs=0.002))


def test_a_preset_opens_whole():
    (config_folder() / "presets").mkdir(parents=True)
    shutil.copy(RELEASED / "side-door.toml", config_folder() / "presets")
    assert fv.load_preset("side-door") == SIDE_DOOR
