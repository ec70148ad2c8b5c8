import json
import socket
import stat

import httpx2
import pytest
from agents import closing_call, over_http, over_stdio
from mcp import MCPError
from repos import SHOP

from m1nd_lab import Refusal
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import CORE_VERBS

HUB = {
    "hub.py": "def hub(): pass\n" + "".join(f"# line {n} {'x' * 60}\n" for n in range(400)),
    "wide.txt": "y" * 30_000 + "\nend\n",
    **{f"users/module_{n}.py": f"from hub import hub\ndef user_{n}(): hub()\n" for n in range(150)},
}


def pages(agent, tool, **arguments):
    step = tool, arguments
    while step:
        reply = agent.text(step[0], **step[1])
        yield reply
        step = closing_call(reply, "more")


def test_the_tool_list_is_small_and_every_verb_is_reachable(shop):
    with over_http(shop.serve()) as agent:
        tools = {tool.name: tool for tool in agent.tools()}
        assert tools.keys() == {*CORE_VERBS, "call"} and len(tools) <= 24
        size = sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools.values())
        assert size <= 16_000
        assert {"help", "call"} <= tools.keys() and "metrics" not in tools
        assert tools["ingest"].description.startswith("Needs approval")
        direct = agent.data("metrics")
        wrapped = agent.call("call", verb="metrics", arguments={"reply": "json"}).structured_content
        assert direct["entries"] == wrapped["entries"] == shop.metrics().to_dict()["entries"]
    shop.serve().stop()
    with over_http(shop.serve(tools="all")) as agent:
        tools = {tool.name: tool for tool in agent.tools()}
        assert tools.keys() == {"call", *(verb.name for verb in PUBLIC_VERBS)}
        assert tools["daemon_status"].description == "Is the watch on, and how fresh is it?"


def test_a_cut_reply_gives_the_totals_and_a_cursor_through_every_row(open_lab):
    lab = open_lab(HUB)
    with over_http(lab.serve()) as agent:
        replies = list(pages(agent, "impact", node_id="hub.py:1"))
        assert len(replies) > 1 and all(len(reply) <= 8000 and "300 dependents" in reply for reply in replies)
        rows = [line for reply in replies for line in reply.split("\n") if line.startswith("users/")]
        assert len(rows) == len(set(rows)) == 300
        assert sum(event.summary.startswith("hub (") for event in lab.journal()) == 1


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("view", {"file_path": "hub.py"}), ("batch_view", {"files": ["hub.py"], "max_lines_per_file": 999})],
)
def test_pages_of_a_file_join_up(open_lab, tool, arguments):
    with over_http(open_lab(HUB).serve()) as agent:
        lines = [line for reply in pages(agent, tool, **arguments) for line in reply.split("\n") if "\t" in line]
    assert [line.partition("\t")[2] for line in lines] == HUB["hub.py"].splitlines()


def test_every_reply_keeps_any_budget(open_lab):
    calls = [
        ("impact", {"node_id": "hub.py"}),
        ("search", {"query": "hub"}),
        ("view", {"file_path": "wide.txt"}),
        ("diagram", {"max_nodes": 200}),
        ("help", {"tool_name": "search"}),
        ("seek", {"query": "user " * 5000}),
        ("impact", {"node_id": "z" * 4000, "x" * 9000: 1}),
    ]
    with over_http(open_lab(HUB).serve()) as agent:
        for tool, arguments in calls:
            for budget in (400, 1500, 8000):
                for reply in ("text", "json"):
                    result = agent.call(tool, **arguments, reply=reply, max_output_chars=budget)
                    data = json.dumps(result.structured_content) if reply == "json" else ""
                    assert len(result.content[0].text) + len(data) <= budget, (tool, budget, reply)
                    assert "internal_error" not in result.content[0].text
        assert "2\tend" in list(pages(agent, "view", file_path="wide.txt"))[1]


def test_json_pages_hold_whole_rows(open_lab):
    with over_http(open_lab(HUB).serve()) as agent:
        page, seen = agent.data("glob", pattern="users/*"), []
        while seen.extend(page["files"]) or page["cursor"]:
            page = agent.call("glob", **page["continue_call"]["arguments"]).structured_content
    assert len({row["file_path"] for row in seen}) == len(seen) == 150


def test_a_refusal_is_an_error_result_with_a_call_that_works(shop):
    with over_http(shop.serve()) as agent:
        refused = agent.call("impact", node_id="total")
        tool, arguments = closing_call(refused.content[0].text, "next")
        assert refused.is_error and not agent.call(tool, **arguments).is_error
        assert agent.data("view", file_path="../x")["code"] == "outside_root"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_grant_binds_to_the_client_and_not_to_its_name(shop, mode):
    with over_http(shop.serve(), mode=mode) as first, over_http(shop.serve(), mode=mode) as second:
        request_id = first.data("view", file_path="secrets.env")["request_id"]
        assert second.call("request_status", request_id=request_id).is_error
        assert shop.health().active_sessions == ["codex", "codex-2"]
        shop.grant("codex", ["view"])
        assert "hunter2" in first.text("view", file_path="secrets.env")
        assert second.call("view", file_path="secrets.env", agent_id="codex").is_error


def test_a_wrong_token_or_origin_is_turned_away(shop):
    server = shop.serve()
    with (
        pytest.RaisesGroup(
            pytest.RaisesExc(MCPError, match="m1nd-lab mcp"), flatten_subgroups=True, allow_unwrapped=True
        ),
        over_http(server, token="wrong"),
    ):
        pass
    assert httpx2.post(server.url, json={}, trust_env=False).status_code == 401
    headers = {"Authorization": f"Bearer {server.token}", "Origin": "https://example.invalid"}
    assert httpx2.post(server.url, json={}, headers=headers, trust_env=False).status_code == 403


def test_serve_starts_once_and_keeps_its_token_to_itself(shop, tmp_path):
    server = shop.serve()
    assert shop.serve() is server and server.url.startswith("http://127.0.0.1:")
    assert server.token not in repr(server) + server._repr_html_()
    [file] = (tmp_path / "state/run").glob("server-*")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    server.stop()
    assert not file.exists()


def test_a_taken_port_is_named(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Refusal, match=r"in use.*lab\.serve\(\)"):
        shop.serve(taken.getsockname()[1])
    assert shop.serve().url


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_bridge_works_before_with_and_after_a_kernel(open_lab, mode):
    first = open_lab(SHOP | {"vault/key": "hunter2"}, exclude=["vault/"])
    first.close()
    with over_stdio(first.root, mode=mode) as agent:
        assert "shop/tax.py" in agent.text("seek", query="sales tax")
        request_id = agent.data("view", file_path="vault/key")["request_id"]

        lab = open_lab(first.root, exclude=["vault/"])
        lab.serve()
        lab.call("select", {"node_id": "rate"})
        assert agent.data("attention")["selection"][0]["label"] == "rate"
        lab.approve(request_id)
        lab.close()

        assert "hunter2" in agent.text("request_status", request_id=request_id)
        events = agent.data("journal")["events"]
        assert [event["verb"] for event in events if event["author"] == "claude-code"] == [
            "seek", "view", "attention", "view", "request_status",
        ]  # fmt: skip
        lab = open_lab(first.root)
        lab.serve()
        agent.text("health")
    assert lab.health().active_sessions == []
