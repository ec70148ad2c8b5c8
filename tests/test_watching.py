"""The daemon and its alerts, on real files, git and the real file watcher."""

import json
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from repos import SHOP, write

from m1nd_lab import Lab, Refusal
from m1nd_lab.source.watching import Watcher

BY_HAND = 3_600_000  # So long an interval that only calls tick.
TAX = "def rate(country):\n    return 0.2\n"
RENAMED = TAX.replace("rate", "tax_rate")
PROGRAM = str(Path(sys.executable).with_name("m1nd-lab"))


@pytest.fixture
def watched(shop):
    shop.daemon_start(poll_interval_ms=BY_HAND)
    return shop


def saved(lab, files):
    write(lab.root, files)
    return lab.daemon_tick()


def edited(lab, path, old, new):
    return saved(lab, {path: (lab.root / path).read_text().replace(old, new).encode()})


def standing(lab):
    return [(alert.kind, alert.severity, alert.file_path) for alert in lab.alerts_list()]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def git(lab, *arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *identity, "-C", lab.root, *arguments], capture_output=True)


@pytest.mark.parametrize("backend", ["inotify", "poll"] if sys.platform == "linux" else ["poll"])
def test_a_save_raises_an_alert_with_no_call_and_the_thread_ends_with_the_lab(shop, backend, monkeypatch, capfd):
    if backend == "poll":
        monkeypatch.setattr(Watcher, "start", lambda *_: None)
    assert shop.daemon_start(poll_interval_ms=20).watch_backend == backend
    alerts = shop._engine.alerts
    write(shop.root, {"shop/tax.py": RENAMED})
    until(alerts.open)
    write(shop.root, {"shop/tax.py": TAX})
    until(lambda: not alerts.open())
    assert shop.daemon_status().last_tick_trigger == "watch_event"
    shop.close()
    assert "m1nd-daemon" not in [thread.name for thread in threading.enumerate()]
    assert capfd.readouterr() == ("", "")


def test_one_alert_follows_a_broken_reference_until_it_is_mended(watched):
    write(watched.root, {"shop/tax.py": RENAMED})
    watched.glob("*")  # The graph has the change before the daemon looks.
    [alert] = watched.daemon_tick().alerts
    assert alert.message == "rate was removed: 2 uses broken."
    assert [(site.file_path, site.line) for site in alert.evidence] == [("shop/cart.py", 1), ("shop/cart.py", 12)]
    assert edited(watched, "shop/cart.py", '"UK"', '"FR"').alert_ids == []
    assert '"FR"' in watched.alerts_list()[0].evidence[1].text
    assert edited(watched, "shop/cart.py", "rate", "tax_rate").resolved_alert_ids == [alert.alert_id]
    assert standing(watched) == []
    assert "alert_1 resolved" in str(watched.alerts_list(include_acked=True))


def test_an_acknowledged_alert_returns_only_with_new_evidence(watched):
    [alert_id] = saved(watched, {"shop/tax.py": RENAMED}).alert_ids
    done = watched.as_agent("a").alerts_ack([alert_id, "alert_9"])
    assert (done.acked, done.requested, done.unknown_ids) == (1, 2, ["alert_9"])
    assert edited(watched, "shop/cart.py", "from shop", "\n\nfrom shop").alert_ids == standing(watched) == []
    assert saved(watched, {"shop/more.py": "from shop.tax import rate\n"}).alert_ids == [alert_id]


def test_a_half_typed_save_is_one_syntax_error_and_what_it_hid_is_found_later(watched):
    watched.note("Flat", node_ids=["rate"])
    whole = (watched.root / "shop/tax.py").read_bytes()
    saved(watched, {"shop/tax.py": "def rat(\n"})
    saved(watched, {"README.md": "Other"})
    assert standing(watched) == [("syntax_error", "error", "shop/tax.py")]
    saved(watched, {"shop/tax.py": whole})
    assert standing(watched) == []
    saved(watched, {"shop/tax.py": "def tax_rat(\n"})
    saved(watched, {"shop/tax.py": RENAMED})
    assert [kind for kind, *_ in standing(watched)] == ["broken_reference", "stale_evidence"]


