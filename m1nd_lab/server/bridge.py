"""MCP over stdio. Each call goes to the project's live kernel or, while there is none, to an engine in this process."""

import secrets
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar, cast

import anyio
import anyio.to_thread
import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.callers import principal_of
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.server.asking import QUESTION
from m1nd_lab.server.discovery import Announcement, enrol, find_server
from m1nd_lab.server.gate import CLIENT_HEADER
from m1nd_lab.server.replies import Peer, ToolResult, refused, reply_to
from m1nd_lab.server.tools import (
    CAN_ASK,
    Reporter,
    RequestContext,
    ToolSet,
    build_server,
    client_name,
    progress_to,
    reporter_for,
)
from m1nd_lab.source.roots import require_folder
from m1nd_lab.store.folders import StateFolder
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.verbs.dispatch import unwrapped
from m1nd_lab.verbs.engine import Engine

# This revision has no handshake, so a restarted kernel needs no introduction.
_STATELESS_REVISION = "2026-07-28"
_FORMS = types.ClientCapabilities(elicitation=types.ElicitationCapability(form=types.FormElicitationCapability()))
_ANSWER_SECONDS = 300
_Outcome = TypeVar("_Outcome")


def run_bridge(folder: Path, state: StateFolder, tools: ToolSet | None, allowed: Sequence[str]) -> None:
    anyio.run(_Bridge(folder, state, tools).serve, allowed)


class _Bridge:
    def __init__(self, folder: Path, state: StateFolder, tools: ToolSet | None) -> None:
        self._folder = folder
        self._state = state
        self._tools = tools
        self._secret = secrets.token_urlsafe(32)  # Outlives kernels, and so do the requests and grants bound to it.
        self._principal = principal_of(self._secret, "")
        self._asked: dict[str, str] = {}  # By request id, the verb of each call whose question is with the host.
        self._lock = threading.Lock()
        self._engine: Engine | None = None
        self._local_calls = 0

    async def serve(self, allowed: Sequence[str]) -> None:
        server = build_server(self._handle, self._tool_set)
        enrolment = enrol(self._state, self._principal, list(allowed))
        try:
            async with stdio_server() as (incoming, outgoing):
                await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            enrolment.unlink(missing_ok=True)
            await self._leave()

    def _tool_set(self) -> ToolSet:
        kernel = find_server(self._state, self._folder)
        return self._tools or (kernel.tools if kernel else "core")

    def _peer(self, context: RequestContext) -> Peer:
        return Peer(self._principal, client_name(context), context.session.check_client_capability(_FORMS))

    async def _handle(self, context: RequestContext, request: types.CallToolRequestParams) -> ToolResult:
        peer, report = self._peer(context), reporter_for(context)
        if self._asked.pop(request.request_state or "", None) != request.name:  # It answers no question of ours.
            request = request.model_copy(update={"request_state": None, "input_responses": None})
        result = await self._send(peer, request, report)
        if isinstance(result, types.CallToolResult):
            return result
        if context.session.protocol_version >= _STATELESS_REVISION:
            self._asked[result.request_state or ""] = request.name
            return result
        answer = {"request_state": result.request_state, "input_responses": {QUESTION: await _ask(context, result)}}
        return await self._send(peer, request.model_copy(update=answer), report)

    async def _send(self, peer: Peer, request: types.CallToolRequestParams, report: Reporter) -> ToolResult:
        name, arguments = request.name, request.arguments or {}
        if kernel := await self._kernel():
            try:
                return await self._forward(kernel, peer, request, report)
            except Exception as error:
                if refusal := _unless_repeatable(error, unwrapped(name, arguments)[0]):
                    return refused(refusal, name, arguments)
        progress = progress_to(report)
        try:
            return await self._here(lambda engine: reply_to(engine, peer, request, progress), progress)
        except Refusal as refusal:
            return refused(refusal, name, arguments)

    async def _kernel(self) -> Announcement | None:
        if kernel := find_server(self._state, self._folder):
            self._folder = Path(kernel.project)
            await anyio.to_thread.run_sync(self._retire_engine)
        return kernel

    async def _forward(
        self, kernel: Announcement, peer: Peer, request: types.CallToolRequestParams, report: Reporter
    ) -> ToolResult:
        async def relay(progress: float, total: float | None, message: str | None) -> None:
            await report(message)

        meta = cast(types.RequestParamsMeta, {CAN_ASK: peer.can_ask})
        async with self._connected(kernel, peer) as client:
            return await client.session.call_tool(
                request.name, request.arguments, progress_callback=relay, meta=meta,
                input_responses=request.input_responses, request_state=request.request_state,
                allow_input_required=True,
            )  # fmt: skip

    @asynccontextmanager
    async def _connected(self, kernel: Announcement, peer: Peer) -> AsyncIterator[Client]:
        identity = types.Implementation(name=peer.name, version="")
        async with self._http(kernel) as http:
            transport = streamable_http_client(kernel.url, http_client=http, max_sse_event_size=None)
            async with Client(
                transport, client_info=identity, mode=_STATELESS_REVISION, validate_tool_results=False
            ) as client:
                yield client

    def _http(self, kernel: Announcement) -> httpx2.AsyncClient:
        """Plain HTTP on loopback: no proxy may see the token, and there are no certificates to load."""
        headers = {"Authorization": f"Bearer {kernel.token}", CLIENT_HEADER: self._secret}
        return httpx2.AsyncClient(headers=headers, trust_env=False, verify=False, timeout=httpx2.Timeout(10, read=None))

    async def _here(self, work: Callable[[Engine], _Outcome], progress: Progress) -> _Outcome:
        def run() -> _Outcome:
            with self._lock:
                engine = self._engine = self._engine or Engine(
                    require_folder(self._folder), self._state, progress=progress
                )
                self._local_calls += 1
            try:
                return work(engine)
            finally:
                with self._lock:
                    self._local_calls -= 1

        return await anyio.to_thread.run_sync(run, abandon_on_cancel=True)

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
            self._engine.agents.leave(self._principal)
            self._retire_engine()
        elif kernel := find_server(self._state, self._folder):
            with anyio.move_on_after(1, shield=True), suppress(httpx2.HTTPError):
                async with self._http(kernel) as http:
                    await http.delete(kernel.url)


async def _ask(context: RequestContext, question: types.InputRequiredResult) -> types.ElicitResult:
    """Put a question as the earlier revisions do, while the call stays open. A failure is no answer."""
    form = (question.input_requests or {})[QUESTION].params
    assert isinstance(form, types.ElicitRequestFormParams)
    with anyio.move_on_after(_ANSWER_SECONDS), suppress(MCPError, ValidationError):
        return await context.session.elicit_form(form.message, form.requested_schema, context.request_id)
    return types.ElicitResult(action="cancel")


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
