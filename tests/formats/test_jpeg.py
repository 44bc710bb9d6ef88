import cv2
import numpy as np
import pytest
from PIL import Image

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.sample.scenes import draw_scene

DAMAGE = {
    "a sector of zeros": lambda data, at: data[:at] + bytes(512) + data[at + 512 :],
    "a missing sector": lambda data, at: data[:at] + data[at + 512 :],
    "a repeated sector": lambda data, at: data[:at] + data[at - 2048 :],
    "cut short": lambda data, at: data[:at],
}


def saved(path, mode="RGB", **options):
    Image.fromarray(draw_scene(0, (641, 479)).rgb).convert(mode).save(path, quality=92, **options)
    return path.read_bytes()


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_photo_that_has_lost_data_fails(damage, mode, tmp_path):
    data = saved(path := tmp_path / "a.jpg", mode)
    path.write_bytes(DAMAGE[damage](data, len(data) // 2))
    with pytest.raises(InputError, match=r"a\.jpg: not a readable picture"):
        Photo(path).pixels()


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize(
    ("padding", "trailer"), [(0, b""), (900, b""), (0, b"a motion photo's film")]
)
def test_a_cameras_padding_and_trailer_are_no_damage(padding, trailer, progressive, tmp_path):
    data = saved(path := tmp_path / "a.jpg", progressive=progressive)
    right = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    path.write_bytes(data[:-2] + bytes(padding) + data[-2:] + trailer)
    assert np.abs(Photo(path).pixels().astype(int) - right).max() <= 2
