import hashlib
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from agents import over_http
from repos import SHOP, write

from m1nd_lab import Lab, Refusal

TAX_LINE = "file_read:shop/tax.py:3"
VERIFIED, INSUFFICIENT = "verified_for_mission", "insufficient_evidence"


def refusal_of(verb, *arguments, **named):
    with pytest.raises(Refusal) as refused:
        verb(*arguments, **named)
    return refused.value


def follow(caller, result):
    return caller.call(result.next_call["tool"], result.next_call["arguments"])


@pytest.fixture
def scout(shop):
    return shop.as_agent("scout")


@pytest.fixture
def mission(shop, scout):
    return scout.mission_start(shop.root, "sales tax of a country", mode="bug_hunt", budget="short").mission_id


def test_routes_and_envelopes(shop):
    for plan, route, calls in [
        ({"budget": "short"}, "short_audit", 8),
        ({"mode": "bug_hunt"}, "trained_audit", 16),
        ({"mode": "refactor", "risk": "high"}, "risk_first", 16),
        ({"mode": "refactor"}, "balanced", 16),
        ({"mode": "docs_drift"}, "docs_binding", 16),
        ({"mode": "architecture", "budget": "deep"}, "architecture_survey", 32),
        ({"mode": "release"}, "release_preflight", 16),
    ]:
        started = shop.mission_start(".", "tax", **plan)
        assert (started.route, started.budget_envelope.max_tool_calls) == (route, calls)
        assert all(shop.call(move["tool"], move["arguments"]).summary for move in started.starter_moves)
    assert "blank" in refusal_of(shop.mission_start, " ", "tax").reason


def test_a_project_that_is_not_loaded_is_flagged(shop, tmp_path):
    other = write(tmp_path / "other", {"a.py": "x = 1\n"})
    assert shop.mission_start(other, "x").trust.trust_mode == "wrong_workspace_binding"
    with Lab(None) as empty:
        started = empty.mission_start(other, "x")
        assert started.starter_moves[0] == {"tool": "ingest", "arguments": {"path": str(other)}}
        assert empty.mission_next(started.mission_id).move.tool == "ingest"


def test_following_the_moves_leads_from_the_graph_to_a_proof_without_logging_a_call(shop, scout, mission):
    shop.seek("cart")  # Someone else's call.
    step = scout.mission_next(mission)
    assert (step.move.type, step.budget_consumed) == ("graph_query", 0)
    follow(scout, step)
    step = scout.mission_next(mission)
    assert (step.move.type, step.move.target, step.do_not) == ("read_file", "shop/tax.py", ["seek", "activate"])
    read = follow(scout, step)
    assert scout.mission_next(mission).move.type == "claim"
    checked = scout.mission_verify(mission, "Only the UK is taxed", evidence_refs=[TAX_LINE])
    [evidence] = checked.evidence
    assert (checked.verdict, evidence.source, evidence.seq) == (VERIFIED, "observed", read.seq)
    assert evidence.sha256 == hashlib.sha256(evidence.excerpt.encode()).hexdigest()
    assert checked.next_required_move.type == "direct_sweep"
    scout.mission_event(mission, "edge_case_sweep")
    events = scout.mission_handoff(mission, include_events=True).to_dict()["events"]
    proof = follow(scout, scout.mission_next(mission))
    assert (proof.event_count, proof.budget_consumed, proof.gaps) == (3, 0.375, [])
    assert proof.tools_observed == ["edge_case_sweep", "seek", "view"]
    canonical = json.dumps(events, sort_keys=True, separators=(",", ":"))
    assert proof.event_digest == hashlib.sha256(canonical.encode()).hexdigest()
    closed = refusal_of(scout.mission_event, mission, "grep")
    assert (closed.code, follow(scout, closed).parent_mission_id) == ("mission_closed", mission)


def test_two_queries_since_the_last_read_or_a_late_budget_call_for_reading(scout, mission):
    for _ in range(5):
        step = scout.mission_next(mission, last_event={"type": "pre_file_read"})
    assert (step.move.type, step.move.target, step.do_not) == ("read_file", "shop/tax.py", [])
    scout.view("shop/tax.py")
    scout.impact("rate")
    assert scout.mission_next(mission).move.type == "claim"
    step = scout.mission_next(mission, last_event={"tool": "activate"})
    assert (step.move.type, step.move.target, step.budget_consumed) == ("read_file", "shop/cart.py", 1)
    assert "8 of 8 calls" in step.soft_warning


