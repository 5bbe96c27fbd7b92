"""Ways to look at the signal behind a check for oneself."""

from dataclasses import dataclass
from typing import Any, cast

from fdcore.condition.evidence import Evidence
from fdcore.core.checks import Floats
from fdcore.data.recording import Recording
from fdcore.decomposition.vmd import vmd
from fdcore.machinery.demodulation import EnvelopeSpectrum, demodulate
from fdcore.machinery.kurtogram import Kurtogram, kurtogram

# Enough for sharp envelope lines, and few enough for a decomposition to follow a slider.
MAX_DECOMPOSED_SAMPLES = 2**18


@dataclass(frozen=True, eq=False)
class Inspection:
    """A recording with its evidence, and the reference that it was compared with."""

    evidence: Evidence
    recording: Recording
    reference: Recording | None = None

    @property
    def signal(self) -> Floats:
        """The channel that the evidence rests on."""
        return self.recording.signals[self.recording.channel_names.index(self.evidence.channel)]

    @property
    def sample_rate(self) -> float:
        return cast(float, self.recording.sample_rate)

    def envelope_spectrum(self, signal: Floats | None = None, **options: Any) -> EnvelopeSpectrum:
        """Call `demodulate` on the channel or a `signal` taken from it, with the lines marked."""
        if checked := self.evidence.bearing_check:
            options |= {"rpm": checked.rpm, "bearing": self.evidence.machine.bearing}
        signal = self.signal if signal is None else signal
        return demodulate(signal, sample_rate=self.sample_rate, **options)

    def kurtogram(self) -> tuple[Kurtogram, EnvelopeSpectrum]:
        """Return the kurtogram, and the envelope spectrum of its most impulsive band."""
        spectrum = self.envelope_spectrum(band="kurtogram")
        low, high = spectrum.band
        # Narrower bands are left out, so that the one outlined is the one demodulated.
        narrowest = 0.999 * (high - low)
        return kurtogram(self.signal, sample_rate=self.sample_rate, narrowest=narrowest), spectrum

    def mode_spectra(self, n_modes: int, alpha: float) -> list[tuple[float, EnvelopeSpectrum]]:
        """Return each VMD mode's centre in Hz and its envelope spectrum, from low to high."""
        signal = self.signal[:MAX_DECOMPOSED_SAMPLES]
        decomposition = vmd(signal - signal.mean(), n_modes, alpha, sample_rate=self.sample_rate)
        spectra = map(self.envelope_spectrum, decomposition.modes)
        return list(zip(decomposition.center_frequencies.tolist(), spectra, strict=True))
