"""The paths that delegated work touched, by how well the map foresaw them."""

from markupsafe import Markup

from m1nd_lab.investigation.delegations import PathClass
from m1nd_lab.verbs.memory.remembered import shown_author
from m1nd_lab.verbs.missions.debrief import Debriefed
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section

_TITLES: dict[PathClass, str] = {
    "expected_change": "Expected to change",
    "in_scope": "In scope",
    "dependent_contact": "Dependents",
    "unpredicted": "Not on the map",
}
_MOST_PATHS = 20


def draw(page: Page, number: int, answer: Debriefed, state: BlockState) -> Markup:
    classes = [(name, title, answer.conformance.paths(name)) for name, title in _TITLES.items()]
    taught = {row.path: row.feedback for row in answer.learned.taught}
    content = render("delegation.html", "debrief", answer, classes, taught, _MOST_PATHS, shown_author)
    return section(number, content)
