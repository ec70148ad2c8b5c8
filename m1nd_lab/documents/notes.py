"""Plain Markdown notes: each heading is a section, and each paragraph or list item a note."""

import re
from collections.abc import Iterator, Sequence

from m1nd_lab.documents.light import slug_of
from m1nd_lab.documents.markdown import RULE, UNDERLINE, heading_of, prose_lines
from m1nd_lab.documents.outline import Mention, Numbering, Outline, Passage

_ITEM = re.compile(r"\s*(?:(?:[-*+]|\d{1,9}[.)])\s+(?:\[[ xX]\]\s+)?|(?=\|))")
_CODE_SPAN = re.compile(r"`([^`\s]{2,200})`")
_LABEL_WORDS, _LONGEST_LABEL = 8, 80


def notes_outline(lines: Sequence[str], prefix: str, name: str) -> Outline:
    """A name or a path in backticks refers to the code."""
    passages, mentions, unique = [Passage(prefix, "document", name, "", 1, len(lines))], [], Numbering()
    opened: list[tuple[int, int]] = [(0, 0)]  # The level and the position of each section that holds this line.
    for level, text, first, last in _blocks(lines):
        while level and opened[-1][0] >= level:
            closed = opened.pop()[1]
            passages[closed] = passages[closed]._replace(line_end=first - 1)
        kind = "section" if level else "note"
        label = (text if level else " ".join(text.split()[:_LABEL_WORDS]))[:_LONGEST_LABEL]
        label += "…" * (label != text)
        node_id = unique(f"{prefix}::{kind}::{slug_of(label)}")
        relation = "contains_section" if level else "declares_note"
        mentions.append(Mention(passages[opened[-1][1]].id, relation, node_id, first))
        mentions += (Mention(node_id, "references", span, first) for span in dict.fromkeys(_CODE_SPAN.findall(text)))
        if level:
            opened.append((level, len(passages)))
        passages.append(Passage(node_id, kind, label, "" if level else text, first, len(lines) if level else last))
    return Outline(passages, mentions)


def _blocks(lines: Sequence[str]) -> Iterator[tuple[int, str, int, int]]:
    """Each heading with its level, and each note with level 0; then the words, the first line and the last."""
    words: list[str] = []
    first, last, is_item = 0, 0, False
    for number, line in [*prose_lines(lines), (len(lines) + 2, "")]:
        heading, item = heading_of(line), _ITEM.match(line)
        is_text = not heading and not RULE.fullmatch(line) and any(map(str.isalnum, line))
        if words and (number > last + 1 or item or not is_text):
            is_title = number == last + 1 and not is_item and UNDERLINE.fullmatch(line)
            yield (1 if "=" in line else 2) if is_title else 0, " ".join(words), first, last
            words = []
        if heading and heading[1]:
            yield *heading, number, number
        elif is_text:
            if not words:
                first, is_item = number, bool(item)
            words += line[item.end() if item else 0 :].lstrip("> ").split()
            last = number
