"""A Llama-shaped checkpoint as a GGUF file, so that llama.cpp runs the same weights as our engine."""

import json
from pathlib import Path
from typing import Any

import gguf
from torch import Tensor
from transformers import AutoTokenizer

from decap.models.llama.checkpoint import Checkpoint


def write(folder: Path, config: Any, path: Path, quantisation: str = "Q4_0") -> None:
    source, draft = Checkpoint(folder, config), path.with_suffix(".part")
    path.parent.mkdir(parents=True, exist_ok=True)
    out = gguf.GGUFWriter(draft, "llama")
    _describe(out, config)
    _add_vocabulary(out, folder, config)

    def add(name: str, weight: Tensor) -> None:
        kind = gguf.GGMLQuantizationType[quantisation if weight.dim() == 2 else "F32"]
        out.add_tensor(f"{name}.weight", gguf.quantize(weight.numpy(), kind), raw_dtype=kind)

    add("token_embd", source.embedding().float() * getattr(config, "embedding_multiplier", 1))
    heads, shared = config.num_attention_heads, config.num_key_value_heads
    channels = config.hidden_size // heads
    for number in range(config.num_hidden_layers):
        layer = source.layer(number)
        (q, k, v), (gate, up) = (
            layer["qkv"].split([n * channels for n in (heads, shared, shared)]),
            layer["up"].chunk(2),
        )
        named = {
            "attn_norm": layer["attention_norm"],
            "attn_q": _interleaved(q, heads),
            "attn_k": _interleaved(k, shared),
            "attn_v": v,
            "attn_output": layer["out"],
            "ffn_norm": layer["mlp_norm"],
            "ffn_gate": gate,
            "ffn_up": up,
            "ffn_down": layer["down"],
        }
        for name, weight in named.items():
            add(f"blk.{number}.{name}", weight)
    for name, weight in zip(("output_norm", "output"), source.top().values(), strict=True):
        add(name, weight)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
    draft.replace(path)


def _describe(out: gguf.GGUFWriter, config: Any) -> None:
    out.add_context_length(config.max_position_embeddings)
    out.add_embedding_length(config.hidden_size)
    out.add_block_count(config.num_hidden_layers)
    out.add_feed_forward_length(config.intermediate_size)
    out.add_head_count(config.num_attention_heads)
    out.add_head_count_kv(config.num_key_value_heads)
    out.add_layer_norm_rms_eps(config.rms_norm_eps)
    out.add_rope_freq_base(config.rope_parameters["rope_theta"])


def _add_vocabulary(out: gguf.GGUFWriter, folder: Path, config: Any) -> None:
    """Without the token types, llama.cpp would spell out the chat template's control tokens as text."""
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    texts = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    texts |= {token["id"]: token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("refact" if config.model_type == "granite" else "smollm")
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    out.add_token_types([gguf.TokenType["CONTROL" if n in special else "NORMAL"] for n in range(config.vocab_size)])
    out.add_chat_template(AutoTokenizer.from_pretrained(folder).chat_template)
    out.add_add_bos_token(False)
    out.add_token_list([texts.get(number, f"[{number}]") for number in range(config.vocab_size)])
    out.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
    out.add_eos_token_id(config.eos_token_id)


def _interleaved(weight: Tensor, heads: int) -> Tensor:
    """transformers rotates a head's two halves against each other, and llama.cpp its neighbouring channels."""
    return weight.unflatten(0, (heads, 2, -1)).transpose(1, 2).flatten(0, 2).contiguous()
