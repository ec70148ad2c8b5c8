"""Let several MCP clients make mixed calls on a temporary copy of a repository while its files are being edited.

Prints the internal errors, the journal entries that were lost, and the server's memory over time. The clients and the
editor run in a process of their own, so the memory is the lab's alone. The owner approves the clients' edits.
"""

import argparse
import gc
import json
import random
import re
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from bench import copy_of

from m1nd_lab import Lab, Refusal
from m1nd_lab.rounds.client import connected

SAMPLES = 10
WARM_UP = 0.25
EDIT_SECONDS = 1
_FOLLOWED = 0.2  # How often a client takes the next call that a reply suggests.
_NEXT = re.compile(r"^(?:next|more): (\w+) (\{.*)$", re.MULTILINE)
_REFUSED = re.compile(r"refused \((\w+)\)")


class Function(NamedTuple):
    id: str
    name: str
    path: str
    line: int


class Load(NamedTuple):
    sent: Counter[tuple[str, str]]  # By client and verb.
    refusals: Counter[str]
    faults: list[str]


def next_call(dice: random.Random, functions: list[Function]) -> tuple[str, dict[str, Any]]:
    one, other = dice.choices(functions, k=2)
    words = f"{one.name} {other.name}".replace("_", " ")
    mix: list[tuple[int, str, dict[str, Any]]] = [
        (20, "view", {"file_path": one.path, "offset": one.line, "limit": 20}),
        (15, "impact", {"node_id": one.id}),
        (10, "seek", {"query": words}),
        (10, "why", {"source": one.id, "target": other.id}),
        (10, "glob", {"pattern": f"**/{Path(one.path).name}"}),
        (5, "search", {"query": one.name}),
        (5, "trace", {"error_text": f'  File "{one.path}", line {one.line}, in {one.name}\nKeyError: 1'}),
        (5, "journal", {"limit": 5}),
        (5, "impact", {"node_id": one.id, "depth": "deep"}),
        (3, "hypothesize", {"claim": f"`{one.id}` calls `{other.id}`"}),
        (3, "boot_memory", {"action": "set", "key": one.name[:4], "value": words}),
        (2, "health", {}),
        (2, "attention", {}),
        (1, "warmup", {"task_description": words}),
        (1, "note", {"text": words, "node_ids": [one.id]}),
        (1, "learn", {"query": words, "feedback": "correct", "node_ids": [one.id]}),
        (1, "perspective_start", {"query": words}),
        (1, "apply", {"file_path": f"soak_{dice.randrange(8)}.py", "new_content": f"def {one.name}(): pass\n"}),
        (1, "edit_preview", {"file_path": "soak_draft.py", "new_content": f"def {one.name}(): pass\n"}),
    ]
    _, verb, arguments = dice.choices(mix, [weight for weight, *_ in mix])[0]
    return verb, arguments


def run_client(url: str, token: str, name: str, calls: int, functions: list[Function]) -> Load:
    load, dice, reply = Load(Counter(), Counter(), []), random.Random(name), ""
    with connected(url, token, name) as session:
        for _ in range(calls):
            step = _NEXT.search(reply) if dice.random() < _FOLLOWED else None
            is_prompt = step and step[1] not in ("request_status", "call")  # The first would wait for a person.
            verb, arguments = (step[1], json.loads(step[2])) if step and is_prompt else next_call(dice, functions)
            load.sent[name, verb] += 1
            reply = session.call(verb, arguments).text
            if refused := _REFUSED.match(reply):
                load.refusals[f"{verb}: {refused[1]}"] += 1
                load.faults.extend([f"{verb} {arguments}: {reply}"] * (refused[1] == "internal_error"))
    return load


def edit_until(done: threading.Event, files: list[Path]) -> int:
    """Each edit adds a function, breaks the syntax, moves every line or deletes the file. The next one undoes it."""
    dice = random.Random(0)
    for edits in count(0, 2):
        file = dice.choice(files)
        original = file.read_bytes()
        added = f"\ndef soak_{edits}():\n    pass\n".encode()
        for content in (dice.choice([original + added, original + b"\n((", b"\n" * 9 + original, None]), original):
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content)
            done.wait(EDIT_SECONDS)
        if done.is_set():
            break
    return edits + 2


def run_load(
    url: str, token: str, root: Path, clients: int, calls: int, functions: list[Function]
) -> tuple[list[Load], int]:
    done = threading.Event()
    with ThreadPoolExecutor(clients + 1) as threads:
        edits = threads.submit(edit_until, done, sorted({root / function.path for function in functions}))
        running = [
            threads.submit(run_client, url, token, f"client{n}", calls // clients, functions) for n in range(clients)
        ]
        wait(running)
        done.set()
        return [client.result() for client in running], edits.result()


def approve_edits(lab: Lab) -> Counter[tuple[str, str]]:
    """Returns the calls that ran, by client and verb. Other requests are left waiting."""
    ran = Counter[tuple[str, str]]()
    for request in lab.requests():
        if request.verb == "apply":
            with suppress(Refusal):  # Another client's edit of the file came first.
                lab.approve(request)
                ran[request.agent, request.verb] += 1
    return ran


def soak(lab: Lab, root: Path, clients: int, calls: int) -> bool:
    """Whether every call was answered and journaled."""
    engine, server, started = lab._engine, lab.serve(tools="all"), time.monotonic()
    nodes = engine.indexer.current.snapshot.nodes
    functions = [Function(n.id, n.name, n.file_path, n.line) for n in nodes if n.kind in ("function", "method")]
    resident: list[float] = []
    approved = Counter[tuple[str, str]]()
    print("| Journal entries | Seconds | Resident memory | Python's allocations |\n|---:|---:|---:|---:|")
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        running = process.submit(run_load, server.url, server.token, root, clients, calls, functions)
        while len(resident) < SAMPLES:
            is_over = bool(wait([running], 0.2).done)
            approved += approve_edits(lab)
            made, due = engine.journal.last_seq(), len(resident) + 1
            if is_over or (due < SAMPLES and made >= calls * due / SAMPLES):
                gc.collect()
                resident.append(psutil.Process().memory_info().rss / 1e6)
                seconds, blocks = time.monotonic() - started, sys.getallocatedblocks()
                print(f"| {made:,} | {seconds:.0f} | {resident[-1]:.1f} MB | {blocks:,} |", flush=True)
        loads, edits = running.result()
    sent = sum((load.sent for load in loads), Counter[tuple[str, str]]())
    refusals = sum((load.refusals for load in loads), Counter[str]())
    faults = [fault for load in loads for fault in load.faults]
    events = engine.journal.events(since=0, limit=2 * calls)
    lost = (sent + approved - Counter((event.client, event.verb) for event in events)).total()
    print(f"\n{sent.total():,} calls of {len({verb for _, verb in sent})} verbs, beside {edits:,} edits.")
    print(f"The owner approved {approved.total():,} edits of the clients.")
    print(f"Internal errors: {len(faults)}. Lost journal entries: {lost}.", *faults[:20], sep="\n")
    print(f"Memory after warm-up: {resident[-1] - resident[int(WARM_UP * SAMPLES)]:+.1f} MB.")
    print("Refusals:", ", ".join(f"{name} ({number})" for name, number in refusals.most_common()))
    return not faults and not lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path, help="a small Python repository")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--calls", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = copy_of(options.repo.resolve(), Path(folder).resolve() / "repo")
        with Lab(root, state_dir=Path(folder, "state")) as lab:
            is_sound = soak(lab, root, options.clients, options.calls)
    raise SystemExit(not is_sound)


if __name__ == "__main__":
    main()
