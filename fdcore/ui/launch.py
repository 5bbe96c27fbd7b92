"""Starts Streamlit in this process."""

from pathlib import Path

from streamlit.web import cli


def launch(script: Path, *, address: str, port: int | None, browser: bool) -> None:
    flags = [f"--server.address={address}", "--browser.gatherUsageStats=false"]
    if port is not None:
        flags.append(f"--server.port={port}")
    if not browser:
        flags.append("--server.headless=true")
    cli.main(["run", str(script), *flags], prog_name="streamlit")
