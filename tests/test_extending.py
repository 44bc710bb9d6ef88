"""The guide to extending, run as it is written."""

import os
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.sample.scenes import CLASSES

ROOT = Path(__file__).parents[1]
BRIEF = ["--cfg-options", "train_cfg.max_epochs=1", "model.backbone.pretrained=False"]
BRIEF += ["train_dataloader.dataset.indices=4", "train_dataloader.dataset.size=(64,64)"]


def test_the_guides_head_trains_and_predicts(drawn_data, leafseg, tmp_path):
    guide = (ROOT / "docs/extending.md").read_text()
    for code, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", guide, re.S):
        (tmp_path / name).write_text(code)
    assert len((tmp_path / "my_config.py").read_text().splitlines()) <= 10
    places = dict(DATA=drawn_data, PHOTOS=next((drawn_data / "JPEGImages").iterdir()))
    for line in re.findall(r"^leafseg (.*)", guide, re.M):
        words = [places.get(word, word) for word in shlex.split(line)]
        command = [sys.executable, "-m", "leaf_mmplugin", *words, *BRIEF * (words[0] == "train")]
        subprocess.run(command, cwd=tmp_path, env=os.environ | dict(PYTHONPATH="."), check=True)
    assert len(list((tmp_path / "RESULTS/masks").iterdir())) == 1

    unnamed = ["--model", tmp_path / "my_run", "--detector", "none", "--runtime", "pytorch"]
    code, _, error = leafseg("predict", places["PHOTOS"], *unnamed, "--out", tmp_path / "other")
    assert code == 1 and "--import" in error


def test_mmsegs_own_script_trains_our_config(drawn_data, tmp_path):
    script = files("mmseg") / ".mim/tools/train.py"
    config = ROOT / "configs/leaf/deeplabv3plus_dense_sp.py"
    command = [sys.executable, script, config, "--work-dir", tmp_path, *BRIEF]
    subprocess.run(command, env=os.environ | dict(LEAFSEG_DATA=str(drawn_data)), check=True)
    assert read_model(tmp_path).classes == CLASSES
