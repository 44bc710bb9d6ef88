from collections import Counter
from dataclasses import dataclass

import pytest
import torch
from mmengine.config import Config
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from torch import nn
from torch.overrides import TorchFunctionMode

from leaf_mmplugin.core.shipped import shipped_config
from leaf_mmplugin.models import ThelR547Head, ThelR547v1
from leaf_mmplugin.models.layers.branches import Crop2d
from leaf_mmplugin.models.stored import build_network

TABLE_4 = {
    "image input": 1,
    "convolution": 92,
    "group convolution": 2,
    "dilated convolution": 15,
    "transposed convolution": 59,
    "batch_norm": 157,
    "group_norm": 4,
    "instance_norm": 4,
    "max_pool2d": 4,
    "relu": 143,
    "silu": 23,
    "cat": 16,
    "add": 19,
    "mul": 2,
    "dropout": 3,
    "crop": 1,
    "softmax": 1,
    "cross_entropy": 1,
}


class Operations(TorchFunctionMode):
    """Counts every call on feature maps; what Table 4 does not name is counted too."""

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        output = function(*args, **(kwargs or {}))
        name = function.__name__
        if name == "conv2d":
            dilation, groups = args[5:7]
            kind = "group " if groups > 1 else "dilated " if max(dilation) > 1 else ""
            name = f"{kind}convolution"
        elif name == "conv_transpose2d":
            name = "transposed convolution"
        if isinstance(output, torch.Tensor) and output.ndim == 4 and output.is_floating_point():
            self.counts[name] += 1
        if name == "cross_entropy":  # PyTorch computes the softmax inside
            self.counts.update(["softmax", "cross_entropy"])
        return output


@dataclass
class Seen:
    name: str
    layer: nn.Module
    shape: tuple

    @property
    def matlab(self):
        """The feature map as height x width x channels, and the weights as MATLAB lists them."""
        first, second, height, width = self.layer.weight.shape
        return (*self.shape[2:], self.shape[1]), (height, width, second, first)


def paper_model(**backbone):
    model = Config.fromfile(shipped_config("canopy/thelr547v1.py")).model
    model.backbone.update(backbone)
    network = build_network(model, "segmenter")
    network.init_weights()
    return network


def labelled(labels):
    return [SegDataSample(gt_sem_seg=PixelData(data=one[None])) for one in labels]


@pytest.fixture(scope="module")
def trained_once():
    torch.manual_seed(0)
    model, seen, operations = paper_model(), [], Operations()
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.MaxPool2d):
            layer.register_forward_hook(
                lambda layer, _, output, name=name: seen.append(Seen(name, layer, output.shape))
            )
        if isinstance(layer, Crop2d):
            layer.register_forward_hook(lambda *_: operations.counts.update(["crop"]))
    model.backbone.register_forward_pre_hook(lambda *_: operations.counts.update(["image input"]))
    images, samples = torch.randn(1, 3, 240, 240), labelled(torch.randint(2, (1, 240, 240)))
    with operations:
        loss = model.loss(images, samples)["decode.loss_ce"]
    loss.backward()
    return model, seen, operations.counts


def test_a_forward_pass_runs_table_4(trained_once):
    counts = trained_once[2].copy()
    # "Same" padding and cropping belong to MATLAB's convolution layers.
    del counts["pad"], counts["__getitem__"]
    # The loss resizes 240 to 240, and takes each pixel as a row.
    assert counts.pop("interpolate") == counts.pop("permute") == 1
    assert counts == TABLE_4
    assert sum(TABLE_4.values()) == 547


def test_it_has_the_papers_parameters_and_each_gets_a_gradient(trained_once):
    parameters = dict(trained_once[0].named_parameters())
    assert sum(one.numel() for one in parameters.values()) == pytest.approx(5.4e6, rel=0.02)
    assert [name for name, one in parameters.items() if not one.grad.abs().max() > 0] == []


