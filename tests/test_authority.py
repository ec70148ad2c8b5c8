import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from repos import SHOP, write

from m1nd_lab import Refusal
from m1nd_lab.investigation.authority import Need

NEEDED = "generic_action_authority_required"


def refusal_of(verb, *arguments, **named):
    with pytest.raises(Refusal) as refused:
        verb(*arguments, **named)
    return refused.value


@pytest.fixture
def agent(shop):
    return shop.as_agent("scout")


def test_a_request_waits_is_approved_and_yields_its_result(shop, agent):
    refusal = refusal_of(agent.view, "secrets.env")
    assert refusal.code == NEEDED
    assert refusal_of(agent.view, "secrets.env").request_id == refusal.request_id
    assert agent.request_status(refusal.request_id).state == "pending"
    [request] = shop.requests()
    assert (request.agent, request.verb, request.arguments) == ("scout", "view", {"file_path": "secrets.env"})

    assert shop.approve(request).content == "1\tKEY=hunter2"
    status = agent.request_status(refusal.request_id)
    assert (status.state, status.result["content"], shop.requests()) == ("approved", "1\tKEY=hunter2", [])
    assert "already approved" in refusal_of(shop.approve, request).reason
    assert refusal_of(agent.view, "secrets.env").request_id != refusal.request_id
    assert ("owner", "approve") in [(event.author, event.verb) for event in shop.journal()]


def test_an_agent_learns_that_its_approved_edit_was_undone(shop, agent):
    request_id = refusal_of(lambda: agent.apply("shop/new.py", "x = 1\n")).request_id
    undoing = shop.undo(shop.approve(request_id).batch_id)
    status = agent.request_status(request_id)
    assert (status.state, status.undone) == ("approved", True)
    assert "then undone" in status.summary and "Wrote" not in str(status)
    shop.undo(undoing.batch_id)
    assert not agent.request_status(request_id).undone


def test_a_denial_carries_its_reason(shop, agent):
    request_id = refusal_of(agent.view, "secrets.env").request_id
    shop.deny(request_id, "Not that one.")
    status = agent.request_status(request_id)
    assert (status.state, status.reason, status.result) == ("denied", "Not that one.", None)


def test_an_approval_does_not_cover_a_file_that_changed(shop, agent):
    request_id = refusal_of(agent.view, "secrets.env").request_id
    write(shop.root, {"secrets.env": "KEY=new"})
    assert refusal_of(shop.approve, request_id).code == "source_modified"
    assert (agent.request_status(request_id).state, agent.request_status(request_id).result) == ("stale", None)


def test_requests_and_grants_expire(shop, agent, monkeypatch):
    request_id = refusal_of(agent.view, "secrets.env").request_id
    shop.grant("scout", ["view"], minutes=5)
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert agent.request_status(request_id).state == "expired"
    assert refusal_of(agent.view, "secrets.env").code == NEEDED


def test_a_grant_is_limited_to_its_agent_verbs_and_paths(shop, agent, tmp_path):
    write(shop.root, {"config/a.env": "A", "config2/b.env": "B"})
    shop.grant("scout", ["view"], ["config"], 10)
    assert agent.view("config/a.env").content == "1\tA"
    assert refusal_of(agent.view, "config2/b.env").code == NEEDED
    assert refusal_of(agent.view, "config/../secrets.env").code == NEEDED
    assert "approval" in agent.batch_view(["config/a.env"])[0].error
    assert refusal_of(shop.as_agent("other").view, "config/a.env", agent_id="scout").code == NEEDED
    assert [(g.agent, g.verbs, g.paths) for g in shop._engine.authority.grants()] == [("scout", ["view"], ["config"])]
    assert (shop.revoke("scout"), shop._engine.authority.grants()) == (1, [])
    assert refusal_of(agent.view, "config/a.env").code == NEEDED


@pytest.mark.parametrize("pattern", [".", "**", "**/{other,*.env}"])
def test_a_grant_in_the_root_does_not_reach_beyond_it(shop, agent, tmp_path, pattern):
    shop.grant("scout", ["view", "ingest"], [pattern])
    assert agent.view("secrets.env").lines_returned == 1
    assert refusal_of(agent.ingest, write(tmp_path / "other", {"a.py": ""})).code == NEEDED


def test_no_grant_covers_the_sovereign_floor(shop, agent):
    shop.grant("scout", ["view"])
    allows = shop._engine.authority.allows
    assert [allows(agent._caller, "view", Need(floor, "It")) for floor in ("scoped", "sovereign")] == [True, False]


@pytest.mark.parametrize(
    "arguments", [("nobody", ["view"]), ("scout", ["veiw"]), ("scout", ["view"], []), ("scout", ["view"], None, -1)]
)
def test_a_mistaken_grant_grants_nothing(shop, agent, arguments):
    assert refusal_of(shop.grant, *arguments).hint
    assert refusal_of(agent.view, "secrets.env").code == NEEDED


