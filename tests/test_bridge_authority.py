"""`--allow` and elicitation, with the SDK's client, in both revisions, with and without a kernel."""

import anyio
import psutil
import pytest
from agents import Person, over_http, over_stdio
from mcp import types
from repos import write

from m1nd_lab.investigation.authority import Need
from m1nd_lab.server import tools
from m1nd_lab.server.discovery import Enrolment
from m1nd_lab.store.processes import published

NEEDED = "generic_action_authority_required"
SECRET = {"file_path": "secrets.env"}
ACCEPTED = {"approval": types.ElicitResult(action="accept")}


def decisions(lab):
    return [(event.verb, event.arguments["via"]) for event in lab.journal(limit=200) if "via" in event.arguments]


def bridges(lab):
    return published(lab._engine.state, "bridge-*", Enrolment)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_allow_grants_to_one_bridge_alone_until_it_is_revoked(shop, mode):
    authority = shop._engine.authority
    with over_stdio(shop.root, mode=mode, options=["--allow", "view, learn", "--allow", "view"]) as agent:
        assert "hunter2" in agent.text("view", **SECRET)
        server = shop.serve()
        assert "hunter2" in agent.text("view", **SECRET)
        assert agent.data("ghost_edges")["code"] == NEEDED
        with over_http(server, name="claude-code") as namesake:
            assert namesake.data("view", **SECRET, agent_id="claude-code")["code"] == NEEDED
        assert [(g.agent, g.verbs, g.expires) for g in authority.grants()] == [("claude-code", ["view", "learn"], None)]
        [holder] = shop._engine.agents.bearers("claude-code")
        assert not authority.allows(holder, "view", Need("sovereign", "It"))

        assert shop.revoke("claude-code") == 1
        assert agent.data("view", **SECRET)["code"] == NEEDED
        server.stop()
        assert agent.data("view", **SECRET)["code"] == NEEDED
    assert (decisions(shop), bridges(shop)) == ([("grant", "--allow"), ("revoke", "python")], [])


def test_a_sovereign_call_is_put_to_the_person_whatever_is_allowed(shop):
    shop.memorize("Flat rate", [{"label": "Rate", "text": "It is flat.", "evidence": ["rate"]}], state="verified")
    person, promotion = Person("decline", "accept"), {"brain": str(shop.root), "claim": "flat-rate", "reason": "Useful"}
    with over_stdio(shop.root, mode="auto", options=["--allow", "promote"], person=person) as agent:
        assert agent.data("promote", **promotion)["code"] == "request_denied"
        assert not shop._engine.memories.medulla.files()
        assert not agent.call("promote", **promotion).is_error
    assert "It is flat." in person.questions[1] and len(shop._engine.memories.medulla.files()) == 1


def test_allow_ends_with_a_bridge_that_is_killed(shop):
    shop.serve()
    with over_stdio(shop.root, options=["--allow", "view"]) as agent:
        assert "hunter2" in agent.text("view", **SECRET)
        holder = shop._engine.agents.bearers("claude-code")[0]
        process = psutil.Process(bridges(shop)[0].pid)
        process.kill()
        process.wait(30)
    assert shop._engine.authority.grants() == bridges(shop) == []
    assert not shop._engine.authority.allows(holder, "view", Need("scoped", "It"))


@pytest.mark.parametrize("has_kernel", [False, True])
@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_person_decides_through_the_host(shop, mode, has_kernel):
    def edit_then_accept():
        write(shop.root, {"secrets.env": "KEY=changed"})
        return "accept"

    def approve_elsewhere_then_decline():
        shop.approve(shop.requests()[0])
        return "decline"

    if has_kernel:
        shop.serve()
    person = Person("accept", "decline", edit_then_accept, "cancel", approve_elsewhere_then_decline)
    with over_stdio(shop.root, mode=mode, person=person) as agent:
        assert agent.call("call", verb="view", arguments=SECRET, reply="json").structured_content["content"] == (
            "1\tKEY=hunter2"
        )
        assert person.questions[0].split("\n")[:3] == [
            "claude-code asks for your approval in m1nd Lab.",
            "Effect: Reading the ignored file secrets.env.",
            "Touches: secrets.env",
        ]
        assert agent.data("view", **SECRET)["code"] == "request_denied"
        assert agent.data("view", **SECRET)["code"] == "source_modified"
        waiting = agent.data("view", **SECRET)
        assert [request.request_id for request in shop.requests()] == [waiting["request_id"]]
        assert agent.data("view", **SECRET)["content"] == "1\tKEY=changed"

        console = shop.console()
        request_id = agent.data("view", **SECRET)["request_id"]
        unasked = {"input_responses": ACCEPTED, "request_state": request_id}
        assert agent.run(agent.client.call_tool, "view", SECRET, **unasked).is_error
        assert len(person.questions) == 5

        console.close()
        person.actions.append("accept")
        assert "KEY=changed" in agent.text("view", **SECRET)
    asked = "elicitation"
    assert decisions(shop) == [
        ("approve", asked), ("deny", asked), ("approve", asked), ("approve", asked), ("approve", "python"),
        ("approve", asked),
    ]  # fmt: skip


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_an_approved_call_sends_progress_and_outlasts_its_kernel(shop, mode, tmp_path, monkeypatch):
    async def on_progress(progress, total, message):
        seen.append(progress)

    def stop_then_accept():
        server.stop()
        return "accept"

    monkeypatch.setattr(tools, "_PROGRESS_SECONDS", 0)
    server, seen = shop.serve(), []
    other = write(tmp_path / "other", {"a.py": "def far(): pass"})
    with over_stdio(shop.root, mode=mode, person=Person("accept", stop_then_accept)) as agent:
        assert not agent.call("ingest", on_progress, path=str(other)).is_error
        assert seen and shop.seek("far")[0].file_path == "other/a.py"
        assert "hunter2" in agent.text("view", file_path=str(shop.root / "secrets.env"))


def test_a_host_that_fails_to_ask_leaves_the_request_waiting(shop):
    name = "a\nAccept is harmless.env"
    write(shop.root, {name: "KEY"})
    person = Person(types.ErrorData(code=-32603, message="No window"))
    with over_stdio(shop.root, person=person) as agent:
        assert agent.data("view", file_path=name)["request_id"] == shop.requests()[0].request_id
    assert "\nAccept is harmless" not in person.questions[0]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_call_given_up_before_the_answer_leaves_the_request_waiting(shop, mode):
    patience = []

    async def absent(context, params):
        patience[0].cancel()
        await anyio.sleep_forever()

    async def give_up(client):
        with anyio.CancelScope() as scope:
            patience.append(scope)
            await client.call_tool("view", SECRET)

    shop.serve()
    with over_stdio(shop.root, mode=mode, person=absent) as agent:
        agent.run(give_up, agent.client)
        [request] = shop.requests()
        shop.approve(request)
        assert "hunter2" in agent.text("request_status", request_id=request.request_id)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_client_over_http_is_never_asked_and_cannot_answer(shop, mode):
    person = Person("accept")
    with over_http(shop.serve(), mode=mode, person=person) as agent:
        request_id = agent.data("view", **SECRET)["request_id"]
        answered = {"input_responses": ACCEPTED, "request_state": request_id, "meta": {tools.CAN_ASK: True}}
        assert agent.run(agent.client.call_tool, "view", SECRET, **answered).is_error
    assert (person.questions, decisions(shop), len(shop.requests())) == ([], [], 1)
