"""The map of a task: the code that it is about, what depends on that, and the tests that would show it done."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from m1nd_lab.analysis.impact import Reached, spread
from m1nd_lab.analysis.testing import holds_tests, tests_reached
from m1nd_lab.graph.roles import file_roles, outside_product
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.investigation.delegations import is_under
from m1nd_lab.retrieval.bias import by_position
from m1nd_lab.retrieval.ranking import MIN_SCORE, Hit, Ranking
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.retrieval.seek import bias_for, matched, ranked
from m1nd_lab.wording import counted

Origin = Literal["seed", "path", "named", "retrieved", "used", "feedback"]

LEAST_SCORE = 0.25  # Of the best hit, for words alone to scope a task.
_CORE_SHARE, _RELATED_SHARE, _USED_SHARE = 0.85, 0.7, 0.65  # Of the best hit's score.
_MOST_CORE, _MOST_RETRIEVED, _MOST_TAUGHT, _MOST_TESTS = 3, 6, 5, 4
_MOST_NAMES, _MOST_USED = 30, 2
_WORD = re.compile(r"`([^`\s]{1,200})`|([\w/.-]{1,200})(\(\))?")
_SPELLED_LIKE_CODE = re.compile(r"\w[./_]\w|^_|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}")
# Words that any task may have, and that would match `fix_polygon` or `clean` as well as a telling word does.
_CHORES = re.compile(
    r"(?<![\w.`])(fix|improve|refactor|clean ?up|tidy|speed up|optimi[sz]e|please|bugs?|issues?|problems?|things?|stuff"
    r"|everything|something|faster|better|the code(base)?)(?![\w`(])|^(make|add|update)\b(?![.(])",
    re.IGNORECASE,
)
_TEST_AFFIX = re.compile(r"^tests?_|[._-](tests?|spec)$|(?<=[a-z0-9])(Tests?|Spec)$")


class Placed(NamedTuple):
    """A core anchor is expected to change; the others are worth reading."""

    node: int
    origin: Origin
    is_core: bool
    score: float | None = None


@dataclass(frozen=True)
class TaskMap:
    anchors: list[Placed]
    ranking: Ranking
    reached: list[Reached]
    tests: dict[str, str]  # Each file, with why it was chosen.
    reaching: list[str]  # Every test file that reaches a core anchor.


def map_task(context: Context, task: str, seeds: Sequence[int], paths: Sequence[str]) -> TaskMap:
    snapshot = context.snapshot
    scoped = [path for path in snapshot.files if any(is_under(path, allowed) for allowed in paths)]
    words = _CHORES.sub(" ", task)
    ranking = ranked(context, words, scoped or list(snapshot.files), bias=bias_for(context, task))
    anchors = _anchors(context, task, seeds, paths, ranking)
    core = [anchor.node for anchor in anchors if anchor.is_core]
    start = list(dict.fromkeys(inner for node in core for inner in snapshot.extent(snapshot.whole(node))))
    reached = spread(snapshot, start, reverse=True).reached if start else []
    return TaskMap(anchors, ranking, reached, *(_tests(context, words, core, start, reached) if core else ({}, [])))


def _anchors(context: Context, task: str, seeds: Sequence[int], paths: Sequence[str], ranking: Ranking) -> list[Placed]:
    snapshot = context.snapshot

    def may_change(node: int) -> bool:
        return not paths or any(is_under(snapshot.nodes[node].file_path, allowed) for allowed in paths)

    hits = _fit_hits(context, task, ranking, is_scoped=bool(paths))
    found = [Placed(node, "seed", may_change(node)) for node in seeds]
    found += [Placed(node, "named", may_change(node) and not seeds) for node in _named(context, task, ranking, paths)]
    is_placed = any(anchor.is_core for anchor in found)
    best = hits[0].score if hits else 0.0
    if best >= LEAST_SCORE or paths:
        for number, hit in enumerate(hit for hit in hits[:_MOST_RETRIEVED] if hit.score >= _RELATED_SHARE * best):
            is_core = not is_placed and number < _MOST_CORE and hit.score >= _CORE_SHARE * best
            found.append(Placed(hit.node, "retrieved", is_core and may_change(hit.node), round(hit.score, 3)))
    held = {snapshot.nodes[anchor.node].file_path for anchor in found if anchor.is_core}
    found += [Placed(snapshot.in_file(p)[0], "path", True) for p in paths if p in snapshot.files and p not in held]
    found += _used(context, [anchor.node for anchor in found if anchor.is_core], _CHORES.sub(" ", task))
    weights = by_position(snapshot, context.engine.feedback.weights_for(task))
    taught = sorted((node for node in weights if weights[node] > 1), key=lambda node: (-weights[node], node))
    found += [Placed(node, "feedback", False) for node in taught[:_MOST_TAUGHT] if found]
    anchors: dict[int, Placed] = {}
    for anchor in sorted(found, key=lambda anchor: not anchor.is_core):
        anchors.setdefault(anchor.node, anchor)
    return _narrowed(context, list(anchors.values()))


def _used(context: Context, core: Sequence[int], task: str) -> list[Placed]:
    """The functions that core functions call and that match the rest of the task. The fix often belongs in one."""
    snapshot, outside = context.snapshot, outside_product(context.snapshot)
    start = [node for node in core if snapshot.nodes[node].kind == "function"]
    if not start:
        return []
    reached = spread(snapshot, start, reverse=False, max_hops=2).reached
    called = [one.node for one in reached if snapshot.nodes[one.node].kind == "function" and not outside[one.node]]
    names = {name for node in start for name in snapshot.nodes[node].qualname.split(".")}
    lexical = matched(context, re.sub(r"\w+", lambda word: word[0] * (word[0] not in names), task)).lexical
    least = max(MIN_SCORE, _USED_SHARE * float(lexical[~outside].max(initial=0.0)))
    fitting = sorted((node for node in called if lexical[node] >= least), key=lambda node: -lexical[node])
    return [Placed(node, "used", False) for node in fitting[:_MOST_USED]]


def _narrowed(context: Context, anchors: list[Placed]) -> list[Placed]:
    """A file or class that holds a better-placed symbol stands back: its other users are beside the point."""
    snapshot, kept = context.snapshot, []
    for anchor in anchors:
        inside = snapshot.extent(anchor.node)[1:] if anchor.origin in ("retrieved", "named") else []
        inner = [other for other in anchors if other.node in inside]
        if not any(other.is_core or not anchor.is_core for other in inner):
            kept.append(anchor)
    return kept


def _fit_hits(context: Context, task: str, ranking: Ranking, *, is_scoped: bool) -> list[Hit]:
    """Product code, and whatever else is the very best hit. A file gives way to its own best symbol."""
    snapshot, outside, hits = context.snapshot, outside_product(context.snapshot), dict[int, Hit]()
    is_about_prose = bool(re.search(r"\b(docs?|documentation|readme|changelog|tests?)\b", task, re.IGNORECASE))
    for hit in ranking.hits[:200]:
        node = snapshot.nodes[hit.node]
        is_product = not outside[hit.node] and snapshot.files[node.file_path].parsed
        if is_stated(node.id) or not (is_product or (not hits and (is_scoped or is_about_prose))):
            continue
        if node.parent < 0:
            symbols = (h for h in ranking.hits if h.node != hit.node and snapshot.file_of[h.node] == hit.node)
            symbol = next((h for h in symbols if h.lexical >= _CORE_SHARE * hit.lexical), None)
            hit = symbol._replace(score=hit.score) if symbol else hit
        hits.setdefault(hit.node, hit)
    return list(hits.values())


def _named(context: Context, task: str, ranking: Ranking, paths: Sequence[str]) -> Iterator[int]:
    """What the task names in code spelling. Among a few namesakes, the task's other words choose."""
    snapshot, outside = context.snapshot, outside_product(context.snapshot)
    ranks = {hit.node: number for number, hit in enumerate(ranking.hits[:20])}
    words = ((quoted or plain.strip(".-"), bool(quoted or called)) for quoted, plain, called in _WORD.findall(task))
    names = dict.fromkeys(w.removesuffix("()") for w, is_marked in words if is_marked or _SPELLED_LIKE_CODE.search(w))
    for name in [name for name in names if name and name[0] not in "/~" and "\0" not in name][:_MOST_NAMES]:
        nodes = [node for node in context.nodes_named(name) if not is_stated(snapshot.nodes[node].id)]
        nodes = [n for n in nodes if not outside[n]] or [n for n in nodes if len(nodes) == 1]
        nodes = [n for n in nodes if any(is_under(snapshot.nodes[n].file_path, p) for p in paths)] or nodes
        if len(nodes) == 1:
            yield nodes[0]
        elif known := [node for node in nodes if node in ranks]:
            yield min(known, key=ranks.__getitem__)