def test_a_new_root_needs_approval_and_a_loaded_one_does_not(shop, agent, tmp_path):
    other = write(tmp_path / "other", {"a.py": "def far(): pass"})
    assert agent.ingest(shop.root, include_dotfiles=True).files_parsed == 5
    assert refusal_of(agent.search, "far", scope=other, auto_ingest=True).code == NEEDED
    shop.approve(refusal_of(agent.ingest, other).request_id)
    assert agent.seek("far")[0].file_path == "other/a.py"


def test_an_agent_cannot_read_outside_the_roots_or_what_is_private(open_lab, tmp_path):
    write(tmp_path, {"outside/key.txt": "hunter2"})
    files = SHOP | {".gitignore": "*.env\n", "a.env": "hunter2", "vault/b.txt": "hunter2"}
    lab = open_lab(files, git=True, exclude=["vault/"])
    for name, target in {
        "out": tmp_path / "outside",
        "key.txt": tmp_path / "outside/key.txt",
        "alias": "a.env",
    }.items():
        (lab.root / name).symlink_to(target)
    agent = lab.as_agent("scout")
    outside = [
        "../outside/key.txt",
        "..\\outside\\key.txt",
        str(tmp_path / "outside/key.txt"),
        "out/key.txt",
        "key.txt",
    ]
    private = ["a.env", "alias", "vault/b.txt", ".git/config"]
    assert {refusal_of(agent.view, path).code for path in outside} == {"outside_root"}
    assert {refusal_of(agent.view, path).code for path in private} == {NEEDED}
    assert agent.batch_view(outside + private).files_read == 0
    assert agent.search("hunter2", scope="vault", auto_ingest=True).total_matches == 0
    assert agent.search("hunter2").total_matches == 0


def test_an_agent_cannot_pose_as_the_owner_or_use_what_is_anothers(shop, agent):
    assert refusal_of(agent.health, agent_id="Owner").code == "invalid_params"
    assert shop.as_agent("owner").name == "owner-2"
    assert refusal_of(agent.call, "select", {"node_id": "rate"}).code == "invalid_params"
    assert refusal_of(agent.call, "approve", {}).code == "invalid_params"
    private = shop.view("secrets.env")
    assert "hunter2" not in str(agent.show("Look", seq=private.seq).to_dict()) + str(agent.journal().to_dict())
    assert refusal_of(agent.view, "README.md", cursor=f"{private.seq}.0").code == "invalid_params"
    request_id = refusal_of(agent.view, "secrets.env").request_id
    assert refusal_of(shop.as_agent("other").request_status, request_id).code == "invalid_params"


def test_a_request_whose_decider_was_killed_goes_stale_at_once(shop, agent):
    request_id = refusal_of(agent.view, "secrets.env").request_id
    script = (
        "import pathlib, sys; from m1nd_lab.investigation.authority import Authority, Store;"
        "print(Authority(Store(pathlib.Path(sys.argv[1]))).claim(sys.argv[2]), flush=True); input()"
    )
    command = [sys.executable, "-c", script, shop._engine.store.path, request_id]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as decider:
        assert decider.stdout.readline() == "True\n"
        status = agent.request_status(request_id)
        assert (status.state, status.reason) == ("pending", None)
        assert "being decided" in refusal_of(shop.deny, request_id).reason
        decider.kill()
    status = agent.request_status(request_id)
    assert (status.state, status.next_call["tool"]) == ("stale", "view") and "ended midway" in status.reason


def test_an_approved_result_reaches_the_agent_with_its_doubts(shop, agent):
    edits = [{"file_path": "shop/tax.py", "new_content": "def rate(:\n"}, {"file_path": "a.yml", "new_content": "a:\n"}]
    request_id = refusal_of(agent.apply_batch, edits).request_id
    written = shop.approve(request_id)
    status = agent.request_status(request_id)
    assert (status.proof_state, status.what_is_missing) == ("blocked", written.what_is_missing)
    assert "missing: Syntax was not checked for a.yml." in str(status)


def test_a_call_that_waits_for_the_graph_holds_up_no_call_that_needs_no_refresh(shop, agent, monkeypatch):
    has_begun, may_end, refresh = threading.Event(), threading.Event(), shop._engine.refresh

    def slow(progress):
        has_begun.set()
        may_end.wait(30)
        return refresh(progress)

    monkeypatch.setattr(shop._engine, "refresh", slow)
    with ThreadPoolExecutor(2) as threads:
        waiting = threads.submit(agent.glob, "*")
        has_begun.wait(30)
        try:
            assert threads.submit(shop.as_agent("other").session_handshake).result(10).trust_mode == "full_trust"
        finally:
            may_end.set()
        assert waiting.result().summary
