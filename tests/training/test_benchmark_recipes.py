"""A row is its config as written, but for the data and the budget."""

import pytest
import torch
from mmengine.config import Config
from mmengine.optim import OptimWrapper
from mmengine.registry import PARAM_SCHEDULERS

from leaf_mmplugin.core.shipped import shipped_config
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.models.graphs import SegmenterGraph
from leaf_mmplugin.models.stored import build_network, without_starting_weights
from leaf_mmplugin.training.benchmark.budget import Budget, lay_over
from leaf_mmplugin.training.benchmark.recipes import Terms, segmenter_recipes
from leaf_mmplugin.training.zoo import adapted_model, cost_of, find_config, try_a_step

TABLES = Config.fromfile(shipped_config("zoo/tables.py")).models


@pytest.mark.parametrize("name", [*TABLES[1:7], "fast_scnn", "cgnet"])
def test_zoo_models_adapt_to_leaf_data_by_name(name):
    model = adapted_model(Config.fromfile(find_config(name)), 3)
    assert try_a_step(without_starting_weights(model), (128, 64)).num_classes == 3


def test_flops_are_the_multiply_adds_of_the_layers():
    stem = dict(num_stages=1, strides=(1,), dilations=(1,), out_indices=(0,), stem_channels=4)
    model = dict(
        type="EncoderDecoder",
        backbone=dict(stem, type="ResNet", depth=18, base_channels=4),
        decode_head=dict(type="FCNHead", in_channels=4, channels=4, num_classes=3, num_convs=0),
    )
    model["decode_head"]["concat_input"] = False
    _, flops = cost_of(SegmenterGraph(build_network(model, "segmenter")), (32, 32))
    assert flops == 16**2 * 49 * 3 * 4 + 8**2 * (4 * 9 * 4 * 4 + 4 * 3)


def recipes_of(text, data, tmp_path):
    (path := tmp_path / "mine.py").write_text(text)
    terms = Terms(VocFolder(data), Budget(iters=1200), (128, 64), pretrained=False)
    return segmenter_recipes("mine", path, terms, two_stages=True)


def test_a_config_keeps_its_weights_augmentation_hooks_and_optimizer(drawn_data, tmp_path):
    weights = list(range(1, len(VocFolder(drawn_data).classes) + 1))
    text = f"""
_base_ = ["leaf_mmplugin::leaf/deeplabv3plus_dense.py"]
model = dict(decode_head=dict(loss_decode=dict(class_weight={weights})))
steps = [dict(type="RandomView", degrees=3), dict(type="CLAHE"), dict(type="PackSegInputs")]
train_dataloader = dict(batch_size=3, dataset=dict(pipeline=steps, margin=0.3))
custom_hooks = [dict(type="EMAHook")]
optim_wrapper = dict(clip_grad=dict(max_norm=2), optimizer=dict(lr=0.3))
"""
    recipes = recipes_of(text, drawn_data, tmp_path)
    written = Config.fromfile(tmp_path / "mine.py")
    for recipe, margin in zip(recipes.values(), (None, 0.3), strict=True):
        cfg, dataset = recipe.cfg, recipe.cfg.train_dataloader.dataset
        assert cfg.model.decode_head.loss_decode.class_weight == weights
        assert (dataset.pipeline, dataset.margin) == (written.steps, margin)
        assert cfg.optim_wrapper == written.optim_wrapper and cfg.train_dataloader.batch_size == 3
        assert cfg.custom_hooks[0] == written.custom_hooks[0]
        assert cfg.val_dataloader.dataset.split == "train"
        assert recipe.changes == ["Its schedule of 200 epochs is scaled to the budget."]
    assert recipes["whole"].cfg.postprocess == recipes["crops"].cfg.postprocess


def test_a_zoo_config_keeps_its_augmentation_and_says_what_changed(drawn_data, tmp_path):
    text = '_base_ = ["mmseg::pidnet/pidnet-s_2xb6-120k_1024x1024-cityscapes.py"]'
    recipe = recipes_of(text, drawn_data, tmp_path)["whole"]
    load, resize, crop, *rest = recipe.cfg.train_dataloader.dataset.pipeline
    assert (load.type, resize.scale, resize.ratio_range) == ("LoadCachedCrop", (128, 64), (0.5, 2))
    assert (crop.crop_size, crop.cat_max_ratio) == ((64, 128), 0.75)
    assert rest == Config.fromfile(tmp_path / "mine.py").train_dataloader.dataset.pipeline[4:]
    assert sum("19 class weights are left out" in change for change in recipe.changes) == 1


def rates(schedulers, steps):
    optimizer = OptimWrapper(torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1))
    built = [
        PARAM_SCHEDULERS.build({"end": steps, **one}, default_args=dict(optimizer=optimizer))
        for one in schedulers
    ]
    for _ in range(steps):
        yield optimizer.get_lr()["lr"][0]
        optimizer.step()
        for scheduler in built:
            scheduler.step()


def laid_over(schedulers, steps, **loop):
    parts = dict(train_cfg=loop, param_scheduler=schedulers, default_hooks={}, train_dataloader={})
    lay_over(cfg := Config(parts), Budget(iters=steps))
    return list(rates(cfg.param_scheduler, steps))


WARM_UP = dict(type="LinearLR", start_factor=1e-6, end=200, by_epoch=False)


@pytest.mark.parametrize(
    "decay",
    [
        dict(type="PolyLR", power=0.9),
        dict(type="CosineAnnealingLR", T_max=800),
        dict(type="MultiStepLR", milestones=[300, 600]),
        dict(type="StepLR", step_size=250),
        dict(type="ExponentialLR", gamma=0.997),
    ],
    ids=lambda decay: decay["type"],
)
def test_a_scaled_schedule_has_the_shape_of_the_written_one(decay):
    schedulers = [WARM_UP, dict(decay, begin=200, by_epoch=False)]
    written = list(rates(schedulers, 1000))
    assert laid_over(schedulers, 500, max_iters=1000) == pytest.approx(written[::2], abs=0.01)


def test_epochs_become_steps_and_a_short_warm_up_still_ends():
    by_epoch = [dict(type="StepLR", step_size=10, gamma=0.1)]
    assert laid_over(by_epoch, 6, max_epochs=30) == pytest.approx([1, 1, 0.1, 0.1, 0.01, 0.01])
    assert laid_over([WARM_UP], 10, max_iters=160_000)[-1] == pytest.approx(1)
