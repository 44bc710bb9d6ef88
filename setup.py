"""Ships the top-level configs/ folder inside the package; the rest is in pyproject.toml."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["leaf_mmplugin*"]), "leaf_mmplugin.configs"],
    package_dir={"leaf_mmplugin.configs": "configs"},
    package_data={
        "leaf_mmplugin": ["py.typed", "**/*.html", "**/*.css", "**/*.js", "starter/**/*"],
        "leaf_mmplugin.configs": ["**/*.py"],
    },
)
