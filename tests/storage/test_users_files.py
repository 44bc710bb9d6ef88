"""No command destroys a file that someone else has put into its output, or has changed there."""

import os
import random
import shutil
from pathlib import Path

import pytest

from leaf_mmplugin import apis
from leaf_mmplugin.sample.scenes import write_scenes
from leaf_mmplugin.storage.ledger import LEDGER_FILE

CONFIG = "canopy/deeplabv3plus_mobilenetv2_1k.py"
SMALL = (
    "--cfg-options model.backbone.pretrained=False train_cfg.max_iters=2 "
    "default_hooks.checkpoint.interval=2 train_dataloader.batch_size=2 "
    "train_dataloader.dataset.size=(64,64) val_dataloader.dataset.indices=1"
)
FIT = "fit data --out out --minutes 0.005 --recipe canopy --no-pretrained --overwrite"
TEST = f"test {CONFIG} tiny --data data --work-dir logs"
# Every command that writes into each kind of folder. The first makes the folder.
WRITERS = {
    "data set": [
        "convert in/photos in/masks --out out --also coco,yolo --overwrite",
        "convert in/photos in/masks --out out --overwrite",
    ],
    "check": ["check data --out out --overwrite"],
    "result": [
        "predict in/photos --model tiny --out out --labelme --truth in/masks --overwrite",
        "predict in/photos --model tiny --out out --resume --overwrite",
        "measure in/masks --out out --overwrite",
    ],
    "model": [FIT, f"{FIT} --resume", "pack tiny --out out --overwrite"],
    "export": ["export tiny --out out --overwrite"],
    "demo": ["demo --out out --photos 10 --minutes 0.005 --overwrite"],
    "benchmark": [
        "benchmark data --out out --model lraspp_mobilenetv3 --minutes 0.002 --seeds 1 "
        "--size 64 64 --no-pretrained"
    ],
    "work directory": [
        f"train {CONFIG} --data data --work-dir out --overwrite {SMALL}",
        f"train {CONFIG} --data data --work-dir out --resume {SMALL} train_cfg.max_iters=6",
        f"test {CONFIG} tiny --data data --work-dir out",
    ],
    "predictions": [f"{TEST} --out out --show-dir out"],
    "lone files": [
        "sheet --out out/a.pdf --overwrite",
        "score in/masks in/masks --confusion out/b.png --overwrite",
        "explain in/photos/0001.jpg --model tiny --out out/c.png --overwrite",
    ],
}
FOREIGN = ["notes.txt", ".git/HEAD", ".hidden", "Blätter 2.png", "big.part", "mine/0001.jpg"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    write_scenes(root / "in", range(6), size=(128, 96))
    apis.convert(root / "in/photos", root / "in/masks", out=root / "data", kind="cover")
    options = {"model.backbone.pretrained": False, "train_cfg.max_iters": 2}
    options |= {"train_dataloader.batch_size": 2, "train_dataloader.dataset.size": (64, 64)}
    apis.train(CONFIG, root / "data", work_dir=root / "tiny", options=options)
    return root


def plant(out, dice, edits):
    """Adds files and edits some of ours, at any date. Gives what each of them now holds."""
    ours = sorted(path for path in out.rglob("*") if path.is_file() and path.name != LEDGER_FILE)
    folders = sorted({out, *(path.parent for path in ours)})
    added = [dice.choice(folders) / name for name in dice.sample(FOREIGN, 4)]
    added += [path.with_stem("mine") for path in dice.sample(ours, min(2, len(ours)))]
    planted = {path: dice.randbytes(20) for path in added}
    for path in dice.sample(ours, min(edits, len(ours))):
        planted[path] = path.read_bytes() + b"\n"
    for path, content in planted.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (dice.choice([0, 2**31]),) * 2)
    return planted


def is_kept(path, content, out):
    places = [path, *(shelf / path.relative_to(out) for shelf in out.glob("earlier_*"))]
    return any(place.is_file() and place.read_bytes() == content for place in places)


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.usefixtures("no_folds")
def test_foreign_and_edited_files_outlive_every_command(kind, project, leafseg, monkeypatch):
    monkeypatch.chdir(project)
    out, clean = Path("out"), Path("clean")
    for folder in (out, clean):
        shutil.rmtree(folder, ignore_errors=True)
    commands = [line.split() for line in WRITERS[kind]]
    for command in commands if kind == "lone files" else commands[:1]:
        assert leafseg(*command)[0] == 0
    out.rename(clean)
    for seed, edits in enumerate([0, 1, 3, 1000]):
        shutil.copytree(clean, out)
        planted = plant(out, random.Random(f"{kind} {seed}"), edits)
        for command in commands:
            code, _, said = leafseg(*command)
            assert code == 0 or (edits and code == 2 and "not replaced" in said), (command, said)
            assert [path for path in planted if not is_kept(path, planted[path], out)] == []
        shutil.rmtree(out)
