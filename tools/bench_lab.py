"""The benchmark's part that holds a lab. Each phase runs in a process of its own, and prints what it found as JSON."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from bench_edits import Subject, choose_subject

from m1nd_lab import Refusal
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.lab import Lab
from m1nd_lab.retrieval.words import count_words
from m1nd_lab.source.decoding import digest

EDITS, WARM_CALLS = 3, 9


def cold(root: str) -> dict[str, Any]:
    start = time.perf_counter()
    with Lab(root):
        return {"seconds": time.perf_counter() - start}


def asked(root: str, node: str, query: str) -> dict[str, Any]:
    """The two verbs that must stay quick at any size. It changes no file."""
    start = time.perf_counter()
    with Lab(root) as lab:
        reopen, snapshot = time.perf_counter() - start, lab._engine.indexer.current.snapshot
        verbs = {"impact": partial(lab.impact, node), "seek": partial(lab.seek, query)}
        return {"reopen": reopen, **_first_and_warm(verbs), **_sizes(snapshot)}


def warm(root: str, file: str, node: str, query: str) -> dict[str, Any]:
    start = time.perf_counter()
    with Lab(root) as lab:
        reopen = time.perf_counter() - start
        index = lab._engine.indexer.current
        snapshot, subject = index.snapshot, choose_subject(index.snapshot, index.roots, file, node)
        asked = subject.node
        query = query or " ".join(list(count_words(f"{asked.qualname} {asked.doc}"))[:6]) or asked.name
        frames = [f'  File "/srv/{n.file_path}", line {n.line}, in {n.name}' for n in (subject.dependent, asked)]
        verbs: dict[str, Callable[[], object]] = {
            "impact": partial(lab.impact, asked.id),
            "seek": partial(lab.seek, query),
            "activate": partial(lab.activate, query),
            "trace": partial(lab.trace, "\n".join([*frames, "ValueError: failed"])),
            "why": partial(lab.why, subject.dependent.id, asked.id),
            "search": partial(lab.search, asked.name),
        }
        calls = _first_and_warm(verbs)
        analyses = {name: _timed(verb) for name, verb in _analyses(lab, subject).items()}
        edits = {
            "body": _edit(lab, subject, subject.with_statement),
            "added": _edit(lab, subject, subject.with_function),
        }
        # New to the cache, for the edits that are timed as commands.
        with_statement = subject.with_statement(subject.content, EDITS)
        health = lab.health()
        return {
            "reopen": reopen,
            **calls,
            "analyses": analyses,
            "edits": edits,
            "versions": {"body": with_statement, "added": subject.with_function(with_statement, EDITS)},
            "file": subject.path,
            "node": asked.id,
            "query": query,
            "parsed": {path: part.language for path, part in snapshot.files.items() if part.parsed},
            **_sizes(snapshot),
            "model": health.model or "none",
            "freshness": health.freshness,
        }


def _first_and_warm(verbs: Mapping[str, Callable[[], object]]) -> dict[str, dict[str, float]]:
    calls = {name: [_timed(verb) for _ in range(1 + WARM_CALLS)] for name, verb in verbs.items()}
    return {
        "first": {name: times[0] for name, times in calls.items()},
        "warm": {name: statistics.median(times[1:]) for name, times in calls.items()},
    }


def _sizes(snapshot: Snapshot) -> dict[str, int]:
    lines = sum(part.line_count for part in snapshot.files.values() if part.parsed)
    return {"lines": lines, "nodes": len(snapshot.nodes), "edges": len(snapshot.edges.source)}


def _analyses(lab: Lab, subject: Subject) -> dict[str, Callable[[], object]]:
    """`audit` comes first, so that it pays for the scans and the layers that it is made of."""
    return {
        "audit": partial(lab.audit, "."),
        "twins": lab.twins,
        "refactor_plan": lab.refactor_plan,
        "fingerprint": lab.fingerprint,
        "taint_trace": partial(lab.taint_trace, subject.dependent.id),
        "flow_simulate": lab.flow_simulate,
        "epidemic": partial(lab.epidemic, subject.node.id),
        "xray_orient": lab.xray_orient,
        "xray_paint": lab.xray_paint,
        "skeleton_candidate": lab.skeleton_candidate,
    }


def _edit(lab: Lab, subject: Subject, edited: Callable[[str, int], str]) -> float:
    """The median time from a write to an answer that holds it. The file is then put back."""
    file = lab._engine.indexer.current.roots.absolute(subject.path)
    original, content, times = file.read_bytes(), subject.content, []
    for number in range(EDITS):
        content = edited(content, number)
        times.append(_timed(partial(_write_and_ask, lab, file, content.encode(), subject.node.id)))
        if lab._engine.indexer.current.snapshot.files[subject.path].digest != digest(content.encode()):
            raise SystemExit(f"The answer did not hold the edit of {subject.path}.")
    _write_and_ask(lab, file, original, subject.node.id)
    return statistics.median(times)


def _write_and_ask(lab: Lab, file: Path, data: bytes, node: str) -> None:
    file.write_bytes(data)
    lab.impact(node)


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


if __name__ == "__main__":
    phase, *arguments = sys.argv[1:]
    try:
        print(json.dumps({"cold": cold, "asked": asked, "warm": warm}[phase](*arguments)))
    except Refusal as refusal:
        sys.exit(str(refusal))
