"""Conditions that the build configuration decides: CPython on Linux."""

import re

from tree_sitter import Node

from m1nd_lab.languages.trees import parts_of, text_of

_SETTINGS = {"sys.platform": "linux", "os.name": "posix", "platform.system()": "Linux"}
_MAIN_GUARD = re.compile(r"__name__\s*==\s*.__main__.|.__main__.\s*==\s*__name__")
_TEST = re.compile(
    r"(sys\.platform|os\.name|platform\.system\(\))\s*(==|!=|not in|in|\.startswith)\s*([(\[{]*\s*['\"][^()]*\)*)"
)


def decided(condition: Node) -> bool | None:
    """Whether a condition holds under the build configuration, or None if that does not decide it."""
    if condition.type in ("not_operator", "parenthesized_expression") and (parts := parts_of(condition)):
        inner = decided(parts[0])
        return inner if inner is None or condition.type != "not_operator" else not inner
    if condition.type not in ("comparison_operator", "call"):
        return None
    test = _TEST.fullmatch(text_of(condition))
    if not test:
        return None
    setting, operator, values = _SETTINGS[test[1]], test[2], re.findall(r"['\"]([^'\"]*)['\"]", test[3])
    if operator == ".startswith":
        return setting.startswith(tuple(values))
    return (setting in values) == (operator in ("==", "in"))


def is_main_guard(condition: Node | None) -> bool:
    """What is bound under `if __name__ == "__main__"` is not what importers get."""
    return condition is not None and bool(_MAIN_GUARD.fullmatch(text_of(condition)))
