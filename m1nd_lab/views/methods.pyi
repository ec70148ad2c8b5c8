# Generated from the verb declarations by `make generate`.
# mypy: disable-error-code="misc"
# ruff: noqa
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, Optional
from m1nd_lab.store.record import Record
from m1nd_lab.views.result import Result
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
from m1nd_lab.verbs.editing.surgical_context import SurgicalContext
from m1nd_lab.verbs.editing.surgical_context_v2 import ConnectedContext
from m1nd_lab.verbs.history.differential import Differential
from m1nd_lab.verbs.history.diverge import Divergence
from m1nd_lab.verbs.history.drift import Drift
from m1nd_lab.verbs.history.ghost_edges import GhostEdges
from m1nd_lab.verbs.history.timeline import Timeline
from m1nd_lab.verbs.history.tremor import Tremors
from m1nd_lab.verbs.history.trust import Trusted
from m1nd_lab.verbs.memory.learn import Learned
from m1nd_lab.verbs.reading.diagram import Drawn
from m1nd_lab.verbs.reading.glob import Files
from m1nd_lab.verbs.reading.metrics import Metrics
from m1nd_lab.verbs.reading.panoramic import Panorama
from m1nd_lab.verbs.reading.search import Matches
from m1nd_lab.verbs.reading.type_trace import TypeTraced
from m1nd_lab.verbs.reading.view import FileView
from m1nd_lab.verbs.reading.view import FileViews
from m1nd_lab.verbs.retrieval.activate import Neighbourhood
from m1nd_lab.verbs.retrieval.missing import Missing
from m1nd_lab.verbs.retrieval.resonate import Resonance
from m1nd_lab.verbs.retrieval.seek import Sought
from m1nd_lab.verbs.retrieval.warmup import WarmedUp
from m1nd_lab.verbs.retrieval.why import Why
from m1nd_lab.verbs.session.cross_verify import CrossVerified
from m1nd_lab.verbs.session.health import Health
from m1nd_lab.verbs.session.help import Help
from m1nd_lab.verbs.session.ingested import Ingested
from m1nd_lab.verbs.session.persist import Persisted
from m1nd_lab.verbs.session.session_handshake import Handshake
from m1nd_lab.verbs.session.trust_selftest import SelfTested
from m1nd_lab.verbs.together.attention import Attending
from m1nd_lab.verbs.together.journal import Events
from m1nd_lab.verbs.together.request_status import RequestStatus
from m1nd_lab.verbs.together.short_audit import ShortAudit
from m1nd_lab.verbs.together.show import Shown

_Reference = str | PathLike[str] | Record | Mapping[str, Any]

class _Ingested(Result, Ingested): ...
class _Health(Result, Health): ...
class _CrossVerified(Result, CrossVerified): ...
class _Help(Result, Help): ...
class _Persisted(Result, Persisted): ...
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
class _Missing(Result, Missing): ...
class _Resonance(Result, Resonance): ...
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
class _SurgicalContext(Result, SurgicalContext): ...
class _ConnectedContext(Result, ConnectedContext): ...
class _Learned(Result, Learned): ...
class _Events(Result, Events): ...
class _Attending(Result, Attending): ...
class _Shown(Result, Shown): ...
class _RequestStatus(Result, RequestStatus): ...
class _ShortAudit(Result, ShortAudit): ...

