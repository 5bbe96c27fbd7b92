"""A comparison's figure, tables and downloads."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec

import streamlit as st
from plotly.graph_objects import Figure

from fdcore.core.display import listed
from fdcore.experiments import protocol, typesetting
from fdcore.experiments.comparison import Comparison
from fdcore.experiments.engine import Outcome
from fdcore.export.figures import FORMATS, figure_bytes
from fdcore.export.notebook import download_name, notebook_download
from fdcore.plots.comparisons import plot_kinds
from fdcore.ui.messages import describe_error, explain, literal, note, showing_errors
from fdcore.ui.runtime import classroom
from fdcore.ui.views import runs
from fdcore.ui.widgets.inputs import choose
from fdcore.ui.widgets.output import chart, download, table

FLATTERED = "The best one is picked by its test score, which therefore flatters it."
KINDS = {
    "noise": "Noise curves",
    "labels": "Few-label curves",
    "transfer": "Transfer maps",
    "scores": "Scores",
}
MAX_PROBLEMS_SHOWN = 5


def comparison_view(comparison: Comparison, *, key: str) -> None:
    show_problems(
        (f"{cell.method} ({comparison.task_name(cell.task)})", cell.outcome)
        for cell in comparison.failures
    )
    kinds = {kind: KINDS[kind] for kind in plot_kinds(comparison)}
    with st.container(horizontal=True):
        measures = {name: name[0].upper() + name[1:] for name in comparison.measures}
        measure = choose("Measure", measures, key="compared-measure", width=280)
        kind = choose("Figure", kinds, key="compared-figure", width=200) if len(kinds) > 1 else None
    figure = None
    with showing_errors():
        chart(figure := comparison.plot(kind, measure), key=key)
    with st.container(key=f"{key}-table"):
        st.markdown(typesetting.lay_out(comparison, measure).markdown(literal))
    note(" ".join([protocol.verdict(comparison), *protocol.notes(comparison)]))
    _downloads(comparison, measure, figure)
    with st.expander("All scores"):
        shares = (*comparison.measures, "spread", "low", "high")
        table(comparison.table(), key=f"{key}-scores", percent=shares, formats={"seconds": "%.2f"})
    if comparison.p_values:
        with st.expander("Paired tests"):
            explain("Each recording, or each specimen where those are held out, counts once.")
            digits = dict.fromkeys(("p", "corrected p"), "%.2g")
            table(comparison.tests(), key=f"{key}-tests", percent=("difference",), formats=digits)
    with st.expander("Methods paragraph"):
        st.code(comparison.methods_text(), language=None, wrap_lines=True)


def show_problems(failed: Iterable[tuple[str, Outcome]]) -> None:
    """Say once what went wrong, with the names of all that it hit."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for name, outcome in failed:
        names[describe_error(outcome.error) if outcome.error else outcome.problem][name] = None
    for problem, hit in list(names.items())[:MAX_PROBLEMS_SHOWN]:
        st.warning(literal(f"No score for {listed(list(hit))}. {problem}"))
    if len(names) > MAX_PROBLEMS_SHOWN:
        st.warning(f"There were {len(names) - MAX_PROBLEMS_SHOWN} more kinds of failure.")


def _downloads(comparison: Comparison, measure: str, figure: Figure | None) -> None:
    shared = runs.without_server_sources(comparison)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("LaTeX", partial(comparison.to_latex, measure), "comparison.tex")
        download("Markdown", partial(comparison.to_markdown, measure), "comparison.md")
        if not any(recipe.own_parts for recipe in comparison.methods.values()):
            download("Notebook", lambda: notebook_download(shared)[1], download_name(shared))
        # Each figure starts a browser on the server, outside the queue that visitors share.
        if figure is None or classroom.in_classroom():
            return
        if find_spec("kaleido") is None:
            st.caption("PDF and SVG need the `figures` extra.")
            return
        for kind in FORMATS:
            download(kind.upper(), partial(figure_bytes, figure, kind), f"comparison.{kind}")