def _tests(
    context: Context, task: str, core: Collection[int], start: Sequence[int], reached: Sequence[Reached]
) -> tuple[dict[str, str], list[str]]:
    """Test files score up to 1 each for reaching the code, for bearing its file's name and for the task's words."""
    snapshot = context.snapshot
    by_file, changed = tests_reached(snapshot, start, reached, context.line), [snapshot.nodes[node] for node in core]
    languages, own = {node.language for node in changed}, {node.file_path for node in changed}
    files = [
        path
        for path, role in file_roles(snapshot).items()
        if path in by_file or (role == "test" and snapshot.files[path].language in languages)
    ]
    words: dict[str, float] = {}
    for hit in ranked(context, task, files, use_graph=False).hits if files else ():
        words.setdefault(snapshot.nodes[hit.node].file_path, hit.lexical)
    best, stems, scored = max(words.values(), default=0.0) or 1.0, set(map(_stem, own)), []
    for path in files:
        tests, is_namesake = by_file.get(path, []), path in own or _TEST_AFFIX.sub("", _stem(path)) in stems
        match = (words.get(path, 0.0) / best) ** 2
        if tests:
            reach = min(1.0, 0.6 + len(tests) / 10) / max(1, tests[0].hops)
            why = f"{counted(len(tests), 'test reaches', 'tests reach')} it"
        elif (match >= 0.6 and best >= LEAST_SCORE) or (is_namesake and match >= 0.25) or path in own:
            reach, why = 0.0, "by its name" if is_namesake else "by the task's words"
        else:
            continue
        if tests or holds_tests(snapshot, path, context.line):
            scored.append((-(reach + 0.5 * is_namesake + match), path, why))
    scored.sort()
    return {path: why for score, path, why in scored[:_MOST_TESTS] if score <= scored[0][0] * 0.4}, list(by_file)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
