"""Small linear classifiers on a judge's hidden states. A judge knows more than the word that it would say next."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, cast

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.special import softmax

from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.models.protocols import Inspectable, Request, Scorer, State

SHIPPED = ASSETS / "heads.safetensors"
FORMAT = 1

Name = Literal["kind", "evidence", "doubt", "way", "acceptance"]


@dataclass(frozen=True)
class Head:
    """`weights` has a row a label, and its last column is the intercept."""

    layers: tuple[int, ...]
    labels: tuple[str, ...]
    weights: NDArray[np.float32]

    def chances(self, state: State) -> dict[str, float]:
        shares = softmax(self.weights[:, :-1] @ features(state) + self.weights[:, -1])
        return dict(zip(self.labels, shares.tolist(), strict=True))

    def ask(self, judge: Scorer, requests: Sequence[Request]) -> list[dict[str, float]]:
        return [self.chances(state) for state in cast(Inspectable, judge).inspect(requests, self.layers)]


Heads = dict[Name, Head]


def features(state: State) -> NDArray[np.float32]:
    """The layers' states side by side, each of length 1."""
    return (state / np.linalg.norm(state, axis=1, keepdims=True)).ravel()


def heads_for(judge: str) -> Heads | None:
    """The shipped heads, if this model's name is the one they were fitted to."""
    fitted, heads = load(SHIPPED)
    return heads if judge.rstrip("/").rpartition("/")[2] == fitted.rpartition("/")[2] else None


@cache
def load(path: Path) -> tuple[str, Heads]:
    with safe_open(path, "numpy") as file:
        about = json.loads(file.metadata()["decap"])
        if about["format"] != FORMAT:
            raise DecapError(f"{path.name} is from another version of decap (format {about['format']}).")
        return about["judge"], {
            name: Head(tuple(head["layers"]), tuple(head["labels"]), file.get_tensor(name))
            for name, head in about["heads"].items()
        }


def save(path: Path, judge: str, heads: Heads) -> None:
    described = {name: {"layers": head.layers, "labels": head.labels} for name, head in heads.items()}
    about = json.dumps({"format": FORMAT, "judge": judge, "heads": described})
    save_file({name: np.ascontiguousarray(head.weights) for name, head in heads.items()}, path, {"decap": about})
