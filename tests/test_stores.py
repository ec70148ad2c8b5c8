"""Stores that earlier versions wrote, and those that this one cannot read. tools/store_sample.py makes the samples."""

import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from repos import write

from m1nd_lab import Lab, Refusal
from m1nd_lab.store.database import FORMAT_VERSION
from m1nd_lab.store.folders import StateFolder
from m1nd_lab.store.shelves import Shelf

SAMPLES = Path(__file__).parent / "stores"
FORMATS = range(1, FORMAT_VERSION + 1)


def install(home, version):
    """Lay a sample out below a folder, and return its project and its store."""
    root, sample = shutil.copytree(SAMPLES / "project", home / "project"), SAMPLES / f"format-{version}"
    folder = StateFolder.open(home / "state").project(root)

    def moved(file):
        return file.read_text(encoding="utf-8").replace("/sample/kept", str(folder)).replace("/sample", str(home))

    for memory in sample.glob("agent-memory/*"):
        (folder / "agent-memory").mkdir(exist_ok=True)
        (folder / "agent-memory" / memory.name).write_text(moved(memory), encoding="utf-8")
    with closing(sqlite3.connect(folder / "lab.sqlite")) as database:
        database.executescript(moved(sample / "lab.sql"))
    return root, folder / "lab.sqlite"


