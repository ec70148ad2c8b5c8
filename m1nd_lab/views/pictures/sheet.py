"""A drawing that scrolls if it is wide. Its module has `svg(data, styles)`."""

from collections.abc import Callable
from typing import TypeVar

from markupsafe import Markup

from m1nd_lab.views.assets import encoded_svg, render, styles
from m1nd_lab.views.page import Page

_Data = TypeVar("_Data")


def sheet(
    page: Page, number: int, svg: Callable[[_Data, str], tuple[Markup, float]], data: _Data, legend: str
) -> Markup:
    drawing, width = svg(data, "" if page.live else styles("theme", "slice", "uml"))
    # An untrusted notebook strips inline SVG, but keeps an image.
    encoded = None if page.live else encoded_svg(drawing)
    return render("uml.html", "sheet", number, drawing, encoded, width, legend)