def test_arguments_are_counted_whichever_file_is_saved_first(watched):
    two = TAX.replace("country", "country, year")
    assert "takes 2 arguments" in saved(watched, {"shop/tax.py": two}).alerts[0].message
    saved(watched, {"shop/tax.py": TAX})
    assert standing(watched) == []
    edited(watched, "shop/cart.py", '("UK")', '(\n"UK, or (so",\n2020,\n)')
    assert saved(watched, {"shop/tax.py": two}).alert_ids == []
    assert saved(watched, {"shop/tax.py": TAX}).alert_ids
    edited(watched, "shop/cart.py", "2020,", "")
    assert standing(watched) == []


@pytest.mark.parametrize("broken", ["def low(self, x):", "def other(self):"])
def test_rewording_a_broken_call_beside_its_target_does_not_mend_it(open_lab, broken):
    source = "class A:\n    def low(self):\n        pass\n    def top(self):\n        a = self.low()\n"
    lab = open_lab({"a.py": source, "b.py": "def low(): pass"})
    lab.daemon_start(poll_interval_ms=BY_HAND)
    assert edited(lab, "a.py", "def low(self):", broken).alerts_emitted == 1
    assert edited(lab, "a.py", "a = ", "b = ").resolved_alert_ids == []
    assert edited(lab, "a.py", "self.low()", "1").resolved_alert_ids == ["alert_1"]


def test_a_use_outside_the_watched_folders_is_seen_to_be_mended(shop):
    shop.daemon_start(watch_paths=["shop"], poll_interval_ms=BY_HAND)
    assert edited(shop, "shop/checkout.py", "def checkout", "def pay").alerts_emitted == 1
    assert edited(shop, "tests/test_checkout.py", "import checkout", "import pay as checkout").resolved_alert_ids


def test_a_deleted_file_is_one_alert(watched):
    tick = saved(watched, {"shop/cart.py": None})
    assert (tick.deleted_files, tick.alerts_emitted) == (["shop/cart.py"], 1)
    saved(watched, {"shop/cart.py": SHOP["shop/cart.py"]})
    assert standing(watched) == []


def test_stale_memories_and_notes_are_raised_and_end_when_they_are_rewritten(watched):
    claims = [{"label": "Flat", "text": "It is flat.", "evidence": ["rate"]}]
    watched.memorize("Tax", claims)
    note = watched.note("Only the UK pays", node_ids=["rate"]).note_id
    assert edited(watched, "shop/tax.py", "def rate", "ZERO = 0\ndef rate").alert_ids == []
    assert [alert.kind for alert in saved(watched, {"shop/tax.py": TAX}).alerts] == ["stale_evidence"] * 2
    watched.memorize("Tax", claims)
    watched.note(note_id=note, state="refuted")
    assert standing(watched) == []


def test_it_waits_for_a_merge(watched):
    for branch, value in ((["-b", "side"], "0.1"), (["-"], "0.3")):
        git(watched, "checkout", *branch)
        write(watched.root, {"shop/tax.py": TAX.replace("0.2", value)})
        git(watched, "commit", "-am", value)
    git(watched, "merge", "side")
    tick = watched.daemon_tick()
    assert (tick.deferred_reason, tick.changed_files_detected) == ("a git merge is in progress", 0)
    assert standing(watched) == []
    write(watched.root, {"shop/tax.py": RENAMED})
    git(watched, "commit", "-am", "Merge")
    assert standing(watched) == [("broken_reference", "error", "shop/tax.py")]


def test_files_past_the_limit_wait_with_their_alerts(watched):
    write(watched.root, {"a.py": "", "b.py": "", "shop/tax.py": RENAMED})
    ticks = [watched.daemon_tick(max_files=2) for _ in range(3)]
    assert [(t.ingested_files, t.files_waiting, t.alerts_emitted) for t in ticks] == [
        (["a.py", "b.py"], 1, 0), (["shop/tax.py"], 0, 1), ([], 0, 0),
    ]  # fmt: skip


