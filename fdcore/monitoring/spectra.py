"""A recording's spectra beside the baseline's, and all recordings' spectra in time."""

import numpy as np

from fdcore.core.checks import Floats, Ints
from fdcore.core.errors import InputError
from fdcore.machinery.signatures import SIGNATURES
from fdcore.monitoring.findings import Findings
from fdcore.monitoring.history import Point
from fdcore.monitoring.indicators import WATERFALL_BINS, PowerSpectra, spectra_of

BASELINE_SPECTRA = 7
WATERFALL_COLUMNS = 400


def beside_baseline(findings: Findings, index: int, channel: int) -> dict[str, PowerSpectra]:
    """Read a recording again, and take the median of its baseline's nearest in speed."""
    history, scores = findings.history, findings.scores
    if history.rows[index, channel] < 0:
        raise InputError(f"{history.names[index]} has no channel {history.channels[channel]}.")
    baseline = scores.baselines[index, channel]
    alike = (scores.baselines[:, channel] == baseline) | (baseline < 0)
    members = np.flatnonzero(scores.joined[:, channel] & alike)
    speeds = np.nan_to_num(history.fact("rpm"))
    members = members[np.abs(speeds[members] - speeds[index]).argsort()[:BASELINE_SPECTRA]]

    def read(at: int) -> PowerSpectra:
        reading, recording = history.readings[at], history.points[at].member.read()
        x = recording.signals[[history.rows[at, channel]]] * history.scales[at, channel]
        return spectra_of(x - x.mean(), reading.sample_rate, reading.rpm)

    chosen, usual = read(index), list(map(read, members.tolist()))
    if not usual:
        return {"this recording": chosen}

    def median(part: str) -> Floats:
        hertz = chosen.step * np.arange(getattr(chosen, part).size)
        powers = [
            np.interp(hertz, spectra.step * np.arange(power.size), power, right=np.nan)
            for spectra in usual
            for power in getattr(spectra, part)
        ]
        return np.median(powers, axis=0, keepdims=True)

    middle = PowerSpectra(chosen.step, median("signal"), median("envelope"))
    return {"this recording": chosen, "baseline": middle}


def fault_frequencies(point: Point) -> dict[str, float]:
    """Return the Hz at which the geometry puts each bearing fault in a recording's envelope."""
    rpm, machine = point.reading.rpm, point.member.read().machine
    return {
        signature.title: comb.order * rpm / 60
        for signature in SIGNATURES.values()
        if rpm and signature.shows_in == "envelope" and not signature.in_healthy
        for comb in signature.combs(machine)[:1]
    }


def waterfall(findings: Findings, channel: int) -> tuple[Ints, Floats, Floats]:
    """Return the recordings shown, the Hz, and the dB of shape (frequencies, recordings)."""
    history = findings.history
    shown = np.flatnonzero((findings.levels["rms"][:, channel] > 0) & ~findings.scores.stopped)
    shown = shown[:: 1 + len(shown) // WATERFALL_COLUMNS]
    rates = history.fact("sample_rate")
    shares = (np.arange(WATERFALL_BINS) + 0.5) / (2 * WATERFALL_BINS)
    hertz, columns = shares * rates[shown].max(initial=1), []
    for index in shown.tolist():
        spectrum = history.readings[index].spectrum[history.rows[index, channel]]
        column = np.interp(hertz, shares * rates[index], spectrum, right=np.nan)
        columns.append(column + 20 * np.log10(history.scales[index, channel]))
    return shown, hertz, np.reshape(columns, (-1, WATERFALL_BINS)).T
