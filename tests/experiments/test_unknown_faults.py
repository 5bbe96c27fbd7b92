import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import fdcore
from tests.pipeline.samples import RATE, quick, tones

VIEWS = quick(decomposition="none", classifier="views")
METHODS = {"views": VIEWS, "knn": VIEWS.replace(classifier="knn")}


def test_each_fault_is_left_out_in_turn_and_a_hard_vote_tells_nothing():
    found = fdcore.compare(tones(2), METHODS, unknown=True)
    table = found.table().set_index("method")
    assert table.loc["views", "unknown"].tolist()[:3] == ["low", "middle", "high"]
    assert (table.loc["knn", "AUROC"] == 0.5).all()
    assert (table.loc["views", "AUROC"] > 0.8).all()
    assert (table["accuracy"] == 1).all()
    for cell in found.cells:
        trained = {span.recording for fold in cell.result.folds for span in fold.train}
        assert cell.task.unknown not in {cell.result.recordings[index].label for index in trained}
    assert found.to_markdown().count("AUROC (%)") == 1
    assert "mean of unknowns" in found.to_markdown()
    assert "Hendrycks" in found.methods_text()
    assert len(found.plot().data) == 8
    reopened = fdcore.load_comparison(fdcore.save_comparison(found).id).comparison
    assert reopened.table().equals(found.table())


def test_the_auroc_is_scikit_learns_even_if_no_fold_tests_both_kinds():
    data = tones(2, specimen=list("abcdef"))
    recipe = VIEWS.replace({"split.unknown": "middle"}, classifier=GaussianNB())
    result = fdcore.evaluate(data, recipe, split="each-specimen")
    known = np.concatenate([fold.confidence for fold in result.folds])
    unknown = np.concatenate([fold.unknown_confidence for fold in result.folds])
    assert len(known) == 2 * len(unknown) == result.confusion.sum()
    truth = np.arange(len(known) + len(unknown)) < len(known)
    assert result.scores["AUROC"] == pytest.approx(roc_auc_score(truth, [*known, *unknown]))
    assert result.units.count == 4


def test_the_healthy_class_always_trains_and_two_classes_are_too_few():
    signals = [entry.load().signals[0] for entry in tones()]
    data = fdcore.Dataset.from_arrays(signals, ["normal", "a", "b"], sample_rate=RATE)
    assert fdcore.compare(data, VIEWS, unknown=True).design.unknown == ("a", "b")
    with pytest.raises(fdcore.InputError, match="one of normal, a, b; got 'c'"):
        fdcore.compare(data, VIEWS, unknown="c")
    pair = fdcore.Dataset.from_arrays(signals[:2], ["a", "b"], sample_rate=RATE)
    with pytest.raises(fdcore.InputError, match="two others"):
        fdcore.compare(pair, VIEWS, unknown=True)
