"""The command that starts the app."""

import os
from typing import Annotated

import typer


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
    launch(address=address, port=port, browser=browser)
