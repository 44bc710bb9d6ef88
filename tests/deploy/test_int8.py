import shutil

import numpy as np
import pytest

from leaf_mmplugin import apis
from leaf_mmplugin.deploy import int8, int8_marks, low_rank
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.formats.voc.writer import write_index, write_sample
from leaf_mmplugin.inference.runtimes import openvino
from leaf_mmplugin.sample.scenes import draw_scene

PHOTO = draw_scene(99, (256, 192), leaves=1).rgb


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    for seed in range(6):
        scene = draw_scene(seed, (256, 192), leaves=1)
        write_sample(root, str(seed), Photo(scene.rgb), np.minimum(scene.mask, 1), None)
    write_index(root, ["background", "leaf"], "species", dict(train="0123", val="45"))
    return root


def pack_with_limit(limit, data, out):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_IOU_LOSS", "_MIOU_LOSS", "_BF_LOSS", "_LEAF_COUNT_CHANGE"):
            patch.setattr(int8_marks, name, limit)
        patch.setattr(int8_marks, "_MIOU_LOSS_IN_OTHER_LIGHT", limit)
        return apis.pack("starter", detector="none", data=data, out=out)


@pytest.fixture(scope="module")
def in_int8(data, tmp_path_factory):
    return pack_with_limit(5, data, tmp_path_factory.mktemp("int8") / "model")


def test_a_copy_that_passes_is_used_and_is_near_the_reference(in_int8):
    quick, exact = (
        apis.LeafInferencer(in_int8, device="cpu", runtime=runtime)(PHOTO)
        for runtime in ("auto", "openvino")
    )
    assert 0.97 < np.mean(quick.mask == exact.mask) < 1


def test_a_copy_that_errs_on_this_processor_is_named_and_not_used(in_int8, monkeypatch, capsys):
    class Erring(openvino.OpenVinoNetwork):
        def __init__(self, folder, *options, **more):
            super().__init__(folder, *options, **more)
            self.sign = -1 if folder.is_relative_to(in_int8) else 1

        def __call__(self, batch):
            return self.sign * super().__call__(batch)

    monkeypatch.setattr(openvino, "OpenVinoNetwork", Erring)
    monkeypatch.setattr(openvino, "processor", lambda: ("another one",))
    monkeypatch.setattr(openvino, "half_precision", lambda: None)
    found = apis.LeafInferencer(in_int8, device="cpu")(PHOTO)
    assert "gives other results than fp32 on this processor" in capsys.readouterr().err
    assert np.array_equal(found.mask, apis.LeafInferencer(in_int8, runtime="openvino")(PHOTO).mask)


@pytest.fixture
def narrowing_on_few_photos(monkeypatch):
    for name in ("_CHECKED_PHOTOS", "_FEWEST_LESSONS", "_FEWEST_PHOTOS_A_CLASS"):
        monkeypatch.setattr(int8, name, 2)
    monkeypatch.setattr(low_rank, "_STEPS", 1)


def test_a_plain_copy_is_tried_after_a_narrowed_one_and_neither_is_kept_if_it_fails(
    data, tmp_path, narrowing_on_few_photos, capsys
):
    assert not list(pack_with_limit(-100, data, tmp_path / "model").rglob("*.xml"))
    said = [line.split(".")[0] for line in capsys.readouterr().err.splitlines() if "int8" in line]
    assert said == [f"int8 for the {one}: not kept" for one in ("narrowed segmenter", "segmenter")]


def test_a_network_that_cannot_be_narrowed_still_gets_its_copy(
    data, tmp_path, narrowing_on_few_photos, monkeypatch, capsys
):
    monkeypatch.setattr(low_rank, "narrow", lambda graph, *_: graph.no_such_layer)
    assert list(pack_with_limit(5, data, tmp_path / "model").rglob("*.xml"))
    assert "cannot be narrowed" in capsys.readouterr().err


@pytest.mark.parametrize("checksums", [True, False])
@pytest.mark.parametrize("damage", [None, "zeros", "noise", "cut short", "graph"])
def test_a_damaged_copy_is_named_and_not_used(in_int8, checksums, damage, tmp_path, capsys):
    copy = shutil.copytree(in_int8, tmp_path / "copy")
    if not checksums:  # as in the first model format
        next(copy.rglob("checksums.json")).unlink()
    path = next(copy.rglob("*.xml" if damage == "graph" else "*.bin"))
    content, middle = bytearray(path.read_bytes()), path.stat().st_size // 2
    if damage in ("zeros", "noise"):
        content[middle : middle + 64] = bytes(64) if damage == "zeros" else bytes(range(64))
    path.write_bytes(content[:middle] if damage in ("cut short", "graph") else content)
    found = apis.LeafInferencer(copy, device="cpu")(PHOTO)
    assert ("int8 copy is damaged" in capsys.readouterr().err) == bool(damage)
    right = apis.LeafInferencer(in_int8, device="cpu", runtime="openvino" if damage else "auto")
    assert np.array_equal(found.mask, right(PHOTO).mask)


def test_a_damaged_converted_network_is_made_again(in_int8, tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFSEG_CACHE", str(tmp_path))
    right = apis.LeafInferencer(in_int8, runtime="openvino")(PHOTO).mask
    weights = next(tmp_path.rglob("*.bin"))
    content = bytearray(weights.read_bytes())
    content[len(content) // 3 : len(content) // 2] = bytes(len(content) // 2 - len(content) // 3)
    weights.write_bytes(content)
    assert np.array_equal(apis.LeafInferencer(in_int8, runtime="openvino")(PHOTO).mask, right)


def test_a_copy_belongs_to_its_weights(in_int8, tmp_path):
    copy = shutil.copytree(in_int8, tmp_path / "copy")
    weights = copy / "segmenter.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    assert not read_model(copy).stages["segmenter"].int8_folder.exists()
