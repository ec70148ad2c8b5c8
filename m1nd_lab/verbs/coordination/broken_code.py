"""The finders of syntax errors and broken references."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from m1nd_lab.analysis.breakage import Broken, broken_uses, mentions
from m1nd_lab.analysis.comparison import Comparison, Side
from m1nd_lab.analysis.lost_variables import lost_variables, uses_of_lost
from m1nd_lab.analysis.strict_syntax import new_rejection, rejection
from m1nd_lab.analysis.written_arguments import argument_counts, takes
from m1nd_lab.graph.model import Node, Relation, Trait, file_id
from m1nd_lab.indexing.versions import Version
from m1nd_lab.investigation.watching.alerts import MOST_SITES, Problem, Site
from m1nd_lab.investigation.watching.baseline import Change, has_syntax_error
from m1nd_lab.refusal import Call
from m1nd_lab.source.roles import ROLE_ORDER, role_of
from m1nd_lab.verbs.places import line_of_syntax_error, view_around
from m1nd_lab.wording import clipped, counted, label_of

SYNTAX_ERROR, BROKEN_REFERENCE = "syntax_error", "broken_reference"
_LONGEST_LINE = 160


def syntax_errors(change: Change, standing: Sequence[Problem]) -> Iterator[Problem]:
    """In a file that never parsed the parser may be at fault, so a new one gets a warning and an old one nothing."""
    known = {problem.file: problem for problem in standing}
    yield from (problem for path, problem in known.items() if path not in change.was and _is_faulty(change.disk, path))
    for path in change.was:
        part, has_parsed = change.disk.snapshot.files.get(path), path in change.held
        is_news = has_parsed or path in known or (path in change.added and role_of(path) != "fixture")
        if part and is_news and has_syntax_error(part):
            line = line_of_syntax_error(part.problem or "")
            message = f"{path} no longer parses." if has_parsed else f"The new file {path} does not parse."
            yield _syntax_problem(change, path, line, message, is_error=has_parsed)
        elif part and not has_syntax_error(part):
            yield from _strictly_rejected(change, path, known.get(path))


def _strictly_rejected(change: Change, path: str, standing: Problem | None) -> Iterator[Problem]:
    """What the graph's lenient parser lets through, and a write would be blamed for."""
    data = change.disk.data(path)
    found, is_new = rejection(path, data), path in change.added
    if found is None or (is_new and role_of(path) == "fixture"):
        return
    news = found if is_new or path in change.lost else new_rejection(path, change.before.data(path), data)
    if standing:  # One fault after another is still the same problem.
        is_error, opening = standing.severity == "error", f"{path} still does not parse"
    elif news:
        is_error = not is_new and news.is_certain
        opening = f"The new file {path} does not parse" if is_new else f"{path} no longer parses"
    else:
        return
    yield _syntax_problem(change, path, found.line, f"{opening}: {found.message}.", is_error=is_error)


def _syntax_problem(change: Change, path: str, line: int, message: str, *, is_error: bool) -> Problem:
    site = Site(path, line, _text(change.disk, path, line))
    return Problem(
        f"{SYNTAX_ERROR} {path}", SYNTAX_ERROR, "error" if is_error else "warning", message, path, [site], 1,
        _reading(site), [_mark(site)],
    )  # fmt: skip


def _is_faulty(disk: Version, path: str) -> bool:
    part = disk.snapshot.files.get(path)
    return part is not None and (has_syntax_error(part) or rejection(path, disk.data(path)) is not None)


def broken_references(change: Change, standing: Sequence[Problem]) -> Iterator[Problem]:
    """One problem for each symbol or file that uses have lost.

    A standing one is judged by undoing its cause alone, under today's callers. So it lasts when a broken line is
    edited but not mended, and ends however it is mended.
    """
    found = _problems(change, change.before, change.edited) if change.edited else {}
    again: dict[tuple[tuple[str, str | None], ...], list[Problem]] = defaultdict(list)
    for problem in standing:
        if _may_concern(change, problem):
            again[tuple(sorted(problem.origin.items()))].append(problem)
        else:
            found.setdefault(problem.key, problem)
    for origin, problems in again.items():
        undone = change.undone(dict(origin))
        today = _problems(change, undone, dict(origin), again=True) if undone else {}
        for problem in problems:
            if left := today.get(problem.key) if undone else _if_still_written(change, problem):
                found[problem.key] = replace(left, origin=problem.origin)
    yield from found.values()


def _problems(
    change: Change, before: Version, digests: Mapping[str, str | None], *, again: bool = False
) -> dict[str, Problem]:
    after = change.after
    found = Comparison(Side(before.snapshot, before.lines), Side(after.snapshot, after.lines))
    old, new, variables = before.snapshot, after.snapshot, lost_variables(found)
    resigned = {new.nodes[c.after]: old.nodes[c.before] for c in found.changes if c.how == "signature"}
    groups: dict[str, list[Broken]] = defaultdict(list)
    others = [*(uses_of_lost(found, variables) if variables else ()), *(_reworded(found) if again else ())]
    for use in broken_uses(found, others):
        target = use.target
        if target not in resigned:
            groups[target.id if target.file_path in new.files else file_id(target.file_path)].append(use)
        elif use.is_matched or _is_written_for(resigned[target], use, after):
            groups[f"{target.id} {resigned[target].arity}"].append(use)
    problems = (_problem(change, subject, uses, before, digests) for subject, uses in groups.items())
    return {problem.key: problem for problem in problems}


