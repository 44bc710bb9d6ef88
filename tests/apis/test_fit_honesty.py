"""What `fit` chooses for a data set, which photos its score is from, and what it warns of."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.engine import TimedTrainLoop
from leaf_mmplugin.engine.loops import threads
from leaf_mmplugin.formats.masks.png import read_mask
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.formats.voc.origins import ORIGINS_FILE
from leaf_mmplugin.formats.voc.writer import write_index
from leaf_mmplugin.measure.scores import compare
from leaf_mmplugin.training import fit_faults, fit_networks, fit_recipe, held_out
from leaf_mmplugin.training.fit_recipe import StarterTrial, choose_recipe
from leaf_mmplugin.training.held_out import divide, folds_of


@pytest.fixture
def six_photos(drawn_data, tmp_path):
    data = VocFolder(shutil.copytree(drawn_data, tmp_path / "data"))
    names = [sample.name for sample in data.samples("train")]
    write_index(data.root, data.classes, data.kind, dict(train=names[:5], val=names[5:6]))
    return data


def test_few_photos_are_cross_validated_and_a_broken_model_is_not_recommended(
    six_photos, tmp_path, leafseg, monkeypatch
):
    trained, scored = {}, {}
    run_iter, judge = TimedTrainLoop.run_iter, fit_networks.Networks.judge

    def one_step(loop, batch):
        trained.setdefault(loop.title, []).append(set(loop.dataloader.dataset.names))
        run_iter(loop, batch)
        if loop.title == "detector":  # as when a busy computer leaves it half trained
            torch.nn.init.zeros_(next(loop.runner.model.parameters()))
        loop.deadline = 0

    def watched(networks, work_dir=None, samples=None):
        judged = judge(networks, work_dir, samples)
        scored[work_dir and work_dir.name] = set(judged)
        return judged

    monkeypatch.setattr(TimedTrainLoop, "run_iter", one_step)
    monkeypatch.setattr(fit_networks.Networks, "judge", watched)
    monkeypatch.setattr(fit_networks, "_MOST_FOR_THE_DETECTOR", 1)
    out = tmp_path / "model"
    code, said, _ = leafseg("fit", six_photos.root, "--out", out, "--minutes", 1, "--no-pretrained")
    everything = {one.name for split in ("train", "val") for one in six_photos.samples(split)}
    assert code == 0 and trained["segmenter"] == [everything]
    assert scored["fold_0"] | scored["fold_1"] == everything
    for fold in (0, 1):
        assert trained[f"segmenter of fold {fold + 1}"] == [everything - scored[f"fold_{fold}"]]
    assert "by cross-validation on 6 photos" in said and "95% interval" in said
    assert "never finds" in said and "only 1 steps" in said and "Use it" not in said

    assert len(trained["detector"]) == 2
    kept, starters = (read_model(one).stages["detector"] for one in (out, STARTER))
    assert (kept.size, kept.weights.read_bytes()) == (starters.size, starters.weights.read_bytes())


@pytest.mark.parametrize("most_to_cross_validate", [0, 100])
def test_a_rotated_or_mirrored_copy_of_a_training_photo_is_not_scored(
    most_to_cross_validate, drawn_data, tmp_path, monkeypatch
):
    monkeypatch.setattr(held_out, "_MOST_TO_CROSS_VALIDATE", most_to_cross_validate)
    data = VocFolder(shutil.copytree(drawn_data, tmp_path / "data"))
    train, val = data.samples("train"), data.samples("val")
    for how, original, copy in zip(Image.Transpose, train, val[1:], strict=False):
        Image.open(original.photo).transpose(how).save(copy.photo, quality=70)
    division = divide(data)
    assert division.train + division.val == [*train, val[0]]
    assert len(division.val) == (not most_to_cross_validate)

    shutil.copy(train[0].photo, val[0].photo)
    shutil.copy(train[0].photo, train[-1].photo)
    division = divide(data)
    assert not {*division.train} & {train[-1], *division.val}
    assert division.copies == [train[-1]] * bool(most_to_cross_validate)
    assert len(division.val) == 20 * (not most_to_cross_validate)


def test_folds_share_out_each_class(drawn_data):
    samples = VocFolder(drawn_data).samples("train")
    folds = folds_of(samples, 2)
    assert sorted(one.name for fold in folds for one in fold) == sorted(s.name for s in samples)
    for class_id in range(1, 5):
        assert all(any(class_id in read_mask(one.mask) for one in fold) for fold in folds)


def judged(lost_columns, named=1, classes=3):
    """Photos of one square leaf, of which a model has lost some columns."""
    true = np.pad(np.ones((100, 100), np.uint8), 10)
    found = [true * named * (np.arange(120) >= 10 + lost) for lost in lost_columns]
    return {
        str(place): compare(one.astype(np.uint8), true, classes) for place, one in enumerate(found)
    }


@pytest.mark.parametrize(
    ("ours", "theirs", "classes", "grave"),
    [
        ([5] * 8, [2] * 8, 2, [True]),
        ([5] * 8, [2] * 8, 3, [False]),
        ([15] * 8, [2] * 8, 3, [True]),
        ([2] * 8, [5] * 8, 3, []),
        ([2] * 7 + [3], [2] * 8, 2, []),
        ([1] * 7 + [30], [3] * 8, 2, []),  # one bad photo may be chance
    ],
)
def test_a_model_is_set_against_the_starter_on_outlines_alone(ours, theirs, classes, grave):
    faults = fit_faults.against_the_starter(judged(ours, classes - 1, classes), judged(theirs))
    assert [fault.grave for fault in faults] == grave
    assert all(f"98.0 and this model's {100 - ours[0]}.0, on the same 8" in f.text for f in faults)


def test_each_fault_is_named_only_where_it_holds():
    classes = ["background", "leaf", "lesion"]
    never, unseen = fit_faults.of_classes(classes, judged([0], named=2))
    assert never.grave and "never finds leaf." in never.text
    assert not unseen.grave and "shows lesion" in unseen.text
    assert fit_faults.of_classes(classes[:2], {}) == []
    assert fit_faults.of_detector(dict(recall=97, precision=95)) == []
    assert "misses 40%" in fit_faults.of_detector(dict(recall=60, precision=95))[0].text
    steps = np.arange(400)
    assert fit_faults.of_losses(list(0.1 + np.exp(-steps / 30))) == []
    assert "falling, by 39%" in fit_faults.of_losses(list(np.exp(-steps / 200)))[0].text


@pytest.mark.parametrize(
    ("photos", "minutes", "find", "lost", "pretrained", "recipe"),
    [
        (16, 2, "main-leaf", 4, True, "species"),
        (16, 2, "leaves", 4, True, "species"),
        (16, 2, "leaves", 40, True, "fast"),
        (16, 2, "main-leaf", 40, True, "main-leaf"),
        (16, 2, "main-leaf", 4, False, "fast"),
        (150, 0.2, "main-leaf", 4, True, "main-leaf"),
        (1000, 60, "main-leaf", 4, True, "main-leaf"),
        (1000, 60, "leaves", 4, True, "fast"),
    ],
)
def test_the_recipe_follows_the_data_and_the_time(
    photos, minutes, find, lost, pretrained, recipe, drawn_data, monkeypatch
):
    monkeypatch.setattr(fit_recipe, "_has_dinov2", lambda: True)
    monkeypatch.setattr(fit_recipe, "core_count", lambda: 2)
    facts = VocFolder(drawn_data), photos, minutes, find, judged([lost] * 4), pretrained, None
    assert choose_recipe("auto", *facts).recipe == recipe


def test_the_starter_is_not_tried_on_its_own_masks(six_photos):
    division = divide(six_photos)
    rows = [f"{one.name},model-labelled," for one in division.train[1:]]
    (six_photos.root / ORIGINS_FILE).write_text("\n".join(["image,labels,notes", *rows]))
    trial = StarterTrial(six_photos, division, 1, downloads=False, device="cpu")
    assert list(trial.judged(division.train)) == [division.train[0].name]


def test_cover_has_no_species_to_learn(drawn_cover, tmp_path):
    with pytest.raises(UsageError, match="two or more species"):
        apis.fit(drawn_cover, out=tmp_path / "m", recipe="species", pretrained=False)
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(("cores", "taken", "used"), [(2, 1, 1), (16, 1, 15), (16, 7, 8)])
def test_threads_are_given_up_while_their_cores_are_taken(cores, taken, used, monkeypatch):
    computer = SimpleNamespace(now=0.0, threads=cores, free=cores, monotonic=lambda: computer.now)

    def speed(count, _=None):
        return count if count <= computer.free else 0.1

    def steps(count):
        for _ in range(count):
            computer.now += 1 / speed(computer.threads)
            chooser.after_step(1 / speed(computer.threads))
        return computer.threads

    monkeypatch.setattr(threads, "time", computer)
    monkeypatch.setattr(threads, "_products_a_second", speed)
    monkeypatch.setattr(torch, "get_num_threads", lambda: computer.threads)
    monkeypatch.setattr(torch, "set_num_threads", lambda count: setattr(computer, "threads", count))
    with threads.ThreadChooser() as chooser:
        assert steps(10) == cores
        computer.free -= taken
        assert steps(1) == used
        computer.free = cores
        assert steps(300) == cores
        computer.free -= taken
        assert steps(1) == used
    assert computer.threads == cores
