# Generated from the verb declarations by `make generate`.
# mypy: disable-error-code="misc"
# ruff: noqa
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, Optional
from m1nd_lab.store.record import Record
from m1nd_lab.views.result import Result
from m1nd_lab.verbs.architecture.layer_inspect import InspectedLayer
from m1nd_lab.verbs.architecture.layers import Layers
from m1nd_lab.verbs.architecture.refactor_plan import RefactorPlan
from m1nd_lab.verbs.architecture.twins import Twins
from m1nd_lab.verbs.architecture.xray_apply import BulkApplied
from m1nd_lab.verbs.architecture.xray_gate import Gated
from m1nd_lab.verbs.architecture.xray_ledger import Ledger
from m1nd_lab.verbs.architecture.xray_orient import Oriented
from m1nd_lab.verbs.architecture.xray_paint import Painted
from m1nd_lab.verbs.architecture.xray_retag import Retagged
from m1nd_lab.verbs.blocks.candidate import Imported
from m1nd_lab.verbs.blocks.candidate import Proposed
from m1nd_lab.verbs.blocks.curating import Leased
from m1nd_lab.verbs.blocks.curating import Reshaped
from m1nd_lab.verbs.blocks.lifecycle import Archived
from m1nd_lab.verbs.blocks.lifecycle import Deleted
from m1nd_lab.verbs.blocks.lifecycle import Ratified
from m1nd_lab.verbs.blocks.receipts import ReceiptImported
from m1nd_lab.verbs.blocks.receipts import Recomputed
from m1nd_lab.verbs.blocks.reconcile import Reconciled
from m1nd_lab.verbs.blocks.snapshot import MapSnapshot
from m1nd_lab.verbs.change.calibrate_envelope import EnvelopeCalibration
from m1nd_lab.verbs.change.calibrate_predict import Calibration
from m1nd_lab.verbs.change.counterfactual import Counterfactual
from m1nd_lab.verbs.change.heuristics_surface import Surface
from m1nd_lab.verbs.change.hypothesize import Hypothesis
from m1nd_lab.verbs.change.impact import Impact
from m1nd_lab.verbs.change.predict import Predictions
from m1nd_lab.verbs.change.reviewed import Review
from m1nd_lab.verbs.change.trace import Trace
from m1nd_lab.verbs.change.validate_plan import ValidatedPlan
from m1nd_lab.verbs.coordination.alerts import Acknowledged
from m1nd_lab.verbs.coordination.alerts import AlertList
from m1nd_lab.verbs.coordination.daemon import DaemonStarted
from m1nd_lab.verbs.coordination.daemon import DaemonStatus
from m1nd_lab.verbs.coordination.daemon import DaemonStopped
from m1nd_lab.verbs.coordination.daemon import Ticked
from m1nd_lab.verbs.coordination.external_references import ExternalReferences
from m1nd_lab.verbs.coordination.federate_auto import Neighbours
from m1nd_lab.verbs.coordination.federated import Federated
from m1nd_lab.verbs.coordination.lock_diff import LockDiffed
from m1nd_lab.verbs.coordination.locks import LockCreated
from m1nd_lab.verbs.coordination.locks import LockRebased
from m1nd_lab.verbs.coordination.locks import LockReleased
from m1nd_lab.verbs.coordination.locks import LockWatched
from m1nd_lab.verbs.documents.auto_ingest import WatchStarted
from m1nd_lab.verbs.documents.auto_ingest import WatchStatus
from m1nd_lab.verbs.documents.auto_ingest import WatchStopped
from m1nd_lab.verbs.documents.auto_ingest import WatchTick
from m1nd_lab.verbs.documents.document_bindings import Bindings
from m1nd_lab.verbs.documents.document_drift import DocumentDrift
from m1nd_lab.verbs.documents.document_provider_health import ProviderHealth
from m1nd_lab.verbs.documents.document_resolve import Resolved
from m1nd_lab.verbs.documents.soul_check import SoulChecked
from m1nd_lab.verbs.documents.soul_read import SoulText
from m1nd_lab.verbs.editing.apply import Applied
from m1nd_lab.verbs.editing.apply import Committed
from m1nd_lab.verbs.editing.apply import EditPreviewed
from m1nd_lab.verbs.editing.apply_batch import BatchApplied
from m1nd_lab.verbs.editing.surgical_context import SurgicalContext
from m1nd_lab.verbs.editing.surgical_context_v2 import ConnectedContext
from m1nd_lab.verbs.editing.transplant import TransplantCommitted
from m1nd_lab.verbs.editing.transplant import TransplantPreviewed
from m1nd_lab.verbs.editing.transplant import Transplanted
from m1nd_lab.verbs.history.differential import Differential
from m1nd_lab.verbs.history.diverge import Divergence
from m1nd_lab.verbs.history.drift import Drift
from m1nd_lab.verbs.history.ghost_edges import GhostEdges
from m1nd_lab.verbs.history.timeline import Timeline
from m1nd_lab.verbs.history.tremor import Tremors
from m1nd_lab.verbs.history.trust import Trusted
from m1nd_lab.verbs.memory.boot_memory import BootMemory
from m1nd_lab.verbs.memory.learn import Learned
from m1nd_lab.verbs.memory.memorize import Memorized
from m1nd_lab.verbs.memory.promote import Promoted
from m1nd_lab.verbs.memory.trail_list import Trails
from m1nd_lab.verbs.memory.trail_merge import TrailsMerged
from m1nd_lab.verbs.memory.trail_resume import TrailResumed
from m1nd_lab.verbs.memory.trail_save import TrailSaved
from m1nd_lab.verbs.missions.debrief import Debriefed
from m1nd_lab.verbs.missions.delegate import Delegated
from m1nd_lab.verbs.missions.mission_close import Closed
from m1nd_lab.verbs.missions.mission_event import EventLogged
from m1nd_lab.verbs.missions.mission_handoff import HandedOff
from m1nd_lab.verbs.missions.mission_next import NextMove
from m1nd_lab.verbs.missions.mission_start import MissionStarted
from m1nd_lab.verbs.missions.mission_verify import Verified
from m1nd_lab.verbs.perspectives.keeping import WalkClosed
from m1nd_lab.verbs.perspectives.keeping import WalksCompared
from m1nd_lab.verbs.perspectives.keeping import WalksListed
from m1nd_lab.verbs.perspectives.looking import Affine
from m1nd_lab.verbs.perspectives.looking import Peeked
from m1nd_lab.verbs.perspectives.looking import RouteInspected
from m1nd_lab.verbs.perspectives.looking import Suggested
from m1nd_lab.verbs.perspectives.moving import Branched
from m1nd_lab.verbs.perspectives.moving import Followed
from m1nd_lab.verbs.perspectives.moving import Restored
from m1nd_lab.verbs.perspectives.moving import Routes
from m1nd_lab.verbs.perspectives.moving import Started
from m1nd_lab.verbs.reading.drawn import Drawn
from m1nd_lab.verbs.reading.glob import Files
from m1nd_lab.verbs.reading.metrics import Metrics
from m1nd_lab.verbs.reading.panoramic import Panorama
from m1nd_lab.verbs.reading.search import Matches
from m1nd_lab.verbs.reading.type_trace import TypeTraced
from m1nd_lab.verbs.reading.view import FileView
from m1nd_lab.verbs.reading.view import FileViews
from m1nd_lab.verbs.retrieval.activate import Neighbourhood
from m1nd_lab.verbs.retrieval.fingerprint import Fingerprint
from m1nd_lab.verbs.retrieval.missing import Missing
from m1nd_lab.verbs.retrieval.resonate import Resonance
from m1nd_lab.verbs.retrieval.scan_all import Scans
from m1nd_lab.verbs.retrieval.scan_results import Scan
from m1nd_lab.verbs.retrieval.sought import Sought
from m1nd_lab.verbs.retrieval.warmup import WarmedUp
from m1nd_lab.verbs.retrieval.why import Why
from m1nd_lab.verbs.risk.antibody_create import AntibodyChanged
from m1nd_lab.verbs.risk.antibody_list import AntibodyList
from m1nd_lab.verbs.risk.antibody_scan import Scanned
from m1nd_lab.verbs.risk.epidemic import Epidemic
from m1nd_lab.verbs.risk.flow_simulate import FlowSimulation
from m1nd_lab.verbs.risk.runtime_overlay import Overlaid
from m1nd_lab.verbs.risk.taint_trace import TaintTrace
from m1nd_lab.verbs.session.audited import Audit
from m1nd_lab.verbs.session.coverage_session import Coverage
from m1nd_lab.verbs.session.cross_verify import CrossVerified
from m1nd_lab.verbs.session.health import Health
from m1nd_lab.verbs.session.help import Help
from m1nd_lab.verbs.session.ingested import Ingested
from m1nd_lab.verbs.session.persist import Persisted
from m1nd_lab.verbs.session.report import Report
from m1nd_lab.verbs.session.session_handshake import Handshake
from m1nd_lab.verbs.session.trust_selftest import SelfTested
from m1nd_lab.verbs.together.attention import Attending
from m1nd_lab.verbs.together.journal import Events
from m1nd_lab.verbs.together.note import Noted
from m1nd_lab.verbs.together.rename import RenamePreviewed
from m1nd_lab.verbs.together.request_status import RequestStatus
from m1nd_lab.verbs.together.short_audit import ShortAudit
from m1nd_lab.verbs.together.show import Shown

_Reference = str | PathLike[str] | Record | Mapping[str, Any]

class _Ingested(Result, Ingested): ...
class _Health(Result, Health): ...
class _Audit(Result, Audit): ...
class _Coverage(Result, Coverage): ...
class _CrossVerified(Result, CrossVerified): ...
class _Help(Result, Help): ...
class _Persisted(Result, Persisted): ...
class _Report(Result, Report): ...
class _Handshake(Result, Handshake): ...
class _SelfTested(Result, SelfTested): ...
class _Matches(Result, Matches): ...
class _Files(Result, Files): ...
class _FileView(Result, FileView): ...
class _FileViews(Result, FileViews): ...
class _Drawn(Result, Drawn): ...
class _Metrics(Result, Metrics): ...
class _Panorama(Result, Panorama): ...
class _TypeTraced(Result, TypeTraced): ...
class _Sought(Result, Sought): ...
class _Why(Result, Why): ...
class _Neighbourhood(Result, Neighbourhood): ...
class _Fingerprint(Result, Fingerprint): ...
class _Missing(Result, Missing): ...
class _Resonance(Result, Resonance): ...
class _Scan(Result, Scan): ...
class _Scans(Result, Scans): ...
class _WarmedUp(Result, WarmedUp): ...
class _Impact(Result, Impact): ...
class _EnvelopeCalibration(Result, EnvelopeCalibration): ...
class _Calibration(Result, Calibration): ...
class _Counterfactual(Result, Counterfactual): ...
class _Surface(Result, Surface): ...
class _Hypothesis(Result, Hypothesis): ...
class _Predictions(Result, Predictions): ...
class _Review(Result, Review): ...
class _Trace(Result, Trace): ...
class _ValidatedPlan(Result, ValidatedPlan): ...
class _Differential(Result, Differential): ...
class _Divergence(Result, Divergence): ...
class _Drift(Result, Drift): ...
class _GhostEdges(Result, GhostEdges): ...
class _Timeline(Result, Timeline): ...
class _Tremors(Result, Tremors): ...
class _Trusted(Result, Trusted): ...
class _Applied(Result, Applied): ...
class _EditPreviewed(Result, EditPreviewed): ...
class _Committed(Result, Committed): ...
class _BatchApplied(Result, BatchApplied): ...
class _SurgicalContext(Result, SurgicalContext): ...
class _ConnectedContext(Result, ConnectedContext): ...
class _Transplanted(Result, Transplanted): ...
class _TransplantPreviewed(Result, TransplantPreviewed): ...
class _TransplantCommitted(Result, TransplantCommitted): ...
class _Started(Result, Started): ...
class _Routes(Result, Routes): ...
class _Followed(Result, Followed): ...
class _Restored(Result, Restored): ...
class _Branched(Result, Branched): ...
class _RouteInspected(Result, RouteInspected): ...
class _Peeked(Result, Peeked): ...
class _Suggested(Result, Suggested): ...
class _Affine(Result, Affine): ...
class _WalksCompared(Result, WalksCompared): ...
class _WalksListed(Result, WalksListed): ...
class _WalkClosed(Result, WalkClosed): ...
class _BootMemory(Result, BootMemory): ...
class _Learned(Result, Learned): ...
class _Memorized(Result, Memorized): ...
class _Promoted(Result, Promoted): ...
class _Trails(Result, Trails): ...
class _TrailsMerged(Result, TrailsMerged): ...
class _TrailResumed(Result, TrailResumed): ...
class _TrailSaved(Result, TrailSaved): ...
class _MissionStarted(Result, MissionStarted): ...
class _EventLogged(Result, EventLogged): ...
class _NextMove(Result, NextMove): ...
class _Verified(Result, Verified): ...
class _HandedOff(Result, HandedOff): ...
class _Closed(Result, Closed): ...
class _Delegated(Result, Delegated): ...
class _Debriefed(Result, Debriefed): ...
class _LockCreated(Result, LockCreated): ...
class _LockWatched(Result, LockWatched): ...
class _LockRebased(Result, LockRebased): ...
class _LockReleased(Result, LockReleased): ...
class _LockDiffed(Result, LockDiffed): ...
class _DaemonStarted(Result, DaemonStarted): ...
class _DaemonStopped(Result, DaemonStopped): ...
class _DaemonStatus(Result, DaemonStatus): ...
class _Ticked(Result, Ticked): ...
class _AlertList(Result, AlertList): ...
class _Acknowledged(Result, Acknowledged): ...
class _ExternalReferences(Result, ExternalReferences): ...
class _Federated(Result, Federated): ...
class _Neighbours(Result, Neighbours): ...
class _Bindings(Result, Bindings): ...
class _DocumentDrift(Result, DocumentDrift): ...
class _Resolved(Result, Resolved): ...
class _WatchStarted(Result, WatchStarted): ...
class _WatchStatus(Result, WatchStatus): ...
class _WatchTick(Result, WatchTick): ...
class _WatchStopped(Result, WatchStopped): ...
class _ProviderHealth(Result, ProviderHealth): ...
class _SoulChecked(Result, SoulChecked): ...
class _SoulText(Result, SoulText): ...
class _Layers(Result, Layers): ...
class _InspectedLayer(Result, InspectedLayer): ...
class _Oriented(Result, Oriented): ...
class _Gated(Result, Gated): ...
class _RefactorPlan(Result, RefactorPlan): ...
class _Twins(Result, Twins): ...
class _BulkApplied(Result, BulkApplied): ...
class _Ledger(Result, Ledger): ...
class _Painted(Result, Painted): ...
class _Retagged(Result, Retagged): ...
class _AntibodyChanged(Result, AntibodyChanged): ...
class _AntibodyList(Result, AntibodyList): ...
class _Scanned(Result, Scanned): ...
class _Epidemic(Result, Epidemic): ...
class _FlowSimulation(Result, FlowSimulation): ...
class _Overlaid(Result, Overlaid): ...
class _TaintTrace(Result, TaintTrace): ...
class _MapSnapshot(Result, MapSnapshot): ...
class _Proposed(Result, Proposed): ...
class _Imported(Result, Imported): ...
class _Reshaped(Result, Reshaped): ...
class _Leased(Result, Leased): ...
class _Ratified(Result, Ratified): ...
class _Archived(Result, Archived): ...
class _Deleted(Result, Deleted): ...
class _Reconciled(Result, Reconciled): ...
class _ReceiptImported(Result, ReceiptImported): ...
class _Recomputed(Result, Recomputed): ...
class _Events(Result, Events): ...
class _Attending(Result, Attending): ...
class _Shown(Result, Shown): ...
class _RequestStatus(Result, RequestStatus): ...
class _Noted(Result, Noted): ...
class _RenamePreviewed(Result, RenamePreviewed): ...
class _ShortAudit(Result, ShortAudit): ...

