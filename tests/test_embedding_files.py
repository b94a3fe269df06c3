import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from sklearn.metrics import roc_auc_score

import faceval_gui as fv
from tests.support.data import crowd, labelled

VECTORS, NUMBERS = crowd([3] * 8)
PEOPLE = [f"Zoë {number}" for number in NUMBERS]


def read(path, **choices):
    return fv.open_source(fv.Input(path, **choices)).system.data


def wide(prefix="e"):
    return pl.DataFrame(VECTORS, [f"{prefix}{n}" for n in range(32)]).insert_column(0, pl.Series("person", PEOPLE))


@pytest.mark.parametrize(
    "write",
    [
        lambda path: wide().write_csv(path),
        lambda path: wide("").write_csv(path, separator=";", decimal_comma=True, include_bom=True),
        lambda path: wide().write_csv(path, include_header=False),
        lambda path: wide().write_parquet(path),
        lambda path: pl.DataFrame({"identity": PEOPLE, "embedding": VECTORS.tolist()}).write_parquet(path),
        lambda path: pl.DataFrame({"name": PEOPLE, "embedding": list(map(str, VECTORS.tolist()))}).write_csv(path),
        lambda path: pl.DataFrame({"label": PEOPLE, "embedding": list(map(str, VECTORS))}).write_csv(path),
    ],
)
def test_a_table_of_embeddings(tmp_path, write):
    write(tmp_path / "a.csv")
    faces = read(tmp_path / "a.csv")
    assert faces.identities.tolist() == PEOPLE
    assert faces.vectors == pytest.approx(VECTORS, abs=1e-6)


@pytest.mark.parametrize(
    "labels",
    [
        "\n".join(PEOPLE).encode(),
        "\r\n".join(["Name", *PEOPLE, "", ""]).encode("utf-16"),
        "".join(["file;person\n", *(f"{n}.jpg;{name}\n" for n, name in enumerate(PEOPLE))]).encode("utf-8-sig"),
    ],
)
def test_an_npy_with_its_labels(tmp_path, labels):
    np.save(tmp_path / "a.npy", VECTORS)
    (tmp_path / "a.txt").write_bytes(labels)
    assert read(tmp_path / "a.npy", labels=tmp_path / "a.txt").identities.tolist() == PEOPLE


def test_a_bad_npy_is_explained(tmp_path):
    path, labels = tmp_path / "a.npy", tmp_path / "labels.npy"
    np.save(path, VECTORS), np.save(labels, NUMBERS[1:])
    for choices, message in (({}, "--labels FILE"), ({"labels": labels}, "24 rows, but .* 23 labels")):
        with pytest.raises(fv.FaceValError, match=message):
            read(path, **choices)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(fv.FaceValError, match=r"a\.npy, which is cut off"):
        read(path, labels=labels)
    np.save(path, np.ones((1, 20_000), np.int8))
    with pytest.raises(fv.FaceValError, match="limit of 16,384"):
        read(path, labels=labels)


@pytest.mark.parametrize("value", [None, np.nan, 1e300])
def test_a_bad_row_of_a_table_is_named(tmp_path, value):
    table = wide().with_columns(pl.col("e3").cast(pl.Float64))
    table[5, "e3"] = value
    table.write_csv(tmp_path / "a.csv")
    with pytest.raises(fv.FaceValError, match=r"line 7 of .*a\.csv"):
        fv.evaluate(tmp_path / "a.csv")


@pytest.mark.parametrize(("people", "scale", "shift"), [(30, 1, 0), (500, 20, 0), (500, 0.01, 3)])
def test_raw_l2_agrees_with_scipy(tmp_path, people, scale, shift):
    vectors, who = crowd([3] * people, noise=0.9)
    vectors = (shift + scale * vectors * np.random.default_rng(0).uniform(0.8, 1.2, (len(who), 1))).astype("f4")
    np.savez(tmp_path / "a.npz", embeddings=vectors, identities=who)
    result = fv.evaluate(fv.Input(tmp_path / "a.npz", metric="l2"), keep_duplicates=True)
    distances, same = pdist(vectors.astype(float)), pdist(who[:, None]) == 0
    assert result.auc == pytest.approx(roc_auc_score(*labelled(-distances[same], -distances[~same])), abs=1e-5)
    chosen = result.calibrate(fmr=0.01)
    assert chosen.fmr == pytest.approx(np.mean(distances[~same] <= chosen.threshold), abs=2 / (~same).sum())
    assert chosen.fnmr == np.mean(distances[same] > chosen.threshold)

    fv.export_policy(chosen, tmp_path / "policy.json")
    assert '"operator": "<="' in (tmp_path / "policy.json").read_text()
    fv.save_project(fv.open_source(fv.Input(tmp_path / "a.npz", metric="l2")), tmp_path / "a.faceval")
    assert fv.load_project(tmp_path / "a.faceval").system.data.metric == "l2"


def test_probes_meet_only_the_gallery():
    vectors, who = crowd([4] * 20)
    probes = np.ones(len(who), bool)
    probes[np.unique(who, return_index=True)[1][:15]] = False
    result = fv.evaluate(fv.Embeddings(vectors, who, probes=probes))
    scores, same = vectors[probes] @ vectors[~probes].T, who[probes, None] == who[~probes]
    assert (result.genuine_pairs, result.impostor_pairs) == (45, 65 * 15 - 45)
    assert result.auc == pytest.approx(roc_auc_score(same.ravel(), scores.ravel()))


def test_an_npy_past_the_limit_is_refused_by_its_header(tmp_path):
    with (tmp_path / "vast.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (10**8, 512)})
    with pytest.raises(fv.FaceValError, match="limit of 2,000,000"):
        fv.evaluate(tmp_path / "vast.npy")
