"""Any model predicts as its own `predict` does, in both runtimes."""

import leaf_mmplugin.register  # noqa: F401  (MMSeg does not import without it)

# isort: split
import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmseg.models import EncoderDecoder, FCNHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch.nn.functional import interpolate

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import LeafError
from leaf_mmplugin.core.shipped import shipped_config
from leaf_mmplugin.deploy.loading import load_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import Model, Postprocess, Stage, write_model
from leaf_mmplugin.models.graphs import SegmenterGraph
from leaf_mmplugin.models.stored import build_network, save_weights, without_starting_weights
from leaf_mmplugin.sample.scenes import draw_scene
from leaf_mmplugin.training.zoo import adapted_model, find_config, try_a_step


@MODELS.register_module(force=True)
class TupleHead(FCNHead):
    def forward(self, inputs):
        return super().forward(inputs), inputs[0]

    def predict_by_feat(self, outputs, metas):
        return -super().predict_by_feat(outputs[0], metas)


@MODELS.register_module(force=True)
class BranchingHead(FCNHead):
    """A trace, which is made on a black picture, misses one of its paths."""

    def predict(self, inputs, metas, test_cfg):
        logits = super().predict(inputs, metas, test_cfg)
        return logits if inputs[0][..., 7:-7, 7:-7].std(dim=(2, 3)).max() < 1e-3 else -logits


@MODELS.register_module(force=True)
class SecondThoughts(EncoderDecoder):
    def predict(self, inputs, data_samples=None):
        samples = super().predict(inputs, data_samples)
        for sample in samples:
            sample.pred_sem_seg.data = sample.seg_logits.data.argmin(dim=0, keepdim=True)
        return samples


def tiny(segmentor="EncoderDecoder", head="FCNHead", **test_cfg):
    return dict(
        type=segmentor,
        data_preprocessor=dict(
            type="SegDataPreProcessor", mean=[120] * 3, std=[60] * 3, bgr_to_rgb=True
        ),
        backbone=dict(
            type="ResNet", depth=18, num_stages=1, strides=[1], dilations=[1], out_indices=[0]
        ),
        decode_head=dict(type=head, in_channels=64, channels=8, num_classes=3),
        test_cfg=dict(mode="whole") | test_cfg,
    )


def stored(config, folder, resize):
    torch.manual_seed(0)
    network = build_network(config, "segmenter").eval()
    steps = [dict(type="Resize", **resize)]
    stage = Stage(
        config,
        folder / "segmenter.safetensors",
        (64, 64),
        None,
        0,
        Postprocess(False, False),
        steps,
    )
    save_weights(network, stage.weights)
    write_model(folder, Model(["background", "a", "b"], "species", {"segmenter": stage}))
    return network


def own_prediction(network, rgb, resize):
    from mmseg.datasets.transforms import PackSegInputs, Resize

    loaded = dict(img=rgb[..., ::-1].copy(), ori_shape=rgb.shape[:2])
    packed = PackSegInputs()(Resize(**resize)(loaded))
    with torch.no_grad():
        (sample,) = network.test_step({key: [value] for key, value in packed.items()})
    return sample.pred_sem_seg.data[0].numpy()


@pytest.mark.parametrize(
    "config",
    [
        tiny(head="TupleHead"),
        tiny(segmentor="SecondThoughts"),
        tiny(mode="slide", crop_size=[32, 32], stride=[24, 24]),
    ],
    ids=["tuples", "own_predict", "slide"],
)
@pytest.mark.parametrize("runtime", ["pytorch", "openvino"])
def test_predict_follows_the_models_own(config, runtime, tmp_path):
    resize = dict(scale=(96, 72), keep_ratio=True)
    network, pipeline = stored(config, tmp_path, resize), load_pipeline(tmp_path, runtime=runtime)
    for size in [(96, 72), (48, 96)]:  # at the input's scale, where a choice needs no enlarging
        rgb = draw_scene(1, size).rgb
        agreement = np.mean(pipeline([Photo(rgb)])[0].mask == own_prediction(network, rgb, resize))
        assert agreement > (0.9999 if runtime == "pytorch" else 0.97)  # OpenVINO may use 16 bits


