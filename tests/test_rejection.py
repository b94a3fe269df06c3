import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.distance import mahalanobis
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.ensemble import IsolationForest
from statsmodels.miscmodels.ordinal_model import OrderedModel

import faceval_gui as fv
from faceval_gui.stats.rejection import evened_features, novelty, quality
from faceval_gui.stats.rejection.judging import Discard, Discarding, Separation, black_holes
from faceval_gui.workflows import fitting
from faceval_gui.workflows.roster import edited
from tests.support.data import exact_crowd, featured, labelled, scores


@pytest.fixture(scope="module")
def faces():
    return featured([4] * 40, odd=3)


@pytest.fixture(scope="module")
def gate(faces):
    return fv.fit_gate(faces)


def table(path, faces, column, values):
    path.write_text(f"path,{column}\n" + "".join(f"{a},{b}\n" for a, b in zip(faces.paths, values, strict=False)))
    return path


def test_mahalanobis_equals_scipys_on_the_same_covariance(faces):
    records = faces.records()
    model = novelty.fit_mahalanobis(records[:100], np.arange(100))
    directions = model["directions"].astype(float)
    covariance = directions.T * (model["variances"] - model["rest"]) @ directions + model["rest"] * np.eye(1792)
    inverse = np.linalg.inv(covariance)
    plain = [mahalanobis(row, model["mean"], inverse) / 1792**0.5 for row in evened_features(records[-6:])]
    assert novelty.mahalanobis(model, records[-6:]) == pytest.approx(plain, rel=1e-3)


