"""A report as one page that needs no script and no network."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.editing.plans import FileDiff
from m1nd_lab.graph.slice import Slice
from m1nd_lab.investigation.callers import signed
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Code, Diagram
from m1nd_lab.verbs.reading.drawn import Drawn
from m1nd_lab.views.assets import render, styles
from m1nd_lab.views.folding import fold
from m1nd_lab.views.layout import lay_out
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import badge
from m1nd_lab.views.pictures import diff
from m1nd_lab.views.reports.contents import MOST_EDITS, Reply, Report
from m1nd_lab.views.reports.wording import asked_by, moment_of

_MOST_STEPS = 300
_STYLES = ("theme", "card", "code", "slice", "uml", "console", "diff", "exported/report")


class _Parts:
    """What the template calls to draw the things that it shares with the views."""

    asked_by = staticmethod(asked_by)
    moment_of = staticmethod(moment_of)

    def __init__(self) -> None:
        self._page = Page(Answer(summary=""))

    def who(self, written: Reply) -> Markup:
        return badge(written.client, signed(written))

    def code(self, code: Code) -> Markup:
        return self._page.code(code, len(code.lines))

    def diff(self, files: Sequence[FileDiff]) -> Markup:
        return diff.draw(self._page, 0, files, BlockState())

    def graph(self, graph: Slice) -> Markup:
        return render("slice.html", "drawing", lay_out(fold(graph)), None)

    def diagram(self, diagram: Drawn) -> Markup:
        """Inline, as in a live view, so that its words can be searched for."""
        pictures = (block.picture for block in diagram.blocks() if isinstance(block, Diagram) and block.picture)
        return Page(diagram, live=True).picture(0, next(pictures), BlockState())


def as_html(report: Report) -> str:
    steps, edits = report.steps[-_MOST_STEPS:], report.changes[-MOST_EDITS:]
    return str(render("report.html", "document", report, _Parts(), steps, edits, styles(*_STYLES)))
