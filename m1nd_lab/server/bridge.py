"""MCP over stdio. Each call goes to the project's live kernel or, while there is none, to an engine in this process."""

import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.stdio import stdio_server

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.callers import principal_of
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.server.discovery import Announcement, find_server
from m1nd_lab.server.gate import CLIENT_HEADER
from m1nd_lab.server.replies import refused, reply_to
from m1nd_lab.server.tools import RequestContext, ToolSet, build_server, client_name, progress_for
from m1nd_lab.source.roots import require_folder
from m1nd_lab.store.folders import StateFolder
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.verbs.dispatch import unwrapped
from m1nd_lab.verbs.engine import Engine

# This revision has no handshake, so a restarted kernel needs no introduction.
_STATELESS_REVISION = "2026-07-28"


def run_bridge(folder: Path, state: StateFolder, tools: ToolSet | None) -> None:
    anyio.run(_Bridge(folder, state, tools).serve)


class _Bridge:
    def __init__(self, folder: Path, state: StateFolder, tools: ToolSet | None) -> None:
        self._folder = folder
        self._state = state
        self._tools = tools
        self._secret = secrets.token_urlsafe(32)  # Outlives kernels, and so do the requests and grants bound to it.
        self._lock = threading.Lock()
        self._engine: Engine | None = None
        self._local_calls = 0

    async def serve(self) -> None:
        server = build_server(self._handle, self._tool_set)
        try:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            await self._leave()

    def _tool_set(self) -> ToolSet:
        kernel = find_server(self._state, self._folder)
        return self._tools or (kernel.tools if kernel else "core")

    async def _handle(self, context: RequestContext, name: str, arguments: Mapping[str, Any]) -> types.CallToolResult:
        if kernel := find_server(self._state, self._folder):
            self._folder = Path(kernel.project)
            await anyio.to_thread.run_sync(self._retire_engine)
            try:
                return await self._forward(kernel, context, name, arguments)
            except Exception as error:
                if refusal := _unless_repeatable(error, unwrapped(name, arguments)[0]):
                    return refused(refusal, name, arguments)
        return await anyio.to_thread.run_sync(
            self._answer_here, client_name(context), name, arguments, progress_for(context), abandon_on_cancel=True
        )

    async def _forward(
        self, kernel: Announcement, context: RequestContext, name: str, arguments: Mapping[str, Any]
    ) -> types.CallToolResult:
        identity = types.Implementation(name=client_name(context), version="")
        async with self._http(kernel) as http:
            transport = streamable_http_client(kernel.url, http_client=http, max_sse_event_size=None)
            async with Client(
                transport, client_info=identity, mode=_STATELESS_REVISION, validate_tool_results=False
            ) as client:
                return await client.call_tool(name, dict(arguments), progress_callback=context.session.report_progress)

    def _http(self, kernel: Announcement) -> httpx2.AsyncClient:
        """Plain HTTP on loopback: no proxy may see the token, and there are no certificates to load."""
        headers = {"Authorization": f"Bearer {kernel.token}", CLIENT_HEADER: self._secret}
        return httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=httpx2.Timeout(10, read=None))

    def _answer_here(
        self, client: str, name: str, arguments: Mapping[str, Any], progress: Progress
    ) -> types.CallToolResult:
        with self._lock:
            try:
                engine = self._engine = self._engine or Engine(
                    require_folder(self._folder), self._state, progress=progress
                )
            except Refusal as refusal:
                return refused(refusal, name, arguments)
            self._local_calls += 1
        try:
            return reply_to(engine, principal_of(self._secret, client), client, name, arguments, progress)
        finally:
            with self._lock:
                self._local_calls -= 1

    def _retire_engine(self) -> None:
        """Free the memory of an engine that a kernel has made needless."""
        if self._lock.acquire(blocking=False):
            try:
                if self._engine and not self._local_calls:
                    self._engine.close()
                    self._engine = None
            finally:
                self._lock.release()

    async def _leave(self) -> None:
        if self._engine:
            self._engine.agents.leave(principal_of(self._secret, ""))
            self._retire_engine()
        elif kernel := find_server(self._state, self._folder):
            with anyio.move_on_after(1, shield=True), suppress(httpx2.HTTPError):
                async with self._http(kernel) as http:
                    await http.delete(kernel.url)


def _unless_repeatable(error: BaseException, verb: str) -> Refusal | None:
    """A call that the kernel did not answer is run here, unless it may have had an effect there already."""
    causes = _causes(error)
    if any(isinstance(cause, httpx2.ConnectError) for cause in causes) or (
        verb in VERBS and VERBS[verb].writes == "none"
    ):
        return None
    reason = next((cause.message for cause in causes if isinstance(cause, MCPError)), "the connection broke")
    hint = "The call may or may not have run. Check the journal before you repeat it."
    return Refusal("kernel_lost", f"The kernel did not answer: {reason}.", hint, call("journal", limit=5))


def _causes(error: BaseException) -> list[BaseException]:
    inner = [*error.exceptions] if isinstance(error, BaseExceptionGroup) else [*filter(None, [error.__cause__])]
    return [error, *(cause for item in inner for cause in _causes(item))]
