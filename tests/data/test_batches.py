"""A fault in a manifest costs a batch only the files that it concerns."""

import numpy as np
import pytest

import fdcore


def errors(folder, manifest):
    (folder / "sub").mkdir()
    for name in ("sub/a", "sub/b", "c"):
        np.save(folder / f"{name}.npy", np.random.default_rng(0).standard_normal(12_000))
    (folder / "sub" / "list.csv").write_text(manifest)
    table = fdcore.check(folder, sample_rate=12_000, rpm=1500, bearing="6205").table()
    assert table["recording"].is_unique
    return dict(zip(table["recording"], table["error"], strict=True))


@pytest.mark.parametrize(
    ("manifest", "failed", "message", "n_rows"),
    [
        ("path,rpm\n,1500\na.npy,1500\n", ["sub/list.csv, row 2"], "Row 2: It has no path", 4),
        ("rpm,path\n1797,5,a.npy\n1500,b.npy\n", ["sub/a.npy"], "Row 2: It has more cells", 3),
        (
            "path,rpms\na.npy,900\n",
            ["sub/a.npy"],
            "list.csv: There is no manifest column 'rpms'",
            3,
        ),
        (
            'path,label\na.npy,"' + "x" * 140_000,
            ["sub/list.csv", "sub/a.npy", "sub/b.npy"],
            "not valid CSV",
            4,
        ),
    ],
    ids=["no path", "surplus cell", "misspelt column", "unreadable"],
)
def test_only_the_files_concerned_fail(tmp_path, manifest, failed, message, n_rows):
    found = errors(tmp_path, manifest)
    assert len(found) == n_rows
    assert sorted(name for name, error in found.items() if error) == sorted(failed)
    assert all(message in found[name] for name in failed)
