"""Textual entailment with a sequence classifier."""

from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from decap.core.errors import DecapError
from decap.models.device import Precision, encoder_precision
from decap.models.hub import locate
from decap.models.int8 import linear as int8
from decap.models.loading import loading

_BATCH = 16


class Entailment:
    def __init__(self, name: str, device: str = "cpu", precision: Precision = "float32") -> None:
        folder, revision = locate(name)
        precision = encoder_precision(precision, device)
        with loading(name):
            self.tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
            self.model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).to(device)
        labels = {label.lower(): i for i, label in self.model.config.id2label.items()}
        if "entailment" not in labels:
            raise DecapError(f'Model "{name}" has no "entailment" label: choose one trained on NLI.')
        if precision == "int8":
            int8.quantise(self.model.base_model)
        self.name, self.label, self.fingerprint = name, labels["entailment"], f"{name}@{revision[:12]} {precision}"

    @torch.inference_mode()
    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each (premise, hypothesis), the probability that the first implies the second."""
        order = sorted(range(len(pairs)), key=lambda i: len("".join(pairs[i])))
        chances: dict[int, float] = {}
        for at in range(0, len(order), _BATCH):
            batch = order[at : at + _BATCH]
            inputs = self.tokenizer([pairs[i] for i in batch], padding=True, return_tensors="pt").to(self.model.device)
            if (size := inputs.input_ids.shape[1]) > (limit := self.model.config.max_position_embeddings):
                raise DecapError(f"A text is too long for {self.name}: {size:,} tokens, and the limit is {limit:,}.")
            chances.update(zip(batch, self.model(**inputs).logits.softmax(-1)[:, self.label].tolist(), strict=True))
        return [chances[i] for i in range(len(pairs))]
