"""The Papers page's view with a switch for each leak."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fdcore.papers.leaks import LEAKS, LeakScore, LeakStudy, leak_study
from fdcore.plots.papers import plot_leaks
from fdcore.ui.messages import explain, literal, note
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views.papers.reproductions import budget_settings
from fdcore.ui.widgets.inputs import bound, remembered
from fdcore.ui.widgets.output import chart, table

# With identical classes, this one lifts the score from chance, which nothing honest could.
FIRST_LEAK = "per_class_settings"
ALWAYS_ON = (
    f"“{LEAKS['same_recording'].title}” is on in both scores, since these data allow no recording "
    "to be held out. "
)
EFFECTS = {
    "raises": "These leaks raise the score by {:.1f} points, which new data would not keep.",
    "lowers": "Here these leaks lower the score by {:.1f} points. A leak makes a score "
    "untrustworthy, but does not always raise it.",
    "unclear": "Here these leaks make no clear difference: {:.1f} points is within what chance "
    "gives on so few test windows.",
}


def show_leaks(settings: DeltaGenerator) -> None:
    with settings:
        switches = st.container()
        st.markdown("**The experiment**")
        same_record = remembered(
            st.toggle, "Make all classes identical", key="leaks-same", default=True,
            help="Every class gets the first one's recordings, so only a leak can beat chance.",
        )  # fmt: skip
        tsne = remembered(
            st.toggle, "Add a t-SNE step", key="leaks-tsne", default=False,
            help="This is no leak. It adds the step that a joint t-SNE gets wrong.",
        )  # fmt: skip
        quick, seed = budget_settings()
    key = (state.data_key(), same_record, tsne, quick, seed)
    study = leak_study(state.dataset(), same_record=same_record, quick=quick, seed=seed)
    with switches:
        st.markdown("**Leaks**")
        leaks = dict.fromkeys(_switches(study.unavailable(tsne)), True)

    def work() -> tuple[LeakScore, LeakScore]:
        return study.score(tsne=tsne), study.score(tsne=tsne, **leaks)

    # The last scores stay in view while a switch is worked out, so that the eye sees them move.
    headline = st.container()
    outcome = jobs.job_panel("leak-score", (key, leaks), work, title="Scoring", auto="always")
    if outcome is None or outcome.key[0] != key:
        return
    honest, leaky = outcome.value
    with headline:
        _headline(study, honest, leaky, outcome.stale)
    _each_alone(study, key, tsne)
    if not outcome.stale:
        st.subheader("Confusion with these leaks", anchor=False)
        chart(leaky.plot(), key="leak-confusion")
    facts = study.summary()
    note(f"Data: {facts['Data']}. Budget: {facts['Budget']}. {facts['Notes']}")


def _switches(reasons: dict[str, str]) -> list[str]:
    """Draw a switch for each leak, and return those that are on.

    `reasons` say why some cannot be switched. Those show what is computed.
    """
    kept = state.workspace().inputs
    on = [name for name in LEAKS if kept.get(f"leak-{name}", name == FIRST_LEAK)]
    needed = {LEAKS[name].needs for name in on}
    for name, leak in LEAKS.items():
        if name in reasons or name in needed:
            why = reasons.get(name, "Another leak that is on brings this one with it.")
            bound(
                st.toggle, leak.title, key=f"leak-{name}", value=name == "same_recording",
                disabled=True, on_change=lambda _: None, help=f"{leak.description} {why}",
            )  # fmt: skip
        else:
            remembered(
                st.toggle, leak.title, key=f"leak-{name}", default=name == FIRST_LEAK,
                help=leak.description,
            )  # fmt: skip
    return [name for name in on if name not in reasons]


def _headline(study: LeakStudy, honest: LeakScore, leaky: LeakScore, stale: bool) -> None:
    points = 100 * (leaky.accuracy - honest.accuracy)
    first, second, third = st.container(key="scores").columns(3)
    always_on = "same_recording" in study.inapplicable
    first.metric("Other leaks off" if always_on else "All leaks off", f"{honest.accuracy:.1%}")
    second.metric(
        "With these leaks", "…" if stale else f"{leaky.accuracy:.1%}", delta_color="orange",
        delta=f"{points:+.1f} points" if leaky.leaks and not stale else None,
    )  # fmt: skip
    third.metric("Chance", f"{study.chance:.1%}")
    facts = leaky.summary()
    if not stale:
        copies = "Every class is a copy of one, so nothing can honestly beat chance. "
        effect = EFFECTS[leaky.effect_over(honest)].format(abs(points))
        none_on = "No other leak is on." if always_on else "No leak is on."
        context = (copies if study.same_record else "") + (ALWAYS_ON if always_on else "")
        st.markdown(context + (effect if leaky.leaks else none_on))
    explain(
        f"A leak lets test windows shape training. Added here: {'…' if stale else facts['Leaks']}. "
        f"Tested on {facts['Tested on']}. These scores are of a small pipeline that describes one "
        "mode. The other view's run without leaks describes all modes, and so scores differently.",
        f"The pipeline is the OLGTO paper's: {study.summary()['Pipeline']}. Accuracy is the share "
        "of test windows named rightly, and a difference of less than two standard errors counts "
        f"as unclear. Split: {literal(facts['Split'])}.\n\n"
        + "\n".join(f"- **{leak.title}.** {leak.description}" for leak in LEAKS.values()),
    )


def _each_alone(study: LeakStudy, key: object, tsne: bool) -> None:
    work = partial(study.table_over_baseline, tsne=tsne)
    frame = jobs.live_value("leak-table", key, work, title="Trying each leak alone")
    if frame is not None:
        chart(plot_leaks(study, frame), key="each-leak")
        table(frame, key="leaks", formats=dict.fromkeys(frame.select_dtypes("float"), "%.1f"))
        left_out = study.unavailable(tsne).items()
        note(" ".join(f"{LEAKS[name].title} is left out. {reason}" for name, reason in left_out))
