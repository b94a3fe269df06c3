"""Trains the uncertainty heads. The network stays frozen, so a head sees its features and never moves an embedding."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from faceval_gui.core.progress import Progress
from faceval_gui.stats.comparisons import Ints
from faceval_gui.stats.rejection import Faces, Model, evened_features

EPOCHS = 24
BATCH = 256
HELD_BACK = 6  # one person in this many shows when to stop
RATE = 3e-3
DECAY = 0.3
# Random Temperature Scaling
DEGREES = 16
KL_WEIGHT = 0.1
SCALE, MARGIN = 30.0, 0.4

OnEpoch = Callable[[float, float], None]
"""Given the loss on the training people, and on those held back."""


@dataclass(frozen=True)
class _Lessons:
    """Each row is a photo or a degraded copy. Its own person's centre leaves out the photo that it came from."""

    inputs: Tensor
    cosines: Tensor  # with each person's centre
    person: Tensor
    residuals: Tensor  # from its own person's centre

    def __getitem__(self, rows: Tensor) -> "_Lessons":
        return _Lessons(*(each[rows] for each in vars(self).values()))


def _rts(outputs: Tensor, lessons: _Lessons, random: torch.Generator) -> Tensor:
    """A margin softmax, at a temperature drawn from a Gamma distribution whose scales the head gives."""
    noise = torch.randn(outputs.shape, generator=random)
    temperature = (outputs.exp() * noise**2).sum(1, keepdim=True) / (DEGREES - 2)
    own = lessons.person[:, None]
    angle = lessons.cosines.gather(1, own).clamp(-1, 1).acos()
    logits = SCALE * lessons.cosines.scatter(1, own, (angle + MARGIN).cos())
    divergence = (outputs.exp() - outputs - 1).mean() / 2
    return functional.cross_entropy(logits / temperature, lessons.person) + KL_WEIGHT * divergence


def _dul(outputs: Tensor, lessons: _Lessons, random: torch.Generator) -> Tensor:
    """The regression form: the outputs are each dimension's log variance about the person's centre."""
    return (lessons.residuals**2 * (-outputs).exp() + outputs).mean() / 2


def _odin(outputs: Tensor, lessons: _Lessons, random: torch.Generator) -> Tensor:
    """Cosine logits over a learnt divisor. The fixed scale only starts that divisor in a useful range."""
    return functional.cross_entropy(SCALE / 3 * lessons.cosines / outputs.sigmoid(), lessons.person)


HEADS = {"rts": (_rts, DEGREES), "dul": (_dul, 0), "odin": (_odin, 1)}  # 0 outputs means one per dimension


def train_head(
    method: str, faces: Faces, people: Ints, copies: Faces, sources: Ints, seed: int, on_epoch: OnEpoch
) -> Model:
    """`sources` are the rows of `faces` that the `copies` were made from. The best epoch's head is kept."""
    loss, outputs = HEADS[method]
    random, people = torch.Generator().manual_seed(seed), np.unique(people, return_inverse=True)[1]
    features = torch.from_numpy(evened_features(np.concatenate([faces, copies])))
    mean, spread = features.mean(0), features.std(0) + 1e-3
    lessons = _lessons((features - mean) / spread, faces, people, copies, sources)
    held = lessons.person % HELD_BACK == 0
    training, validation = lessons[~held], lessons[held]

    outputs = outputs or faces["embedding"].shape[1]
    first = nn.Parameter(torch.randn(len(mean), min(outputs, DEGREES), generator=random) / len(mean))
    second = torch.eye(outputs) if outputs <= DEGREES else nn.Parameter(torch.randn(DEGREES, outputs, generator=random))
    norm = nn.BatchNorm1d(outputs, momentum=0.5)
    nn.init.constant_(norm.weight, 0.2)
    learnt = [each for each in (second, *norm.parameters()) if each.requires_grad]
    groups = [{"params": [first], "weight_decay": DECAY}, {"params": learnt, "lr": 5 * RATE, "weight_decay": 0}]
    optimiser, least, model = torch.optim.AdamW(groups, RATE), np.inf, Model()
    for _ in range(EPOCHS):
        Progress.current().check()
        norm.train()
        total, rows = 0.0, torch.randperm(len(training.person), generator=random)
        for batch in map(training.__getitem__, rows.tensor_split(1 + len(rows) // BATCH)):
            value = loss(norm(batch.inputs @ first @ second), batch, random)
            optimiser.zero_grad()
            value.backward()
            nn.utils.clip_grad_norm_([first, *learnt], 2.5)
            optimiser.step()
            total += value.item() * len(batch.person) / len(rows)
        norm.eval()
        with torch.no_grad():
            same_noise = torch.Generator().manual_seed(seed)
            checked = loss(norm(validation.inputs @ first @ second), validation, same_noise).item()
            if checked < least or not model:
                least, model = checked, _folded(first / spread[:, None], second, norm, mean)
        on_epoch(total, checked)
    return model


def _lessons(inputs: Tensor, faces: Faces, people: Ints, copies: Faces, sources: Ints) -> _Lessons:
    """A person's only photo has nothing else to be near, so just its copies are used, and it is their centre."""
    clean, origin = torch.tensor(faces["embedding"]), torch.tensor(np.append(np.arange(len(faces)), sources))
    vectors, owner = torch.cat([clean, torch.tensor(copies["embedding"])]), torch.tensor(people)
    sums, person = torch.zeros(len(owner.unique()), clean.shape[1]).index_add_(0, owner, clean), owner[origin]
    several = owner.bincount()[person] > 1
    centres = functional.normalize(sums[person] - clean[origin] * several[:, None])
    cosines = vectors @ functional.normalize(sums).T
    cosines[torch.arange(len(person)), person] = (vectors * centres).sum(1)
    usable = several | (torch.arange(len(person)) >= len(faces))
    residuals = vectors - centres
    return _Lessons(inputs, cosines, person, residuals / (residuals[usable].std() + 1e-9))[usable]


def _folded(first: Tensor, second: Tensor, norm: nn.BatchNorm1d, mean: Tensor) -> Model:
    assert norm.running_mean is not None and norm.running_var is not None
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    bias = norm.bias - (mean @ first @ second + norm.running_mean) * gain
    return {"first": first.numpy(), "second": (second * gain).numpy(), "bias": bias.numpy()}
