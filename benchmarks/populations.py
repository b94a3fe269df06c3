"""Made-up populations of faces, whose true error rates can be measured as closely as is wanted."""

from functools import cached_property

import numpy as np

SIZE = 64
KINDS = ("few photos", "many photos", "mixed", "one dominant person", "look-alike families")
LIKENESS = {"look-alike families": 2.5, "siblings": 1}  # relatives' faces have a cosine of about 0.86, or 0.5


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


class Population:
    """People differ in how near they are to an average face, so some match many strangers; photos differ in noise.

    With `families`, everyone belongs to one of that many families.
    """

    def __init__(self, kind, families=0, noise=0.8):
        random = np.random.default_rng(1)
        self.kind, self.noise = kind, noise
        self._average, self._families = unit(random.normal(size=SIZE)), unit(random.normal(size=(families, SIZE)))

    def photo_counts(self, people, random):
        return {
            "few photos": np.full(people, 2),
            "many photos": np.full(people, 12),
            "one dominant person": np.append(200, np.full(people - 1, 3)),
        }.get(self.kind, np.minimum(10, 1 + random.geometric(0.4, people)))

    def draw(self, counts, random):
        """(vectors, the person in each)."""
        faces = unit(random.normal(size=(len(counts), SIZE)))
        if len(self._families):
            faces = unit(faces + LIKENESS[self.kind] * random.choice(self._families, len(counts)))
        faces = unit(faces + self._average * random.gamma(2, 0.15, (len(counts), 1)))
        people = np.repeat(np.arange(len(counts)), counts)
        noise = self.noise * random.lognormal(0, 0.2, (len(counts), 1))[people]
        noise = noise * random.lognormal(0, 0.25, (len(people), 1))
        return unit(faces[people] + noise * unit(random.normal(size=(len(people), SIZE)))), people

    def sample(self, people, random):
        return self.draw(self.photo_counts(people, random), random)

    @cached_property
    def truth(self):
        """Ascending (genuine, impostor) scores: 400,000 and 80 million, from 400,000 people."""
        vectors, _ = self.draw(np.full(400_000, 2), np.random.default_rng(2))
        first, second = vectors[::2].reshape(-1, 400, SIZE), vectors[1::2].reshape(-1, 400, SIZE)
        impostor = first[:, :200] @ second[:, 200:].mT, first[:, 200:] @ second[:, :200].mT
        return np.sort((first * second).sum(2), axis=None), np.sort(impostor, axis=None)

    def rates(self, threshold):
        """The true (FMR, FNMR)."""
        rejected, below = (np.searchsorted(scores, np.float32(threshold)) / len(scores) for scores in self.truth)
        return 1 - below, rejected