class VerbMethods:
    def call(self, verb: str, arguments: Mapping[str, Any] | None = None) -> Result: ...
    def ingest(
        self,
        path: _Reference,
        *,
        adapter: Literal["code", "json"] = "code",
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
        r"""Build or refresh the graph from a folder, or add a graph from a JSON file.

        Loaded roots follow the disk by themselves, so this is for a further root, dotfiles or a JSON graph. The paths of a
        further root start with its folder's name. A folder inside a loaded root means that root.

        Args:
            path: The folder, or the JSON file.
            adapter: `json` reads one object with `nodes` (id, label, type, tags) and `edges` (source, target, relation, weight).
            mode: `replace` reads the root with these options, `merge` adds them to its earlier ones, and `refresh` keeps those and refuses a new root. For a JSON graph, `merge` keeps what the file no longer states.
            incremental: Parse only files whose content is new to the cache.
            namespace: Goes before each id of a JSON graph, as `namespace::id`. It has no effect on code.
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
        r"""Does the graph still match the disk?

        Hashes every file and compares it with the graph as the last call left it, without refreshing that. There are no
        stored claims yet, so `evidence_freshness` checks nothing and its fields are null.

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

        With no arguments it lists every verb.

        Args:
            tool_name: A verb to explain.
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
        r"""Save the graph to a file, or restore it.

        A snapshot holds names, signatures and docstrings, and opens in every later release. A loaded one pins the graph
        until the next ingest.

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

        It reads no file and repairs nothing. To compare the graph with the disk as well, use trust_selftest.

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
            file_path: A path. A node's id or name, or `path:line`, shows that part of its file.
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
        kind: Literal["graph"] = "graph",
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
        r"""Draw a slice of the graph.

        Goes breadth-first from the centre and keeps the strongest edges. An arrow points from a node to what it uses.

        Args:
            center: A node, or a description of one. Without it, the most central nodes are drawn.
            scope: A path prefix to stay within.
            kind: The kind of diagram.
            format: The language of the diagram's source.
            max_nodes: The most nodes to draw.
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
        Tests, examples, built copies and further hits in one file rank lower. `learn` and `warmup` shift the ranking.

        Args:
            query: A name, a phrase or a whole question.
            top_k: The most results to return.
            scope: A path prefix to stay within.
            node_types: The kinds to return: file, function, class, struct, enum, interface, type (an alias), module, or a JSON graph's own.
            min_score: The lowest score to return.
            graph_rerank: Let centrality reorder hits of similar relevance.
            token_budget: Keep the best results whose data fit, at four characters a token.
            conformance_aware: Break ties by architecture state; it has no effect while nodes have none.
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
        test double is a last resort.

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
        Feedback from `learn` and priming from `warmup` count, and each shows as a part of the score.

        Args:
            query: The topic: a name, a phrase or a question.
            top_k: The most nodes to return.
            dimensions: The evidence to use, all by default: every edge (`structural`), the text (`semantic`), git history (`temporal`), and chains of calls (`causal`).
            xlr: Discount hubs, which nearly any query would reach.
            include_ghost_edges: List the files that change with the seeds' files, and have no edge to them.
            include_structural_holes: List what a result's peers have and it lacks, as `missing` does.
            agent_id: A name to sign the call with. It confers no authority.
            reply: Over MCP: compact text, or the result's data as structured content.
            max_output_chars: The reply's budget, 400 to 100,000. Over MCP, 8,000 by default.
            cursor: Continues a cut reply from the stored result, without running the verb again.

        Example:
            >>> lab.activate(query='total')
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
        contents. Possible callers share only the name, so read them. No dependents never means safe. It keeps 5,000
        direct and 500 further nodes on each side, and gives the true totals.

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

        Gives the changed symbols, the references that they broke, their callers and tests, and the files and documents
        that may need to follow. It runs and writes nothing, and does not check types.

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

        Maps a traceback from any machine to today's functions, even if they have moved in their file. The innermost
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
        rename a file that is still in use is critical. It judges whole files, so a gap may need no edit.

        Args:
            actions: Each has `action_type` (modify, create, delete, rename or test) and `file_path`, and may have `description` and `depends_on`, the paths of actions that come first. A bare path means modify.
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
        speed up come first, then those that slow down. Bulk commits do not count.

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

        Gives the nodes and lines selected in any widget, and the person's last results. Use it when they say "this".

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
        if a file that it touches changes first.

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
