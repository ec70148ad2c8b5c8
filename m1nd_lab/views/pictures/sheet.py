"""A drawing that scrolls if it is wide. Its module has `svg(data, styles)`, which also serves `save`."""

import base64
from collections.abc import Callable
from typing import TypeVar

from markupsafe import Markup

from m1nd_lab.views.assets import render, styles
from m1nd_lab.views.page import Page

_Data = TypeVar("_Data")


def own_styles() -> Markup:
    return styles("theme", "slice", "uml")


def sheet(
    page: Page, number: int, svg: Callable[[_Data, str], tuple[Markup, float]], data: _Data, legend: str
) -> Markup:
    drawing, width = svg(data, "" if page.live else own_styles())
    # An untrusted notebook strips inline SVG, but keeps an image.
    encoded = None if page.live else base64.b64encode(drawing.encode()).decode()
    return render("uml.html", "sheet", number, drawing, encoded, width, legend)
