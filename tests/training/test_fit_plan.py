import pytest
import timm

from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.models.stored import build_network, without_starting_weights
from leaf_mmplugin.training import fit_plan
from leaf_mmplugin.training.timed import timed_config


@pytest.mark.parametrize("recipe", ["fast", "canopy"])
@pytest.mark.parametrize(("minutes", "blocks"), [(10, 1), (600, 2)])
def test_a_short_fit_takes_part_of_imagenets_resnet(
    drawn_data, monkeypatch, recipe, minutes, blocks
):
    monkeypatch.setattr(fit_plan, "core_count", lambda: 2)
    monkeypatch.setattr(fit_plan, "_GPU_IN_PAIRS_OF_CORES", 1)
    data = VocFolder(drawn_data)
    plan = fit_plan.plan_fit(data, minutes, one_stage=recipe == "canopy")
    config = without_starting_weights(timed_config("segmenter", recipe, data, plan).model)
    backbone = build_network(config, "segmenter").backbone.timm_model
    assert [len(backbone[f"layer{stage}"]) for stage in (1, 2, 3)] == [blocks] * 3
    whole = timm.create_model("resnet18").state_dict()
    assert all(whole[name].shape == one.shape for name, one in backbone.state_dict().items())
