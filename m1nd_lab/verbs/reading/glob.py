from posixpath import splitext
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from m1nd_lab.analysis.centrality import file_pairs
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.globs import compile_glob
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Table
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.scopes import scope_name
from m1nd_lab.wording import counted, quoted


class FileRow(Record, frozen=True):
    node_id: str
    file_path: str
    extension: str
    line_count: int
    has_connections: bool
    connected_files: int


class Files(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"files": 1}

    files: list[FileRow]
    total_matches: int
    scope_applied: str | None

    def blocks(self) -> list[Block]:
        rows = [(file.file_path, file.line_count, file.connected_files) for file in self.files]
        ids = [file.node_id for file in self.files]
        return [Table(("file", "lines", "connected files"), rows, node_ids=ids, bars="lines")]


@verb(
    example={"pattern": "**/*.py"}, stages=("find", "orient"), cues="list files named extension folder directory tree"
)
def glob(
    context: Context,
    pattern: PathRef,
    *,
    scope: PathRef | None = None,
    top_k: Annotated[int, Field(ge=1, le=10_000)] = 200,
    sort: Literal["path", "activation"] = "path",
) -> Files:
    """Which indexed files match this path pattern?

    The pattern is matched against the whole path, and against the part of it below `scope`.

    Args:
        pattern: A glob with `*`, `**`, `?`, `[abc]` and `{a,b}`.
        scope: A path prefix to stay within.
        top_k: The most files to return.
        sort: By path, or best connected first.
    """
    snapshot, prefix = context.snapshot, context.scope(scope)
    try:
        paths = matching_paths(context, pattern, prefix)
    except ValueError as error:
        reason = f"The pattern {quoted(pattern)} is malformed: {error}."
        raise Refusal("invalid_params", reason, "Use one like **/*.py.", context.retry(pattern="**/*.py")) from None
    degrees = np.bincount(file_pairs(snapshot).ravel(), minlength=len(snapshot.nodes))
    connected = {path: int(degrees[snapshot.in_file(path)[0]]) for path in paths}
    if sort == "activation":
        paths.sort(key=lambda path: -connected[path])
    rows = [
        FileRow(part.nodes[0].id, path, splitext(path)[1][1:], part.line_count, connected[path] > 0, connected[path])
        for path in paths[:top_k]
        for part in (snapshot.files[path],)
    ]
    applied = scope_name(snapshot, prefix)
    where = f" under {applied}" if applied else ""
    match = "matches" if len(paths) == 1 else "match"
    summary = f"{counted(len(paths), 'file')}{where} {match} {quoted(pattern)}, of {len(snapshot.files):,} indexed."
    answer = Files(summary=summary, files=rows, total_matches=len(paths), scope_applied=applied)
    if rows:
        step = call("view", file_path=rows[0].file_path, limit=120)
        return answer.capped((len(rows), len(paths), "files")).then(step, "Read the first", "triaging")
    for wider in (f"**/{pattern}", f"{pattern.rstrip('/')}/**", f"**/{pattern.rstrip('/')}/**"):
        if found := matching_paths(context, wider, prefix):
            return answer.then(
                context.retry(pattern=wider), f"{wider} matches {counted(len(found), 'file')}", "blocked"
            )
    return answer.then(call("glob", pattern="**/*", top_k=50), "See what is indexed", "blocked")


def matching_paths(context: Context, pattern: str, prefix: str | None = None) -> list[str]:
    """The indexed paths that match, in order. Raises ValueError for a malformed pattern."""
    if not pattern.strip():
        raise ValueError("it is empty")
    for root in context.roots.loaded:
        if pattern.startswith(f"{root.path}/"):
            pattern = root.prefix + pattern.removeprefix(f"{root.path}/")
    matches, folder = compile_glob(pattern), (scope_name(context.snapshot, prefix) or "").rfind("/") + 1
    return [
        path for path in context.snapshot.paths_under(prefix) if matches(path) or (folder and matches(path[folder:]))
    ]
