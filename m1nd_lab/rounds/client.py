"""An MCP client for code that is not asynchronous."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

_PATIENCE_SECONDS = 600


class Reply(NamedTuple):
    """`progress` counts the notifications that came before it."""

    text: str
    progress: int


class Session:
    def __init__(self, portal: BlockingPortal, client: Client) -> None:
        self._portal = portal
        self._client = client

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Reply:
        heard: list[object] = []

        async def hear(progress: float, total: float | None, message: str | None) -> None:
            heard.append(message)

        result = self._portal.call(partial(self._client.call_tool, tool, dict(arguments), progress_callback=hear))
        return Reply("".join(part.text for part in result.content if isinstance(part, types.TextContent)), len(heard))

    def tools(self) -> list[types.Tool]:
        return self._portal.call(self._client.list_tools).tools


@contextmanager
def connected(url: str, token: str, name: str) -> Iterator[Session]:
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=_PATIENCE_SECONDS)
    transport, about = streamable_http_client(url, http_client=http), types.Implementation(name=name, version="1")
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(http),
        portal.wrap_async_context_manager(Client(transport, client_info=about)) as client,
    ):
        yield Session(portal, client)
