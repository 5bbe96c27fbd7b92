"""What goes into a paper: citations, times, what is vouched for, and saved own parts."""

import time
from functools import partial

import numpy as np
import pytest
from numba.core import event
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import fdcore
from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.features.table import FEATURES
from fdcore.optimizers.table import OPTIMIZERS
from fdcore.pipeline import chain
from tests.pipeline.samples import SMALL_SEARCH, quick, tones

PLAIN = quick(decomposition="none")
DISPERSION = "multiscale_dispersion_entropy"


def halves(x, width=4):
    smooth = sum(np.roll(x, shift, axis=-1) for shift in range(width)) / width
    return np.stack([smooth, x - smooth], axis=-2)


@pytest.mark.parametrize(
    ("settings", "source"),
    [
        ({}, "Costa et al., 2002"),
        ({"form": "refined"}, "Wu et al., 2014"),
        ({"fixed_classes": True, "form": "refined"}, "Azami et al., 2017"),
    ],
)
def test_a_citation_is_true_of_the_settings_that_ran(settings, source):
    family = {DISPERSION: {"scales": 2} | settings}
    text = fdcore.compare(tones(), PLAIN.replace(features=DISPERSION, feature_settings=family))
    assert f"[Rostaghi and Azami, 2016; {source}]" in text.methods_text()


def test_entries_carry_their_citations():
    assert "Colominas et al., 2014" in DECOMPOSITIONS["iceemdan"].cited({})
    assert "without levy flight" in OPTIMIZERS["olgto"].cited({"levy_flight": False})
    entropies = [FEATURES[name] for name in FEATURES if "entropy" in name]
    entries = [*DECOMPOSITIONS.values(), *OPTIMIZERS.values(), *entropies]
    assert [entry.title for entry in entries if not entry.citation] == ["Grid search"]


def test_times_leave_out_imports_and_compiling(monkeypatch):
    def compiles_at_first(mode, waits=[0.5]):  # noqa: B006
        if waits:
            with event.trigger_event("numba:compiler_lock"):
                time.sleep(waits.pop())
        return mode.std()

    monkeypatch.setattr(chain, "import_module", lambda _: time.sleep(0.25))
    start = time.perf_counter()
    with fdcore.threads(1):
        (cell,) = fdcore.compare(tones(), PLAIN.replace(features=compiles_at_first)).cells
    assert 0 < cell.outcome.seconds < time.perf_counter() - start - 1


def test_the_paragraph_does_not_vouch_for_own_parts():
    ours, own = (
        fdcore.compare(tones(), r).methods_text() for r in (PLAIN, PLAIN.replace(classifier=SVC()))
    )
    assert "cannot check" not in ours
    assert "Our own code (SVC) also ran on the test windows, and fdcore cannot check" in own


def test_a_recipe_keeps_a_copy_of_an_estimator():
    classifier, reducer = make_pipeline(StandardScaler(), SVC(C=1)), PCA(2)
    recipe = PLAIN.replace(classifier=classifier, reduction=reducer)
    classifier[-1].C, reducer.n_components = 99, 3
    assert (recipe.classifier.name[-1].C, recipe.reduction.name.n_components) == (1, 2)
    assert recipe.replace(seed=0) == recipe


def test_scores_of_own_parts_are_saved_without_their_code():
    search = SMALL_SEARCH | {"ranges": {"width": (2, 8)}, "fitness": lambda modes, _: modes.std(-1)}
    recipe = quick(
        decomposition=halves,
        search=search | {"optimizer": partial(OPTIMIZERS["pso"].run)},
        features=["time", np.ptp],
        adaptation=lambda source, target: lambda rows: rows,
        reduction=PCA(3),
        classifier={"name": make_pipeline(StandardScaler(), SVC()), "settings": {"svc__C": 2}},
    )
    found = fdcore.compare(tones(), {"own": recipe, "plain": PLAIN})
    reopened = fdcore.load_comparison(fdcore.save_comparison(found).id).comparison
    again = fdcore.load_comparison(fdcore.save_comparison(reopened).id).comparison
    assert again.to_latex() == found.to_latex()
    assert again.methods_text() == found.methods_text()
    run = fdcore.load_run(fdcore.save_run(found.results[0]).id)
    assert run.result.summary() == found.results[0].summary()
    assert run.result.recipe.classifier.settings == {"svc__C": 2}
    with pytest.raises(fdcore.InputError, match="was saved, and not its code"):
        fdcore.evaluate(tones(), run.result.recipe)
