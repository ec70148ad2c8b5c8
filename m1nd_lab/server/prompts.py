"""The agent pack's modes as MCP prompts."""

from mcp import MCPError, types

from m1nd_lab.verbs.pack import Mode, offered_modes
from m1nd_lab.wording import quoted

_TASK = types.PromptArgument(name="task", description="What to work on.", required=False)


async def list_prompts(_context: object, _params: object) -> types.ListPromptsResult:
    prompts = [types.Prompt(name=mode.name, description=mode.purpose, arguments=[_TASK]) for mode in _served().values()]
    return types.ListPromptsResult(prompts=prompts)


async def get_prompt(_context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
    mode = _served().get(params.name)
    if mode is None:
        reason = f"There is no prompt {quoted(params.name)}. Choose one of {', '.join(_served())}."
        raise MCPError(types.INVALID_PARAMS, reason)
    text = types.TextContent(type="text", text=mode.text((params.arguments or {}).get("task", "")))
    return types.GetPromptResult(description=mode.purpose, messages=[types.PromptMessage(role="user", content=text)])


def _served() -> dict[str, Mode]:
    return {name: mode for name, mode in offered_modes().items() if mode.lines}
