import timm
import torch

from leaf_mmplugin.models import NarrowTIMMBackbone

SETTINGS = dict(model_name="resnet18", layers=(1, 1, 1, 1), out_indices=(0, 1, 2, 3))


def test_it_drops_the_channels_that_pass_nothing_on(monkeypatch):
    torch.manual_seed(0)
    whole = timm.create_model(**SETTINGS, features_only=True, zero_init_last=False).eval()
    with torch.no_grad():
        for block in (whole.layer1[0], whole.layer2[0], whole.layer3[0]):
            idle = torch.randperm(block.bn1.num_features).chunk(8)
            block.bn1.weight[idle[0]] = 0
            block.bn1.bias[idle[1]] = -100
            block.conv2.weight[:, idle[2]] = 0
            block.conv1.weight[idle[3]], block.bn1.running_var[idle[3]] = 0, 0
    photo = torch.rand(1, 3, 64, 96)
    expected = whole(photo)
    monkeypatch.setattr(timm, "create_model", lambda *_, **__: whole)
    narrow = NarrowTIMMBackbone(**SETTINGS, pretrained=False).eval()
    assert narrow.timm_model.layer3[0].conv2.weight.shape == (256, 128, 3, 3)
    torch.testing.assert_close(narrow(photo), expected, atol=1e-5, rtol=1e-4)
