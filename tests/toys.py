"""Random networks of the `gpu` profile's architectures, small enough to run under an emulated card."""

from pathlib import Path

import torch
import transformers

from decap.models.hub import locate
from decap.models.profiles import PROFILES

GPU, TINY = PROFILES["gpu"], PROFILES["tiny"]
GRANITE = {
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 1,
    "intermediate_size": 64,
    "embedding_multiplier": 12,
    "residual_multiplier": 0.22,
    "tie_word_embeddings": True,
}
T5 = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2, "feed_forward_proj": "gated-gelu"}


def write(folder: Path) -> None:
    """Each in a folder named as the model is, so that from `folder` the profile finds it."""
    causal, seq2seq = transformers.AutoModelForCausalLM, transformers.AutoModelForSeq2SeqLM
    torch.manual_seed(0)
    for name, words_of, auto, kind, shape in (
        (GPU.writer, TINY.writer, causal, "granite", GRANITE | {"hidden_size": 32, "logits_scaling": 16}),
        (GPU.judge, TINY.writer, causal, "granite", GRANITE | {"hidden_size": 16, "logits_scaling": 8}),
        (GPU.answerer, TINY.answerer, seq2seq, "t5", T5 | {"decoder_start_token_id": 0}),
    ):
        tokenizer = transformers.AutoTokenizer.from_pretrained(locate(words_of)[0])
        config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **shape)
        auto.from_config(config).save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
