"""Renaming a symbol, as a preview."""

import re
from collections import Counter
from typing import Annotated, ClassVar

from msgspec.structs import asdict, replace
from pydantic import Field

from m1nd_lab.editing.plans import FileDiff, diff_of
from m1nd_lab.editing.previews import PREVIEW_SECONDS
from m1nd_lab.editing.renaming.hazards import Unrenamable
from m1nd_lab.editing.renaming.planning import Renaming, UnknownSites, plan_renaming
from m1nd_lab.editing.renaming.possible import CODE_KINDS, PossibleSite
from m1nd_lab.editing.renaming.rechecking import Grounds, grounds_of
from m1nd_lab.editing.unsearched import unsearched
from m1nd_lab.graph.model import Trait
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.name_rules import NAME_RULES
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import is_notebook
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Listing, Picture, Prose, Row
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.places import view_around
from m1nd_lab.wording import counted, quoted

SiteIds = Annotated[list[Annotated[str, Field(max_length=40)]], Field(max_length=5000)]

_MOST_SITES = 2000
_MOST_ROWS = 50
_MOST_SUGGESTED = 40


class RenamedDefinition(Record, frozen=True):
    node_id: str
    name: str
    file_path: str
    line: int


class EdgeChange(Record, frozen=True):
    """An edge that the graph would lose or gain, although a rename should change none."""

    file_path: str
    line: int
    relation: str
    target: str
    is_lost: bool


class RenamePreviewed(Answer, frozen=True, kw_only=True):
    """`possible_counts` has the true number of possible sites of each kind. `moved_files` maps old paths to new."""

    paged: ClassVar = {"possible_sites": 4, "files": 1}

    preview_id: str
    ttl_ms: int
    old_name: str
    new_name: str
    sites_rewritten: int
    definitions: list[RenamedDefinition]
    edge_changes: list[EdgeChange]
    possible_sites: list[PossibleSite]
    possible_counts: dict[str, int]
    moved_files: dict[str, str]
    files: list[FileDiff]

    def blocks(self) -> list[Block]:
        def sites(title: str, *, in_code: bool) -> Listing:
            total = sum(count for kind, count in self.possible_counts.items() if (kind in CODE_KINDS) == in_code)
            rows = [_row_of(site) for site in self.possible_sites if (site.kind in CODE_KINDS) == in_code]
            return Listing(rows, f"{title} ({total:,})", folded=not in_code and total > 8)

        changes = [
            Row(
                edge.target,
                edge.file_path,
                edge.line,
                note=f"{edge.relation} edge {'lost' if edge.is_lost else 'gained'}",
            )
            for edge in self.edge_changes
        ]
        defined = [Row(one.name, one.file_path, one.line, one.node_id) for one in self.definitions]
        return [
            Listing(changes, "Edges that would differ"),
            sites("Possible sites in code, not rewritten", in_code=True),
            sites("Possible sites in text, not rewritten", in_code=False),
            Listing(defined * (len(defined) > 1), "Definitions renamed", folded=len(defined) > 8),
            Prose.of_lines(f"Moves {old} to {new}." for old, new in self.moved_files.items()),
            Picture("diff", self.files),
            Prose.of_lines(map(_new_lines, self.files), in_views=False),
        ]


@verb(
    example={"node_id": "{node}", "new_name": "better_name"},
    stages=("edit",),
    cues="rename refactor change name symbol function method class everywhere",
    writes="session",
)
def rename(
    context: Context,
    node_id: NodeRef,
    new_name: Annotated[str, Field(max_length=200)],
    *,
    include_possible: SiteIds | None = None,
) -> RenamePreviewed:
    """Rename a symbol wherever it is certainly used.

    It writes nothing: `edit_commit` takes the preview's id. Overrides, overloads, imports and re-exports change with
    it, and the graph must keep its edges. Other places with the old name are listed as possible sites.

    Args:
        node_id: A function, method or type.
        new_name: Its new name, without its owner's.
        include_possible: Ids of possible sites to rewrite too. An empty list says that none should be.
    """
    version = context.engine.indexer.work_tree(context.progress)
    node = _symbol(context, version, node_id, new_name)
    try:
        renaming = plan_renaming(version, node, new_name, include_possible or (), context.progress)
    except Unrenamable as error:
        step = view_around(*error.place) if error.place else call("impact", node_id=version.snapshot.nodes[node].id)
        raise Refusal(error.code, error.reason, error.hint, step) from None
    except UnknownSites as error:
        reason = f"include_possible: there is no site {quoted(error.site_ids[0])}; its line may have changed."
        known = [site for site in include_possible or () if site not in error.site_ids]
        step = context.retry(include_possible=known or None)
        raise Refusal("invalid_params", reason, "Take the ids from a new preview.", step) from None
    answer = _previewed(context, version, renaming, grounds_of(version, renaming, new_name, include_possible or ()))
    return _led_on(context, answer, renaming, has_chosen=include_possible is not None)


def _row_of(site: PossibleSite) -> Row:
    code = Code(site.file_path, site.line, [site.text])
    return Row(site.site_id, site.file_path, site.line, note=site.kind, quote=site.text, code=code)


