"""Watching this process's Python calls. What runs at each call is kept small, and knows nothing of the graph."""

import dis
import inspect
import sys
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from traceback import walk_stack
from types import CodeType, FrameType
from typing import Any

from m1nd_lab.refusal import Refusal

MOST_FRAMES = 6  # How far up the stack a call is followed through wrappers.
SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_RESUME = dis.opmap["RESUME"]
_ENDS_WELL = {dis.opmap[name] for name in ("RETURN_VALUE", "RETURN_CONST", "YIELD_VALUE") if name in dis.opmap}
_FREE_TOOLS = (4, 3)  # The ids of `sys.monitoring` that no kind of tool has a claim on.
_MACHINERY = {
    "m1nd_lab",
    "ipykernel",
    "IPython",
    "debugpy",
    "_pydevd_bundle",
    "tqdm",
    "loky",
    "multiprocessing",
    "anyio",
}
_ONE_AT_A_TIME = threading.Lock()


class Ran:
    """A code object that ran. `path` is the graph's, or None outside the project. Times are in seconds."""

    __slots__ = ("bytecode", "calls", "code", "errors", "longest", "may_relay", "own", "path", "start", "total")

    def __init__(self, code: CodeType, path: str | None) -> None:
        self.code, self.path = code, path
        self.calls = self.errors = 0
        self.total = self.own = self.longest = 0.0
        self.bytecode = code.co_code if path else b""
        self.start = 2 * self.bytecode[::2].find(_RESUME)  # A frame that is entered further on is being resumed.
        is_closure = code.co_freevars not in ((), ("__class__",)) and not code.co_name.startswith("<")
        self.may_relay = (
            is_closure or bool(code.co_flags & inspect.CO_VARARGS) or code.co_name in ("__get__", "__call__")
        )


# What was called, then for each frame above it a `Ran` and its instruction. A frame from outside is None and 0.
Stack = tuple[Any, ...]
_Enter = Callable[[FrameType, Ran, bool], None]
_Leave = Callable[[FrameType, bool], None]


@dataclass(frozen=True)
class Trace:
    ran: list[Ran]
    stacks: Counter[Stack]
    seconds: float
    threads: int
    unwatched_threads: int  # Those that were running already, and that this Python cannot reach.
    was_cut_short: bool  # Something else took the hook away.


