"""Faster precisions, on a runtime that is made to err, so that any processor will do."""

import numpy as np
import pytest

from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.deploy.loading import load_network
from leaf_mmplugin.deploy.placement import place
from leaf_mmplugin.deploy.precision import sample_inputs
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.inference.runtimes import openvino

STAGE = read_model(STARTER).stages["segmenter"]
BATCH = sample_inputs(STAGE.size)


def refuses_to_compile(batch, logits):
    raise RuntimeError("AvgPool has no kernel for bf16.")


def errs_under_a_warm_lamp(batch, logits):
    is_warm = batch[..., 0].mean() > 1.03 * BATCH[..., 0].mean()
    return logits[:, ::-1] if is_warm else logits


FAULTS = {
    "none": lambda batch, logits: logits,
    "other classes": lambda batch, logits: logits[:, ::-1],
    "no numbers": lambda batch, logits: np.nan * logits,
    "only in a colour cast": errs_under_a_warm_lamp,
    "no kernel": refuses_to_compile,
}


@pytest.mark.parametrize("fault", FAULTS)
def test_16_bits_are_used_only_if_they_match_fp32(fault, monkeypatch):
    class Erring(openvino.OpenVinoNetwork):
        def __init__(self, folder, callers=1, half=False):
            super().__init__(folder, callers)
            self.half = half

        def __call__(self, batch):
            logits = super().__call__(batch)
            return FAULTS[fault](batch, logits) if self.half else logits

    monkeypatch.setattr(openvino, "OpenVinoNetwork", Erring)
    monkeypatch.setattr(openvino, "half_precision", lambda: "bf16")
    monkeypatch.setattr(openvino, "processor", lambda: (fault,))
    assert load_network(STAGE, "segmenter", place("cpu")).half == (fault == "none")
    assert not load_network(STAGE, "segmenter", place("cpu", "openvino")).half


def test_openvino_gives_pytorchs_fp32_on_this_processor():
    ours, reference = (
        load_network(STAGE, "segmenter", place("cpu", runtime))
        for runtime in ("openvino", "pytorch")
    )
    np.testing.assert_allclose(ours(BATCH), reference(BATCH), atol=1e-3)
