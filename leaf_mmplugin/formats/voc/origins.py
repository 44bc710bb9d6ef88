"""The table in a data set that says who drew each mask."""

from leaf_mmplugin.formats.metadata_sheet import read_rows
from leaf_mmplugin.formats.voc.folder import VocFolder

__all__ = ["MODEL_LABELLED", "ORIGINS_FILE", "model_labelled"]

ORIGINS_FILE = "label_origins.csv"
MODEL_LABELLED = "model-labelled"


def model_labelled(data: VocFolder) -> set[str]:
    """The photos whose masks the starter drew, and no person has accepted."""
    path = data.root / ORIGINS_FILE
    rows = read_rows(path).values() if path.is_file() else []
    return {cells[0] for cells in rows if cells[1:2] == [MODEL_LABELLED]}
