"""One session: the graph, the journal and everything else that a person and their agents share."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from m1nd_lab.documents.converting import PROVIDERS, converted
from m1nd_lab.editing.previews import Previews
from m1nd_lab.editing.underway import BatchesUnderway
from m1nd_lab.editing.writer import Writer
from m1nd_lab.indexing.cluster import cluster_at, scheduler_address
from m1nd_lab.indexing.derived import Derivations
from m1nd_lab.indexing.generations import Generations
from m1nd_lab.indexing.indexer import Index, Indexer
from m1nd_lab.indexing.update import Progress, no_progress
from m1nd_lab.indexing.versions import Version
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.antibodies import Antibodies
from m1nd_lab.investigation.attention import Attention, Consoles
from m1nd_lab.investigation.authority import Authority
from m1nd_lab.investigation.auto_ingest import AutoIngest
from m1nd_lab.investigation.board import Board
from m1nd_lab.investigation.boot_values import BootValues
from m1nd_lab.investigation.bulk_writes import BulkWrites
from m1nd_lab.investigation.callers import Agents
from m1nd_lab.investigation.contracts import Contracts
from m1nd_lab.investigation.delegations import Delegations
from m1nd_lab.investigation.document_sources import Sources
from m1nd_lab.investigation.document_ties import Baselines, Ties
from m1nd_lab.investigation.documents import Documents
from m1nd_lab.investigation.federation import Federation
from m1nd_lab.investigation.journal import Journal
from m1nd_lab.investigation.locks import Locks
from m1nd_lab.investigation.memories import Memories
from m1nd_lab.investigation.missions.keeping import Missions
from m1nd_lab.investigation.perspectives import Perspectives
from m1nd_lab.investigation.runtime.observations import Observations
from m1nd_lab.investigation.skeleton.keeping import Skeletons
from m1nd_lab.investigation.tags import Tags
from m1nd_lab.investigation.trails import Trails
from m1nd_lab.investigation.watching.alerts import STALE_EVIDENCE, Alerts
from m1nd_lab.investigation.watching.daemon import Daemon
from m1nd_lab.investigation.watching.ticks import Finder, Ticks
from m1nd_lab.refusal import Refusal
from m1nd_lab.retrieval.bias import Priming
from m1nd_lab.retrieval.feedback import Feedback
from m1nd_lab.retrieval.lexicon import Lexicon
from m1nd_lab.retrieval.meaning import Meaning
from m1nd_lab.retrieval.models import embedder_for
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.history import Historian
from m1nd_lab.source.reading import Reader
from m1nd_lab.source.roots import Root
from m1nd_lab.store.database import Store
from m1nd_lab.store.folders import StateFolder
from m1nd_lab.verbs.coordination.broken_code import BROKEN_REFERENCE, SYNTAX_ERROR, broken_references, syntax_errors
from m1nd_lab.verbs.coordination.known_bugs import ANTIBODY_MATCH, KnownBugs
from m1nd_lab.verbs.coordination.stale_writings import StaleWritings

_Read = TypeVar("_Read")


class Engine:
    """Holds the parts of a session, and returns once the project's graph is ready.

    With `exclude=None` the project's last exclusions hold, so that they protect it while no notebook is open.
    One that `is_one_shot` ends with its first call, and so starts no watch.
    """

    def __init__(
        self,
        project: Path | None,
        state: StateFolder,
        *,
        model: str | os.PathLike[str] | None = None,
        exclude: tuple[str, ...] | None = None,
        auto_refresh: bool = True,
        executor: Executor | None = None,
        check_command: str | Sequence[str] | None = None,
        is_one_shot: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        self.state = state
        self.check_command = check_command
        self.folder = state.project(project)
        self.store = Store(self.folder / "lab.sqlite")
        self.journal = Journal(self.store)
        self._cluster = ExitStack()
        try:
            if exclude is not None:
                self.store.set_setting("exclude", exclude)
            self.exclude: tuple[str, ...] = tuple(self.store.setting("exclude", ()))
            self.seq_at_start = self.journal.last_seq()
            if executor is None and (address := scheduler_address()):
                executor = self._cluster.enter_context(cluster_at(address))
        except BaseException:  # A connection left open on a damaged store would hold up the next attempt.
            self.store.close()
            raise
        self.board = Board(self.store)
        self.missions = Missions(self.store, self.journal)
        self.trails = Trails(self.store, self.journal)
        self.boot_values = BootValues(self.store)
        self.delegations = Delegations(self.store, self.folder)
        self.skeletons = Skeletons(self.store)
        self.writer = Writer(self.store, self.journal, state.run)
        self.underway = BatchesUnderway()
        self.previews = Previews(self.store)
        self.agents = Agents(self.store)
        self.authority = Authority(self.store)
        self.attention = Attention(Consoles(state, self.folder.name))
        self.perspectives = Perspectives()
        self.indexer = Indexer(state, Generations(self.store), executor, auto_refresh=auto_refresh)
        self.historian = Historian(self.indexer.cache)
        self.derivations = Derivations(self.indexer.cache, executor)
        self.reader = Reader({suffix: partial(converted, self.indexer.cache, suffix) for suffix in PROVIDERS})
        self.federation = Federation(self.store)
        self.contracts = Contracts(self.derivations, self.text)
        self.memories = Memories(state, self.store, self.reader, lambda: self.project)
        self.documents = Documents(self.memories, self.reader, Sources(self.store, lambda: self.indexer.current.roots))
        self._ties: Ties | None = None
        self.baselines = Baselines(self.store)
        self.auto_ingest = AutoIngest(
            self.store,
            self.documents,
            self.baselines,
            self.reader,
            lambda progress: self.ties(self.refresh(progress)),
            None if is_one_shot else state.run,
        )
        self.lexicon = Lexicon(self.indexer.cache)
        self.meaning = Meaning(embedder_for(model))
        self.feedback = Feedback(self.store)
        self.priming = Priming()
        self.observations = Observations(self.store)
        self.antibodies = Antibodies(self.store)
        self.tags = Tags(self.store)
        self.bulk_writes = BulkWrites(self.store)
        self.locks = Locks()
        self.alerts = Alerts(self.store)
        finders: dict[str, Finder] = {
            SYNTAX_ERROR: syntax_errors,
            BROKEN_REFERENCE: broken_references,
            ANTIBODY_MATCH: KnownBugs(self.antibodies, self.tags),
            STALE_EVIDENCE: StaleWritings(self.documents, self.board, lambda: self.indexer.current),
        }
        self.daemon = Daemon(
            self.store, self.journal, Ticks(self.store, self.alerts, finders), None if is_one_shot else state.run,
            lambda: self.indexer.current.roots, self.work_tree,
        )  # fmt: skip
        self.started = time.monotonic()
        self.calls_answered = 0
        self.persisted_at: float | None = None
        self.is_closed = False
        if project is not None:
            try:
                with suppress(Refusal):  # The lab must open, so that the cause can be seen. Each call tries again.
                    self.writer.settled()
                own = Root(project, exclude=self.exclude)
                self.indexer.replace_roots(lambda roots: self.federation.restored(roots.with_root(own)), progress)
                self.daemon.listener()
                self.auto_ingest.listen(self.indexer.current.roots)
            except BaseException:
                self.close()
                raise

    @property
    def project(self) -> Path | None:
        """The first root."""
        return next((root.path for root in self.indexer.current.roots.loaded), None)

    def refresh(self, progress: Progress) -> Index:
        """The graph of the files as they are, and never of a batch that is half written."""
        index = self._between_batches(lambda: self.indexer.refresh(progress))
        self.locks.notice(index.snapshot)
        return index

    def work_tree(self, progress: Progress) -> Version:
        """Like `refresh`, but a pinned graph neither holds it back nor moves."""
        return self._between_batches(lambda: self.indexer.work_tree(progress))

    def text(self, index: Index, path: str) -> Text:
        """A file of a graph, as it is on disk now. Raises `Unreadable`."""
        if path in index.closed:
            raise Unreadable("no loaded root offers it")
        return self.reader.read(index.roots.absolute(path))

    def with_documents(self, index: Index) -> Index:
        """The code's index with memories and ingested documents as nodes."""
        return self.documents.joined(self.ties(index), Anchors(index.snapshot, lambda path: self.text(index, path)))

    def ties(self, index: Index) -> Ties:
        """The same for as long as the graph is, unless the files may change under it."""
        ties = self._ties
        if ties is None or ties.index is not index or self.indexer.is_pinned:
            ties = self._ties = Ties(index, Anchors(index.snapshot, lambda path: self.text(index, path)))
        return ties

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self.daemon.close()
            self.auto_ingest.close()
            self.attention.consoles.clear()
            self.indexer.close()
            self._cluster.close()
            self.store.close()

    def _between_batches(self, read: Callable[[], _Read]) -> _Read:
        while True:
            before = self.writer.settled()
            found = read()
            if self.writer.settled() == before:
                return found
