"""The MCP server that both transports run: the tool list, and one handler for every call."""

import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

import anyio.from_thread
from mcp import types
from mcp.server import Server, ServerRequestContext

from m1nd_lab.indexing.update import Progress
from m1nd_lab.server.replies import ToolResult
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import Verb
from m1nd_lab.verbs.reference import argument_schemas

ToolSet = Literal["core", "all"]
RequestContext = ServerRequestContext[Any, Any]
Handler = Callable[[RequestContext, types.CallToolRequestParams], Awaitable[ToolResult]]
Reporter = Callable[[str | None], Coroutine[Any, Any, None]]

CAN_ASK = "m1nd-lab/can-ask"  # In a request's `_meta`: the bridge's host can put a question to the person.

INSTRUCTIONS = """\
m1nd Lab holds a graph of this repository, always fresh, and shares it with a person in a notebook.
Find code with seek (by purpose) or search (exact text), read it with view, and call impact before changing it.
Name a node by path, path:line, name or Class.method. Possible callers share only a name: read them to be sure.
A reply ends with `next:`, a call that works as given; `more:` continues a cut reply. Send unlisted verbs through call.
Every tool also takes reply="json", max_output_chars (8000) and agent_id (a signature).
attention tells what the person has selected, and show puts a result in front of them."""

_PROGRESS_SECONDS = 0.5
_CALL = types.Tool(
    name="call",
    description="Call any verb by name, listed here or not. help lists them all.",
    input_schema={
        "type": "object",
        "properties": {"verb": {"type": "string"}, "arguments": {"type": "object"}},
        "required": ["verb"],
    },
)


def build_server(handle: Handler, tool_set: Callable[[], ToolSet]) -> Server[Any]:
    async def list_tools(_: RequestContext, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools_in(tool_set()))

    return Server(
        "m1nd-lab",
        version=version("m1nd-lab"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=handle,
    )


@cache
def tools_in(tool_set: ToolSet) -> list[types.Tool]:
    return [*(_tool(verb) for verb in PUBLIC_VERBS if tool_set == "all" or verb.reach == "core"), _CALL]


def client_name(context: RequestContext) -> str:
    params = context.session.client_params
    return params.client_info.name if params else "agent"


def reporter_for(context: RequestContext) -> Reporter:
    """Progress notifications for one request. The number sent is its age in seconds, since it may only rise."""
    started = time.monotonic()

    async def report(message: str | None) -> None:
        with suppress(Exception):  # The work goes on if the client has left.
            await context.session.report_progress(round(time.monotonic() - started, 3), None, message)

    return report


def progress_to(report: Reporter) -> Progress:
    """Progress from a worker thread."""
    last = time.monotonic()

    def progress(phase: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _PROGRESS_SECONDS:
            last = time.monotonic()
            with suppress(Exception):
                anyio.from_thread.run(report, f"{phase}: {done:,} of {total:,} files")

    return progress


def _tool(verb: Verb) -> types.Tool:
    """Every agent pays for this text in every session, so only the required arguments are described."""
    schemas = argument_schemas(verb)
    for name in verb.required:
        schemas[name]["description"] = verb.parameter_docs[name]
    for name in ("reply", "max_output_chars"):
        schemas[name] = {keyword: value for keyword, value in schemas[name].items() if keyword in ("type", "enum")}
    approval = f"Needs approval for {verb.approval.when}. " if verb.approval else ""
    first_sentence = " ".join(verb.details.split()).partition(". ")[0].rstrip(".")
    return types.Tool(
        name=verb.name,
        description=f"{approval}{verb.question} {first_sentence}.",
        input_schema={"type": "object", "properties": schemas} | ({"required": verb.required} if verb.required else {}),
        annotations=types.ToolAnnotations(read_only_hint=verb.writes == "none"),
    )
