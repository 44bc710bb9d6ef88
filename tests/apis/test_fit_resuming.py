"""A `fit` or `predict` that stops keeps what it has done, and goes on only with the same model."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import LeafError, UsageError
from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.engine import TimedTrainLoop
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.results.recording import Recorder
from leaf_mmplugin.results.review import Review
from leaf_mmplugin.training.config import set_input_size
from leaf_mmplugin.training.timed import timed_config


@pytest.fixture
def steps(monkeypatch, no_folds):
    """The stage of each step. A stage ends after one, or raises what `steps.faults` has for it."""

    class Steps(list):
        faults = None

    taken, run_iter = Steps(), TimedTrainLoop.run_iter
    taken.faults = {}

    def step(loop, batch):
        taken.append(loop.title)
        run_iter(loop, batch)
        if fault := taken.faults.pop(loop.title, None):
            raise fault
        loop.deadline = 0

    monkeypatch.setattr(TimedTrainLoop, "run_iter", step)
    monkeypatch.setattr("leaf_mmplugin.training.fit_networks._GOOD_F1", 0)
    return taken


@pytest.mark.parametrize("fault", [LeafError("out of memory"), KeyboardInterrupt()])
def test_the_detector_and_the_log_outlive_a_stop(fault, steps, drawn_data, tmp_path, leafseg):
    out = tmp_path / "model"
    call = ["fit", drawn_data, "--out", out, "--minutes", 0.5, "--no-pretrained"]
    steps.faults["segmenter"] = fault
    assert "--resume" in leafseg(*call)[2]
    detector = next(out.rglob("detector.safetensors")).read_bytes()
    log = next(out.rglob("training.log")).read_text("utf-8")
    assert "mAP50" in log

    assert leafseg(*call)[0] == leafseg(*call, "--resume", "--recipe", "canopy")[0] == 2
    assert leafseg(*call, "--resume")[0] == 0
    assert steps == ["detector", "segmenter", "segmenter"]
    assert (out / "detector.safetensors").read_bytes() == detector
    assert (out / "training.log").read_text("utf-8").startswith(log)
    assert not (out / ".unfinished").exists()


def test_the_papers_recipe_gives_its_two_networks(steps, drawn_data, tmp_path, monkeypatch):
    def small(*arguments):
        cfg = timed_config(*arguments)
        set_input_size(cfg, (64, 64))
        return cfg

    monkeypatch.setattr("leaf_mmplugin.training.fit_networks.timed_config", small)
    fitted = apis.fit(
        drawn_data, out=tmp_path / "model", recipe="paper", pretrained=False, device="cpu"
    )
    stored = json.loads((fitted.model / "model.json").read_text())
    assert stored["detector"]["config"]["scale"] == "m"
    assert stored["segmenter"]["config"]["decode_head"]["type"] == "DenseSPHead"
    photo = next((drawn_data / "JPEGImages").iterdir())
    assert apis.LeafInferencer(fitted.model, runtime="pytorch")(photo).mask.shape == (192, 256)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a computer without a GPU")
def test_fit_goes_on_with_the_photos_that_were_reviewed(steps, drawn_data, tmp_path, leafseg):
    result, out = tmp_path / "result", tmp_path / "model"
    data = VocFolder(drawn_data).samples("test")[:4]
    for sample in data:
        (tmp_path / "masks").mkdir(exist_ok=True)
        shutil.copy(sample.mask, tmp_path / "masks")
    apis.measure(tmp_path / "masks", photos=data[0].photo.parent, out=result)
    call = ["fit", result, "--out", out, "--minutes", 0.5, "--no-pretrained", "--recipe", "canopy"]
    with Review(result) as review:
        review.accept({data[0].name: 0})
        assert "too few photos" in leafseg(*call)[2]
        review.accept({sample.name: 0 for sample in data[1:]})
        review.exclude({data[3].name: 1}, "blurred")
        steps.faults["segmenter"] = LeafError("out of memory")
        assert "--resume" in leafseg(*call)[2]
        used = VocFolder(out / ".unfinished/data")
        names = [sample.name for split in ("train", "val") for sample in used.samples(split)]
        assert sorted(names) == sorted(sample.name for sample in data[:3])
        review.exclude({data[3].name: 2}, None)
    assert leafseg(*call, "--resume")[0] == 0
    assert read_model(out).classes == used.classes and not (out / ".unfinished").exists()


def test_a_device_that_is_not_there_is_refused_in_one_line(drawn_data, tmp_path, leafseg):
    code, _, error = leafseg("fit", drawn_data, "--out", tmp_path / "model", "--device", "cuda")
    assert (code, error.count("\n"), "--device cpu" in error) == (2, 1, True)
    assert not (tmp_path / "model").exists()


def test_predict_goes_on_in_a_moved_project_but_not_with_an_edited_model(
    drawn_photos, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STARTER, "here/model")
    for photo in sorted((drawn_photos / "photos").iterdir())[:2]:
        shutil.copy(photo, "here")

    def predict(root, **options):
        photos = sorted(Path(root).glob("*.jpg"))
        return apis.predict(photos, model=Path(root, "model"), out=Path(root, "out"), **options)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Recorder, "finish", lambda *_: 1 / 0)
        predict("here")
    shutil.copytree("here", "there", copy_function=shutil.copyfile)
    stored = json.loads(Path("here/model/model.json").read_text())
    stored["detector"]["threshold"] = 0.9
    Path("here/model/model.json").write_text(json.dumps(stored))
    with pytest.raises(UsageError, match="another model"):
        predict("here", resume=True)
    monkeypatch.setattr(Recorder, "record", lambda *_: pytest.fail("a photo was done again"))
    assert predict("there", resume=True).photos == 2