def _symbol(context: Context, version: Version, reference: str, new_name: str) -> int:
    named = context.node(reference, "node_id")
    symbol, node = context.snapshot.nodes[named], version.snapshot.position(context.snapshot.nodes[named].id)
    if symbol.traits & Trait.CONSTRUCTOR and (owner := context.snapshot.owner(named)) is not None:
        reason = f"{symbol.qualname} is a constructor, whose name is not its own to change."
        step = context.retry(node_id=context.snapshot.nodes[owner].id)
        raise Refusal("not_renamable", reason, "Rename its type.", step)
    problem = None
    if symbol.parent < 0 or (symbol.kind == "module" and symbol.language != "ruby"):
        problem = "is a file or a module, and only functions and types are renamed"
    elif symbol.language not in NAME_RULES or is_notebook(symbol.file_path):
        problem = "is in a notebook" if is_notebook(symbol.file_path) else "is in a language without resolved calls"
    if problem or node is None:
        reason, step = f"{symbol.name} {problem or 'is not in the code on disk'}.", call("search", query=symbol.name)
        raise Refusal("not_renamable", reason, "Find its uses with search, and edit them.", step)
    if new_name == symbol.name:
        step = context.read_call(named)
        raise Refusal("nothing_to_change", f"It is called {symbol.name} already.", "Give another name.", step)
    return node


def _previewed(context: Context, version: Version, renaming: Renaming, grounds: Grounds) -> RenamePreviewed:
    nodes, symbol, possible = version.snapshot.nodes, renaming.uses.symbol, renaming.possible
    files, changes, new_name = _diffs(renaming), renaming.differences, grounds.new_name
    in_code = sum(site.kind in CODE_KINDS for site in possible)
    left = (
        f"{counted(len(possible), 'possible site')} left, {in_code:,} in code" if possible else "no possible site left"
    )
    checked = f"{counted(len(changes), 'edge')} would differ" if changes else "the graph keeps its edges"
    gaps = list(renaming.doubts)
    gaps += [f"Rewritten on your word, unchecked: {counted(renaming.included, 'site')}."] * bool(renaming.included)
    answer = RenamePreviewed(
        summary=f"Would rename {symbol.qualname} to {new_name} at {counted(renaming.rewritten, 'site')} in "
        f"{counted(len(files), 'file')}; {checked}; {left}.",
        preview_id=context.engine.previews.add(context.caller, renaming.plan, context.retry(), asdict(grounds)),
        ttl_ms=1000 * PREVIEW_SECONDS,
        old_name=symbol.name,
        new_name=new_name,
        sites_rewritten=renaming.rewritten,
        definitions=[
            RenamedDefinition(nodes[node].id, nodes[node].qualname, nodes[node].file_path, nodes[node].line)
            for node in renaming.uses.family[:_MOST_ROWS]
        ],
        edge_changes=[
            EdgeChange(change.path, change.line, change.relation, nodes[change.target].qualname, change.is_lost)
            for change in changes[:_MOST_ROWS]
        ],
        possible_sites=possible[:_MOST_SITES],
        possible_counts=dict(Counter(site.kind for site in possible)),
        moved_files=renaming.moved,
        files=files,
        what_is_missing=[*gaps, *unsearched(version.snapshot, symbol.language).gaps],
    )
    return answer.capped(
        (len(answer.possible_sites), len(possible), "possible sites"),
        (len(answer.definitions), len(renaming.uses.family), "definitions"),
        (len(answer.edge_changes), len(changes), "edges that differ"),
    )


def _diffs(renaming: Renaming) -> list[FileDiff]:
    """A file that moves is shown as one change, under its old path."""
    edits = {edit.path: edit for edit in renaming.plan.edits}
    for old, new in renaming.moved.items():
        edits[old] = replace(edits[old], new=edits.pop(new).new)
    return [diff_of(edit) for edit in edits.values()]


def _led_on(context: Context, answer: RenamePreviewed, renaming: Renaming, *, has_chosen: bool) -> RenamePreviewed:
    undecided = [] if has_chosen else [site for site in renaming.possible if site.kind in CODE_KINDS]
    if likely := _likely(renaming, undecided):
        hint = "Include the unresolved uses, after dropping any id whose line means something else"
        return answer.then(context.retry(include_possible=likely), hint, "proving")
    if undecided:
        hint = f"Judge the sites in code, then repeat with include_possible, or commit {answer.preview_id} without them"
        return answer.then(view_around(undecided[0].file_path, undecided[0].line), hint, "proving")
    for change in renaming.differences:
        hint = f"Read what would differ, before you commit {answer.preview_id}"
        return answer.then(view_around(change.path, change.line), hint, "proving")
    commit = call("edit_commit", preview_id=answer.preview_id, confirm=True)
    uses = renaming.uses
    if renaming.possible or renaming.doubts or unsearched(uses.snapshot, uses.symbol.language).may_hold_uses:
        return answer.then(commit, "Write it if nothing listed above needs the old name, then run the tests", "proving")
    return answer.then(commit, "Write it", "ready_to_edit")


def _likely(renaming: Renaming, sites: list[PossibleSite]) -> list[str]:
    """Uses of a name that no other symbol has, and that is too particular to be a library's."""
    if renaming.uses.others or not re.search(r"_|[a-z][A-Z]", renaming.uses.symbol.name):
        return []
    likely = [site.site_id for site in sites if site.kind in ("unresolved", "notebook")]
    return likely if len(likely) <= _MOST_SUGGESTED else []


def _new_lines(file: FileDiff) -> str:
    """An agent needs only to know where the name changes, and the data has the whole diff."""
    numbers, number = [], 0
    for line in file.diff.split("\n")[2:]:
        if hunk := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(hunk[1])
        elif line.startswith((" ", "+")):
            numbers += [str(number)] * line.startswith("+")
            number += 1
    return f"Rewrites {file.file_path}:{','.join(numbers[:30])}{',…' * (len(numbers) > 30)}"
