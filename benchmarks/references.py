"""FaceVal's figures beside those that pROC and bob.measure publish for their own test data."""

import argparse
import re
from pathlib import Path

import numpy as np
import polars as pl

import faceval_gui as fv
from benchmarks.common import check, finish

# From the tests of pROC 1.19: the two markers, then z and p.
PAIRED = (
    ("wfns", "s100b", 2.20898359144091, 0.0271757822291882),
    ("wfns", "ndka", 2.79777591868904, 0.00514557970691098),
    ("ndka", "s100b", -1.39077002573558, 0.164295175223054),
)


def proc(path):
    table = pl.read_csv(path, infer_schema_length=None)
    poor = (table["outcome"] == "Poor").to_numpy()
    for *markers, z, p_value in PAIRED:
        columns = (table[marker].to_numpy() for marker in markers)
        found = fv.compare(*(fv.Scores(genuine=column[poor], impostor=column[~poor]) for column in columns))
        gap = max(abs(found.z - z), abs(found.p_value - p_value))
        check(f"{' against '.join(markers)}: gap to pROC's z and p", gap, most=1e-9)


def bob(folder):
    """Its first printed table: the EER threshold of dev-1, applied to dev-1 and test-1."""
    printed, evaluations = (folder / "test_m2.txt").read_text(), []
    for name in ("dev-1.txt", "test-1.txt"):
        labels, scores = np.loadtxt(folder / name).T
        evaluations.append(fv.evaluate(fv.Scores(genuine=scores[labels > 0], impostor=scores[labels < 0])))
    theirs = float(re.search(r"`: (\S+)", printed)[1])
    ours = evaluations[0].calibrate(rule="eer")
    for measure in ("FMR", "FNMR", "FAR", "FRR"):
        dev, test = map(float, re.findall(r"([\d.]+)%", re.search(f"^{measure} .*", printed, re.MULTILINE)[0]))
        cases = (ours, dev), (evaluations[0].at(theirs), dev), (evaluations[1].at(theirs), test)
        gap = max(abs(100 * getattr(rates, measure.lower()) - expected) for rates, expected in cases)
        check(f"{measure}: gap to bob's three decimals, in points", gap, most=0.0005)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("asah", type=Path, help="pROC's aSAH data, as CSV")
    parser.add_argument("bob", type=Path, help="the folder of bob.measure's test data")
    args = parser.parse_args()
    proc(args.asah)
    bob(args.bob)
    finish()
