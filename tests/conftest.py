from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from leaf_mmplugin import apis
from leaf_mmplugin.cli.main import main
from leaf_mmplugin.sample.leaves import SPECIES
from leaf_mmplugin.sample.scenes import write_scenes
from leaf_mmplugin.storage.hub import DINOV2_SMALL, SAM2_TINY, LargeWeights, WeightsUnavailable

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("seeded")
# Hypothesis also draws the numbers in whichever of our modules are loaded, and no setting stops it.
# The examples would then change with every edit, and with the order of the tests.
providers.is_local_module_file = lambda path: False
DOWNLOAD = LargeWeights._download


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEAFSEG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def offline():
    """So that a test gives the same on every computer, unless it asks for the large weights."""

    def refuse(weights):
        raise WeightsUnavailable(f"{weights.title} could not be downloaded.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LargeWeights, "_download", refuse)
        yield


@pytest.fixture
def downloads(monkeypatch):
    monkeypatch.setattr(LargeWeights, "_download", DOWNLOAD)


@pytest.fixture
def large_weights(downloads):
    try:
        DINOV2_SMALL.path(), SAM2_TINY.path()
    except WeightsUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def no_folds(monkeypatch):
    """`fit` validates on val however small that is, which saves two trainings."""
    monkeypatch.setattr("leaf_mmplugin.training.held_out._MOST_TO_CROSS_VALIDATE", 0)


@pytest.fixture(scope="session")
def real_data():
    """The public data sets, where they lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are absent")
    return folder


@pytest.fixture
def leafseg(capsys):
    """Runs the command in this process; gives its exit code, standard output and error."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return stop.value.code or 0, printed.out, printed.err

    return run


@pytest.fixture(scope="session")
def drawn_photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    write_scenes(folder, range(80), size=(256, 192))
    return folder


@pytest.fixture(scope="session")
def drawn_data(drawn_photos, tmp_path_factory):
    out = tmp_path_factory.mktemp("species") / "data"
    apis.convert(drawn_photos / "photos", drawn_photos / "masks", out=out)
    return out


@pytest.fixture(scope="session")
def drawn_cover(drawn_photos, tmp_path_factory):
    out = tmp_path_factory.mktemp("cover") / "data"
    classes = ["background", "plant=" + "+".join(species.name for species in SPECIES)]
    apis.convert(
        drawn_photos / "photos", drawn_photos / "masks", out=out, classes=classes, kind="cover"
    )
    return out