def run_sql(store, sql):
    with closing(sqlite3.connect(store, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def holds(now, then):
    """Whether data says all that it said, whatever fields it has gained."""
    if isinstance(then, dict):
        return all(holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then or (then, now) == (None, [])


@pytest.mark.parametrize("version", FORMATS)
def test_the_journal_of_every_format_reads_back(tmp_path, open_lab, version):
    root, store = install(tmp_path, version)
    assert run_sql(store, "PRAGMA user_version") == [(version,)]
    stored = run_sql(store, "SELECT seq, client, verb, outcome, data FROM events JOIN blobs ON hash = result")
    lab = open_lab(root)
    assert run_sql(store, "PRAGMA user_version") == [(FORMAT_VERSION,)]

    events = lab.journal(since=0, limit=100).events
    assert [(event.author, event.verb) for event in events[:3]] == [
        ("scout", "seek"), ("scout", "view"), ("owner", "impact"),
    ]  # fmt: skip
    scout = lab.as_agent("scout")
    for seq, client, verb, outcome, data in stored:
        assert lab.show("Again", seq=seq).shown == seq
        if outcome == "ok":
            again = (scout if client == "scout" else lab).call(verb, {"cursor": f"{seq}.0"}).to_dict()
            then = json.loads(zlib.decompress(data))
            assert holds(again, {name: value for name, value in then.items() if name not in ("seq", "elapsed_ms")})
    assert len(stored) >= 8

    assert lab.learn("sales tax", "correct", ["rate"]).nodes[0].weight_before == 1.2
    assert "rounds twice" in json.dumps(lab.trust(scope="all", min_history=1).to_dict())
    [(denied,)] = run_sql(store, "SELECT request_id FROM requests WHERE state = 'denied'")
    assert scout.request_status(denied).reason == "It is right."
    assert lab.note("Written today.").note_id == f"note_{1 + (version > 1)}"


@pytest.mark.parametrize("version", FORMATS[1:])
def test_the_records_of_every_format_read_back(tmp_path, open_lab, version):
    root, store = install(tmp_path, version)
    lab = open_lab(root)
    scout = lab.as_agent("scout")
    [entry] = lab.note().board
    assert (entry.text, entry.to, entry.stale) == ("Only the UK is taxed.", "scout", False)
    assert scout.attention().notes == []  # It had read that one.
    resumed = lab.trail_resume("trail_1")
    assert (resumed.next_open_question, resumed.stale, resumed.steps[0].verb) == ("Who calls total?", False, "seek")
    assert lab.boot_memory("get", key="tests").entry.value == {"run": "pytest"}
    [claim] = scout.mission_next("msn_1_check").card.claims
    assert (claim.claim, claim.stale) == ("The rate is flat.", False)
    with pytest.raises(Refusal, match="is closed"):
        lab.mission_event("msn_2_check", "test_run")
    [(delegation,)] = run_sql(store, "SELECT key FROM records WHERE kind = 'delegation'")
    with pytest.raises(Refusal, match="debriefed"):
        lab.debrief(delegation, "success", touched_paths=["tax.py"])
    run_sql(store, "UPDATE grants SET expires = 1e10")
    assert lab.revoke("scout") == 1  # The bridge of its other grant is gone.
    [(batch,), (preview,)] = run_sql(store, "SELECT key FROM records WHERE kind IN ('batch', 'preview') ORDER BY kind")
    (root / "notes.txt").write_bytes(b"One\n")
    lab.undo(batch)
    assert not (root / "notes.txt").exists()
    run_sql(store, "UPDATE requests SET expires = 1e10")
    assert [request.verb for request in lab.requests()] == ["learn", "apply"]
    assert "Three" in str(lab._engine.authority.shown_with(lab.requests()[1].request_id))
    try:
        lab.edit_commit(preview, confirm=True)
    except Refusal as refusal:  # It lasts for five minutes.
        assert "expired" in refusal.reason

    source = root / "tax.py"
    source.write_text(source.read_text().replace("0.2", "0.3"))
    claims = lab.call("read_memories").claims
    assert sorted((claim.slug, claim.stale) for claim in claims) == [("by-hand", True), ("tax", True)]
    defects = run_sql(store, "SELECT * FROM defects")
    assert len(lab.cross_verify().stale_evidence) == 2
    assert run_sql(store, "SELECT * FROM defects") == defects  # That change was entered before.


@pytest.mark.parametrize("version", FORMATS[1:])
def test_the_analyses_of_every_format_read_back(tmp_path, open_lab, version):
    root, _ = install(tmp_path, version)
    source = (root / "tax.py").read_text()
    write(root, {"guide.md": "# Tax\n\nIt comes from `rate()`.\n", "tax.py": source.replace("0.2", "0.3")})
    lab = open_lab(root)
    assert [finding.class_ for finding in lab.document_drift(path="guide.md")] == ["code_change_unreflected"]
    assert lab.auto_ingest_status().manifest_entries == 1
    assert lab.federate_auto().current_repo.name == "shop"
    assert [antibody.name for antibody in lab.antibody_list()] == ["Calls rate"]
    assert "broken_reference" in [alert.kind for alert in lab.alerts_list()]


def test_the_latest_sample_has_a_record_for_every_shelf(tmp_path, open_lab, monkeypatch):
    shelves, opened = [], Shelf.__init__
    monkeypatch.setattr(Shelf, "__init__", lambda shelf, *given: (shelves.append(shelf), opened(shelf, *given))[1])
    open_lab(install(tmp_path, FORMAT_VERSION)[0])
    assert shelves and [shelf._kind for shelf in shelves if not shelf.all()] == []


@pytest.mark.parametrize("left", ["restored from a dump", "closed", "killed"])
def test_a_newer_store_is_refused_and_left_byte_for_byte(tmp_path, left):
    root, store = install(tmp_path, FORMAT_VERSION)
    files = [store, Path(f"{store}-wal")][: 1 + (left == "killed")]
    with closing(sqlite3.connect(store)) as database:
        database.execute(f"PRAGMA journal_mode={'DELETE' if left == 'restored from a dump' else 'WAL'}")
        database.execute(f"PRAGMA user_version={FORMAT_VERSION + 1}")
        while_open = {file: file.read_bytes() for file in files}
    if left == "killed":
        for file, content in while_open.items():
            file.write_bytes(content)
    before = [file.read_bytes() for file in files]
    with pytest.raises(Refusal, match=f"has format {FORMAT_VERSION + 1}.*up to format {FORMAT_VERSION}") as refused:
        Lab(root)
    assert (refused.value.code, [file.read_bytes() for file in files]) == ("newer_store", before)


def test_a_store_that_is_upgraded_under_an_open_lab_is_no_longer_written(shop):
    store = shop._engine.store.path
    run_sql(store, f"PRAGMA user_version={FORMAT_VERSION + 1}")
    with pytest.raises(Refusal, match="Upgrade m1nd Lab"):
        shop.note("Too late.")
    assert run_sql(store, "SELECT count(*) FROM records UNION SELECT count(*) FROM events") == [(0,)]


@pytest.mark.parametrize(
    ("damage", "verb", "arguments", "named"),
    [
        ("UPDATE records SET data = '{\"note_id' WHERE kind = 'note'", "note", {}, "note 'note_1'"),
        ("UPDATE records SET data = '{}' WHERE kind = 'trail'", "trail_list", {}, "trail 'trail_1'"),
        ("UPDATE records SET data = '7' WHERE kind = 'boot value'", "boot_memory", {"action": "list"}, "'tests'"),
        ("UPDATE events SET arguments = '{' WHERE seq = 3", "journal", {}, "Call 3"),
        ("UPDATE requests SET touches = '{', expires = 1e10 WHERE verb = 'apply'", None, None, r"request req_\w+"),
        ("UPDATE blobs SET data = x'00' WHERE last_seq = 3", "show", {"message": "See", "seq": 3}, "call 3"),
    ],
)
def test_what_cannot_be_decoded_is_named_with_a_way_out(tmp_path, open_lab, damage, verb, arguments, named):
    root, store = install(tmp_path, FORMAT_VERSION)
    run_sql(store, damage)
    lab = open_lab(root)
    read = partial(lab.call, verb, arguments) if verb else lab.requests
    with pytest.raises(Refusal, match=f"{named} in the store .* cannot be read") as refused:
        read()
    assert lab.impact("rate").direct_dependents == 1
    run_sql(store, refused.value.hint.rpartition(": ")[2])
    try:
        read()
    except Refusal as refusal:
        assert "no stored result" in refusal.reason


def test_a_store_with_any_page_damaged_answers_or_refuses(tmp_path):
    root, store = install(tmp_path, FORMAT_VERSION)
    [(size,)], whole, codes = run_sql(store, "PRAGMA page_size"), store.read_bytes(), set()
    for start in range(0, len(whole), 3 * size):
        store.write_bytes(whole[:start] + b"\xff" * size + whole[start + size :])
        try:
            with Lab(root) as lab:
                for verb in ("note", "trail_list", "journal", "read_memories"):
                    lab.call(verb)
        except Refusal as refusal:
            codes.add(refusal.code)
            assert str(store) in refusal.reason
    assert codes == {"state_unavailable"}


def test_a_damaged_lock_is_named(shop):
    claims = [{"label": "Flat", "text": "The rate is flat."}]
    Path(shop.memorize("Tax", claims).path).with_name(".lock").write_text("Not what it was. " * 99)
    with pytest.raises(Refusal, match=r"\.lock cannot be taken.*delete it"):
        shop.memorize("Tax", claims)
