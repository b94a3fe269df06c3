"""How often each 95% interval covers a known truth, and how often two equal systems are told apart."""

import argparse
from collections import defaultdict

import numpy as np

import faceval_gui as fv
from benchmarks.common import check, finish
from benchmarks.populations import KINDS, Population, unit

BAND_AT = 0.01
OTHER_NOISE = 0.3


def other_system(vectors, random):
    """The same photos through a noisier model. Two of these are equally good."""
    return unit(vectors + OTHER_NOISE * unit(random.normal(size=vectors.shape)))


def trial(population, size, draws, with_identities):
    genuine, impostor = population.truth
    threshold = float(np.quantile(impostor[::50], 1 - BAND_AT))
    fmr, fnmr = population.rates(threshold)
    accepted = 1 - np.searchsorted(impostor, genuine) / len(impostor)
    auc, eer = 1 - accepted.mean(), np.mean(accepted > np.arange(len(genuine)) / len(genuine))
    random, covered = np.random.default_rng(size), defaultdict(list)

    def sources():
        if with_identities:
            vectors, people = population.sample(size, random)
            return [fv.Embeddings(each, people) for each in (vectors, *(other_system(vectors, random) for _ in "ab"))]
        lists = {"genuine": random.choice(genuine, size), "impostor": random.choice(impostor, 10 * size)}
        noisy = ({kind: own + random.normal(0, 0.05, len(own)) for kind, own in lists.items()} for _ in "ab")
        return [fv.Scores(**each) for each in (lists, *noisy)]

    for _ in range(draws):
        source, a, b = sources()
        evaluation = fv.evaluate(source)
        judged, found = evaluation.calibrate(threshold=threshold), fv.intervals(evaluation, 300)
        point = np.abs(np.log(found.band.fmr / BAND_AT)).argmin()
        on_curve = population.rates(impostor[-int(found.band.fmr[point] * len(impostor))])[1]
        contest = fv.compare(a, b, fmr=BAND_AT)
        for name, (low, high), truth in (
            ("FMR", judged.fmr_interval, fmr),
            ("FNMR", judged.fnmr_interval, fnmr),
            ("FNMR bound", (0, judged.fnmr_bound), fnmr),
            ("AUC", found.auc, auc),
            ("EER", found.eer, eer),
            ("ROC band", (found.band.low[point], found.band.high[point]), on_curve),
            ("FNMR gap", contest.fnmr_difference, 0),
            ("DeLong", (0, contest.p_value), 0.05),
        ):
            covered[name].append(low <= truth <= high)
    return {name: np.mean(hits) for name, hits in covered.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 150], help="people, or genuine pairs")
    args = parser.parse_args()
    least = {}
    for kind in (*KINDS, "no identities"):
        population = Population(kind, families=200 * (kind == "look-alike families"))
        for size in args.sizes:
            listed = kind == "no identities"
            shares = trial(population, size * (4 if listed else 1), args.draws, not listed)
            print(f"{kind}, {size}:", ", ".join(f"{name} {share:.1%}" for name, share in shares.items()), flush=True)
            least = {name: min(share, least.get(name, 1)) for name, share in shares.items()}
    for name, share in least.items():
        check(f"least coverage of {name}", share, least=0.92)
    finish()


if __name__ == "__main__":
    main()
