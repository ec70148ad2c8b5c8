"""The finder of antibody matches that a change brings."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from m1nd_lab.investigation.antibodies import Antibodies, Antibody
from m1nd_lab.investigation.tags import Tags
from m1nd_lab.investigation.watching.alerts import MOST_SITES, Problem, Site
from m1nd_lab.investigation.watching.baseline import Change
from m1nd_lab.retrieval.shapes import Match
from m1nd_lab.verbs.places import view_around
from m1nd_lab.wording import clipped, quoted

ANTIBODY_MATCH = "antibody_match"


class KnownBugs:
    """One problem for each antibody and file, which lasts while one of its new matches does."""

    def __init__(self, antibodies: Antibodies, tags: Tags) -> None:
        self._antibodies = antibodies
        self._tags = tags

    def __call__(self, change: Change, standing: Sequence[Problem]) -> Iterator[Problem]:
        paths = {*change.was, *(problem.file for problem in standing)}
        if not paths or not self._antibodies.enabled():
            return
        marks = {problem.key: problem.marks for problem in standing}
        for found in self._antibodies.across(change.before.snapshot, change.after.snapshot, self._tags.all(), paths):
            prefix, new = f"{ANTIBODY_MATCH} {found.antibody.antibody_id} ", {match.key for match in found.new}
            if not found.is_whole:  # An unfinished search proves nothing mended.
                yield from (problem for problem in standing if problem.key.startswith(prefix))
            by_file = defaultdict(list)
            for match in found.matches:
                if match.key in new or _mark(match) in marks.get(prefix + match.file_path, ()):
                    by_file[match.file_path].append(match)
            for path, matches in by_file.items():
                yield _problem(change, prefix + path, found.antibody, matches)


def _mark(match: Match) -> str:
    return f"{zlib.crc32(match.key.encode(errors='replace')):08x}"


def _problem(change: Change, key: str, antibody: Antibody, matches: Sequence[Match]) -> Problem:
    path, nodes = matches[0].file_path, change.after.snapshot.nodes
    lines = change.after.lines(path)
    sites = [
        Site(path, m.line, clipped("".join(lines[m.line - 1 : m.line]).strip(), 160), "; ".join(m.doubts))
        for m in matches[:MOST_SITES]
    ]
    names = clipped(", ".join(dict.fromkeys(nodes[match.nodes[0]].qualname for match in matches)), 100)
    return Problem(
        key, ANTIBODY_MATCH, "error" if antibody.severity == "critical" else "warning",
        f"The known bug {quoted(antibody.name)} ({antibody.antibody_id}) now matches {names}.", path, sites,
        len(matches), view_around(path, matches[0].line), sorted(map(_mark, matches)),
    )  # fmt: skip
