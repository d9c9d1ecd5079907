"""Our attention against torch's, which is also what runs where ours cannot."""

import pytest
import torch

from decap.models.int8 import native
from decap.models.int8.attention import Attention, Cache, Token


@pytest.fixture(params=[("avx2", native.AVX2), ("avx512_vnni", native.VNNI)], ids=lambda param: param[0])
def processor(request):
    if not (torch.cpu.get_capabilities().get(request.param[0]) and native.processor()):
        pytest.skip(f"needs {request.param[0]} and GNU's OpenMP")
    return request.param[1]


def read(processor, group, channels, turns=True, size=1):
    """One text, and another that shares its first 20 tokens, in one pass through the second of two layers."""
    torch.manual_seed(0)
    first = Cache([torch.empty(2, 3, 40, 2, channels).half()])
    second = Cache([*first.first(20), torch.empty(2, 3, 9, 2, channels).half()])
    tokens = [Token(0, first, at) for at in range(33)] + [Token(0, second, at) for at in range(20, 26)]
    attention = Attention(tokens, torch.rand(len(tokens), 2, channels))
    attention.processor = processor
    return attention(1, size * torch.randn(len(tokens), 3 * (group + 2) * channels), turns)


@pytest.mark.parametrize(("group", "channels"), [(1, 64), (3, 64), (4, 64), (4, 128), (8, 48)])
@pytest.mark.parametrize("turns", [True, False])
def test_it_reads_what_torch_reads(processor, group, channels, turns):
    assert torch.allclose(read(processor, group, channels, turns), read(None, group, channels, turns), atol=2e-3)


def test_scores_far_apart_do_not_overflow(processor):
    assert torch.allclose(read(processor, 4, 64, size=30), read(None, 4, 64, size=30), atol=0.3)