@pytest.mark.parametrize(
    "resize",
    [
        dict(scale=(2048, 60), keep_ratio=True),
        dict(scale=(50, 70)),
        dict(scale_factor=0.37, keep_ratio=True, interpolation="area"),
    ],
)
def test_predict_resizes_as_mmseg_does(resize, tmp_path):
    network, rgb = stored(tiny(), tmp_path, resize), draw_scene(1, (191, 257)).rgb
    (found,) = load_pipeline(tmp_path, runtime="pytorch")([Photo(rgb)])
    assert len(np.unique(found.mask)) > 1
    assert np.mean(found.mask == own_prediction(network, rgb, resize)) > 0.9999


def test_a_head_that_a_trace_gets_wrong_runs_in_pytorch(tmp_path, capsys):
    resize, rgb = dict(scale=(64, 64)), draw_scene(1, (64, 64)).rgb
    network = stored(tiny(head="BranchingHead"), tmp_path, resize)
    (found,) = load_pipeline(tmp_path, device="cpu")([Photo(rgb)])
    assert "runs in PyTorch" in capsys.readouterr().err
    assert (found.mask == own_prediction(network, rgb, resize)).all()
    with pytest.raises(LeafError, match="--runtime pytorch"):
        load_pipeline(tmp_path, runtime="openvino")([Photo(rgb)])


def own_logits(network, pixels):
    bgr = pixels[0].permute(2, 0, 1).flip(0)
    sample = SegDataSample(metainfo=dict(ori_shape=(64, 96), img_shape=(64, 96)))
    return network.test_step(dict(inputs=[bgr], data_samples=[sample]))[0].seg_logits.data


@pytest.mark.parametrize(
    "config",
    [
        "leaf/deeplabv3plus_dense_sp",
        "fit/fast_segmenter",
        "canopy/thelr547v1",
        "zoo/pspnet_mobilenetv2",
        "zoo/lraspp_mobilenetv3",
    ],
)
def test_the_fast_path_equals_predict(config):
    model = adapted_model(Config.fromfile(shipped_config(f"{config}.py")), 3)
    network = build_network(without_starting_weights(model), "segmenter").eval()
    graph, pixels = SegmenterGraph(network), torch.tensor(draw_scene(0, (96, 64)).rgb)[None]
    assert graph.is_plain
    with torch.no_grad():
        fast = interpolate(graph(pixels), (64, 96), mode="bilinear")[0]
        torch.testing.assert_close(fast, own_logits(network, pixels), atol=1e-4, rtol=1e-4)


def test_mask2former_trains_and_gives_log_probabilities():
    model = adapted_model(Config.fromfile(find_config("mask2former_r50_8xb2-90k")), 3)
    assert model.decode_head.loss_cls.class_weight == [1, 1, 1, 0.1]
    model.backbone.depth, model.decode_head.in_channels = 18, [64, 128, 256, 512]
    model.decode_head.pixel_decoder.encoder.num_layers = 1
    model.decode_head.transformer_decoder.num_layers = 1
    model = without_starting_weights(model)
    try_a_step(model, (96, 64))
    network, pixels = (
        build_network(model, "segmenter").eval(),
        torch.tensor(draw_scene(0, (96, 64)).rgb)[None],
    )
    with torch.no_grad():
        found = SegmenterGraph(network)(pixels)[0].exp()
        torch.testing.assert_close(found, own_logits(network, pixels), atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    "name", ["vit_tiny_patch16_224", "swin_tiny_patch4_window7_224", "convnext_atto"]
)
def test_a_backbone_needs_only_its_name(name, drawn_data):
    options = {"model.backbone.model_name": name, "model.backbone.pretrained": False}
    model = apis.load_config("leaf/deeplabv3plus_dense_sp.py", drawn_data, options).model
    network = try_a_step(without_starting_weights(model), (100, 72))
    assert sum(one.numel() for one in network.parameters()) > 1e6
