"""Embeddings or scores to EER and thresholds, beside numpy with score-analysis."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import score_analysis

import faceval_gui as fv
from benchmarks.common import check, finish, peak_mb, race, timed
from benchmarks.inputs import grown

TARGETS = (1e-2, 1e-3, 1e-4)


def ours(make_source):
    """More than the peer does: the AUC, the bounds and the verdicts too."""
    evaluation = fv.evaluate(make_source())
    return evaluation.auc, evaluation.eer, [evaluation.calibrate(fmr=fmr) for fmr in TARGETS]


def peer(genuine, impostor):
    scores = score_analysis.Scores(genuine, impostor)
    return scores.eer(), scores.threshold_at_fpr(TARGETS)


def every_score(vectors, identities):
    people = np.unique(identities, return_inverse=True)[1]
    matrix, same = vectors @ vectors.T, people[:, None] == people
    upper = np.triu(np.ones(matrix.shape, bool), 1)
    return matrix[upper & same], matrix[upper & ~same]


def all_pairs(vectors, identities, has_target):
    works = partial(ours, lambda: fv.Embeddings(vectors, identities)), lambda: peer(*every_score(vectors, identities))
    (seconds, peer_seconds), (memory, peer_memory) = race(*works), map(peak_mb, works)
    name = f"{len(vectors):,} embeddings"
    print(f"{name}: {seconds:.3f} s and {memory:.0f} MB; peer {peer_seconds:.3f} s and {peer_memory:.0f} MB")
    if has_target:
        check(f"{name}, times as fast", peer_seconds / seconds, least=8, aim=14)
        check(f"{name}, share of the peer's memory", memory / peer_memory, most=0.25)


def check_counts(vectors, identities):
    """Float32 sums vary in the last bits with their order, so a score within 1e-6 of a threshold may go either way."""
    evaluation = fv.evaluate(fv.Embeddings(vectors, identities), keep_duplicates=True)
    genuine, impostor = map(np.sort, every_score(vectors.astype(float), identities))
    thresholds = np.random.default_rng(0).uniform(-0.3, 1, 200)
    comparisons, wrong = evaluation.comparisons, 0
    for scores, below in (
        (genuine, comparisons.false_non_matches(thresholds)),
        (impostor, len(impostor) - comparisons.false_matches(thresholds)),
    ):
        least, most = (np.searchsorted(scores, thresholds + slack) for slack in (-1e-6, 1e-6))
        wrong += np.count_nonzero((below < least) | (below > most))
    check("counts at 200 thresholds that differ from a float64 brute force", wrong, most=0)


def score_lists():
    random = np.random.default_rng(0)
    for genuine_count, impostor_count in ((100_000, 9_900_000), (5_000_000, 5_000_000), (1_000, 9_000)):
        genuine, impostor = random.normal(0.65, 0.12, genuine_count), random.normal(0.05, 0.13, impostor_count)
        for kind in (np.float32, np.float64):
            lists = {"genuine": genuine.astype(kind), "impostor": impostor.astype(kind)}
            seconds, peer_seconds = race(partial(ours, partial(fv.Scores, **lists)), partial(peer, **lists), rounds=3)
            name = f"{genuine_count:,} + {impostor_count:,} {kind.__name__} scores"
            print(f"{name}: {seconds:.4f} s; peer {peer_seconds:.4f} s")
            if genuine_count + impostor_count == 10_000_000:
                check(f"{name}, times as fast", peer_seconds / seconds, least=5, aim=10)


def bootstrap(vectors, identities):
    """The peer resamples scores, for FNMR at one FMR. Ours gives the AUC, the EER and 60 points of the ROC curve."""
    random = np.random.default_rng(0)
    lists = {"genuine": random.normal(0.65, 0.12, 10_000), "impostor": random.normal(0.05, 0.13, 990_000)}
    scores = score_analysis.Scores(lists["genuine"], lists["impostor"])
    config = score_analysis.BootstrapConfig(nb_samples=1000)
    peer_seconds, _ = timed(lambda: scores.bootstrap_ci(lambda s: s.fnr(s.threshold_at_fpr(1e-3)), config=config))
    sources = {
        "1 M scores": fv.Scores(**lists),
        "1 M pairs, by person": fv.Embeddings(vectors[:1415], identities[:1415]),
    }
    for name, source in sources.items():
        (seconds,) = race(lambda source=source: fv.intervals(fv.evaluate(source)), rounds=3)
        print(f"1,000 replicates of {name}: {seconds:.3f} s; peer {peer_seconds:.1f} s")
        check(f"bootstrap of {name}, times as fast", peer_seconds / seconds, least=50, aim=200)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embeddings", type=Path, help="from faceval embed")
    path = parser.parse_args().embeddings
    faces = fv.Embeddings.load(path)
    vectors, identities = np.ascontiguousarray(faces.vectors), faces.identities
    all_pairs(vectors[:500], identities[:500], has_target=False)
    all_pairs(vectors, identities, has_target=True)
    check_counts(vectors, identities)

    more = grown(faces, 13_233)  # as many as all of LFW has
    all_pairs(more.vectors, more.identities, has_target=True)
    score_lists()
    bootstrap(vectors, identities)
    finish()


if __name__ == "__main__":
    main()
