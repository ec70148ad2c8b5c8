"""What a verb is given: who calls, one consistent graph, and the ways to turn references into things."""

import os
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from m1nd_lab.analysis.centrality import most_central
from m1nd_lab.analysis.impact import spread
from m1nd_lab.editing.moving.examples import MOVE_PLACEHOLDERS, NO_MOVE, easy_move
from m1nd_lab.graph.lookup import files_too_short, matching_nodes, nearest_nodes, sure_reference
from m1nd_lab.graph.model import TYPE_KINDS
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import NO_LINE
from m1nd_lab.indexing.derived import Derivation
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.callers import Caller
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.history import History
from m1nd_lab.source.roots import Place, Root, Roots
from m1nd_lab.verbs.arguments import CODE_KINDS, closest
from m1nd_lab.verbs.declaration import Verb
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.verbs.layers import sees_contracts, sees_documents
from m1nd_lab.verbs.unknown import cause_of
from m1nd_lab.wording import clipped, quoted

_MOST_CANDIDATES = 10
_LONGEST_QUOTE = 160
_LONGEST_READ = 120  # Lines of one node that a suggested `view` shows.
_BEFORE_A_LINE, _AFTER_A_LINE = 15, 8  # What leads to a line explains it more than what follows.
_Made = TypeVar("_Made")


class _Kept(Generic[_Made]):
    """Like `cached_property`, which in Python 3.11 holds one lock for all instances, and so for every client's call."""

    def __init__(self, make: Callable[["Context"], _Made]) -> None:
        self._make = make

    def __get__(self, context: "Context", _owner: type) -> _Made:
        made = vars(context)[self._make.__name__] = self._make(context)
        return made


