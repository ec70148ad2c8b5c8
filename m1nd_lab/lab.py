"""The Python front door."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from m1nd_lab.editing.checking import checked_command
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.update import no_progress
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.authority import Grant, Request
from m1nd_lab.investigation.callers import OWNER, Caller
from m1nd_lab.investigation.runtime.observations import with_calls
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.ignoring import checked_patterns
from m1nd_lab.source.roots import require_folder
from m1nd_lab.store.folders import StateFolder
from m1nd_lab.verbs import approvals
from m1nd_lab.verbs.dispatch import dispatch, require_open, unwrapped
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.views import explorer, exports
from m1nd_lab.views.console import Console
from m1nd_lab.views.methods import VerbMethods
from m1nd_lab.views.progress import ProgressBar
from m1nd_lab.views.publisher import Publisher, in_kernel
from m1nd_lab.views.recording import Recording
from m1nd_lab.views.result import Result
from m1nd_lab.wording import clipped, counted

if TYPE_CHECKING:
    import pandas

    from m1nd_lab.server.http import Server

_Path = str | os.PathLike[str]


class Lab(VerbMethods):
    """An investigation of one codebase. Every verb is a method; `lab.help()` lists them.

    Args:
        path: The project's folder, or None to start empty. Nothing is ever written into it.
        state_dir: Where the journal and the cache live. Defaults to `M1ND_STATE_DIR`, or the user's data folder.
        model: The embedding model: a hub name, a folder or "off". Defaults to `M1ND_MODEL`.
        exclude: Patterns in `.gitignore` syntax for files to leave out. Agents need approval to read those.
        auto_refresh: Whether each call first takes in what changed on disk. If not, only `ingest` does.
        executor: Where to parse files, such as a Dask client's `get_executor()`. Defaults to the scheduler that
            `M1ND_SCHEDULER` names, or else to local processes.
        check_command: The only command that `apply_batch(verify=True)` may run: a line for the shell, or a list.

    Example:
        >>> with Lab("~/src/django") as lab:
        ...     print(lab.impact("QuerySet._clone"))
    """

    def __init__(
        self,
        path: _Path | None = ".",
        *,
        state_dir: _Path | None = None,
        model: _Path | None = None,
        exclude: Iterable[str] = (),
        auto_refresh: bool = True,
        executor: Executor | None = None,
        check_command: str | Sequence[str] | None = None,
    ) -> None:
        for name, value in (("path", path), ("state_dir", state_dir), ("model", model)):
            if value is not None:
                _path_text(value, name)
        if not isinstance(executor, Executor | None):
            hint = "Pass a concurrent.futures executor. With Dask, that is client.get_executor()."
            raise Refusal("invalid_params", f"executor cannot be a {type(executor).__name__}.", hint)
        project = None if path is None else _project_folder(path)
        with ProgressBar() as progress:
            self._engine = Engine(
                project,
                StateFolder.open(state_dir),
                model=model,
                exclude=checked_patterns(_strings(exclude, "exclude")),
                auto_refresh=auto_refresh,
                executor=executor,
                check_command=checked_command(check_command),
                progress=progress,
            )
        self._publisher = Publisher(self._engine)
        self._server: Server | None = None
        if in_kernel():  # Elsewhere the model waits for the first query, so that a short script never pays for it.
            self._engine.attention.has_notebook = True
            self._engine.meaning.embedder.start()
        if project and not self._engine.indexer.current.snapshot.files:
            warnings.warn(str(needs_ingest(self._engine.indexer.current)), stacklevel=2)

    def call(self, verb: str, arguments: Mapping[str, Any] | None = None) -> Result:
        """Call a verb by name, as in `lab.call(step["tool"], step["arguments"])` for a `next_call`."""
        return self._call_as(OWNER, verb, arguments)

    def as_agent(self, name: str) -> "Agent":
        """Return a handle with every verb, under an agent's name and with an agent's limited authority."""
        return Agent(self, self._open_engine.agents.admit(f"python:{name}", name))

    def nodes(self) -> "pandas.DataFrame":
        """Return every node: `id, kind, name, qualname, file_path, line, line_start, line_end, language`."""
        return exports.nodes_frame(self._index().snapshot)

    def edges(self) -> "pandas.DataFrame":
        """Return a row per site: `source, target, relation, file_path, line, certainty, resolved_by`.

        A call that `record` saw has a row of its own, with the certainty `observed`.
        """
        engine, index = self._engine, self._engine.contracts.joined(self._index(), no_progress)
        observed = engine.observations.of(Anchors(index.snapshot, lambda path: engine.text(index, path)))
        return exports.edges_frame(with_calls(index.snapshot, observed.calls))

    def unresolved(self) -> "pandas.DataFrame":
        """Return the call sites whose target is unknown: `source, name, file_path, line`."""
        return exports.unresolved_frame(self._index().snapshot)

    def save_explorer(
        self, path: _Path, *, scope: str | None = None, level: Literal["files", "symbols"] = "files"
    ) -> Path:
        """Write the graph as an `.html` page to search and click through, which needs no network. Return its path.

        Args:
            path: The file to write.
            scope: A folder or a file to stay within.
            level: Draw files, or the functions and types in them. Past 5,000, the least central are left out.
        """
        return explorer.save_graph(path, self._index(), scope and _path_text(scope, "scope"), level)

    def record(self, *, replace: bool = False) -> Recording:
        """Run a `with` block, and add the calls, time and errors of the project's functions in it to the graph.

        The block's value is its result, which a notebook shows when the block ends. What was seen is kept even if the
        block raises, and lapses when the code changes. Other processes are not seen.

        Args:
            replace: Forget the earlier recordings. By default this one adds to them.

        Example:
            >>> with lab.record() as run:
            ...     pytest.main(["tests/test_cart.py"])
            >>> run.new_calls
        """
        if not isinstance(replace, bool):
            raise Refusal("invalid_params", f"replace cannot be {clipped(repr(replace), 60)}.", "Pass True or False.")
        return Recording(self._publisher, replace=replace)

    def serve(self, port: int = 0, tools: Literal["core", "all"] = "core") -> "Server":
        """Let agents attach over MCP. Calling it again returns the running server.

        Args:
            port: The port on loopback; 0 picks a free one.
            tools: Whether to list the core verbs or all of them. Either way, every verb can be called.
        """
        from m1nd_lab.server.http import Server

        if tools not in ("core", "all"):
            raise Refusal("invalid_params", f"tools cannot be {tools!r}.", "Use lab.serve(tools='core') or 'all'.")
        running = self._server if self._server and self._server._is_running else None
        if running and (port not in (0, running._port) or tools not in ("core", running._tools)):
            hint = "Stop it first: lab.serve().stop()."
            raise Refusal("already_serving", f"This lab already serves {running._tools} tools at {running.url}.", hint)
        self._server = running or Server(self._open_engine, port, tools)
        return self._server

    def console(self) -> Console:
        """Return the live view of who is here, what they did and what awaits approval."""
        require_open(self._engine)
        return Console(self._publisher)

    def requests(self) -> list[Request]:
        """Return the agents' calls that wait for your approval, oldest first."""
        return self._open_engine.authority.pending()

    def approve(self, request_id: str | Request) -> Result:
        """Run a waiting call and return its result, unless a file that it touches has changed since it was made."""
        with ProgressBar() as progress:
            verb, answer = approvals.approve(self._open_engine, _id_of(request_id), progress, via="python")
        return Result(verb, answer, self._publisher)

    def deny(self, request_id: str | Request, reason: str = "") -> None:
        """Refuse a waiting call. The agent is told the reason."""
        approvals.deny(self._open_engine, _id_of(request_id), reason, via="python")

    def grant(
        self, agent: str, verbs: str | Iterable[str], paths: _Path | Iterable[_Path] | None = None, minutes: float = 60
    ) -> Grant:
        """Let an agent use verbs that need approval without asking each time.

        Args:
            agent: The agent's name, as the console shows it.
            verbs: The verbs that it may use.
            paths: The files, folders or globs that those calls may touch. By default, any.
            minutes: How long the grant lasts, up to a week.
        """
        listed = None if paths is None else _strings(paths, "paths")
        return approvals.grant(self._open_engine, agent, _strings(verbs, "verbs"), listed, minutes, via="python")

    def revoke(self, agent: str) -> int:
        """End all of an agent's grants, and return how many there were."""
        return approvals.revoke(self._open_engine, agent, via="python")

    def undo(self, batch_id: str) -> Result:
        """Put back the files of a batch as they were, unless any has changed since. This is itself a batch."""
        return self.call("undo", {"batch_id": batch_id})

    def export(self, path: _Path, trail: str | Result | None = None, mission: str | Result | None = None) -> Path:
        """Write a report of the whole investigation, of a trail or of a mission, and return its path.

        A file that is there is replaced. Nothing of an ignored file goes into it, nor what looks like a credential.

        Args:
            path: Its ending picks the form: `.html` is a page that stands alone, `.md` is for a pull request, `.ipynb`
                repeats the reading steps, and `.json` is a trail for `import_trail`.
            trail: A trail's id, or a result that has one.
            mission: A mission's id, or a result that has one.

        Example:
            >>> lab.export("findings.html")
            >>> lab.export("rounding.json", trail=lab.trail_save("Rounding"))
        """
        from m1nd_lab.views.reports.exporting import export

        with ProgressBar() as progress:
            return export(self._open_engine, _path_text(path, "path"), trail, mission, progress)

    def import_trail(self, path: _Path) -> Result:
        """Take in a trail that `export` wrote in any clone. The result has its new `trail_id`, for `trail_resume`."""
        from m1nd_lab.views.reports.importing import import_trail

        with ProgressBar() as progress:
            answer = import_trail(self._open_engine, _path_text(path, "path"), progress)
        return Result("import_trail", answer, self._publisher)

    def close(self) -> None:
        """Stop serving and release the files. The journal stays."""
        if self._server:
            self._server.stop()
        self._publisher.close()
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        snapshot = self._engine.indexer.current.snapshot
        size = f"{counted(len(snapshot.files), 'file')}, {counted(len(snapshot.nodes), 'node')}"
        return f"<Lab {self._engine.project or 'without a project'}: {'closed' if self._engine.is_closed else size}>"

    @property
    def _open_engine(self) -> Engine:
        require_open(self._engine)
        return self._engine

    def _call_as(self, caller: Caller, verb: str, arguments: Mapping[str, Any] | None) -> Result:
        if not isinstance(verb, str) or not isinstance(arguments, Mapping | None):
            hint = "For example: lab.call('seek', {'query': 'retry'})."
            raise Refusal("invalid_params", "call takes a verb's name and a dict of arguments.", hint, call("help"))
        verb, arguments = unwrapped(verb, arguments or {})
        with ProgressBar() as progress:
            answer = dispatch(self._engine, caller, verb, arguments, progress=progress)
        if self._server:
            self._server._announce()
        return Result(verb, answer, self._publisher)

    def _index(self) -> Index:
        with ProgressBar() as progress:
            engine = self._open_engine
            return engine.with_documents(engine.refresh(progress))


