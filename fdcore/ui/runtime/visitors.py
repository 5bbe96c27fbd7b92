"""Telling visitors apart by a cookie, which no address and no script on the page can give away."""

import hashlib
import re
import secrets

import streamlit as st
from starlette.middleware.base import RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

COOKIE = "fdcore_visitor"
KEEP_SECONDS = 400 * 86_400  # Browsers allow no more.


def current_visitor() -> str:
    """A digest of the cookie, so that nothing on the server's disk can stand in for it."""
    return hashlib.sha256(_secret(st.context.cookies.get(COOKIE)).encode()).hexdigest()


async def visitor_cookie(request: Request, respond: RequestResponseEndpoint) -> Response:
    """Give a browser its cookie, or renew it, with each page that it loads."""
    response = await respond(request)
    is_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if is_page and response.status_code in (200, 304):
        secret, is_https = _secret(request.cookies.get(COOKIE)), request.url.scheme == "https"
        # Without a path, the browser uses the page's folder, which a proxy may hide from us.
        response.set_cookie(COOKIE, secret, KEEP_SECONDS, path=None, secure=is_https, httponly=True)
        response.headers["cache-control"] = "private, no-cache"
    return response


def _secret(sent: str | None) -> str:
    return str(sent) if re.fullmatch("[0-9a-f]{64}", str(sent)) else secrets.token_hex(32)
