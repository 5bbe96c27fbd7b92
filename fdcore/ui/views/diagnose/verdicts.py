"""A batch's verdicts in a table, and one recording's in full."""

import pandas as pd
import streamlit as st

from fdcore.condition.checking import Checks
from fdcore.condition.evidence import Evidence
from fdcore.data.batch import Failure
from fdcore.models.diagnosis import Diagnoses, Diagnosis
from fdcore.plots.diagnoses import plot_probabilities
from fdcore.ui.messages import explain, literal, note
from fdcore.ui.widgets.output import chart, facts, table

PROBABILITIES = r"""
The classifier gives each window a score $s_c$ for each class. These become probabilities through
one temperature $T$, fitted on training windows that were held out in turn:

$$
p_c=\frac{e^{s_c/T}}{\sum_k e^{s_k/T}}
$$

A recording's label is the one most windows chose, and its probability is their mean. The model
knows only the classes that it was trained on.
"""


def overview(batch: Checks | Diagnoses) -> None:
    if len(batch.outcomes) == 1:
        return
    note(f"Files: {batch.summary()['Files']}.")
    rows = pd.DataFrame(map(_row, batch.outcomes)).dropna(axis="columns", how="all")
    # Left to themselves, long names would push the remarks out of sight.
    narrow = st.column_config.Column(width=200)
    table(
        rows, key="overview", percent=("probability",), downloadable=False,
        height=260 if len(rows) > 7 else "content",
        column_config={"recording": narrow, "verdict": narrow},
    )  # fmt: skip


def _row(outcome: Evidence | Diagnosis | Failure) -> dict[str, object]:
    """Errors and cautions share a column, so that neither hides the other."""
    if isinstance(outcome, Failure):
        text, remarks = "Error", [outcome.error]
    else:
        text, remarks = outcome.verdict.text, [*outcome.cautions, outcome.verdict.reason]
    return {
        "recording": outcome.name,
        "verdict": text,
        "probability": outcome.to_dict().get("probability"),
        "remarks": " ".join(remarks).strip() or None,
    }


def verdict_view(finding: Evidence | Diagnosis) -> None:
    verdict = finding.verdict
    voted = finding if isinstance(finding, Diagnosis) and finding.vote_holds else None
    label, *figures = st.columns([6, 2, 2] if voted else 1)
    label.container(key="verdict").metric("Verdict", literal(verdict.text))
    if voted:
        guess, windows = voted.best_guess, len(voted.window_starts)
        figures[0].metric(f"Vote of {windows} windows", f"{voted.votes[guess]:.0%}")
        figures[1].metric("Probability", f"{voted.probabilities[guess]:.1%}")
    elif isinstance(finding, Diagnosis) or finding.stopped:  # A check's reasons are its evidence.
        facts({name: fact for name, fact in list(verdict.summary().items())[1:] if fact})
    for caution in finding.cautions:
        st.warning(literal(caution), icon=":material/help:")
    if voted:
        _votes(voted)
    elif isinstance(finding, Diagnosis):
        note(" ".join(finding.notes))


def _votes(diagnosis: Diagnosis) -> None:
    votes, chances = st.columns([62, 38])
    figure = plot_probabilities(diagnosis)
    height = max(260, figure.layout.height)
    with votes:
        chart(diagnosis.plot().update_layout(height=height), key="votes")
    with chances:
        chart(figure.update_layout(height=height), key="probabilities")
    explain(
        f"Each dot is a window, in the colour of its vote. {literal(' '.join(diagnosis.notes))}",
        PROBABILITIES,
    )
