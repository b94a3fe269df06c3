"""A CSV of ten million scores, beside the library readers."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import faceval_gui as fv
from benchmarks.common import check, finish, race


def main():
    random = np.random.default_rng(0)
    genuine = random.random(10_000_000) < 0.1
    scores = random.normal(0.05 + 0.6 * genuine, 0.13)
    tables = {
        "1 and 0, every digit": {"label": genuine.astype(int), "score": scores},
        "1 and 0, six decimals": {"label": genuine.astype(int), "score": scores.round(6)},
        "words, six decimals": {"score": scores.round(6), "label": np.where(genuine, "genuine", "impostor")},
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in tables.items():
            pl.DataFrame(columns).write_csv(path := Path(folder, "scores.csv"))
            ours, *peers = race(*(partial(read, path) for read in (fv.open_source, pl.read_csv, pd.read_csv)), rounds=5)
            print(f"{name}: {ours:.2f} s; polars {peers[0]:.2f} s, pandas {peers[1]:.2f} s")
            check(f"{name}, times the fastest reader's", ours / min(peers), most=1.5)
    finish()


if __name__ == "__main__":
    main()
