"""Packs the trained networks with their weights in 16 bits, which halves the package.

python recipes/starter/finish.py WORK
"""

import sys
from dataclasses import replace
from pathlib import Path

from safetensors.torch import load_file, save

from leaf_mmplugin.deploy.assembly import assemble_model
from leaf_mmplugin.formats.model_folder import Model, Stage, weights_path, write_model
from leaf_mmplugin.storage.atomic import atomic_file

# Below the detector's own best, since the segmenter refuses most wrong boxes. Chosen on val.
THRESHOLD = 0.2
SAM_SIZE, SAM_MARGIN = 448, 0.35


def write_halved(model: Model, out: Path) -> None:
    write_model(out, model)
    for path in out.glob("*.safetensors"):
        # A variance can lie beyond the range of 16 bits.
        halved = {
            name: tensor.half() if tensor.ndim > 1 else tensor.clone()
            for name, tensor in load_file(path).items()
        }
        path.write_bytes(save(halved))


def write_head(work_dir: Path, out: Path) -> None:
    """It gets pictures of its training size alone, and so needs no test pipeline."""
    model = assemble_model(work_dir, None)
    model.stages["segmenter"] = replace(model.stages["segmenter"], test_pipeline=None)
    write_halved(model, out)


def write_sam(out: Path) -> None:
    """A model folder that only names SAM, whose weights are downloaded."""
    with atomic_file(weights := weights_path(out, "segmenter")) as draft:
        draft.write_bytes(save({}))
    stage = Stage(dict(type="SAM2", size=SAM_SIZE), weights, (SAM_SIZE, SAM_SIZE), SAM_MARGIN)
    write_model(out, Model(["background", "leaf"], "species", {"segmenter": stage}))


def main(work: Path) -> None:
    out = work / "starter"
    for head in ("leaves", "plants", "small"):
        write_head(work / head, out / head)
    write_sam(out / "sam")
    students = assemble_model(work / "segmenter_3", work / "detector_6")
    students.stages["detector"] = replace(students.stages["detector"], threshold=THRESHOLD)
    write_halved(students, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
