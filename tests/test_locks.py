"""Remembered regions, and what has changed in them."""

import pytest
from repos import SHOP, write

from m1nd_lab import Refusal

RATE = "def rate(country):\n    return {}\n"


def labels(rows):
    return [row.label for row in rows]


def ties(rows):
    return [(row.source.rpartition("::")[2], row.relation, row.target.rpartition("::")[2]) for row in rows]


def edit(lab, path, old, new):
    file = lab.root / path
    file.write_text(file.read_text().replace(old, new))


def test_an_edit_shows_against_the_baseline_until_it_is_accepted_and_a_shift_does_not(shop):
    lock = shop.lock_create("node", ["shop/cart.py"]).lock_id
    edit(shop, "shop/cart.py", "\nclass Cart", "\n\n\nclass Cart")
    assert shop.lock_diff(lock).diff.no_changes
    edit(shop, "shop/cart.py", "+ 5", "+ 6")
    for _ in range(2):
        result = shop.lock_diff(lock)
        assert (labels(result.diff.modified_nodes), result.diff.new_edges) == (["GiftCart.total"], [])
        assert (result.proof_state, result.next_call["arguments"]["file_path"]) == ("triaging", "shop/cart.py")
    rebased = shop.lock_rebase(lock)
    assert rebased.new_generation > rebased.previous_generation
    assert shop.lock_diff(lock).diff.no_changes


def test_new_code_joins_the_region_and_older_code_stays_across_its_boundary(shop):
    lock = shop.lock_create("subgraph", ["rate"], radius=1).lock_id
    edit(shop, "shop/checkout.py", "-order.cart.total()", "rate(order)")
    edit(shop, "shop/checkout.py", "import Cart", "import Cart\nfrom shop.tax import rate")
    edit(shop, "shop/cart.py", 'rate("UK")', 'rate("UK") + rate("FR")')
    write(shop.root, {"shop/tax.py": RATE.format(1) + "def vat():\n    return rate('UK')\n"})
    diff = shop.lock_diff(lock).diff
    assert (labels(diff.new_nodes), ties(diff.new_edges)) == (["vat"], [("vat", "calls", "rate")])
    assert ("refund", "calls", "rate") in ties(diff.boundary_edges_added)
    assert [(row.was, row.now) for row in diff.weight_changes] == [(1, 2)]


def test_a_lock_whose_root_is_gone_says_so_and_cannot_be_rebased(shop):
    lock = shop.lock_create("node", ["rate"]).lock_id
    write(shop.root, {"shop/tax.py": None})
    diff = shop.lock_diff(lock).diff
    assert (labels(diff.removed_nodes), diff.baseline_stale) == (["rate"], True)
    assert ("Cart.total", "calls", "rate") in ties(diff.boundary_edges_removed)
    with pytest.raises(Refusal, match="No root"):
        shop.lock_rebase(lock)


def test_a_pinned_graph_flags_what_it_has_not_taken_in(open_lab):
    lab = open_lab(SHOP, auto_refresh=False)
    lock = lab.lock_create("node", ["rate"]).lock_id
    write(lab.root, {"shop/tax.py": RATE.format(1)})
    result = lab.lock_diff(lock)
    assert (result.diff.no_changes, result.diff.files_not_ingested) == (False, ["shop/tax.py"])
    lab.call(result.next_call["tool"], result.next_call["arguments"])
    assert labels(lab.lock_diff(lock).diff.modified_nodes) == ["rate"]


def test_events_queue_by_strategy_until_the_next_diff(shop):
    lock = shop.lock_create("path", ["checkout"], path_nodes=["Cart.total", "rate"]).lock_id
    assert shop.lock_watch(lock, "on_ingest").previous_strategy == "manual"
    for files in ({"shop/tax.py": RATE.format(1)}, {"README.md": "Other"}, {"shop/tax.py": RATE.format(2)}):
        write(shop.root, files)
        shop.glob("*")
    assert [shop.lock_diff(lock).watcher_events_drained for _ in range(2)] == [2, 0]
    shop.lock_watch(lock, "on_learn")
    assert shop.lock_rebase(lock).watcher_preserved
    shop.learn("tax", "correct", ["rate", "Cart.total"])
    shop.learn("money back", "correct", ["refund"])
    result = shop.lock_diff(lock)
    assert (result.watcher_events_drained, ties(result.diff.weight_changes)) == (1, [("Cart.total", "calls", "rate")])
    with pytest.raises(Refusal) as refused:
        shop.lock_watch(lock, "periodic")
    assert refused.value.next_call["tool"] == "daemon_start"


def test_locks_are_per_agent_limited_and_outlast_a_walk(shop):
    one, other = shop.as_agent("one"), shop.as_agent("other")
    walk = one.perspective_start("tax")
    locks = [one.lock_create("query_neighborhood", ["refund"], query="sales tax").lock_id for _ in range(10)]
    assert one.perspective_close(walk.perspective_id).locks_released == []
    with pytest.raises(Refusal, match="limit") as refused:
        one.lock_create("node", ["rate"])
    own = other.lock_create("node", ["rate"]).lock_id
    with pytest.raises(Refusal, match="no lock") as foreign:
        other.lock_release(locks[0])
    assert foreign.value.candidates == [f"{own} node rate"]
    assert one.call("lock_release", refused.value.next_call["arguments"]).released
    assert one.lock_create("node", ["rate"])


@pytest.mark.parametrize(("scope", "cause"), [("path", "path_nodes"), ("query_neighborhood", "query")])
def test_a_scope_needs_its_argument(shop, scope, cause):
    with pytest.raises(Refusal, match=f"needs {cause}"):
        shop.lock_create(scope, ["rate"])


def test_a_large_region_is_refused_and_a_long_diff_is_paged(open_lab):
    callers = "".join(f"def f{n}():\n    return mid() + 0\n" for n in range(2001))
    lab = open_lab({"a.py": f"def low(): pass\ndef mid(): low()\n{callers}"})
    with pytest.raises(Refusal, match="2,000 nodes") as refused:
        lab.lock_create("subgraph", ["low"], radius=4)
    assert refused.value.next_call["arguments"]["radius"] == 1
    lock = lab.lock_create("node", [f"f{n}" for n in range(100)]).lock_id
    edit(lab, "a.py", "+ 0", "+ 1")
    page, seen = lab.lock_diff(lock, max_output_chars=1000), []
    while page.continue_call:
        seen += labels(page.diff.modified_nodes)
        page = lab.call("lock_diff", page.continue_call["arguments"])
    assert seen
    assert seen + labels(page.diff.modified_nodes) == [f"f{n}" for n in range(100)]
