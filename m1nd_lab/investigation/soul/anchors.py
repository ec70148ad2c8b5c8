"""What a statement rests on, and whether each of those things still holds. Nothing that the file says is run."""

import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Literal

from m1nd_lab.graph.lookup import matching_nodes, plain_name
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.languages.registry import language_of
from m1nd_lab.source.git import run_git
from m1nd_lab.store.record import Record

State = Literal["evidence_stale", "superseded", "unprovable_now", "receipt_required", "verified_fresh", "declared"]
AnchorClass = Literal["path", "line-hint", "symbol", "git", "consistency", "receipt", "runtime", "declared"]
Reason = Literal["evidence_file_missing", "evidence_changed", "line_drift", "contradicted", "unanchored"]

_SPAN = re.compile(r"`([^`]{1,300})`")
_PLACE = re.compile(r"([\w.@~-][\w./\\@+-]*)(?::(\d{1,9})(?:-\d+)?)?")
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
    def __init__(self, index: Index, anchors: Anchors) -> None:
        self.skipped: dict[str, None] = {}
        self._snapshot = index.snapshot
        self._roots = index.roots
        self._anchors = anchors

    def of(self, text: str, changed: Collection[str]) -> list[Checked]:
        """`changed` are the nodes that are known to have changed since the statement was derived from them."""
        spans = list(dict.fromkeys(span.strip() for span in _SPAN.findall(text)))
        found = [checked for span in spans if (checked := self._span(span, spans))]
        found = [
            Checked(one.kind, one.anchor, "evidence_stale", "evidence_changed", "its source has changed", one.node_id)
            if one.node_id in changed and one.state == "verified_fresh"
            else one
            for one in found
        ]
        prose = _SPAN.sub(lambda span: span[1] if _GIT.fullmatch(span[1]) else "", text)
        found += self._in_git(prose)
        if (outcome := _OUTCOME.search(prose)) and all(one.kind != "receipt" for one in found):
            found.append(Checked("receipt", outcome[0], "receipt_required"))
        return found + [Checked("runtime", live, "unprovable_now") for live in _LIVE.findall(prose)[:1]]

    def _span(self, span: str, spans: list[str]) -> Checked | None:
        if _COMMAND.match(span):
            return Checked("receipt", span, "receipt_required")
        if (place := _PLACE.fullmatch(span)) and self._is_path(path := place[1].replace("\\", "/")):
            return self._place(span, path, int(place[2]) if place[2] else None, spans)
        name = _plain(span)
        return self._symbol(span, name) if _NAME.fullmatch(name) else None

    def _is_path(self, written: str) -> bool:
        """`origin/main` and `text/html` are none."""
        if written.endswith("/") or (
            not self._symbols(written) and (language_of(written) or _OTHER_FILES.search(written))
        ):
            return True
        top = written.removeprefix("./").partition("/")[0]
        return top in self._snapshot.files or ("/" in written and any(self._snapshot.paths_under(f"{top}/")))

    def _place(self, span: str, path: str, line: int | None, spans: list[str]) -> Checked:
        snapshot, kind = self._snapshot, _kind_of(line)
        place = self._roots.find(self._roots.resolve(path))
        if place is None or (place.path not in snapshot.files and place.is_private()):
            return Checked(kind, span, "unprovable_now", detail="it is ignored, or outside the project")
        namesakes = [known for known in snapshot.files if known.endswith(f"/{path}")]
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
        """A single word is an anchor only while it names something."""
        snapshot, (owner, _, member) = self._snapshot, name.rpartition(".")
        if found := self._symbols(name) or (owner and matching_nodes(snapshot, name)):
            return Checked("symbol", span, "verified_fresh", node_id=snapshot.nodes[found[0]].id)
        if not owner:
            return None
        if not any(part.parsed for part in snapshot.files.values()):
            self.skipped["symbol anchors, since no code is loaded"] = None
            return Checked("symbol", span, "unprovable_now")
        holders = [snapshot.nodes[node] for node in matching_nodes(snapshot, owner)]
        for holder in holders:
            if re.search(rf"\b{member}\b\s*(?::[^=\n]+)?=(?!=)", self._anchors.content(holder.file_path)):
                return Checked("symbol", span, "verified_fresh", node_id=holder.id)  # A variable, which has no node.
        if self._is_written(member, [holder.file_path for holder in holders] or None) and self._is_written(
            name.split(".")[0]
        ):
            return Checked("symbol", span, "unprovable_now", detail="the code uses it, but does not define it")
        return Checked("symbol", span, "evidence_stale", "evidence_changed", "the code has no such name")

    def _symbols(self, name: str) -> list[int]:
        found = matching_nodes(self._snapshot, name) if _NAME.fullmatch(name) else ()
        return [node for node in found if self._snapshot.nodes[node].parent >= 0]

    def _is_written(self, word: str, paths: list[str] | None = None) -> bool:
        paths = paths or [path for path, part in self._snapshot.files.items() if part.parsed]
        texts = (f"{path} {self._anchors.content(path)}" for path in paths)
        return any(word in text and re.search(rf"\b{word}\b", text) for text in texts)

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
        subjects = run_git(folder, "-c", "log.showSignature=false", "log", "--format=%s") or ""
        return {*(run_git(folder, "tag", "--list") or "").split(), *re.findall(r"#\d+", subjects)}


def _plain(span: str) -> str:
    return plain_name(span.removesuffix("()")).replace("::", ".")


def _kind_of(line: int | None) -> AnchorClass:
    return "path" if line is None else "line-hint"
