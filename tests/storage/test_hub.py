import hashlib

import huggingface_hub
import pytest

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.storage.hub import LargeWeights, WeightsUnavailable

WEIGHTS = LargeWeights("Net", "someone/net", "a" * 40, hashlib.sha256(b"weights").hexdigest(), 1)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch, downloads):
    monkeypatch.setenv("LEAFSEG_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda *_, **__: None)


def test_the_download_is_of_the_pinned_revision_and_is_checked(tmp_path, monkeypatch):
    asked, file = [], tmp_path / "downloaded"
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *a, **k: asked.append((a, k)) or file
    )
    file.write_bytes(b"weights")
    assert WEIGHTS.path() == file
    assert asked == [(("someone/net", "model.safetensors"), dict(revision="a" * 40, token=False))]
    file.write_bytes(b"other weights")
    with pytest.raises(InputError, match="damaged"):
        WEIGHTS.path()


def test_offline_one_line_says_what_to_copy_where_and_that_works(monkeypatch):
    def refuse(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", refuse)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", pytest.fail)  # it tries for a minute
    with pytest.raises(WeightsUnavailable) as refusal:
        WEIGHTS.path()
    [line] = str(refusal.value).splitlines()
    assert f"someone/net/resolve/{'a' * 40}/model.safetensors to {WEIGHTS.own_copy}" in line
    WEIGHTS.own_copy.parent.mkdir()
    WEIGHTS.own_copy.write_bytes(b"weights")
    assert WEIGHTS.path() == WEIGHTS.own_copy
