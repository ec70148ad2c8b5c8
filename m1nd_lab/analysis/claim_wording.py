"""Reading a claim. A sentence is matched whole or not at all, so no word of it is silently dropped."""

import re
from dataclasses import dataclass
from typing import Literal

ClaimType = Literal[
    "never_calls", "always_before", "depends_on", "no_dependency", "coupling", "isolated", "gateway", "circular"
]
Test = Literal[
    "calls",
    "depends",
    "before",
    "coupled",
    "isolated",
    "unused",
    "uncalled",
    "gateway",
    "cycle",
    "recursion",
    "imports",
]

SAMPLES: dict[ClaimType, str] = {
    "never_calls": "A never calls B",
    "always_before": "A is always called before B",
    "depends_on": "A depends on B",
    "no_dependency": "A does not depend on B",
    "coupling": "A is coupled to B",
    "isolated": "A is isolated",
    "gateway": "all calls to B go through A",
    "circular": "A and B depend on each other",
}

_KIND = r"(?:function|method|class|module|file|package|folder)"
_NAME = r"""`[^`]+`|"[^"]+"|'[^']+'|[^\s(]+\([^()]*\)|\S+"""
_PARTS = {
    **{f"<{part}>": rf"(?:the )?(?:{_KIND} )?(?P<{part}>{_NAME})(?: {_KIND})?" for part in "abc"},
    "<not>": r"(?:(?P<no>never|does not|doesn't|do not|don't|cannot|can't) |(?:can|does) )?",
    "<is>": r"(?:(?P<no>is not|isn't|is never|are not|aren't|are never)|is|are)",
    "<direct>": r"(?:(?P<early>directly) |(?:ever|transitively|eventually) )?",
    "<how>": r"(?: (?P<late>directly)| transitively)?",
    "<go>": r"(?:must )?(?:go|goes|pass|passes) through",
}
# Each wording with its test, and whether it says the opposite of what the test looks for.
_WORDINGS: tuple[tuple[str, Test, bool], ...] = (
    (r"(?:there are|the project has) (?:(?P<no>no) )?(?:(?:circular|cyclic) imports|import cycles)", "imports", False),
    (r"(?:nothing|nobody|no one) calls <a>", "uncalled", False),
    (r"(?:nothing|nobody|no one) (?:uses|depends on) <a>", "unused", False),
    (r"<a> <is> (?:called|invoked)", "uncalled", True),
    (r"<a> <is> used", "unused", True),
    (r"<a> has no callers", "uncalled", False),
    (r"<a> <is> (?:unused|dead(?: code)?|unreferenced)", "unused", False),
    (r"<a> <is> (?:isolated|standalone|disconnected)", "isolated", False),
    (r"<a> <is> recursive", "recursion", False),
    (r"<a> <not>calls? itself", "recursion", False),
    (r"<a> <is> (?:circular|cyclic|(?:in|on|part of) a (?:dependency )?cycle)", "cycle", False),
    (r"<a> has (?:an?|(?P<no>no)) (?:circular|cyclic) (?:dependency|import)(?: (?:with|on) <b>)?", "cycle", False),
    (r"<a> and <b> <not>(?:depend on each other|form a cycle)", "cycle", False),
    (r"<a> and <b> <is> (?:circular|cyclic|mutually dependent|in a cycle)", "cycle", False),
    (r"<a> and <b> have (?:a|(?P<no>no)) (?:circular|cyclic) (?:dependency|import)", "cycle", False),
    (r"(?:there is (?:a|(?P<no>no)) )?(?:cycle|(?:circular|cyclic) dependency) between <a> and <b>", "cycle", False),
    (r"<a> and <b> <not>call each other", "recursion", False),
    (r"<a> (?:is )?(?:always )?(?:is )?(?:called |runs? |happens |comes )?before <b>", "before", False),
    (r"<a> (?:always )?precedes <b>", "before", False),
    (r"<b> (?:is )?(?:always|only) (?:called|runs?) after <a>", "before", False),
    (r"(?:all|every) (?:calls?|paths?)(?: from <c>)? to <b> <go> <a>", "gateway", False),
    (r"<a> <is> (?:a|the)(?: only)? (?:gateway|bottleneck|choke ?point)(?: (?:to|for) <b>)?", "gateway", False),
    (r"<a> <is> (?:a|the)(?: only)? (?:gateway|bottleneck) (?:from|between) <c> (?:to|and) <b>", "gateway", False),
    (r"<b> is only (?:called|reached|reachable) (?:through|via) <a>", "gateway", False),
    (r"<c> only (?:calls|reaches) <b> (?:through|via) <a>", "gateway", False),
    (r"<a> <is> (?:tightly )?(?:coupled|connected) (?:to|with) <b>", "coupled", False),
    (r"<a> and <b> <is> (?:tightly )?(?:coupled|connected)", "coupled", False),
    (r"<a> and <b> <is> (?:independent|decoupled)", "coupled", True),
    (r"<a> <is> independent (?:of|from) <b>", "depends", True),
    (r"<a> has (?:a|(?P<no>no)) dependency on <b>", "depends", False),
    (r"<b> <is> <direct>(?:called|invoked) (?:by|from) <a><how>", "calls", False),
    (r"<b> <is> <direct>used by <a><how>", "depends", False),
    (r"<a> <not><direct>(?:calls?|invokes?|reach(?:es)?) <b><how>", "calls", False),
    (r"<a> <not><direct>(?:depends? (?:up)?on|uses?|needs?|requires?|rel(?:y|ies) on) <b><how>", "depends", False),
    (r"(?:does|can) <a> <direct>(?:call|invoke|reach) <b><how>", "calls", False),
    (r"does <a> <direct>(?:depend on|use) <b><how>", "depends", False),
)
_TYPES: dict[Test, ClaimType] = {
    "before": "always_before", "coupled": "coupling", "isolated": "isolated", "unused": "isolated",
    "uncalled": "isolated", "gateway": "gateway", "cycle": "circular", "recursion": "circular", "imports": "circular",
}  # fmt: skip


@dataclass(frozen=True)
class Claim:
    """`spans` places the subject `a`, the object `b` and a gateway's origin `c` in `text`."""

    text: str
    test: Test
    is_denied: bool
    is_direct: bool
    spans: dict[str, tuple[int, int]]

    @property
    def type(self) -> ClaimType:
        if self.test in _TYPES:
            return _TYPES[self.test]
        return "depends_on" if not self.is_denied else "never_calls" if self.test == "calls" else "no_dependency"

    def name(self, part: str) -> str:
        return self.text[slice(*self.spans[part])].strip("`\"'")

    def reworded(self, names: dict[str, str]) -> str:
        text = self.text
        for part in sorted(names, key=lambda part: self.spans[part], reverse=True):
            start, stop = self.spans[part]
            text = f"{text[:start]}`{names[part]}`{text[stop:]}"
        return text


def read_claim(sentence: str) -> Claim | None:
    text = " ".join(sentence.replace("’", "'").split()).rstrip(".?! ")
    for wording, test, is_opposite in _WORDINGS:
        if match := re.fullmatch(re.sub(r"(?<!\?P)<\w+>", lambda part: _PARTS[part[0]], wording), text, re.IGNORECASE):
            found = match.groupdict()
            spans = {part: match.span(part) for part in "abc" if found.get(part)}
            is_direct = bool(found.get("early") or found.get("late"))
            return Claim(text, test, bool(found.get("no")) != is_opposite, is_direct, spans)
    return None
