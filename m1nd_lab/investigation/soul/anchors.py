"""What a statement rests on, and whether each of those things still holds. Nothing that the file says is run."""

import keyword
import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import dirname, normpath
from typing import Literal
from urllib.parse import unquote

from m1nd_lab.analysis.bindings import COMPOUND, LINK
from m1nd_lab.graph.lookup import matching_nodes, plain_name
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.soul.placing import Bond, placings
from m1nd_lab.investigation.soul.words import Words
from m1nd_lab.languages.registry import language_of
from m1nd_lab.source.git import run_git
from m1nd_lab.source.globs import compile_name_glob
from m1nd_lab.store.record import Record

State = Literal["evidence_stale", "superseded", "unprovable_now", "receipt_required", "verified_fresh", "declared"]
AnchorClass = Literal["path", "line-hint", "symbol", "git", "consistency", "receipt", "runtime", "declared"]
Reason = Literal["evidence_file_missing", "evidence_changed", "line_drift", "contradicted", "unanchored"]

_SPAN = re.compile(r"`([^`]{1,300})`")
_PLACE = re.compile(r"([\w.@~-][\w./\\@+-]*)(?::(\d{1,9})(?:-\d+)?)?")
_GLOB = re.compile(r"[\w./@{},-]*[*{][\w./@{},*?-]*")
_LINK_TARGET = re.compile(r"\]\((?:<([^<>]{1,300})>|((?:[^\s()]|\([^\s()]*\)){1,300}))(?: \"[^\"]*\")?\)")
_CALL = re.compile(r"(?<=\w)\([^()]*\)$")
_OTHER_FILES = re.compile(r"\.(?:md|rst|txt|toml|ya?ml|json|cfg|ini|lock|xml|html|css|csv|sql|env)$")
_NAME = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_COMMAND = re.compile(
    r"(?:\$ |\./\S+ |\w+=\S* )|(?:pytest|tox|nox|mypy|ruff|rspec|phpunit|ctest|tsc|eslint|jest|vitest)(?: |$)"
    r"|(?:make|cargo|go|npm|npx|pnpm|yarn|python3?|uv|mvn|gradle|dotnet|bundle|rake|swift|sbt|docker|curl|git|bash|sh) "
)
_OUTCOME = re.compile(
    r"(?i)\b(?:tests?|suite|ci|build|lint)\b[^.;]{0,30}?\b(?:pass(?:es|ed|ing)?|fail(?:s|ed|ing)?|green)\b"
)
_LIVE = re.compile(
    r"(?i)\b(?:in|on|to) (?:production|prod|staging)\b|\b(?:is|are) (?:now )?(?:live|deployed|running|listening|down)\b"
)
_GIT = re.compile(r"(?<![\w/.#&-])(?:v\d+(?:\.\d+)+(?:[-.]?(?:rc|alpha|beta|dev)\.?\d*)?|#\d{1,7})\b")
_NO_GIT = "git anchors, since there is no whole git history"


class Checked(Record, frozen=True):
    """`detail` says what was found in place of what was written."""

    kind: AnchorClass
    anchor: str
    state: State
    reason: Reason | None = None
    detail: str | None = None
    node_id: str | None = None


