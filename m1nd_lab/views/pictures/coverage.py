"""What was read: the share of each folder, and within each file the lines."""

from markupsafe import Markup

from m1nd_lab.verbs.session.coverage_session import Coverage
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page


def draw(page: Page, number: int, coverage: Coverage, state: BlockState) -> Markup:
    files = sorted(coverage.visited, key=lambda file: (not file.changed, -file.lines_read))[: state.shown + 4]
    body = render("session.html", "coverage", coverage.folders, files)
    return page.paged(number, body, len(coverage.visited) - len(files))
