"""The noise-assisted forms of EMD: EEMD, CEEMDAN and ICEEMDAN.

Unlike the papers, these stop at `n_modes` and limit the sifts of a mode, so that the time grows no
faster than the signal's length. All signals of one length get the same noise, which is therefore
sifted only once, and takes up to 240 MB for each of the last two settings used.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import Floats, check_count
from fdcore.core.errors import InputError
from fdcore.core.progress import track, tracked
from fdcore.core.settings import check_arguments, setting
from fdcore.core.workers import thread_map
from fdcore.decomposition.batches import CHUNK_SAMPLES, Modes, decompose_rows
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.settings import ModeCount
from fdcore.decomposition.sifting import MAX_SAMPLES, MaxSifts, oscillates, sift, sift_modes

# The limit on trials × samples, at which the noise takes 4 GB while it is sifted.
MAX_NOISE_SAMPLES = 125_000_000
# Up to this many values, the noise and its modes are kept for the next signal.
MAX_KEPT = 30_000_000

Trials = Annotated[int, setting("Trials", "How many noisy copies are averaged.", ge=1, le=1000)]
Noise = Annotated[
    float,
    setting("Added noise", "Its standard deviation, as a share of the signal's.", ge=0, le=2),
]
_ARGUMENTS = """
    Args:
        x: Signals, `(..., samples)`, in any unit, of 4 to 2,000,000 samples.
        n_modes: From 1 to 64. The modes are `(..., n_modes, samples)`, lowest centre first.
        trials: How many noisy copies are averaged, from 1 to 1,000.
        noise: The noise's standard deviation as a share of the signal's, from 0 to 2.
        max_sifts: The most sifts for one mode of one copy, from 1 to 999.
        seed: Chooses the noise. Every signal of a batch gets the same.
        sample_rate: In Hz. Without it, frequencies are in cycles a sample.
"""


@dataclass(frozen=True)
class Ensemble:
    """The settings of an ensemble. Every signal of one length gets the same noise."""

    trials: int
    noise: float
    max_sifts: int
    seed: int

    def noises(self, n_samples: int) -> Iterator[Floats]:
        """Yield white noise of variance 1, then its modes from the fastest; `(trials, samples)`.

        They may be shared with other calls, so they must not be written to.
        """
        shape, kept = (
            (self.trials, n_samples),
            _kept(self.seed, self.trials, n_samples, self.max_sifts),
        )
        for n_kept in itertools.count():
            if n_kept not in kept:
                break
            yield kept[n_kept]
        rests = np.random.default_rng(self.seed).standard_normal(shape)
        for index in range(1, n_kept):
            rests -= kept[index]
        for index in itertools.count(n_kept):
            parts = thread_map(self.first_functions, _groups(rests)) if index else [rests]
            noise = np.concatenate(list(parts))
            if (index + 1) * noise.size <= MAX_KEPT:
                kept[index] = noise
            yield noise

    def average(self, function: Callable[[Floats], Floats], noises: Floats) -> Floats:
        """Return the mean over the trials of `function`, which takes a few at a time."""
        groups = _groups(noises)
        sums = thread_map(lambda group: function(group).sum(axis=0), groups)
        return sum(tracked("Averaging trials", sums, len(groups)), np.zeros(())) / self.trials

    def first_functions(self, rows: Floats) -> Floats:
        """Return each row's fastest mode, and subtract it in place."""
        return next(sift(rows, 1, self.max_sifts))


def _ensemble_method(
    split_signal: Callable[[Ensemble, Floats, int], Floats],
) -> Callable[..., Decomposition]:
    """Turn a function that splits one signal into a decomposition with the shared settings."""
    title = split_signal.__name__.upper()

    def method(
        x: ArrayLike,
        n_modes: ModeCount = 6,
        *,
        trials: Trials = 50,
        noise: Noise = 0.2,
        max_sifts: MaxSifts = 10,
        seed: int = 0,
        sample_rate: float | None = None,
    ) -> Decomposition:
        check_arguments(method, locals())
        ensemble = Ensemble(trials, noise, max_sifts, check_count("seed", seed, least=0))

        def split(rows: Floats, n_modes: int) -> Modes:
            if trials * rows.size > MAX_NOISE_SAMPLES:
                raise InputError(
                    f"{title} takes at most {MAX_NOISE_SAMPLES // rows.size:,} trials for a "
                    f"signal of {rows.size:,} samples; got {trials:,}."
                )
            return Modes(split_signal(ensemble, rows[0], n_modes)[None])

        return decompose_rows(
            split, x, n_modes, method=title, sample_rate=sample_rate,
            max_samples=MAX_SAMPLES, chunk_samples=1, order="by center",
        )  # fmt: skip

    method.__name__ = method.__qualname__ = split_signal.__name__
    method.__doc__ = f"{split_signal.__doc__}{_ARGUMENTS}"
    return method