class Tracer:
    """Uses `sys.monitoring` where there is one, and else the profiler's hook. It serves once."""

    def __init__(self, path_of: Callable[[str], str | None]) -> None:
        self._path_of = path_of
        self._known: dict[int, Ran] = {}  # By id, since equal code may lie in two files. Each keeps its code alive.
        self._stacks: list[dict[Stack, int]] = []  # One for each thread, so that no count is lost.
        self._is_on = False
        self._unwatched = 0

    def start(self) -> None:
        if not _ONE_AT_A_TIME.acquire(blocking=False):
            hint = "Let that block end first. It already sees the calls of this one."
            raise Refusal("already_recording", "This process is being recorded already.", hint)
        self._is_on, self._started = True, perf_counter()
        try:
            self._unhook = self._monitor() or self._profile()
        except BaseException:
            _ONE_AT_A_TIME.release()
            raise

    def stop(self) -> Trace:
        try:
            was_intact = self._unhook()
        finally:
            self._is_on = False
            _ONE_AT_A_TIME.release()
        seconds, stacks = perf_counter() - self._started, Counter[Stack]()
        by_thread = [counts.copy() for counts in self._stacks.copy() if counts]
        for counts in by_thread:
            stacks.update(counts)
        ran = list(self._known.copy().values())
        return Trace(ran, stacks, seconds, len(by_thread), self._unwatched, not was_intact)

    def _meet(self, code: CodeType) -> Ran:
        return self._known.setdefault(id(code), Ran(code, self._path_of(code.co_filename)))

    def _for_thread(self) -> tuple[_Enter, _Leave]:
        known, meet, upwards = self._known.get, self._meet, range(MOST_FRAMES)
        counts: dict[Stack, int] = {}
        running: list[list[Any]] = []  # Each is a frame, its `Ran`, whether it was thrown into, time below, start.
        self._stacks.append(counts)

        def enter(frame: FrameType, ran: Ran, is_thrown_into: bool) -> None:
            if frame.f_lasti <= ran.start and not is_thrown_into:
                ran.calls += 1
                stack: Stack = (ran,)
                above = frame.f_back
                for _ in upwards:
                    if above is None:
                        break
                    caller = known(id(above.f_code)) or meet(above.f_code)
                    if caller.path is None:
                        stack += (None, 0)
                    else:
                        stack += (caller, above.f_lasti)
                        if not caller.may_relay:
                            break
                    above = above.f_back
                counts[stack] = counts.get(stack, 0) + 1
            running.append([frame, ran, is_thrown_into, 0.0, perf_counter()])

        def leave(frame: FrameType, has_raised: bool) -> None:
            if running and running[-1][0] is frame:
                _, ran, was_thrown_into, below, started = running.pop()
                spent = perf_counter() - started
                ran.total += spent
                ran.own += spent - below
                if spent > ran.longest:
                    ran.longest = spent
                if has_raised and not was_thrown_into:  # Closing a generator is no error of its own.
                    ran.errors += 1
                if running:
                    running[-1][3] += spent

        return enter, leave

    def _monitor(self) -> Callable[[], bool] | None:
        """Reaches every thread, and code from outside the project reports only once."""
        monitoring: Any = getattr(sys, "monitoring", None)
        tool = next((tool for tool in _FREE_TOOLS if monitoring and monitoring.get_tool(tool) is None), None)
        if tool is None:
            return None
        known, meet, for_thread, frame_at = self._known.get, self._meet, self._for_thread, sys._getframe

        class Thread(threading.local):
            def __init__(self) -> None:
                self.enter, self.leave = for_thread()

        thread, events, disable = Thread(), monitoring.events, monitoring.DISABLE

        def entered(code: CodeType, offset: int) -> object:
            ran = known(id(code)) or meet(code)
            return thread.enter(frame_at(1), ran, False) if ran.path else disable

        def left(code: CodeType, offset: int, value: object) -> object:
            return thread.leave(frame_at(1), False) if (known(id(code)) or meet(code)).path else disable

        def thrown_into(code: CodeType, offset: int, error: BaseException) -> None:
            if (ran := known(id(code)) or meet(code)).path:
                thread.enter(frame_at(1), ran, True)

        def raised(code: CodeType, offset: int, error: BaseException) -> None:
            thread.leave(frame_at(1), True)

        callbacks = {
            events.PY_START: entered, events.PY_RESUME: entered, events.PY_THROW: thrown_into,
            events.PY_RETURN: left, events.PY_YIELD: left, events.PY_UNWIND: raised,
        }  # fmt: skip

        def unhook() -> bool:
            monitoring.set_events(tool, 0)
            for event in callbacks:
                monitoring.register_callback(tool, event, None)
            monitoring.free_tool_id(tool)
            return True

        monitoring.use_tool_id(tool, "m1nd Lab")
        for event, callback in callbacks.items():
            monitoring.register_callback(tool, event, callback)
        monitoring.restart_events()  # What an earlier recording switched off may be in this one's project.
        monitoring.set_events(tool, sum(callbacks))
        return unhook

    def _profile(self) -> Callable[[], bool]:
        """Reaches this thread, and those that start from now on."""
        before, before_in_threads = sys.getprofile(), threading.getprofile()
        known, meet = self._known.get, self._meet
        self._unwatched = _other_threads()

        def new_hook() -> Callable[[FrameType, str, Any], None]:
            enter, leave = self._for_thread()

            def hook(frame: FrameType, event: str, value: Any) -> None:
                if event == "call":
                    code = frame.f_code
                    ran = known(id(code)) or meet(code)
                    if not self._is_on:  # A thread that outlives the recording.
                        sys.setprofile(before_in_threads)
                    elif ran.path:
                        at = frame.f_lasti
                        enter(frame, ran, at < ran.start or ran.bytecode[at] != _RESUME)
                elif event == "return":
                    found = known(id(frame.f_code))
                    if found and found.path:
                        leave(frame, value is None and found.bytecode[frame.f_lasti] not in _ENDS_WELL)

            return hook

        def in_new_thread(frame: FrameType, event: str, value: Any) -> None:
            own = new_hook()
            sys.setprofile(own)
            own(frame, event, value)

        def unhook() -> bool:
            is_intact = sys.getprofile() is main_hook
            sys.setprofile(before if callable(before) else None)
            threading.setprofile(before_in_threads)
            if resume := getattr(before, "enable", None):  # cProfile is written in C, and only it can put itself back.
                resume()
            return is_intact

        main_hook = new_hook()
        threading.setprofile(in_new_thread)
        sys.setprofile(main_hook)
        return unhook


def _other_threads() -> int:
    """How many threads run now, apart from this one and those of the lab and the kernel."""
    return sum(
        _MACHINERY.isdisjoint(str(frame.f_globals.get("__name__")).partition(".")[0] for frame, _ in walk_stack(top))
        for top in sys._current_frames().values()
    )
