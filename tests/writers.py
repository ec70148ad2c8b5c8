"""Processes that write to a lab and say what was acknowledged, and the check that all of it is there."""

import multiprocessing
import os
import random
import signal
import sqlite3
from contextlib import closing, contextmanager
from itertools import count

from m1nd_lab import Lab

PROCESSES = multiprocessing.get_context("forkserver")  # A start costs no imports.
PROCESSES.set_forkserver_preload(["m1nd_lab.lab", "pytest"])
KINDS = ("note", "remark", "trail", "memory", "rewrite", "boot", "mission", "learn")
_TAUGHT = ["rate", "Cart.total"]


@contextmanager
def running(target, *arguments):
    """Run `target(pipe, *arguments)` in a process, which is killed when the block ends."""
    pipe, other_end = PROCESSES.Pipe()
    process = PROCESSES.Process(target=target, args=(other_end, *arguments))
    process.start()
    other_end.close()
    try:
        yield pipe
    finally:
        process.kill()
        process.join()
    assert process.exitcode in (0, -signal.SIGKILL)


def rest_of(pipe):
    """What a process sends until it ends."""
    try:
        while True:
            yield pipe.recv()
    except EOFError:
        return


def begin(lab):
    """The note that every writer remarks on."""
    lab.note("Shared")


def keep_writing(pipe, root, state, name, writes=None):
    """Send None, and open the lab when that is answered. Then send `(kind, token, seq)` after each write."""
    pipe.send(None)
    pipe.recv()
    chance = random.Random(name)
    with Lab(root, state_dir=state, model="off") as lab:
        for number in range(writes) if writes else count():
            if number % len(KINDS) == 0:
                kinds = chance.sample(KINDS, len(KINDS))
            kind, token = kinds[number % len(KINDS)], f"{name}x{number:05}"
            pipe.send((kind, token, _write(lab, root, kind, token).seq))


def _write(lab, root, kind, token):
    text, name = _text(token), _writer(token)
    match kind:
        case "note":
            return lab.note(text, node_ids=["rate"])
        case "remark":
            return lab.note(text, note_id="note_1")
        case "trail":
            return lab.trail_save(token, summary=text, visited_nodes=[{"node_external_id": "rate"}])
        case "memory" | "rewrite":
            claims = [{"label": "Claim", "text": text, "evidence": ["rate"]}]
            return lab.memorize(token if kind == "memory" else name, claims)
        case "boot":
            return lab.boot_memory("set", key=name, value=text)
        case "mission":
            return lab.mission_event(lab.mission_start(str(root), token).mission_id, "test_run", outcome=text)
    return lab.learn(token, "correct", _TAUGHT)


def assert_kept(lab, acknowledged):
    """Every acknowledged write is there, and every write that is there is whole."""
    engine = lab._engine
    with closing(sqlite3.connect(engine.store.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        taught = dict(database.execute("SELECT query, count(*) FROM feedback GROUP BY query"))
        assert set(taught.values()) <= {len(_TAUGHT)}
        assert database.execute("SELECT count(*) FROM associations").fetchone()[0] == sum(taught.values())
    shared, *notes = engine.board.notes()
    memories = lab.call("read_memories")
    assert memories.what_is_missing == []
    assert len(memories.claims) == len(engine.memories.own.files())
    assert all(len(claim.evidence) == 1 and not claim.stale for claim in memories.claims)
    texts = {
        "note": [note.text for note in notes],
        "remark": [remark.text for remark in shared.history[1:]],
        "trail": [engine.trails.get(trail.trail_id).summary for trail in engine.trails.outlines()],
        "memory": [claim.text for claim in memories.claims if "x" in claim.slug],
        "rewrite": [claim.text for claim in memories.claims if "x" not in claim.slug],
        "boot": [entry.value for entry in lab.boot_memory("list").entries],
        "mission": [event.outcome for mission in engine.missions.open() for event in mission.events if event.outcome],
        "learn": list(map(_text, taught)),
    }
    tokens = {kind: {text.split()[0] for text in found} for kind, found in texts.items()}
    assert {kind: sorted(found) for kind, found in texts.items()} == {
        kind: sorted(map(_text, found)) for kind, found in tokens.items()
    }
    for kind, token, seq in acknowledged:
        if kind in ("rewrite", "boot"):  # A later write may have replaced it.
            assert [kept >= token for kept in tokens[kind] if _writer(kept) == _writer(token)] == [True]
        else:
            assert token in tokens[kind]
        assert token in str(engine.journal.arguments(engine.journal.event(seq)))
        assert engine.journal.result(seq)
    assert len({seq for *_, seq in acknowledged}) == len(acknowledged)


def replace_file(file, text):
    """As an editor saves: no reader sees a part."""
    staged = file.with_name(".saving")
    staged.write_text(text)
    os.replace(staged, file)


def _text(token):
    return " ".join([token] * 20)


def _writer(token):
    return token.partition("x")[0]