@_ensemble_method
def eemd(ensemble: Ensemble, signal: Floats, n_modes: int) -> Floats:
    """Average the EMDs of noisy copies of a signal, which keeps each mode to one scale.

    Mode k is the mean over the trials of E_k(x + noise std(x) w), where w is white noise and
    E_k takes the k-th fastest mode by `emd`. The slowest mode is the mean of what is left. The
    residual is minus the mean of the added noise, which falls as 1 / √trials.

    Wu and Huang (2009), Adv. Adapt. Data Anal. 1(1), 1–41, doi:10.1142/S1793536909000047.

    >>> t = np.arange(1000) / 1000
    >>> x = np.sin(2 * np.pi * 5 * t) + np.sin(2 * np.pi * 60 * t)
    >>> result = eemd(x, sample_rate=1000)
    >>> slow = result.modes[result.center_frequencies < 20].sum(axis=0)
    >>> float(np.corrcoef(slow, np.sin(2 * np.pi * 5 * t))[0, 1].round(1))
    1.0
    """
    size = ensemble.noise * signal.std()
    return ensemble.average(
        lambda white: sift_modes(signal + size * white, n_modes, ensemble.max_sifts),
        next(ensemble.noises(len(signal))),
    )


@_ensemble_method
def ceemdan(ensemble: Ensemble, signal: Floats, n_modes: int) -> Floats:
    """Take modes one by one, each as the mean first mode of noisy copies of what is left.

    With r what is left of the signal, mode k is the mean over the trials of
    E_1(r + noise std(r) v). Here E_k takes the k-th fastest mode by `emd`, and v is white
    noise w for the first mode and E_(k-1)(w) after that, scaled to a standard deviation of 1.
    The slowest mode is what remains at the end, so the modes add up to the signal.

    Torres et al. (2011), Proc. IEEE ICASSP, 4144–4147, doi:10.1109/ICASSP.2011.5947265.

    >>> t = np.arange(1000) / 1000
    >>> x = np.sin(2 * np.pi * 5 * t) + np.sin(2 * np.pi * 60 * t)
    >>> result = ceemdan(x, sample_rate=1000)
    >>> slow = result.modes[result.center_frequencies < 20].sum(axis=0)
    >>> float(np.corrcoef(slow, np.sin(2 * np.pi * 5 * t))[0, 1].round(1))
    1.0
    """

    def next_mode(rest: Floats, noises: Floats, _: int) -> Floats:
        size = ensemble.noise * rest.std()
        return ensemble.average(
            lambda group: ensemble.first_functions(rest + _standardized(group, size)), noises
        )

    return _peel(signal, n_modes, ensemble.noises(len(signal)), next_mode)


@_ensemble_method
def iceemdan(ensemble: Ensemble, signal: Floats, n_modes: int) -> Floats:
    """Take modes one by one, as differences between the mean local means of noisy copies.

    With r_0 the signal, r_k is the mean over the trials of M(r_(k-1) + noise std(r_(k-1)) E_k(w)),
    and mode k is r_(k-1) - r_k. Here w is white noise, E_k takes the k-th fastest mode by `emd`,
    and M(y) = y - E_1(y). E_1(w) is first scaled to a standard deviation of 1. The slowest mode
    is the last r, so the modes add up to the signal. They hold less noise than `ceemdan`'s.

    Colominas, Schlotthauer and Torres (2014), Biomed. Signal Process. Control 14, 19–29,
    doi:10.1016/j.bspc.2014.06.009.

    >>> t = np.arange(1000) / 1000
    >>> x = np.sin(2 * np.pi * 5 * t) + np.sin(2 * np.pi * 60 * t)
    >>> result = iceemdan(x, sample_rate=1000)
    >>> result.center_frequencies[result.modes.std(axis=-1) > 0.5].round()
    array([ 5., 60.])
    """

    def next_mode(rest: Floats, noises: Floats, index: int) -> Floats:
        size = ensemble.noise * rest.std()

        def local_means(group: Floats) -> Floats:
            copies = rest + (size * group if index else _standardized(group, size))
            ensemble.first_functions(copies)
            return copies

        return rest - ensemble.average(local_means, noises)

    noise_modes = itertools.islice(ensemble.noises(len(signal)), 1, None)
    return _peel(signal, n_modes, noise_modes, next_mode)


def _peel(
    signal: Floats,
    n_modes: int,
    noises: Iterator[Floats],
    step: Callable[[Floats, Floats, int], Floats],
) -> Floats:
    """Take `step(rest, noise, index)` from a signal mode by mode, while it oscillates."""
    modes = np.zeros((n_modes, len(signal)))
    rest, n_taken = signal, 0
    with track("Decomposing", n_modes - 1) as task:
        while n_taken < n_modes - 1 and oscillates(rest):
            modes[-1 - n_taken] = step(rest, next(noises), n_taken)
            rest = rest - modes[-1 - n_taken]
            n_taken += 1
            task.advance()
    modes[0] = rest
    return modes


def _standardized(noises: Floats, size: float) -> Floats:
    """Return noises with a standard deviation of `size`. An empty one stays empty."""
    # Their means are small beside their spreads, so one pass is accurate, and far quicker.
    variances = np.einsum("ij,ij->i", noises, noises) / noises.shape[1] - noises.mean(axis=1) ** 2
    return np.asarray(noises * (size / np.sqrt(np.where(variances > 0, variances, 1.0)))[:, None])


def _groups(noises: Floats) -> list[Floats]:
    # The size depends on the length alone, so sums are rounded alike on any number of threads.
    size = max(1, CHUNK_SAMPLES // noises.shape[1])
    return [noises[start : start + size] for start in range(0, len(noises), size)]


@functools.lru_cache(maxsize=2)
def _kept(*settings: int) -> dict[int, Floats]:
    """Return the store of these settings' noise and its modes, which any ensemble may add to."""
    return {}
