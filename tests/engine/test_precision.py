import copy

import pytest
import torch
from torch import nn

from leaf_mmplugin.engine.hooks.speed import clamp_in_place, use_channels_last


@pytest.mark.parametrize(("channels", "groups"), [(24, 1), (96, 96), (32, 1)])
def test_dilated_convolutions_get_right_gradients_in_mixed_precision(channels, groups):
    torch.manual_seed(0)
    layer = nn.Conv2d(channels, channels, 3, padding=2, dilation=2, groups=groups)
    exact = copy.deepcopy(layer).double()
    features, gradient = torch.randn(2, 2, channels, 32, 32)
    exact(features.double()).backward(gradient.double())

    use_channels_last(layer)
    with torch.autocast("cpu", torch.bfloat16):
        output = layer(features.to(torch.bfloat16, memory_format=torch.channels_last))
    output.backward(gradient.to(output.dtype, memory_format=torch.channels_last))
    assert (layer.weight.grad - exact.weight.grad).norm() < 0.02 * exact.weight.grad.norm()


@pytest.mark.parametrize(
    ("size", "settings"),
    [
        ((12, 18), dict(dilation=2, padding=2)),
        ((12, 18), dict(dilation=3, padding=3, bias=False)),
        ((11, 18), dict(dilation=2, padding=2)),
        ((12, 18), dict(dilation=2, padding=2, stride=2)),
        ((12, 18), dict(dilation=2, padding=2, padding_mode="reflect")),
        ((12, 18), dict(dilation=2, padding=0)),
    ],
)
def test_dilated_depthwise_convolutions_stay_pytorchs(size, settings):
    torch.manual_seed(0)
    layer = nn.Conv2d(5, 5, 3, groups=5, **settings)
    stock, features = copy.deepcopy(layer), torch.randn(2, 5, *size, requires_grad=True)
    use_channels_last(layer)

    def output_and_gradients(layer):
        output = layer(features)
        return output, *torch.autograd.grad(output.sin().sum(), [features, *layer.parameters()])

    found, expected = output_and_gradients(layer), output_and_gradients(stock)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_clamping_in_place_gives_pytorchs_values_and_gradients():
    torch.manual_seed(0)
    stock = nn.Sequential(nn.Conv2d(3, 8, 1), nn.ReLU6(inplace=True), nn.Conv2d(8, 2, 1))
    ours, features = copy.deepcopy(stock), 10 * torch.randn(2, 3, 9, 9)
    clamp_in_place(ours)
    assert "Clamp" in type(ours[:2](features).grad_fn).__name__
    torch.testing.assert_close(ours(features), stock(features), atol=0, rtol=0)
    found, expected = (
        torch.autograd.grad(one(features).sin().sum(), [*one.parameters()]) for one in (ours, stock)
    )
    torch.testing.assert_close(found, expected, atol=0, rtol=0)
