"""Removing nodes in thought: what breaks, what only changes, and what is left without a user."""

import pytest
from repos import whole_graph

from m1nd_lab import Refusal

TWO_WAYS = {
    "a.py": """
        def deep(): pass
        def shared(): deep()
        def left(): shared()
        def right(): shared()
        def main():
            left()
            right()
    """,
    "notes.md": "main\n",
}


def sites(result):
    return [(row.file_path, row.line, row.effect) for row in result.broken_references]


def test_it_lists_each_broken_site_and_leaves_the_graph_alone(shop):
    before, result = whole_graph(shop), shop.counterfactual("shop/tax.py")
    assert sites(result) == [("shop/cart.py", 1, "breaks"), ("shop/cart.py", 12, "breaks")]
    assert (result.affected_tests, result.cascade.cascade_depth, result.synergy) == (1, 3, None)
    assert result.reachability_after < result.reachability_before
    assert whole_graph(shop) == before
    assert shop.counterfactual("rate", include_cascade=False).cascade is None


def test_a_removed_override_falls_back_to_its_base(shop):
    result = shop.counterfactual("GiftCart.total")
    assert sites(result) == [("shop/checkout.py", 6, "changes"), ("shop/checkout.py", 10, "changes")]
    assert result.broken_references[0].falls_back_to.endswith("::Cart.total")
    assert [row.label for row in result.possible_references] == ["refund"]


def test_two_nodes_may_cover_for_each_other(open_lab):
    lab = open_lab(TWO_WAYS)
    one, both = lab.counterfactual("left"), lab.counterfactual(["left", "right", "left"])
    assert (one.orphaned_count, [row.label for row in one.weakened]) == (0, ["shared"])
    assert [row.label for row in both.orphaned] == ["deep", "shared"]
    assert (both.synergy.joint, both.synergy.sum_of_singles, both.synergy.orphaned_only_jointly) == (3, 2, 2)
    assert (both.reachability_before, both.reachability_after) == (1, 0.2)


def test_nothing_broken_is_told_from_unknown(open_lab):
    lab = open_lab(TWO_WAYS)
    assert "nothing refers to it statically" in lab.counterfactual("main").summary
    assert lab.counterfactual("notes.md").broken_count is None
    assert lab.counterfactual(["a.py", "left"]).removed_count == 6


@pytest.mark.parametrize("names", [["rate", "chekout"], ["ratee", "chekout"], ["ratee", "qqqq"]])
def test_every_unknown_node_is_named(shop, names):
    with pytest.raises(Refusal) as refused:
        shop.counterfactual(names)
    assert all(name in refused.value.reason for name in names if name != "rate")
    assert shop.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary
    with pytest.raises(Refusal, match="outside the loaded roots"):
        shop.counterfactual([*names, shop.root.parent / "other.py"])
