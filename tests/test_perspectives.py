"""Walking the graph: the routes and their evidence, positions that outlast edits, and whose walk is whose."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from repos import SHOP, git, write

from m1nd_lab import Refusal

TOTAL, RATE = "file::shop/cart.py::fn::Cart.total", "file::shop/tax.py::fn::rate"


def routes(lab, walk):
    return {route.target_label: route for route in lab.perspective_routes(walk.perspective_id, page_size=10)}


def go(lab, walk, label):
    route_id = routes(lab, walk)[label].route_id
    version = lab.perspective_routes(walk.perspective_id).route_set_version
    return lab.perspective_follow(walk.perspective_id, version, route_id=route_id)


def refused(lab, verb, *arguments, **named):
    """The refusal, once its next call has been seen to work."""
    with pytest.raises(Refusal) as caught:
        getattr(lab, verb)(*arguments, **named)
    assert lab.call(caught.value.next_call["tool"], caught.value.next_call["arguments"]).summary
    return caught.value


def test_routes_name_their_edges_and_a_score_is_the_sum_of_its_parts(shop):
    walk = shop.perspective_start("sales tax", anchor_node="Cart.total")
    found = routes(shop, walk)
    assert (walk.mode, walk.focus_node, walk.page, walk[0].target_node) == ("anchored", TOTAL, 1, RATE)
    assert {label: (found[label].family, found[label].reason) for label in ("rate", "checkout", "Cart")} == {
        "rate": ("causal", "called by the focus at line 12"),
        "checkout": ("causal", "calls the focus at line 6"),
        "Cart": ("structural", "has the focus as a member"),
    }
    why = shop.perspective_inspect(walk.perspective_id, 1, route_index=1)
    parts = sum(why.score_breakdown[part] * weight for part, weight in why.score_weights.items())
    assert (why.score, why.score_breakdown.continuity) == (pytest.approx(parts, abs=0.001), None)
    peeked = shop.perspective_peek(walk.perspective_id, 1, route_id=found["checkout"].route_id).content
    assert (peeked.line_start, peeked.marked, peeked.changed_since_ingest) == (4, [6], False)


def test_history_peers_words_and_neighbours_each_give_routes(open_lab):
    handlers = "".join(f"class {name}(Handler):\n    def run(self):\n        check()\n" for name in "ABCD")
    lab = open_lab(
        {
            "base.py": "def check(): ...\ndef load(): ...\ndef store(): ...\nclass Handler:\n    def run(self): ...\n",
            "good.py": f"from base import Handler, check\n{handlers}",
            "odd.py": "from base import *\nclass Odd(Handler):\n    def run(self):\n"
            "        'The quarterly invoice ledger.'\n        load(); store()\n",
            "twin.py": "from base import load, store\ndef mirror():\n    load(); store()\n",
            "books.py": "def run_books():\n    'An odd run of the quarterly invoice ledger.'\n",
            "odd.cfg": "",
        },
        git=True,
    )
    for number in range(4):
        for name in ("odd.py", "odd.cfg", "base.py"):
            write(lab.root, {name: (lab.root / name).read_text() + f"# {number}\n"})
        git(lab.root, "commit", "-qam", "Change")

    def only(family):
        walk = lab.perspective_start("odd", anchor_node="Odd.run", lens={"route_families": [family]})
        lab.perspective_close(walk.perspective_id)
        return {route.target_label: route.reason for route in walk}

    assert only("ghost") == {
        "odd.cfg": "changed in 5 of the 5 commits of the focus's file, with no edge between the two"
    }
    assert list(only("temporal")) == ["base.py"]
    assert only("hole")["check"].startswith("called by 4 of 4 other overrides of Handler.run")
    assert only("resonant") == {"mirror": "both use load, store"}
    assert only("semantic")["run_books"].startswith("shares the words ")
    walk = lab.perspective_start("odd", anchor_node="load")
    related = lab.perspective_affinity(walk.perspective_id, 1, route_id=routes(lab, walk)["Odd.run"].route_id)
    assert "mirror" in [row.label for row in related]
    assert not {"load", "store", "Odd"} & {row.label for row in related}
    assert all(0.15 <= row.confidence <= 0.85 and row.is_hypothetical for row in related)


def test_back_restores_the_focus_and_the_suggestion_moves_on(shop):
    walk = shop.perspective_start("sales tax", anchor_node="Cart.total")
    moved = go(shop, walk, "rate")
    assert (moved.previous_focus, moved.new_focus, moved.route_set_version) == (TOTAL, RATE, 2)
    assert refused(shop, "perspective_follow", walk.perspective_id, 1, route_index=1).route_set_version == 2
    back = shop.perspective_back(walk.perspective_id)
    assert (back.restored_focus, back.restored_mode, back.route_set_version) == (TOTAL, "anchored", 3)
    assert routes(shop, walk)["rate"].route_id == walk[0].route_id
    assert shop.perspective_suggest(walk.perspective_id, 3).suggestion.route.target_node != RATE
    assert refused(shop, "perspective_back", walk.perspective_id).code == "at_start"


def test_a_route_index_counts_within_the_page_that_its_caller_saw(shop):
    agent = shop.as_agent("a")
    walk = agent.perspective_start("tax", anchor_node="Cart.total")
    second = agent.perspective_routes(walk.perspective_id, page=2, page_size=2)
    assert shop.perspective_routes(walk.perspective_id, page=99, page_size=99).page_size_clamped
    assert agent.perspective_follow(walk.perspective_id, 1, route_index=1).new_focus == second[0].target_node
    for choice in ({}, {"route_index": 0}, {"route_index": 9}, {"route_id": "r"}, {"route_id": "r", "route_index": 1}):
        assert refused(agent, "perspective_peek", walk.perspective_id, 2, **choice).candidates


def test_a_position_outlasts_edits_and_the_deletion_of_its_focus(shop):
    walk = shop.perspective_start("tax", anchor_node="Cart.total")
    before = go(shop, walk, "rate")
    write(shop.root, {"shop/tax.py": "\n\n" + (shop.root / "shop/tax.py").read_text(), "a.py": "def first(): ..."})
    assert shop.perspective_list()[0].stale
    assert refused(shop, "perspective_suggest", walk.perspective_id, 2).code == "stale_route_set"
    after = shop.perspective_routes(walk.perspective_id, route_set_version=2)
    assert (after.focus, after.trail[-1].line, after.route_set_version) == (RATE, 3, 3)
    assert {route.route_id for route in after} == {route.route_id for route in before}

    write(shop.root, {"shop/tax.py": None, "shop/levy.py": SHOP["shop/tax.py"]})
    gone = shop.perspective_routes(walk.perspective_id)
    assert gone.diagnostic.startswith("rate is no longer in the graph")
    assert gone[0].target_node == "file::shop/levy.py::fn::rate"
    write(shop.root, {"shop/levy.py": None})
    assert shop.perspective_routes(walk.perspective_id).next_call["tool"] == "perspective_back"
    write(shop.root, {"shop/tax.py": SHOP["shop/tax.py"]})
    assert "Cart.total" in routes(shop, walk)


def test_a_peek_into_a_pinned_graph_says_that_the_file_changed(open_lab):
    lab = open_lab(SHOP, auto_refresh=False)
    walk = lab.perspective_start("sales tax", anchor_node="Cart.total")
    write(lab.root, {"shop/tax.py": "def rate(country):\n    return 1\n"})
    assert lab.perspective_peek(walk.perspective_id, 1, route_index=1).content.changed_since_ingest
    write(lab.root, {"shop/tax.py": b"\0\1\2" * 50})
    assert refused(lab, "perspective_peek", walk.perspective_id, 1, route_index=1).code == "unreadable"


def test_an_empty_page_tells_a_tight_lens_from_a_dead_end_and_from_no_match(open_lab):
    lab = open_lab({"a.py": "def lonely(): ...\n"})
    assert "too tight" in lab.perspective_start("lonely", anchor_node="lonely", lens={"tags": "rust"}).diagnostic
    walk = lab.perspective_start("lonely", anchor_node="lonely")
    end = go(lab, walk, "a.py")
    assert (end.diagnostic[:8], end.next_call["tool"]) == ("Dead end", "perspective_back")
    assert lab.perspective_suggest(walk.perspective_id, 2).suggestion.action == "back"
    lab.perspective_back(walk.perspective_id)
    assert lab.perspective_suggest(walk.perspective_id, 3).suggestion.action == "close"
    nothing = lab.perspective_start("zzzz")
    assert (nothing.focus_node, nothing.next_call["tool"], bool(nothing)) == (None, "seek", False)


@pytest.mark.parametrize(
    "lens",
    [{"ranking_weights": {"novelty": 0.5}}, {"route_families": ["casual"]}, {"node_types": ["clas"]}, {"top_k": 0}],
)
def test_a_bad_lens_is_refused(shop, lens):
    assert next(iter(lens)) in refused(shop, "perspective_start", "tax", lens=lens).reason


def test_a_mended_start_keeps_its_agent_id(shop):
    for bad in ({"anchor_node": "total"}, {"lens": {"node_types": "clas"}}):
        assert refused(shop, "perspective_start", "tax", agent_id="x", **bad).next_call["arguments"]["agent_id"] == "x"


def test_a_json_graph_is_walked_by_its_own_relations_and_tags(shop):
    nodes = [{"id": "pump", "tags": ["wet"]}, {"id": "tank", "tags": ["wet"]}, {"id": "motor"}]
    edges = [{"source": source, "target": "pump", "relation": "feeds"} for source in ("tank", "motor")]
    write(shop.root, {"plant.json": json.dumps({"nodes": nodes, "edges": edges})})
    shop.ingest("plant.json", adapter="json")
    walk = shop.perspective_start("pump", anchor_node="pump", lens={"tags": ["wet"]})
    assert [(route.target_label, route.reason[:18]) for route in walk] == [("tank", "feeds to the focus")]
    assert shop.perspective_peek(walk.perspective_id, 1, route_index=1).summary


def test_a_lens_filters_and_weighs(shop):
    def targets(**lens):
        return [route.target_label for route in shop.perspective_start("tax", anchor_node="checkout", lens=lens)]

    assert targets(tags=["test"], node_types=["function"]) == ["test_checkout"]
    assert targets(namespaces=["tests"], dimensions=["causal"]) == ["test_checkout"]
    assert len(targets(top_k=2)) == 2
    assert {route.score for route in shop.perspective_start("tax", lens={"ranking_weights": {"novelty": 1}})} == {1}


def test_an_agent_reaches_only_its_own_and_the_owner_reads_but_never_moves_it(shop):
    one, other = shop.as_agent("one"), shop.as_agent("other")
    walk = one.perspective_start("tax", anchor_node="Cart.total")
    for named in ({}, {"agent_id": "one"}):
        assert refused(other, "perspective_routes", walk.perspective_id, **named).code == "unknown_perspective"
    assert not other.perspective_list().of_agents
    assert [row.author for row in shop.perspective_list().of_agents] == ["one"]
    assert refused(shop, "perspective_follow", walk.perspective_id, 1, route_index=1).code == "not_your_perspective"
    assert refused(shop, "perspective_close", walk.perspective_id).code == "not_your_perspective"

    branch = shop.perspective_branch(walk.perspective_id, branch_name="mine")
    go(shop, branch, "rate")
    go(one, walk, "checkout")
    compared = shop.perspective_compare(walk.perspective_id, branch.branch_perspective_id, dimensions="causal")
    assert (compared.shared_nodes, compared.unique_to_b, len(compared.unique_to_a)) == ([TOTAL], [RATE], 1)
    assert [row.dimension for row in compared.dimension_deltas] == ["causal"]
    assert one.attention().perspective.trail == ["Cart.total", "rate"]
    assert refused(one, "perspective_back", branch.perspective_id).code == "unknown_perspective"
    assert one.perspective_close(walk.perspective_id).locks_released == []
    assert shop.perspective_routes(branch.perspective_id).focus == RATE


def test_limits_and_moves_hold_when_calls_race(shop):
    def successes(call):
        def attempt(_):
            try:
                return call()
            except Refusal:
                return None

        with ThreadPoolExecutor(6) as pool:
            return [result for result in pool.map(attempt, range(12)) if result is not None]

    walks = successes(lambda: shop.perspective_start("tax", agent_id="x"))
    walk_id = walks[0].perspective_id
    assert len(walks) == 5
    assert len(successes(lambda: shop.perspective_branch(walk_id, agent_id="x"))) == 10
    assert len(successes(lambda: shop.perspective_follow(walk_id, 1, route_index=1, agent_id="x"))) == 1
    assert refused(shop, "perspective_start", "tax", agent_id="x").next_call["tool"] == "perspective_close"
    assert shop.perspective_start("tax", agent_id="x").focus_node


def test_a_renamed_focus_is_found_by_its_body(shop):
    walk = shop.perspective_start("tax", anchor_node="Cart.total")
    go(shop, walk, "rate")
    for name in ("levy_of", "duty"):
        write(shop.root, {"shop/tax.py": SHOP["shop/tax.py"].replace("def rate", f"def {name}")})
        assert shop.perspective_routes(walk.perspective_id)[0].target_label == name
