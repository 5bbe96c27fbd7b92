"""Every decomposition by name. One that is listed here is offered by recipes and pages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdcore.core.checks import as_signal, check_positive
from fdcore.core.errors import InputError
from fdcore.core.stages import Stage, Table, own_name
from fdcore.decomposition.batches import spectral_centroids
from fdcore.decomposition.emd import emd
from fdcore.decomposition.ensemble import ceemdan, eemd, iceemdan
from fdcore.decomposition.ewt import ewt
from fdcore.decomposition.lmd import lmd
from fdcore.decomposition.mvmd import mvmd
from fdcore.decomposition.result import Decomposition
from fdcore.decomposition.svmd import svmd
from fdcore.decomposition.vmd import vmd
from fdcore.decomposition.wavelet_packet import wavelet_packet


@dataclass(frozen=True)
class Method(Stage):
    """`run` splits (..., samples) into a `Decomposition`, or into (..., modes, samples).

    It gets `sample_rate` and `seed` if it takes them. With `joins_channels`, it takes the axis
    before the samples for channels, and splits them together.

    A recipe's search varies `searched` unless the recipe names other settings. `ranges` holds
    the usual range of each numeric setting besides K and α, whose ranges all methods share.
    """

    searched: tuple[str, ...] = ()
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    joins_channels: bool = False

    @property
    def numeric(self) -> tuple[str, ...]:
        """The settings that can be searched."""
        return tuple(name for name, value in self.defaults.items() if type(value) in (int, float))

    def title_of(self, name: str) -> str:
        """Return a setting's title, such as "Modes K" or "Added noise"."""
        return self.settings.model_fields[name].title or name

    def label_of(self, name: str) -> str:
        """Return the symbol that ends a setting's title, such as "K", or else all of the title."""
        title = self.title_of(name)
        return symbol if len(symbol := title.split()[-1]) == 1 else title


_VMD: dict[str, Any] = {"searched": ("n_modes", "alpha"), "ranges": {"tau": (0.0, 1.0)}}
_ENSEMBLE: dict[str, Any] = {
    "searched": ("n_modes", "noise"),
    "ranges": {"trials": (10, 100), "noise": (0.05, 0.5), "max_sifts": (1, 20)},
}


def _own(function: Callable[..., Any]) -> Method:
    for listed in DECOMPOSITIONS.values():
        if listed.run is getattr(function, "func", function):  # As in partial(vmd, tau=1).
            return replace(listed, run=function)
    method = Method(own_name(function), function)
    return replace(method, searched=("n_modes",) if "n_modes" in method.numeric else ())


DECOMPOSITIONS: Table[Method] = Table(
    "decomposition",
    {
        "vmd": Method(
            "VMD",
            vmd,
            **_VMD,
            citation="Dragomiretskiy and Zosso, 2014, doi:10.1109/TSP.2013.2288675",
        ),
        # EMD has no default search, since saved recipes may have it beside an idle search.enabled.
        "emd": Method(
            "EMD",
            emd,
            ranges={"max_sifts": (1, 50)},
            citation="Huang et al., 1998, doi:10.1098/rspa.1998.0193",
        ),
        "eemd": Method(
            "EEMD", eemd, **_ENSEMBLE, citation="Wu and Huang, 2009, doi:10.1142/S1793536909000047"
        ),
        "ceemdan": Method(
            "CEEMDAN",
            ceemdan,
            **_ENSEMBLE,
            citation="Torres et al., 2011, doi:10.1109/ICASSP.2011.5947265",
        ),
        "iceemdan": Method(
            "ICEEMDAN",
            iceemdan,
            **_ENSEMBLE,
            citation="Colominas et al., 2014, doi:10.1016/j.bspc.2014.06.009",
        ),
        "ewt": Method(
            "EWT",
            ewt,
            ("n_modes", "separation"),
            {"separation": (0.0, 0.1)},
            citation="Gilles, 2013, doi:10.1109/TSP.2013.2265222",
        ),
        "wavelet_packet": Method(
            "Wavelet packet",
            wavelet_packet,
            ("n_modes",),
            citation="Coifman and Wickerhauser, 1992, doi:10.1109/18.119732",
        ),
        "lmd": Method(
            "LMD",
            lmd,
            ("n_modes", "envelope_tolerance"),
            {"envelope_tolerance": (0.001, 0.1), "max_sifts": (1, 50)},
            citation="Smith, 2005, doi:10.1098/rsif.2005.0058",
        ),
        "svmd": Method(
            "SVMD",
            svmd,
            ("n_modes", "max_alpha"),
            {"max_alpha": (1e3, 1e5), "tolerance": (1e-8, 1e-3), "max_sweeps": (10, 300)},
            citation="Nazari and Sakhaei, 2020, doi:10.1016/j.sigpro.2020.107610",
        ),
        "mvmd": Method(
            "MVMD",
            mvmd,
            joins_channels=True,
            **_VMD,
            citation="ur Rehman and Aftab, 2019, doi:10.1109/TSP.2019.2951223",
        ),
    },
    wrap=_own,
)


def decompose(
    x: ArrayLike,
    method: str | Callable[..., Any] = "vmd",
    *,
    sample_rate: float | None = None,
    seed: int = 0,
    **settings: Any,
) -> Decomposition:
    """Split signals, (..., samples), by a name in `DECOMPOSITIONS` or by your own function.

    Each signal is split alone, except by "mvmd". That takes (..., channels, samples), so give
    it a batch of single channels as `windows[:, None]`.

    Args:
        x: Signals, `(..., samples)`.
        method: A name in `DECOMPOSITIONS`, or a function that returns `(..., modes, samples)`.
        sample_rate: In Hz. Without it, frequencies are in cycles a sample.
        seed: Seeds a method that adds noise.
        **settings: The method's own, such as `n_modes`. `help(DECOMPOSITIONS[method].run)` lists
            them.

    >>> decompose(np.random.default_rng(0).normal(size=256), "emd", n_modes=3).modes.shape
    (3, 256)
    """
    entry = DECOMPOSITIONS.find(method)
    if unknown := settings.keys() - entry.accepted(settings).keys():
        known = ", ".join(entry.settings.model_fields) or "none"
        raise InputError(f"{entry.title} has no setting {min(unknown)!r}. Its settings: {known}.")
    signal = as_signal(x)
    rate = None if sample_rate is None else check_positive("sample_rate", sample_rate)
    supplied = entry.accepted({"sample_rate": rate, "seed": seed})
    entry.check_signature("signals", "split(x, n_modes=3)", signal, **settings, **supplied)
    answer = entry.call(signal, settings=settings, **supplied)
    if isinstance(answer, Decomposition):
        _check_shape(answer.modes.shape, signal.shape, entry.title)
        return replace(answer, signal=signal)
    modes = as_signal(answer, name=f"What {entry.title} returned")
    _check_shape(modes.shape, signal.shape, entry.title)
    centers, batch = (rate or 1) * spectral_centroids(modes), signal.shape[:-1]
    return Decomposition(
        signal, modes, centers, np.ones(batch, bool), np.zeros(batch, np.int64), rate, entry.title
    )


def _check_shape(modes: tuple[int, ...], signal: tuple[int, ...], title: str) -> None:
    if 0 in modes or len(modes) != len(signal) + 1 or (*modes[:-2], modes[-1]) != signal:
        raise InputError(
            f"{title} must turn (..., samples) into (..., modes, samples), but it turned "
            f"{signal} into {modes}. Join modes with np.stack(modes, axis=-2)."
        )
