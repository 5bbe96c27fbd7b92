"""The families of features that come from spectra, shaft speed and geometry."""

from fdcore.features.bands import band_kurtosis, mesh_levels, order_levels, spectral_shape
from fdcore.features.family import Family
from fdcore.features.modulation import bearing_lines, envelope_levels

PHYSICAL_FEATURES: dict[str, Family] = {
    "spectral_shape": Family("Spectral shape", spectral_shape),
    "order_spectrum": Family("Order spectrum", order_levels, uses_speed=True),
    "envelope_spectrum": Family("Envelope spectrum", envelope_levels, uses_speed=True),
    "bearing_lines": Family("Bearing fault lines", bearing_lines, uses_speed=True),
    "gear_mesh": Family("Gear mesh and sidebands", mesh_levels, uses_speed=True),
    "band_kurtosis": Family("Band kurtosis", band_kurtosis),
}
