"""Probes, which are linear classifiers on a judge's hidden states, and the file that keeps them."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save as serialise
from scipy.special import softmax

from decap.core.errors import DecapError
from decap.models.protocols import State

FORMAT = 2

Name = Literal["kind", "evidence", "doubt", "way", "acceptance", "relevance", "task", "outcome", "role", "stance"]


@dataclass(frozen=True)
class Probe:
    """`weights` has a row a label, and its last column is the intercept."""

    layers: tuple[int, ...]
    labels: tuple[str, ...]
    weights: NDArray[np.float32]

    def chances(self, state: State) -> dict[str, float]:
        shares = softmax(self.weights[:, :-1] @ features(state) + self.weights[:, -1])
        return dict(zip(self.labels, shares.tolist(), strict=True))


@dataclass(frozen=True)
class Probes:
    """`weights` and `wording` are digests of the model and of the prompts that the probes were fitted on.

    A file of format 1 has neither, and belongs to the model whose name is `judge`.
    """

    judge: str
    by_name: dict[Name, Probe]
    weights: str = ""
    wording: str = ""
    decoder: bool = True

    @property
    def label(self) -> str:
        digest = hashlib.sha256(b"".join(self.by_name[name].weights.tobytes() for name in sorted(self.by_name)))
        return f"heads for {self.judge}@{digest.hexdigest()[:12]}"

    def to_bytes(self) -> bytes:
        """The file and the label call the probes "heads", as the first release of them did."""
        shapes = {name: {"layers": probe.layers, "labels": probe.labels} for name, probe in self.by_name.items()}
        about = {name: value for name, value in vars(self).items() if name != "by_name"}
        weights: dict[str, Any] = {name: np.ascontiguousarray(probe.weights) for name, probe in self.by_name.items()}
        return serialise(weights, {"decap": json.dumps(about | {"format": FORMAT, "heads": shapes})})


def features(state: State) -> NDArray[np.float32]:
    """The layers' states side by side, each of length 1."""
    return (state / np.linalg.norm(state, axis=1, keepdims=True)).ravel()


def load(path: Path) -> Probes:
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["decap"])
            if (found := about.pop("format")) > FORMAT:
                raise DecapError(f"{path.name} is from a newer version of decap (format {found}).")
            probes = {
                name: Probe(tuple(probe["layers"]), tuple(probe["labels"]), file.get_tensor(name))
                for name, probe in about.pop("heads").items()
            }
    except (SafetensorError, OSError, KeyError, TypeError) as error:
        raise DecapError(f"Cannot read the calibration {path}: {error}.") from None
    return Probes(by_name=probes, **about)
