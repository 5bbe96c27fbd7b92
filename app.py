"""The fdcore workbench. Start it with `streamlit run app.py` or `fdcore app`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware

from fdcore.ui.messages import show_unexpected
from fdcore.ui.runtime.server import lifespan
from fdcore.ui.runtime.visitors import visitor_cookie
from fdcore.ui.shell import show_app


def main() -> None:
    show_app(Path(__file__).resolve().parent / "pages")


app = st.App(
    main,
    lifespan=lifespan,
    middleware=[Middleware(BaseHTTPMiddleware, dispatch=visitor_cookie)],
    on_script_error=show_unexpected,
)