def _reworded(found: Comparison) -> Iterator[Broken]:
    """Calls in the very file of their target. Undoing that file undoes them too, so an edited one would be missed."""
    old, new = found.before.snapshot, found.after.snapshot
    for change in found.changes:
        target = found.node(change)
        own = new.in_file(target.file_path) if target.file_path in new.files else range(0)
        if change.how == "signature":
            rows = new.incoming.of(change.after)
            rows = rows[new.edges.relation[rows] == Relation.CALLS]
            calls = list(zip(new.edges.source[rows].tolist(), new.edges.line[rows].tolist(), strict=True))
            reason = f"{target.qualname} takes another number of arguments"
        elif change.how == "removed" and not any(new.nodes[node].name == target.name for node in own):
            sites = new.open_sites
            calls = sites[sites["name"] == old.name_keys[change.before]][["source", "line"]].tolist()
            reason = f"{target.qualname} was removed"
        else:
            continue
        yield from (Broken(source, line, target, False, reason) for source, line in calls if source in own)


def _is_written_for(earlier: Node, use: Broken, after: Version) -> bool:
    """Files are saved one by one, so a call that did not change with its target may have been mended before."""
    caller, target = after.snapshot.nodes[use.source], use.target
    names = [*target.qualname.split(".")[-2:], "super", "this"] if target.traits & Trait.CONSTRUCTOR else [target.name]
    counts = argument_counts(after.lines(caller.file_path), use.line, names, caller.language)
    return any(takes(earlier.arity, count) and not takes(target.arity, count) for count in counts)


def _problem(
    change: Change, subject: str, uses: Sequence[Broken], before: Version, digests: Mapping[str, str | None]
) -> Problem:
    nodes, files = change.after.snapshot.nodes, change.after.snapshot.files
    uses = sorted(uses, key=lambda use: (not use.is_certain, ROLE_ORDER.index(role_of(nodes[use.source].file_path))))
    sites = list({(site.file_path, site.line): site for site in (_site(change, use) for use in uses)}.values())
    target, certain = uses[0].target, sum(not site.note for site in sites)
    home, users = target.file_path, {site.file_path for site in sites}
    cause = uses[0].reason if home in files else f"{home} is gone"
    cause = cause.replace("this call is", "calls are").replace("this no longer leads", "uses no longer lead")
    if cause.startswith("it may mean"):
        cause = f"{target.qualname} was removed"
    counts = [f"{counted(certain, 'use')} broken"] * bool(certain)
    counts += [f"{counted(len(sites) - certain, 'use')} possibly broken"] * (certain < len(sites))
    # Where the symbol's own file changed, the cause is not in its users.
    others = [path for path in digests if path != home and not (home in digests and path in users)]
    causes = [home] * (home in digests) + [p for p in others if mentions("\n".join(before.lines(p)), target.name)]
    origin = {path: digests[path] for path in causes or digests}
    return Problem(
        f"{BROKEN_REFERENCE} {subject}", BROKEN_REFERENCE, "error" if certain else "warning",
        f"{cause}: {', '.join(counts)}.", next(iter(origin)), sites[:MOST_SITES], len(sites), _reading(sites[0]),
        sorted({_mark(site) for site in sites}), origin,
    )  # fmt: skip


def _site(change: Change, use: Broken) -> Site:
    path, line = change.after.snapshot.nodes[use.source].file_path, use.line
    text = _text(change.after, path, line)
    if path in change.held:  # The line has its number from the last version that parsed.
        line = min(_lines_saying(change.disk, path, text), key=lambda number: abs(number - use.line), default=line)
    return Site(path, line, text, "" if use.is_certain else "possible")


def _may_concern(change: Change, problem: Problem) -> bool:
    if problem.evidence_total > len(problem.evidence) and change.edited:
        return True
    here = (site for site in problem.evidence if site.file_path in change.after.snapshot.files)
    if any(site.text != _text(change.disk, site.file_path, site.line or 1) for site in here):
        return True  # The use may lie outside the watched folders.
    paths = {*problem.origin, *(site.file_path for site in problem.evidence)}
    name = label_of(problem.key).partition(" ")[0].partition("#")[0]
    name = name.partition(".")[0] if problem.key.count("::") == 1 else name.rpartition(".")[2]
    return any(path in paths or name in "\n".join(change.after.lines(path)) for path in change.edited)


def _if_still_written(change: Change, problem: Problem) -> Problem | None:
    """All that can be told once the earlier source is lost."""
    files = change.after.snapshot.files
    is_undone = all(digest == (files[p].digest if p in files else None) for p, digest in problem.origin.items())
    is_written = any(_lines_saying(change.after, site.file_path, site.text) for site in problem.evidence)
    return problem if not is_undone and (is_written or problem.evidence_total > len(problem.evidence)) else None


def _lines_saying(version: Version, path: str, text: str) -> list[int]:
    return [number for number in range(1, len(version.lines(path)) + 1) if _text(version, path, number) == text]


def _text(version: Version, path: str, line: int) -> str:
    return clipped("".join(version.lines(path)[line - 1 : line]).strip(), _LONGEST_LINE)


def _mark(site: Site) -> str:
    return f"{zlib.crc32(f'{site.file_path} {site.text} {site.note}'.encode(errors='replace')):x}"


def _reading(site: Site) -> Call:
    return view_around(site.file_path, site.line or 1)
