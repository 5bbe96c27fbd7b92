"""The command that starts the app."""

import os
from pathlib import Path
from typing import Annotated

import typer

import fdcore


def app(
    address: Annotated[
        str, typer.Option(help="Any but a loopback address switches classroom mode on.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")
    ] = None,
    classroom: Annotated[
        bool, typer.Option("--classroom", help="Treat every visitor as a stranger.")
    ] = False,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
) -> None:
    """Open the workbench in the browser."""
    from fdcore.ui.launch import launch

    if classroom:
        os.environ["FDCORE_CLASSROOM"] = "1"
    package = Path(fdcore.__file__).parent
    # A wheel carries the app inside the package, and a checkout beside it.
    folder = package / "_app" if (package / "_app").is_dir() else package.parent
    launch(folder / "app.py", address=address, port=port, browser=browser)
