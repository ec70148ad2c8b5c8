"""Lines of code without their comments and strings, for what the graph lacks and has to be read from the text."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

_LONGEST_LINE = 400
_HASH_COMMENTS = ("python", "ruby")
_SINGLE_QUOTED = (*_HASH_COMMENTS, "javascript", "typescript", "php")  # Elsewhere that is a character or a lifetime.
_FILLED_IN = re.compile(r"\{([\w.]+)")


def code_lines(lines: Iterable[tuple[int, str]], language: str) -> Iterator[tuple[int, str]]:
    """Of a string, only the names that it has filled in are left."""
    no_code, closer = _no_code(language), ""
    for number, text in lines:
        parts, position = [], 0
        while position < len(text):
            if closer:
                end = text.find(closer, position)
                parts += _FILLED_IN.findall(text, position, len(text) if end < 0 else end) if closer != "*/" else []
                position, closer = (len(text), closer) if end < 0 else (end + len(closer), "")
            elif found := no_code.search(text, position):
                parts += [text[position : found.start()], *_FILLED_IN.findall(found["string"] or "")]
                position, closer = found.end(), (found["long"] or "").replace("/*", "*/")
            else:
                parts.append(text[position:])
                break
        yield number, " ".join(parts)[:_LONGEST_LINE]


@cache
def _no_code(language: str) -> re.Pattern[str]:
    long, comment = ("\"\"\"|'''", "#") if language in _HASH_COMMENTS else (r'"""|`|/\*', "//")
    single = r"'(?:\\.|[^'\\])*+'?" if language in _SINGLE_QUOTED else r"'\\?.'"
    return re.compile(rf'(?P<long>{long})|(?P<string>"(?:\\.|[^"\\])*+"?|{single})|{comment}.*')
