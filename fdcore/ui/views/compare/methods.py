"""Comparing whole recipes on several tasks, and ranking the classifiers of one."""

from functools import partial
from typing import Any

import streamlit as st

from fdcore.experiments.comparing import compare
from fdcore.experiments.design import MAX_REPEATS, TEST_SET, TRANSFER, conditions_of
from fdcore.experiments.runs import RUNS
from fdcore.experiments.sweeps import typed_numbers
from fdcore.pipeline.recipe import BUILT_IN_RECIPES, Recipe
from fdcore.pipeline.splits import ONE_AT_A_TIME
from fdcore.ui.labels import listed_values
from fdcore.ui.messages import explain
from fdcore.ui.runtime import jobs, state
from fdcore.ui.views import saved
from fdcore.ui.views.compare.results import FLATTERED, comparison_view
from fdcore.ui.views.compare.saved_comparisons import saving
from fdcore.ui.widgets.inputs import choose, remembered
from fdcore.ui.widgets.output import panels

QUICK_CLASSIFIERS = ("svm", "tuned-svm", "knn", "forest", "elm", "views")
# These say how a method is tested, so every method takes them from the current recipe.
PROTOCOL = ("split.", "noise.test_snr_db", "seed")
CURRENT, OWN_SPLIT = "current", "own split"


def methods() -> None:
    settings, results = panels()
    with settings:
        chosen = _chosen_methods()
        ablate = remembered(
            st.toggle, "Add their ablations", key="compared-ablations", default=False,
            help="Each recipe again without its search, decomposition, reduction and so on.",
        )  # fmt: skip
        options: dict[str, Any] = _chosen_tasks() | {
            "ablate": ablate,
            "snr_db": _numbers("Test noise, SNR (dB)", "compared-noise", "-4, 0, none"),
            "labels_per_class": _numbers(
                "Labelled windows a class", "compared-labels", "1, 5, all", True
            ),
            "unknown": remembered(
                st.toggle, "Unknown faults", key="compared-unknown", default=False,
                help="Each fault is left out of training in turn. Does the method doubt it?",
            ),
            "repeats": _repeats("compared-repeats", 3),
        }  # fmt: skip
    with results:
        explain("Every method gets the same splits, noise and draws. Tasks are crossed.")
        if not chosen or not (options["split"] or options["transfer"] or options["test"]):
            st.info("Choose at least one method and one task.")
            return
        work = partial(compare, state.dataset(), chosen, **options)
        key = (state.data_key(), chosen, options | {"test": bool(options["test"])})
        last = jobs.job_panel(
            "comparison", key, work, title="Comparing", button="Compare", auto="never"
        )
        if last is not None:
            comparison_view(last.value, key="comparison")
            saving(last.value)


def classifiers() -> None:
    titles, recipe = listed_values("classifier.name"), state.recipe()
    settings, results = panels()
    with settings:
        # The recipe's own classifier keeps its settings, and the others have their defaults.
        chosen = {
            title: recipe.replace(classifier=name, adaptation="none")
            for name, title in titles.items()
            if remembered(st.checkbox, title, key=f"rank-{name}", default=name in QUICK_CLASSIFIERS)
        }
        st.caption("The networks take longer.")
        repeats = _repeats("rank-repeats", 1)
    with results:
        explain(f"Each classifier gets the same windows and features, unadapted. {FLATTERED}")
        if not chosen:
            st.info("Tick at least one classifier.")
            return
        work = partial(compare, state.dataset(), chosen, test=state.test_set(), repeats=repeats)
        # The key leaves the recipe out, so adopting a ranked classifier does not outdate the
        # ranking.
        key = (state.data_key(), chosen, repeats)
        last = jobs.job_panel(
            "ranking", key, lambda: work().ranked(), title="Ranking classifiers", button="Rank"
        )
        if last is None:
            return
        ranking = last.value
        comparison_view(ranking, key="ranking")
        saving(ranking)
    with settings:
        scored = [title for scores in ranking.scores.values() for title in scores]
        ranked = {ranking.methods[title].classifier.name: title for title in scored}
        if ranked:
            changes = {"classifier": choose("Adopt one", ranked, key="adopted")}
            st.button("Put it in the recipe", on_click=state.change_recipe, args=(changes,))


def _chosen_methods() -> dict[str, Recipe]:
    current = state.recipe()
    offered = {CURRENT: (current.title, current)}
    offered |= {n: (n, state.built_in_recipe(n)) for n in BUILT_IN_RECIPES if n != current.title}
    runnable = (run for run in saved.visible(RUNS) if not run.result.recipe.own_parts)
    offered |= {run.id: (run.name, run.result.recipe) for run in runnable}
    titles: dict[str, str] = {}
    for number, (key, (title, _)) in enumerate(offered.items(), start=1):
        titles[key] = f"{title} (no. {number})" if title in titles.values() else title
    chosen = remembered(
        st.multiselect, "Methods", key="compared-methods", options=titles, wrap=True,
        default=[CURRENT, *(["robust"] if "robust" in titles else [])],
        help="The current recipe, the built-in ones, and those of saved runs.",
    )  # fmt: skip
    protocol = {
        name: value for name, value in current.settings().items() if name.startswith(PROTOCOL)
    }
    return {titles[key]: offered[key][1].replace(protocol) for key in chosen}


def _chosen_tasks() -> dict[str, Any]:
    data, test = state.dataset(), state.test_set()
    titles = {TEST_SET: "The test set"} if test else {}
    titles[OWN_SPLIT] = "The recipe's split"
    for split, grouping in ONE_AT_A_TIME.items():
        if all(getattr(entry, grouping) for entry in data):
            titles[split] = f"One {grouping} out"
    if len(conditions_of(data)) > 1:
        titles[TRANSFER] = "Every transfer"
    chosen = remembered(
        st.multiselect, "Tasks", key="compared-tasks", options=titles, wrap=True,
        default=list(titles)[:1],
        help="A transfer trains on one condition, and tests on another. Together with the test "
        "set, it tests on each of that set's conditions.",
    )  # fmt: skip
    splits = {OWN_SPLIT: state.recipe().split.method} | {name: name for name in ONE_AT_A_TIME}
    return {
        "split": [splits[name] for name in chosen if name in splits],
        "transfer": TRANSFER in chosen,
        "test": test if TEST_SET in chosen else None,
    }


def _numbers(label: str, key: str, example: str, whole: bool = False) -> list[Any] | None:
    text = remembered(st.text_input, label, key=key, default="", placeholder=f"such as {example}")
    return typed_numbers(text, label, whole=whole) if text.strip() else None


def _repeats(key: str, default: int) -> int:
    return remembered(
        st.number_input, "Repeats", key=key, default=default, min_value=1, max_value=MAX_REPEATS,
        help="Each draws its own folds, windows and noise.",
    )  # fmt: skip