class VerbMethods:
    def call(self, verb: str, arguments: Mapping[str, Any] | None = None) -> Result: ...
    def ingest(
        self,
        path: _Reference,
        *,
        adapter: Literal["code", "json", "light", "memory", "universal", "auto"] = "code",
        mode: Literal["replace", "merge", "refresh"] = "replace",
        incremental: bool = False,
        namespace: str | None = None,
        include_dotfiles: bool = False,
        dotfile_patterns: Iterable[_Reference] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Ingested:
        r"""Build or refresh the graph from a folder, or add a JSON graph or documents.

        Loaded roots follow the disk by themselves, so this is for a further root, dotfiles, a JSON graph or documents.
        The paths of a further root start with its folder's name. For code, a folder inside a root means that root.

        Args:
            path: The folder or file.
            adapter: `universal` reads Markdown, reST, HTML, PDF and office files, `light` L1GHT claims, `memory` plain notes and `json` an object with `nodes` and `edges`. `auto` picks by content.
            mode: `replace` reads the root with these options, `merge` adds them to its earlier ones, and `refresh` keeps those and refuses a new root. For a JSON graph, `merge` keeps what the file no longer states.
            incremental: Parse only files whose content is new to the cache.
            namespace: Goes before each id of a JSON graph, and second in those of documents. It has no effect on code.
            include_dotfiles: Index files and folders whose names start with a dot. Git-ignored ones stay out.
            dotfile_patterns: Index only the dotfiles that match these globs.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.ingest(path='.', incremental=True)
        """
    def health(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Health:
        r"""Is the session alive, and what does it hold?

        Gives the roots, the size of the graph, how many calls of each language are resolved, and who is here.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.health()
        """
    def audit(
        self,
        path: _Reference = ".",
        *,
        profile: Literal["auto", "quick", "coordination", "production", "security", "migration"] = "auto",
        depth: Literal["quick", "surface", "full"] = "full",
        cross_verify: bool = True,
        include_git: bool = True,
        include_config: bool = False,
        scan_patterns: str = "all",
        external_refs: bool = True,
        report_format: Literal["markdown", "json"] = "markdown",
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Audit:
        r"""What is this unfamiliar repository, in one call?

        Gives what it is made of, its entry points, layers, hotspots and tests, and where to start reading. Each grade
        shows its inputs and thresholds.

        Args:
            path: The project, such as ".", or a folder of it. Another folder is loaded first.
            profile: Which scans matter. `quick` and `coordination` run none.
            depth: `quick` leaves out the layers and the scans, and `surface` the scans.
            cross_verify: Compare the graph with the disk, if it is pinned. Any other graph has just been refreshed.
            include_git: Sum up the history.
            include_config: List the manifests and settings files.
            scan_patterns: `all` or `default` for the profile's scans, or ids of `scan` with commas between.
            external_refs: Look for paths that lead outside the project.
            report_format: With `json`, `report_markdown` is left out.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.audit(path='.', depth='surface')
        """
    def coverage_session(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Coverage:
        r"""Which files have I read in this session, and which not?

        A file counts once a call has shown you lines of its source as code. A name in a list or a one-line match does
        not. Each `agent_id` has its own coverage.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.coverage_session()
        """
    def cross_verify(
        self,
        *,
        scope: _Reference | None = None,
        check: Iterable[Literal["existence", "loc", "hash", "evidence_freshness"]] | None = None,
        include_dotfiles: bool = False,
        dotfile_patterns: Iterable[_Reference] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _CrossVerified:
        r"""Does the graph still match the disk, and do memories still match the code?

        Hashes every file and compares it with the graph as the last call left it, without refreshing that.
        `evidence_freshness` compares the code that claims cite with its hash from when they were written.

        Args:
            scope: A path prefix to stay within.
            check: The checks to run; all of them by default.
            include_dotfiles: Also expect dotfiles to be in the graph.
            dotfile_patterns: Also expect the dotfiles that match these globs.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.cross_verify()
        """
    def help(
        self,
        tool_name: str | None = None,
        *,
        mode: Optional[Literal["overview", "tool", "route", "recovery", "workflow"]] = None,
        intent: str | None = None,
        stage: Optional[
            Literal["orient", "find", "ground", "diagnose", "plan", "edit", "review", "operate", "handoff"]
        ] = None,
        path: _Reference | None = None,
        error_text: str | None = None,
        recent_tools: Iterable[str] | None = None,
        max_suggestions: int = 3,
        render: Literal["full", "compact", "none"] = "full",
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Help:
        r"""Which verb do I use, how, and how do I recover?

        With no arguments it lists every verb, by family.

        Args:
            tool_name: A verb to explain, or a family to list with the question of each verb. Several words are an intent.
            mode: What kind of help; inferred from the other arguments when absent.
            intent: What you want to do, in plain words.
            stage: The stage of your work, for a sequence of verbs.
            path: The file that you are working on, to use in the suggested calls.
            error_text: A refusal or an error to recover from.
            recent_tools: Verbs that you have just tried; they rank lower.
            max_suggestions: How many verbs to suggest for an intent.
            render: `compact` leaves out the explanations, and `none` also leaves `formatted` empty.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.help(intent='find who calls a function')
        """
    def persist(
        self,
        action: Literal["save", "load", "checkpoint", "status"],
        *,
        format: Literal["json", "bin"] = "json",
        path: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Persisted:
        r"""Save the graph and its learned weights to a file, or restore them.

        A snapshot holds names, signatures and docstrings, and opens in every later release. Loading one replaces the
        weights that `learn` taught, and pins the graph until the next ingest.

        Args:
            action: `checkpoint` saves, and also flushes the index cache and the journal. `status` describes the snapshot.
            format: `bin` is the same JSON, gzipped. Loading tells them apart by content.
            path: The snapshot's file, instead of the one in the state folder. Saving replaces no other kind of file.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.persist(action='status')
        """
    def report(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Report:
        r"""What has happened in this session?

        Counts everyone's calls since the lab was opened, and the characters that went to agents over MCP. Every figure
        is measured, and `markdown_summary` has them ready to paste.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.report()
        """
    def session_handshake(
        self,
        *,
        scope: _Reference | None = None,
        observed_tool_count: int | None = None,
        available_tools: Iterable[str] | None = None,
        missing_tools: Iterable[str] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Handshake:
        r"""Is this connection bound to the project I mean?

        It reads no source file and repairs nothing. To compare the graph with the disk as well, use trust_selftest.

        Args:
            scope: The folder or file that you mean to work on, best as an absolute path.
            observed_tool_count: How many of this server's tools your client shows.
            available_tools: The names of those tools, with or without the client's prefix.
            missing_tools: Tools that you expected and do not see.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.session_handshake(scope='.')
        """
    def trust_selftest(
        self,
        *,
        scope: _Reference | None = None,
        observed_tool_count: int | None = None,
        available_tools: Iterable[str] | None = None,
        missing_tools: Iterable[str] | None = None,
        observed_tool: str | None = None,
        observed_proof_state: str | None = None,
        observed_candidates: int | None = None,
        error_text: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _SelfTested:
        r"""Can I trust this lab's answers, and if not, how do I recover?

        Does the handshake, then compares every file with the graph as the last call left it. It changes nothing.

        Args:
            scope: The folder or file that you mean to work on, best as an absolute path.
            observed_tool_count: How many of this server's tools your client shows.
            available_tools: The names of those tools, with or without the client's prefix.
            missing_tools: Tools that you expected and do not see.
            observed_tool: The verb of an earlier call that made you doubt.
            observed_proof_state: That call's `proof_state`.
            observed_candidates: How many results it gave.
            error_text: Its error, if it had one.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.trust_selftest(scope='.')
        """
    def search(
        self,
        query: str,
        *,
        mode: Literal["literal", "regex", "semantic"] = "literal",
        scope: _Reference | None = None,
        top_k: int = 50,
        context_lines: int = 2,
        case_sensitive: bool = False,
        invert: bool = False,
        count_only: bool = False,
        multiline: bool = False,
        filename_pattern: _Reference | None = None,
        auto_ingest: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Matches:
        r"""Where does this text or pattern occur?

        Each matching line is linked to its innermost symbol. Product code comes before examples, tests and fixtures.
        Regular expressions use RE2's syntax, which has no look-arounds or back-references, and where `\\w` is ASCII.

        Args:
            query: The text, regular expression or description.
            mode: How to read the query; `semantic` ranks as `seek` does.
            scope: A path prefix to stay within.
            top_k: The most matches to return.
            context_lines: Lines to keep before and after each match.
            case_sensitive: Whether case matters.
            invert: Find the lines that do not match.
            count_only: Return only the number of matching lines.
            multiline: Let a regular expression match across lines.
            filename_pattern: A glob that files must match, at any depth.
            auto_ingest: First index the one folder that `scope` names.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.search(query='total')
        """
    def glob(
        self,
        pattern: _Reference,
        *,
        scope: _Reference | None = None,
        top_k: int = 200,
        sort: Literal["path", "activation"] = "path",
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Files:
        r"""Which indexed files match this path pattern?

        The pattern is matched against the whole path, and against the part of it below `scope`.

        Args:
            pattern: A glob with `*`, `**`, `?`, `[abc]` and `{a,b}`.
            scope: A path prefix to stay within.
            top_k: The most files to return.
            sort: By path, or best connected first.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.glob(pattern='**/*.py')
        """
    def view(
        self,
        file_path: _Reference,
        *,
        offset: int = 0,
        limit: int | None = None,
        auto_ingest: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _FileView:
        r"""Show part of a file with line numbers.

        Reads the disk as it is now. For a notebook it shows the code cells, with lines counted through them.

        Args:
            file_path: A path. A node's id or name, `path:line` or `path:first-last` shows that part of its file.
            offset: Lines to skip.
            limit: The most lines to show; by default, to the end.
            auto_ingest: Add the file to the graph if it is absent. A git-ignored file is never added.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.view(file_path='shop/cart.py', limit=40)
        """
    def batch_view(
        self,
        files: Iterable[_Reference],
        *,
        max_lines_per_file: int = 100,
        summary_mode: bool = True,
        auto_ingest: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _FileViews:
        r"""Show several files at once.

        An item that cannot be read gets an entry with the reason, and the rest are still read. Globs expand in path
        order, to 200 files in all. An agent reads a git-ignored file here only under a grant.

        Args:
            files: Paths or globs.
            max_lines_per_file: How much of each file's start to show.
            summary_mode: List each file's top-level symbols.
            auto_ingest: Add files to the graph if they are absent.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.batch_view(files=['shop/cart.py'])
        """
    def diagram(
        self,
        center: _Reference | None = None,
        *,
        scope: _Reference | None = None,
        kind: Literal["graph", "class", "sequence"] = "graph",
        format: Literal["mermaid", "dot"] = "mermaid",
        max_nodes: int = 30,
        depth: int = 2,
        node_types: Iterable[str] | None = None,
        show_relations: bool = True,
        show_pagerank: bool = False,
        direction: Literal["TD", "LR"] = "TD",
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Drawn:
        r"""Draw a slice of the graph, a class diagram or a sequence of calls.

        A graph goes breadth-first from the centre and keeps the strongest edges. An arrow points to what is used.
        In a sequence, frames hold branches and loops, a dashed call has a doubtful target, and … marks calls not drawn.

        Args:
            center: A node, or a description of one. Without it, the most central nodes are drawn.
            scope: A path prefix to stay within.
            kind: `class` draws types with their methods, bases and uses. `sequence` draws a function's calls in order.
            format: The language of the diagram's source.
            max_nodes: The most nodes to draw, or calls in a sequence.
            depth: The most hops from the centre.
            node_types: The kinds to draw: file, function, class, struct, enum, interface, type (an alias), module, or a JSON graph's own.
            show_relations: Label each arrow.
            show_pagerank: Add each node's PageRank to its label.
            direction: Top down, or left to right.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.diagram(center='Cart.total', max_nodes=12)
        """
    def metrics(
        self,
        *,
        scope: _Reference | None = None,
        node_types: Iterable[str] = ["file"],
        top_k: int = 50,
        sort: Literal["loc_desc", "complexity_desc", "name_asc"] = "loc_desc",
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Metrics:
        r"""How large, complex and connected is each unit?

        `complexity` is cyclomatic: one, plus each branch, loop, handler and short-circuit; a type or file adds up those
        of its contents, and a type also those of members written elsewhere. The degrees count distinct nodes outside the
        unit. Parsed files come before plain text.

        Args:
            scope: A path prefix to stay within.
            node_types: The kinds to measure: file, function, class, struct, enum, interface, type (an alias), module, or a JSON graph's own.
            top_k: The most entries to return.
            sort: The order of the entries.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.metrics(top_k=10)
        """
    def panoramic(
        self,
        *,
        scope: _Reference | None = None,
        top_n: int = 50,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Panorama:
        r"""Which files are the riskiest to change?

        Risk is 0.5 of how many files depend on a file at any distance, 0.3 of its centrality and 0.2 of its commits,
        each as a share of the repository's highest. From 0.7 a file is critical. It ranks exposure, not defects.

        Args:
            scope: A path prefix to list. Scores stay those of the whole repository.
            top_n: The most files to list and draw.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.panoramic(top_n=20)
        """
    def type_trace(
        self,
        target: _Reference,
        *,
        direction: Literal["forward", "reverse", "both"] = "forward",
        max_hops: int = 4,
        top_k: int = 50,
        group_by_file: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _TypeTraced:
        r"""Where is this type used?

        Lists the code that names it: in an annotation or a field (`references`), to construct it (`calls`), as a base or
        in an import. A further hop passes only through a type whose bases, body or constructor name the last one. For
        the callers of its methods, use impact.

        Args:
            target: The type, by name or id.
            direction: `forward` for its users, `reverse` for the types that it and its members name.
            max_hops: The most hops from the type.
            top_k: The most rows to return, nearest first.
            group_by_file: Also group those rows by the file of their node.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.type_trace(target='Cart')
        """
    def seek(
        self,
        query: str,
        *,
        top_k: int = 20,
        scope: _Reference | None = None,
        node_types: Iterable[str] | None = None,
        min_score: float = 0.1,
        graph_rerank: bool = True,
        token_budget: int | None = None,
        conformance_aware: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Sought:
        r"""Where is the code that does this?

        Ranks symbols and files by their words and, where a model is loaded, by meaning, so a match needs no shared word.
        Tests, examples, built copies and further hits in one file rank lower, and recently committed files a little higher.
        `learn`, `warmup` and runtime heat shift the ranking. Memories and notes rank among the code, and documents
        below it unless the query asks for docs.

        Args:
            query: A name, a phrase, a question or a whole bug report.
            top_k: The most results to return.
            scope: A path prefix to stay within.
            node_types: The kinds to return: file, function, class, struct, enum, interface, type (an alias), module, claim, note, section, or a JSON graph's own.
            min_score: The lowest score to return.
            graph_rerank: Let centrality reorder hits of similar relevance.
            token_budget: Keep the best results whose data fit, at four characters a token.
            conformance_aware: Break ties by the states of `xray_paint`: bedrock first, and what breaks a rule last.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.seek(query='total')
        """
    def why(
        self,
        source: _Reference,
        target: _Reference,
        *,
        max_hops: int = 6,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Why:
        r"""How are these two nodes connected?

        Gives up to three shortest paths, with the source line of each hop. It tries `source` depending on `target`, then
        the opposite, then a path that ignores direction. A class or file stands for its contents. A path through a
        test double is a last resort. Calls that a recording saw count, and are marked as observed.

        Args:
            source: The node to start from.
            target: The node to reach.
            max_hops: The longest path to accept.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.why(source='checkout', target='Cart.total')
        """
    def activate(
        self,
        query: str,
        *,
        top_k: int = 20,
        dimensions: Iterable[Literal["structural", "semantic", "temporal", "causal"]] | None = None,
        xlr: bool = True,
        include_ghost_edges: bool = True,
        include_structural_holes: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Neighbourhood:
        r"""What code surrounds this topic?

        Starts at the best matches and spreads for three hops, so it also finds code that shares no word with the query.
        Feedback from `learn`, priming from `warmup` and runtime heat count, and each shows as a part of the score.

        Args:
            query: The topic: a name, a phrase or a question.
            top_k: The most nodes to return.
            dimensions: The evidence to use, all by default: every edge (`structural`), the text (`semantic`), git history (`temporal`), and chains of calls (`causal`).
            xlr: Discount hubs, which nearly any query would reach.
            include_ghost_edges: List the files that change with the seeds' files and have no edge to them, and follow the pairs that `ghost_edges` stored.
            include_structural_holes: List what a result's peers have and it lacks, as `missing` does.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.activate(query='total')
        """
    def fingerprint(
        self,
        *,
        target_node: _Reference | None = None,
        similarity_threshold: float = 0.85,
        probe_queries: Iterable[str] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Fingerprint:
        r"""Which nodes play the same role?

        Two nodes of one kind are alike if they respond alike to activation, which comes down to having the same users and
        using the same things. Their text is not read: `twins` finds copied code.

        Args:
            target_node: The node to find equivalents of. Without it, the best pairs of the project.
            similarity_threshold: The least cosine between two nodes' responses.
            probe_queries: Topics to probe with, in place of the fixed sample. Give five or more.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.fingerprint()
        """
    def missing(
        self,
        query: str,
        *,
        min_sibling_activation: float = 0.3,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Missing:
        r"""What do the peers have that this code lacks?

        Compares the code around a topic with its peers, and lists the exceptions to what at least three, and 75%, of them
        do: make a call, close what they open, carry a decorator or have a test. An exception may be deliberate.

        Args:
            query: The topic: a name, a phrase or a question.
            min_sibling_activation: How close to the topic the peers must be on average; 1 is the closest node.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.missing(query='total')
        """
    def resonate(
        self,
        *,
        query: str | None = None,
        node_id: _Reference | None = None,
        top_k: int = 20,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Resonance:
        r"""Which tight clusters lie around a topic or a node?

        Walks the edges at random from the start, and cuts where the fewest lead out. It also pairs nodes of different
        files that share no edge and still reach each other. Feedback and priming play no part.

        Args:
            query: A topic, whose best matches are the start.
            node_id: One node to start from instead.
            top_k: The most nodes to return in `harmonics`.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.resonate(node_id='Cart.total')
        """
    def scan(
        self,
        pattern: str,
        *,
        scope: _Reference | None = None,
        severity_min: float = 0.3,
        graph_validate: bool = True,
        limit: int = 50,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Scan:
        r"""Where does one kind of suspicious structure occur?

        A family's rules read the syntax of product code in Python, JavaScript, TypeScript, Go, Rust and Java.

        Args:
            pattern: One of error_handling, resource_cleanup, api_surface, state_mutation, concurrency, auth_boundary, test_coverage, dead_code and dependency_injection. Or a pattern of your own, which is matched in tests too: code with metavariables, like `$X.save($$$)`, or a tree-sitter query, like `(global_statement)`.
            scope: A path prefix to stay within. Tests and examples are scanned if it holds nothing else.
            severity_min: Leave out findings below this.
            graph_validate: Mark a finding as mitigated if its callers supply what it lacks.
            limit: The most findings to return.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.scan(pattern='error_handling')
        """
    def scan_all(
        self,
        *,
        scope: _Reference | None = None,
        severity_min: float = 0.3,
        graph_validate: bool = True,
        limit_per_pattern: int = 50,
        patterns: Iterable[
            Literal[
                "error_handling",
                "resource_cleanup",
                "api_surface",
                "state_mutation",
                "concurrency",
                "auth_boundary",
                "test_coverage",
                "dead_code",
                "dependency_injection",
            ]
        ]
        | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Scans:
        r"""What do all the families of `scan` find?

        Shows each family's first five findings. The data holds the rest, and `scan` lists them.

        Args:
            scope: A path prefix to stay within. Tests and examples are scanned if it holds nothing else.
            severity_min: Leave out findings below this.
            graph_validate: Mark a finding as mitigated if its callers supply what it lacks.
            limit_per_pattern: The most findings to return for each family.
            patterns: The families to run. By default, all nine.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.scan_all()
        """
    def warmup(
        self,
        task_description: str,
        *,
        boost_strength: float = 0.15,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WarmedUp:
        r"""Which code should my next searches favour?

        Primes up to 50 nodes around a task. Where they match a query, your `seek` and `activate` rank them higher, until
        your next warmup or the end of the session. Other agents' rankings do not change.

        Args:
            task_description: What you are about to work on.
            boost_strength: The priming of the node that is closest to the task; the others get less. 0 ends the priming.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.warmup(task_description='total')
        """
    def impact(
        self,
        node_id: _Reference,
        *,
        direction: Literal["reverse", "forward", "both"] = "both",
        include_causal_chains: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Impact:
        r"""What can a change to this node affect?

        Follows calls, references, imports, inheritance and overrides for four hops; a type or file stands for its
        contents. Possible callers share only the name, so read them; those that a recording saw count as dependents.
        No dependents never means safe. It keeps 5,000 direct and 500 further nodes on each side, and gives the true totals.

        Args:
            node_id: The node: an id, a path, `path:line`, a unique name or `Class.method`.
            direction: `reverse` for its dependents, `forward` for what it depends on.
            include_causal_chains: Add the strongest chains of several hops.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.impact(node_id='Cart.total')
        """
    def calibrate_envelope(
        self,
        *,
        alpha: float = 0.1,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _EnvelopeCalibration:
        r"""When may a `seek` answer be acted on?

        Uses the scores that `seek` showed and what `learn` then said of them. The older half of the queries sets a
        threshold and the newer half tests it. If it holds, `seek` says `act` from that score on. A run replaces the last.

        Args:
            alpha: The share of `act` verdicts that may be wrong.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.calibrate_envelope()
        """
    def calibrate_predict(
        self,
        *,
        alpha: float = 0.1,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Calibration:
        r"""How often is `predict` right on this repository?

        Replays the newest commits, each predicted from those before it. The older half of them sets a threshold and the
        newer half tests it. If it holds, `predict` says `act` from that strength on. Each run replaces the last.

        Args:
            alpha: The share of `act` verdicts that may be wrong, above 0 and below 1.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.calibrate_predict()
        """
    def counterfactual(
        self,
        node_ids: Iterable[_Reference],
        *,
        include_cascade: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Counterfactual:
        r"""What breaks if these nodes vanish?

        Masks the nodes with their contents, and lists the sites that lose their target and the code that nothing reaches
        any more. It changes neither the graph nor a file. Nothing broken never means safe.

        Args:
            node_ids: The nodes to remove together: ids, paths, `path:line` or names.
            include_cascade: Count the dependents at each distance.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.counterfactual(node_ids=['Cart.total'])
        """
    def heuristics_surface(
        self,
        *,
        node_id: _Reference | None = None,
        file_path: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Surface:
        r"""Why is this ranked risky or important?

        Lists the terms of the risk score that `validate_plan` and `surgical_context` give: dependent files, lack of
        tests, reported defects and rising change. They add up to the score, which ranks and is no probability.

        Args:
            node_id: The node: an id, `path:line`, a unique name or `Class.method`. It wins over `file_path`.
            file_path: A file, to score all of it.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.heuristics_surface(file_path='shop/cart.py')
        """
    def hypothesize(
        self,
        claim: str,
        *,
        max_hops: int = 5,
        include_ghost_edges: bool = True,
        include_partial_flow: bool = True,
        path_budget: int = 1000,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Hypothesis:
        r"""Is this structural claim true?

        Says how it read the claim, and shows a witness with the source line of each hop. An absence that some site could
        hide is inconclusive, and those sites are listed. `confidence` is that in the claim: 0 is refuted, 0.5 undecided.

        Args:
            claim: One sentence about nodes or folders: `A calls B`, `A never calls B`, `A depends on B`, `A does not depend on B`, `A is always called before B`, `A is coupled to B`, `A is isolated`, `A is unused`, `all calls to B go through A`, `A and B depend on each other`, `A is in a cycle` or `there are no circular imports`.
            max_hops: The longest witness to accept. A longer one makes the verdict inconclusive.
            include_ghost_edges: Let files that change together in git count towards coupling, and nothing else.
            include_partial_flow: If no path is found, list the farthest nodes that were reached.
            path_budget: The most nodes that one search may reach.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.hypothesize(claim='there are no circular imports')
        """
    def predict(
        self,
        changed_node: _Reference,
        *,
        top_k: int = 10,
        include_velocity: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Predictions:
        r"""What else usually changes with this?

        Ranks files by how often they shared a commit with it. New and small commits weigh more, and static links and
        like names fill in where history is thin. A verdict is `act` only after `calibrate_predict`.

        Args:
            changed_node: The file that changes. A symbol stands for its file.
            top_k: The most files to return.
            include_velocity: Add how often the file changed lately.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.predict(changed_node='shop/cart.py')
        """
    def review(
        self,
        *,
        base: str = "HEAD",
        head: str | None = None,
        diff: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Review:
        r"""What does this change touch, and what did it forget?

        Gives the changed symbols, the references that they broke, their callers and tests, and the files, documents and
        memories that may need to follow. It runs and writes nothing, and does not check types.

        Args:
            base: The git ref before the change.
            head: The ref after it, instead of the work tree.
            diff: A unified diff instead, applied already or not. With `base`, it is laid on that commit.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.review()
        """
    def trace(
        self,
        error_text: str | BaseException | None = None,
        *,
        language: Optional[Literal["python", "rust", "typescript", "javascript", "go", "java"]] = None,
        window_hours: float = 24,
        top_k: int = 10,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Trace:
        r"""Which code is behind this error?

        Maps a traceback from any machine to today's functions, even if they moved or their file was renamed. The innermost
        project function of the root cause comes first; library frames are never suspects.

        Args:
            error_text: The traceback, up to 1,000,000 characters. In Python also an exception, or nothing for the last one.
            language: Detected if left out.
            window_hours: How long a commit counts as recent.
            top_k: The most suspects to return.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.trace(error_text='  File "/srv/shop/cart.py", line 12, in total\nTypeError: unsupported operand')
        """
    def validate_plan(
        self,
        actions: Iterable[dict[str, Any]],
        *,
        include_test_impact: bool = True,
        include_risk_score: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _ValidatedPlan:
        r"""What does this edit plan overlook?

        Finds the files outside the plan that use a planned file directly, or that mostly change with one. To delete or
        rename a file that is still in use is critical. Where it judges a whole file, a gap may need no edit.

        Args:
            actions: Each has `action_type` (modify, create, delete, rename or test) and `file_path`, and may have `description` and `depends_on`, the paths of actions that come first. A bare path means modify. To modify one symbol of a file, name that in place of the path.
            include_test_impact: Say which changed files a test reaches.
            include_risk_score: Score the plan and its riskiest files.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.validate_plan(actions=['shop/cart.py'])
        """
    def differential(
        self,
        snapshot_a: _Reference,
        snapshot_b: _Reference,
        *,
        question: str | None = None,
        focus_nodes: Iterable[_Reference] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Differential:
        r"""What differs between two snapshots of the graph?

        Code that only shifts lines is no change. An edge's weight is its number of sites. A snapshot holds no source, so
        an edit shows only through a signature, docstring, complexity or edge. Each list keeps 500 rows.

        Args:
            snapshot_a: The earlier one: the `snapshot_path` that `persist` gave, or `current`.
            snapshot_b: The later one, likewise.
            question: Keep the differences whose names, paths or docstrings share a word with this.
            focus_nodes: Keep those at these nodes, in them, or one edge away. They may be in either snapshot.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.differential(snapshot_a='current', snapshot_b='current')
        """
    def diverge(
        self,
        baseline: str,
        *,
        scope: _Reference | None = None,
        include_coupling_changes: bool = True,
        include_anomalies: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Divergence:
        r"""How far has the structure moved since a baseline?

        Builds the baseline's graph from git's objects, and compares it with the work tree's. Drift is the share of the
        symbols and dependency edges that only one of the two has. Each list keeps 500 rows.

        Args:
            baseline: A git ref, an ISO date or time (UTC by default), or `last_session` for the commit it ended on.
            scope: A glob or a path prefix to stay within. An edge counts if either end is inside.
            include_coupling_changes: List the pairs of files with more or fewer edges between them.
            include_anomalies: Look for untested growth, bursts of commits, new dependencies and files cut off.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.diverge(baseline='HEAD')
        """
    def drift(
        self,
        *,
        since: str = "last_session",
        include_weight_drift: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Drift:
        r"""What changed while I was away?

        Lists apart the nodes that differ from the baseline's commit, uncommitted edits included, and the weights that
        `learn` has moved since. Each list keeps 500 rows. It also names the ten files with the most commits since.

        Args:
            since: `last_session`, a git ref, or an ISO date or time (UTC by default).
            include_weight_drift: List the learned weights that moved.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.drift(since='HEAD')
        """
    def ghost_edges(
        self,
        *,
        depth: Literal["7d", "30d", "90d", "all"] = "all",
        scope: _Reference | None = None,
        top_k: int = 50,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _GhostEdges:
        r"""Which files change together without a static link?

        A pair needs three shared commits that make up half of one file's. Merges and bulk commits do not count. The
        pairs are stored apart from the static edges, in place of those that an earlier call found in this scope.

        Args:
            depth: How far back from now to look. `all` is up to 10,000 commits.
            scope: A path prefix that at least one file of each pair has.
            top_k: The most pairs to return. The others are stored too.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.ghost_edges()
        """
    def timeline(
        self,
        node: _Reference,
        *,
        depth: Literal["7d", "30d", "90d", "all"] = "all",
        include_co_changes: bool = True,
        include_churn: bool = True,
        top_k: int = 10,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Timeline:
        r"""How has this file or symbol changed?

        Lists its commits, newest first and across renames. For a symbol, those are the commits that touch its lines.
        It keeps 500 commits, and the totals count all.

        Args:
            node: The file or symbol.
            depth: How far back from now to look. `all` is up to 10,000 commits of the repository.
            include_co_changes: Add the files that changed in the same commits.
            include_churn: Add the lines added and deleted, and their chart.
            top_k: The most files to list as changing with it.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.timeline(node='shop/cart.py')
        """
    def tremor(
        self,
        *,
        window: Literal["7d", "30d", "90d", "all"] = "30d",
        threshold: float = 0.1,
        top_k: int = 20,
        node_filter: _Reference | None = None,
        include_history: bool = False,
        min_observations: int = 3,
        sensitivity: float = 1.0,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Tremors:
        r"""Where is change speeding up?

        Sorts each file's commits into six equal stretches of the window, and fits a line to their rate. Files that
        speed up come first, then those that slow down. Bulk commits do not count. Saves that the daemon saw do,
        until they are committed.

        Args:
            window: How far back from now to look. `all` is up to 10,000 commits.
            threshold: The least magnitude to list. 0.1 is a slope of one standard error.
            top_k: The most files to return.
            node_filter: A prefix of paths or of file ids to stay within.
            include_history: Add each stretch with its date and rate.
            min_observations: The fewest commits in the window that a file needs.
            sensitivity: A factor on every magnitude.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.tremor()
        """
    def trust(
        self,
        *,
        scope: Literal["file", "function", "class", "all"] = "file",
        min_history: int = 1,
        top_k: int = 20,
        node_filter: _Reference | None = None,
        sort_by: Literal["trust_asc", "trust_desc", "defects_desc", "recency"] = "trust_asc",
        decay_half_life_days: float = 30,
        risk_cap: float = 3.0,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Trusted:
        r"""Where have defects been confirmed?

        Scores the reports that `learn` stored with `defect=true`, and nothing else: churn does not count. A file or class
        carries the reports on its contents. Code without a report is unknown, not safe.

        Args:
            scope: The kind of node to score, not a path. `class` is any type; `all` is each node that a report names.
            min_history: The fewest events that a node needs. 0 also lists the nodes that have none.
            top_k: The most nodes to return.
            node_filter: A prefix of the node's id, path or name.
            sort_by: `recency` puts the latest defect first.
            decay_half_life_days: The days in which a defect's recency halves.
            risk_cap: The highest `risk_multiplier`.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.trust()
        """
    def apply(
        self,
        file_path: _Reference,
        new_content: str,
        *,
        description: str | None = None,
        reingest: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Applied:
        r"""Replace one file's content.

        The file keeps its permissions, encoding and line ends. The owner can take it back with `lab.undo(batch_id)`.

        Args:
            file_path: The file. It is created if it does not exist.
            new_content: Its whole new text.
            description: Why, for the person who approves it.
            reingest: Whether a pinned graph takes the file in. Any other graph always does.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.apply(file_path='NOTES.md', new_content='# Notes\n')
        """
    def edit_preview(
        self,
        file_path: _Reference,
        new_content: str,
        *,
        description: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _EditPreviewed:
        r"""What would this replacement do?

        Gives the diff, the callers that it affects and the tests to run. It writes nothing, and `edit_commit` takes its id
        once, within five minutes.

        Args:
            file_path: The file. It need not exist.
            new_content: Its whole new text.
            description: Why, for the person who approves it.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.edit_preview(file_path='NOTES.md', new_content='# Notes\n')
        """
    def edit_commit(
        self,
        preview_id: str,
        *,
        confirm: bool = False,
        reingest: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Committed:
        r"""Write a previewed edit.

        Takes a preview of `edit_preview` or `rename`. Nothing is written if any of its files has changed since, or if the
        renamed symbol has a new user.

        Args:
            preview_id: The preview's id.
            confirm: Must be true.
            reingest: Whether a pinned graph takes the files in. Any other graph always does.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.edit_commit(preview_id='pre_0123456789ab', confirm=True)
        """
    def apply_batch(
        self,
        edits: Iterable[dict[str, Any]],
        *,
        atomic: bool = True,
        reingest: bool = True,
        verify: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _BatchApplied:
        r"""Replace several files as one change.

        With `verify` it says SAFE, RISKY or BROKEN. A BROKEN batch stays written, and the owner can take any batch back
        with `lab.undo(batch_id)`.

        Args:
            edits: Each file with its whole new text or, with `old_text`, what replaces that part. A new file is created.
            atomic: Whether one file that cannot be written stops them all. If not, the others are written.
            reingest: Whether a pinned graph takes the files in. Any other graph always does.
            verify: Whether to judge the change. The owner's check command, if there is one, runs before it and after.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.apply_batch(edits=[{'file_path': 'NOTES.md', 'new_content': '# Notes\n'}])
        """
    def surgical_context(
        self,
        file_path: _Reference,
        *,
        symbol: _Reference | None = None,
        radius: int = 1,
        include_tests: bool = True,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _SurgicalContext:
        r"""What must I see before editing this file?

        Gives its source and symbols, the code that uses it with each site, the code that it uses, and the tests that reach
        it within four hops.

        Args:
            file_path: The file to edit.
            symbol: A name or id in that file. The source and the neighbours narrow to it.
            radius: How many hops of callers and callees to list.
            include_tests: List the tests, and the callers in test files.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.surgical_context(file_path='shop/cart.py')
        """
    def surgical_context_v2(
        self,
        file_path: _Reference,
        *,
        symbol: _Reference | None = None,
        radius: int = 1,
        include_tests: bool = True,
        max_connected_files: int = 5,
        max_lines_per_file: int = 60,
        proof_focused: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _ConnectedContext:
        r"""What must I see before editing this file, with the source of connected files?

        Adds excerpts to `surgical_context`: around each site in a caller or test, and the start of each definition that it
        uses. The best caller, callee and test get the first slots.

        Args:
            file_path: The file to edit.
            symbol: A name or id in that file. The source and the neighbours narrow to it.
            radius: How many hops of callers and callees to take.
            include_tests: List the tests, and the callers in test files.
            max_connected_files: The most files to quote. The rest are named.
            max_lines_per_file: The most lines to quote from each.
            proof_focused: Quote only the best direct caller, callee and test, with fewer lines around each site.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.surgical_context_v2(file_path='shop/cart.py')
        """
    def transplant(
        self,
        symbol: str,
        source_file: _Reference,
        dest_file: _Reference,
        *,
        allow_protected: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Transplanted:
        r"""Move a top-level function to another file, and fix what refers to it.

        For Python and Rust. Its comments, imports and private helpers go with it. What could not be rewritten, such as a
        name in a string, is in `refs_unresolved`. The owner can take it back with `lab.undo(batch_id)`.

        Args:
            symbol: The function's name.
            source_file: The file that defines it.
            dest_file: A file of the same package or crate. It must exist.
            allow_protected: Your reason for changing a file that `ci/protected-zones.json` lists.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.transplant(symbol='rate', source_file='shop/tax.py', dest_file='shop/cart.py')
        """
    def transplant_preview(
        self,
        symbol: str,
        source_file: _Reference,
        dest_file: _Reference,
        *,
        allow_protected: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _TransplantPreviewed:
        r"""What would moving this function change?

        Gives each file's diff and the receipt to be. It writes nothing, and `transplant_commit` takes its id once, within
        five minutes.

        Args:
            symbol: The function's name.
            source_file: The file that defines it.
            dest_file: A file of the same package or crate. It must exist.
            allow_protected: Your reason for changing a file that `ci/protected-zones.json` lists.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.transplant_preview(symbol='rate', source_file='shop/tax.py', dest_file='shop/cart.py')
        """
    def transplant_commit(
        self,
        preview_id: str,
        *,
        confirm: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _TransplantCommitted:
        r"""Write a previewed move.

        Nothing is written if any of its files has changed since the preview.

        Args:
            preview_id: The id that `transplant_preview` gave.
            confirm: Must be true.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.transplant_commit(preview_id='pre_0123456789ab', confirm=True)
        """
    def perspective_start(
        self,
        query: str,
        *,
        anchor_node: _Reference | None = None,
        lens: dict[str, Any] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Started:
        r"""Where can I go from this question?

        Opens a walk at the anchor, or else at the best `seek` hit, and ranks the routes from there. Each route gives its
        evidence: calls, other edges, shared words, shared neighbours, commits, or what the focus's peers have. You may keep
        five walks open.

        Args:
            query: What you want to find out. Routes that fit it rank higher at every step.
            anchor_node: Where to start. Routes near it rank higher at every step.
            lens: `top_k` routes (8) of these `route_families` (structural, semantic, temporal, causal, ghost, hole, resonant) and `dimensions`, to these `node_types`, `namespaces` (folders, or a JSON graph's) and `tags` (of `xray_retag`, a language, a role such as test, or a JSON node's). Switches: `xlr` (discount hubs), `include_ghost_edges`, `include_structural_holes`. `ranking_weights` shares 1 among local_activation, path_coherence, novelty, anchor_relevance and continuity.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_start(query='total')
        """
    def perspective_routes(
        self,
        perspective_id: str,
        *,
        page: int = 1,
        page_size: int = 6,
        route_set_version: int | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Routes:
        r"""Which routes lead on from the focus?

        From now on, your `route_index` counts within this page.

        Args:
            perspective_id: The walk.
            page: The page. One past the end gives the last.
            page_size: Routes on a page; it is brought within 1 to 10.
            route_set_version: The version that you know. An old one is not refused.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_routes(perspective_id='p_1a2b3c')
        """
    def perspective_follow(
        self,
        perspective_id: str,
        route_set_version: int,
        *,
        route_id: str | None = None,
        route_index: int | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Followed:
        r"""What lies along this route?

        Moves the focus to the route's target, and ranks the routes from there. `perspective_back` undoes it.

        Args:
            perspective_id: The walk.
            route_set_version: The version of the routes that you chose from.
            route_id: The route, by its id.
            route_index: The route, by its number on the page that you saw last.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_follow(perspective_id='p_1a2b3c', route_set_version=1, route_index=1)
        """
    def perspective_back(
        self,
        perspective_id: str,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Restored:
        r"""Where was I before the last move?

        Returns there. The node that you leave stays visited, so other routes now rank above it.

        Args:
            perspective_id: The walk.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_back(perspective_id='p_1a2b3c')
        """
    def perspective_branch(
        self,
        perspective_id: str,
        *,
        branch_name: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Branched:
        r"""Can I try another way, and keep this position?

        Copies the walk with its history, and the two then move apart. The person may branch from any agent's walk. You may
        keep ten branches open.

        Args:
            perspective_id: The walk.
            branch_name: What to call the branch.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_branch(perspective_id='p_1a2b3c')
        """
    def perspective_inspect(
        self,
        perspective_id: str,
        route_set_version: int,
        *,
        route_id: str | None = None,
        route_index: int | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _RouteInspected:
        r"""Why is this route offered?

        Gives all the evidence for it, and the parts of its score: the strength of that evidence (`local_activation`), the
        target's fit to the query (`path_coherence`), whether it is unvisited (`novelty`), its closeness to the anchor, and
        whether it goes the way of the last move (`continuity`).

        Args:
            perspective_id: The walk.
            route_set_version: The version of the routes that you chose from.
            route_id: The route, by its id.
            route_index: The route, by its number on the page that you saw last.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_inspect(perspective_id='p_1a2b3c', route_set_version=1, route_index=1)
        """
    def perspective_peek(
        self,
        perspective_id: str,
        route_set_version: int,
        *,
        route_id: str | None = None,
        route_index: int | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Peeked:
        r"""What is the code at the end of this route?

        Shows up to 40 lines without moving. In a long caller, they are those around the call.

        Args:
            perspective_id: The walk.
            route_set_version: The version of the routes that you chose from.
            route_id: The route, by its id.
            route_index: The route, by its number on the page that you saw last.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_peek(perspective_id='p_1a2b3c', route_set_version=1, route_index=1)
        """
    def perspective_suggest(
        self,
        perspective_id: str,
        route_set_version: int,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Suggested:
        r"""Which move is best now?

        The best route to a node that this walk has not visited. Without one, going back, or closing at the start.

        Args:
            perspective_id: The walk.
            route_set_version: The version of the routes that you know.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_suggest(perspective_id='p_1a2b3c', route_set_version=1)
        """
    def perspective_affinity(
        self,
        perspective_id: str,
        route_set_version: int,
        *,
        route_id: str | None = None,
        route_index: int | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Affine:
        r"""What is this route's target probably related to, with no edge to show it?

        Up to eight guesses. `confidence` is the geometric mean of shared neighbours, co-change and shared words, as far as
        each has data. It ranks the guesses, and is no probability.

        Args:
            perspective_id: The walk.
            route_set_version: The version of the routes that you chose from.
            route_id: The route, by its id.
            route_index: The route, by its number on the page that you saw last.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_affinity(perspective_id='p_1a2b3c', route_set_version=1, route_index=1)
        """
    def perspective_compare(
        self,
        perspective_id_a: str,
        perspective_id_b: str,
        *,
        dimensions: Iterable[Literal["structural", "semantic", "temporal", "causal"]] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WalksCompared:
        r"""How do two walks differ?

        Compares the nodes that they visited, and the mean score of the routes that each has now. The person may compare
        anyone's walks.

        Args:
            perspective_id_a: One walk.
            perspective_id_b: The other.
            dimensions: The kinds of route whose scores to compare; all by default.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_compare(perspective_id_a='p_1a2b3c', perspective_id_b='p_4d5e6f')
        """
    def perspective_list(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WalksListed:
        r"""Which walks do I have open?

        The one that moved last comes first. The person also sees those of the agents.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_list()
        """
    def perspective_close(
        self,
        perspective_id: str,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WalkClosed:
        r"""How do I discard a walk?

        Closes it for good. Its branches stay open.

        Args:
            perspective_id: The walk.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.perspective_close(perspective_id='p_1a2b3c')
        """
    def boot_memory(
        self,
        action: Literal["set", "get", "list", "delete", "status"],
        *,
        key: str | None = None,
        value: Any = None,
        tags: Iterable[str] | None = None,
        source_refs: Iterable[str] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _BootMemory:
        r"""Keep a small value by key, for every later session.

        For such things as the test command or a house rule. It holds 200 entries of up to 4,096 bytes, shared by everyone
        on the project. A finding about code belongs in `memorize`, which notices when that code changes.

        Args:
            action: `status` counts the entries without listing them.
            key: For `set`, `get` and `delete`.
            value: For `set`: any JSON but null.
            tags: For `set`, words to file it under. For `list`, only the entries with any of them.
            source_refs: For `set`, where the value comes from.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.boot_memory(action='list')
        """
    def learn(
        self,
        query: str,
        feedback: Literal["correct", "wrong", "partial"],
        node_ids: Iterable[_Reference],
        *,
        strength: float = 0.2,
        defect: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Learned:
        r"""Was this result right?

        Moves these nodes up or down in `seek` and `activate`, for this query and similar ones, and for everyone. The
        edges among the nodes gain or lose weight too. Feedback outlasts a re-index and a restart.

        Args:
            query: The query that the feedback is about or, with `defect`, the suspected bug.
            feedback: `partial` gives every node half the credit of `correct`.
            node_ids: The nodes: ids, paths, `path:line` or unique names.
            strength: How far each weight moves. Weights start at 1, and stay between 0.05 and 3.
            defect: Record a confirmed bug (`correct`) or a false alarm (`wrong`) for `trust`, and change no ranking.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.learn(query='total', feedback='correct', node_ids=['Cart.total'])
        """
    def memorize(
        self,
        node_label: str,
        claims: Iterable[dict[str, Any]],
        *,
        title: str | None = None,
        state: str = "authored",
        namespace: str = "light",
        ingest_after: bool = True,
        mode: Literal["merge", "replace"] = "merge",
        soul_source: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Memorized:
        r"""Record a finding for later sessions, tied to the code that backs it.

        It becomes a Markdown file that people can edit, and shows in seek. A claim is flagged as stale once the code that
        it cites changes.

        Args:
            node_label: The memory's name. Using one again replaces all its claims, unless state or confidence would drop.
            claims: Each has a `label` and may have `text`, `kind`, `confidence` (0 to 1, low, medium or high), `ambiguity`, `depends_on` (labels) and `evidence`. Cite a symbol or `path:line`: a bare path goes stale with any edit of the file.
            title: A heading for the claims.
            state: `verified` ranks above `authored`, and that above `outdated`, which is never recalled.
            namespace: The part of its nodes' ids after `light::`.
            ingest_after: If false, this session leaves the file out until it is ingested.
            mode: Has no effect: even `merge` keeps no earlier claim. To add one, restate the rest or use a new name.
            soul_source: The `path#section` of the hand-off document that it comes from.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.memorize(node_label='First finding', claims=[{'label': 'Entry', 'text': 'Start reading here.', 'evidence': ['Cart.total']}])
        """
    def promote(
        self,
        brain: _Reference,
        claim: str,
        reason: str,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Promoted:
        r"""Share one of a project's memories with every project.

        It is copied to the common store, the medulla. The memory must be `verified` or be the owner's, and hold no
        credential and no conflict marker. An approval lapses if the memory's file changes.

        Args:
            brain: The root of the project that holds the memory. For an agent, that is the loaded project.
            claim: The memory's slug, or its name.
            reason: Why it matters beyond this project, in one line.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.promote(brain='.', claim='first-finding', reason='It holds in every project.')
        """
    def trail_list(
        self,
        *,
        filter_agent_id: str | None = None,
        filter_status: Optional[Literal["active", "saved", "archived", "stale", "merged"]] = None,
        filter_tags: Iterable[str] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Trails:
        r"""Which investigations are saved?

        Lists everyone's trails, newest first, each checked against the code as it is now.

        Args:
            filter_agent_id: Only those that this agent saved. The person is `owner`.
            filter_status: `active` is resumed in this session, `merged` is part of a merged trail, and `archived` is carried on by a later one. `stale` lists every trail with a node that has changed or gone.
            filter_tags: Only those with any of these tags.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.trail_list()
        """
    def trail_merge(
        self,
        trail_ids: Iterable[str],
        *,
        label: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _TrailsMerged:
        r"""Combine investigations, and see where they disagree.

        Two hypotheses conflict when a node supports one and contradicts the other. Both are kept. A verdict on the board
        settles it, or that only one cites the code as it is now; confidence never does. The sources stay as they are.

        Args:
            trail_ids: From 2 to 20 trails.
            label: Of the new trail. By default, the sources' labels.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.trail_merge(trail_ids=['trail_1', 'trail_2'])
        """
    def trail_resume(
        self,
        trail_id: str,
        *,
        force: bool = False,
        max_reactivated_nodes: int = 5,
        max_resume_hints: int = 4,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _TrailResumed:
        r"""Where did this investigation stop, and what has changed since?

        Checks each of the trail's nodes against its hash, downgrades the hypotheses that rest on changed code, and primes
        your `seek` and `activate` with its nodes, in place of any `warmup`. The text reply is at most 1,500 characters.

        Args:
            trail_id: From `trail_save` or `trail_list`.
            force: Resume what is left, although more than half of its nodes are gone.
            max_reactivated_nodes: The most primed nodes to list. All are primed.
            max_resume_hints: The most hints to give.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.trail_resume(trail_id='trail_1')
        """
    def trail_save(
        self,
        label: str,
        *,
        hypotheses: Iterable[dict[str, Any]] | None = None,
        conclusions: Iterable[dict[str, Any]] | None = None,
        open_questions: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
        summary: str | None = None,
        visited_nodes: Iterable[dict[str, Any]] | None = None,
        activation_boosts: dict[str, float] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _TrailSaved:
        r"""Keep this investigation, to go on with it later.

        A label is enough: the trail takes everyone's calls in this session, the board, and the code that you read, each
        node with a hash of its source. Under the label of the trail that you resumed, it carries that trail on.

        Args:
            label: What the investigation is about.
            hypotheses: Each is {statement, confidence, supporting_nodes, contradicting_nodes}. By default, the board's.
            conclusions: Each is {statement, confidence, from_hypotheses, supporting_nodes}, and names a hypothesis by its statement or its note's id. By default, the board's findings.
            open_questions: What is left to find out, the most pressing first. By default, the board's.
            tags: Words to find it by in `trail_list`.
            summary: Where it stands. By default, its latest conclusion or else its leading hypothesis.
            visited_nodes: Each is {node_external_id, annotation, relevance}. By default, what your calls showed you.
            activation_boosts: Priming by node, from 0 to 1, in place of what would be derived for those nodes.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.trail_save(label='First look')
        """
    def mission_start(
        self,
        repo: _Reference,
        task: str,
        *,
        mode: Literal["bug_hunt", "review", "refactor", "docs_drift", "architecture", "release"] = "review",
        budget: Literal["short", "normal", "deep"] = "normal",
        risk: Literal["low", "medium", "high"] = "medium",
        parent_mission_id: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _MissionStarted:
        r"""Open a mission with a route and a budget.

        From now on your calls count as its events, without being logged by hand. The budget warns and never blocks.

        Args:
            repo: The project's folder.
            task: What the mission should find out.
            mode: The kind of work. A bug hunt needs a sweep before it closes.
            budget: 8, 16 or 32 calls.
            risk: How much a mistake would cost. It decides the route of a refactoring.
            parent_mission_id: The mission that this one follows.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.mission_start(repo='.', task='total')
        """
    def mission_event(
        self,
        mission_id: str,
        event: str | dict[str, Any],
        *,
        payload: str | dict[str, Any] | None = None,
        outcome: str | None = None,
        agent_confidence: float | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _EventLogged:
        r"""Log one action that was taken with another tool.

        It is marked as reported. Calls of this lab are observed, and need no logging.

        Args:
            mission_id: The mission.
            event: A kind, or an object that names it under `event`, `type` or `tool`. Direct evidence: file_read, grep, test_run, compiler, runtime_probe. Others: graph_query, coverage_sweep, boundary_sweep, edge_case_sweep, dissent. Any other kind counts as inferred.
            payload: Its details, such as `path` and `lines`, or `command`. For dissent: `why`, `chosen_tool` and `evidence_required`.
            outcome: What came of it.
            agent_confidence: How sure you are. It changes no verdict.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.mission_event(mission_id='msn_1_example', event='file_read', payload={'path': 'shop/cart.py'})
        """
    def mission_next(
        self,
        mission_id: str,
        *,
        last_event: str | dict[str, Any] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _NextMove:
        r"""What is the one next move?

        It steers from the graph to source, to a claim and to the close. To do otherwise, log a `dissent` event. The owner
        can look at any mission with it, open or closed, and that changes nothing.

        Args:
            mission_id: The mission.
            last_event: An event to log first, as for `mission_event`.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.mission_next(mission_id='msn_1_example')
        """
    def mission_verify(
        self,
        mission_id: str,
        claim: str,
        *,
        evidence_refs: Iterable[str] | None = None,
        confidence: float | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Verified:
        r"""Is this claim backed by direct evidence?

        It grades the evidence and cannot tell whether the claim is true. What the graph says is not enough, and one
        citation of lines that do not exist rejects the claim.

        Args:
            mission_id: The mission.
            claim: One statement.
            evidence_refs: Lines, as `file_read:shop/cart.py:42-45`; an event, as `evt_3`; or a call of yours, as `seq:17`.
            confidence: How sure you are. It changes no verdict.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.mission_verify(mission_id='msn_1_example', claim='The file was read', evidence_refs=['file_read:README.md:1'])
        """
    def mission_handoff(
        self,
        mission_id: str,
        *,
        summary: str | None = None,
        recipient_agent_id: str | None = None,
        include_events: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _HandedOff:
        r"""Package the mission so that someone else can continue.

        The mission stays open. From now on the recipient may use it too, and their calls count as its events.

        Args:
            mission_id: The mission.
            summary: Where things stand, in your words.
            recipient_agent_id: Who may continue it: an agent, or `owner`.
            include_events: Add every event to the packet.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.mission_handoff(mission_id='msn_1_example')
        """
    def mission_close(
        self,
        mission_id: str,
        *,
        summary: str | None = None,
        gaps: Iterable[str] | None = None,
        non_claims: Iterable[str] | None = None,
        write_light_memory: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Closed:
        r"""Finish a mission, and get its proof packet.

        A closed mission cannot change. It may be closed with nothing verified, and the packet then says so.

        Args:
            mission_id: The mission.
            summary: The conclusion, in your words.
            gaps: What was left unexamined.
            non_claims: What the packet should not be taken to say.
            write_light_memory: Memorize the verified claims whose code has not changed since.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.mission_close(mission_id='msn_1_example')
        """
    def delegate(
        self,
        task: str,
        *,
        scope: dict[str, Any] | None = None,
        budget: dict[str, Any] | None = None,
        subagent_hint: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Delegated:
        r"""What should another agent know before it starts this task?

        Gives Markdown to append to your brief: where to start, what depends on that, what is remembered, and the commands
        that run its tests. It abstains if it cannot place the task. When the work is back, call `debrief`.

        Args:
            task: The task. Symbols and paths that it names become anchors.
            scope: `paths` are the files and folders that may change, and `seeds` the nodes that are expected to.
            budget: `tokens` (2,000; from 200 to 8,000) limits the Markdown, and `max_nodes` (40) anchors plus dependents.
            subagent_hint: Who will get it.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.delegate(task='Make it faster', scope={'seeds': ['Cart.total']})
        """
    def debrief(
        self,
        delegation_id: str,
        outcome: Literal["success", "failure", "partial"],
        *,
        subagent_id: str | None = None,
        diff: str | None = None,
        touched_paths: Iterable[_Reference] | None = None,
        findings: Iterable[dict[str, Any]] | None = None,
        evidence: dict[str, Any] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Debriefed:
        r"""Did the delegated work stay on the map, and what was learned?

        Grades the paths that were touched, memorizes the findings, and teaches the ranking, so that the next packet for
        such a task is better. It does not judge the change itself; `review` does. Each delegation is debriefed once.

        Args:
            delegation_id: The id that `delegate` gave.
            outcome: How the work ended.
            subagent_id: Who did it. The findings are memorized under this name.
            diff: The change, as a unified diff.
            touched_paths: The files that were changed, added or deleted.
            findings: What was learned, each as a text.
            evidence: The `cmd` that checked the work, and its `exit_status`.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.debrief(delegation_id='dlg_1_example', outcome='success', touched_paths=['shop/cart.py'])
        """
    def lock_create(
        self,
        scope: Literal["node", "subgraph", "query_neighborhood", "path"],
        root_nodes: Iterable[_Reference],
        *,
        radius: int = 2,
        query: str | None = None,
        path_nodes: Iterable[_Reference] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _LockCreated:
        r"""Remember a region as it is now, to ask later what changed in it.

        A lock blocks nobody. It is yours alone, and ends with the session.

        Args:
            scope: What joins the roots: nothing (`node`), all within `radius` (`subgraph`), the best hits of `query` and the direct neighbours of both (`query_neighborhood`), or `path_nodes` (`path`).
            root_nodes: Where the region starts. A file or a type brings all that it contains.
            radius: How many uses away, in either direction.
            query: What to seek.
            path_nodes: The nodes of the path.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.lock_create(scope='subgraph', root_nodes=['Cart.total'], radius=1)
        """
    def lock_watch(
        self,
        lock_id: str,
        strategy: Literal["manual", "on_ingest", "on_learn", "periodic"],
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _LockWatched:
        r"""When should this lock count an event?

        Events wait for the next `lock_diff`, which compares the whole region whatever the strategy.

        Args:
            lock_id: The lock.
            strategy: Never (`manual`), when the graph takes in a change to its files (`on_ingest`), or when `learn` names one of its nodes (`on_learn`). `periodic` is refused: that is `daemon_start`.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.lock_watch(lock_id='lock_1', strategy='on_ingest')
        """
    def lock_rebase(
        self,
        lock_id: str,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _LockRebased:
        r"""Accept the present as a lock's baseline.

        The region is drawn again from its roots. The strategy stays, and queued events go.

        Args:
            lock_id: The lock.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.lock_rebase(lock_id='lock_1')
        """
    def lock_release(
        self,
        lock_id: str,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _LockReleased:
        r"""Drop a lock, and its queued events.



        Args:
            lock_id: The lock.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.lock_release(lock_id='lock_1')
        """
    def lock_diff(
        self,
        lock_id: str,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _LockDiffed:
        r"""What has changed in a locked region?

        It compares with the baseline, and never with the last diff. An edit to a body shows even if no edge changed;
        code that only moved down does not.

        Args:
            lock_id: The lock.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.lock_diff(lock_id='lock_1')
        """
    def daemon_start(
        self,
        *,
        watch_paths: Iterable[_Reference] | None = None,
        poll_interval_ms: int = 500,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _DaemonStarted:
        r"""Watch this project between calls, and raise an alert when a save breaks something.

        It reports new syntax errors, broken references, and memories and notes whose code changed. It is a thread of
        the lab, and stays on across restarts. Answers are fresh without it.

        Args:
            watch_paths: The folders whose changes count. By default, every root.
            poll_interval_ms: How often to ask the file watcher, or without one, to look at the disk.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.daemon_start()
        """
    def daemon_stop(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _DaemonStopped:
        r"""Turn the watch off. Its alerts stay.



        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.daemon_stop()
        """
    def daemon_status(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _DaemonStatus:
        r"""Is the watch on, and how fresh is it?



        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.daemon_status()
        """
    def daemon_tick(
        self,
        *,
        max_files: int = 32,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Ticked:
        r"""What has changed since the watch last looked, and what did it break?



        Args:
            max_files: The most files to report on. The others, and the alerts that arise in them, wait for the next tick.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.daemon_tick()
        """
    def alerts_list(
        self,
        *,
        include_acked: bool = False,
        limit: int = 50,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _AlertList:
        r"""What has the watch found that needs attention?

        While the watch is on, it first catches up with the disk. Newest first.

        Args:
            include_acked: Also list the alerts that were acknowledged, and those whose problem has gone.
            limit: The most alerts to return.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.alerts_list()
        """
    def alerts_ack(
        self,
        alert_ids: Iterable[str],
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Acknowledged:
        r"""Silence alerts. One returns only with new evidence.



        Args:
            alert_ids: Ids from `alerts_list`.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.alerts_ack(alert_ids=['alert_1'])
        """
    def external_references(
        self,
        *,
        scope: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _ExternalReferences:
        r"""What does this project point to outside its roots?

        Reads path dependencies in manifests, Markdown links and path literals in code. It tests whether each target
        exists, and never opens one.

        Args:
            scope: A path prefix to stay within.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.external_references()
        """
    def federate(
        self,
        repos: Iterable[dict[str, Any]],
        *,
        detect_cross_repo_edges: bool = True,
        incremental: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Federated:
        r"""Load several repositories as one graph.

        The project keeps its ids, and the paths of the others start with their names. The list is the whole federation,
        which is there again when the lab is reopened: a repository that it no longer names is dropped.

        Args:
            repos: Each with a `name`, a `path` and, if it is no code, the `adapter` that `ingest` would take. The project belongs to them whether it is listed or not. List it alone to drop all the others.
            detect_cross_repo_edges: Link imports to a sibling's packages, requests to its routes, and so on.
            incremental: Parse only those of the siblings' files whose content is new to the cache.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.federate(repos=[{'name': 'main', 'path': '.'}])
        """
    def federate_auto(
        self,
        *,
        scope: _Reference | None = None,
        current_repo_name: str | None = None,
        max_repos: int = 8,
        detect_cross_repo_edges: bool = True,
        execute: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Neighbours:
        r"""Which neighbouring repositories belong with this one?

        Follows paths in manifests, links and code, a workspace that lists the project, and imports of the packages that
        the folders beside it offer. Of those folders it reads only the manifests.

        Args:
            scope: A path prefix to take the evidence from.
            current_repo_name: What to call the project. By default, its folder's name.
            max_repos: The most repositories to add.
            detect_cross_repo_edges: As for `federate`.
            execute: Federate the suggested repositories, beside those that are federated already.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.federate_auto()
        """
    def document_bindings(
        self,
        *,
        path: _Reference | None = None,
        node_id: _Reference | None = None,
        top_k: int = 10,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Bindings:
        r"""Which code does this document talk about?

        The strongest evidence comes first: a path or marker, a qualified name, a cross-reference, then an identifier in a
        code span that only one symbol bears. An ordinary word binds nothing.

        Args:
            path: An ingested document, or a folder of them.
            node_id: A document's node. That of a section keeps to the section. A node of the code gives the documents that mention it.
            top_k: The most targets to return.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.document_bindings(path='.')
        """
    def document_drift(
        self,
        *,
        path: _Reference | None = None,
        node_id: _Reference | None = None,
        scope: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _DocumentDrift:
        r"""Which of a document's statements has the code left behind?

        Compares each target with its signature and source as they were when the document was ingested or last changed.

        Args:
            path: An ingested document, or a folder of them. "." means all.
            node_id: A document's node.
            scope: Keep to the findings about code under this path prefix.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.document_drift(path='.')
        """
    def document_resolve(
        self,
        *,
        path: _Reference | None = None,
        node_id: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Resolved:
        r"""Where are this document's converted artifacts?

        Writes them into the cache, from the document as it is now. `view` on the document itself shows the same text.

        Args:
            path: An ingested document, or one of its artifacts.
            node_id: A document's node, or a section's.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.document_resolve(path='README.md')
        """
    def auto_ingest_start(
        self,
        roots: Iterable[_Reference],
        *,
        formats: Iterable[Literal["light", "universal"]] | None = None,
        debounce_ms: int = 200,
        namespace: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WatchStarted:
        r"""Keep a set of document folders in step with the graph.

        New files are ingested and deleted ones dropped, also after the lab is reopened. A second start replaces the
        settings.

        Args:
            roots: The folders.
            formats: `light` takes the files with L1GHT markers, and `universal` the others. By default, both.
            debounce_ms: How long the folders must rest before a change is read.
            namespace: Goes second in the ids of the documents.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.auto_ingest_start(roots=['.'])
        """
    def auto_ingest_status(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WatchStatus:
        r"""What is the document watcher doing?

        The counts of documents, sections, claims and drift findings are of the watched folders.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.auto_ingest_status()
        """
    def auto_ingest_tick(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WatchTick:
        r"""Reconcile the watched documents now.

        Compares each file's content with the manifest, so it does not matter what the watcher has heard.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.auto_ingest_tick()
        """
    def auto_ingest_stop(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _WatchStopped:
        r"""Stop watching documents.

        They stay in the graph, and the manifest is kept.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.auto_ingest_stop()
        """
    def document_provider_health(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _ProviderHealth:
        r"""Which optional converters are usable?

        It installs nothing and uses no network.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.document_provider_health()
        """
    def soul_check(
        self,
        *,
        soul_path: _Reference | None = None,
        verify_curator_report: dict[str, Any] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _SoulChecked:
        r"""How much of the project's hand-off document is still true?

        Checks the paths, lines, symbols, tags and numbers that its claims cite. It runs no command, so a claim that needs
        one is neither fresh nor stale.

        Args:
            soul_path: The file. By default docs/PATHOS.md, or else PATHOS.md.
            verify_curator_report: Judge another agent's report instead: `curated_by`, `still_stale`, and `pruned` with a `why`, `where_it_went`, `tissue` and `proposed` for each removal.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.soul_check(soul_path='README.md')
        """
    def soul_read(
        self,
        *,
        soul_path: _Reference | None = None,
        section: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _SoulText:
        r"""Read the project's hand-off document.

        It says nothing of whether the text is still true: `soul_check` does.

        Args:
            soul_path: The file. By default docs/PATHOS.md, or else PATHOS.md.
            section: A part of a heading, in any case.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.soul_read(soul_path='README.md')
        """
    def layers(
        self,
        *,
        scope: _Reference | None = None,
        max_layers: int = 8,
        include_violations: bool = True,
        min_nodes_per_layer: int = 2,
        node_types: Iterable[str] | None = None,
        naming_strategy: Literal["auto", "path_prefix", "pagerank"] = "auto",
        exclude_tests: bool = True,
        violation_limit: int = 100,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Layers:
        r"""What layers does the code have, and which imports go against them?

        The units are the packages and files directly in a folder. Level 0 holds the entry points, each level uses those
        below it, and widely used utilities are set apart. The violations are a light set of links that breaks every cycle.
        An import inside a function or for type checkers alone counts for less than one that runs at load.

        Args:
            scope: The folder to look into. By default, the one that holds most of the source.
            max_layers: The most layers. Neighbours with the least between them are joined.
            include_violations: Whether to list the violations. They are counted in any case.
            min_nodes_per_layer: A layer with fewer files, types and functions joins a neighbour.
            node_types: Count only these kinds of node, and leave out the files that have none.
            naming_strategy: Name layers by their place (auto), their largest units (path_prefix) or their most central.
            exclude_tests: Whether to leave out test files.
            violation_limit: The most violations to list.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.layers()
        """
    def layer_inspect(
        self,
        level: int,
        *,
        scope: _Reference | None = None,
        include_edges: bool = True,
        top_k: int = 50,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _InspectedLayer:
        r"""What is in one layer, and how well does it keep to its place?

        Levels are those that `layers` gives for the same scope with its defaults. The utilities follow the last layer.

        Args:
            level: The layer's number. 0 is the top.
            scope: The folder whose layers are meant.
            include_edges: Whether to return the layer's links.
            top_k: The most units, violations and inner links to return.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.layer_inspect(level=0)
        """
    def xray_orient(
        self,
        *,
        scope: _Reference | None = None,
        manifest: dict[str, Any] | None = None,
        manifest_path: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Oriented:
        r"""How far is the code from the manifest?

        Lists the modules, what each one uses, and every file that depends on a forbidden module or a higher layer, with
        the line that does it. The rules are `manifest`, else `manifest_path`, else `xray.manifest.json` in the root.

        Args:
            scope: Judge only the files under this path prefix.
            manifest: `forbid` (pairs of from and to), `layer_order` (lowest first) and `require_exists` (parts of node ids). A module is a folder or a file.
            manifest_path: A JSON file with the same fields.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.xray_orient()
        """
    def xray_gate(
        self,
        node: _Reference,
        *,
        planned_imports: Iterable[str] | None = None,
        manifest: dict[str, Any] | None = None,
        manifest_ratified: bool = False,
        manifest_path: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Gated:
        r"""Would this edit break the manifest?

        Checks what a node depends on now, and what it would import. A violation is `blocked` under a ratified manifest,
        and `caution` under any other. The verdict is advice, and stops no write.

        Args:
            node: The file or symbol to be edited.
            planned_imports: What it would import, as paths or dotted names.
            manifest: The rules, as for `xray_orient`. Without it or `manifest_path`, `xray.manifest.json` in the root.
            manifest_ratified: Whether `manifest` is binding. A file says so itself, with `"ratified": true`.
            manifest_path: A JSON file with the rules.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.xray_gate(node='shop/cart.py')
        """
    def refactor_plan(
        self,
        *,
        scope: _Reference | None = None,
        max_communities: int = 10,
        min_community_size: int = 3,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _RefactorPlan:
        r"""What could be split out as a module, or belongs in another?

        Finds communities among each folder's functions and types, and proposes those that beat today's files. It edits
        nothing. A `transplant_preview` call is given only after that move was tried out.

        Args:
            scope: A path prefix to stay within. Tests are left alone unless it holds nothing else.
            max_communities: The most proposals to return.
            min_community_size: The fewest definitions in a group, counting those that it would join.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.refactor_plan()
        """
    def twins(
        self,
        *,
        similarity_threshold: float = 0.8,
        top_k: int = 50,
        scope: _Reference | None = None,
        node_types: Iterable[str] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Twins:
        r"""Which pieces of code are near-copies of each other?

        Compares syntax trees without their names, literals and comments, and then what they call. Product code comes
        first, and a group of many copies gives at most three pairs.

        Args:
            similarity_threshold: The least similarity. A copy in which every name was changed scores 0.85 or more.
            top_k: The most pairs to return.
            scope: A path prefix that both sides must lie in.
            node_types: The kinds to compare, such as `class` or `file`. Functions by default.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.twins()
        """
    def xray_apply(
        self,
        selector: dict[str, Any],
        transform: dict[str, Any],
        *,
        mode: Literal["dry_run", "commit"] = "dry_run",
        expect_version: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _BulkApplied:
        r"""Make one mechanical source edit across many files.

        Adds a line where it is not there yet, to every selected file or to none. It is refused if a file would stop
        parsing. The owner can take it back with `lab.undo(batch_id)`.

        Args:
            selector: The indexed files under `path_prefix` that have one of the `extensions`.
            transform: `ensure_header_tag` puts `tag` at the head of each file, below a shebang or an encoding line. `annotate_symbol` puts `annotation` above each symbol of `node_type` and its decorators. Give the whole line, with its comment marks.
            mode: A dry run writes nothing.
            expect_version: The `version` of a dry run. If a selected file has changed since, nothing is written.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.xray_apply(selector={'path_prefix': 'shop/cart.py', 'extensions': ['py']}, transform={'kind': 'ensure_header_tag', 'tag': '# SPDX-License-Identifier: MIT'})
        """
    def xray_ledger(
        self,
        *,
        limit: int = 20,
        verb: Optional[Literal["xray_paint", "xray_retag", "xray_apply"]] = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Ledger:
        r"""Which bulk writes were committed?

        Lists each commit of `xray_paint`, `xray_retag` and `xray_apply` that changed something, newest first.
        An `xray_apply` that the owner has undone is marked so.

        Args:
            limit: The most entries to return.
            verb: Only the commits of this verb.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.xray_ledger()
        """
    def xray_paint(
        self,
        *,
        scope: _Reference | None = None,
        manifest: dict[str, Any] | None = None,
        manifest_path: _Reference | None = None,
        mode: Literal["dry_run", "commit"] = "dry_run",
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Painted:
        r"""Tag every node with its proof state.

        Each gets one `xray:state:` tag, the first that fits: `erosion-candidate` (it breaks a rule), `bedrock` (a test
        reaches it in the graph, or a fresh memory cites it), `unproven` (it is used, or is an entry point), `overgrowth`.
        Tests, and files without resolved calls, get none. The tags stay as they are until the next paint.

        Args:
            scope: Paint only under this path prefix. Tests and uses count from everywhere.
            manifest: The rules, as for `xray_orient`. Without it or `manifest_path`, `xray.manifest.json` in the root.
            manifest_path: A JSON file with the rules.
            mode: A dry run writes nothing.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.xray_paint()
        """
    def xray_retag(
        self,
        selector: dict[str, Any],
        op: Literal["add", "remove", "set"],
        tags: Iterable[str],
        *,
        mode: Literal["dry_run", "commit"] = "dry_run",
        expect_version: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Retagged:
        r"""Change tags in bulk.

        Tags are kept by node id, outside the repository, and outlast edits and restarts. `activate` shows them, and
        perspective lenses and antibodies select by them.

        Args:
            selector: The nodes that have any of `filter_tags`, are of `node_type` (a name or its code) and lie under `path_prefix`. A part that is left out holds for all.
            op: `set` replaces all of a node's tags, its proof state too.
            tags: The tags. `set` with none clears them.
            mode: A dry run writes nothing.
            expect_version: The `version` of a dry run. If the selection has changed since, nothing is written.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.xray_retag(selector={'path_prefix': 'shop/cart.py'}, op='add', tags=['reviewed'])
        """
    def antibody_create(
        self,
        *,
        action: Literal["create", "disable", "enable", "delete"] = "create",
        antibody_id: str | None = None,
        name: str | None = None,
        description: str | None = None,
        severity: Literal["info", "warning", "critical"] = "warning",
        pattern: dict[str, Any] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _AntibodyChanged:
        r"""Store or manage the shape of a known bug.

        A new one is tried on the project at once. From then on `antibody_scan`, `apply_batch`'s verification and the
        daemon look for it.

        Args:
            action: What to do.
            antibody_id: The one to disable, enable or delete.
            name: What the bug is, in a few words.
            description: Why it is a bug, and how to mend it.
            severity: How bad a match is.
            pattern: Up to 12 `nodes`, each a `role` with any of `node_type`, `required_tags` and `label_contains`. Up to 20 `edges` that must exist and `negative_edges` that must not, each with `source_idx` and `target_idx` into `nodes` and a `relation`: calls, imports, references, inherits, overrides, contains or member_of.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.antibody_create(name='Acquired and never released', pattern={'nodes': [{'role': 'user', 'node_type': 'function'}, {'role': 'take', 'label_contains': 'acquire'}, {'role': 'give', 'label_contains': 'release'}], 'edges': [{'source_idx': 0, 'target_idx': 1, 'relation': 'calls'}], 'negative_edges': [{'source_idx': 0, 'target_idx': 2, 'relation': 'calls'}]})
        """
    def antibody_list(
        self,
        *,
        include_disabled: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _AntibodyList:
        r"""Which bug shapes are stored?



        Args:
            include_disabled: Also list those that are switched off.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.antibody_list()
        """
    def antibody_scan(
        self,
        *,
        scope: Literal["all", "changed"] = "all",
        antibody_ids: Iterable[str] | None = None,
        max_matches: int = 50,
        min_severity: Literal["info", "warning", "critical"] = "info",
        similarity_threshold: float = 0.7,
        match_mode: Literal["exact", "substring", "regex"] = "substring",
        max_matches_per_antibody: int = 50,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Scanned:
        r"""Does a known bug shape occur again?

        Matches each stored pattern against the graph's direct edges. The gravest come first, and of those the surest.

        Args:
            scope: `changed` keeps the matches with a node in a file that has changed since your last scan.
            antibody_ids: Only these, even if they are disabled. By default, all that are enabled.
            max_matches: The most matches to return.
            min_severity: Leave out the antibodies below this.
            similarity_threshold: Where no name holds a label, how alike one must be to stand in. 1 turns that off.
            match_mode: How `label_contains` is compared with names. Only `substring` ignores case.
            max_matches_per_antibody: The most matches to return of each.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.antibody_scan()
        """
    def epidemic(
        self,
        infected_nodes: Iterable[_Reference],
        *,
        recovered_nodes: Iterable[_Reference] | None = None,
        infection_rate: float | None = None,
        recovery_rate: float = 0,
        iterations: int = 50,
        direction: Literal["forward", "backward", "both"] = "both",
        top_k: int = 20,
        auto_calibrate: bool = True,
        scope: Literal["files", "functions", "all"] = "all",
        min_probability: float = 0.001,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Epidemic:
        r"""Given these buggy nodes, where should I look next?

        Spreads an infection along calls, imports and other uses, and between files that change together. The figure ranks
        exposure; it is not the chance of a bug.

        Args:
            infected_nodes: The nodes known to be buggy. A file or a type stands for all that it holds.
            recovered_nodes: Nodes that are fixed or checked. Nothing spreads to them or through them.
            infection_rate: The chance that a link infects in one round. By default, the weight of its edge.
            recovery_rate: The chance that a node stops infecting after each round.
            iterations: How many rounds to run.
            direction: `forward` spreads to what a node uses, and `backward` to its users.
            top_k: The most nodes to return.
            auto_calibrate: Lower the rate, most of all at hubs and into tests, so that the ranking does not saturate.
            scope: What to list. A file is as exposed as the most exposed node in it.
            min_probability: The least exposure to list.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.epidemic(infected_nodes=['Cart.total'])
        """
    def flow_simulate(
        self,
        *,
        entry_nodes: Iterable[_Reference] | None = None,
        num_particles: int = 2,
        lock_patterns: Iterable[str] | None = None,
        read_only_patterns: Iterable[str] | None = None,
        max_depth: int = 15,
        turbulence_threshold: float = 0.5,
        include_paths: bool = True,
        max_total_steps: int = 50000,
        scope_filter: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _FlowSimulation:
        r"""Where could concurrent paths collide on shared state?

        In Python, JavaScript and TypeScript it finds the globals and fields that two runs reach, one of them writing,
        with no lock in common. In async code only a read and a write with an await between them count. In other
        languages it only lists what the given entries both reach. A point is a lead, and none is no proof of safety.

        Args:
            entry_nodes: The functions that run concurrently. By default, the targets of threads, pools and tasks, and handlers, outside tests.
            num_particles: How many runs of each entry overlap. With 1, an entry does not collide with itself.
            lock_patterns: Regular expressions for your own locks: context managers, decorators or wrappers.
            read_only_patterns: Regular expressions for functions and methods that count as changing nothing.
            max_depth: The most calls to go down.
            turbulence_threshold: Leave out points with a lower score.
            include_paths: Whether to give the way from each entry to the access.
            max_total_steps: The most calls and accesses to look at.
            scope_filter: Look for entries only in files whose path holds this text, tests included.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.flow_simulate()
        """
    def runtime_overlay(
        self,
        spans: Iterable[dict[str, Any]],
        *,
        service_name: str = "",
        mapping_strategy: Literal["label_match", "code_attribute", "exact_id"] = "label_match",
        boost_strength: float = 0.15,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Overlaid:
        r"""Which code is hot, slow or failing when it runs?

        Ties spans to nodes. Their heat lifts `seek` and `activate` until the session ends or their code changes, and each
        batch cools the earlier ones. A span that fits several nodes heats none. Spans add no edges.

        Args:
            spans: Up to 50,000 of {name, duration_us, count, is_error, attributes, parent}, or an OTLP JSON export: as data, as text, or from Python as a `Path`.
            service_name: The service that they come from. Spans that name another are left out.
            mapping_strategy: Match `name` with symbol names (`label_match`), use the `code.*` attributes (`code_attribute`), or take `name` as a node id (`exact_id`).
            boost_strength: How much the hottest code gains in rankings. 0 leaves them alone.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.runtime_overlay(spans=[{'name': 'Cart.total', 'duration_us': 5200, 'count': 40}])
        """
    def taint_trace(
        self,
        entry_nodes: Iterable[_Reference],
        *,
        taint_type: Literal["user_input", "sensitive_data", "custom"] = "user_input",
        boundary_patterns: Iterable[str] | None = None,
        max_depth: int = 15,
        min_probability: float = 0.01,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _TaintTrace:
        r"""Can data from here reach a dangerous use unchecked?

        In Python, JavaScript and TypeScript it follows the entries' parameters through assignments, arguments and
        returns, and gives each path with its source lines. In other languages it only says which sinks calls reach.
        A leak is a lead, and none is no proof of safety.

        Args:
            entry_nodes: The functions whose parameters are tainted. A class or file stands for its functions.
            taint_type: `user_input` looks for shell, SQL, evaluation, deserialisation and file paths; `sensitive_data` for logs, responses and the network; `custom` for all of them.
            boundary_patterns: Parts of the names of your own sanitisers. `custom` needs at least one.
            max_depth: The most calls to go down.
            min_probability: Leave out paths whose calls are resolved with less confidence.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.taint_trace(entry_nodes=['checkout'])
        """
    def system_blocks_snapshot(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _MapSnapshot:
        r"""Which blocks does the system's map have?

        Gives the `store_version` that a write must quote. `store` holds every block in full.

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.system_blocks_snapshot()
        """
    def skeleton_candidate(
        self,
        *,
        expected_store_version: int | None = None,
        review_limit: int = 16,
        naming: Literal["auto", "heuristic"] = "auto",
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Proposed:
        r"""Propose a map of blocks from the code.

        Files are grouped by folder and by dependency into at most two dozen blocks, whose names are provisional. It
        replaces a candidate map. Once a block is ratified, the proposal is only filed beside the map.

        Args:
            expected_store_version: The version that you read. Leave it out only while there is no map.
            review_limit: How many blocks the text lists, largest code first. The seed holds them all.
            naming: `auto` keeps the names that were given to earlier blocks of the same id. `heuristic` generates all.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.skeleton_candidate()
        """
    def system_blocks_seed_import(
        self,
        *,
        seed_json: str | None = None,
        seed_path: _Reference | None = None,
        force: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Imported:
        r"""Load a map of blocks that somebody wrote.

        The store starts again at version 1. An agent's seed arrives as a candidate, whatever it says.

        Args:
            seed_json: The seed, as JSON text. Its paths and globs start at the repository's root.
            seed_path: A file that holds the seed.
            force: Discard the map that is there, with its receipts.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.system_blocks_seed_import(seed_json='{"schema": "m1nd-system-block-seed-v0", "repo": {"repo_id": "mine"}, "skeleton": {"skeleton_id": "main"}, "blocks": [{"block_id": "tests", "name": "Tests", "membership": [{"path": "tests/**", "role": "test"}]}]}')
        """
    def candidate_edit(
        self,
        expected_store_version: int,
        ops: Iterable[dict[str, Any]],
        *,
        by: Optional[Literal["owner", "runner"]] = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Reshaped:
        r"""Rename, merge or split the blocks of a candidate map.

        The ops run in order, and all or none is applied. A `path` may be a file, a folder or a glob.

        Args:
            expected_store_version: The version that you read.
            ops: Objects keyed by `op`. rename {block_id, name, purpose}; merge {into, block_ids}; split {block_id, by: {paths: lists of globs that share no file and leave none out}}; move_member {path, from, to}; resolve_seam {path, resolution: "both" or "primary:<block_id>"}; assign_unmapped {path, block_id}.
            by: Who is recorded as having named a block. An agent is always `runner`.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.candidate_edit(expected_store_version=1, ops=[{'op': 'rename', 'block_id': 'tests', 'name': 'Test suite'}])
        """
    def candidate_lease(
        self,
        action: Literal["acquire", "refresh", "release"],
        *,
        ttl_secs: int | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Leased:
        r"""Tell others that you are curating the map of blocks.

        It is advice only: no edit waits for it, and the map's version stays. The owner can release anyone's lease.

        Args:
            action: Take the lease, extend yours, or give it up.
            ttl_secs: How long it lasts from now. By default 900.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.candidate_lease(action='acquire')
        """
    def system_blocks_ratify(
        self,
        expected_store_version: int,
        ratifier: str,
        *,
        block_ids: Iterable[str] | None = None,
        ratified_via: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Ratified:
        r"""Approve the map of blocks, as the owner.

        No grant covers it. A ratified block can no longer be edited, and the map is ratified once all live blocks are.

        Args:
            expected_store_version: The version that you read.
            ratifier: The name to record.
            block_ids: The blocks to ratify. By default all that are not archived.
            ratified_via: Where it was decided. It is recorded, and confers no authority.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.system_blocks_ratify(expected_store_version=2, ratifier='owner', block_ids=['tests'])
        """
    def system_blocks_archive(
        self,
        expected_store_version: int,
        block_ids: Iterable[str],
        mode: Literal["archive", "restore"],
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Archived:
        r"""Retire blocks, or bring them back.

        An archived block holds no files and keeps its receipts. It is restored to the state that it had.

        Args:
            expected_store_version: The version that you read.
            block_ids: The blocks.
            mode: Which way.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.system_blocks_archive(expected_store_version=1, block_ids=['tests'], mode='archive')
        """
    def system_blocks_delete(
        self,
        expected_store_version: int,
        block_id: str,
        *,
        force: bool = False,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Deleted:
        r"""Remove a block and its receipts from the map for good.

        No grant covers it. The block's files are not touched.

        Args:
            expected_store_version: The version that you read.
            block_id: The block.
            force: Must be true.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.system_blocks_delete(expected_store_version=1, block_id='tests', force=True)
        """
    def system_blocks_reconcile(
        self,
        expected_store_version: int,
        *,
        file_list: Iterable[_Reference] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Reconciled:
        r"""Does the map of blocks still match the files?

        The first run notes each block's files. After that, a block that gains or loses a file gets a new
        `boundary_version`, and its receipts go stale. A ratified block is `drifted` while a required member is missing.

        Args:
            expected_store_version: The version that you read.
            file_list: All of the repository's files, from its root. By default those on disk that are not ignored.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.system_blocks_reconcile(expected_store_version=1)
        """
    def receipt_import(
        self,
        expected_store_version: int,
        block_id: str,
        receipt: dict[str, Any],
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _ReceiptImported:
        r"""Attach evidence to a block.

        The receipt is tied to the content that the block's files have now. Its evidence is kept as given, and not run.

        Args:
            expected_store_version: The version that you read.
            block_id: The block.
            receipt: Its `type`, `emitter`, `scope` (as `receipt_recompute` gives it), `evidence` and `validity`. The evidence of a `test` also needs `command`, `cwd`, `exit_status`, `started_at` and `ended_at` (ISO 8601). Of `validity`, `expires_on` is checked, and `stales_on` is only kept.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.receipt_import(expected_store_version=1, block_id='tests', receipt={'type': 'review', 'emitter': {'kind': 'ci', 'id': 'review-job'}, 'scope': {'block_id': 'tests', 'boundary_version': 1, 'contract_version': 1}, 'evidence': {'artifact_hash': 'sha256:5e1f', 'evidence_refs': ['reviews/12.md']}})
        """
    def receipt_recompute(
        self,
        *,
        block_id: str | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Recomputed:
        r"""Which of the blocks' receipts still hold?

        A receipt goes stale when it expires, when its block gets a new version, and when any of the block's files is
        added, removed or edited. A failed run proves nothing. No receipt is deleted.

        Args:
            block_id: One block. By default all that are not archived.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.receipt_recompute()
        """
    def journal(
        self,
        *,
        since: int | None = None,
        author: str | None = None,
        limit: int = 50,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Events:
        r"""What has happened in this investigation?

        Lists calls and decisions, oldest first. The journal survives restarts.

        Args:
            since: Give the events after this sequence number. Without it, the latest ones.
            author: Only this author's events. The person is `owner`.
            limit: The most events to return.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.journal(limit=20)
        """
    def attention(
        self,
        *,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Attending:
        r"""What is the person looking at?

        Gives the nodes and lines selected in any widget, your unread notes, and the person's walk and last results. Use it
        when they say "this".

        Args:
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.attention()
        """
    def show(
        self,
        message: str,
        *,
        node_ids: Iterable[_Reference] | None = None,
        seq: int | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Shown:
        r"""Put this in front of the person.

        It appears in the console with its full view, and leaves the person's own selection alone.

        Args:
            message: What they should notice.
            node_ids: The nodes to show. Give these or `seq`.
            seq: The sequence number of an earlier call, to show its result.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.show(message='Look at this.', node_ids=['Cart.total'])
        """
    def request_status(
        self,
        request_id: str,
        *,
        wait_seconds: float = 0,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _RequestStatus:
        r"""What became of a call that needed approval?

        Once the owner has approved, this holds the call's own result. A request expires after an hour, and goes stale
        if a file that it touches changes first. `undone` says that the owner has since taken its edit back.

        Args:
            request_id: The id from the refusal.
            wait_seconds: How long to wait for a decision.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.request_status(request_id='req_0123456789abcdef')
        """
    def note(
        self,
        text: str | None = None,
        *,
        kind: Literal["finding", "hypothesis", "question", "dead_end"] = "finding",
        node_ids: Iterable[_Reference] | None = None,
        to: str | None = None,
        note_id: str | None = None,
        state: Optional[Literal["open", "confirmed", "refuted", "answered"]] = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _Noted:
        r"""Add to the shared board, or change an entry's state.

        With no arguments it lists the board. An entry shows as stale once the code of its nodes changes.

        Args:
            text: The entry. With `note_id`, a remark on that entry.
            kind: What a new entry is.
            node_ids: The code that it is about. With `note_id`, these replace its nodes, as they are now.
            to: Who should read it: an agent, or `owner`. What the owner addresses to nobody goes to every agent.
            note_id: The entry to change.
            state: Its state from now on.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.note()
        """
    def rename(
        self,
        node_id: _Reference,
        new_name: str,
        *,
        include_possible: Iterable[str] | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _RenamePreviewed:
        r"""Rename a symbol wherever it is certainly used.

        It writes nothing: `edit_commit` takes the preview's id. Overrides, overloads, imports and re-exports change with
        it, and the graph must keep its edges. Other places with the old name are listed as possible sites.

        Args:
            node_id: A function, method or type.
            new_name: Its new name, without its owner's.
            include_possible: Ids of possible sites to rewrite too. An empty list says that none should be.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.rename(node_id='Cart.total', new_name='better_name')
        """
    def short_audit(
        self,
        query: str,
        *,
        scope: _Reference | None = None,
        agent_id: str | None = None,
        reply: Literal["text", "json"] = "text",
        max_output_chars: int | None = None,
        cursor: str | None = None,
    ) -> _ShortAudit:
        r"""Can I trust the graph, and where do I start reading?

        One short answer for a small task: the verdict of `trust_selftest`, and up to four of the best hits of `seek`.

        Args:
            query: The task or question, in a few words.
            scope: The folder or file to stay within.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.short_audit(query='total')
        """
