"""Real processes that are killed, or that work on one repository at once."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

import pytest
from agents import closing_call, over_http, over_stdio
from repos import write
from writers import KINDS, assert_kept, begin, keep_writing, replace_file, rest_of, running

from m1nd_lab import Lab

LEVIES = """
    def rate(country):
        return 0.2


    def duty(country):
        return 0.1
"""


def investigate(pipe, root, state):
    lab = Lab(root, state_dir=state, model="off")
    mission = lab.mission_start(str(root), "Check the levies").mission_id
    lines = {"rate": "1-2", "duty": "5-6"}
    for name, span in lines.items():
        lab.note(f"Noted {name}", kind="hypothesis", node_ids=[name])
        lab.mission_verify(mission, f"Verified {name}", evidence_refs=[f"file_read:levies.py:{span}"])
    lab.memorize("Levies", [{"label": name, "text": f"Memorized {name}", "evidence": [name]} for name in lines])
    lab.trail_save(
        "Levies",
        conclusions=[{"statement": f"Concluded {name}", "supporting_nodes": [name]} for name in lines],
        open_questions=["Is duty charged twice?"],
    )
    pipe.send(mission)
    pipe.recv()


@pytest.mark.parametrize(("edited", "old"), [("rate", "return 0.2"), ("duty", "return 0.1")])
def test_after_a_kill_exactly_the_claims_on_the_edited_function_are_stale(tmp_path, open_lab, edited, old):
    root = write(tmp_path / "repo", {"levies.py": LEVIES})
    with running(investigate, root, tmp_path / "state") as pipe:
        mission = pipe.recv()
    # Both functions move, and one grows.
    write(root, {"levies.py": "\n    import os\n\n" + LEVIES.replace(old, "print(country)\n        return 0.3")})

    lab = open_lab(root)
    resumed = lab.trail_resume("trail_1")
    on_trail = {claim.statement: claim.stale for claim in resumed.claims if claim.kind != "question"}

    def expected(*verbs):
        return {f"{verb} {name}": name == edited for verb in verbs for name in ("rate", "duty")}

    assert on_trail == expected("Noted", "Concluded")
    assert {entry.text: entry.stale for entry in lab.note().board} == expected("Noted")
    assert {claim.text: claim.stale for claim in lab.call("read_memories").claims} == expected("Memorized")
    assert {claim.claim: claim.stale for claim in lab.mission_next(mission).card.claims} == expected("Verified")
    assert [row.symbol for row in lab.cross_verify().stale_evidence] == [edited]
    assert resumed.changed_nodes == [f"file::levies.py::fn::{edited}"]
    with over_http(lab.serve()) as agent:
        reply = agent.text("trail_resume", trail_id="trail_1")
        assert len(reply) <= 1500
        assert "question: Is duty charged twice?" in reply
        verb, arguments = closing_call(reply, "next")
        assert "return 0.3" in agent.text(verb, **arguments)


def test_every_acknowledged_write_outlasts_a_kill(shop, open_lab, tmp_path, kills=24, seed=5):
    begin(shop)
    shop.close()  # So that each writer has to recover what the last one left.
    chance, acknowledged = random.Random(seed), []
    for number in range(kills):
        with running(keep_writing, shop.root, tmp_path / "state", f"w{number}") as pipe:
            pipe.send(pipe.recv())
            # With no write awaited, the kill falls into the opening.
            acknowledged += [pipe.recv() for _ in range(chance.choice([0, 1, 3, len(KINDS)]))]
            time.sleep(chance.uniform(0, 0.05))
        acknowledged += rest_of(pipe)
    assert {kind for kind, *_ in acknowledged} == set(KINDS)
    assert_kept(open_lab(shop.root), acknowledged)


def test_two_processes_write_at_once(shop, tmp_path, processes=2, writes=64):
    begin(shop)
    with ExitStack() as stack:
        pipes = [
            stack.enter_context(running(keep_writing, shop.root, tmp_path / "state", f"w{number}", writes))
            for number in range(processes)
        ]
        for pipe, ready in [(pipe, pipe.recv()) for pipe in pipes]:
            pipe.send(ready)
        with ThreadPoolExecutor(processes) as pool:
            acknowledged = [ack for acks in pool.map(lambda pipe: list(rest_of(pipe)), pipes) for ack in acks]
    assert len(acknowledged) == processes * writes
    assert_kept(shop, acknowledged)


USERS = 12


def hub(version):
    """One file decides where every user's call leads, and each version has another name on another line."""
    side = ("even", "odd")[version % 2]
    gap = "\n" * (version % 7)
    return f"from {side} import work\n{gap}\n\ndef v{version}(thing):\n    work()\n    thing.polish({version})\n"