class Context:
    def __init__(self, engine: Engine, caller: Caller, verb: Verb, progress: Progress) -> None:
        self.engine = engine
        self.caller = caller
        self.verb = verb
        self.progress = progress
        self.given: Mapping[str, Any] = {}  # The verb's own arguments, as far as the caller set them.
        self.arguments: Mapping[str, Any] = {}  # The same, checked and with their defaults.
        self.approved: Need | None = None  # What the owner approved, if that is why this call runs.
        self._made: dict[Hashable, Any] = {}
        self._lines: dict[str, list[str]] = {}
        self.unlike_the_graph: set[str] = set()  # Files that had changed again, or gone, when they were read.

    def start_over(self) -> None:
        """Forget the graph and all that was read, so that the next use takes them as they are then."""
        for name, member in vars(Context).items():
            if isinstance(member, _Kept):
                self.__dict__.pop(name, None)
        self._made.clear()
        self._lines.clear()
        self.unlike_the_graph.clear()

    @_Kept
    def index(self) -> Index:
        """Refreshed on first use, unless the verb judges the graph as it stands. The same from then on."""
        index = self.code
        if self.verb.refreshes and sees_documents(self.verb, self.given, index.snapshot, self.engine.documents):
            index = self.with_documents()
        return self.engine.contracts.joined(index, self.progress) if sees_contracts(self.verb) else index

    @_Kept
    def code(self) -> Index:
        """The index without any layer."""
        return self.engine.refresh(self.progress) if self.verb.refreshes else self.engine.indexer.current

    def with_documents(self) -> Index:
        return self.engine.with_documents(self.code)

    @property
    def snapshot(self) -> Snapshot:
        return self.index.snapshot

    @property
    def roots(self) -> Roots:
        return self.index.roots

    @_Kept
    def history(self) -> History:
        return self.engine.historian.history(self.roots)

    @_Kept
    def anchors(self) -> Anchors:
        return Anchors(self.snapshot, self.text)

    def once(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        """Share some work between a call's authorisation and its run."""
        if key not in self._made:
            self._made[key] = make()
        made: _Made = self._made[key]
        return made

    def derived(self, derivation: Derivation[_Made], paths: Iterable[str]) -> dict[str, _Made]:
        """By path, what a function makes of each of these parsed files. Those that it fails on are left out."""
        return self.engine.derivations.of(derivation, self.snapshot, paths, self.text, self.progress)

    def retry(self, **changes: Any) -> Call:
        """This call again, with some arguments changed, or dropped by None."""
        return call(self.verb.name, **{**self.given, "agent_id": self.caller.signature, **changes})

    def node(self, reference: str, argument: str, preferred_kinds: Collection[str] = ()) -> int:
        """The one node that a reference means. Otherwise refuse, with this call mended at `argument`."""
        snapshot, found = self.snapshot, self.nodes_named(reference)
        found = [node for node in found if snapshot.nodes[node].kind in preferred_kinds] or found
        if len(found) == 1:
            return found[0]
        cause = None if found else cause_of(snapshot, self.in_graph(reference), self.content)
        offered = found or (cause.candidates if cause else ()) or nearest_nodes(snapshot, reference)
        candidates = [sure_reference(snapshot, node) for node in offered[:_MOST_CANDIDATES]]
        given = self.given.get(argument)
        first = candidates[0] if candidates else None
        mended = [first if item == reference else item for item in given] if isinstance(given, list) else first
        if found:
            code, reason = "ambiguous_node", f"{argument} {quoted(reference)} matches {len(found)} nodes."
            hint = "Pass one of these ids, or path:line."
        elif cause:
            code, reason, hint = "unknown_node", f"{argument} {quoted(reference)} {cause.reason}", cause.hint
            hint += " The nearest names of nodes follow." * bool(first and not cause.candidates)
        else:
            code, reason = "unknown_node", f"{argument} {quoted(reference)} matches no file, type or function."
            hint = "Use seek to find it by purpose" + (", or one of these nearest names." if first else ".")
        step = self.retry(**{argument: mended}) if first else call("seek", query=reference.strip() or "main")
        step = (cause.step if cause else None) or step
        raise Refusal(code, reason, hint, step, argument=argument, candidates=candidates)

    def nodes(self, references: Iterable[str] | None, argument: str) -> list[int]:
        """The node of each reference, without repeats."""
        return list(dict.fromkeys(self.node(reference, argument) for reference in references or ()))

    def nodes_named(self, reference: str) -> list[int]:
        return matching_nodes(self.snapshot, self.in_graph(reference), self.content)

    def nodes_mentioned(self, sentence: str) -> list[int]:
        """The product's symbols that a sentence names by words that are plainly code, where only one bears the name."""
        words = (word for word in re.findall(r"(?<=\s)[\w.]*\w", sentence[:500]) if not word.islower() or "_" in word)
        outside = outside_product(self.snapshot)
        named = ([n for n in matching_nodes(self.snapshot, word) if not outside[n]] for word in words)
        symbols = ([node for node in found if self.snapshot.nodes[node].parent >= 0] for found in named)
        return [found[0] for found in symbols if len(found) == 1]

    def is_past_the_end(self, reference: str) -> bool:
        return bool(files_too_short(self.snapshot, self.in_graph(reference)))

    def in_graph(self, reference: str) -> str:
        """A reference with its path as the graph spells it."""
        if os.path.isabs(os.path.expanduser(reference)) and self.snapshot.position(reference) is None:
            path, place = re.split(r"(?=:[:\d])|$", reference, maxsplit=1)
            reference = self.locate(path).path + place
        return reference

    def content(self, path: str) -> str:
        try:
            return self.text(path).content
        except Unreadable:
            return ""

    def locate(self, given: str) -> Place:
        """The place of a caller's path: in a root, or the file of a JSON graph that was loaded from outside them."""
        if os.path.isabs(given) and given in self.snapshot.stated and given not in self.index.closed:
            file = Path(given)
            return Place(Root(file.parent, given.removesuffix(file.name)), file.name)
        return self.roots.locate(given)

    def kinds(self, node_types: list[str] | None) -> list[str]:
        """The kinds that a `node_types` argument names. Those of JSON graphs are whatever words they use."""
        wanted, known = [name.strip().lower() for name in node_types or ()], list(CODE_KINDS)
        if not set(wanted) <= set(known):
            known += sorted({node.kind for graph in self.snapshot.stated.values() for node in graph.nodes} - set(known))
        if unknown := [name for name in wanted if name not in known]:
            mended = [name if name in known else closest(name, known) for name in wanted]
            step = self.retry(node_types=[name for name in mended if name] or None)
            hint = f"Use {clipped(', '.join(known), 400)}."
            raise Refusal("invalid_params", f"node_types: there is no kind {quoted(unknown[0])}.", hint, step)
        return wanted

    def scope(self, given: str | None) -> str | None:
        """A scope as a prefix of graph paths. One that names a folder or a file matches only that."""
        if not given or not given.strip():
            return None
        place = self.locate(given.strip().removeprefix("file::"))
        return place.path + "/" * os.path.exists(place.absolute) if place.path else None

    def text(self, path: str) -> Text:
        """A file of the graph, as it is on disk now. Raises `Unreadable`."""
        text = None
        try:
            text = self.engine.text(self.index, path)
            return text
        finally:
            part = self.code.snapshot.files.get(path)
            if part and path not in self.code.closed and (text is None or text.digest != part.digest):
                self.unlike_the_graph.add(path)

    def lines(self, path: str, first: int, last: int) -> list[str]:
        """Lines of a file of the graph, or none if it can no longer be read."""
        if path not in self._lines:
            try:
                self._lines[path] = self.text(path).lines()
            except Unreadable:
                self._lines[path] = []
        return self._lines[path][max(0, first - 1) : last]

    def line(self, path: str, number: int) -> str:
        return "".join(self.lines(path, number, number))

    def quote(self, path: str, number: int) -> str:
        """A line as a row cites it."""
        return clipped(self.line(path, number).strip(), _LONGEST_QUOTE)

    def read_call(self, node: int, line: int | None = None) -> Call:
        """The `view` call that shows a node, or the part of a long one that is around a line.

        A node whose source cannot be shown is drawn instead.
        """
        found = self.snapshot.nodes[node]
        if found.line == NO_LINE or found.file_path in self.index.closed:
            return call("diagram", center=sure_reference(self.snapshot, node))
        first, last = found.line_start, found.line_end
        if line and first <= line <= last and (last - first > _BEFORE_A_LINE + _AFTER_A_LINE or found.parent < 0):
            first, last = max(first, line - _BEFORE_A_LINE), min(last, line + _AFTER_A_LINE)
        return call("view", file_path=found.file_path, offset=first - 1, limit=min(last - first + 1, _LONGEST_READ))

    def example(self, verb: Verb) -> Call:
        """A minimal call of a verb that works on the loaded project, once its `after` has given the ids."""
        return call(verb.name, **self._filled(verb.example))

    def _filled(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {name: self._filled(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item) for item in value]
        if value in MOVE_PLACEHOLDERS:
            move = easy_move(self.snapshot, self.roots) if self.roots.loaded else NO_MOVE
            return move[MOVE_PLACEHOLDERS.index(value)]
        return self._landmarks.get(value, value) if isinstance(value, str) and value.startswith("{") else value

    @_Kept
    def _landmarks(self) -> dict[str, str]:
        snapshot, root = self.snapshot, str(self.engine.project or ".")
        if not snapshot.nodes:
            names = {"{node}": "main", "{type}": "Config", "{caller}": "run", "{name}": "main"}
            return names | {"{root}": root, "{file}": "README.md"}
        central = most_central(snapshot, 20, kinds=("function", *TYPE_KINDS)) or most_central(snapshot, 1)
        plain = (
            n for n in central if snapshot.nodes[n].parent == 0 and len(snapshot.named(snapshot.nodes[n].name)) == 1
        )
        node = next(plain, central[0])
        caller = next((found.node for found in spread(snapshot, [node], reverse=True, max_hops=1).reached), node)
        found = snapshot.nodes[node]
        return {
            "{root}": root,
            "{node}": self.shortest_reference(node),
            "{type}": self.shortest_reference(next(iter(most_central(snapshot, 1, kinds=TYPE_KINDS)), node)),
            "{caller}": self.shortest_reference(caller),
            "{name}": found.name,
            "{file}": found.file_path,
        }

    def shortest_reference(self, node: int) -> str:
        found = self.snapshot.nodes[node]
        name = found.file_path if found.parent < 0 else found.qualname
        return name if matching_nodes(self.snapshot, name) == [node] else sure_reference(self.snapshot, node)
