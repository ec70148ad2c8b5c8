import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, Literal

from m1nd_lab.analysis.outside_paths import EvidenceType, Pointer, is_manifest, is_markdown, pointers_in
from m1nd_lab.graph.roles import FILE_ROLES, file_roles
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Listing, Row
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.scopes import empty_scope
from m1nd_lab.wording import counted

Confidence = Literal["high", "medium", "low"]

_MOST_RESULTS = 500
_CONFIDENCES: tuple[Confidence, ...] = ("high", "medium", "low")
_FILES_PER_REPORT = 500


class ExternalReference(Record, frozen=True):
    """`exists` is null for a path of another operating system."""

    source_node: str
    file_path: str
    line: int
    text: str
    external_path: str
    exists: bool | None
    evidence_type: EvidenceType
    confidence: Confidence
    suggested_action: str

    def row(self) -> Row:
        state = {True: "exists", False: "is absent here", None: "is of another system"}[self.exists]
        tags, code = (
            [self.evidence_type.replace("_", " "), f"{self.confidence} confidence"],
            Code(self.file_path, self.line, [self.text]),
        )
        return Row(
            "", self.file_path, self.line, self.source_node, f"{self.external_path} {state}", "", tags, code=code
        )


class ExternalReferences(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"results": 1}

    results: list[ExternalReference]
    total_references: int
    files_scanned: int

    def blocks(self) -> list[Block]:
        return [Listing([reference.row() for reference in self.results])]


@verb(
    example={},
    stages=("orient",),
    cues="outside external paths sibling neighbour repository local path dependency hard-coded absolute links",
)
def external_references(context: Context, *, scope: PathRef | None = None) -> ExternalReferences:
    """What does this project point to outside its roots?

    Reads path dependencies in manifests, Markdown links and path literals in code. It tests whether each target
    exists, and never opens one.

    Args:
        scope: A path prefix to stay within.
    """
    found, paths = references_under(context, context.scope(scope))
    absent, scanned = sum(one.exists is False for one in found), counted(len(paths), "file")
    answer = ExternalReferences(
        summary=f"{counted(len(found), 'reference')} outside the roots, {absent:,} absent here; {scanned} read."
        if found
        else f"None of {scanned} points outside the roots.",
        results=found[:_MOST_RESULTS],
        total_references=len(found),
        files_scanned=len(paths),
        what_is_missing=["A relative path in code is taken from its file's folder, and computed paths are not seen."],
    ).capped((min(len(found), _MOST_RESULTS), len(found), "references"))
    if empty := empty_scope(context, scope):
        return empty.explained(context, answer)
    if not found:
        return answer.then(call("health"), "See the loaded roots")
    step = call("view", file_path=found[0].file_path, offset=max(0, found[0].line - 6), limit=15)
    return answer.then(step, "Read the first", "triaging")


def references_under(context: Context, scope: str | None) -> tuple[list[ExternalReference], list[str]]:
    """The references, best first, and the files that were read."""
    snapshot, roles = context.snapshot, file_roles(context.snapshot)
    paths = [
        path
        for path in snapshot.paths_under(scope)
        if snapshot.files[path].parsed or is_manifest(path) or is_markdown(path)
    ]
    found: list[ExternalReference] = []
    for done, path in enumerate(paths, 1):
        for pointer in dict.fromkeys(pointers_in(path, context.content(path), snapshot.files[path].language)):
            found += _reference(context, path, pointer)
        if done % _FILES_PER_REPORT == 0:
            context.progress("Reading paths", done, len(paths))
    found.sort(key=lambda one: (FILE_ROLES.index(roles[one.file_path]), _CONFIDENCES.index(one.confidence)))
    return found, paths


def _reference(context: Context, path: str, pointer: Pointer) -> Iterator[ExternalReference]:
    """Nothing if the pointer stays inside a root."""
    is_foreign = bool(re.match(r"[A-Z]:", pointer.written)) and os.name != "nt"
    written = re.sub(r"\\+", "/", pointer.written)
    target = os.path.normpath(context.roots.absolute(path).parent / os.path.expanduser(written))
    if not is_foreign and context.roots.find(Path(target)):
        return
    exists = None if is_foreign else os.path.exists(target)
    is_declared = pointer.evidence_type != "path_literal"
    confidence = _CONFIDENCES[2 - is_declared - bool(exists or pointer.evidence_type == "manifest_dependency")]
    if exists and is_declared:
        action = "Load its repository with federate, to follow uses into it."
    else:
        action = (
            "Check that it is meant to be there on every machine." if not is_declared else "Fetch it, or mend this."
        )
    source = context.snapshot.nodes[context.snapshot.innermost(path, pointer.line)]
    yield ExternalReference(
        source.id, path, pointer.line, context.quote(path, pointer.line),
        written if is_foreign or written.startswith("~") else target, exists, pointer.evidence_type, confidence, action,
    )  # fmt: skip
