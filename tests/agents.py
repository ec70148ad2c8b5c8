"""The MCP SDK's own client, callable from plain test code."""

import json
import os
import re
from contextlib import contextmanager
from functools import partial

import httpx2
from anyio.from_thread import start_blocking_portal
from jupyter import PROGRAM
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client


class McpAgent:
    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def call(self, tool, progress=None, /, **arguments):
        return self._portal.call(partial(self.client.call_tool, tool, arguments, progress_callback=progress))

    def text(self, tool, /, **arguments):
        return self.call(tool, **arguments).content[0].text

    def data(self, tool, /, **arguments):
        return self.call(tool, **arguments, reply="json").structured_content

    def tools(self):
        return self.run(self.client.list_tools).tools

    def run(self, method, *arguments, **named):
        return self._portal.call(partial(method, *arguments, **named))


class Person:
    """Answers a host's questions with these actions in turn. A function among them is called for its action."""

    def __init__(self, *actions):
        self.actions = list(actions)
        self.questions = []

    async def __call__(self, context, params):
        self.questions.append(params.message)
        action = self.actions.pop(0)
        action = action() if callable(action) else action
        return types.ElicitResult(action=action) if isinstance(action, str) else action


@contextmanager
def over_stdio(root, name="claude-code", mode="legacy", program=PROGRAM, options=(), person=None):
    bridge = StdioServerParameters(command=program, args=["mcp", *options], cwd=root, env=dict(os.environ))
    with start_blocking_portal() as portal, _connected(portal, bridge, name, mode, person) as agent:
        yield agent


@contextmanager
def over_http(server, name="codex", mode="auto", token=None, person=None):
    http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token or server.token}"}, trust_env=False, timeout=90)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(http),
        _connected(portal, streamable_http_client(server.url, http_client=http), name, mode, person) as agent,
    ):
        yield agent


@contextmanager
def _connected(portal, transport, name, mode, person):
    client = Client(
        transport, client_info=types.Implementation(name=name, version="1"), mode=mode, elicitation_callback=person
    )
    with portal.wrap_async_context_manager(client):
        yield McpAgent(portal, client)


def closing_call(reply, label):
    """The call on a reply's `next:` or `more:` line, if there is one."""
    line = re.search(rf"^{label}: (\w+) (.*)$", reply, re.MULTILINE)
    return line and (line[1], json.loads(line[2]))
