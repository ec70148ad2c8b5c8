"""Comparing saved snapshots."""

import json

import pytest
from repos import SHOP, write

from m1nd_lab import Refusal

TAX = '''
    def floor():
        return 0


    def rate(country, day):
        """Look up the sales tax of a country."""
        return 0.2 if country == "UK" else floor()
'''


def labels(rows):
    return [row.label for row in rows]


def pairs(rows):
    return [(row.source.rpartition("::")[2], row.relation, row.target.rpartition("::")[2]) for row in rows]


@pytest.fixture
def edited(shop):
    saved = shop.persist("save").snapshot_path
    checkout = (
        SHOP["shop/checkout.py"].replace("refund", "repay").replace("{cart.total()}", "{cart.total()}{cart.total()}")
    )
    write(shop.root, {"shop/tax.py": TAX, "shop/checkout.py": checkout})
    return saved


def test_nodes_edges_and_weights(shop, edited):
    found = shop.differential(edited, "current")
    assert (labels(found.new_nodes), labels(found.removed_nodes)) == (["repay", "floor"], ["refund"])
    assert [(row.label, row.change) for row in found.changed_nodes] == [("rate", "signature")]
    assert pairs(found.new_edges) == [("rate", "calls", "floor")]
    back = shop.differential("current", edited)
    assert (labels(back.new_nodes), pairs(back.removed_edges)) == (["refund"], pairs(found.new_edges))
    assert "<ins>, day</ins>" in found.save(shop.root.parent / "page.html").read_text()


def test_weights_count_sites_and_coupling_counts_edges(open_lab):
    lab = open_lab({"a.py": "def f(): ...\ndef g(): ...\n", "b.py": "import a\ndef h():\n    a.f()\n"})
    saved = lab.persist("save", format="bin").snapshot_path
    write(lab.root, {"b.py": "import a\ndef h():\n    a.f()\n    a.f()\n    a.g()\n"})
    found = lab.differential(saved, "current")
    assert [(row.was, row.now) for row in found.weight_changes] == [(1, 2)]
    assert [(row.pair, row.now - row.was, row.direction) for row in found.coupling_deltas] == [
        (["b.py", "a.py"], 1, "stronger")
    ]


def test_shifted_lines_are_no_change(shop):
    saved = shop.persist("save").snapshot_path
    assert shop.differential(saved, "current").summary == "The two graphs are identical."
    write(shop.root, {"shop/cart.py": "\n\n" + (shop.root / "shop/cart.py").read_text()})
    found = shop.differential(saved, "current")
    assert found.summary == "The two graphs are identical in structure." and "shop/cart.py" in found.what_is_missing[0]


def test_a_new_overload_does_not_remove_its_twin(open_lab):
    lab = open_lab({"A.java": "class A {\n void f(int a) {}\n void g() { f(1); }\n}\n"})
    saved = lab.persist("save").snapshot_path
    write(lab.root, {"A.java": "class A {\n void f() {}\n void f(int a) {}\n void g() { f(1); }\n}\n"})
    assert lab.differential(saved, "current").summary == "1 node added."


def test_stated_graphs_are_compared_too(open_lab):
    def graph(weight):
        edge = {"source": "a", "target": "b", "relation": "feeds", "weight": weight}
        return {"g.json": json.dumps({"nodes": [{"id": "a"}, {"id": "b"}], "edges": [edge]})}

    lab = open_lab(graph(0.5))
    lab.ingest("g.json", adapter="json")
    saved = lab.persist("save").snapshot_path
    write(lab.root, graph(0.25))
    lab.ingest("g.json", adapter="json")
    (row,) = lab.differential(saved, "current").weight_changes
    assert row.relation == "feeds" and row.was > row.now


def test_filters_say_what_they_hid(shop, edited):
    found = shop.differential(edited, "current", question="what changed in taxes?")
    assert (labels(found.new_nodes), found.filter_applied) == (["floor"], "mentions taxes") and found.hidden
    assert labels(shop.differential(edited, "current", focus_nodes=["refund"]).removed_nodes) == ["refund"]
    empty = shop.differential(edited, "current", focus_nodes=["test_checkout"])
    assert empty.summary.startswith("Nothing passes the filter; the filter hid")
    assert shop.call(*empty.next_call.values()).hidden == 0


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({"snapshot_a": "absent.json"}, "path_not_found"),
        ({"snapshot_a": "README.md"}, "unreadable"),
        ({"snapshot_a": "shop"}, "unreadable"),
        ({"focus_nodes": ["chekout"]}, "unknown_node"),
        ({"focus_nodes": ["total"]}, "ambiguous_node"),
    ],
)
def test_refusals_lead_on(shop, arguments, code):
    with pytest.raises(Refusal) as refused:
        shop.call("differential", {"snapshot_a": "current", "snapshot_b": "current"} | arguments)
    assert refused.value.code == code and shop.call(*refused.value.next_call.values()).summary


def test_an_agent_needs_approval_for_a_snapshot_elsewhere(shop, tmp_path):
    agent = shop.as_agent("a")
    assert agent.differential(shop.persist("save").snapshot_path, "current").hidden == 0
    with pytest.raises(Refusal) as refused:
        agent.differential(shop.persist("save", path=tmp_path / "far.json").snapshot_path, "current")
    assert refused.value.code == "generic_action_authority_required"
