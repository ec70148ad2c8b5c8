"""`learn`, `warmup` and `trust`: what people say changes the next answer, and nothing else does."""

import pytest
from repos import SHOP, write

from m1nd_lab import Refusal

RATE, TOTAL = "file::shop/tax.py::fn::rate", "file::shop/cart.py::fn::Cart.total"
TWINS = {
    "billing.py": "def parse_invoice(): return charge()\ndef charge(): pass\n",
    "web.py": "def parse_request(): return route()\ndef route(): pass\n",
}


def scores(result):
    return {hit.label: hit.score for hit in result}


def refusal(action, *arguments, **options):
    with pytest.raises(Refusal) as refused:
        action(*arguments, **options)
    return refused.value


def test_feedback_moves_a_hit_and_shows_as_its_own_part(open_lab):
    lab = open_lab(TWINS)
    before = scores(lab.seek("parse"))
    assert list(before)[:2] == ["parse_invoice", "parse_request"]
    taught = lab.learn("parse", "correct", ["parse_request", "nothing_like_it"])
    assert (taught.nodes_found, taught.ids_not_found, taught.trust_records_updated) == (1, ["nothing_like_it"], 0)
    assert (taught[0].rank_before, taught[0].rank_after, taught[0].weight_after) == (2, 1, 1.2)
    best = lab.seek("Parsing")[0]
    assert best.label == "parse_request"
    assert best.score - best.score_breakdown.learned == pytest.approx(before["parse_request"], abs=1e-3)
    assert "feedback +" in str(lab.seek("parse"))
    around = lab.activate("parse")[0]
    assert (around.label, around.learned > 0) == ("parse_request", True)
    lab.learn("parse", "wrong", "parse_request")
    assert scores(lab.seek("parse")) == before


def test_feedback_reaches_similar_queries_only_and_needs_no_shared_word(shop):
    other = scores(shop.seek("checkout"))
    assert shop.learn("vat percentage", "correct", "rate")[0].rank_before is None
    same, similar = shop.seek("percentage of VAT"), shop.seek("vat")
    assert (same[0].node_id, similar[0].node_id) == (RATE, RATE)
    assert same[0].score > similar[0].score
    assert "by feedback" in same.summary
    assert shop.activate("vat percentage")[0].node_id == RATE
    assert not shop.seek("vat percentage", scope="tests")
    assert scores(shop.seek("checkout")) == other


def test_partial_is_half_for_every_node_and_weights_are_bounded(shop):
    taught = shop.learn("tax", "partial", [RATE, TOTAL, "rate"])
    assert ([row.weight_after for row in taught], taught.edges_modified) == ([1.1, 1.1], 1)
    assert shop.learn("tax", "correct", RATE, strength=3)[0].weight_after == 3
    assert "limit is 3" in shop.learn("tax", "correct", RATE).what_is_missing[0]
    assert shop.seek("tax")[0].score <= 1
    assert shop.learn("tax", "wrong", RATE, strength=3)[0].weight_after == 0.05
    assert "rate" not in scores(shop.seek("tax"))


def test_a_strengthened_edge_carries_more_for_any_query(open_lab):
    lab = open_lab({"a.py": "def launch():\n  one()\n  two()\ndef one(): pass\ndef two(): pass\n"})
    lab.learn("something else", "correct", ["launch", "two"], strength=0.5)
    found = {row.label: row for row in lab.activate("launch")}
    assert found["two"].activation > found["one"].activation
    assert found["two"].learned > found["one"].learned == 0


def test_feedback_outlasts_edits_and_restarts_and_queries_change_nothing(open_lab):
    lab = open_lab(SHOP)
    lab.learn("vat", "correct", [RATE, TOTAL])
    lab.learn("rounds badly", "correct", RATE, defect=True)
    expected = scores(lab.seek("vat"))
    for ask in (lab.seek, lab.activate, lab.seek):
        ask("vat")
    write(lab.root, {"a_first.py": "def shifts_every_position(): pass"})
    lab.ingest(lab.root)
    lab.close()
    lab = open_lab(lab.root)
    assert scores(lab.seek("vat")) == expected
    assert lab.trust()[0].file_path == "shop/tax.py"
    write(lab.root, {"shop/tax.py": "def other(): pass"})
    assert [row.label for row in lab.seek("vat")] == ["Cart.total"] == [row.label for row in lab.activate("vat").seeds]
    assert "Gone from the graph" in lab.trust().what_is_missing[0]
    assert lab.trust()[0].defect_count == 1


