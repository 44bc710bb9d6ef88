"""Importing this registers every component with MMSeg and MMDet.

In a config: `custom_imports = dict(imports=["leaf_mmplugin.register"])`.
"""

from leaf_mmplugin import datasets, engine, evaluation, models

__all__ = ["datasets", "engine", "evaluation", "models"]
