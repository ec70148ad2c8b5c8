"""Boolean build conditions, as Go, C# and Swift write them."""

import re

_INNERMOST = re.compile(r"\(([^()]*)\)")


def truth_of(condition: str) -> bool | None:
    """Of zeros and ones with `!`, `==`, `!=`, `&&` and `||`. None if its parentheses do not match."""
    text, count = f"({''.join(condition.split())})", 1
    while count:
        text, count = _INNERMOST.subn(lambda group: "1" if _is_flat_true(group[1]) else "0", text)
    return {"0": False, "1": True}.get(text)


def _is_flat_true(text: str) -> bool:
    """Each negation, inequality and zero turns a comparison of truth values around."""
    return any(
        all((factor.count("!") + factor.count("0")) % 2 == 0 for factor in term.split("&&"))
        for term in text.split("||")
    )