SWITCHED = {
    "hub.py": hub(0),
    "even.py": "def work():\n    pass\n",
    "odd.py": "def work():\n    pass\n",
    "things.py": "class Thing:\n    def polish(self, version):\n        pass\n",
    **{f"user{n}.py": f"from hub import work\n\n\ndef use{n}():\n    work()\n" for n in range(USERS)},
}


def read_one_version(agent, at_least):
    """Edges of many files, and a graph beside the source that it quotes, each in a single answer."""
    affected = agent.data("impact", node_id="file::even.py::fn::work", max_output_chars=50_000)["blast_radius"]
    callers = [row["label"] for row in affected if row["relation"] == "calls"]
    versions = [int(label[1:]) for label in callers if label.startswith("v")]
    assert (len(callers), [version % 2 for version in versions]) in [(0, []), (USERS + 1, [0])]

    answer = agent.data("impact", node_id="Thing.polish")
    [site] = answer["possible_callers"]
    version = int(site["label"][1:])
    assert version >= at_least
    if not any("hub.py changed during" in gap for gap in answer.get("what_is_missing", ())):
        assert site["text"] == f"thing.polish({version})"


def test_eight_clients_see_one_version_at_a_time_during_reindexing(open_lab, rounds=4, others=None):
    lab = open_lab((others or {}) | SWITCHED)
    server, saved, done = lab.serve(), [0], threading.Event()

    def edit():
        for version in count(1):
            replace_file(lab.root / "hub.py", hub(version))
            saved[0] = version
            if version % 10 == 0:
                lab.ingest(str(lab.root))
            if done.wait(0.02):
                return

    def work(number):
        name = f"agent{number}"
        with over_http(server, name) if number else over_stdio(lab.root, name) as agent:
            for turn in range(rounds):
                read_one_version(agent, saved[0])
                text = f"{name} {turn}"
                assert not agent.call("note", text=text, node_ids=["use1"]).is_error
                claims = [{"label": text, "text": text, "evidence": ["use1"]}]
                assert not agent.call("memorize", node_label=text, claims=claims).is_error

    with ThreadPoolExecutor(9) as pool:
        editing = pool.submit(edit)
        try:
            list(pool.map(work, range(8)))
        finally:
            done.set()
        editing.result()
    written = sorted(f"agent{number} {turn}" for number in range(8) for turn in range(rounds))
    assert sorted(note.text for note in lab._engine.board.notes()) == written
    assert sorted(claim.text for claim in lab.call("read_memories").claims) == written
    assert {event.outcome for event in lab._engine.journal.events(limit=-1)} == {"ok"}


@pytest.mark.parametrize(("saves", "is_flagged"), [(1, False), (99, True)])
def test_a_save_during_a_call_is_taken_in_or_else_named(open_lab, monkeypatch, saves, is_flagged):
    lab, versions = open_lab(SWITCHED), iter(range(1, saves + 1))
    read = lab._engine.reader.read

    def read_after_a_save(file):
        if file.name == "hub.py" and (version := next(versions, None)):
            replace_file(file, hub(version))
        return read(file)

    monkeypatch.setattr(lab._engine.reader, "read", read_after_a_save)
    answer = lab.impact("Thing.polish")
    assert any("hub.py changed during this call" in gap for gap in answer.what_is_missing) == is_flagged
    if not is_flagged:
        assert [(site.label, site.text) for site in answer.possible_callers] == [("v1", "thing.polish(1)")]


def test_lines_of_an_older_version_do_not_count_as_read(open_lab):
    lab = open_lab({"long.py": "".join(f"old_{number} = {number}\n" for number in range(100))})
    mission = lab.mission_start(str(lab.root), "Read it").mission_id
    first = lab.view("long.py", max_output_chars=1000)

    def source_of_line_100():
        return lab.mission_verify(mission, "It ends so.", evidence_refs=["file_read:long.py:100"]).evidence[0].source

    replace_file(lab.root / "long.py", (lab.root / "long.py").read_text().replace("old", "new"))
    assert "old_99" in str(lab.call("view", {"cursor": f"{first.seq}.1"}))
    assert source_of_line_100() == "reported"
    lab.view("long.py")
    assert source_of_line_100() == "observed"
