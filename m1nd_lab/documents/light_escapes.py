"""Any text as one line of L1GHT. What the format would act on becomes a character reference, as Markdown has them."""

import re

from m1nd_lab.documents.light import GLYPHS

_REFERENCE = re.compile(r"&#(\d{1,7});")
_ANYWHERE = (
    r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffd]|^\s|\s\Z"
    rf"|&(?=#?\w{{1,32}};)|<(?=[A-Za-z/!?])|\[(?=\s{{0,9}}(?:{'|'.join(sorted(set(GLYPHS.values())))}))"
)
_IN_FIELD = re.compile(_ANYWHERE)
_IN_MARKER = re.compile(rf"{_ANYWHERE}|[\[\]]")
_IN_HEADING = re.compile(rf"{_ANYWHERE}|#\Z")
# A line must not open a heading, a fence, a rule, a list or a quote, nor look like a line of frontmatter.
_IN_PROSE = re.compile(rf"{_ANYWHERE}|^[-#*+>=]|^\d(?=\d{{0,8}}[.)]\s)|`(?=``)|~(?=~~)|^[A-Z](?=[\w-]{{0,60}}:)")


def as_field(text: str) -> str:
    return _IN_FIELD.sub(_reference, text)


def as_marker_value(text: str) -> str:
    return _IN_MARKER.sub(_reference, text)


def as_heading(text: str) -> str:
    return _IN_HEADING.sub(_reference, text)


def as_prose(text: str) -> str:
    return _IN_PROSE.sub(_reference, text)


def unescaped(written: str) -> str:
    return _REFERENCE.sub(_character, written.strip())


def _reference(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"


def _character(found: re.Match[str]) -> str:
    code = int(found[1])
    return found[0] if code > 0x10FFFF else "\ufffd" if 0xD800 <= code <= 0xDFFF else chr(code)
