# Generated from the verb declarations by `make generate`.
# mypy: disable-error-code="misc"
# ruff: noqa
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, Optional
from m1nd_lab.store.record import Record
from m1nd_lab.views.result import Result
from m1nd_lab.verbs.change.impact import Impact
from m1nd_lab.verbs.reading.diagram import Drawn
from m1nd_lab.verbs.reading.glob import Files
from m1nd_lab.verbs.reading.metrics import Metrics
from m1nd_lab.verbs.reading.search import Matches
from m1nd_lab.verbs.reading.type_trace import TypeTraced
from m1nd_lab.verbs.reading.view import FileView
from m1nd_lab.verbs.reading.view import FileViews
from m1nd_lab.verbs.retrieval.seek import Sought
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
class _TypeTraced(Result, TypeTraced): ...
class _Sought(Result, Sought): ...
class _Why(Result, Why): ...
class _Impact(Result, Impact): ...
class _Events(Result, Events): ...
class _Attending(Result, Attending): ...
class _Shown(Result, Shown): ...
class _RequestStatus(Result, RequestStatus): ...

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
        Tests, examples, built copies and further hits in one file rank lower.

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
