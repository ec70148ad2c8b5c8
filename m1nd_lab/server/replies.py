"""One agent's call, from arguments to a bounded MCP result."""

import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from mcp import types

from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.callers import Caller
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.server.asking import decide, question_for
from m1nd_lab.server.discovery import find_bridge
from m1nd_lab.text.budget import (
    DEFAULT_CHARACTERS,
    FEWEST_CHARACTERS,
    MOST_CHARACTERS,
    Form,
    Reply,
    answer_reply,
    refusal_reply,
)
from m1nd_lab.verbs.approvals import grant_to_bridge
from m1nd_lab.verbs.dispatch import continuation, dispatch, unwrapped
from m1nd_lab.verbs.engine import Engine

ToolResult = types.CallToolResult | types.InputRequiredResult

_EAGER_SWITCH_SECONDS = 1e-4


@dataclass(frozen=True)
class Peer:
    """The client at the other end. `can_ask` is its own word, and counts only if it is a bridge."""

    principal: str
    name: str
    can_ask: bool = False


def admitted(engine: Engine, peer: Peer) -> tuple[Caller, bool]:
    """The peer as a caller, with what its bridge was allowed, and whether its answers count as the person's."""
    bridge = find_bridge(engine.state, peer.principal)
    caller = engine.agents.admit(peer.principal, peer.name, bridge)
    if bridge and bridge.allowed:
        grant_to_bridge(engine, caller, bridge.allowed, bridge)
    return caller, peer.can_ask and bridge is not None


def reply_to(engine: Engine, peer: Peer, request: types.CallToolRequestParams, progress: Progress) -> ToolResult:
    """Never raises: the SDK would report an exception only as "Internal server error"."""
    name, arguments = request.name, request.arguments or {}
    journaled: list[int] = []
    form, budget = _format(name, arguments)
    may_ask = False
    try:
        caller, may_ask = admitted(engine, peer)
        if may_ask and request.request_state:
            may_ask = False
            if cursor := decide(engine, caller, request.request_state, request.input_responses or {}, progress):
                name, own = unwrapped(name, arguments)
                arguments = {**own, "cursor": cursor}
        answer = dispatch(
            engine, caller, name, arguments,
            progress=progress, default_budget=DEFAULT_CHARACTERS, on_journaled=journaled.append,
        )  # fmt: skip
        verb, given = unwrapped(name, arguments)
        row = int(str(given.get("cursor") or "0").rpartition(".")[2])

        def again(needed: int) -> Call:
            paging = {"reply": form} if form == "json" else {}
            return continuation(engine, verb, answer, row, {**paging, "max_output_chars": needed})

        reply = answer_reply(answer, form, budget, again)
    except Refusal as refusal:
        with suppress(Refusal):
            if may_ask and (question := question_for(engine, refusal)):
                return question
        reply = refusal_reply(refusal, form, budget)
    except Exception as error:
        reason = f"m1nd Lab failed with {type(error).__name__}: {error}."
        hint = "This is a fault in m1nd Lab. The same call in Python shows the traceback."
        reply = refusal_reply(Refusal("internal_error", reason, hint, call("health")), form, budget)
    with suppress(Refusal):  # The reply matters more than the record of its size.
        for seq in journaled[-1:]:
            engine.journal.record_reply(seq, reply.size)
    return _result(reply)


def refused(refusal: Refusal, name: str, arguments: Mapping[str, Any]) -> types.CallToolResult:
    return _result(refusal_reply(refusal, *_format(name, arguments)))


class EagerSwitching:
    """Shortens the interpreter's time slice while requests are in flight.

    A thread gives up the GIL at every system call. While a cell spins, it then waits a whole slice (5 ms) to get it
    back, which would turn a search of a few thousand files into half a minute.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._requests = 0
        self._usual = sys.getswitchinterval()

    @contextmanager
    def during_request(self) -> Iterator[None]:
        with self._lock:
            if not self._requests:
                self._usual = sys.getswitchinterval()
                sys.setswitchinterval(_EAGER_SWITCH_SECONDS)
            self._requests += 1
        try:
            yield
        finally:
            with self._lock:
                self._requests -= 1
                if not self._requests:
                    sys.setswitchinterval(self._usual)


def _format(name: str, arguments: Mapping[str, Any]) -> tuple[Form, int]:
    """The reply's form and budget. They are read leniently, since a refusal of them must be formatted too."""
    arguments = unwrapped(name, arguments)[1]
    try:
        budget = int(arguments.get("max_output_chars") or DEFAULT_CHARACTERS)
    except (TypeError, ValueError, OverflowError):
        budget = DEFAULT_CHARACTERS
    return "json" if arguments.get("reply") == "json" else "text", min(max(budget, FEWEST_CHARACTERS), MOST_CHARACTERS)


def _result(reply: Reply) -> types.CallToolResult:
    text = types.TextContent(type="text", text=reply.text.encode(errors="replace").decode())
    structured: dict[str, Any] = {} if reply.data is None else {"structured_content": reply.data}
    return types.CallToolResult(content=[text], is_error=reply.is_refusal, **structured)
