"""A report's evidence: the cited code as it is today, and the answers that its calls got."""

from collections.abc import Iterator, Sequence

from m1nd_lab.documents.secrets import without_secrets
from m1nd_lab.graph.model import TYPE_KINDS
from m1nd_lab.investigation.sharing import Sharing
from m1nd_lab.investigation.trails import Step, is_in
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Code
from m1nd_lab.verbs.catalog import VERBS
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.stored import stored_answer
from m1nd_lab.views.reports.contents import Exhibit, Source
from m1nd_lab.wording import counted, place_of

MOST_EXHIBITS = 60
_MOST_LINES = 36
_AROUND_CITED = 4


def exhibits_of(context: Context, sources: Sequence[Source], sharing: Sharing) -> tuple[list[Exhibit], int]:
    """The first exhibits, and how many there are. A node that fits in one is shown once, whichever lines are cited."""
    groups: dict[object, list[Source]] = {}
    for source in (source for source in sources if source.anchor.file_path):
        node = context.anchors.source(source.anchor.file_path)[0].get(source.anchor.node_id)
        fits = node is not None and node.line_end - node.line_start < _MOST_LINES
        groups.setdefault(source.anchor.node_id if fits else source.key, []).append(source)
    kept = enumerate(list(groups.values())[:MOST_EXHIBITS], 1)
    return [Exhibit(number, group, *_excerpt(context, group, sharing)) for number, group in kept], len(groups)


def _excerpt(context: Context, sources: Sequence[Source], sharing: Sharing) -> tuple[str, Code | None, str]:
    anchor, standings = sources[0].anchor, {source.standing for source in sources}
    path = anchor.file_path
    if sharing.is_private(path):
        return path, None, "The file is ignored or excluded, so its source is not shown."
    nodes, lines = context.anchors.source(path)
    node = nodes.get(anchor.node_id)
    if node is None:
        return path, None, "It is no longer in the code." if "missing" in standings else "Its source is not indexed."
    first, end = node.line_start, min(node.line_end, len(lines))
    spans = [source.lines for source in sources if source.lines and first <= source.lines[0] <= end]
    is_long = end - first >= _MOST_LINES
    if spans and is_long:
        first, end = max(first, spans[0][0] - _AROUND_CITED), min(end, spans[0][1] + _AROUND_CITED)
    last = min(end, first + _MOST_LINES - 1)
    if is_long and not spans and node.kind in TYPE_KINDS:  # Its head says what it is, and half a method says nothing.
        last = min([last, *(inner.line_start - 1 for inner in nodes.values() if inner.line_start > node.line + 2)])
    # From the file's start, since an excerpt may begin in the middle of a key.
    shown = without_secrets("\n".join(lines[:last]), is_code=True).split("\n")[first - 1 :]
    marked = [line for line in range(first, last + 1) if any(start <= line <= stop for start, stop in spans)]
    when = "as it is now" if any(source.is_in_doubt for source in sources) else "after the edit"
    remarks = [
        f"This is the code {when}, not as it was cited." * ("changed" in standings),
        f"{counted(end - last, 'more line follows', 'more lines follow')}." * (end > last),
    ]
    code = Code(path, first, shown, dict.fromkeys(marked if len(marked) < len(shown) else (), ()))
    return place_of(path, marked[0] if marked and is_long else node.line), code, " ".join(filter(None, remarks))


def writes_source(step: Step) -> bool:
    return step.verb in VERBS and VERBS[step.verb].writes == "source"


def answers_of(context: Context, steps: Sequence[Step]) -> Iterator[tuple[Step, Answer]]:
    journal = context.engine.journal
    for step in (step for step in steps if step.outcome == "ok" and is_in(journal, step)):
        if isinstance(answer := stored_answer(journal, step.seq), Answer):
            yield step, answer
