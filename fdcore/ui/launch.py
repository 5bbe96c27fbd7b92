"""Starts Streamlit in this process."""

import runpy
import sys
from pathlib import Path


def app_folder() -> Path:
    """A wheel carries the app and the lessons inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parent


def launch(*, address: str, port: int | None, browser: bool) -> None:
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false"]
    if port is not None:
        flags.append(f"--server.port={port}")
    if not browser:
        flags.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