class AnchorChecks:
    """`soul_path` is where links start from."""

    def __init__(self, index: Index, anchors: Anchors, soul_path: str) -> None:
        self.skipped: dict[str, None] = {}
        self._snapshot = index.snapshot
        self._roots = index.roots
        self._words = Words(index.snapshot, anchors.content)
        self._folder = dirname(soul_path)

    def of(self, text: str, changed: Collection[str]) -> list[Checked]:
        """`changed` are the nodes that are known to have changed since the statement was derived from them."""
        parts = _SPAN.split(text)
        written = [span.strip() for span in parts[1::2]]
        spans = list(dict.fromkeys(written))
        by_span = {span: checked for span in spans if (checked := self._span(span, spans))}
        places = {span for span, checked in by_span.items() if checked.kind in ("path", "line-hint")}
        for name, files, bond in placings(written, parts[2:-1:2], places):
            if name in by_span and all(by_span[span].state == "verified_fresh" for span in (name, *files)):
                by_span[name] = self._misplaced(by_span[name], files, bond) or by_span[name]
        links = dict.fromkeys(link[1] or link[2] for link in _LINK_TARGET.finditer(_SPAN.sub("", text)))
        found = [*by_span.values(), *(checked for link in links if (checked := self._link(link, spans)))]
        found = [
            Checked(one.kind, one.anchor, "evidence_stale", "evidence_changed", "its source has changed", one.node_id)
            if one.node_id in changed and one.state == "verified_fresh"
            else one
            for one in found
        ]
        prose = _SPAN.sub(lambda span: span[1] if _GIT.fullmatch(span[1]) else "", _LINK_TARGET.sub("]", text))
        found += self._in_git(prose)
        if (outcome := _OUTCOME.search(prose)) and all(one.kind != "receipt" for one in found):
            found.append(Checked("receipt", outcome[0], "receipt_required"))
        return found + [Checked("runtime", live, "unprovable_now") for live in _LIVE.findall(prose)[:1]]

    def _span(self, span: str, spans: list[str]) -> Checked | None:
        if _COMMAND.match(span):
            return Checked("receipt", span, "receipt_required")
        if (place := _PLACE.fullmatch(span)) and self._is_path(path := place[1].replace("\\", "/")):
            return self._place(span, path, int(place[2]) if place[2] else None, spans)
        if _GLOB.fullmatch(span) and self._is_path(span):
            return self._glob(span)
        name = _plain(span)
        return self._symbol(span, name) if _NAME.fullmatch(name) else None

    def _link(self, target: str, spans: list[str]) -> Checked | None:
        """It leads from the soul file's folder, or else from the root."""
        if target.startswith("//") or not (link := LINK.fullmatch(unquote(target))) or "\0" in link[1]:
            return None
        root = self._roots.owner_of(self._folder).prefix
        starts = (root,) if target[0] == "/" else (self._folder, root)
        paths = [normpath(f"{start or '.'}/{link[1]}") for start in starts]
        found = [self._place(target, path, int(link[2]) if link[2] else None, spans, is_whole=True) for path in paths]
        is_from_root = found[0].reason == "evidence_file_missing" and found[-1].state != "unprovable_now"
        return found[-1] if is_from_root else found[0]

    def _glob(self, pattern: str) -> Checked | None:
        try:
            matches = compile_name_glob(pattern)
        except ValueError:
            return None
        if any(map(matches, self._snapshot.files)):
            return Checked("path", pattern, "verified_fresh")
        place, skipped = self._roots.find(self._roots.resolve(pattern)), self._snapshot.skipped
        if place is None or place.is_private() or any(matches(path) or pattern.startswith(path) for path in skipped):
            return Checked("path", pattern, "unprovable_now", detail="such files are not indexed")
        return Checked("path", pattern, "evidence_stale", "evidence_file_missing", "no file matches it")

    def _misplaced(self, symbol: Checked, places: list[str], bond: Bond) -> Checked | None:
        """What becomes of a name that is not in the code where the claim puts it."""
        snapshot, name = self._snapshot, _plain(symbol.anchor)
        meant = ["/" + normpath(place.partition(":")[0].replace("\\", "/")) + "/" for place in places]
        paths = {path for path, part in snapshot.files.items() if part.parsed and any(m in f"/{path}/" for m in meant)}
        word, nodes = name.rpartition(".")[2], matching_nodes(snapshot, name)
        homes = [snapshot.nodes[node].file_path for node in nodes] or self._words.definers(word)
        if symbol.kind != "symbol" or not paths or not homes or not paths.isdisjoint(homes):
            return None
        if bond != "defines" and not paths.isdisjoint(self._words.writers(word)):
            return None
        detail = f"it is in {homes[0]}"
        if bond == "perhaps":
            return Checked("symbol", symbol.anchor, "unprovable_now", None, detail, symbol.node_id)
        return Checked("symbol", symbol.anchor, "evidence_stale", "contradicted", detail, symbol.node_id)

    def _is_path(self, written: str) -> bool:
        """`origin/main` and `text/html` are none."""
        if written.endswith("/") or (
            not self._symbols(written) and (language_of(written) or _OTHER_FILES.search(written))
        ):
            return True
        top = written.removeprefix("./").partition("/")[0]
        return top in self._snapshot.files or ("/" in written and any(self._snapshot.paths_under(f"{top}/")))

    def _place(self, span: str, path: str, line: int | None, spans: list[str], *, is_whole: bool = False) -> Checked:
        snapshot, kind = self._snapshot, _kind_of(line)
        place = self._roots.find(self._roots.resolve(path))
        if place is None or (place.path not in snapshot.files and place.is_private()):
            return Checked(kind, span, "unprovable_now", detail="it is ignored, or outside the project")
        namesakes = [known for known in snapshot.files if known.endswith(f"/{path}") and not is_whole]
        path = namesakes[0] if namesakes and not os.path.exists(place.absolute) else place.path
        if not os.path.exists(self._roots.absolute(path)):
            return Checked(kind, span, "evidence_stale", "evidence_file_missing", "there is no such path")
        if path not in snapshot.files:
            return Checked(kind, span, "verified_fresh" if line is None else "unprovable_now")
        file, nodes = snapshot.in_file(path)[0], snapshot.nodes
        if line is None:
            return Checked(kind, span, "verified_fresh", node_id=nodes[file].id)
        named = [nodes[n] for other in spans for n in self._symbols(_plain(other)) if snapshot.file_of[n] == file]
        if not 1 <= line <= nodes[file].line_end:
            return Checked(kind, span, "evidence_stale", "line_drift", f"it ends at line {nodes[file].line_end}")
        if named and not any(node.line_start <= line <= node.line_end for node in named):
            detail = f"{named[0].qualname} is at line {named[0].line}"
            return Checked(kind, span, "evidence_stale", "line_drift", detail, named[0].id)
        return Checked(kind, span, "verified_fresh", node_id=nodes[snapshot.innermost(path, line)].id)

    def _symbol(self, span: str, name: str) -> Checked | None:
        snapshot, words, (owner, _, member) = self._snapshot, self._words, name.rpartition(".")
        if found := self._symbols(name) or (owner and matching_nodes(snapshot, name)):
            return Checked("symbol", span, "verified_fresh", node_id=snapshot.nodes[found[0]].id)
        is_code = bool(owner or span.endswith(")") or COMPOUND.search(name))
        if not is_code and (not name[0].isupper() or keyword.iskeyword(name)):
            return None
        if not any(part.parsed for part in snapshot.files.values()):
            self.skipped["symbol anchors, since no code is loaded"] = None
            return Checked("symbol", span, "unprovable_now")
        holders = {snapshot.nodes[n].file_path: n for n in reversed(matching_nodes(snapshot, owner))} if owner else {}
        if homes := words.definers(member, holders if owner else None):  # A variable, which has no node.
            holder = holders.get(homes[-1], snapshot.in_file(homes[0])[0])
            return Checked("symbol", span, "verified_fresh", node_id=snapshot.nodes[holder].id)
        is_used = any(path in holders or not holders for path in words.writers(member))
        if not is_code:  # One word with a capital may be a type that is gone, or a product's name.
            return None if is_used else Checked("symbol", span, "unprovable_now", detail="the code has no such word")
        if is_used and words.writers(name.split(".")[0]):
            return Checked("symbol", span, "unprovable_now", detail="the code uses it, but does not define it")
        return Checked("symbol", span, "evidence_stale", "evidence_changed", "the code has no such name")

    def _symbols(self, name: str) -> list[int]:
        found = matching_nodes(self._snapshot, name) if _NAME.fullmatch(name) else ()
        return [node for node in found if self._snapshot.nodes[node].parent >= 0]

    def _in_git(self, prose: str) -> Iterator[Checked]:
        for found in _GIT.finditer(prose):
            written, history = found[0], self._history
            is_known = history is not None and not {written, written.removeprefix("v")}.isdisjoint(history)
            if is_known:
                yield Checked("git", written, "verified_fresh")
            elif written[0] == "v" and re.search(r"\w [A-Z][\w.+#-]* $", prose[: found.start()][-40:]):
                continue  # The version of something else, as in "needs Node v20.1".
            elif history is None:
                self.skipped[_NO_GIT] = None
                yield Checked("git", written, "unprovable_now")
            else:
                detail = "there is no such tag" if written[0] == "v" else "no commit's subject cites it"
                yield Checked("git", written, "evidence_stale", "contradicted", detail)

    @cached_property
    def _history(self) -> set[str] | None:
        """The tags, and the numbers that subjects cite."""
        folder = self._roots.loaded[0].path
        if run_git(folder, "rev-parse", "--is-shallow-repository") != "false\n":
            return None
        subjects = run_git(folder, "log", "--format=%s") or ""
        return {*(run_git(folder, "tag", "--list") or "").split(), *re.findall(r"#\d+", subjects)}


def _plain(span: str) -> str:
    return plain_name(_CALL.sub("", span)).replace("::", ".")


def _kind_of(line: int | None) -> AnchorClass:
    return "path" if line is None else "line-hint"
