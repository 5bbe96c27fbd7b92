"""Adaptation to a new condition, and proof of what it can and cannot see."""

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power

import fdcore
from fdcore.classifiers.adaptation import ADAPTATIONS, coral
from fdcore.pipeline import chain
from tests.pipeline.samples import RATE, TONES, tone

LABELS = list(TONES)
FEATURES = fdcore.Recipe(decomposition="none", features=["frequency"], windows={"length": 256})


def recordings(seed=0, gain=1.0, rate=RATE, labels=LABELS, **options):
    """At a lower `rate`, every tone seems higher, as on a faster machine."""
    signals = [gain * tone(label, seed, n_samples=4000, rate=rate, noise=0.1) for label in LABELS]
    return fdcore.Dataset.from_arrays(signals, labels, sample_rate=RATE, **options)


def adapted(name, **settings):
    if ADAPTATIONS[name].changes == "features":
        return FEATURES.replace(adaptation=name)
    pytest.importorskip("torch")
    network = {"name": "wdcnn", "settings": {"epochs": 1, "batch_size": 8} | settings}
    return FEATURES.replace(classifier=network, adaptation=name)


@pytest.mark.parametrize("name", ADAPTATIONS)
def test_no_scored_sample_and_no_target_label_reaches_any_fit(name, monkeypatch):
    """Whatever is done to those, every fit gets the very same arguments."""
    fits, fit = [], chain.Pipeline.fit

    def spy(pipeline, train, unlabelled):
        fits.append((train.values, train.labels, unlabelled))
        return fit(pipeline, train, unlabelled)

    monkeypatch.setattr(chain.Pipeline, "fit", spy)
    monkeypatch.setattr("fdcore.pipeline.evaluation.cached", lambda _, compute: compute())

    def run(change=slice(0), labels=LABELS, order=slice(None)):
        signals = np.array([tone(label, 1, n_samples=4000) for label in LABELS])
        signals[:, change] = np.random.default_rng(0).normal(size=signals[:, change].shape)
        test = fdcore.Dataset.from_arrays(signals[order], labels, sample_rate=RATE)
        return fdcore.evaluate(recordings(), adapted(name), test=test, controls=False)

    result = run()
    run(change=slice(1200, None))
    run(labels=["high", "high", "low"], order=slice(None, None, -1))
    run(change=slice(1100, 1150))
    plain, other_scored_samples, other_labels, other_unlabelled_samples = fits
    assert min(result.folds[0].starts) == 1200 / RATE
    np.testing.assert_equal(other_scored_samples, plain)
    np.testing.assert_equal(other_labels, plain)
    assert not np.array_equal(other_unlabelled_samples[2], plain[2])


def test_coral_is_its_formula_and_matches_the_covariances():
    random = np.random.default_rng(0)
    source, target = (random.normal(size=(n, 6)) @ random.normal(size=(6, 6)) + n for n in (4, 50))
    scale = source.std(axis=0)
    own, wanted = (
        np.cov(rows.T / scale[:, None], bias=True) + np.eye(6) for rows in (target, source)
    )
    matrix = fractional_matrix_power(own, -0.5) @ fractional_matrix_power(wanted, 0.5)
    expected = (target - target.mean(axis=0)) / scale @ matrix * scale + source.mean(axis=0)
    np.testing.assert_allclose(coral(source, target)(target), expected)
    moved = coral(source, target, regularization=1e-12)(target)
    np.testing.assert_allclose(np.cov(moved.T, bias=True), np.cov(source.T, bias=True), atol=1e-4)


def test_each_test_condition_is_centred_on_its_own():
    levels = {"low": 1, "middle": 2, "high": 4}

    def noise(gains):
        pairs = [(label, gain) for gain in gains for label in levels]
        random = np.random.default_rng(len(gains))
        signals = [levels[label] * gain * random.normal(size=4000) for label, gain in pairs]
        labels, conditions = zip(*pairs, strict=True)
        conditions = list(map(str, conditions))
        return fdcore.Dataset.from_arrays(signals, labels, sample_rate=RATE, condition=conditions)

    recipe, test = FEATURES.replace(features=["level"], classifier="knn"), noise([0.1, 10])
    assert fdcore.evaluate(noise([1]), recipe, test=test).accuracy < 0.4
    for adaptation in ("center", "coral", lambda a, b: lambda rows: rows - b.mean() + a.mean()):
        assert (
            fdcore.evaluate(noise([1]), recipe.replace(adaptation=adaptation), test=test).accuracy
            == 1
        )


