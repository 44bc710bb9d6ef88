"""Imports point one way, as docs/architecture.md says."""

import ast
from pathlib import Path

import leaf_mmplugin

PACKAGE = Path(leaf_mmplugin.__file__).parent
LAYERS = [
    {"formats", "measure", "inference", "report", "sample"},
    {"models", "datasets", "evaluation"},
    {"engine"},
    {"apis"},
    {"cli"},
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_no_folder_imports_from_a_higher_layer():
    upward = [
        (path.name, ".".join(name))
        for height, layer in enumerate(LAYERS)
        for folder in layer
        for path in (PACKAGE / folder).rglob("*.py")
        for name in imports(path)
        if name[0] == "leaf_mmplugin" and any(name[1] in above for above in LAYERS[height + 1 :])
    ]
    assert upward == []


def test_among_the_plain_folders_only_the_runtimes_know_torch():
    users = {
        path.parent.name
        for folder in LAYERS[0]
        for path in (PACKAGE / folder).rglob("*.py")
        for name in imports(path)
        if name[0] in ("torch", "mmengine", "mmseg", "mmdet", "mmcv")
    }
    assert users == {"runtimes"}