def test_each_reference_is_graded_by_itself(scout, mission):
    sought = scout.seek("tax")
    scout.view("shop/cart.py", limit=5)
    scout.mission_event(mission, {"event": "run_test", "command": "pytest tests/test_checkout.py"}, outcome="failed")
    scout.mission_event(mission, "file_read", payload={"path": "shop/tax.py", "lines": [90, 99]})
    for refs, grade in [
        ([], "inferred"),
        (["I think so"], "inferred"),
        (["evt_99"], "inferred"),
        (["evt_1", f"seq:{sought.seq}", "impact:shop/tax.py:3", "file::shop/tax.py::fn::rate"], "graph_only"),
        (["file_read", "test_run", "test_run:test_other", "file_read:shop/checkout.py"], "direct_unverified"),
        *(([f"file_read:shop/tax.py:{lines}"], "direct_unverified") for lines in ("4", "0", "2-4", "3-2")),
        (["file_read:shop/nowhere.py:1"], "direct_unverified"),
        (["file_read:shop/cart.py:2-3"], "direct_unverified"),  # Blank lines.
        (["evt_4"], "direct_unverified"),
        ([TAX_LINE, "shop/tax.py:400"], "direct_unverified"),
        (["evt_2"], "direct"),
        (["evt_3"], "direct"),
        (["test_run:tests/test_checkout.py"], "direct"),
        (["file_read:./shop/cart.py"], "direct"),
        (["seek:tax", "shop/tax.py#L1-L3"], "direct"),
    ]:
        checked = scout.mission_verify(mission, "A claim", evidence_refs=refs)
        assert (checked.evidence_grade, checked.verdict == VERIFIED) == (grade, grade == "direct"), refs
        assert bool(checked.missing) == (grade != "direct")
        assert follow(scout, checked).summary


def test_only_lines_that_the_holder_was_shown_as_they_are_now_count_as_observed(shop, scout, mission):
    def source(ref):
        return scout.mission_verify(mission, "A claim", evidence_refs=[ref]).evidence[0].source

    shop.view("shop/tax.py")
    scout.view("shop/tax.py", agent_id="another")
    assert source(TAX_LINE) == "reported"
    scout.view("shop/tax.py", limit=2)
    assert (source("shop/tax.py:2"), source("shop/tax.py:2-3")) == ("observed", "reported")
    scout.view("shop/tax.py", offset=2)
    assert source("shop/tax.py:2-3") == "observed"
    write(shop.root, {"shop/tax.py": "def rate(country):\n    return 1\n"})
    assert source("shop/tax.py:2") == "reported"
    assert scout.mission_verify(mission, "A claim", evidence_refs=["evt_1"]).verdict == INSUFFICIENT


def test_logging_a_call_that_was_observed_does_not_count_it_twice(scout, mission):
    scout.view("shop/tax.py")
    logged = scout.mission_event(mission, {"event": "file_read", "path": "shop/tax.py:2"}, outcome="dead end")
    assert (logged.event_count, logged.event.source) == (1, "observed")
    assert scout.mission_handoff(mission).dead_paths == ["shop/tax.py:1-3: dead end"]


def test_a_citation_reads_nothing_that_the_agent_may_not_read(shop, scout, mission, tmp_path):
    write(tmp_path, {"outside.txt": "hunter2\n"})
    (shop.root / "link.txt").symlink_to(shop.root / "secrets.env")
    for path in ("secrets.env", "link.txt", ".git/HEAD", "../outside.txt", tmp_path / "outside.txt"):
        there, past = (scout.mission_verify(mission, "x", evidence_refs=[f"file_read:{path}:{n}"]) for n in (1, 99))
        assert (there.verdict, there.evidence[0].sha256) == (INSUFFICIENT, None)
        assert (there.evidence[0].note, there.missing) == (past.evidence[0].note, past.missing)
    shop.grant("scout", ["view"])
    granted = scout.mission_verify(mission, "A key is set", evidence_refs=["file_read:secrets.env:1"])
    assert (granted.verdict, granted.evidence[0].sha256) == (VERIFIED, None)
    assert "hunter2" not in json.dumps(scout.mission_close(mission).to_dict())


