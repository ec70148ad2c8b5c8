"""The types that YARD comments give to parameters and results."""

import re

RESULT = "return"  # In place of a parameter's name.

_PARAMETER = re.compile(r"^\s*@param +(?:(\w+):? +\[([^\]\n]+)\]|\[([^\]\n]+)\] +(\w+))", re.MULTILINE)
_RESULT = re.compile(r"^\s*@return +\[([^\]\n]+)\]", re.MULTILINE)
_TYPE = re.compile(r"(Array<)?((?:::)?[A-Z]\w*(?:::[A-Z]\w*)*)(?(1)>)")


def documented_types(comment: str) -> dict[str, tuple[str, bool]]:
    """The class of each that has just one besides nil, and whether it is that of an array's items."""
    written = {match[1] or match[4]: match[2] or match[3] for match in _PARAMETER.finditer(comment)}
    written[RESULT] = ",".join(_RESULT.findall(comment))
    found = {}
    for name, text in written.items():
        options = {option.strip() for option in text.split(",")} - {"nil", "NilClass", "false"}
        if len(options) == 1 and (match := _TYPE.fullmatch(options.pop())):
            found[name] = match[2], bool(match[1])
    return found
