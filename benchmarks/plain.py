"""The yardstick: transformers as its documentation uses it, in float32 and one item at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from decap.core.question import sentence_spans
from decap.models.hub import locate
from decap.models.loading import _original
from decap.models.protocols import Decoding, Request, Written
from decap.pipeline.models import Models


class PlainModel:
    """Borrows only the tokenisation from the tuned path, so that both read the same prompts."""

    def __init__(self, text: Any, device: str) -> None:
        self.text, self.fingerprint, self.unreadable = text, f"plain {text.name}", text.unreadable
        self.model = _original(locate(text.name)[0], text.config, "float32").to(device)

    def score(self, prompts: Sequence[str], replies: Sequence[Sequence[str]]) -> list[list[float]]:
        scores = []
        for prompt, options in zip(prompts, replies, strict=True):
            logits = self._generate(Request(prompt), 1).logits[0][0].log_softmax(-1)
            scores.append([float(logits[self.text.first_tokens(option)].logsumexp(0)) for option in options])
        return scores

    def write(self, requests: Sequence[Request], decoding: Decoding) -> Iterator[tuple[int, Written]]:
        for i, request in enumerate(requests):
            out = self._generate(request, decoding.max_tokens)
            reply = self.text.tokenizer.decode(out.sequences[0, -len(out.logits) :], skip_special_tokens=True)
            text = (request.start + reply).strip()
            if decoding.sentences and len(spans := sentence_spans(text)) > decoding.sentences:
                yield i, Written(text[: spans[decoding.sentences - 1][1]])
            else:
                yield i, Written(text, cut_off=len(out.logits) == decoding.max_tokens)

    def _generate(self, request: Request, tokens: int) -> Any:
        ids = torch.tensor([self.text.encode(request)], device=self.model.device)
        return self.model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=tokens,
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )


class PlainModels(Models):
    """It takes over the tuned models, and drops their engines, which would not fit in memory beside it."""

    def __init__(self, tuned: Models) -> None:
        super().__init__(tuned.profile)
        self._made |= {"embedder": tuned.embedder, "detector": tuned.detector}
        self._texts = {model.name: model for model in (tuned.answerer, tuned.drafter)}
        for model in self._texts.values():
            model.engine = None

    def _load_language_model(self, name: str) -> Any:
        return PlainModel(self._texts[name], self.device)
