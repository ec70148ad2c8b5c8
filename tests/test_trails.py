"""Saving, resuming, listing and merging investigations."""

import json
import subprocess
import sys

import msgspec
import pytest
from agents import closing_call, over_http
from repos import SHOP, write

from m1nd_lab import Refusal
from m1nd_lab.investigation.trails import Trail

RATE, TOTAL = "file::shop/tax.py::fn::rate", "file::shop/cart.py::fn::Cart.total"
CHECKOUT = "file::shop/checkout.py::fn::checkout"


def edit(lab, path, old, new):
    file = lab.root / path
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def follow(lab, step):
    return lab.call(step["tool"], step["arguments"])


def html(result, tmp_path):
    return result.save(tmp_path / "view.html").read_text()


def test_a_label_is_enough(shop):
    agent = shop.as_agent("codex")
    seen = agent.view("shop/cart.py", offset=10, limit=2)
    shop.view("shop/checkout.py")
    agent.note("The rate is wrong", kind="hypothesis", node_ids=["rate"])
    agent.note("Tax is added once")
    agent.note("Is it rounded?", kind="question")
    agent.note("Was it ever right?", kind="question", state="answered")
    shop.note("Look at the tests", to="codex")
    saved = agent.trail_save("Tax")
    assert saved.summary == 'Saved trail_1 "Tax": 7 steps, 2 nodes, 1 hypothesis, 1 conclusion, 1 open question.'
    trail = shop._engine.trails.get("trail_1")
    assert (trail.node_ids, len(trail.notes)) == ([RATE, TOTAL], 5)
    first = trail.steps[0]
    assert (first.seq, first.author, first.verb, first.node_ids) == (seen.seq, "codex", "view", [TOTAL])
    assert first.arguments == {"file_path": "shop/cart.py", "offset": 10, "limit": 2}
    assert saved.claims[0].seq == seen.seq + 2
    assert shop._engine.store.query("SELECT count(*) FROM blobs WHERE cited")[0][0] == 7


