"""A long text file is parsed in pieces, whose seams must not show."""

import numpy as np
import pytest

import fdcore
from fdcore.data.readers import body

SAMPLES = np.random.default_rng(0).normal(size=(600, 2)).round(4)
HEAD = ["A title", "", "x,y"]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(body, "PIECE_BYTES", 40)

    def read_with(changed, newline="\n", encoding="utf-8"):
        rows = [changed.get(index, f"{x},{y}") for index, (x, y) in enumerate(SAMPLES)]
        (tmp_path / "a.csv").write_bytes(newline.join(HEAD + rows).encode(encoding))
        return fdcore.read_recording(tmp_path / "a.csv")

    return read_with


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_sample_arrives_once(read, newline, encoding):
    assert (read({}, newline, encoding).signals == SAMPLES.T).all()


@pytest.mark.parametrize("flaw", ["1.5,2.5,3.5", "1.5,oops", "1.5,"])
@pytest.mark.parametrize("index", range(500, 504))
def test_a_flaw_is_named_by_its_row_wherever_a_piece_begins(read, flaw, index):
    with pytest.raises(fdcore.InputError, match=rf"row {len(HEAD) + index + 1}\b"):
        read({index: flaw})
