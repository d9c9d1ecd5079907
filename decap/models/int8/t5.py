"""An int8 engine for scoring with FLAN-T5 on a CPU. It computes the reply's first token and no more."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from decap.models.engine import Decode, Move
from decap.models.int8.linear import Int8Linear, trim_heap
from decap.models.int8.store import Weights, quantised


def fits(config: Any) -> bool:
    return config.model_type == "t5" and config.is_gated_act and config.dense_act_fn == "gelu_new"


def converted(model: Any) -> Weights:
    """A transformers model's weights under our own names, each a copy, so that its file can be unmapped."""
    config, first = model.config, model.encoder.block[0].layer[0].SelfAttention
    weights = {
        "embedding": model.encoder.embed_tokens.weight.clone(),
        "start": model.decoder.embed_tokens.weight[config.decoder_start_token_id].clone(),
        "positions": first.relative_attention_bias.weight.clone(),
        "encoder.norm": model.encoder.final_layer_norm.weight.clone(),
        "decoder.norm": model.decoder.final_layer_norm.weight.clone(),
        "head": model.lm_head.weight * (config.d_model**-0.5 if config.scale_decoder_outputs else 1),
    }
    for side in ("encoder", "decoder"):
        for number, block in enumerate(getattr(model, side).block):
            weights |= {f"{side}.{number}.{name}": weight for name, weight in _converted_block(block).items()}
            trim_heap()
    return weights


def _converted_block(block: Any) -> Weights:
    own, dense = block.layer[0].SelfAttention, block.layer[-1].DenseReluDense
    weights = {f"norm{number}": layer.layer_norm.weight.clone() for number, layer in enumerate(block.layer)}
    weights |= {"out": own.o.weight, "up": torch.cat([dense.wi_0.weight, dense.wi_1.weight]), "down": dense.wo.weight}
    if not block.is_decoder:
        return quantised(weights | {"qkv": torch.cat([own.q.weight, own.k.weight, own.v.weight])})
    cross = block.layer[1].EncDecAttention
    return quantised(weights | {"value": own.v.weight, "query": cross.q.weight, "cross": cross.o.weight}) | {
        "keys": cross.k.weight.unflatten(0, (cross.n_heads, -1)).clone(),
        "values": cross.v.weight.unflatten(0, (cross.n_heads, -1)).mT.contiguous(),
    }


class FastT5:
    """Prompts are laid end to end, so no time goes on padding. `weights` come from `converted`."""

    def __init__(self, weights: Weights, config: Any) -> None:
        self.config, self.whole = config, _Part(weights, "", config)
        self.encoder = [_Part(weights, f"encoder.{number}.", config) for number in range(config.num_layers)]
        self.decoder = [_Part(weights, f"decoder.{number}.", config) for number in range(config.num_decoder_layers)]

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        return Decode(self.whole.norm("decoder.norm", self._states(prompts)[-1]) @ self.whole.plain["head"].T)

    def advance(self, moves: Sequence[Move], quick: bool = False) -> None:
        raise TypeError("This engine only scores.")

    def inspect(self, prompts: Sequence[list[int]], shared: Sequence[int], layers: Sequence[int]) -> Tensor:
        states = self._states(prompts)
        return torch.stack([states[layer] for layer in layers], 1)

    def _states(self, prompts: Sequence[list[int]]) -> list[Tensor]:
        """The decoder's one position, before its first layer and after each."""
        sizes, whole = [len(prompt) for prompt in prompts], self.whole
        biases = [self._position_bias(size) for size in sizes]
        x = whole.plain["embedding"][torch.tensor([token for prompt in prompts for token in prompt])]
        for block in self.encoder:
            x = _feed_forward(block, "norm1", _attend(block, x, sizes, biases))
        encoded = whole.norm("encoder.norm", x).split(sizes)
        states = [whole.plain["start"].expand(len(prompts), -1)]
        for block in self.decoder:
            states.append(_feed_forward(block, "norm2", _attend_across(block, states[-1], encoded)))
        return states

    def _position_bias(self, size: int) -> Tensor:
        from transformers.models.t5.modeling_t5 import T5Attention

        buckets = T5Attention._relative_position_bucket(
            torch.arange(size) - torch.arange(size)[:, None],
            num_buckets=self.config.relative_attention_num_buckets,
            max_distance=self.config.relative_attention_max_distance,
        )
        return self.whole.plain["positions"][buckets].permute(2, 0, 1)[None].contiguous()


class _Part:
    """The weights of one block or, without a prefix, those outside any."""

    def __init__(self, weights: Weights, prefix: str, config: Any) -> None:
        own = {name.removeprefix(prefix): weight for name, weight in weights.items() if name.startswith(prefix)}
        own = {name: weight for name, weight in own.items() if prefix or name.count(".") < 2}
        self.linear = {name: Int8Linear(own[name], own[f"{name}.scales"]) for name in own if f"{name}.scales" in own}
        self.plain = {name: weight.clone() for name, weight in own.items() if name not in self.linear}
        self.heads, self.epsilon = config.num_heads, config.layer_norm_epsilon

    def norm(self, name: str, x: Tensor) -> Tensor:
        return functional.rms_norm(x, x.shape[-1:], self.plain[name], self.epsilon)


def _feed_forward(block: _Part, norm: str, x: Tensor) -> Tensor:
    gate, value = block.linear["up"](block.norm(norm, x)).chunk(2, -1)
    # The tanh form of GELU, written with a sigmoid, which is several times quicker on a CPU.
    activated = (gate * gate).mul_(0.0713548163).add_(1.5957691216).mul_(gate).sigmoid_().mul_(gate)
    return block.linear["down"](activated.mul_(value)).add_(x)


def _attend(block: _Part, x: Tensor, sizes: list[int], biases: list[Tensor]) -> Tensor:
    read = []
    for qkv, bias in zip(block.linear["qkv"](block.norm("norm0", x)).split(sizes), biases, strict=True):
        q, k, v = qkv.view(1, len(qkv), 3, block.heads, -1).permute(2, 0, 3, 1, 4)
        read.append(functional.scaled_dot_product_attention(q, k, v, bias, scale=1)[0].transpose(0, 1).flatten(1))
    return block.linear["out"](torch.cat(read)).add_(x)


def _attend_across(block: _Part, x: Tensor, encoded: Sequence[Tensor]) -> Tensor:
    """With one position, self-attention only passes its value on. Cross-attention applies the key and value
    matrices to that position instead of to every token of the prompt."""
    x = block.linear["out"](block.linear["value"](block.norm("norm0", x))).add_(x)
    queries = block.linear["query"](block.norm("norm1", x)).unflatten(1, (block.heads, -1)).transpose(0, 1)
    queries = queries @ block.plain["keys"]
    read = torch.stack([(queries[:, i] @ tokens.T).softmax(-1) @ tokens for i, tokens in enumerate(encoded)], 1)
    return block.linear["cross"]((read @ block.plain["values"]).transpose(0, 1).flatten(1)).add_(x)
