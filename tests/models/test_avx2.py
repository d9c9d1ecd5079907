"""Our matrix product against the same arithmetic in wide numbers."""

import pytest
import torch

from decap.models.int8 import avx2, linear

pytestmark = pytest.mark.skipif(
    not (torch.cpu.get_capabilities().get("avx2") and avx2._parallel()), reason="needs AVX2 and GNU's OpenMP"
)


def expected(x, weight, scales):
    rows = linear._rotated(x).double()
    step = rows.abs().amax(-1, keepdim=True).clamp_min(1e-12) / 63
    return ((rows / step).round() @ weight.double().T * step * scales).float()


def agrees(x, weight):
    """A number may round the other way. An overflow would move a result by several times its usual size."""
    weight, scales = linear.rounded(weight)
    found, right = avx2.Product(weight, scales)(x), expected(x, weight, scales)
    return found.shape == right.shape and bool(((found - right).abs() <= 0.02 * right.std(-1, keepdim=True)).all())


@pytest.mark.parametrize("rows", [1, 2, 3, 4, 5, 6, 7, 50, 400])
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


def test_rows_of_zeros_no_rows_and_inputs_that_are_not_contiguous():
    torch.manual_seed(0)
    weight = torch.randn(32, 512)
    product = avx2.Product(*linear.rounded(weight))
    assert not product(torch.zeros(2, 512)).any()
    assert product(torch.zeros(0, 512)).shape == (0, 32)
    assert agrees(torch.randn(512, 3, 2).permute(2, 1, 0), weight)


def test_a_row_of_another_width_is_refused():
    with pytest.raises(ValueError, match="rows of 512"):
        avx2.Product(*linear.rounded(torch.randn(16, 512)))(torch.zeros(1, 64))
