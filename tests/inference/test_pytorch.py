import os
import subprocess
import sys

import numpy as np
import pytest
from torch import nn

from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork


class Sum(nn.Linear):
    def forward(self, pixels):
        return super().forward(pixels.float())


def test_what_overflows_in_fp16_is_computed_in_fp32(capsys):
    graph = Sum(3, 1, bias=False)
    nn.init.constant_(graph.weight, 128.03)  # which fp16 rounds to 128
    network = TorchNetwork(graph, half=True)
    found = [network(np.full((1, 1, 1, 3), level, np.uint8)).item() for level in (1, 255, 254, 2)]
    assert found == pytest.approx([384, 384.09 * 255, 384.09 * 254, 768], rel=1e-6)
    assert capsys.readouterr().err.count("fp32") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's loader")
def test_a_driver_is_found_wherever_the_loader_finds_it(tmp_path):
    """Clusters and containers have it on LD_LIBRARY_PATH alone, where ldconfig does not look."""
    (tmp_path / "libcuda.so.1").symlink_to(np.random.bit_generator.__file__)
    code = "from leaf_mmplugin.core.devices import _may_have_cuda; assert _may_have_cuda()"
    settings = dict(LD_LIBRARY_PATH=str(tmp_path), CUDA_VISIBLE_DEVICES="0", PATH="")
    subprocess.run([sys.executable, "-c", code], env=os.environ | settings, check=True)
