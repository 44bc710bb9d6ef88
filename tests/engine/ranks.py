"""Run by each process: trains the networks named in a JSON file, and saves this rank's weights."""

import json
import os
import sys
from pathlib import Path

from mmengine.hooks import Hook
from mmengine.registry import HOOKS

from leaf_mmplugin.apis import train
from leaf_mmplugin.engine.classes_from_data import bare_model
from leaf_mmplugin.models.stored import save_weights


@HOOKS.register_module()
class SaveOwnWeightsHook(Hook):
    priority = "LOWEST"

    def after_train(self, runner):
        save_weights(bare_model(runner), Path(runner.work_dir, f"rank{os.environ['RANK']}"))


for job in json.loads(Path(sys.argv[1]).read_text()):
    job["options"]["default_hooks.own"] = dict(type="SaveOwnWeightsHook")
    train(**job, launcher="pytorch")
