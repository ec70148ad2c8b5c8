import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from m1nd_lab.investigation.memories import Memories
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Cell, Facts, Status, Table, Tone
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import public_verbs, verb
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.wording import counted, spaced

TrustMode = Literal[
    "full_trust", "needs_ingest", "orientation_only", "degraded_host_tool_surface", "wrong_workspace_binding"
]
ToolName = Annotated[str, Field(max_length=200)]
ToolNames = Annotated[list[ToolName], Field(max_length=2000), ONE_OR_MORE]
ToolCount = Annotated[int, Field(ge=0)]

_FRESHNESS = {"watcher": "watched for changes", "sweep": "checked before each call", "pinned": "pinned"}
_SURFACE_TONES: dict[str, Tone] = {"complete": "good", "degraded": "warn", "unreported": "plain"}


class ToolSurface(Record, frozen=True):
    """`missing_tools` is null unless the caller named what its client has or lacks."""

    status: Literal["complete", "degraded", "unreported"]
    core_tools: list[str]
    observed_tool_count: int | None
    missing_tools: list[str] | None

    def offers(self, *tools: str) -> bool:
        return not set(tools) & set(self.missing_tools or ())

    def described(self) -> str:
        if self.missing_tools:
            return f"the client lacks {', '.join(self.missing_tools)}"
        if self.status == "degraded":
            return f"the client shows {self.observed_tool_count} of {len(self.core_tools)} core tools"
        return "the client has the core tools" if self.status == "complete" else "the client's tools were not given"


class GraphState(Record, frozen=True):
    roots: list[str]
    file_count: int
    node_count: int
    edge_count: int
    graph_generation: int
    freshness: str
    restored_from: str | None


class BindingFingerprint(Record, frozen=True):
    """Two replies with another process id or runtime root come from two different labs."""

    process_id: int
    runtime_root: str
    graph_generation: int
    node_count: int


class AgentMemory(Record, frozen=True):
    """The live memories. `unreadable` gives the reason for each file that is left out for that."""

    folder: str
    auto_load: bool
    file_count: int
    claim_count: int
    shared_file_count: int
    unreadable: dict[str, str]

    def described(self) -> str:
        claims = f"{counted(self.claim_count, 'claim')} in {counted(self.file_count, 'file')}"
        shared = f", {self.shared_file_count:,} of them shared" * bool(self.shared_file_count)
        return (claims + shared if self.file_count else "none") + "; loading is off" * (not self.auto_load)


class Handshake(Answer, frozen=True, kw_only=True):
    schema: str = "m1nd-session-handshake-v0"
    trust_mode: TrustMode
    can_ingest: bool
    can_retrieve: bool
    can_recover: bool
    next_action: str
    requested_scope: str | None
    tool_surface: ToolSurface
    graph_state: GraphState
    binding_fingerprint: BindingFingerprint
    agent_memory: AgentMemory | None = None

    def blocks(self) -> list[Block]:
        graph, abilities = self.graph_state, (self.can_ingest, self.can_retrieve, self.can_recover)
        able = [name for name, can in zip(("ingest", "retrieve", "recover"), abilities, strict=True) if can]
        facts = {
            "trust": self.trust_mode,
            "roots": ", ".join(graph.roots) or "none",
            "graph": f"{counted(graph.node_count, 'node')}, generation {graph.graph_generation}",
            "freshness": graph.freshness,
            "memory": self.agent_memory.described() if self.agent_memory else None,
            "tools": self.tool_surface.status,
            "can": ", ".join(able) or "nothing",
            "process": str(self.binding_fingerprint.process_id),
            "to do": None if self.trust_mode == "full_trust" else self.next_action,
        }
        return [Facts(facts, in_views=False), Table(("part", "state", "detail"), self._parts(able), in_text=False)]

    def _parts(self, able: list[str]) -> list[tuple[str, Cell, str]]:
        graph, tools, mode, memory = self.graph_state, self.tool_surface, self.trust_mode, self.agent_memory
        trust = Status("full", "good") if mode == "full_trust" else Status(spaced(mode), "bad")
        can = f"this connection can {', '.join(able)}" if able else "this connection can do nothing yet"
        bound = Status("bound", "good") if graph.roots else Status("none")
        loaded = Status("loaded", "good") if graph.node_count else Status("empty", "warn")
        client = Status(tools.status, _SURFACE_TONES[tools.status])
        return [
            ("trust", trust, can if mode == "full_trust" else f"{can}. {self.next_action}."),
            (
                "project",
                Status("another", "bad") if mode == "wrong_workspace_binding" else bound,
                f"{', '.join(graph.roots) or 'no folder'}, in process {self.binding_fingerprint.process_id}",
            ),
            ("graph", loaded, f"{counted(graph.file_count, 'file')}, {_FRESHNESS[graph.freshness]}"),
            ("tools", client, tools.described()),
            *([("memory", Status("stored" if memory.file_count else "empty"), memory.described())] if memory else []),
        ]