def test_a_hand_off_admits_its_recipient_and_the_owner_may_only_look(shop, scout, mission):
    second = shop.as_agent("second")
    second.seek("before the hand-off")
    assert refusal_of(second.mission_next, mission).code == "not_your_mission"
    scout.mission_verify(mission, "Refunds are wrong")
    packet = scout.mission_handoff(mission, recipient_agent_id="second")
    assert (packet.open_hypotheses, packet.files_read, packet.events) == (["Refunds are wrong"], [], None)
    assert "files read: none" in str(packet)
    second.view("shop/tax.py")
    [glance] = map(shop._engine.missions.glance, shop._engine.missions.open())
    assert (glance.author, glance.recipients, glance.phase, glance.budget_consumed) == (
        "scout", ["second"], "verify", 0.125,
    )  # fmt: skip
    assert second.mission_verify(mission, "Refunds are wrong", evidence_refs=[TAX_LINE]).evidence[0].seq
    assert scout.mission_handoff(mission).open_hypotheses == []
    assert shop.mission_next(mission).step_id is None
    assert refusal_of(shop.mission_close, mission).code == "not_your_mission"
    assert "sweep" in second.mission_close(mission).gaps[0]
    assert (shop.mission_next(mission).phase, shop._engine.missions.open()) == ("closed", [])


def test_memorizing_needs_approval_and_keeps_only_verified_claims(shop, scout):
    signed = {"agent_id": "hunter"}
    mission = scout.mission_start(".", "tax", **signed).mission_id
    scout.mission_verify(mission, "Only the UK is taxed", evidence_refs=[TAX_LINE], **signed)
    scout.mission_verify(mission, "A guess", **signed)
    proof = shop.approve(refusal_of(scout.mission_close, mission, write_light_memory=True, **signed).request_id)
    text = Path(proof.light_memory).read_text(encoding="utf-8")
    assert ("Only the UK" in text, "shop/tax.py:3" in text, "hunter" in text, "guess" in text) == (1, 1, 1, 0)
    empty = shop.mission_close(shop.mission_start(".", "tax").mission_id, write_light_memory=True)
    assert (empty.light_memory, "no verified claim" in empty.summary) == (None, True)


