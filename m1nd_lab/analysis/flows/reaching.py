"""For languages that are not lowered: what calls reach, and the sinks that are written there. No value is followed."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from m1nd_lab.analysis.code_text import code_lines
from m1nd_lab.analysis.flows.program import confidence_of
from m1nd_lab.analysis.flows.sinks import SinkKind
from m1nd_lab.analysis.steps import into_doubles, steps_from
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot

_JVM: list[tuple[SinkKind, str, str]] = [
    ("shell", "", r"Runtime\.getRuntime\(\)\.exec|ProcessBuilder"),
    ("sql", r"java\.sql", r"execute(Query|Update)|prepareStatement"),
    ("deserialisation", "ObjectInputStream", "readObject"),
    ("file_path", r"java\.n?io", r"File(In|Out)putStream|File(Reader|Writer)|Files\.(read|write|delete|new)\w*"),
    ("log", "", r"System\.(out|err)\.print\w*"),
    ("network", r"java\.net", "openConnection"),
]
_C: list[tuple[SinkKind, str, str]] = [
    ("shell", "", r"(?<![.>])(system|popen|exec[lv]p?)"),
    ("sql", "", r"sqlite3_exec|mysql_query|PQexec"),
    ("file_path", "", r"(?<![.>])(fopen|unlink)"),
    ("log", "", r"f?printf|syslog"),
]
# By language: a kind, what the file must import, and the call.
_SINKS: dict[str, list[tuple[SinkKind, str, str]]] = {
    "go": [
        ("shell", '"os/exec"', r"exec\.Command(Context)?"),
        ("sql", '"database/sql"', r"(?<!URL\.)(Query(Row)?|Exec)(Context)?"),
        ("deserialisation", '"encoding/gob"', r"gob\.NewDecoder"),
        ("file_path", '"os"', r"os\.(Open(File)?|Create|(Read|Write)File|Remove(All)?|Mkdir(All)?)"),
        ("file_path", '"net/http"', r"http\.ServeFile"),
        ("log", '"(log|fmt)"', r"(log|fmt)\.(Print|Fatal)(f|ln)?"),
        ("network", '"net/http"', r"http\.(Get|Post|NewRequest)\w*"),
    ],
    "rust": [
        ("shell", r"\bprocess::", "Command::new"),
        ("sql", r"\bsqlx\b", r"sqlx::query(_as)?"),
        ("file_path", r"\bfs\b", r"File::(open|create)|fs::(read|write|remove)\w*"),
        ("log", "", r"e?println!"),
    ],
    "csharp": [
        ("shell", r"System\.Diagnostics", r"Process\.Start"),
        ("sql", "", r"SqlCommand|(From|Execute)SqlRaw"),
        ("file_path", "", r"File\.(Open|Read|Write|Delete)\w*"),
        ("log", "", r"Console\.Write(Line)?"),
    ],
    "php": [
        ("shell", "", r"(?<![>:])(system|exec|shell_exec|passthru|popen)"),
        ("sql", "", r"mysqli_query|pg_query"),
        ("evaluation", "", "eval"),
        ("deserialisation", "", "unserialize"),
        ("file_path", "", r"fopen|file_(get|put)_contents|unlink"),
    ],
    "ruby": [
        ("shell", "", r"(?<!\.)system|IO\.popen"),
        ("evaluation", "", r"(instance_|class_)?eval"),
        ("deserialisation", "", r"Marshal\.load"),
        ("file_path", "", r"File\.(open|read|write|delete)"),
    ],
    **dict.fromkeys(("java", "kotlin", "scala"), _JVM),
    **dict.fromkeys(("c", "cpp"), _C),
}


class Reach(NamedTuple):
    calls: tuple[tuple[int, int, int], ...] = ()  # Each caller, its line, and what it calls.
    confidence: float = 1.0


class WrittenSink(NamedTuple):
    line: int
    kind: SinkKind
    name: str


def sink_kinds(language: str) -> set[SinkKind]:
    return {kind for kind, _, _ in _SINKS.get(language, ())}


def reached_from(snapshot: Snapshot, starts: Sequence[int], max_depth: int) -> dict[int, Reach]:
    """A shortest chain of calls to each node."""
    edges, found, frontier = snapshot.edges, dict.fromkeys(starts, Reach()), list(starts)
    for _ in range(max_depth):
        steps = steps_from(snapshot, frontier, reverse=False)
        steps = steps.where(
            (edges.relation[steps.row] == Relation.CALLS) & ~into_doubles(snapshot, steps, reverse=False)
        )
        frontier = []
        for near, far, row, implied in zip(*(column.tolist() for column in vars(steps).values()), strict=True):
            if far not in found and snapshot.nodes[far].kind == "function":
                confidence = found[near].confidence * confidence_of(int(edges.evidence[row]), implied)
                found[far] = Reach((*found[near].calls, (near, int(edges.line[row]), far)), confidence)
                frontier.append(far)
        if not frontier:
            break
    return found


def written_sinks(
    snapshot: Snapshot, node: int, kinds: Collection[SinkKind], content: Callable[[str], str]
) -> Iterator[WrittenSink]:
    found = snapshot.nodes[node]
    text = content(found.file_path)
    patterns = [
        (kind, re.compile(rf"\b({call})(?=\s*\()"))
        for kind, needed, call in _SINKS.get(found.language, ())
        if kind in kinds and re.search(needed, text)
    ]
    lines = enumerate(text.split("\n")[found.line - 1 : found.line_end] if patterns else (), found.line)
    for number, code in code_lines(lines, found.language):
        for kind, pattern in patterns:
            if (match := pattern.search(code)) and (number, match[1]) != (found.line, found.name):
                yield WrittenSink(number, kind, match[1])
