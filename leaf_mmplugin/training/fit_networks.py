"""The recipes of `fit` that train networks: how their time is divided, and how each starts."""

import copy
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from mmengine.config import Config

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.shipped import STARTER, model_path
from leaf_mmplugin.deploy.loading import load_pipeline
from leaf_mmplugin.engine.config.facts import classes_of, dataset_of
from leaf_mmplugin.engine.hooks.model_folder import best_scores, write_scores
from leaf_mmplugin.engine.loops.threads import ThreadChooser
from leaf_mmplugin.formats.model_folder import Role, read_model, write_model
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.models.class_count import set_class_count
from leaf_mmplugin.models.stored import trusted_config
from leaf_mmplugin.training.config import set_input_size, stage_in
from leaf_mmplugin.training.fit_job import FitJob
from leaf_mmplugin.training.fit_plan import Plan
from leaf_mmplugin.training.held_out import Division, Judged, folds_of, judge
from leaf_mmplugin.training.runner import fetch_starting_weights, open_runner
from leaf_mmplugin.training.timed import timed_config, train_until

__all__ = ["Networks"]

_SECONDS_FOR_A_LAST_RESORT = 45
_FOLDS, _SHARE_FOR_A_FOLD = 2, 0.18
_MORE_FOR_THE_DETECTOR, _MOST_FOR_THE_DETECTOR, _SECONDS_WORTH_A_ROUND = 0.2, 0.55, 3
_GOOD_F1, _CLEARLY_BETTER = 95, 2


@dataclass
class Networks:
    """One job's stages. `scored` are the photos that give the score."""

    job: FitJob
    data: VocFolder
    division: Division
    scored: list[Sample]
    recipe: str
    plan: Plan
    device: str
    seed: int
    losses: list[float] = field(default_factory=list)
    """Of each step of the segmenter."""

    def __post_init__(self) -> None:
        roles: list[Role] = ["detector", "segmenter"] if self.plan.detector_share else ["segmenter"]
        self._configs = {
            role: timed_config(role, self.recipe, self.data, self.plan) for role in roles
        }
        for cfg in self._configs.values():
            cfg.randomness.seed = self.seed
            dataset_of(cfg).names = _names(self.division.train + self.division.copies)
            dataset_of(cfg, "val").names = _names(self.scored)
        # Its last weights are kept, so that the photos behind its score have chosen nothing.
        self._configs["segmenter"].update(val_cfg=None, val_dataloader=None, val_evaluator=None)

    @property
    def detector(self) -> Path | None:
        return self.job.work_dir("detector") if "detector" in self._configs else None

    @property
    def are_finished(self) -> bool:
        return all(map(self.job.is_finished, self._configs))

    def choose_starts(self, start_from: Path | str | None, pretrained: bool) -> None:
        configs = self._configs
        if not pretrained:
            configs["segmenter"].model.backbone.pretrained = False
        if self.recipe != "paper":  # ImageNet is the better start for a segmenter
            _start_from(
                STARTER, {r: configs[r] for r in configs if r == "detector" or not pretrained}
            )
        if start_from and not _start_from(model_path(start_from), configs):
            raise UsageError(f"{start_from}: holds only a detector, and this recipe trains none.")
        head = configs["segmenter"].model.decode_head
        if head.get("type") == "SlimHead":
            has_species = self.data.kind == "species" and len(self.data.classes) > 2
            head.knows_species = has_species and self.recipe != "canopy"

    def train(self, deadline: float) -> Judged:
        """Gives the scores on photos that were not trained on, as far as Ctrl-C allows."""
        untrained = copy.deepcopy(self._configs["segmenter"])
        for role, cfg in self._configs.items():
            if self.job.has_weights(role):
                _start_from(self.job.work_dir(role), {role: cfg})
        fetch_starting_weights(untrained.model)  # not after the detector's minutes
        deadline -= self.plan.seconds_to_score * len(self.scored) * (1 if self.division.val else 2)
        if self.detector and self.job.is_finished("detector"):
            say("The detector is trained already.")
        elif self.detector and not self._train_detector(self.detector, deadline):
            say("A model needs a segmenter too, so that now trains briefly.")
            deadline = min(deadline, time.monotonic() + _SECONDS_FOR_A_LAST_RESORT)
        share = 1 if self.division.val else 1 - _FOLDS * _SHARE_FOR_A_FOLD
        if not self.job.is_finished("segmenter"):
            work_dir, ends = self.job.work_dir("segmenter"), _after(share, deadline)
            run = train_until(self._configs["segmenter"], work_dir, ends)
            self.losses = run.losses
            if run.in_full and (not self.detector or self.job.is_finished("detector")):
                self.job.finish("segmenter")
        if self.division.val:
            return self.judge()
        return self._cross_validate(untrained, deadline) if self.are_finished else {}

    def judge(self, work_dir: Path | None = None, samples: list[Sample] | None = None) -> Judged:
        pipeline = load_pipeline(
            work_dir or self.job.work_dir("segmenter"),
            detector=self.detector,
            device=self.device,
            runtime="pytorch",
        )
        with ThreadChooser():
            return judge(
                pipeline, self.scored if samples is None else samples, len(self.data.classes)
            )

    def _cross_validate(self, untrained: Config, deadline: float) -> Judged:
        judged: Judged = {}
        for number, fold in enumerate(folds := folds_of(self.division.train, _FOLDS)):
            cfg, work_dir = copy.deepcopy(untrained), self.job.fold_dir(number)
            dataset_of(cfg).names = _names([one for one in self.division.train if one not in fold])
            title = f"segmenter of fold {number + 1}"
            ends = _after(1 / (len(folds) - number), deadline)
            if not train_until(cfg, work_dir, ends, title).in_full:
                break
            judged |= self.judge(work_dir, [one for one in fold if one in self.scored])
        return judged

    def _train_detector(self, work_dir: Path, deadline: float) -> bool:
        """A poor one gets a second round, and then gives way to the starter's if that is better."""
        cfg, is_fast = self._configs["detector"], self.recipe == "fast"
        share = self.plan.detector_share if is_fast else 0.5
        more = min(_MORE_FOR_THE_DETECTOR, _MOST_FOR_THE_DETECTOR - share)
        if not train_until(cfg, work_dir, _after(share, deadline)).in_full:
            return False
        has_time = more * (deadline - time.monotonic()) >= _SECONDS_WORTH_A_ROUND
        if is_fast and has_time and _f1(best_scores(work_dir)) < _GOOD_F1:
            say("The detector still makes mistakes, so it gets more of the time.")
            _start_from(work_dir, {"detector": cfg})
            if not train_until(cfg, work_dir, _after(more / (1 - share), deadline)).in_full:
                return False
        if is_fast and _f1(best_scores(work_dir)) < 100 - _CLEARLY_BETTER:
            _keep_the_starters_if_better(copy.deepcopy(cfg), work_dir)
        self.job.finish("detector")
        return True


