"""How often each way of choosing a threshold misses its target FMR on new people, and what it costs in FNMR."""

import argparse
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.special import gammaincinv

import faceval_gui as fv
from benchmarks.common import check, finish
from benchmarks.populations import KINDS, LIKENESS, Population, unit
from faceval_gui.stats.evidence import Trials
from faceval_gui.stats.thresholds import allowed_errors, allowing

MUST_BE_MET = ((40, 1e-2), (100, 1e-3), (300, 1e-4))
SETTINGS = (*MUST_BE_MET, (40, 1e-3), (100, 1e-4), (100, 1e-2))


def rivals(comparisons, target):
    """Each other method's threshold, or None where it finds the data too few."""
    people, pairs = comparisons.people, comparisons.impostor_pairs
    sizes, most = np.bincount(people).astype(float), allowed_errors(target, pairs)
    first, second = people[comparisons.ranked_tail.photos[:, :most]]
    couples, couple = np.unique(np.minimum(first, second) * len(sizes) + np.maximum(first, second), return_inverse=True)
    couple_pairs = sizes[couples // len(sizes)] * sizes[couples % len(sizes)]

    def spread(errors):
        """Fogliato, Patil and Perona's variance of the rate, and the largest cluster's share of the pairs."""
        rate, clusters = errors / pairs, np.bincount(couple[:errors], minlength=len(couples))
        all_squares = ((sizes**2).sum() ** 2 - (sizes**4).sum()) / 2
        by_couple = clusters @ clusters - 2 * rate * clusters @ couple_pairs + rate**2 * all_squares
        own = np.bincount(np.append(first[:errors], second[:errors]), minlength=len(sizes))
        by_person = ((own - rate * sizes * (sizes.sum() - sizes)) ** 2).sum()
        return rate, max(by_couple, by_person - by_couple, errors) / pairs**2, clusters.max(initial=1) / pairs

    def wilson(errors, z):
        rate, variance, _ = spread(errors)
        count = rate * (1 - rate) / variance if errors else pairs
        reach = z * np.sqrt(rate * (1 - rate) / count + z**2 / (4 * count**2))
        return (rate + z**2 / (2 * count) + reach) / (1 + z**2 / count)

    def gamma(errors):
        rate, variance, largest = spread(errors)
        mean, variance = rate + largest, variance + largest**2
        return gammaincinv(mean**2 / variance, 0.95) * variance / mean

    bounds = {
        "observed rate": lambda errors: errors / pairs,
        "binomial": lambda errors: Trials(errors / pairs, pairs).upper(),
        "Wilson by person": lambda errors: wilson(errors, 1.645),
        "Wilson, z = 2.6": lambda errors: wilson(errors, 2.6),
        "gamma + largest cluster": gamma,
    }
    passing = {name: bisect_right(range(most + 1), target, key=bound) for name, bound in bounds.items()}
    return {name: allowing(comparisons, count - 1) if count else None for name, count in passing.items()}


class RealPeople:
    """Those with two or more photos, at most ten each. The truth for a draw is what all the others show."""

    def __init__(self, faces):
        names, counts = np.unique(faces.identities, return_counts=True)
        rows = [np.flatnonzero(faces.identities == name)[:10] for name in names[counts > 1]]
        self.sizes = np.array([len(own) for own in rows])
        self.vectors, self.people = (
            unit(faces.vectors[np.concatenate(rows)]),
            np.repeat(np.arange(len(rows)), self.sizes),
        )
        matrix = self.vectors @ self.vectors.T
        first, second = np.triu_indices(len(self.people), 1)
        scores, same = matrix[first, second], self.people[first] == self.people[second]
        high = ~same & (scores > np.quantile(scores, 0.9))
        self._genuine = scores[same], self.people[first[same]]
        self._impostor = scores[high], self.people[first[high]], self.people[second[high]]

    def sample(self, people, random):
        others = np.ones(len(self.sizes), bool)
        others[random.choice(len(others), people, replace=False)] = False
        (genuine, owner), (impostor, first, second) = self._genuine, self._impostor
        self._theirs = genuine[others[owner]], impostor[others[first] & others[second]]
        self._pairs = (self.sizes[others].sum() ** 2 - (self.sizes[others] ** 2).sum()) / 2
        return self.vectors[~others[self.people]], self.people[~others[self.people]]

    def rates(self, threshold):
        genuine, impostor = self._theirs
        return np.count_nonzero(impostor >= threshold) / self._pairs, np.mean(genuine < threshold)


def trial(name, population, people, target, draws):
    random, results = np.random.default_rng([people, round(1 / target)]), defaultdict(list)
    for _ in range(draws):
        evaluation = fv.evaluate(fv.Embeddings(*population.sample(people, random)))
        ours = evaluation.calibrate(fmr=target)
        chosen = rivals(evaluation.comparisons, target) | {"FaceVal": ours.threshold if ours.verdict == "met" else None}
        for method, threshold in chosen.items():
            results[method].append((np.nan, np.nan) if threshold is None else population.rates(threshold))

    cells, baseline = [], np.mean(results["observed rate"], 0)[1]
    for fmr, fnmr in (np.transpose(rates) for rates in results.values()):
        met, missed = np.mean(~np.isnan(fmr)), np.mean(fmr > target)
        cost = np.nanmean(fnmr) / baseline if met else np.nan
        cells.append(f"{missed:.1%} / {met:.0%} / {cost:.2f}" if met else "never met")
    print(f"| {name} | {people} | {target:g} | {' | '.join(cells)} |", flush=True)
    # The figures that are left from the loop are FaceVal's.
    checks = [("missed", missed, {"most": 0.05})]
    if (people, target) in MUST_BE_MET:
        checks += [("met", met, {"least": 0.9}), ("FNMR cost", cost, {"most": 2.5})]
    return [(f"{name}, {people}, {target:g}: {what}", value, goal) for what, value, goal in checks]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("embeddings", type=Path, nargs="?", help="real ones; without them, made-up populations")
    parser.add_argument("--draws", type=int, default=400)
    parser.add_argument("--setting", nargs=2, type=float, metavar=("PEOPLE", "FMR"), help="run only this one")
    args = parser.parse_args()
    settings = [(int(args.setting[0]), args.setting[1])] if args.setting else SETTINGS
    print("Each cell: draws that said met and missed / draws that said met / FNMR over the observed-rate threshold's")
    print("| People | G | Target | Observed | Binomial | Wilson | Wilson 2.6 | Gamma | FaceVal |")
    checks = []
    if args.embeddings:
        real = RealPeople(fv.Embeddings.load(args.embeddings))
        for people, target in settings:
            checks += trial("real", real, people, target, args.draws)
    for kind in () if args.embeddings else (*KINDS, "siblings"):
        population = Population(kind)
        for people, target in settings:
            if kind in LIKENESS:  # relatives make up half as many of the pairs as the target allows to match
                population = Population(kind, families=round(2 / target))
            checks += trial(kind, population, people, target, args.draws)
    for name, value, goal in checks:
        check(name, value, **goal)
    finish()


if __name__ == "__main__":
    main()