def test_feedback_is_stored_with_the_score_that_was_shown(shop):
    shown = shop.seek("sales tax")[0]
    shop.learn("sales tax", "correct", [shown, "refund"])
    shop.learn("sales tax", "correct", shown)
    rows = shop._engine.store.query("SELECT seek_rank, seek_score FROM feedback ORDER BY rowid")
    assert [tuple(row) for row in rows] == [(1, shown.score), (None, None), (1, shown.score)]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ((" ", "correct", RATE), "invalid_params"),
        (("tax", "great", RATE), "invalid_params"),
        (("tax", "wrong", []), "invalid_params"),
        (("tax", "wrong", ["ratee"]), "unknown_node"),
        (("tax", "wrong", [RATE, "total"]), "ambiguous_node"),
    ],
)
def test_a_refusal_teaches_nothing(shop, arguments, code):
    refused = refusal(shop.learn, *arguments)
    assert (refused.code, shop._engine.store.query("SELECT * FROM associations")) == (code, [])
    assert shop.call(refused.next_call["tool"], refused.next_call["arguments"]).summary


def test_an_agent_needs_approval_to_teach(shop):
    agent = shop.as_agent("a")
    assert refusal(agent.learn, "vat", "correct", "qqqq").code == "unknown_node"
    waiting = refusal(agent.learn, "vat", "correct", "rate")
    assert not shop.seek("vat")
    shop.approve(waiting.request_id)
    assert shop.seek("vat")[0].node_id == RATE
    shop.grant("a", ["learn"], paths=["shop/tax.py"])
    assert agent.learn("vat", "correct", "rate").nodes_found == 1
    assert refusal(agent.learn, "vat", "correct", "refund").code == "generic_action_authority_required"


def test_priming_is_per_agent_and_the_next_replaces_it(open_lab):
    lab = open_lab(TWINS)
    plain = scores(lab.seek("parse"))
    warm = lab.warmup("route", agent_id="a")
    assert (warm[0].label, warm[0].priming_strength, warm.total_priming) == ("route", 0.15, len(warm))
    primed = lab.seek("parse", agent_id="a")
    assert list(scores(primed))[:2] == ["parse_request", "parse_invoice"]
    assert primed[0].score - primed[0].score_breakdown.primed == pytest.approx(plain["parse_request"], abs=1e-3)
    around = lab.activate("parse", agent_id="a")[0]
    assert (around.label, around.primed > 0, around.learned) == ("parse_request", True, 0)
    assert scores(lab.seek("parse")) == scores(lab.seek("parse", agent_id="b")) == plain
    assert not lab.seek("zebra", agent_id="a")
    lab.warmup("charge", agent_id="a")
    assert [hit.score_breakdown.primed > 0 for hit in lab.seek("parse", agent_id="a")][:2] == [True, False]
    assert "Nothing is primed" in lab.warmup("zebra", agent_id="a").summary
    assert scores(lab.seek("parse", agent_id="a")) == plain
    assert lab.warmup("route", boost_strength=0).total_priming == 0


def test_only_defects_enter_the_ledger_and_they_change_no_ranking(shop):
    shop.learn("checkout", "wrong", "checkout")
    empty, before = shop.trust(), scores(shop.seek("tax"))
    assert (len(empty), empty.totals.mean_trust, empty.next_call["tool"]) == (0, None, "cross_verify")
    assert shop.learn("tax", "wrong", [RATE, TOTAL], defect=True).trust_records_updated == 2
    assert scores(shop.seek("tax")) == before
    assert {(row.trust_score, row.tier, row.recency_factor) for row in shop.trust()} == {(1, "low_risk", None)}


def test_trust_follows_its_formula_and_rolls_up(shop):
    for verdict, nodes in (("correct", [TOTAL, "GiftCart.total"]), ("wrong", TOTAL), ("partial", RATE)):
        shop.learn("off by one", verdict, nodes, defect=True)
    functions = [(row.label, row.trust_score, row.tier, row.risk_multiplier) for row in shop.trust(scope="function")]
    assert functions == [
        ("GiftCart.total", 0.05, "high_risk", 3),
        ("Cart.total", 0.5, "medium_risk", 2),
        ("rate", 0.5, "medium_risk", 2),
    ]
    assert [(row.file_path, row.event_count) for row in shop.trust()] == [("shop/cart.py", 2), ("shop/tax.py", 1)]
    assert [row.label for row in shop.trust(scope="class", sort_by="trust_desc")] == ["Cart", "GiftCart"]
    assert shop.trust(scope="all", sort_by="recency")[0].label == "rate"
    assert [row.label for row in shop.trust(scope="all", min_history=2)] == ["Cart.total"]
    assert shop.trust(node_filter="file::shop/tax", risk_cap=1.5)[0].risk_multiplier == 1.5
    assert "No file" in shop.trust(node_filter="tests/").summary
    last = shop.trust(min_history=0)[-1]
    assert (last.tier, last.trust_score) == ("unknown", None)
    with shop._engine.store.transaction() as database:
        database.execute("UPDATE defects SET time = time - 30 * 86400")
    aged = shop.trust(scope="function")[0]
    assert (aged.recency_factor, aged.trust_score, aged.last_defect_age_hours) == (0.5, 0.35, 720)


def test_health_counts_what_has_been_learned(shop):
    assert shop.health().plasticity_state.associations == 0
    shop.learn("tax", "correct", ["rate", "Cart.total"])
    assert shop.health().plasticity_state.to_dict() == {"associations": 2, "edge_weights": 1}