def test_only_watched_folders_count_and_a_pinned_graph_stays(open_lab):
    lab = open_lab(SHOP, auto_refresh=False)
    assert lab.daemon_start(watch_paths=["shop"], poll_interval_ms=BY_HAND).tracked_files == 4
    tick = saved(lab, {"tests/test_checkout.py": "def (", "shop/tax.py": RENAMED})
    assert (tick.ingested_files, tick.alerts_emitted, tick.files_reingested) == (["shop/tax.py"], 1, 0)
    assert lab.impact("rate")
    with pytest.raises(Refusal, match="outside"):
        lab.daemon_start(watch_paths=[".."])


def test_a_change_while_nothing_ran_is_raised_once_by_several_processes(watched):
    watched.close()
    write(watched.root, {"shop/tax.py": RENAMED})
    command = [PROGRAM, "call", "daemon_tick", "{}", "--json", "--repo", watched.root]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert sorted(json.loads(process.communicate(timeout=120)[0])["alerts_emitted"] for process in processes) == [0, 1]
    with Lab(watched.root) as lab:
        assert (lab.daemon_status().active, [alert.alert_id for alert in lab.alerts_list()]) == (True, ["alert_1"])


def test_an_alert_in_a_root_that_is_not_loaded_stays(watched, tmp_path):
    other = write(tmp_path / "other", {"x.py": "def low(): pass\nlow()\n"})
    watched.ingest(other)
    assert watched.daemon_tick().changed_files_detected == 0
    write(other, {"x.py": "low()\n"})
    assert watched.daemon_tick().alerts_emitted == 1
    watched.close()
    write(watched.root, {"shop/more.py": "low = 1\n"})
    with Lab(watched.root) as lab:
        assert standing(lab) == [("broken_reference", "error", "other/x.py")]


def test_a_lost_cache_is_admitted(watched, tmp_path):
    watched.close()
    shutil.rmtree(tmp_path / "state" / "cache")
    write(watched.root, {"shop/tax.py": RENAMED})
    with Lab(watched.root) as lab:
        assert "shop/tax.py" in lab.daemon_tick().what_is_missing[0]
        assert "shop/tax.py" in lab.alerts_list().what_is_missing[0]
        lab.root = watched.root
        assert edited(lab, "shop/checkout.py", "def checkout", "def pay").alerts_emitted == 1


def test_alerts_outlast_a_stop_and_are_judged_again_at_the_next_start(watched):
    saved(watched, {"shop/tax.py": RENAMED, "shop/checkout.py": "def ("})
    assert [watched.daemon_stop().active for _ in range(2)] == [False, False]
    write(watched.root, {"shop/checkout.py": SHOP["shop/checkout.py"]})
    assert len(standing(watched)) == 2
    with pytest.raises(Refusal, match="off"):
        watched.daemon_tick()
    watched.daemon_start(poll_interval_ms=BY_HAND)
    assert standing(watched) == [("broken_reference", "error", "shop/tax.py")]


def test_tremor_counts_saves_without_git(open_lab):
    lab = open_lab(SHOP)
    lab.daemon_start(poll_interval_ms=BY_HAND)
    for number in range(3):
        saved(lab, {"shop/tax.py": TAX.replace("0.2", str(number))})
    assert [(row.file_path, row.observation_count) for row in lab.tremor()] == [("shop/tax.py", 3)]


@pytest.mark.parametrize("verb", ["daemon_start", "daemon_stop", "daemon_tick"])
def test_an_agent_needs_approval(shop, verb):
    with pytest.raises(Refusal, match="approval"):
        shop.as_agent("a").call(verb)
    status = shop.daemon_status()
    assert (status.active, status.last_tick_ms, status.next_tick_due_ms) == (False, None, None)
