"""A user's torch module as a classifier, and the networks that read images."""

from importlib.metadata import version

import numpy as np
import pytest

import fdcore
from fdcore.classifiers import network
from fdcore.classifiers.window_networks import WDCNN, ImageCNN
from tests.classifiers.test_window_networks import knocks
from tests.pipeline.samples import tones

torch = pytest.importorskip("torch")
nn = torch.nn
BRIEF = {"epochs": 1, "batch_size": 4}


def small(shape, n_classes):
    return nn.Sequential(
        nn.Conv1d(shape[0], 8, 16, stride=4), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(0.1),
        nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(8, n_classes),
    )  # fmt: skip


def linear(shape, n_classes):
    return nn.Sequential(nn.Flatten(), nn.LazyLinear(n_classes))


def test_it_learns_from_raw_windows_and_reports_its_loss():
    shapes = []

    def make(shape, n_classes):
        shapes.append((shape, n_classes))
        return small(shape, n_classes)

    own = fdcore.Network(make, epochs=8, batch_size=16, learning_rate=0.02)
    fresh = fdcore.Recipe(classifier=own, windows={"length": 256})
    swapped = fdcore.load_recipe("wdcnn").replace({"windows.length": 256}, classifier=own)
    first, second = (fdcore.evaluate(tones(), recipe) for recipe in (fresh, swapped))
    assert set(shapes) == {((1, 256), 3)}
    assert first.accuracy > 0.9
    assert first.folds[0].curves == second.folds[0].curves
    assert len(first.folds[0].curves["Training loss"]) == 8


@pytest.mark.parametrize(("inputs", "shape"), [("sst", (1, 64, 64)), ("features", (14,))])
def test_it_reads_images_or_features_if_asked(inputs, shape):
    def make(given, n_classes):
        assert given == shape
        return linear(given, n_classes)

    own = fdcore.Network(make, inputs=inputs, epochs=5, batch_size=16, learning_rate=0.01)
    recipe = fdcore.Recipe(classifier=own, decomposition="none", features=["time", "frequency"])
    assert fdcore.evaluate(tones(), recipe, controls=False).accuracy > 0.8


def test_the_methods_paragraph_names_the_images_and_torch():
    recipe = fdcore.Recipe(classifier=fdcore.Network(linear, inputs="stft", epochs=1))
    text = fdcore.compare(tones(), recipe, repeats=2).methods_text()
    assert "classifier: network linear on STFT images" in text
    assert f"torch {version('torch')}" in text
    assert "noise" not in text.partition("Every repeat")[0]


def test_the_image_network_tells_knocks_from_noise():
    model = ImageCNN(image="stft", epochs=5, batch_size=12).fit(*knocks())
    assert model.score(*knocks(1)) > 0.9


def test_the_seed_decides_its_weights_and_torchs_own_state_is_left_alone():
    windows, labels = knocks()
    before = torch.get_rng_state()
    first, same, other = (
        fdcore.Network(small, random_state=seed, **BRIEF)
        .fit(windows, labels)
        .predict_proba(windows)
        for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(same, first)
    assert not np.array_equal(other, first)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_ready_made_module_keeps_its_frozen_layers_and_is_never_changed():
    module = small((2, 256), 2)
    module[0].requires_grad_(False)
    before = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    weights = fdcore.Network(lambda *_: module, **BRIEF).fit(*knocks()).weights_
    np.testing.assert_array_equal(weights["0.weight"], before["0.weight"])
    assert not np.array_equal(weights["6.weight"], before["6.weight"])
    assert all(torch.equal(module.state_dict()[name], before[name]) for name in before)


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("kind", ["weight_norm", "script"])
def test_modules_that_are_hard_to_copy_learn(kind):
    module = small((2, 256), 2)
    if kind == "script":
        module = torch.jit.script(module)
    else:
        nn.utils.weight_norm(module[0])
    weights = fdcore.Network(lambda *_: module, **BRIEF).fit(*knocks()).weights_
    assert not np.array_equal(weights["6.weight"], module.state_dict()["6.weight"])


def test_the_layers_that_trained_are_those_that_predict():
    class Projected(nn.Linear):
        def __init__(self, shape, n_classes):
            super().__init__(4, n_classes)
            self.projection = torch.tensor(rng.normal(size=(np.prod(shape), 4))).float()

        def forward(self, windows):
            return super().forward(windows.flatten(1) @ self.projection).squeeze()

    rng, (windows, labels) = np.random.default_rng(0), knocks()
    model = fdcore.Network(Projected, **BRIEF).fit(windows, labels)
    alone, together = model.predict_proba(windows[:1]), model.predict_proba(windows)
    np.testing.assert_allclose(alone[0], together[0], atol=1e-5)


@pytest.mark.parametrize("count", [1, 3])
def test_networks_keep_to_the_number_of_threads(count, monkeypatch):
    monkeypatch.setattr(network, "MOST_THREADS", 4)
    seen, before = set(), torch.get_num_threads()
    spy = nn.modules.module.register_module_forward_hook(
        lambda *_: seen.add(torch.get_num_threads())
    )
    windows, labels = knocks(shape=(4, 1, 64))
    with spy, fdcore.threads(count):
        WDCNN(**BRIEF).fit(windows, labels).predict(windows)
    assert seen == {count}
    assert torch.get_num_threads() == before


def test_mistakes_are_explained():
    windows, labels = knocks()
    mistakes = {
        "a function make": small((2, 256), 2),
        "must return an nn.Module": lambda *_: None,
        r"logits of shape \(2, 2\); it gave \(2, 5\)": lambda shape, _: small(shape, 5),
        "Remove its softmax": lambda *sizes: small(*sizes).append(nn.Softmax(dim=1)),
    }
    for message, make in mistakes.items():
        with pytest.raises(fdcore.InputError, match=message):
            fdcore.Network(make, **BRIEF).fit(windows, labels)
    with pytest.raises(fdcore.InputError, match=r"as fdcore\.Network"):
        fdcore.Recipe(classifier=small((1, 256), 2))
    with pytest.raises(fdcore.InputError, match="to Network itself"):
        fdcore.Recipe(classifier={"name": fdcore.Network(small), "settings": {"inputs": "cwt"}})
    with pytest.raises(fdcore.InputError, match="batch normalization"):
        fdcore.Network(linear, **BRIEF).fit(windows, labels).renormalized(windows)
