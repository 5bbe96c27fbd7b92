import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose

from fdcore.decomposition.wavelet_packet import wavelet_packet
from tests.decomposition.naive import noisy_tones


@pytest.mark.parametrize("wavelet", ["haar", "db4", "coif2"])
def test_each_mode_is_one_node_of_pywavelets_tree(wavelet):
    x = noisy_tones(301)
    for index, mode in enumerate(wavelet_packet(x, 8, wavelet=wavelet).modes):
        tree = pywt.WaveletPacket(x, wavelet, "symmetric", maxlevel=3)
        for other, node in enumerate(tree.get_level(3, "freq")):
            node.data = node.data * (other == index)
        assert_allclose(mode, tree.reconstruct(), atol=1e-10)


@pytest.mark.parametrize(
    "sixteenths", [[2, 6, 12], [1, 3, 6, 10, 14], [1, 3, 5, 7, 10, 14], [1, 3, 5, 7, 9, 11, 14]]
)
def test_the_lowest_bands_are_the_narrowest(sixteenths):
    for index, middle in enumerate(np.divide(sixteenths, 32)):
        x = np.sin(2 * np.pi * middle * np.arange(1024))
        found = wavelet_packet(x, len(sixteenths), wavelet="db20")
        assert found.modes[index].var() > 0.8 * x.var()
        assert_allclose(found.center_frequencies, np.divide(sixteenths, 32), atol=1e-4)


def test_db1_is_haar():
    x = np.random.default_rng(0).normal(size=100)
    assert_allclose(*(wavelet_packet(x, 3, wavelet=name).modes for name in ("db1", "haar")))
