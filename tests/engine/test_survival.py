"""Kills, Ctrl-C, a full disk and NaN lose nothing that was finished."""

import errno
import multiprocessing
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import torch
from mmengine.fileio import LocalBackend

from leaf_mmplugin import apis
from leaf_mmplugin.datasets import LeafCropDataset
from leaf_mmplugin.engine.loops.resuming import checkpoints_in
from leaf_mmplugin.engine.loops.timed import TimedTrainLoop
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.results.recording import Recorder
from leaf_mmplugin.training.runner import open_runner

CONFIG = "canopy/deeplabv3plus_mobilenetv2_1k.py"
OPTIONS = {"model.backbone.pretrained": False, "default_hooks.checkpoint.interval": 2}
OPTIONS |= {"train_dataloader.batch_size": 2, "train_dataloader.dataset.size": (64, 64)}
OPTIONS |= {"val_dataloader.dataset.indices": 2, "train_dataloader.num_workers": 0}


def train_call(data, folder, steps, **more):
    options = OPTIONS | {"train_cfg.max_iters": steps} | more
    flags = [f"{key}={value}" for key, value in options.items()]
    return ["train", CONFIG, "--data", data, "--work-dir", folder, "--cfg-options", *flags]


def killed(sabotage, *call):
    """Runs the command in a process that `sabotage` makes call `die()` at a chosen moment."""
    code = "import os\ndef die(): os.kill(os.getpid(), 9)\n" + textwrap.dedent(sabotage)
    code += "\nfrom leaf_mmplugin.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, *map(str, call)], capture_output=True)
    assert done.returncode == -signal.SIGKILL, done.stderr.decode()


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("*.*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def model(drawn_cover, tmp_path_factory):
    options = OPTIONS | {"train_cfg.max_iters": 2}
    return apis.train(CONFIG, drawn_cover, work_dir=tmp_path_factory.mktemp("m"), options=options)


def test_training_killed_in_a_checkpoints_write_resumes_without_replay(
    leafseg, drawn_cover, tmp_path, monkeypatch
):
    sabotage = """
        from mmengine.fileio import LocalBackend
        put, written = LocalBackend.put, []
        def half(self, content, path):
            written.append(path)
            put(self, content[: len(content) // 2] if len(written) == 3 else content, path)
            if len(written) == 3:
                die()
        LocalBackend.put = half
    """
    killed(sabotage, *train_call(drawn_cover, tmp_path, 8))
    assert [path.name for path in checkpoints_in(tmp_path)] == ["iter_4.pth"]

    loaded, load = [], LeafCropDataset.prepare_data
    monkeypatch.setattr(LeafCropDataset, "prepare_data", lambda *a: loaded.append(a[1]) or load(*a))
    assert leafseg(*train_call(drawn_cover, tmp_path, 8), "--resume")[0] == 0
    resumed, loaded[:] = list(loaded), []
    assert leafseg(*train_call(drawn_cover, tmp_path / "whole", 8))[0] == 0
    assert resumed == loaded[8:] and len(resumed) == 8
    assert checkpoints_in(tmp_path)[-1].name == "iter_8.pth"


@pytest.mark.parametrize("persistent", [False, True])
def test_loader_processes_end_with_their_run(persistent, drawn_cover, tmp_path):
    cfg = apis.load_config(CONFIG, drawn_cover, OPTIONS | {"train_cfg.max_iters": 2})
    cfg.work_dir, cfg.val_cfg, cfg.val_dataloader, cfg.val_evaluator = str(tmp_path), *[None] * 3
    cfg.train_dataloader.update(num_workers=1, persistent_workers=persistent)
    before = set(multiprocessing.active_children())
    with open_runner(cfg) as runner:
        runner.train()
        assert set(multiprocessing.active_children()) - before
    assert not set(multiprocessing.active_children()) - before


def test_a_full_disk_and_nan_stop_clearly_and_spoil_nothing(
    leafseg, drawn_cover, tmp_path, monkeypatch
):
    assert leafseg(*train_call(drawn_cover, tmp_path, 2))[0] == 0
    kept = {
        name: (tmp_path / name).read_bytes() for name in ("iter_2.pth", "segmenter.safetensors")
    }

    def full(self, content, path):
        Path(path).write_bytes(content[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(LocalBackend, "put", full)
        code, _, error = leafseg(*train_call(drawn_cover, tmp_path, 4), "--resume")
    assert code == 1 and "Make room" in error

    overflow = {"model.decode_head.loss_decode.loss_weight": 1e300}
    code, _, error = leafseg(*train_call(drawn_cover, tmp_path, 4, **overflow), "--resume")
    assert code == 1 and "NaN at step 3" in error
    assert {name: (tmp_path / name).read_bytes() for name in kept} == kept
    assert len(list(tmp_path.glob("*.pth"))) == 1


@pytest.mark.parametrize("moment", ["between photos", "while publishing"])
def test_prediction_killed_resumes_without_redoing_or_doubling(
    moment, leafseg, model, drawn_cover, tmp_path, monkeypatch
):
    photos = [sample.photo for sample in VocFolder(drawn_cover).samples("val")[:6]]
    call = ["predict", *photos, "--model", model, "--truth", drawn_cover, "--out"]
    assert leafseg(*call, tmp_path / "whole/out")[0] == 0
    sabotage = {
        "between photos": """
            from leaf_mmplugin.results.unfinished import UnfinishedJob as Job
            note = Job.note
            def four(entries):
                yield from (next(entries) for _ in range(4))
                die()
            Job.note = lambda self, entries: note(self, four(iter(entries)))
        """,
        "while publishing": """
            from pathlib import Path
            replace, moved = Path.replace, []
            def move(self, target):
                if ".unfinished" in self.parts and ".unfinished" not in target.parts:
                    moved.append(self)
                return die() if len(moved) == 12 else replace(self, target)
            Path.replace = move
        """,
    }
    out = tmp_path / "killed/out"
    killed(sabotage[moment], *call, out)
    for journal in out.rglob("*.journal"):
        journal.write_bytes(journal.read_bytes() + b'[["a line cut sho')

    assert leafseg(*call, out)[0] == 2
    assert leafseg(*call, out, "--resume", "--dpi", 300)[0] == 2
    redone, record = [], Recorder.record
    monkeypatch.setattr(Recorder, "record", lambda *a: redone.append(a[1]) or record(*a))
    code, _, said = leafseg(*call, out, "--resume")
    assert code == 0, said
    assert sorted(redone) == [photo.stem for photo in photos[4:]] * (moment == "between photos")
    assert contents(out) == contents(tmp_path / "whole/out")


@pytest.mark.parametrize("stage", ["detector", "segmenter"])
def test_ctrl_c_during_fit_leaves_a_model(stage, drawn_data, tmp_path, monkeypatch, no_folds):
    run_iter, steps = TimedTrainLoop.run_iter, []

    def step(loop, batch):
        steps.append(loop.title)
        run_iter(loop, batch)
        if loop.iter == 3 and loop.title == stage:
            raise KeyboardInterrupt
        if loop.title == "detector" != stage:
            loop.deadline = 0

    monkeypatch.setattr(TimedTrainLoop, "run_iter", step)
    monkeypatch.setattr("leaf_mmplugin.training.fit_networks._SECONDS_FOR_A_LAST_RESORT", 0)
    monkeypatch.setattr("leaf_mmplugin.training.fit_networks._GOOD_F1", 0)
    fitted = apis.fit(drawn_data, out=tmp_path / "model", minutes=2, pretrained=False)
    assert steps.count(stage) == 3 and len(steps) == 4
    photo = torch.zeros(48, 64, 3, dtype=torch.uint8).numpy()
    assert apis.LeafInferencer(fitted.model, runtime="pytorch")(photo).mask.shape == (48, 64)
