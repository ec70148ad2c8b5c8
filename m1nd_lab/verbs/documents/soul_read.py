import os
from collections.abc import Mapping
from typing import Annotated, Any, Self

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.documents.soul import USUAL_PATHS, read_soul
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.roots import Place
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.reading.access import need_to_read, read_text
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.wording import clipped, counted, quoted

_MOST_HEADINGS = 30


class SoulText(Answer, frozen=True, kw_only=True):
    schema: str = "m1nd-soul-read-v0"
    soul_path: str
    headline: str | None
    section: str | None
    first_line: int
    content: str

    def blocks(self) -> list[Block]:
        return [Code(self.soul_path, self.first_line, self.content.split("\n"))]

    def row_count(self) -> int:
        return self.content.count("\n") + 1

    def page(self, start: int, stop: int) -> Self:
        return replace(
            self, first_line=self.first_line + start, content="\n".join(self.content.split("\n")[start:stop])
        )


def soul_place(context: Context, given: str | None) -> Place:
    if not context.roots.loaded:
        raise needs_ingest(context.index)
    wanted = [given] if given else USUAL_PATHS
    for place in map(context.roots.locate, wanted):
        if os.path.lexists(place.absolute):
            return place
    hint = (
        "Write one in Markdown, with sections such as North Star, Current State, Access Map, Known Problems and "
        "Open Questions, or pass soul_path."
    )
    reason = f"There is no soul file at {clipped(' or '.join(wanted), 300)}."
    raise Refusal("path_not_found", reason, hint, call("glob", pattern="**/*.md"))


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    is_read = not arguments.get("verify_curator_report")
    return need_to_read(context, soul_place(context, arguments["soul_path"])) if is_read else None


READING_THE_SOUL = Approval("a git-ignored file", _need)


@verb(
    example={"soul_path": "README.md"},
    stages=("orient", "handoff"),
    cues="hand-off handoff document pathos soul north star doctrine onboarding",
    needs_graph=False,
    approval=READING_THE_SOUL,
)
def soul_read(
    context: Context, *, soul_path: PathRef | None = None, section: Annotated[str, Field(max_length=200)] | None = None
) -> SoulText:
    """Read the project's hand-off document.

    It says nothing of whether the text is still true: `soul_check` does.

    Args:
        soul_path: The file. By default docs/PATHOS.md, or else PATHOS.md.
        section: A part of a heading, in any case.
    """
    place = soul_place(context, soul_path)
    text = read_text(context, place)
    soul, first, last, title = read_soul(text.content), 1, text.line_count, None
    if section and section.strip():
        holders = [heading for heading in soul.headings if section.strip().casefold() in heading.text.casefold()]
        if not holders:
            headings = [heading.text for heading in soul.headings[:_MOST_HEADINGS]]
            reason = f"No heading of {place.path} holds {quoted(section)}."
            raise Refusal(
                "invalid_params", reason, "Choose one of these.", context.retry(section=None), candidates=headings
            )
        level, title, first = min(holders, key=lambda heading: (heading.level == 1, len(heading.text)))
        last = next((h.line - 1 for h in soul.headings if h.line > first and h.level <= level), last)
    lines = text.lines()[first - 1 : last]
    answer = SoulText(
        summary=f"{clipped(title or soul.headline or place.path, 100)}: {counted(len(lines), 'line')}, not checked.",
        soul_path=place.path,
        headline=soul.headline,
        section=title,
        first_line=first,
        content="\n".join(lines).rstrip("\n"),
    )
    return answer.then(call("soul_check", soul_path=soul_path), "See how much of it is still true")