def test_a_killed_process_resumes_with_exactly_the_edit_flagged(open_lab, tmp_path):
    root = write(tmp_path / "shop", SHOP)
    script = f"""
import os
from m1nd_lab import Lab
lab = Lab({str(root)!r})
lab.view("shop/cart.py")
lab.note("The total forgets shipping", kind="hypothesis", node_ids=["Cart.total", "rate"])
lab.note("The rate is right", kind="hypothesis", node_ids=["rate"])
lab.note("Who rounds?", kind="question")
lab.trail_save("Totals")
os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    lab = open_lab(root)
    edit(lab, "shop/cart.py", 'rate("UK")', 'rate("FR")')
    edit(lab, "shop/tax.py", "def rate", "# Moved down.\n\ndef rate")
    with over_http(lab.serve()) as agent:
        reply, data = agent.text("trail_resume", trail_id="trail_1"), agent.data("trail_resume", trail_id="trail_1")
        tool, arguments = closing_call(reply, "next")
        assert 'rate("FR")' in agent.text(tool, **arguments)
    assert "question: Who rounds?" in reply and "(0.5 to 0.38)" in reply
    assert (data["changed_nodes"], data["missing_nodes"], data["next_focus_node_id"]) == ([TOTAL], [], TOTAL)
    assert (data["hypotheses_downgraded"], data["generations_behind"]) == (["The total forgets shipping"], 1)
    assert [claim["stale"] for claim in data["claims"]] == [True, False, False]


def test_work_that_the_last_session_left_unsaved_can_still_be_saved(shop, open_lab):
    shop.view("shop/checkout.py")
    shop.trail_save("Before")
    shop.view("shop/tax.py")
    shop.close()
    assert [step.verb for step in open_lab(shop.root).trail_save("After")] == ["view"]


def test_visits_outlast_the_steps_that_are_too_old_to_keep(shop, monkeypatch):
    monkeypatch.setattr("m1nd_lab.investigation.trail_gathering.MOST_STEPS", 2)
    shop.view("shop/tax.py")
    for _ in range(2):
        shop.view("shop/cart.py", agent_id="other")
    saved = shop.trail_save("Long")
    assert (saved.steps_saved, shop.trail_resume(saved).reactivated_node_ids) == (2, [RATE])
    assert "latest 2 steps" in saved.what_is_missing[0]


def test_the_reply_is_short_whatever_the_trail(open_lab):
    names = [f"{'long_name_' * 9}{number}" for number in range(120)]
    path = f"{'deep/' * 12}big.py"
    lab = open_lab({path: "".join(f"def {name}():\n    return 1\n" for name in names)})
    noise = "\x01\u202e<b>" * 380
    saved = lab.trail_save(
        noise[:200],
        hypotheses=[{"statement": f"{n} {noise}", "supporting_nodes": names[n : n + 20]} for n in range(30)],
        open_questions=[f"Why {number} {noise}" for number in range(100)],
        summary=noise,
        visited_nodes=[{"node_external_id": name} for name in names],
    )
    edit(lab, path, "return 1", "return 2")
    edit(lab, path, "_name_1", "_other_1")
    lab.note("Read this")
    with over_http(lab.serve()) as agent:
        reply = agent.text("trail_resume", trail_id=saved.trail_id, max_resume_hints=100, agent_id="x" * 64)
        tool, arguments = closing_call(reply, "next")
        assert "return 2" in agent.text(tool, **arguments)
    assert len(reply) <= 1500 and "question: Why 0" in reply and "cut:" not in reply


def test_resuming_primes_the_caller_alone_and_previews_limit_nothing(shop):
    hypothesis = {"statement": "It is the total", "supporting_nodes": ["Cart.total"]}
    saved = shop.trail_save("Boosts", hypotheses=[hypothesis], activation_boosts={"rate": 0.9, "receipt": 0.1})
    edit(shop, "shop/checkout.py", "def receipt", "def slip")
    resumed = shop.trail_resume(saved, max_reactivated_nodes=1, max_resume_hints=0, agent_id="a")
    assert (resumed.nodes_reactivated, resumed.reactivated_node_ids, resumed.resume_hints) == (2, [RATE], [])
    assert (shop._engine.priming.of("a"), shop._engine.priming.of("owner")) == ({TOTAL: 0.6, RATE: 0.9}, {})
    assert shop.seek("sales tax", agent_id="a")[0].score > shop.seek("sales tax")[0].score
    assert resumed.next_call["arguments"]["agent_id"] == "a"


def test_a_trail_that_lost_most_of_its_nodes_needs_force(shop):
    shop.trail_save("Gone", hypotheses=[{"statement": "Either", "supporting_nodes": ["receipt", "refund", "rate"]}])
    write(shop.root, {"shop/checkout.py": None})
    with pytest.raises(Refusal, match="lost 2 of its 3") as refused:
        shop.trail_resume("trail_1")
    assert not shop._engine.priming.of("owner") and shop.trail_list()[0].status == "stale"
    resumed = follow(shop, refused.value.next_call)
    assert (len(resumed.missing_nodes), resumed.claims[0].confidence_now) == (2, 0.1667)
    assert resumed.next_focus_node_id == RATE


@pytest.mark.parametrize(
    ("question", "tool", "focus"),
    [
        ("When did rate change?", "timeline", RATE),
        ("What changed here?", "timeline", TOTAL),
        ("What happens when the country changes?", "seek", TOTAL),
        ("Does rate know France?", "view", RATE),
    ],
)
def test_the_question_picks_the_next_call(shop, question, tool, focus):
    shop.trail_save("Q", open_questions=[question], activation_boosts={"Cart.total": 1, "rate": 0.2})
    resumed = shop.trail_resume("trail_1")
    assert (resumed.next_suggested_tool, resumed.next_focus_node_id, resumed.stale) == (tool, focus, False)
    assert follow(shop, resumed.next_call).summary


def test_a_question_answered_since_is_not_asked_again(shop):
    first = shop.note("First?", kind="question")
    shop.note("Second?", kind="question")
    shop.trail_save("Q")
    shop.note(note_id=first.note_id, state="answered")
    assert shop.trail_resume("trail_1").next_open_question == "Second?"


def test_a_conclusion_goes_stale_with_its_hypothesis(shop):
    shop.trail_save(
        "C",
        hypotheses=[{"statement": "H", "supporting_nodes": ["rate"]}],
        conclusions=[{"statement": "Drawn", "from_hypotheses": ["H"]}, {"statement": "Apart"}],
    )
    edit(shop, "shop/tax.py", "0.2", "0.3")
    assert [claim.stale for claim in shop.trail_resume("trail_1").claims] == [True, True, False]


def test_the_same_label_carries_a_resumed_trail_on(shop, open_lab):
    shop.view("shop/tax.py")
    shop.trail_save("Tax", open_questions=["Why?"], tags=["money"])
    shop.close()
    lab = open_lab(shop.root)
    lab.trail_resume("trail_1")
    assert lab.trail_save("Other").open_questions_saved == 0
    saved = lab.trail_save("tax")
    assert (saved.continues, saved.open_questions_saved, saved[0].verb) == ("trail_1", 1, "view")
    assert [row.status for row in lab.trail_list()] == ["active", "saved", "archived"]


def test_the_list_filters_and_says_why_it_is_empty(shop):
    assert "saved yet" in shop.trail_list().summary
    shop.trail_save("One", tags=["Tax"], activation_boosts={"rate": 1}, agent_id="a")
    shop.trail_save("Two", tags=["cart"], agent_id="b")
    edit(shop, "shop/tax.py", "0.2", "0.3")
    for given in ({"filter_agent_id": "a"}, {"filter_tags": ["tax", "x"]}, {"filter_status": "stale"}):
        assert [row.label for row in shop.trail_list(**given)] == ["One"]
    assert "2 saved in all" in shop.trail_list(filter_status="merged").summary
    assert shop.trail_resume(shop.trail_list()[0]).trail.label == "Two"


def opposed(shop, between=lambda: None):
    blame = {"statement": "The rate is wrong", "confidence": 0.99, "supporting_nodes": ["rate", "checkout"]}
    one = shop.trail_save("A", hypotheses=[blame], agent_id="a")
    between()
    other = {"statement": "The sum is wrong", "supporting_nodes": ["Cart.total", "checkout"]}
    return shop.trail_merge([one, shop.trail_save("B", hypotheses=[other | {"contradicting_nodes": ["rate"]}])])


def test_a_merge_keeps_both_sides_and_confidence_settles_nothing(shop):
    merged = opposed(shop)
    (conflict,) = merged.conflicts
    assert (conflict.resolution, conflict.winner, conflict.node_ids) == ("unresolved", None, [RATE])
    assert (merged.hypotheses_merged, merged.nodes_merged) == (2, 3)
    assert [(found.type, found.node_ids) for found in merged.connections_discovered] == [
        ("cross_support", [CHECKOUT]),
        ("shared_node", [RATE]),
        ("shared_node", [CHECKOUT]),
    ]
    assert shop.trail_resume(merged).conflicts == [conflict]
    assert [row.status for row in shop.trail_list()] == ["active", "merged", "merged"]
    assert shop.trail_resume("trail_1").trail.hypothesis_count == 1
    assert shop.trail_merge([merged, "trail_1"]).hypotheses_merged == 2


def test_the_side_that_saw_todays_code_wins(shop):
    (conflict,) = opposed(shop, lambda: edit(shop, "shop/tax.py", "0.2", "0.3")).conflicts
    assert (conflict.resolution, conflict.winner) == ("resolved", "The sum is wrong")


def test_edges_bridge_trails_and_disjoint_ones_have_no_connection(shop):
    total, rate, refund = (shop.trail_save(n, activation_boosts={n: 1}) for n in ("Cart.total", "rate", "refund"))
    (bridge,) = shop.trail_merge([rate, total]).connections_discovered
    assert (bridge.type, bridge.node_ids, bridge.trail_ids) == ("bridge_edge", [TOTAL, RATE], ["trail_1", "trail_2"])
    assert shop.trail_merge([rate, refund]).connections_discovered == []


@pytest.mark.parametrize(
    ("verb", "arguments", "cause"),
    [
        ("trail_save", {"label": " "}, "blank"),
        ("trail_save", {"label": "x", "hypotheses": [{"statement": " "}]}, "statement"),
        ("trail_save", {"label": "x", "hypotheses": [{"statement": "s", "supporting_nodes": ["total"]}]}, "2 nodes"),
        ("trail_save", {"label": "x", "activation_boosts": {"rate": 2}}, "activation_boosts"),
        ("trail_merge", {"trail_ids": ["trail_1", "trail_1"]}, "two different"),
        ("trail_merge", {"trail_ids": ["trail_1", "trail_9"]}, "trail_9"),
    ],
)
def test_a_refusal_stores_nothing(shop, verb, arguments, cause):
    shop.trail_save("One")
    with pytest.raises(Refusal, match=cause) as refused:
        shop.call(verb, arguments)
    assert shop.trail_list().total_count == 1
    assert follow(shop, refused.value.next_call).summary


def test_a_trail_means_the_same_in_another_clone(shop, open_lab):
    shop.view("shop/tax.py")
    shop.note("The rate is wrong", kind="hypothesis", node_ids=["rate"])
    shop.trail_save("Tax")
    exported = json.dumps(shop._engine.trails.get("trail_1").to_dict())
    clone = open_lab({path: text.replace("\n", "\r\n") for path, text in _sources(shop).items()})
    clone.note("Another entry with the same id", kind="hypothesis", state="refuted")
    clone.health()
    resumed = clone.trail_resume(clone._engine.trails.add(msgspec.json.decode(exported, type=Trail)).trail_id)
    assert (resumed.stale, resumed.claims[0].state) == (False, "open")
    assert (resumed[0].verb, resumed[0].in_journal) == ("view", False)


def _sources(lab):
    return {path: (lab.root / path).read_text() for path in SHOP}


def test_a_long_timeline_folds_its_calls_and_text_stays_text(shop, tmp_path):
    for number in range(40):
        shop.glob("*.md", agent_id=f"agent{number % 7}")
    shop.note("<script>alert(1)</script>", kind="hypothesis")
    page = html(shop.trail_save("<img src=x>"), tmp_path)
    assert page.count('<details class="m1-trail-fold">') == 1 and "4 others" in page
    assert page.count('class="m1-trail-step m1-trail-ok"') == 40
    assert "<script>" not in page and "<img" not in page + html(shop.trail_list(), tmp_path)