def test_the_forest_equals_scikit_learns_with_its_sign_turned(faces):
    records = featured([4] * 80).records()
    theirs = (
        IsolationForest(random_state=3).fit(evened_features(records)).score_samples(evened_features(faces.records()))
    )
    assert novelty.forest(novelty.fit_forest(records, 3), faces.records()) == pytest.approx(-theirs, abs=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_ordinal_regression_equals_statsmodels(seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(300, 3))
    grades = np.digitize(inputs @ [1, -2, 0] + random.logistic(size=300), [-2, 0, 0.5, 3])
    theirs = (oracle := OrderedModel(grades, inputs, distr="logit")).fit(method="bfgs", disp=False).params
    weights, cuts = quality.ordinal_regression(inputs, grades, 0)
    assert weights == pytest.approx(theirs[:3], abs=2e-3)
    assert cuts == pytest.approx(oracle.transform_threshold_params(theirs)[1:-1], abs=2e-3)


@given(scores, scores, st.floats(-1, 1))
def test_separation_equals_scikit_learns(own, others, limit):
    found, (truth, values) = Separation.of(np.array(own), np.array(others)), labelled(others, own)
    assert found.auroc == pytest.approx(metrics.roc_auc_score(truth, values))
    assert found.at(limit).f1 == pytest.approx(metrics.f1_score(truth, values > limit, zero_division=0))
    faces_refused, caught, _ = metrics.roc_curve(truth, values, drop_intermediate=False)
    assert found.tnr_at_95_tpr == pytest.approx(caught[faces_refused <= 0.05].max())


@given(st.integers(0, 50), st.sampled_from([3, 1000]))
def test_discarding_equals_a_plain_count(seed, levels):
    vectors, people = exact_crowd([5] * 8, seed, flips=0.4)
    comparisons = fv.evaluate(fv.Embeddings(vectors, people)).comparisons
    doubt = np.random.default_rng(seed).integers(levels, size=40).astype(float)
    first, second = np.triu_indices(40, 1)
    score, same = (vectors[first] * vectors[second]).sum(1), people[first] == people[second]
    worse = np.maximum(doubt[first], doubt[second])
    wrong = score < np.sort(score[same])[4], score > np.sort(score[~same])[-31]
    for curve, kind, errors in zip(Discarding(comparisons).curves(doubt), (same, ~same), wrong, strict=True):
        for limit in np.unique(worse[kind]):
            left = kind & (worse <= limit)
            assert curve.at(1 - left.sum() / kind.sum() + 1e-12) == pytest.approx(errors[left].mean())


def test_pauc_runs_from_the_best_order_to_a_random_one():
    shares = np.linspace(0, 0.5, 5001)
    assert Discard(shares, np.maximum(0, 0.05 - shares)).pauc == pytest.approx(0, abs=1e-3)
    assert Discard(shares, np.full(5001, 0.05)).pauc == pytest.approx(1)


def test_a_black_hole_is_counted_in_people():
    made = featured([3] * 30)
    made.vectors[0] = made.vectors[
        np.isin(made.identities, [each for each in "123456789" if each != made.identities[0]])
    ].sum(0)
    photos, counts = black_holes(fv.evaluate(made).comparisons, 0.2)
    unit = made.vectors / np.linalg.norm(made.vectors, axis=1, keepdims=True)
    assert (photos.tolist(), counts[0]) == (
        [0],
        len(set(made.identities[unit @ unit[0] >= 0.2]) - {made.identities[0]}),
    )


def test_no_photo_is_scored_by_a_model_that_saw_its_person(faces, monkeypatch):
    """The stand-in scorer says whether it was fitted on this person, whom the box's corner names."""
    marked = featured([4] * 40)
    marked.details["box"][:, 0] = marked.identities.astype(int)
    monkeypatch.setattr(novelty, "fit_forest", lambda seen, seed: {"seen": seen["box"][:, 0]})
    spy = replace(
        fitting.SCORERS["isolation_forest"], score=lambda model, new: np.isin(new["box"][:, 0], model["seen"])
    )
    monkeypatch.setitem(fitting.SCORERS, "isolation_forest", spy)
    fitted = fitting.fit("isolation_forest", fitting.Training(edited(marked, [fv.Edit("exclude", marked.paths[0])])))
    assert not fitted.gate.own.any()
    assert fitted.gate.scores(marked.records()).mean() > 0.8


def test_odd_photos_among_the_users_own_are_refused_and_count_in_frr(faces, gate):
    assert set(np.flatnonzero(gate.refuses(gate.own))) >= {157, 158, 159}
    plain, gated = fv.evaluate(faces), fv.evaluate(faces, gate=gate)
    refused = len(gated.skipped)
    assert (gated.provenance.photos, gated.fta) == (160 - refused, refused / 160)
    assert gated.at(0.3).frr == pytest.approx(refused / 160 + gated.at(0.3).fnmr * (1 - refused / 160))
    assert plain.calibrate(fmr=0.05, fnmr=0.1).verdict == "met"
    strict = fv.evaluate(faces, gate=replace(gate, limit=np.quantile(gate.own, 0.8))).calibrate(fmr=0.05, fnmr=0.1)
    assert (strict.fnmr, strict.verdict, strict.sentence[:30]) == (0, "not_met", "The gate alone refuses 20% of ")


def test_a_gate_scores_other_photos_with_its_model(gate):
    others = featured([4] * 40, seed=1, odd=20)
    assert set(others.paths[-20:]) <= {file.path for file in fv.evaluate(others, gate=gate).skipped}


def test_each_measure_gives_its_own_reason(faces, gate):
    changes = {"small": ("box", (0, 0, 20, 24)), "blurred": ("sharpness", 0.01), "dark": ("brightness", 0.1)}
    changes |= {"washed out": ("brightness", 0.95), "doubts": ("confidence", 0.8), "unlike": ("faces", 1)}
    changes["turned"] = "landmarks", [(30, 40), (70, 40), (75, 65), (35, 90), (65, 90)]
    changes["tilted"] = "landmarks", [(30, 30), (70, 55), (38, 62), (35, 90), (65, 90)]
    for word, (name, value) in changes.items():
        (face := faces.records([0]))[name] = value
        assert word in gate.reasons(face)[0]


def test_the_gate_comes_back_whole_from_a_project_and_a_policy(faces, tmp_path):
    study = fv.rejection(faces)
    for method in set(study.trials) - {"neighbours"}:
        gate = study.gate(method)
        fv.save_project(fv.Project((fv.System(faces, gate=gate),)), tmp_path / "p.faceval")
        evaluation = fv.evaluate(tmp_path / "p.faceval")
        assert evaluation.skipped == fv.evaluate(faces, gate=gate).skipped
        fv.export_policy(evaluation.calibrate(), tmp_path / "policy.json", acknowledge=True)
        written = json.loads((tmp_path / "policy.json").read_text())["gate"]
        assert np.array_equal(fv.Gate.from_values(written).scores(faces.records()), gate.scores(faces.records()))
        assert not [each for each in written["arrays"].values() if 160 in each["shape"]]
    with pytest.raises(fv.FaceValError, match="no policy may hold"):
        fv.evaluate(faces, gate=study.gate("neighbours"))


def test_ratings_are_learnt_and_scores_imported(faces, tmp_path):
    truth = np.digitize(faces.details["sharpness"], np.linspace(0.11, 0.19, 9)) + 1
    ratings = table(tmp_path / "r.csv", faces, "Rating", truth[:120])
    study = fv.rejection(
        faces, methods=["rating"], ratings=ratings, scores=table(tmp_path / "q.csv", faces, "quality", truth)
    )
    assert spearmanr(10 - study.scores("rating")[120:], truth[120:]).statistic > 0.8
    assert study.scores("imported").tolist() == (-truth).tolist()
    bare = fv.Embeddings(faces.vectors, faces.identities, faces.paths)
    imported = replace(fv.rejection(bare, scores=tmp_path / "q.csv").gate(), limit=-2)
    assert len(fv.evaluate(bare, gate=imported).skipped) == (truth == 1).sum()
    for column, values, message in (
        ("rating", [11] * 50, "from 1 to 10"),
        ("rating", [1, 2], "at least 30"),
        ("rating", [5] * 50, "must differ"),
    ):
        with pytest.raises(fv.FaceValError, match=message):
            fv.rejection(faces, methods=["rating"], ratings=table(ratings, faces, column, values))
    with pytest.raises(fv.FaceValError, match="has no uncertainty for 60 of the photos"):
        fv.rejection(bare, scores=table(ratings, faces, "uncertainty", truth[:100]))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (featured([4] * 12), "at least 50 photos of 10 people.*has 48 photos of 12 people"),
        (featured([20] * 9), "has 180 photos of 9 people"),
        (fv.Embeddings(*exact_crowd([5] * 20)), "without the features"),
        ("sample", "only scores"),
    ],
)
def test_too_little_to_fit_on_is_explained(source, message):
    with pytest.raises(fv.FaceValError, match=message):
        fv.rejection(source)


