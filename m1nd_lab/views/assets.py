"""The templates, styles and scripts in `widgets/`."""

import base64
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from m1nd_lab.wording import code_spans

_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "_widgets" if (_PACKAGE / "_widgets").is_dir() else _PACKAGE.parent / "widgets"
_NOT_XML = re.compile(r"[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def render(template: str, macro: str, *arguments: Any, **named: Any) -> Markup:
    """Call a macro of a template. Whatever it is given is escaped, unless that is markup already."""
    return Markup(getattr(_environment().get_template(template).module, macro)(*arguments, **named))


def encoded_svg(svg: str) -> str:
    """For the address of an image. A name may hold characters that XML cannot spell, and one would blank the image."""
    return base64.b64encode(_NOT_XML.sub("\ufffd", svg).encode()).decode()


@cache
def styles(*names: str) -> Markup:
    """The named style sheets, or all of them, without comments and indentation."""
    shared = ("theme", "card", "code", "slice", "console")
    files = [FOLDER / "styles" / f"{name}.css" for name in names or shared]
    files += [] if names else sorted(file for file in (FOLDER / "styles").glob("*.css") if file.stem not in shared)
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return Markup(re.sub(r"\s*\n\s*", " ", re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)))


@cache
def script() -> str:
    """The ES modules as one. A widget loads its module from a blob, where relative imports cannot work."""
    files = sorted((FOLDER / "scripts").glob("*.js"), key=lambda file: file.name == "widget.js")
    return "\n".join(re.sub(r"(?m)^import .* from \"\./.*\n", "", file.read_text(encoding="utf-8")) for file in files)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["with_code"] = _with_code
    return environment


def _with_code(text: str) -> Markup:
    """Text as text, but for what its author put in backticks."""
    return Markup().join(Markup("<code>{}</code>").format(p) if is_code else p for p, is_code in code_spans(text))
