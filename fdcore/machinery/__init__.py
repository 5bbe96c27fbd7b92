"""The physics of rotating machines: fault frequencies, speed and envelopes."""
