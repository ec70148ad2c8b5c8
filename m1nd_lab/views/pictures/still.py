"""A picture as an image. An untrusted notebook strips styles and inline SVG, but keeps an image."""

from markupsafe import Markup

from m1nd_lab.views.assets import encoded_svg, render, styles


def as_image(content: Markup, sheet: str, height: int, description: str) -> Markup:
    """`content` must be well-formed XML. It is laid out at whatever width the image is given."""
    drawn = render("still.html", "file", content, styles("theme", sheet))
    return render("still.html", "image", encoded_svg(drawn), height, description)
