"""Boot memory, coverage and the session's report."""

import math

import pytest
from agents import over_http
from repos import write

from m1nd_lab import Refusal


def test_a_boot_value_outlasts_the_session(shop, open_lab):
    value = {"command": ["pytest", "-q"], "slow": False, "note": None}
    shop.boot_memory("set", key="tests", value=value, tags=["ci"], source_refs=["README.md"])
    shop.boot_memory("set", key="zero", value=0)
    shop.close()
    lab = open_lab(shop.root)
    entry = lab.as_agent("a").boot_memory("get", key="tests").entry
    assert (entry.value, entry.source_refs, entry.updated_by_agent) == (value, ["README.md"], "owner")
    assert [entry.key for entry in lab.boot_memory("list", tags="CI")] == ["tests"]
    assert lab.boot_memory("get", key="zero").entry.value == 0
    assert [lab.boot_memory("delete", key="zero").deleted for _ in range(2)] == [True, False]
    assert (lab.boot_memory("get", key="zero").entry, lab.boot_memory("status").count) == (None, 1)


def test_an_agent_writes_boot_memory_only_with_approval(shop):
    agent = shop.as_agent("a")
    for arguments, count in (({"action": "set", "value": [1]}, 0), ({"action": "delete"}, 1)):
        with pytest.raises(Refusal, match="approval") as refused:
            agent.boot_memory(key="k", **arguments)
        assert shop.boot_memory("status").count == count
        shop.approve(refused.value.request_id)
        assert [entry.updated_by_agent for entry in shop.boot_memory("list")] == ["a"] * (1 - count)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"value": 1}, "needs a key"),
        ({"key": "k"}, "needs a value"),
        ({"key": "k" * 201, "value": 1}, "200 characters"),
        ({"key": "k", "value": "é" * 3000}, "memorize"),
        ({"key": "k", "value": [float("nan")]}, "not JSON"),
        ({"key": "k", "value": {"a": {1, 2}}}, "not JSON"),
        ({"key": "k", "value": "\ud800"}, "not JSON"),
    ],
)
def test_the_owner_is_not_asked_about_a_bad_value(shop, arguments, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        shop.as_agent("a").boot_memory("set", **arguments)
    assert not len(shop.requests())
    assert shop.call(refused.value.next_call["tool"], refused.value.next_call["arguments"]).summary


def test_coverage_counts_source_shown_to_this_agent(shop):
    shop.glob("**/*.py")
    shop.view("shop/tax.py", agent_id="other")
    empty = shop.coverage_session()
    assert (empty.coverage_pct, len(empty.unvisited), empty.tools_used) == (0, empty.total_files, {"glob": 1})
    assert (empty[0].file_path, empty[0].dependents, empty[-1].dependents) == ("shop/cart.py", 2, None)
    shop.view("shop/cart.py", offset=9, limit=2)
    shop.view("shop/cart.py", offset=10, limit=2)
    covered = shop.coverage_session()
    assert [(row.file_path, row.spans, row.lines_read) for row in covered.visited] == [("shop/cart.py", [(10, 12)], 3)]
    assert covered.visited_nodes == ["file::shop/cart.py::fn::Cart.total"]
    assert covered.coverage_pct == round(100 / covered.total_files, 2)
    assert sum(row.files for row in covered.folders) == covered.total_files
    write(shop.root, {"shop/cart.py": "class Cart: ...\n"})
    changed = shop.coverage_session()
    assert (changed.visited[0].changed, changed.next_suggested_target) == (True, "shop/cart.py")


def test_a_continued_reply_counts_for_the_agent_that_signed_it(open_lab):
    lab = open_lab({"long.py": "number = 1234567890\n" * 60})
    page = lab.view("long.py", agent_id="scout", max_output_chars=800)
    while step := page.continue_call:
        page = lab.call(step["tool"], step["arguments"])
    assert lab.coverage_session(agent_id="scout").visited[0].spans == [(1, 60)]


def test_coverage_counts_unused_files_by_folder(open_lab):
    coverage = open_lab({f"docs/{number}.md": "Text" for number in range(30)}).coverage_session()
    assert len(coverage.unvisited) == 30 and "30 files (docs/ 30)" in str(coverage)


def test_the_report_holds_what_was_measured(shop, open_lab):
    assert shop.report().summary == "No calls yet in this session."
    assert shop.report().characters_returned is None
    with over_http(shop.serve()) as agent:
        sent = len(agent.text("view", file_path="shop/tax.py")) + len(agent.text("impact", node_id="<b>*x*"))
    report = shop.report()
    assert (report.session_queries, report.queries_answered) == (4, 3)
    assert (report.characters_returned, report.token_proxy) == (sent, math.ceil(sent / 4))
    assert [(row.label, row.calls) for row in report.heuristic_hotspots] == [("rate", 1)]
    assert r"\<b\>\*x\*" in report.markdown_summary
    shop.close()
    assert open_lab(shop.root).report().session_queries == 0


def test_folders_start_where_the_paths_differ(open_lab):
    coverage = open_lab({"a/b/one/x.py": "x = 1", "a/b/two/y.py": "y = 1"}).coverage_session()
    assert [row.folder for row in coverage.folders] == ["a/b/one/", "a/b/two/"]


def test_what_needs_no_graph_works_without_one(open_lab):
    with pytest.warns(UserWarning, match="nothing to index"):
        lab = open_lab({".keep": ""})
    for result in (lab.trail_list(), lab.boot_memory("status"), lab.report()):
        assert lab.call(result.next_call["tool"], result.next_call["arguments"]).summary
