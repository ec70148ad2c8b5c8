"""Running a function of each file: in this process for a few files, and on an executor for many."""

import gc
import os
import signal
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import closing, contextmanager
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple
from weakref import WeakKeyDictionary

from m1nd_lab.indexing.entries import engine_version
from m1nd_lab.indexing.extraction import extract, extract_batch, pack

Jobs = Mapping[str, tuple[str, bytes]]  # A language and a file's bytes, by cache key.

_BATCH_BYTES = 200_000
_WORTH_A_POOL_BYTES = 600_000  # Less than this is done before workers could start.
_MOST_WORKERS = 8
_IDLE_SECONDS = 30  # Workers of a killed kernel end by themselves.
_PATIENCE_SECONDS = 60  # A cluster without workers never answers.
_REST_SECONDS = 300

_failed_at: WeakKeyDictionary[Executor, float] = WeakKeyDictionary()
_Run = Callable[[Sequence[tuple[str, bytes]]], list[bytes]]


class Task(NamedTuple):
    """`run` goes to the workers with a batch. `crashed` gives the result for a file that kills its worker."""

    run: _Run
    crashed: Callable[[str, bytes], bytes]


_EXTRACTION = Task(extract_batch, lambda *job: pack(extract(*job, refusing="not parsed: the parser crashed")))


def run_jobs(
    jobs: Jobs, executor: Executor | None, task: Task = _EXTRACTION
) -> Generator[dict[str, bytes], None, None]:
    """Yield packed results by key, a batch at a time. Closing the iterator stops the work.

    Workers give an empty batch once they have all the jobs, so that the caller can do something else meanwhile.
    """
    if executor is not None and time.monotonic() - _failed_at.get(executor, float("-inf")) > _REST_SECONDS:
        jobs = yield from _run_on_given(executor, task, jobs)
    batches = _batches(jobs)
    if sum(len(data) for _, data in jobs.values()) < _WORTH_A_POOL_BYTES:
        for batch in batches:
            yield dict(zip(batch, task.run([jobs[key] for key in batch]), strict=True))
    else:
        yield from _run_on_processes(task, jobs, batches)


def _run_on_given(executor: Executor, task: Task, jobs: Jobs) -> Generator[dict[str, bytes], None, Jobs]:
    """Returns the jobs that the user's executor failed to do. It then rests, so that no edit waits for it."""
    left, run = dict(jobs), partial(_run_if_same_engine, engine_version(), task.run)
    try:
        with closing(_run_on(executor, run, jobs, _batches(jobs), is_given=True)) as batches:
            for done in batches:
                for key in done:
                    del left[key]
                yield done
    except Exception as error:
        _failed_at[executor] = time.monotonic()
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        warnings.warn(f"The executor failed ({cause}), so this machine parses the rest.", RuntimeWarning, stacklevel=1)
    return left


def _run_if_same_engine(version: str, run: _Run, batch: Sequence[tuple[str, bytes]]) -> list[bytes]:
    """Facts from another version would be cached as this one's."""
    if engine_version() != version:
        raise RuntimeError("a worker has another version of m1nd Lab, Python or the grammars than this machine")
    return run(batch)


def _run_on_processes(task: Task, jobs: Jobs, batches: list[list[str]]) -> Iterator[dict[str, bytes]]:
    left = set(jobs)
    try:
        with _pool(_MOST_WORKERS) as pool:
            for done in _run_on(pool, task.run, jobs, batches):
                left -= done.keys()
                yield done
    except BrokenExecutor:
        # A worker died, perhaps in a grammar's C code. One file at a time shows which file did it.
        while left:
            with _pool(1) as pool:
                try:
                    while left:
                        key = left.pop()
                        yield from _run_on(pool, task.run, jobs, [[key]])
                except BrokenExecutor:
                    yield {key: task.crashed(*jobs[key])}


def _run_on(
    executor: Executor, run: _Run, jobs: Jobs, batches: list[list[str]], *, is_given: bool = False
) -> Generator[dict[str, bytes], None, None]:
    """A pool of our own is shut down instead of cancelled: loky cannot do both."""
    futures: dict[Future[list[bytes]], list[str]] = {}
    ended: SimpleQueue[Future[list[bytes]]] = SimpleQueue()
    try:
        for batch in batches:
            future = executor.submit(run, [jobs[key] for key in batch])
            futures[future] = batch
            future.add_done_callback(ended.put)
        yield {}
        while futures:
            future = ended.get(timeout=_PATIENCE_SECONDS if is_given else None)
            yield dict(zip(futures.pop(future), future.result(), strict=True))
    except Empty:
        raise TimeoutError(f"no worker answered for {_PATIENCE_SECONDS} seconds") from None
    finally:
        if is_given:
            for future in futures:
                future.cancel()


@contextmanager
def _pool(most_workers: int) -> Iterator[Executor]:
    import loky

    pool = None
    try:
        with _safe_search_path():
            # Loky starts fresh interpreters: it neither forks a threaded kernel nor re-runs the user's script.
            pool = loky.ProcessPoolExecutor(
                min(loky.cpu_count(), most_workers), timeout=_IDLE_SECONDS, initializer=_prepare_worker
            )
            pool.submit(int)  # The first job starts the workers.
        yield pool
    finally:
        if pool is not None:
            pool.shutdown(kill_workers=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # An interrupt reaches the whole process group; the parent acts on it.
    gc.freeze()
    gc.set_threshold(100_000)


@contextmanager
def _safe_search_path() -> Iterator[None]:
    """Keep the current folder, which may be the project, off the path of the interpreters started meanwhile."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop("PYTHONSAFEPATH", None)
        else:
            os.environ["PYTHONSAFEPATH"] = before


def _batches(jobs: Jobs) -> list[list[str]]:
    batches: list[list[str]] = []
    size = _BATCH_BYTES
    for key in jobs:
        if size >= _BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(key)
        size += len(jobs[key][1])
    return batches
