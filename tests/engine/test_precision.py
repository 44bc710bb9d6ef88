import copy

import pytest
import torch
from torch import nn

from leaf_mmplugin.engine.precision import use_channels_last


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
