"""An int8 engine for scoring with FLAN-T5 on a CPU. It computes the reply's first token and no more."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from decap.models.engine import Decode
from decap.models.int8.linear import Int8Linear


def fits(config: Any) -> bool:
    return config.model_type == "t5" and config.is_gated_act and config.dense_act_fn == "gelu_new"


class FastT5:
    """Prompts are laid end to end, so no time goes on padding."""

    def __init__(self, model: Any) -> None:
        config = model.config
        attention = model.encoder.block[0].layer[0].SelfAttention
        # Retained weights are cloned, so that the float32 file is unmapped when `model` goes.
        attention.relative_attention_bias.weight.data = attention.relative_attention_bias.weight.detach().clone()
        self.embedding = model.encoder.embed_tokens.weight.detach().clone()
        self.start = model.decoder.embed_tokens.weight[config.decoder_start_token_id].detach().clone()
        self.encoder = [_EncoderBlock(block) for block in model.encoder.block]
        self.decoder = [_DecoderBlock(block) for block in model.decoder.block]
        self.encoder_norm = _Norm(model.encoder.final_layer_norm)
        self.decoder_norm = _Norm(model.decoder.final_layer_norm)
        self.head = model.lm_head.weight.detach() * (config.d_model**-0.5 if config.scale_decoder_outputs else 1)
        attention.q = attention.k = attention.v = attention.o = None
        self.position_bias = attention.compute_bias

    def decode(self, prompts: Sequence[list[int]], shared: Sequence[int], room: int) -> Decode:
        sizes = [len(prompt) for prompt in prompts]
        biases = [self.position_bias(size, size).contiguous() for size in sizes]
        x = self.embedding[torch.tensor([token for prompt in prompts for token in prompt])]
        for encode in self.encoder:
            x = encode(x, sizes, biases)
        encoded = self.encoder_norm(x).split(sizes)
        x = self.start.expand(len(prompts), -1)
        for decode in self.decoder:
            x = decode(x, encoded)
        yield self.decoder_norm(x) @ self.head.T


class _Norm:
    def __init__(self, norm: Any) -> None:
        self.weight, self.eps = norm.weight.detach().clone(), norm.variance_epsilon

    def __call__(self, x: Tensor) -> Tensor:
        return functional.rms_norm(x, self.weight.shape, self.weight, self.eps)


class _FeedForward:
    def __init__(self, layer: Any) -> None:
        dense = layer.DenseReluDense
        self.norm, self.up, self.down = (
            _Norm(layer.layer_norm),
            Int8Linear.of(dense.wi_0, dense.wi_1),
            Int8Linear.of(dense.wo),
        )

    def __call__(self, x: Tensor) -> Tensor:
        queue, value = self.up(self.norm(x)).chunk(2, -1)
        # The tanh form of GELU, written with a sigmoid, which is several times quicker on a CPU.
        activated = (queue * queue).mul_(0.0713548163).add_(1.5957691216).mul_(queue).sigmoid_().mul_(queue)
        return self.down(activated.mul_(value)).add_(x)


class _EncoderBlock:
    def __init__(self, block: Any) -> None:
        attention = block.layer[0].SelfAttention
        self.norm, self.heads = _Norm(block.layer[0].layer_norm), attention.n_heads
        self.qkv, self.out = Int8Linear.of(attention.q, attention.k, attention.v), Int8Linear.of(attention.o)
        self.feed_forward = _FeedForward(block.layer[1])

    def __call__(self, x: Tensor, sizes: list[int], biases: list[Tensor]) -> Tensor:
        read = []
        for qkv, bias in zip(self.qkv(self.norm(x)).split(sizes), biases, strict=True):
            q, k, v = qkv.view(1, len(qkv), 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            read.append(functional.scaled_dot_product_attention(q, k, v, bias, scale=1)[0].transpose(0, 1).flatten(1))
        return self.feed_forward(self.out(torch.cat(read)).add_(x))


class _DecoderBlock:
    """With one position, self-attention only passes its value on. Cross-attention applies the key and value
    matrices to that position instead of to every token of the prompt."""

    def __init__(self, block: Any) -> None:
        own, cross = block.layer[0].SelfAttention, block.layer[1].EncDecAttention
        self.own_norm, self.cross_norm = _Norm(block.layer[0].layer_norm), _Norm(block.layer[1].layer_norm)
        self.own_value, self.own_out = Int8Linear.of(own.v), Int8Linear.of(own.o)
        self.query, self.out = Int8Linear.of(cross.q), Int8Linear.of(cross.o)
        self.keys = cross.k.weight.detach().unflatten(0, (cross.n_heads, -1)).clone()
        self.values = cross.v.weight.detach().unflatten(0, (cross.n_heads, -1)).mT.contiguous()
        self.feed_forward = _FeedForward(block.layer[2])

    def __call__(self, x: Tensor, encoded: Sequence[Tensor]) -> Tensor:
        x = self.own_out(self.own_value(self.own_norm(x))).add_(x)
        queries = self.query(self.cross_norm(x)).unflatten(1, (len(self.keys), -1)).transpose(0, 1) @ self.keys
        read = torch.stack([(queries[:, i] @ tokens.T).softmax(-1) @ tokens for i, tokens in enumerate(encoded)], 1)
        return self.feed_forward(self.out((read @ self.values).transpose(0, 1).flatten(1)).add_(x))
