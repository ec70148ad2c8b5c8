"""Further facts of single files, which only some verbs need: made on demand, on the workers, and cached by content."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import msgspec

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.entries import engine_version
from m1nd_lab.indexing.extraction import parseable
from m1nd_lab.indexing.heap import collector_paused
from m1nd_lab.indexing.update import Progress
from m1nd_lab.indexing.workers import Task, run_jobs
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.store.cache import Cache

_Facts = TypeVar("_Facts")
_FAILED = b""


@dataclass(frozen=True)
class Derivation(Generic[_Facts]):
    """`derive` takes a language's name and a file's text. It lives in `languages`, whose source keys the cache."""

    phase: str  # What a progress bar calls it.
    derive: Callable[[str, str], _Facts]
    facts_type: type[_Facts]


class Derivations:
    def __init__(self, cache: Cache, executor: Executor | None) -> None:
        self._cache = cache
        self._executor = executor
        self._locks: dict[Derivation[Any], threading.Lock] = {}
        self._kept: dict[Derivation[Any], dict[str, tuple[str, Any]]] = {}  # By path: the cache key, and the facts.

    def of(
        self,
        derivation: Derivation[_Facts],
        snapshot: Snapshot,
        paths: Iterable[str],
        read: Callable[[str], Text],
        progress: Progress,
    ) -> dict[str, _Facts]:
        """A file that is no longer as the graph has it is left out, since its lines would not fit the nodes."""
        prefix = f"{engine_version()} {derivation.derive.__module__}.{derivation.derive.__qualname__}"
        parts = (snapshot.files[path] for path in paths)
        keys = {part.path: f"{prefix} {part.language} {part.digest}" for part in parts if part.parsed}
        with self._locks.setdefault(derivation, threading.Lock()), collector_paused():
            kept = self._kept.setdefault(derivation, {})
            wanted = {path: key for path, key in keys.items() if kept.get(path, ("",))[0] != key}
            packed = self._cache.get(wanted.values())
            jobs = {}
            for path, key in wanted.items():
                with suppress(Unreadable):
                    part = snapshot.files[path]
                    if key not in packed and (text := read(path)).digest == part.digest:
                        jobs[key] = part.language, parseable(text, LANGUAGES[part.language]).encode(errors="replace")
            task, done = Task(partial(_derive_batch, derivation.derive), lambda *_: _FAILED), 0
            with closing(run_jobs(jobs, self._executor, task)) as batches:
                for batch in batches:
                    self._cache.put(batch)  # At once, so that an interrupted run is not lost.
                    packed, done = packed | batch, done + len(batch)
                    progress(derivation.phase, done, len(jobs))
            decode = msgspec.msgpack.Decoder(derivation.facts_type).decode
            kept |= {path: (key, decode(packed[key])) for path, key in wanted.items() if packed.get(key)}
            for path in kept.keys() - snapshot.files.keys():
                del kept[path]
            return {path: kept[path][1] for path, key in keys.items() if kept.get(path, ("",))[0] == key}


def _derive_batch(derive: Callable[[str, str], object], jobs: Sequence[tuple[str, bytes]]) -> list[bytes]:
    results = []
    for language, data in jobs:
        try:
            results.append(msgspec.msgpack.encode(derive(language, data.decode())))
        except Exception:  # One odd file must not hide the findings of the rest. Callers name what was left out.
            results.append(_FAILED)
    return results
