"""Probes, which are linear classifiers on a judge's hidden states, and the file that keeps them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialise
from scipy.special import softmax

from decap.core.errors import DecapError
from decap.models.protocols import State

FORMAT = 2

Name = Literal["kind", "evidence", "doubt", "way", "acceptance", "relevance", "task", "outcome", "role"]


@dataclass(frozen=True)
class Head:
    """`weights` has a row a label, and its last column is the intercept."""

    layers: tuple[int, ...]
    labels: tuple[str, ...]
    weights: NDArray[np.float32]

    def chances(self, state: State) -> dict[str, float]:
        shares = softmax(self.weights[:, :-1] @ features(state) + self.weights[:, -1])
        return dict(zip(self.labels, shares.tolist(), strict=True))


@dataclass(frozen=True)
class Probes:
    """`weights` and `wording` are digests of the model and of the prompts that the heads were fitted on.

    A file of format 1 has neither, and belongs to the model whose name is `judge`.
    """

    judge: str
    heads: dict[Name, Head]
    weights: str = ""
    wording: str = ""
    decoder: bool = True

    @property
    def label(self) -> str:
        digest = hashlib.sha256(b"".join(self.heads[name].weights.tobytes() for name in sorted(self.heads)))
        return f"heads for {self.judge}@{digest.hexdigest()[:12]}"

    def to_bytes(self) -> bytes:
        heads = {name: {"layers": head.layers, "labels": head.labels} for name, head in self.heads.items()}
        about = json.dumps(vars(self) | {"format": FORMAT, "heads": heads})
        return serialise({name: np.ascontiguousarray(h.weights) for name, h in self.heads.items()}, {"decap": about})


def features(state: State) -> NDArray[np.float32]:
    """The layers' states side by side, each of length 1."""
    return (state / np.linalg.norm(state, axis=1, keepdims=True)).ravel()


def load(path: Path) -> Probes:
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["decap"])
            if (found := about.pop("format")) > FORMAT:
                raise DecapError(f"{path.name} is from a newer version of decap (format {found}).")
            heads = {
                name: Head(tuple(head["layers"]), tuple(head["labels"]), file.get_tensor(name))
                for name, head in about["heads"].items()
            }
    except (SafetensorError, OSError, KeyError, TypeError) as error:
        raise DecapError(f"Cannot read the calibration {path}: {error}.") from None
    return Probes(**about | {"heads": heads})
