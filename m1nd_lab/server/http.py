"""MCP over HTTP on loopback, from a thread of the kernel."""

import asyncio
import atexit
import logging
import os
import secrets
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

import anyio.to_thread
import uvicorn
from mcp import types

from m1nd_lab.investigation.callers import principal_of
from m1nd_lab.refusal import Refusal
from m1nd_lab.server.discovery import Announcement, announce
from m1nd_lab.server.gate import Gate, client_secret
from m1nd_lab.server.hosts import HOSTS, setup_command
from m1nd_lab.server.replies import Peer, ToolResult, reply_to
from m1nd_lab.server.tools import CAN_ASK, RequestContext, ToolSet, build_server, client_name, progress_to, reporter_for
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.views.assets import render, styles

_HOST = "127.0.0.1"
_START_SECONDS = 30
_NOISY_LOGGERS = ("mcp", "uvicorn", "sse_starlette")


class Server:
    """A running MCP endpoint.

    Attributes:
        url: Where it listens, on loopback.
        token: The bearer token. It is never displayed, so that it does not end up in a saved notebook.
    """

    def __init__(self, engine: Engine, port: int, tools: ToolSet) -> None:
        listener = _listen(port)
        self._engine = engine
        self._tools = tools
        self._port: int = listener.getsockname()[1]
        self.url = f"http://{_HOST}:{self._port}/mcp"
        self.token = secrets.token_urlsafe(32)
        self._announcement: Path | None = None
        for name in _NOISY_LOGGERS:  # Otherwise their records land in whichever cell ran last.
            logging.getLogger(name).propagate = False
            logging.getLogger(name).addHandler(logging.NullHandler())
        app = Gate(build_server(self._handle, lambda: tools).streamable_http_app(), self.token, self._leave)
        config = uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=1)
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._run, args=(listener,), name="m1nd-mcp", daemon=True)
        self._thread.start()
        deadline = time.monotonic() + _START_SECONDS
        while not self._uvicorn.started:
            if not self._thread.is_alive() or time.monotonic() > deadline:
                self.stop()
                raise Refusal("server_failed", "The MCP server did not start.", "Call lab.serve() again.")
            time.sleep(0.005)
        try:
            self._announce()
        except OSError as error:
            self.stop()
            reason = f"The server cannot make itself known in {engine.state.path}: {error.strerror}."
            raise Refusal("state_unavailable", reason, "Free some disk space, and call lab.serve() again.") from None
        atexit.register(self._withdraw)

    def stop(self) -> None:
        """Stop serving. Bridges carry on with an engine of their own."""
        self._withdraw()
        atexit.unregister(self._withdraw)
        self._uvicorn.should_exit = True
        self._thread.join(_START_SECONDS)

    def __repr__(self) -> str:
        if not self._is_running:
            return "The MCP server has stopped."
        return f"Serving MCP at {self.url}. Attach an agent with: {self._command()} (HOST: {', '.join(HOSTS)})"

    def _repr_html_(self) -> str | None:
        if not self._is_running:
            return None
        return str(render("card.html", "serving", styles("theme", "card"), self.url, self._command(), list(HOSTS)))

    @property
    def _is_running(self) -> bool:
        return self._thread.is_alive() and not self._uvicorn.should_exit

    def _announce(self) -> None:
        """Let bridges find this server, as soon as there is a project to find it by."""
        if self._announcement is None and self._engine.project and self._is_running:
            announcement = Announcement(str(self._engine.project), self.url, self.token, self._tools)
            self._announcement = announce(self._engine.state, self._port, announcement)

    def _withdraw(self) -> None:
        if self._announcement:
            self._announcement.unlink(missing_ok=True)

    def _command(self) -> str:
        return setup_command(self._engine.project, self._engine.state)

    def _run(self, listener: socket.socket) -> None:
        async def serve() -> None:
            log = logging.getLogger("uvicorn.error")
            asyncio.get_running_loop().set_exception_handler(lambda _, context: log.error("%s", context))
            await self._uvicorn.serve([listener])

        with listener:
            asyncio.run(serve())

    async def _handle(self, context: RequestContext, request: types.CallToolRequestParams) -> ToolResult:
        progress = progress_to(reporter_for(context))
        return await anyio.to_thread.run_sync(
            reply_to, self._engine, _peer(context), request, progress, abandon_on_cancel=True
        )

    def _leave(self, secret: str) -> None:
        with suppress(Refusal):
            self._engine.agents.leave(principal_of(secret, ""))


def _peer(context: RequestContext) -> Peer:
    client = client_name(context)
    principal = principal_of(client_secret(context.request) if context.request else None, client)
    return Peer(principal, client, (context.meta or {}).get(CAN_ASK) is True)


def _listen(port: int) -> socket.socket:
    # With the protocol named, asyncio turns off Nagle's algorithm, which would add 40 ms to each call.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((_HOST, port))
        listener.listen()
    except (OSError, OverflowError, TypeError) as error:
        listener.close()
        cause = (
            (error.strerror or str(error)).lower() if isinstance(error, OSError) else "a port is a number up to 65535"
        )
        hint = "lab.serve() picks a free port, and the bridge finds it."
        raise Refusal("port_unavailable", f"Port {port!r} cannot be used: {cause}.", hint) from None
    return listener
