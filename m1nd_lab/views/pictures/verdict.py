"""A batch's verdict, with its reasons and the check's two runs side by side."""

from markupsafe import Markup

from m1nd_lab.verbs.editing.verification import Verification
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page


def draw(page: Page, number: int, verification: Verification, state: BlockState) -> Markup:
    return render("batch.html", "verdict", verification)
