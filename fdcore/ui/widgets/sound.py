"""Listening to a signal."""

import numpy as np
import scipy
import streamlit as st

from fdcore.core.checks import Floats

MAX_SECONDS = 10
# Browsers refuse rates far from those of audio.
LOWEST_RATE, HIGHEST_RATE = 8000, 48_000


def listen(signal: Floats, sample_rate: float, title: str) -> None:
    """Draw a player for the signal's start, at its true pitch and at full loudness."""
    sound = signal[: round(MAX_SECONDS * sample_rate)]
    rate = round(min(max(sample_rate, LOWEST_RATE), HIGHEST_RATE))
    with st.container(gap=None):
        st.text(title)
        if sound.size < 2 or not np.ptp(sound):
            st.caption("There is nothing to hear.")
            return
        if rate != sample_rate:
            sound = scipy.signal.resample(sound, max(2, round(sound.size * rate / sample_rate)))
        st.audio(sound - sound.mean(), sample_rate=rate, loop=True, alt=title)