def test_it_has_the_shapes_of_section_4_2_2(trained_once):
    def shapes(stage, wanted):
        return [one.matlab for one in trained_once[1] if stage in one.name and wanted(one.layer)]

    def standard(layer):
        return type(layer) is nn.Conv2d and layer.dilation == (1, 1)

    dilated = shapes("middle", lambda layer: type(layer) is nn.Conv2d and not standard(layer))
    transposed = shapes("", lambda layer: type(layer) is nn.ConvTranspose2d)
    assert shapes("", standard)[0] == ((240, 240, 64), (3, 3, 3, 64))
    assert ((30, 15, 64), (3, 3, 32, 64)) in shapes("shallow", standard)
    assert ((15, 30, 64), (2, 3, 32, 64)) in shapes("shallow", standard)
    assert dilated[0] == ((240, 240, 16), (3, 3, 64, 16))
    assert ((15, 15, 64), (3, 2, 64, 64)) in dilated
    assert dilated[-1] == ((2, 2, 32), (3, 2, 32, 32))
    assert transposed[0][1] == (2, 2, 64, 192)
    assert ((8, 8, 64), (3, 3, 64, 128)) in shapes("deep", lambda one: not standard(one))
    assert transposed[-1] == ((240, 240, 32), (3, 3, 32, 64))
    assert shapes("decode_head", standard)[0] == ((240, 240, 64), (3, 3, 152, 64))
    assert shapes("decode_head", standard)[-1] == ((240, 240, 2), (3, 3, 16, 2))


def test_the_first_transposed_layer_gives_two_by_two():
    backbone, shapes = ThelR547v1().eval(), []
    backbone.middle[-1][-1].register_forward_hook(lambda *call: shapes.append(call[2].shape))
    backbone(torch.zeros(1, 3, 240, 240))
    assert shapes == [(1, 64, 2, 2)]


@pytest.mark.parametrize(
    ("stage", "kernels", "dilations", "strides", "pools"),
    [
        ("shallow", "33 13 31 23", "11 22", "11 12 21 22", {3}),
        ("middle", "33 13 22 32 23", "11 22 33", "11 21 12 22", {5}),
        ("deep", "33 22 31 23", "11", "11 22 55 15 51 12 21 33", set()),
        ("decode_head", "33", "11", "11", set()),
    ],
)
def test_each_depth_uses_table_5(trained_once, stage, kernels, dilations, strides, pools):
    layers = [one.layer for one in trained_once[1] if stage in one.name]
    convolutions = [layer for layer in layers if not isinstance(layer, nn.MaxPool2d)]
    for field, listed in dict(kernel_size=kernels, dilation=dilations, stride=strides).items():
        used = {"{}{}".format(*getattr(layer, field)) for layer in convolutions}
        assert used == set(listed.split())
    assert {layer.kernel_size for layer in layers if layer not in convolutions} == pools


@pytest.mark.parametrize("size", [(17, 23), (97, 130), (255, 65)])
def test_it_takes_any_size_one_channel_and_any_class_count(size):
    backbone, head = ThelR547v1(in_channels=1).eval(), ThelR547Head(num_classes=5).eval()
    with torch.no_grad():
        features = backbone(torch.randn(1, 1, *size))
        assert tuple(level.shape[1] for level in features) == backbone.out_channels
        assert head(features).shape == (1, 5, *size)


def test_modules_are_added_and_dropped_by_config():
    def size(**levels):
        backbone = ThelR547v1(levels=levels).eval()
        assert backbone(torch.zeros(1, 3, 48, 48))[2].shape == (1, 152, 48, 48)
        return sum(one.numel() for one in backbone.parameters())

    assert size(middle_16=[]) < size() < size(shallow_2=["asymmetric", "gate"])
    with pytest.raises(ValueError, match="choose among"):
        size(middle_16=["dilatd"])


def test_it_trains_under_a_stock_head():
    head = dict(type="FCNHead", in_channels=128, in_index=1, channels=16, num_classes=3)
    config = dict(type="EncoderDecoder", backbone=dict(type="ThelR547v1"), decode_head=head)
    model = build_network(config, "segmenter")
    losses = model.loss(torch.randn(2, 3, 64, 64), labelled(torch.randint(3, (2, 64, 64))))
    losses["decode.loss_ce"].backward()
    assert model.backbone.stem.conv.weight.grad.abs().max() > 0


def test_training_recovers_when_the_last_relu_has_silenced_both_classes():
    torch.manual_seed(0)
    head = ThelR547Head(4, num_classes=2, loss_decode=dict(type="mmseg.CrossEntropyLoss"))
    labels = torch.randint(2, (2, 12, 12))
    features = [labels[:, None].expand(-1, 4, -1, -1).float()]
    nn.init.constant_(head.conv_seg.bias, -4)
    assert head(features).max() == 0
    optimizer = torch.optim.Adam(head.parameters(), lr=0.01)
    for _ in range(40):
        optimizer.zero_grad()
        head.loss(features, labelled(labels), None)["loss_ce"].backward()
        optimizer.step()
    assert (head(features).argmax(dim=1) == labels).float().mean() > 0.99
