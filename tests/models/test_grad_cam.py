import numpy as np
import torch
from torch.nn.functional import conv2d

from leaf_mmplugin.models.grad_cam import look_inside
from leaf_mmplugin.models.graphs import SegmenterGraph
from leaf_mmplugin.models.stored import build_network


def test_grad_cam_at_the_last_layer_follows_equations_9_and_10():
    torch.manual_seed(0)
    head = dict(type="FCNHead", in_channels=128, in_index=1, channels=8, num_classes=2)
    config = dict(type="EncoderDecoder", backbone=dict(type="ThelR547v1"), decode_head=head)
    graph = SegmenterGraph(build_network(config, "segmenter")).eval()
    canvas = np.random.default_rng(0).integers(0, 255, (64, 96, 3), np.uint8)
    depths = look_inside(graph, canvas, [0, 1])
    assert {name: maps.shape for name, (maps, _) in depths.items()} == dict(
        shallow=(96, 8, 12), middle=(128, 4, 6), deep=(152, 64, 96), classification=(8, 4, 6)
    )

    maps, cams = depths["classification"]
    weight, bias = (one.detach() for one in graph.model.decode_head.conv_seg.parameters())
    plant = conv2d(torch.tensor(maps)[None], weight, bias).softmax(dim=1)[0, 1].numpy()
    weights = np.mean(plant * (1 - plant)) * (weight[1] - weight[0]).flatten().numpy()
    signed = np.tensordot(weights, maps, axes=1)
    assert np.abs(signed).max() > 1e-5
    np.testing.assert_allclose(cams, np.maximum([-signed, signed], 0), rtol=1e-3, atol=1e-8)