class Agent(VerbMethods):
    """Every verb, with an agent's name and an agent's limited authority."""

    def __init__(self, lab: Lab, caller: Caller) -> None:
        self._lab = lab
        self._caller = caller
        self.name = caller.client

    def call(self, verb: str, arguments: Mapping[str, Any] | None = None) -> Result:
        """Call a verb by name."""
        caller = self._lab._open_engine.agents.admit(self._caller.principal, self.name)
        return self._lab._call_as(caller, verb, arguments)

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"


def _project_folder(path: _Path) -> Path:
    try:
        return require_folder(Path(os.path.realpath(os.path.expanduser(path))))
    except Refusal as refusal:
        # There is no lab yet to call a verb on.
        better = refusal.next_call and refusal.next_call["arguments"].get("path")
        refusal._as_python = f"Lab({better or '.'!r})"
        raise


def _strings(given: _Path | Iterable[_Path], argument: str) -> list[str]:
    items = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    return [_path_text(item, argument) for item in items]


def _path_text(given: object, argument: str) -> str:
    text = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(text, str) or "\0" in text:
        reason = f"{argument} cannot be {clipped(repr(given), 60)}."
        raise Refusal("invalid_params", reason, "Pass a string or a path object.")
    return text


def _id_of(request: str | Request) -> str:
    return request.request_id if isinstance(request, Request) else str(request)
