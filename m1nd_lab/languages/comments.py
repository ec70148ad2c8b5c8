"""The comment that documents a definition."""

import re

from tree_sitter import Node

from m1nd_lab.languages.facts import LONGEST_DOC
from m1nd_lab.languages.trees import last_line_of, line_of, text_of

_MARKERS = re.compile(r"^[ \t]*(?:/\*+!?|\*+(?!/)|//[/!]?|#+|--+|;+|%+)[ \t]?|[ \t]*\*+/[ \t]*$", re.MULTILINE)
_END_OF_SUMMARY = re.compile(r"\n\s*\n|(?:^|\n)\s*(?:@\w|<p>|<(?:param|returns|remarks|typeparam)\b)|</summary>")
_MARKUP = re.compile(r"</?(?:summary|c|code|b|i|em|tt)>|\{@\w+ ([^{}]*)\}|<\w+ \w+=\"([^\"]*)\" ?/>")
_BETWEEN = frozenset({"attribute_item", "decorator"})


def comment_before(node: Node) -> str:
    """The text of the comments directly above a node, or above the statement that it starts."""
    line, above = line_of(node), node.prev_named_sibling
    while above is None or line_of(above) == line:
        parent = node.parent
        if parent is None or (line_of(parent) != line and above is not None):
            return ""
        if above is not None and "comment" not in above.type and node.type == above.type:
            return ""
        node, above = parent, parent.prev_named_sibling
    if above is not None and above.start_byte and (above.text or b"").startswith(b"/**"):
        return _MARKERS.sub("", text_of(above))  # It documents what follows, even after an empty line.
    comments = []
    while above is not None and last_line_of(above) >= line - 1 and ("comment" in above.type or above.type in _BETWEEN):
        line, before = line_of(above), above.prev_named_sibling
        if "comment" in above.type and (before is None or last_line_of(before) < line):
            comments.append(text_of(above).rstrip("\n"))
        above = before
    return _MARKERS.sub("", "\n".join(comment for comment in reversed(comments) if not comment.startswith("#!")))


def first_paragraph(comment: str) -> str:
    summary = _END_OF_SUMMARY.split(comment.strip(), maxsplit=1)[0]
    return " ".join(_MARKUP.sub(lambda tag: tag[1] or tag[2] or "", summary).split())[:LONGEST_DOC]
