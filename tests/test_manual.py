"""The commands that the manual shows.

Those in `sh` blocks are run, briefly and on drawn photos. Those in `bash` blocks need public data,
a cluster or hours, so only their options are checked. test_extending.py runs that page, and the
two walk-throughs have tests of their own.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.sample.scenes import write_scenes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SMALL = ["--cfg-options", "train_dataloader.dataset.size=(64,64)", "train_cfg.max_epochs=1"]
SMALL += ["train_dataloader.dataset.indices=2", "val_dataloader.dataset.indices=1"]


def commands(page, language):
    for block in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S):
        for line in block.replace("\\\n", " ").splitlines():
            line = re.sub(r"^python tools/(\w+)\.py", r"leafseg \1", line.strip())
            if line.startswith("leafseg "):
                yield shlex.split(line, comments=True)[1:]


def briefly(words):
    if words[0] == "train":
        detector = "yolo" in words[1]
        return [*words, *SMALL, "model.scale=n" if detector else "model.backbone.pretrained=False"]
    extra = dict(fit=["--minutes", "0.02", "--no-pretrained"])
    return words + extra.get(words[0], [])


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.stem != "extending" and any(commands(page, "sh"))],
    ids=lambda page: page.stem,
)
@pytest.mark.usefixtures("no_folds")
def test_the_commands_run(page, leafseg, drawn_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scenes(tmp_path, range(10), (256, 192))
    for name, source in dict(scans="photos", labels="masks", true_masks="masks").items():
        shutil.copytree(source, name)
    shutil.copytree(drawn_data, "DATA")
    Path("plots.csv").write_text("file,plot\n0001,7\n")
    shutil.copytree(STARTER, "MODEL")
    for words in commands(page, "sh"):
        if "--out" in words and (out := words[words.index("--out") + 1]).isupper():
            shutil.rmtree(out, ignore_errors=True)  # a placeholder, which each example reuses
        code, _, error = leafseg(*briefly(words))
        assert code == 0, (words, error)


def test_the_other_commands_have_the_options_shown(leafseg, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    shown = [words for page in PAGES for words in commands(page, "bash")]
    assert shown
    for words in shown:
        known = re.findall(r"--[\w-]+", leafseg(words[0], "--help")[1])
        assert {word for word in words if word.startswith("--")} <= set(known), words


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
                ], (page.name, path, anchor)


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", PAGES[0].read_text("utf-8"), re.M))
    assert linked == {page.name for page in PAGES[1:]}


def test_the_architecture_lists_the_layers_in_their_order():
    layers = re.search(r"^layers = \[(.*?)\]", (ROOT / "pyproject.toml").read_text(), re.S | re.M)
    page = (ROOT / "docs/architecture.md").read_text("utf-8").split("\n## ")[1]
    listed = re.findall(r"`(\w+)", "".join(re.findall(r"^\| `.*?\|", page, re.M)))
    assert ["__main__", *listed] == re.findall(r"\w+", layers[1])