def test_heads_train_repeatably_and_doubt_worse_photos_of_new_people(crowd_project, weights, few_copies):
    first = fv.rejection(crowd_project, methods=["rts", "dul", "odin"], model=weights)
    assert first.non_faces.generated
    for kind in ("blur", "occlusion"):
        clean, *_, ruined = np.median(first.trials["rts"].responses[kind], axis=0)
        assert ruined > clean
    assert first.separation("dul").auroc > 0.8
    again = fv.rejection(crowd_project, methods=["rts"], model=weights)
    assert np.array_equal(first.scores("rts"), again.scores("rts"))

    progress = fv.Progress(lambda update: update.step.startswith("Fitting") and progress.cancel())
    with pytest.raises(fv.Cancelled):
        fv.rejection(crowd_project, methods=["odin"], model=weights, progress=progress)


def test_the_command_scores_faceless_pictures_whole(faceval, crowd_project, weights, few_copies, tmp_path):
    (tmp_path / "ood/static").mkdir(parents=True)
    for seed in range(4):
        noise = np.random.default_rng(seed).integers(256, size=(8, 8, 3), dtype=np.uint8)
        Image.fromarray(noise).resize((90, 120)).save(tmp_path / "ood" / ("static" * (seed % 2)) / f"{seed}.png")
    (tmp_path / "ood/broken.jpg").write_text("broken")
    fv.save_project(crowd_project, source := tmp_path / "p.faceval")
    chosen = "--method", "quality", "--method", "combined", "--ood", tmp_path / "ood", "--model", weights
    code, out, _ = faceval(
        "rejection", source, *chosen, "--json", "--export", tmp_path / "policy.json", "--acknowledge"
    )
    found = json.loads(out)
    assert (code, found["default"], found["gate"]["method"]) == (0, "combined", "quality")
    assert found["non_faces"] == {"count": 4, "generated": False, "without_a_face": 4, "unreadable": 1}
    assert (found["methods"]["quality"]["auroc"], found["methods"]["quality"]["ood_refused"]) == (1, 1)
    assert found["methods"]["quality"]["faces_refused"] == found["refused"] == found["fta"]
    assert json.loads((tmp_path / "policy.json").read_text())["gate"]["refuse_above"] == found["gate"]["refuse_above"]
    assert "generated corruptions" in faceval("rejection", source, "--method", "quality", "--model", weights)[1]
