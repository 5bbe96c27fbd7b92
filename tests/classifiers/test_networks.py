"""The ELM, the BP network and the CNN-BiLSTM."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.preprocessing import minmax_scale

from fdcore.classifiers import elm, marquardt
from fdcore.classifiers.bp import BPNetwork
from fdcore.classifiers.cnn_bilstm import CnnBiLstm
from fdcore.core.errors import InputError, MissingExtraError
from tests.classifiers.blobs import blobs


@pytest.mark.parametrize("n_rows", [5, 50])
def test_the_elm_is_the_pseudoinverse_of_its_sine_layer(monkeypatch, n_rows):
    monkeypatch.setattr(elm, "BLOCK_ROWS", 7)
    rows, codes = blobs([n_rows] * 3, columns=10)
    model = elm.ELM(n_hidden=30).fit(rows, codes)
    hidden = np.sin(minmax_scale(rows, (-1, 1)) @ model.hidden_weights_ + model.hidden_biases_)
    expected = np.linalg.pinv(hidden) @ np.eye(3)[codes]
    np.testing.assert_allclose(model.output_weights_, expected, atol=1e-9)


def test_steps_are_levenberg_marquardt_on_the_numerical_jacobian(monkeypatch):
    monkeypatch.setattr(marquardt, "BLOCK_ROWS", 16)
    rng = np.random.default_rng(0)
    rows, codes = blobs([15, 15, 15], columns=2)
    targets = np.eye(3)[codes]
    weights = rng.normal(size=27)
    start = marquardt.Layers(weights[:12].reshape(4, 3), weights[12:].reshape(3, 5))

    def errors(flat):
        hidden, output = flat[:12].reshape(4, 3), flat[12:].reshape(3, 5)
        active = np.tanh(rows @ hidden[:, :2].T + hidden[:, 2])
        return (active @ output[:, :4].T + output[:, 4] - targets).ravel()

    damping, failures, steps = 1e-3, 0, marquardt.descend(start, rows, targets)
    for _ in range(6):
        jacobian, now = approx_fprime(weights, errors), errors(weights)
        while True:
            step = np.linalg.solve(jacobian.T @ jacobian + damping * np.eye(27), -jacobian.T @ now)
            if np.sum(errors(weights + step) ** 2) < now @ now:
                break
            damping, failures = damping * 10, failures + 1
        layers, error = next(steps)
        expected, weights = weights + step, np.concatenate([layer.ravel() for layer in layers])
        np.testing.assert_allclose(weights, expected, atol=1e-3)
        assert error == pytest.approx(np.mean(errors(weights) ** 2))
        damping /= 10
    assert failures


def test_bp_reaches_its_goal_on_xor_in_a_few_epochs():
    rows, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
    model = BPNetwork().fit(rows, labels)
    assert model.predict(rows).tolist() == labels
    assert model.loss_curve_[-1] < 1e-5 <= model.loss_curve_[-2]
    assert len(model.loss_curve_) < 15


def test_bp_stops_after_six_validation_failures_and_keeps_the_best_weights():
    rows, codes = blobs([100, 100], spread=4)
    model = BPNetwork().fit(rows, codes)
    best = model.validation_curve_.argmin()
    assert len(model.validation_curve_) == best + 7
    shorter = BPNetwork(epochs=best).fit(rows, codes)
    np.testing.assert_array_equal(model.hidden_weights_, shorter.hidden_weights_)


def test_bp_refuses_more_weights_than_it_can_train():
    with pytest.raises(InputError, match="2048 features and 15 hidden units"):
        BPNetwork().fit(*blobs([5, 5], columns=2048))


def test_the_cnn_has_the_papers_shape_and_spares_torchs_random_state():
    torch = pytest.importorskip("torch")
    before = torch.get_rng_state()
    model = CnnBiLstm(epochs=20).fit(*blobs([30] * 3, columns=9))
    shapes = {name: weights.shape for name, weights in model.weights_.items()}
    assert shapes["convolution.weight"] == (8, 1, 6)
    assert shapes["recurrence.weight_ih_l0_reverse"] == (4 * 30, 16)
    assert shapes["readout.weight"] == (3, 60)
    assert len(model.loss_curve_) == 20
    assert model.loss_curve_[-1] < model.loss_curve_[0] / 3
    assert torch.equal(torch.get_rng_state(), before)


def test_on_sequences_the_cnn_learns_which_channel_rings_first():
    def bursts(seed):
        rng = np.random.default_rng(seed)
        sequences, first = rng.normal(0, 0.1, (120, 2, 96)), np.arange(120) % 2
        for sequence, channel, start in zip(
            sequences, first, rng.integers(0, 56, 120), strict=True
        ):
            sequence[channel, start : start + 8] += np.sin(np.arange(8))
            sequence[1 - channel, start + 30 : start + 38] += np.sin(np.arange(8))
        return sequences.reshape(120, -1), first

    model = CnnBiLstm(n_channels=2, epochs=25, batch_size=40).fit(*bursts(0))
    assert 8 < model.layout_["steps"] <= 16
    assert model.score(*bursts(1)) > 0.95
    with pytest.raises(InputError, match="192 columns cannot be 5 sequences"):
        CnnBiLstm(n_channels=5).fit(*bursts(0))


def test_without_torch_the_cnn_says_what_to_install(monkeypatch):
    rows, codes = blobs([5, 5])
    monkeypatch.setattr("importlib.import_module", lambda name: __import__(f"no_{name}"))
    with pytest.raises(MissingExtraError, match=r"\[torch\]"):
        CnnBiLstm().fit(rows, codes)
