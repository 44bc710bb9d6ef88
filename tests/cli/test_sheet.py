import re

import pytest


def test_the_sheet_prints_at_its_true_size_and_replaces_nothing(leafseg, tmp_path):
    path = tmp_path / "sheet.pdf"
    assert leafseg("sheet", "--out", path)[0] == 0
    points = re.search(rb"/MediaBox \[ 0 0 ([\d.]+) ([\d.]+)", path.read_bytes()).groups()
    assert [float(side) / 72 * 2.54 for side in points] == pytest.approx([21, 27.9])
    assert leafseg("sheet", "--out", path)[0] == 2
