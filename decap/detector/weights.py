"""The detector's weights: adapters and a reader, to be laid over the public RoBERTa."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from decap.core.errors import DecapError
from decap.core.writing import write_whole
from decap.detector.network import ENCODER, Encoder, Reader, Top, add_adapters
from decap.detector.rows import PAIRED


class Card(BaseModel):
    """The network's shape, the languages that it reads, and the calibration: sigmoid(slope * logit + offset).

    The defaults are those of the first weights, whose files name neither an encoder nor languages.
    """

    format: Literal[1] = 1
    encoder: str = ENCODER
    languages: tuple[str, ...] = ("en",)
    cased: bool = False
    depth: int = 9
    frozen: int = 4
    rank: int = 16
    categories: tuple[str, ...] = PAIRED
    slope: float = 1.0
    offset: float = 0.0
    threshold: float = 0.5


def make_top(encoder: Encoder, card: Card) -> Top:
    """Put adapters on the encoder's upper layers, in place, and a new GRU above them."""
    top = Top(encoder.layers[card.frozen :], Reader("GRU", 1 + len(card.categories), pooled=True, width=encoder.width))
    add_adapters(top.layers, card.rank)
    return top


def restore(encoder: Encoder, tensors: dict[str, Tensor], card: Card, path: Path) -> Top:
    """As `make_top`, with the tensors that were read from `path`."""
    top = make_top(encoder, card)
    if _shapes(tensors) != _shapes(trained(top)):
        raise DecapError(f'"{path}" does not fit the detector\'s network: make it again with "decap train".')
    top.load_state_dict(tensors, strict=False)
    return top


def trained(top: Top) -> dict[str, Tensor]:
    """Everything that training changes."""
    return {
        name: tensor.contiguous()
        for name, tensor in top.state_dict().items()
        if name.startswith("reader.") or name.endswith((".down", ".up"))
    }


def write(path: Path, tensors: dict[str, Tensor], card: Card) -> None:
    write_whole(path, save(tensors, metadata={"card": card.model_dump_json()}))


def read(path: Path) -> tuple[dict[str, Tensor], Card]:
    try:
        with safe_open(path, "pt") as file:
            card = Card.model_validate_json((file.metadata() or {})["card"])
            return {name: file.get_tensor(name) for name in file.keys()}, card  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, ValueError):
        raise DecapError(
            f'"{path}" is missing, damaged or not detector weights of format 1: make them with "decap train".'
        ) from None


def _shapes(tensors: dict[str, Tensor]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(tensor.shape) for name, tensor in tensors.items()}
