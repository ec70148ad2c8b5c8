"""The board and the memories as MCP resources. Reading one is a call, so it is bounded and journaled like any other.

The list is fixed: hosts ask for it at their start, which must not set off the indexing of a project.
"""

from urllib.parse import unquote

from mcp import MCPError, types

from m1nd_lab.wording import quoted

_TEXT = "text/plain"
_BOARD = types.Resource(
    uri="m1nd://board",
    name="board",
    description="The findings, hypotheses and questions of the person and the agents, with stale ones marked.",
    mime_type=_TEXT,
)
_MEMORIES = types.Resource(
    uri="m1nd://memories",
    name="memories",
    description="The claims remembered about this project, with their evidence, and stale ones marked.",
    mime_type=_TEXT,
)
_MEMORY = types.ResourceTemplate(
    uri_template=f"{_MEMORIES.uri}/{{slug}}", name="memory", description="One memory's claims in full.", mime_type=_TEXT
)


async def list_resources(_context: object, _params: object) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[_BOARD, _MEMORIES])


async def list_templates(_context: object, _params: object) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[_MEMORY])


def call_for(uri: str) -> types.CallToolRequestParams:
    if uri.removesuffix("/") == _BOARD.uri:
        return types.CallToolRequestParams(name="note")
    if f"{uri}/".startswith(f"{_MEMORIES.uri}/"):
        slug = unquote(uri.removeprefix(_MEMORIES.uri).strip("/"))
        return types.CallToolRequestParams(name="read_memories", arguments={"slug": slug} if slug else {})
    reason = f"There is no resource {quoted(uri)}. Read {_BOARD.uri}, {_MEMORIES.uri} or {_MEMORY.uri_template}."
    raise MCPError(types.INVALID_PARAMS, reason)


def contents_of(uri: str, result: types.CallToolResult) -> types.ReadResourceResult:
    text = "".join(part.text for part in result.content if isinstance(part, types.TextContent))
    if result.is_error:
        is_mistake = text.startswith("refused (invalid_params)")
        raise MCPError(types.INVALID_PARAMS if is_mistake else types.INTERNAL_ERROR, text)
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=_TEXT, text=text)])
