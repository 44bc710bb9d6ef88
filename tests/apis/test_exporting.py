"""The export is used as another program would: with ONNX Runtime and export.json alone."""

import json

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from torch import nn

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import LeafError
from leaf_mmplugin.deploy.adaptive_pooling import FixedPooling
from leaf_mmplugin.deploy.loading import converted
from leaf_mmplugin.deploy.onnx import OnnxNetwork
from leaf_mmplugin.formats.model_folder import Model, Stage, read_model, write_model
from leaf_mmplugin.inference.runtimes.openvino import OpenVinoNetwork
from leaf_mmplugin.models.stored import build_network, save_weights, without_starting_weights
from leaf_mmplugin.sample.scenes import draw_scene


def run(folder, stage, piece):
    """The output for a piece of a photo, whether it was transposed, and its scale."""
    rules = stage["input"]
    width, height = rules["width"], rules["height"]
    transposed = (piece.shape[1] - len(piece)) * (width - height) < 0
    piece = piece.swapaxes(0, 1) if transposed else piece
    scale = min(width / piece.shape[1], height / len(piece))
    scaled = cv2.resize(piece, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    batch = np.full((1, height, width, 3), rules["padding"], np.uint8)
    batch[0, : len(scaled), : scaled.shape[1]] = scaled
    return OnnxNetwork(folder / stage["file"])(batch)[0], transposed, scale


def leaf_mask(folder, photo):
    stored, mask = json.loads((folder / "export.json").read_text()), np.zeros(photo.shape[:2], bool)
    first, second = stored["detector"], stored["segmenter"]
    found, transposed, scale = run(folder, first, photo)
    boxes = (found[:, [1, 0, 3, 2]] if transposed else found[:, :4]) / scale
    boxes[:, 2:] -= boxes[:, :2]
    limits = first["output"]["threshold"], first["output"]["nms_iou"]
    for x, y, w, h in boxes[list(cv2.dnn.NMSBoxes(boxes.tolist(), found[:, 4].tolist(), *limits))]:
        rim = second["input"]["box_margin"] * np.sqrt(w * h)
        window = tuple(slice(max(0, int(a - rim)), int(a + n + rim)) for a, n in ((y, h), (x, w)))
        logits, transposed, scale = run(folder, second, photo[window])
        size = np.divide((second["input"]["width"], second["input"]["height"]), scale)
        logits = cv2.resize(logits.transpose(1, 2, 0), np.ceil(size).astype(int).tolist())
        rows, columns = mask[window].shape
        logits = (logits.swapaxes(0, 1) if transposed else logits)[:rows, :columns]
        mask[window] |= softmax(logits, axis=2)[..., 0] < 0.5
    return mask


def test_the_stated_steps_give_the_masks_of_predict(leafseg, tmp_path):
    assert leafseg("export", "starter", "--out", tmp_path)[0] == 0
    model = apis.LeafInferencer("starter")
    for size in ((640, 480), (480, 640)):
        scene = draw_scene(3, size, leaves=2)
        photo = np.where(scene.mask[..., None], scene.rgb, np.uint8(240))
        theirs, ours = leaf_mask(tmp_path, photo), model(photo).mask > 0
        assert (theirs & ours).sum() / (theirs | ours).sum() > 0.95
    assert leafseg("export", "starter", "--out", tmp_path)[0] == 2


@pytest.fixture
def stored(drawn_cover, tmp_path):
    def store(config):
        cfg = apis.load_config(config, drawn_cover)
        config = without_starting_weights(cfg.model)
        stage = Stage(config, tmp_path / "model/segmenter.safetensors", (120, 88))
        save_weights(build_network(config, "segmenter"), stage.weights)
        write_model(stage.weights.parent, Model(["soil", "plant"], "cover", {"segmenter": stage}))
        return stage.weights.parent

    return store


@pytest.mark.parametrize("config", ["canopy/thelr547v1.py", "leaf/deeplabv3plus_dense_sp.py"])
def test_the_papers_networks_export(stored, config, tmp_path):
    apis.export(stored(config), out=tmp_path / "out")
    logits = OnnxNetwork(tmp_path / "out/segmenter.onnx")(np.zeros((2, 88, 120, 3), np.uint8))
    assert logits.shape[:2] == (2, 2)


def test_an_export_that_differs_from_pytorch_is_not_written(stored, leafseg, tmp_path, monkeypatch):
    right = OnnxNetwork.__call__
    monkeypatch.setattr(OnnxNetwork, "__call__", lambda *call: right(*call) + 0.01)
    model = stored("leaf/deeplabv3plus_dense_sp.py")
    code, _, error = leafseg("export", model, "--out", tmp_path / "out")
    assert (code, "differs from PyTorch" in error, (tmp_path / "out").exists()) == (1, True, False)


@given(
    shape=st.tuples(st.integers(1, 20), st.integers(1, 20)),
    size=st.integers(1, 7) | st.tuples(*[st.none() | st.integers(1, 7)] * 2),
    layer=st.sampled_from([nn.AdaptiveAvgPool2d, nn.AdaptiveMaxPool2d]),
)
def test_fixed_pooling_gives_pytorchs_values(shape, size, layer):
    features = torch.randn(2, 3, *shape, generator=torch.Generator().manual_seed(0))
    with FixedPooling():
        ours = layer(size)(features)
    torch.testing.assert_close(ours, layer(size)(features))


def test_pspnet_exports_and_converts_although_its_bins_do_not_divide_the_input(stored, tmp_path):
    model = stored("zoo/pspnet_mobilenetv2.py")
    assert apis.export(model, out=tmp_path / "out")["segmenter"] < 1e-4
    stage = read_model(model).stages["segmenter"]
    batch = draw_scene(0, stage.size).rgb[None]
    converted_network = OpenVinoNetwork(converted(stage, "segmenter", required=True))
    exported = OnnxNetwork(tmp_path / "out/segmenter.onnx")(batch)
    np.testing.assert_allclose(converted_network(batch), exported, atol=1e-3)


@pytest.mark.parametrize(
    "step",
    [lambda x: torch.special.bessel_j0(x), lambda x: x.reshape(int(x.shape[0]), -1, 4, 4)],
    ids=["unknown to ONNX", "fixes the batch size"],
)
def test_a_network_that_cannot_be_exported_is_one_line(step, tmp_path, capfd, monkeypatch):
    class Graph(nn.Linear):
        def forward(self, photos):
            return step(super().forward(photos.float()))

    monkeypatch.setattr("leaf_mmplugin.deploy.onnx.load_graph", lambda *_: Graph(3, 2))
    with pytest.raises(LeafError, match=r"\A.{,200}cannot be exported to ONNX.{,300}\Z"):
        apis.export("starter", detector="none", out=tmp_path / "out")
    assert (*capfd.readouterr(), (tmp_path / "out").exists()) == ("", "", False)
