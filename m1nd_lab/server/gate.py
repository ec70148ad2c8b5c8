"""The door of the HTTP server: the bearer token, and the secret that tells one client from another."""

import json
import secrets
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from m1nd_lab.server.replies import EagerSwitching

CLIENT_HEADER = "m1nd-client"
_COOKIE = "m1nd_client"
_WRONG_TOKEN = (
    "m1nd Lab: the bearer token is missing or wrong. It changes with each lab.serve(); send "
    "'Authorization: Bearer <server.token>', or attach through `m1nd-lab mcp`, which finds it by itself."
)
_switching = EagerSwitching()


def client_secret(connection: HTTPConnection) -> str | None:
    """The bridge sends its own. Any other client is known by its MCP session, or else by the cookie it was given."""
    headers = connection.headers
    return headers.get(CLIENT_HEADER) or headers.get("mcp-session-id") or connection.cookies.get(_COOKIE)


class Gate:
    def __init__(self, app: ASGIApp, token: str, on_leave: Callable[[str], None]) -> None:
        self._app = app
        self._authorization = f"Bearer {token}".encode()
        self._on_leave = on_leave

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        if not secrets.compare_digest(connection.headers.get("authorization", "").encode(), self._authorization):
            body = {"jsonrpc": "2.0", "id": None, "error": {"code": -32001, "message": _WRONG_TOKEN}}
            await Response(json.dumps(body), 401, {"WWW-Authenticate": "Bearer"}, "application/json")(
                scope, receive, send
            )
            return
        secret = client_secret(connection)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and secret is None:
                cookie = f"{_COOKIE}={secrets.token_urlsafe(24)}; HttpOnly; SameSite=Strict"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        if scope["method"] == "DELETE" and secret:
            self._on_leave(secret)
        if scope["method"] == "GET":  # A stream that stays open and idle.
            await self._app(scope, receive, send)
        else:
            with _switching.during_request():
                await self._app(scope, receive, send_with_cookie)
