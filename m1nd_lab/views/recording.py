"""The block of `lab.record()`, which becomes its own result."""

import secrets
from typing import Self

from m1nd_lab.investigation.callers import OWNER
from m1nd_lab.investigation.runtime.placing import project_paths
from m1nd_lab.investigation.runtime.tracer import Tracer
from m1nd_lab.refusal import Refusal
from m1nd_lab.verbs.dispatch import dispatch, require_open
from m1nd_lab.verbs.risk.record import Recorded
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.views.progress import ProgressBar
from m1nd_lab.views.publisher import Publisher, in_kernel
from m1nd_lab.views.result import Result


class Recording(Result):
    """Records from the start of a `with` block to its end, and is from then on the result of that."""

    def __init__(self, publisher: Publisher, *, replace: bool) -> None:
        waiting = Recorded(summary="Nothing yet: this result is filled in when its `with lab.record():` block ends.")
        super().__init__("record", waiting, publisher)
        self._replace = replace

    def __enter__(self) -> Self:
        engine = self._publisher.engine
        require_open(engine)
        with ProgressBar() as progress:
            index = engine.refresh(progress)
        if not index.snapshot.files:
            raise needs_ingest(index)
        tracer = Tracer(project_paths(index))
        tracer.start()
        self._tracer = tracer
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, traceback: object) -> None:
        engine, trace_id = self._publisher.engine, secrets.token_hex(6)
        engine.observations.traces[trace_id] = self._tracer.stop()
        del self._tracer  # It holds every code object that ran.
        arguments = {"trace_id": trace_id, "replace": self._replace, "raised": kind.__name__ if kind else ""}
        try:
            with ProgressBar() as progress:
                self._answer, self._widget = dispatch(engine, OWNER, "record", arguments, progress=progress), None
        except Refusal as refusal:
            if error is None:
                raise
            error.add_note(f"The recording was not kept: {refusal.reason}")  # The block's own exception matters more.
            return
        finally:
            del engine.observations.traces[trace_id]
        if in_kernel():
            self._ipython_display_()
