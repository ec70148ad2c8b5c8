"""The MCP server that both transports run: what it offers, and one handler for every call."""

import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from typing import Any, Literal

import anyio.from_thread
from mcp import types
from mcp.server import Server, ServerRequestContext

from m1nd_lab.editing.underway import Milestone, progress_text
from m1nd_lab.indexing.update import Progress
from m1nd_lab.server import prompts, resources
from m1nd_lab.server.replies import ToolResult
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import Verb
from m1nd_lab.verbs.pack import instructions
from m1nd_lab.verbs.reference import argument_schemas

ToolSet = Literal["core", "all"]
RequestContext = ServerRequestContext[Any, Any]
Handler = Callable[[RequestContext, types.CallToolRequestParams], Awaitable[ToolResult]]
Reporter = Callable[[str | None], Coroutine[Any, Any, None]]

CAN_ASK = "m1nd-lab/can-ask"  # In a request's `_meta`: the bridge's host can put a question to the person.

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

    async def read_resource(
        context: RequestContext, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        result = await handle(context, resources.call_for(params.uri))
        assert isinstance(result, types.CallToolResult)  # Those calls need no approval.
        return resources.contents_of(params.uri, result)

    return Server(
        "m1nd-lab",
        version=version("m1nd-lab"),
        instructions=instructions(),
        # No argument travels in a header. Unless it is told so, the SDK lists every tool at each call to find out.
        get_tool_input_schema=lambda name: None,
        on_list_tools=list_tools,
        on_call_tool=handle,
        on_list_prompts=prompts.list_prompts,
        on_get_prompt=prompts.get_prompt,
        on_list_resources=resources.list_resources,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=read_resource,
    )


@cache
def tools_in(tool_set: ToolSet) -> list[types.Tool]:
    return [*(_tool(verb) for verb in PUBLIC_VERBS if tool_set == "all" or verb.is_core), _CALL]


def client_name(context: RequestContext) -> str:
    params = context.session.client_params
    return params.client_info.name if params else "agent"


def reporter_for(context: RequestContext) -> Reporter:
    """Progress notifications for one request. The number sent is its age in seconds, since it may only rise."""
    started, sent_ms = time.monotonic(), 0

    async def report(message: str | None) -> None:
        nonlocal sent_ms
        sent_ms = max(sent_ms + 1, round(1000 * (time.monotonic() - started)))
        with suppress(Exception):  # The work goes on if the client has left.
            await context.session.report_progress(sent_ms / 1000, None, message)

    return report


def progress_to(report: Reporter) -> Progress:
    """Progress from a worker thread."""
    last = time.monotonic()

    def progress(phase: str, done: int, total: int) -> None:
        nonlocal last
        if isinstance(phase, Milestone) or time.monotonic() - last >= _PROGRESS_SECONDS:
            last = time.monotonic()
            message = phase.json if isinstance(phase, Milestone) else progress_text(phase, done, total)
            with suppress(Exception):
                anyio.from_thread.run(report, message)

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
        description=approval + verb.question + f" {first_sentence}." * bool(first_sentence),
        input_schema={"type": "object", "properties": schemas} | ({"required": verb.required} if verb.required else {}),
        annotations=types.ToolAnnotations(read_only_hint=verb.writes == "none"),
    )
