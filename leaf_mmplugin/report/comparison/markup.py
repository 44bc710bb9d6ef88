"""Tables as Markdown and as LaTeX. Whatever a cell holds stays text in both."""

import re
from dataclasses import dataclass

__all__ = ["TextTable", "markdown_text"]

# An underscore within a word is no emphasis, and names are full of them.
_MARKDOWN = re.compile(r"[\\|<>\[\]*`~$&#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # these two would be read as options of the line break before them
    "*": "{*}",
    "±": r"$\pm$",
}


def markdown_text(words: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(words.split()))


def _latex_text(words: str) -> str:
    return " ".join(words.split()).translate(str.maketrans(_LATEX))


@dataclass(frozen=True)
class TextTable:
    """The first line holds the headings. The first `labels` columns are names, not figures."""

    caption: str
    lines: list[list[str]]
    labels: int

    def markdown(self) -> str:
        headings, *body = ([markdown_text(cell) for cell in line] for line in self.lines)
        lines = [headings, ["---"] * len(headings), *body]
        table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        return f"{markdown_text(self.caption)}\n\n{table}"

    def latex(self, title: str) -> str:
        headings, *body = (" & ".join(map(_latex_text, line)) + r" \\" for line in self.lines)
        columns = "l" * self.labels + "r" * (len(self.lines[0]) - self.labels)
        return "\n".join(
            [
                r"\begin{table}\centering\small",
                rf"\caption{{{_latex_text(f'{title}. {self.caption}')}}}",
                rf"\begin{{tabular}}{{{columns}}}",
                *(r"\hline", headings, r"\hline", *body, r"\hline"),
                r"\end{tabular}",
                r"\end{table}",
            ]
        )
