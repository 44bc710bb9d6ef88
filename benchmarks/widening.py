"""A YOLOv8m that gives a trained YOLOv8n's boxes, by Net2Net (Chen and others, 2016).

It costs what any YOLOv8m costs, and one from scratch would need many hours of a CPU.
"""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from leaf_mmplugin.formats.model_folder import read_model, weights_path, write_model
from leaf_mmplugin.models.stored import build_network, load_network, save_weights

# The two inputs that join levels which grow by different factors: narrow and wide channels of each.
JOINS = {
    "net.model.12.cv1.conv.weight": [(256, 576), (128, 384)],
    "net.model.21.cv1.conv.weight": [(128, 384), (256, 576)],
}


def sources(*parts: tuple[int, int]) -> Tensor:
    """The narrow channel that each wide one repeats."""
    starts = torch.tensor([0, *(narrow for narrow, _ in parts)]).cumsum(0)
    return torch.cat([starts[i] + torch.arange(w) * n // w for i, (n, w) in enumerate(parts)])


def widened(name: str, narrow: Tensor, wide: Tensor, block_output: bool) -> Tensor:
    rows = narrow[sources((len(narrow), len(wide)))]
    if narrow.ndim == 1:
        return rows
    # A block's last layer also reads its added bottlenecks, and gives those no weight.
    used = narrow.shape[1] * len(wide) // len(narrow) if block_output else wide.shape[1]
    columns = sources(*JOINS.get(name, [(narrow.shape[1], used)]))
    weights = torch.zeros_like(wide)
    weights[:, :used] = rows[:, columns] / columns.bincount()[columns, None, None]
    return weights


@torch.no_grad()
def widen(source: Path, size: tuple[int, int], out: Path) -> None:
    model = read_model(source)
    stage = model.stages["detector"]
    config = stage.config | dict(scale="m")
    narrow, wide = load_network(stage, "detector"), build_network(config, "detector").eval()
    blocks = [name for name, layer in narrow.named_modules() if type(layer).__name__ == "C2f"]
    targets = wide.state_dict()
    for name, tensor in narrow.state_dict().items():
        if tensor.ndim:
            block_output = name.removesuffix(".cv2.conv.weight") in blocks
            targets[name].copy_(widened(name, tensor, targets[name], block_output))
    photo = torch.rand(1, 3, 96, 128)
    torch.testing.assert_close(wide.candidates(photo), narrow.candidates(photo), atol=0.01, rtol=0)
    save_weights(wide, weights := weights_path(out, "detector"))
    stage = replace(stage, config=config, weights=weights, size=size)
    write_model(out, replace(model, stages={"detector": stage}))
