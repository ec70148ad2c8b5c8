import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from repos import SHOP, write

from m1nd_lab import Lab, Refusal
from m1nd_lab.investigation import journal


def test_events_record_who_called_what(shop):
    shop.impact("rate")
    shop.as_agent("scout").seek("tax", top_k=1, agent_id="helper")
    first, second = shop.journal().events
    assert (first.seq, first.author, first.node_ids[0]) == (1, "owner", "file::shop/tax.py::fn::rate")
    assert (second.author, second.client, second.arguments) == ("helper", "scout", {"query": "tax", "top_k": 1})
    assert [event.seq for event in shop.journal(author="helper")] == [2]
    assert [event.seq for event in shop.journal(since=1, limit=2)] == [2, 3]


def test_an_answered_call_survives_the_death_of_its_process(open_lab, tmp_path):
    root = write(tmp_path / "shop", SHOP)
    script = f"import os\nfrom m1nd_lab import Lab\nLab({str(root)!r}).seek('tax')\nos._exit(9)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert [event.verb for event in open_lab(root).journal()] == ["seek"]


def test_two_labs_and_many_threads_share_one_journal_during_edits(open_lab):
    first = open_lab(SHOP)
    labs = [first, open_lab(first.root)]

    def work(number):
        write(first.root, {f"extra{number}.py": "from shop.tax import rate\nrate()"})
        return labs[number % 2].impact(f"extra{number}.py").seq

    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(work, range(36))) == list(range(1, 37))


def test_retention_drops_old_results_but_no_event_and_nothing_cited(shop, monkeypatch):
    monkeypatch.setattr(journal, "RETAINED_BYTES", 1)
    monkeypatch.setattr(journal, "_EVENTS_BETWEEN_PRUNINGS", 1)
    with monkeypatch.context() as unlimited:
        unlimited.setattr(journal, "RETAINED_BYTES", 10**6)
        cited, plain = shop.impact("rate").seq, shop.seek("tax").seq
    shop.show("Keep this", seq=cited)
    assert [shop._engine.journal.result(seq) is not None for seq in (cited, plain)] == [True, False]
    assert len(shop.journal()) == 3


def test_long_arguments_are_abridged_in_events(shop):
    shop.seek("tax " * 5000)
    assert len(shop.journal()[0].arguments["query"]) == 201


def test_a_newer_or_damaged_store_is_refused_and_left_alone(shop):
    path = shop._engine.store.path
    shop.close()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version=99")
    for content, code in ((path.read_bytes(), "newer_store"), (os.urandom(5000), "state_unavailable")):
        path.write_bytes(content)
        with pytest.raises(Refusal) as refused:
            Lab(shop.root)
        assert (refused.value.code, path.read_bytes()) == (code, content)


def test_show_reports_delivery_and_leaves_the_selection_alone(shop):
    agent = shop.as_agent("scout")
    assert agent.attention().summary == "No notebook is attached."
    assert not agent.show("Look", node_ids=["rate"]).delivered
    console = shop.console()
    assert agent.show("Look", node_ids=["rate"]).delivered
    assert agent.attention().selection == []
    console.close()
    assert not agent.show("Look", node_ids=["rate"]).delivered
