"""The frozen part of each adapted layer in int8, forwards and backwards, which is most of a training step."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from decap.detector.network import Adapter
from decap.models.device import encoder_precision
from decap.models.int8 import linear as int8


def quicken(layers: nn.Module) -> None:
    if encoder_precision("auto") != "int8":
        return
    for module in layers.modules():
        if isinstance(module, Adapter):
            back = int8.Int8Linear(*int8.rounded(module.base.weight.T.contiguous()))
            module.frozen = partial(_Frozen.apply, int8.Int8Linear.of(module.base), back)


class _Frozen(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, forth: nn.Module, back: nn.Module, x: Tensor) -> Tensor:
        context.back = back
        return forth(x).detach()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, context.back(gradients[0])