def _keep_the_starters_if_better(cfg: Config, work_dir: Path) -> None:
    starter = read_model(STARTER).stages["detector"]
    _start_from(STARTER, {"detector": cfg})
    set_input_size(cfg, starter.size)
    cfg.work_dir = (work_dir / "starter").as_posix()
    with ThreadChooser(), open_runner(cfg, trains=False) as runner:
        scores = runner.val()
    if _f1(scores) > _f1(best_scores(work_dir)) + _CLEARLY_BETTER:
        say("The starter's detector finds these leaves better, so the model keeps that one.")
        stages = {"detector": replace(starter, threshold=scores["threshold"])}
        write_model(work_dir, replace(read_model(work_dir), stages=stages))  # type: ignore[arg-type]
        write_scores(work_dir, scores)


def _f1(scores: dict[str, float]) -> float:
    precision, recall = scores.get("precision", 0), scores.get("recall", 0)
    return 2 * precision * recall / max(precision + recall, 1e-9)


def _after(share: float, deadline: float) -> float:
    """When this share of the time that is left will have passed."""
    return time.monotonic() + share * (deadline - time.monotonic())


def _names(samples: list[Sample]) -> list[str]:
    return [sample.name for sample in samples]


def _start_from(source: Path, configs: dict[Role, Config]) -> bool:
    """Each stage that `source` holds takes its network and weights from there; False if none."""
    held = ["detector"] if source.is_file() else list(read_model(source).stages)
    for role, cfg in configs.items():
        if role in held:
            stage = stage_in(source, cfg)
            cfg.model, cfg.load_from = trusted_config(stage), str(stage.weights)
            set_class_count(cfg.model, len(classes_of(cfg)))
    return bool(configs.keys() & held)
