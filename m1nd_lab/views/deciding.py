"""Approvals from a click. A batch can run the tests for minutes, and the console must stay live meanwhile."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait

from m1nd_lab.verbs.engine import Engine

_PATIENCE_SECONDS = 0.3


class Decisions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._running: dict[str, Future[object]] = {}

    def carry_out(self, request_id: str, decide: Callable[[], object]) -> None:
        """Return when it is done, or once a batch is under way and has progress to show."""
        if request_id in self._running:
            return
        outcome = self._running[request_id] = Future()
        others = self._engine.underway.all()

        def run() -> None:
            try:
                outcome.set_result(decide())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, name="m1nd-approval", daemon=True).start()
        while not wait([outcome], _PATIENCE_SECONDS).done:
            if any(batch not in others for batch in self._engine.underway.all()):
                return

    def ended(self) -> Iterator[tuple[str, BaseException | None]]:
        """Each request that has ended since the last look, with what it raised."""
        for request_id in [known for known, outcome in self._running.items() if outcome.done()]:
            yield request_id, self._running.pop(request_id).exception()
