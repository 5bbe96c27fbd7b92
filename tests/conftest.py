import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the tests out of the user's cache and saved runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FDCORE_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("FDCORE_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("FDCORE_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings and their manifests."""
    folder = os.environ.get("FDCORE_TEST_DATA")
    if not folder:
        pytest.skip("FDCORE_TEST_DATA names no folder of real recordings")
    return Path(folder).resolve()