def test_a_mission_survives_a_kill_and_exactly_the_claims_on_edited_code_are_stale(open_lab, tmp_path):
    root = write(tmp_path / "shop", SHOP)
    script = """if True:
        import os, sys
        from m1nd_lab import Lab
        lab = Lab(sys.argv[1])
        mission = lab.mission_start(".", "totals").mission_id
        for line in (1, 12, 17):
            lab.mission_verify(mission, f"Line {line}", evidence_refs=[f"shop/cart.py:{line}"])
        lab.view("shop/tax.py")
        os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", script, root]).returncode == -signal.SIGKILL
    cart = root / "shop/cart.py"
    cart.write_text("import os\n" + cart.read_text().replace("+ 5", "+ 6"))
    lab = open_lab(root)
    assert "clm_3" in lab.mission_next("msn_1_totals").soft_warning
    proof = lab.mission_close("msn_1_totals")
    assert ([claim.stale for claim in proof.verified_claims], proof.event_count) == ([False, False, True], 1)


def test_a_glance_keeps_up_with_calls_and_writes(shop):
    missions, mission = shop._engine.missions, shop.mission_start(".", "tax", budget="deep").mission_id
    for count in range(1, 31):
        shop.mission_event(mission, "grep") if count == 26 else shop.view("shop/tax.py")
        assert [missions.glance(one).budget_consumed for one in missions.open()] == [round(count / 32, 4)]


def test_a_name_too_long_for_the_disk_is_only_a_path_that_is_not_there(shop):
    assert not shop.mission_start("a" * 4000, "tax").trust.repo_loaded
    assert "Not there yet" in shop.delegate("tax", scope={"paths": ["a" * 4000]}).prompt_markdown


def test_no_event_is_lost_between_two_labs(shop, open_lab):
    labs, mission = [shop, open_lab(shop.root)], shop.mission_start(".", "tax").mission_id
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda n: labs[n % 2].mission_event(mission, "grep").event_id, range(20)))
    assert ids == {f"evt_{n}" for n in range(1, 21)}


@pytest.mark.parametrize("event", [" ", {"path": "a.py"}, {"event": "grep", "data": "x" * 5000}, {"event": {1j}}])
def test_a_bad_event_is_refused_and_logs_nothing(scout, mission, event):
    assert refusal_of(scout.mission_event, mission, event).code == "invalid_params"
    assert scout.mission_next(mission).budget_consumed == 0


def test_an_mcp_client_is_observed_and_its_replies_fit(shop):
    with over_http(shop.serve()) as agent:
        mission = agent.data("mission_start", repo=".", task="tax")["mission_id"]
        agent.text("view", file_path="shop/tax.py")
        for number in range(12):
            checked = agent.data("mission_verify", mission_id=mission, claim=f"No. {number}", evidence_refs=[TAX_LINE])
            assert (checked["verdict"], checked["evidence"][0]["source"]) == (VERIFIED, "observed")
        assert agent.text("mission_handoff", mission_id=mission).count("shop/tax.py:3 observed") == 12
        assert len(agent.data("mission_close", mission_id=mission)["verified_claims"]) > 3


def test_the_card_keeps_text_as_text(scout, mission, tmp_path):
    scout.mission_verify(mission, "<img src=x>", evidence_refs=[TAX_LINE, "<img src=y>"]).save(tmp_path / "card.html")
    page = (tmp_path / "card.html").read_text(encoding="utf-8")
    assert ("<img src" in page, "&lt;img src=x" in page, "0 of 8 calls" in page) == (False, True, True)


def test_claims_are_memorized_under_their_own_authors_and_shown_once(shop, scout, mission):
    scout.mission_verify(mission, "Only Britain levies anything", evidence_refs=[TAX_LINE])
    scout.mission_handoff(mission, recipient_agent_id="owner")
    shop.mission_verify(mission, "Elsewhere levies nothing", evidence_refs=[TAX_LINE])
    closed = shop.mission_close(mission, write_light_memory=True)
    found = shop.seek("levies", node_types="claim")
    assert {hit.label[:4]: hit.source_agent for hit in found} == {"Only": "scout", "Else": "human:maintainer"}
    assert len(closed.further_memories) == 1
    assert refusal_of(shop.promote, shop.root, mission, "Useful.").code == "unverified_claim"
    assert str(found).count("Only Britain levies anything") <= 1 + ("Only Britain" in found.summary)
    write(shop.root, {"shop/tax.py": "def rate(): ...\n"})
    assert str(shop.cross_verify(check="evidence_freshness")).count("Only Britain") == 1


def test_a_reported_run_carries_its_outcome_everywhere(shop, scout, mission):
    scout.mission_event(mission, "test_run", payload="pytest", outcome="not run, pytest missing")
    assert scout.mission_verify(mission, "all tests pass", evidence_refs=["evt_1"]).verdict == INSUFFICIENT
    scout.mission_event(mission, "test_run", payload="pytest", outcome="2 failed")
    verified = scout.mission_verify(mission, "all tests pass", evidence_refs=["evt_2", TAX_LINE])
    handed = scout.mission_handoff(mission)
    assert (handed.files_read, handed.files_only_cited) == ([], ["shop/tax.py"])
    request = refusal_of(scout.mission_close, mission, write_light_memory=True)
    closed = shop.approve(request.request_id)
    for text in (verified.summary, handed, request.reason, closed, shop.seek("tests pass", node_types="claim")):
        assert "only reported: test_run pytest, said to end in: 2 failed" in str(text)


def test_a_request_to_close_says_that_the_claims_changed(shop, scout, mission):
    scout.mission_verify(mission, "One rate", evidence_refs=[TAX_LINE])
    request = refusal_of(scout.mission_close, mission, write_light_memory=True)
    scout.mission_verify(mission, "Another rate", evidence_refs=[TAX_LINE])
    assert "verified claims changed" in refusal_of(shop.approve, request.request_id).reason


def test_next_calls_stay_with_the_mission_and_repeat_no_read(shop, scout, mission):
    def tools_from(result, count):
        return [(result := follow(scout, result) if n else result).next_call["tool"] for n in range(count)]

    scout.view("shop/cart.py")
    assert tools_from(scout.mission_next(mission), 2) == ["help", "mission_next"]
    follow(scout, scout.mission_verify(mission, "One rate", evidence_refs=[TAX_LINE]))
    assert tools_from(scout.mission_next(mission), 3) == ["mission_event", "mission_next", "mission_close"]
    write(shop.root, {"shop/tax.py": SHOP["shop/tax.py"].replace("return", "return 1 +")})
    assert "1 +" in follow(scout, scout.mission_next(mission)).content
    assert scout.mission_next(mission).move.type == "close"
    assert "agent_id" not in refusal_of(shop.as_agent("other").mission_next, mission).hint


def test_a_spent_budget_leads_back_to_the_mission(scout, mission):
    tools = [scout.seek("tax").next_call["tool"] for _ in range(16)]
    assert tools == ["view"] * 7 + ["mission_next"] * 8 + ["view"]