@verb(
    example={"scope": "{root}"},
    stages=("orient", "operate"),
    cues="handshake bound binding connection workspace right wrong",
    needs_graph=False,
    refreshes=False,
)
def session_handshake(
    context: Context,
    *,
    scope: PathRef | None = None,
    observed_tool_count: ToolCount | None = None,
    available_tools: ToolNames | None = None,
    missing_tools: ToolNames | None = None,
) -> Handshake:
    """Is this connection bound to the project I mean?

    It reads no source file and repairs nothing. To compare the graph with the disk as well, use trust_selftest.

    Args:
        scope: The folder or file that you mean to work on, best as an absolute path.
        observed_tool_count: How many of this server's tools your client shows.
        available_tools: The names of those tools, with or without the client's prefix.
        missing_tools: Tools that you expected and do not see.
    """
    engine, snapshot, roots = context.engine, context.snapshot, context.roots
    surface = _surface(observed_tool_count, available_tools, missing_tools)
    folders = [str(root.path) for root in roots.loaded]
    meant = roots.resolve(scope.strip()) if scope and scope.strip() else None
    place, loaded = meant and roots.find(meant), ", ".join([*folders, *filter(os.path.isabs, snapshot.stated)])
    mode: TrustMode
    gaps = []
    if meant and not place and (folders or snapshot.files) and str(meant) not in snapshot.stated:
        mode, summary = "wrong_workspace_binding", f"{meant} is outside what this lab holds: {loaded or 'a snapshot'}."
        step, action = _loading(meant), "Load that project, or attach to its own lab"
    elif not snapshot.files:
        empty = needs_ingest(context.index)
        mode, summary = "needs_ingest" if surface.offers("ingest") else "orientation_only", empty.reason
        step, action = _loading(meant) if meant and not place else empty.next_call or call("help"), "Load a project"
        if mode == "orientation_only":
            summary += " The client lacks ingest."
            step, action = call("help"), "Have the owner load a project"
    elif _is_adrift(context):
        mode, summary = "orientation_only", "The graph is a loaded snapshot, and no loaded root holds any of its files."
        step = _loading(engine.project) if engine.project else call("help", tool_name="ingest")
        action = "Load a project from the disk"
    elif surface.status == "degraded":
        mode, summary = "degraded_host_tool_surface", f"The graph is loaded, but {surface.described()}."
        step, action = call("help"), "Reconnect the client, or send the missing verbs through call"
    else:
        mode, summary = "full_trust", f"Bound to {loaded or 'a snapshot'}, with {counted(len(snapshot.nodes), 'node')}."
        step, action = call("help"), "See what you can ask"
    if place and snapshot.files and not any(snapshot.paths_under(place.path and f"{place.path}/")):
        gaps.append(f"{meant} lies inside a root, but the graph holds no file there.")
    if context.index.restored_from and context.index.closed:
        gaps.append(f"No loaded root offers {len(context.index.closed):,} of the snapshot's files.")
    if not meant and snapshot.files:
        gaps.append("No scope was given, so check that these roots are the project that you mean.")
    memory = _memory(engine.memories)
    gaps += [f"The memory {name} cannot be read: {why}." for name, why in list(memory.unreadable.items())[:5]]
    hint = action if step["tool"] == "ingest" else "See what you can ask"
    sizes = len(snapshot.files), len(snapshot.nodes), len(snapshot.edges.source)
    return Handshake(
        summary=summary,
        trust_mode=mode,
        can_ingest=surface.offers("ingest"),
        can_retrieve=mode in ("full_trust", "degraded_host_tool_surface") and surface.offers("seek"),
        can_recover=surface.offers("ingest") or surface.offers("call"),
        next_action=action,
        requested_scope=str(meant) if meant else None,
        tool_surface=surface,
        graph_state=GraphState(
            folders, *sizes, snapshot.generation, engine.indexer.freshness, context.index.restored_from
        ),
        binding_fingerprint=BindingFingerprint(os.getpid(), str(engine.folder), snapshot.generation, sizes[1]),
        agent_memory=memory,
        what_is_missing=gaps,
    ).then(as_offered(step, surface), hint, None if mode == "full_trust" else "blocked")


def _memory(memories: Memories) -> AgentMemory:
    live = memories.live()
    claims, shared = sum(len(one.file.light.claims) for one in live), sum(one.tier == "medulla" for one in live)
    unreadable = memories.own.unreadable | memories.medulla.unreadable
    return AgentMemory(str(memories.own.path), memories.auto_loads, len(live), claims, shared, unreadable)


def _is_adrift(context: Context) -> bool:
    index = context.index
    offered = (path for path in index.snapshot.files if path not in index.closed)
    return bool(index.restored_from) and not any(os.path.exists(index.roots.absolute(path)) for path in offered)


def as_offered(step: Call, surface: ToolSurface) -> Call:
    """A call in the form that the client can send."""
    if surface.offers(step["tool"]) or not surface.offers("call"):
        return step
    return call("call", verb=step["tool"], arguments=step["arguments"])


def _surface(count: int | None, available: list[str] | None, missing: list[str] | None) -> ToolSurface:
    core = [*(known.name for known in public_verbs() if known.is_core), "call"]
    has, lacks = (_verbs_among(names or []) for names in (available, missing))
    # Some clients send an empty list for "not given", which shows if they also count or miss some tools.
    is_listed = bool(available) or (available is not None and not count and not missing)
    lacking = [name for name in core if name in lacks or (is_listed and name not in has)]
    if lacking or (not available and count is not None and count < len(core)):
        return ToolSurface("degraded", core, count, lacking or None)
    is_reported = bool(available or missing) or count is not None
    return ToolSurface("complete" if is_reported else "unreported", core, count, [] if available or missing else None)


def _verbs_among(names: list[str]) -> set[str]:
    """Clients put the server's name before a tool's, as in `mcp__m1nd-lab__seek` or `m1nd_seek`."""
    longest_first = sorted((*(known.name for known in public_verbs()), "call"), key=len, reverse=True)
    ending = re.compile(rf"(?:^|[^a-zA-Z0-9])({'|'.join(longest_first)})$")
    return {match[1] for name in names if (match := ending.search(name.strip()))}


def _loading(meant: Path) -> Call:
    if os.path.isdir(meant):
        return call("ingest", path=str(meant))
    if os.path.isfile(meant):
        checkout = next((parent for parent in meant.parents if os.path.exists(parent / ".git")), meant.parent)
        return call("ingest", path=str(checkout))
    return call("help", tool_name="ingest")
