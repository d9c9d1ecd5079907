"""The training loop that the paper's runs and the shipped model share."""

import math
import random
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from decap.detector.network import map_rows, pad

# Told the name of a stage, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]

BATCH = 32
NO_CATEGORY = -100
CONSISTENCY = 0.05


def silent(stage: str, done: int, total: int) -> None:
    """A Progress for callers with nowhere to show it."""


class Trainer:
    """AdamW with warm-up and linear decay, on cached token vectors. `rates` pairs each part with its rate.

    Rows marked in `alike` should all get one score: the loss grows with the spread of their logits in a batch.
    """

    def __init__(
        self,
        model: nn.Module,
        rates: Sequence[tuple[nn.Module, float]],
        states: Sequence[Tensor],
        labels: Sequence[bool],
        epochs: int,
        seed: int,
        categories: Sequence[int] | None = None,
        alike: Sequence[bool] | None = None,
    ) -> None:
        self.alike = torch.tensor(alike or [False] * len(states))
        self.model, self.states, self.seed = model, states, seed
        self.labels = torch.tensor(labels, dtype=torch.float32)
        self.categories = None if categories is None else torch.tensor(categories)
        self.rates = [rate for _, rate in rates]
        self.optimiser = torch.optim.AdamW(
            [{"params": [p for p in part.parameters() if p.requires_grad]} for part, _ in rates], fused=True
        )
        self.per_epoch = math.ceil(len(states) / BATCH)
        self.steps = epochs * self.per_epoch

    def epoch(self, number: int, stage: str = "Training", progress: Progress = silent) -> float:
        """Run epoch `number`, counted from 0, and return its mean loss."""
        torch.manual_seed(self.seed * 1000 + number)
        self.model.train()
        losses = []
        for step, batch in enumerate(self._batches(number), start=number * self.per_epoch):
            share = min((step + 1) / (0.06 * self.steps), (self.steps - step) / (0.94 * self.steps))
            for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
                group["lr"] = rate * share
            self.optimiser.zero_grad()
            losses.append(sum(self._backward(part, len(batch)) for part in self._halves(batch)))
            nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimiser.step()
            progress(stage, step + 1, self.steps)
        return float(np.mean(losses))

    def _backward(self, rows: list[int], size: int) -> float:
        outputs = self.model(*pad([self.states[i] for i in rows]))
        loss = functional.binary_cross_entropy_with_logits(outputs[:, 0], self.labels[rows], reduction="sum")
        if self.categories is not None:
            loss = loss + 0.3 * functional.cross_entropy(outputs[:, 1:], self.categories[rows], reduction="sum")
        if len(alike := outputs[self.alike[rows], 0]) > 1:
            loss = loss + CONSISTENCY * (alike - alike.mean()).square().sum()
        (loss / size).backward()
        return loss.item() / size

    @staticmethod
    def _halves(batch: list[int]) -> list[list[int]]:
        return [half for half in (batch[: BATCH // 2], batch[BATCH // 2 :]) if half]

    def _batches(self, number: int) -> list[list[int]]:
        """Each half of a batch has rows of one length, so a step mixes two lengths and pads almost nothing."""
        rng = random.Random(self.seed * 1000 + number)
        order = sorted(range(len(self.states)), key=lambda i: (len(self.states[i]), rng.random()))
        *halves, longest = [order[i : i + BATCH // 2] for i in range(0, len(order), BATCH // 2)]
        rng.shuffle(halves)
        order = [i for half in (*halves, longest) for i in half]
        return [order[i : i + BATCH] for i in range(0, len(order), BATCH)]


def logits(model: nn.Module, states: Sequence[Tensor]) -> np.ndarray:
    """The logit of bias for each row."""
    return torch.stack(map_rows(model.eval(), states))[:, 0].numpy()
