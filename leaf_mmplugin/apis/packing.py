"""Joining stages that were trained apart into one model."""

from dataclasses import replace
from pathlib import Path

from leaf_mmplugin.errors import UsageError
from leaf_mmplugin.formats.cache import cache_path, file_digest
from leaf_mmplugin.formats.model_folder import MODEL_FILE, Model, Stage, read_model, write_model
from leaf_mmplugin.formats.output import atomic_folder, check_output_folder

__all__ = ["assemble_model", "detector_stage", "pack", "with_detector"]


def pack(
    segmenter: Path | str,
    *,
    out: Path | str,
    detector: Path | str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the segmenter of a work directory, and a detector, as one model folder."""
    segmenter, out = Path(segmenter), Path(out)
    inputs = [segmenter] if detector in (None, "none") else [segmenter, Path(detector or "")]
    check_model_output(out, overwrite, inputs)
    model = assemble_model(segmenter, detector)
    if "detector" not in model.stages:  # so that it is not refused for lacking one
        model.stages["segmenter"] = replace(model.stages["segmenter"], margin=None)
    with atomic_folder(out) as draft:
        write_model(draft, model)
    return out


def check_model_output(out: Path, overwrite: bool, inputs: list[Path]) -> None:
    """A model folder is replaced whole, so it must hold nothing else."""
    check_output_folder(out, marker=MODEL_FILE, overwrite=overwrite, inputs=inputs)
    ours = {MODEL_FILE, "detector.safetensors", "segmenter.safetensors", "training.log"}
    others = sorted(path.name for path in out.glob("[!.]*") if path.name not in ours)
    if others:
        raise UsageError(
            f"{out}: also holds {others[0]}, which would be lost. Choose another --out."
        )


def assemble_model(folder: Path, detector: Path | str | None) -> Model:
    """The model in `folder`, with `detector` in place of its own."""
    model = read_model(folder)
    if "segmenter" not in model.stages:
        raise UsageError(
            f"{folder}: holds only a detector. Give the segmenter's folder, "
            f"with --detector {folder}."
        )
    segmenter = model.stages["segmenter"]
    found = with_detector(folder, segmenter.margin, detector, model.stages.get("detector"))
    stages = {"detector": found, "segmenter": segmenter} if found else {"segmenter": segmenter}
    return replace(model, stages=stages)  # type: ignore[arg-type]


def with_detector(
    source: Path, margin: float | None, detector: Path | str | None, own: Stage | None = None
) -> Stage | None:
    """The detector to run before the segmenter from `source`, checked against how it trained."""
    if detector == "none":
        return None
    if margin is None:
        if detector is not None:
            raise UsageError(f"{source}: was trained on whole photos. Leave out --detector.")
        return None
    if detector is None and own is None:
        raise UsageError(
            f"{source}: was trained on single leaves, so it needs a detector. Add --detector "
            "WORK_DIR or FILE.pt, or --detector none to run it on whole photos."
        )
    return own if detector is None else detector_stage(Path(detector))


def detector_stage(source: Path) -> Stage:
    """The detector in a work directory, a model folder or an Ultralytics file."""
    folder = source
    if source.is_file():
        folder = cache_path("ultralytics", file_digest(source))
        if not folder.is_dir():
            from leaf_mmplugin.models.stored import store_ultralytics_file

            with atomic_folder(folder) as draft:
                store_ultralytics_file(source, draft)
    stage = read_model(folder).stages.get("detector")
    if stage is None:
        raise UsageError(f"{source}: holds no detector. Train configs/leaf/yolov8m.py for one.")
    return stage
