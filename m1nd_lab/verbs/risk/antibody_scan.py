"""Looking for the stored shapes of bugs."""

from collections import Counter
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.investigation.antibodies import MOST_MATCHES, MOST_STORED, SEVERITIES, Antibody, Severity
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.matching import PatternError
from m1nd_lab.retrieval.shapes import Found, MatchMode, Shapes
from m1nd_lab.text.answer import Answer, ProofState
from m1nd_lab.text.blocks import Block, Listing
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.risk.antibody_matches import SIMILARITY, AntibodyMatch, match_row, stored, unfit_roles
from m1nd_lab.wording import counted, quoted

_Count = Annotated[int, Field(ge=1, le=MOST_MATCHES)]
_Ids = Annotated[list[Annotated[str, Field(max_length=40)]], ONE_OR_MORE, Field(max_length=MOST_STORED)]
_MOST_GAPS = 5


class Scanned(Answer, frozen=True, kw_only=True):
    """With `scope=changed`, `nodes_scanned` counts those of the changed files."""

    paged: ClassVar = {"matches": 1}

    matches: list[AntibodyMatch]
    total_matches: int
    antibodies_checked: int
    nodes_scanned: int
    timed_out_antibodies: list[str]

    def blocks(self) -> list[Block]:
        titles = {m.antibody_id: f"{m.antibody_name} ({m.antibody_id}, {m.severity})" for m in self.matches}
        return [
            Listing([match.row() for match in self.matches if match.antibody_id == antibody_id], title)
            for antibody_id, title in titles.items()
        ]


@verb(example={}, stages=("review", "diagnose"), cues="antibody known bug shape again recurrence", writes="session")
def antibody_scan(
    context: Context,
    *,
    scope: Literal["all", "changed"] = "all",
    antibody_ids: _Ids | None = None,
    max_matches: _Count = 50,
    min_severity: Severity = "info",
    similarity_threshold: Annotated[float, Field(ge=0, le=1)] = SIMILARITY,
    match_mode: MatchMode = "substring",
    max_matches_per_antibody: _Count = 50,
) -> Scanned:
    """Does a known bug shape occur again?

    Matches each stored pattern against the graph's direct edges. The gravest come first, and of those the surest.

    Args:
        scope: `changed` keeps the matches with a node in a file that has changed since your last scan.
        antibody_ids: Only these, even if they are disabled. By default, all that are enabled.
        max_matches: The most matches to return.
        min_severity: Leave out the antibodies below this.
        similarity_threshold: Where no name holds a label, how alike one must be to stand in. 1 turns that off.
        match_mode: How `label_contains` is compared with names. Only `substring` ignores case.
        max_matches_per_antibody: The most matches to return of each.
    """
    antibodies, snapshot, author = context.engine.antibodies, context.snapshot, context.caller.author
    offered = stored(context, antibody_ids) if antibody_ids else antibodies.enabled()
    chosen = [one for one in offered if SEVERITIES.index(one.severity) >= SEVERITIES.index(min_severity)]
    chosen.sort(key=lambda one: -SEVERITIES.index(one.severity))
    digests = {path: part.digest for path, part in snapshot.files.items()}
    shapes = Shapes(snapshot, context.engine.tags.all(), match_mode, similarity_threshold)
    results: list[tuple[Antibody, Found, list[str] | None]] = []
    for done, one in enumerate(chosen):
        context.progress("Scanning", done, len(chosen))
        paths = antibodies.changed_since_scan(author, one.antibody_id, digests) if scope == "changed" else None
        results.append((one, _found(context, shapes, one, paths), paths))
    ranked = [(one, match) for one, found, _ in results for match in found.matches[:max_matches_per_antibody]]
    ranked.sort(key=lambda pair: (-SEVERITIES.index(pair[0].severity), -pair[1].confidence))
    rows = [match_row(context, *pair) for pair in ranked[:max_matches]]
    shown = Counter(row.antibody_id for row in rows)
    for one, found, paths in results:
        was_told_all = found.is_whole and shown[one.antibody_id] == len(found.matches)
        antibodies.note_scan(
            author, one.antibody_id, len(found.matches), is_total=found.is_whole and paths is None,
            shown_for=digests if was_told_all else None,
        )  # fmt: skip
    files = {path for _, _, paths in results for path in (digests if paths is None else paths)}
    total = sum(len(found.matches) for _, found, _ in results)
    timed_out = [one.antibody_id for one, found, _ in results if found.timed_out]
    gaps = [f"{one.antibody_id}: {unfit_roles(found)}" for one, found, _ in results if found.unfit][:_MOST_GAPS]
    if scope == "changed" and any(paths is None for _, _, paths in results):
        gaps.append("Where no earlier scan of yours in this session showed every match, all files were scanned.")
    where = f" in {counted(len(files), 'changed file')}" * (len(files) < len(digests))
    if not chosen:
        why = (
            f"none is {min_severity} or worse"
            if offered
            else "all are disabled"
            if antibodies.all()
            else "none is stored"
        )
        summary = f"No antibody was checked: {why}."
    else:
        more = " or more" * (bool(total) and not all(found.is_whole for _, found, _ in results))
        summary = f"{counted(total, 'match', 'matches') if total else 'No match'}{more}"
        summary += f" for {counted(len(chosen), 'antibody', 'antibodies')}{where}"
        summary += f", but {', '.join(timed_out[:5])} ran out of time, so the scan is not whole." if timed_out else "."
    answer = Scanned(
        summary=summary,
        matches=rows,
        total_matches=total,
        antibodies_checked=len(chosen),
        nodes_scanned=sum(len(snapshot.files[path].nodes) for path in files),
        timed_out_antibodies=timed_out,
        what_is_missing=gaps,
    ).capped((len(rows), total, "matches"))
    if rows:
        return answer.then(rows[0].location.read_call(), "Read the first match", "proving")
    state: ProofState | None = "blocked" if timed_out or not chosen else None
    return answer.then(call("antibody_list", include_disabled=True), "See what is stored", state)


def _found(context: Context, shapes: Shapes, antibody: Antibody, paths: list[str] | None) -> Found:
    try:
        return shapes.find(antibody.pattern, MOST_MATCHES, paths)
    except PatternError as error:
        reason = f"A label of {antibody.antibody_id}, {quoted(antibody.name)}, is no regular expression: {error}."
        hint = "Leave it out with antibody_ids, or match labels as plain text."
        raise Refusal("invalid_params", reason, hint, context.retry(match_mode=None)) from None
