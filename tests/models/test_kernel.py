"""Our matrix product against the same arithmetic in wide numbers."""

import os
import subprocess
import sys

import pytest
import torch

from decap.models.int8 import kernel, linear, simd

pytestmark = pytest.mark.skipif(not kernel.suits_int4(64), reason="needs AVX2")


def expected(x, weight, scales):
    rows = linear._rotated(x).double()
    step = rows.abs().amax(-1, keepdim=True).clamp_min(1e-12) / kernel.LEVELS
    return ((rows / step).round() @ weight.double().T * step * scales).float()


def product_of(weight, scales):
    return kernel.Product(kernel.packed(weight, scales))


def agrees(x, weight):
    """A number may round the other way. An overflow would move a result by several times its usual size."""
    weight, scales = linear.rounded(weight)
    found, right = product_of(weight, scales)(x), expected(x, weight, scales)
    return found.shape == right.shape and bool(((found - right).abs() <= 0.02 * right.std(-1, keepdim=True)).all())


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 50, 400])
@pytest.mark.parametrize(("width", "outputs"), [(512, 16), (576, 37), (2048, 130)])
def test_every_shape_of_tile(rows, width, outputs):
    torch.manual_seed(rows)
    assert agrees(torch.randn(rows, width), torch.randn(outputs, width))


@pytest.mark.parametrize("width", [512, 768, 2048])
def test_a_huge_channel_that_meets_a_huge_weight_does_not_overflow(width):
    torch.manual_seed(0)
    x, weight = torch.randn(8, width), torch.randn(64, width)
    x[:, 70] = 3000
    weight[:, 70] *= 1000
    assert agrees(x, weight)


@pytest.mark.parametrize("width", [512, 960, 3072])
def test_inputs_and_weights_that_are_all_of_one_sign_do_not_overflow(width):
    torch.manual_seed(0)
    assert agrees(torch.rand(8, width) + 1, torch.rand(64, width) + 1)


@pytest.mark.skipif(not simd.VNNI, reason="needs VNNI")
def test_with_vnni_inputs_keep_all_eight_bits():
    torch.manual_seed(0)
    x, (weight, scales) = torch.randn(50, 2048), linear.rounded(torch.randn(64, 2048))
    exact = linear._rotated(x) @ (weight * scales[:, None]).T
    assert (product_of(weight, scales)(x) - exact).std() < 0.01 * exact.std()


def test_rows_of_zeros_no_rows_and_inputs_that_are_not_contiguous():
    torch.manual_seed(0)
    weight = torch.randn(32, 512)
    product = product_of(*linear.rounded(weight))
    assert not product(torch.zeros(2, 512)).any()
    assert product(torch.zeros(0, 512)).shape == (0, 32)
    assert agrees(torch.randn(512, 3, 2).permute(2, 1, 0), weight)


def test_a_row_of_another_width_is_refused():
    with pytest.raises(ValueError, match="rows of 512"):
        product_of(*linear.rounded(torch.randn(16, 512)))(torch.zeros(1, 64))


def in_int4(weight):
    """The product, and the weights that it stands for."""
    levels, scales, blocks = linear.rounded_int4(*linear.rounded(weight))
    product = kernel.Product(kernel.packed_int4(levels, scales, blocks))
    return product, levels * blocks.repeat_interleave(64, 1), scales


@pytest.mark.parametrize("rows", [1, 2, 5, 6, 7, 12, 50])
@pytest.mark.parametrize(("width", "outputs"), [(64, 32), (576, 64), (2048, 160)])
def test_4_bit_weights_in_every_shape_of_tile(rows, width, outputs):
    torch.manual_seed(rows)
    x, (product, weight, scales) = torch.randn(rows, width), in_int4(torch.randn(outputs, width))
    right = expected(x, weight, scales)
    assert ((product(x) - right).abs() <= 0.02 * right.std()).all()


def test_4_bit_weights_do_not_overflow_when_every_number_is_at_its_largest():
    x, weight = torch.zeros(2, 8192), torch.zeros(32, 8192)
    x[:, ::64], weight[:, ::64] = 1, 1
    product, weight, scales = in_int4(weight)
    assert torch.allclose(product(x), expected(x, weight, scales), rtol=1e-4)


def test_4_bit_weights_are_within_a_tenth_of_the_originals_whatever_their_blocks_sizes():
    torch.manual_seed(0)
    weight = torch.randn(160, 1024) * torch.tensor([0, 0.2, 1, 3]).repeat_interleave(256)
    levels, scales, blocks = linear.rounded_int4(*linear.rounded(weight))
    assert (levels.min(), levels.max()) == (-8, 7)
    error = levels * blocks.repeat_interleave(64, 1) * scales[:, None] - linear._rotated(weight)
    assert error.norm() < 0.1 * weight.norm()


def test_one_thread_gives_the_bits_that_several_give(monkeypatch):
    torch.manual_seed(0)
    x, product = torch.randn(9, 512), product_of(*linear.rounded(torch.randn(100, 512)))
    found = []
    for threads in (1, 2, 5):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        found.append(product(x))
    assert torch.equal(found[0], found[1]) and torch.equal(found[0], found[2])


def test_a_number_that_is_not_finite_spoils_its_own_row_alone():
    (x := torch.ones(3, 512))[1, 70] = torch.nan
    found = product_of(*linear.rounded(torch.randn(32, 512)))(x)
    assert found[1].isnan().all() and found[[0, 2]].isfinite().all()


@pytest.mark.parametrize("features", ["+avx2", "+avx2,+avxvnni"])
def test_narrower_processors_pass_the_same_tests(features):
    if not simd.VNNI or not set(features.split(",")) <= set(simd._FEATURES):
        pytest.skip("this processor has no narrower instructions to try")
    command = [sys.executable, "-m", "pytest", __file__, "-q", "-k", "not narrower", "-p", "no:cacheprovider"]
    narrowed = os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": features}
    done = subprocess.run(command, env=narrowed, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
