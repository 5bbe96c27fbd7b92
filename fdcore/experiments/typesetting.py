"""A comparison as a table for a paper, in LaTeX or Markdown."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fdcore.core.checks import check_choice
from fdcore.core.multiple_tests import SIGNIFICANCE
from fdcore.experiments.design import Task

if TYPE_CHECKING:
    from fdcore.experiments.comparison import Comparison

_SCORES = ("accuracy", "balanced accuracy", "macro F1")
SHARES = (*_SCORES, *(f"{name} by recording" for name in _SCORES))

_LATEX = {
    **{special: rf"\{special}" for special in "&%$#_{}"},
    # After the end of a row, LaTeX would take these for options.
    **{special: f"{{{special}}}" for special in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}", "±": r"$\pm$", "†": r"$^\dagger$", "→": r"$\rightarrow$",
    "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$", "≈": r"$\approx$", "λ": r"$\lambda$",
    "Λ": r"$\Lambda$", "‡": r"$^\ddagger$",
    **{c: rf"$\{unicodedata.name(c).split()[-1].lower()}$" for c in "αβγδεζηθικμνξπρστυφχψω"},
    **{c: rf"$\{unicodedata.name(c).split()[-1].title()}$" for c in "ΓΔΘΞΠΣΦΨΩ"},
}  # fmt: skip


@dataclass(frozen=True)
class TableCell:
    text: str
    bold: bool = False


@dataclass(frozen=True)
class TableLayout:
    """`rows` begin with the header, and each begins with its name."""

    rows: list[list[TableCell]]
    caption: str

    def texts(self, escape: Callable[[str], str], bold: str) -> list[list[str]]:
        """Return the rows as text. `bold` is a format, such as "**%s**"."""
        return [[(bold if c.bold else "%s") % escape(c.text) for c in row] for row in self.rows]

    def latex(self) -> str:
        rows = self.texts(_latex_text, r"\textbf{%s}")
        header, *body = (f"    {' & '.join(row)} \\\\" for row in rows)
        lines = [
            r"\begin{table}",
            r"  \centering\small",
            rf"  \caption{{{_latex_text(self.caption)}}}\smallskip",
            rf"  \begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
            *(r"    \toprule", header, r"    \midrule", *body, r"    \bottomrule"),
            r"  \end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def markdown(self, escape: Callable[[str], str] | None = None) -> str:
        escape = escape or _markdown_text
        header, *body = (f"| {' | '.join(row)} |" for row in self.texts(escape, "**%s**"))
        rule = "|" + "---|" * len(self.rows[0])
        return "\n".join([header, rule, *body, "", escape(self.caption)]) + "\n"


def lay_out(comparison: Comparison, measure: str | None = None) -> TableLayout:
    """Set methods against tasks, whichever way is narrower. One task shows several measures."""
    measure = measure or comparison.measures[0]
    check_choice("measure", measure, (*comparison.measures, "seconds"))
    first, *others = comparison.tasks
    if others:
        columns = {comparison.task_name(task): (task, measure) for task in comparison.tasks}
        what = _capitalised(measure) + ("" if measure == "seconds" else " (%)")
    else:
        columns = {_capitalised(name): (first, name) for name in (measure, *_SCORES, "seconds")}
        what = f"Scores (%) and time, {comparison.task_name(first)},"
    rows = [[TableCell("Method"), *map(TableCell, columns)]]
    for method, recipe in comparison.methods.items():
        cells = (_cell(comparison, method, *column) for column in columns.values())
        rows.append([TableCell(f"{method}‡" if recipe.adapter else method), *cells])
    turned = [list(row) for row in zip(*rows, strict=True)]
    turned[0][0] = TableCell("Task")
    narrower = turned if others and _width(turned) < _width(rows) else rows
    return TableLayout(narrower, _caption(comparison, what, rows))


def _cell(comparison: Comparison, method: str, task: Task, measure: str) -> TableCell:
    scores = comparison.scores[task]
    if method not in scores:
        return TableCell("failed")
    score = scores[method]
    if measure == "seconds":
        return TableCell(f"{score.mean(measure):.2f}")
    best = max(scores, key=lambda name: scores[name].mean(measure))
    text, highest = (f"{100 * scores[name].mean(measure):.1f}" for name in (method, best))
    bold = text == highest and len(scores) > 1
    if comparison.design.repeats > 1:
        text += f" ± {100 * score.spread(measure):.1f}"
    elif measure == "accuracy" and (interval := score.tally.interval):
        text += f" ({100 * interval[0]:.0f}–{100 * interval[1]:.0f})"
    if measure == "accuracy" and comparison.differ(task, method, best):
        text += "†"
    return TableCell(text, bold)


def _caption(comparison: Comparison, what: str, rows: list[list[TableCell]]) -> str:
    design, cells = comparison.design, [cell for row in rows[1:] for cell in row[1:]]
    sets = [data for data in (comparison.data, comparison.test_data) if data]
    caption = f"{what} on {', tested on '.join(data.name for data in sets)}"
    if any(data.simulated for data in sets):
        caption += " (simulated data)"
    if len(design.snr_db) == 1 and design.snr_db[0] is not None:
        caption += f", at an SNR of {design.snr_db[0]:g} dB"
    if len(design.labels_per_class) == 1 and design.labels_per_class[0]:
        caption += f", with labelled windows limited to {design.labels_per_class[0]} a class"
    if len(comparison.tasks) > 1 and not design.transfer and len(design.split) < 2:
        caption += f", {comparison.split_name(next(iter(comparison.tasks)))}"
    meanings = {
        "±": f"Mean ± standard deviation over {design.repeats} repeats.",
        "(": "In brackets: the 95% interval over recordings or specimens.",
        "†": f"†: below the best at p < {SIGNIFICANCE}, by a paired test with Holm's correction.",
    }
    used = [text for mark, text in meanings.items() if any(mark in cell.text for cell in cells)]
    if any(recipe.adapter for recipe in comparison.methods.values()):
        used.append("‡: adapted on unlabelled windows of the test condition, never scored.")
    best = ["The highest is in bold."] if any(cell.bold for cell in cells) else []
    return " ".join([f"{caption}.", *best, *used])


def _width(rows: list[list[TableCell]]) -> int:
    return sum(max(len(cell.text) + 2 for cell in column) for column in zip(*rows, strict=True))


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _latex_text(text: str) -> str:
    escaped = "".join(_LATEX.get(letter, letter) for letter in " ".join(text.split()))
    return re.sub(r"-(?=-)", "-{}", escaped)  # Two hyphens would become a dash.


def _markdown_text(text: str) -> str:
    """Escape what could start markup, HTML, a formula, a link or the next cell."""
    special = r"[\\`*_\[\]<>|&$~#@]|:(?=\S)|(?<=www)\."
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))