def test_adabn_undoes_a_change_of_gain():
    recipe, test = adapted("adabn", epochs=8, batch_size=16), recordings(1, gain=0.02)
    scores = [
        fdcore.evaluate(recordings(), method, test=test, controls=False).accuracy
        for method in (recipe.replace(adaptation="none"), recipe)
    ]
    assert scores[0] < 0.7 < 0.95 < scores[1]


def test_mmd_makes_a_network_drop_what_differs_between_conditions():
    """Both features tell the class in training, but at the target the clearer one has moved."""
    nn = pytest.importorskip("torch").nn
    random, labels = np.random.default_rng(0), np.arange(200) % 2
    source, unlabelled, target = labels[:, None] + random.normal(0, [0.1, 0.2], (3, 200, 2))
    unlabelled[:, 0] += 3
    target[:, 0] += 3

    def make(shape, n_classes):
        return nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, n_classes))

    model = fdcore.Network(make, inputs="features", learning_rate=0.02, epochs=30, random_state=0)
    assert model.fit(source, labels).score(target, labels) < 0.6
    model.fit(source, labels, unlabelled=unlabelled, alignment="mmd")
    assert model.score(target, labels) > 0.9


def test_dann_teaches_its_discriminator_and_reverses_the_features_gradient():
    torch = pytest.importorskip("torch")
    from fdcore.classifiers.alignment import DomainLoss

    loss, features = DomainLoss(3), torch.linspace(-1, 1, 12).reshape(4, 3).requires_grad_()
    plain = torch.nn.functional.binary_cross_entropy_with_logits(
        loss.discriminator(features)[:, 0], torch.tensor([0.0, 0, 1, 1])
    )
    leaves = features, loss.discriminator[0].weight
    expected, found = (torch.autograd.grad(value, leaves) for value in (plain, loss(features, 0.5)))
    torch.testing.assert_close(found, (-0.5 * expected[0], expected[1]))


def test_a_comparison_scores_all_on_the_same_windows_and_marks_the_adapted():
    methods = {"plain": FEATURES, "moved": adapted("coral")}
    found = fdcore.compare(recordings(), methods, test=recordings(1), repeats=2)
    assert len({(cell.repeat, cell.result.folds[0].starts) for cell in found.cells}) == 2
    assert found.table()["adaptation"].tolist() == ["none", "CORAL"]
    assert r"moved$^\ddagger$ &" in found.to_latex()
    assert "plain &" in found.to_latex()
    assert "except for the adaptation of “moved”" in found.methods_text()
    assert "CORAL [Sun et al., 2016, applied in reverse]" in found.methods_text()


def test_a_preview_adapts_too():
    result = fdcore.evaluate(recordings(), adapted("center"), test=recordings(1), preview=True)
    assert result.accuracy == 1
    assert min(result.folds[0].starts) >= 0.3


def test_what_cannot_adapt_is_refused():
    with pytest.raises(fdcore.InputError, match="needs a torch network"):
        FEATURES.replace(adaptation="dann")
    with pytest.raises(fdcore.InputError, match="needs features"):
        fdcore.load_recipe("wdcnn").replace(adaptation="center")
    with pytest.raises(fdcore.InputError, match="recordings of the new condition"):
        fdcore.train(recordings(), adapted("center"))
    x = tone("low", 5)
    test = fdcore.Dataset.from_arrays([x[:6000], x[2000:]], ["low", "low"], sample_rate=RATE)
    with pytest.raises(fdcore.InputError, match="could see samples that are scored"):
        fdcore.evaluate(recordings(), adapted("center"), test=test)


def test_a_sweep_of_adaptations_scores_the_same_windows():
    swept = fdcore.sweep(recordings(), FEATURES, {"adaptation": ["none", "center"]})
    assert len({result.folds[0].starts for result in swept.results}) == 1
