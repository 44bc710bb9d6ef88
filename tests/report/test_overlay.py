import numpy as np

from leaf_mmplugin.report.overlay import CLASS_COLOURS, draw_overlay


def test_touching_leaves_are_outlined_apart_and_the_background_is_untouched():
    objects = np.zeros((400, 800), np.uint16)
    objects[100:300, 100:400], objects[100:300, 400:700] = 1, 300
    reduced_photo = np.full((100, 200, 3), 90, np.uint8)
    picture = draw_overlay(reduced_photo, (objects > 0).astype(np.uint8), objects, long_side=400)
    assert (picture[objects[::2, ::2] == 0] == 90).all()
    outline = (picture[60] == CLASS_COLOURS[1]).all(axis=1)
    assert np.flatnonzero(outline).tolist() == [50, 200, 349]
    white = picture.min(axis=2) > 150
    assert white[:, :200].any()
    assert white[:, 200:].sum() > white[:, :200].sum()  # "300" takes more ink than "1"
