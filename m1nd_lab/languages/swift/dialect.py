"""Recent syntax that the grammar cannot read, rewritten as older syntax with the same names on the same lines."""

import re

_RECENT = re.compile(
    r"""(?P<kept>//.*|/\*[\s\S]*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*"?)
    | (?P<name>`[^`\n]*`)
    | (?P<bounds>\bassociatedtype[ ]\w+:[\w., ]+)
    | (?<=\bthrows)\([\w. ]+\)
    | \bnonisolated\(\w+\)
    | (?<![.\w])(?<!let[ ])(?<!var[ ])(?<!func[ ])(?:sending|borrowing|consuming|isolated|copy|consume|unsafe)
      [ ](?=[\w@(\[])(?!(?:in|as|is|else|where)\b|\w+:)
    | (?<=[\[ (])~(?=\w)
    | @_implicitSelfCapture | @_inheritActorContext
    """,
    re.VERBOSE,
)


def in_older_syntax(content: str) -> str:
    return _RECENT.sub(_rewritten, content)


def _rewritten(found: re.Match[str]) -> str:
    if found["name"]:
        return f"`{re.sub(r'[^A-Za-z0-9]', '_', found['name'][1:-1])}`"
    return found["kept"] or (found["bounds"] or "").replace(",", " &")
