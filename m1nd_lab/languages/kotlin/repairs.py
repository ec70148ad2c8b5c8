"""Valid Kotlin that the grammar rejects, respelled on the same lines."""

import re

from tree_sitter import Node

from m1nd_lab.languages.trees import parse

_REPAIRS = (
    # A body that closes on the line of its last member.
    (re.compile(rb"(\b(?:fun|va[lr]) [^\n]*[^\s;{]) \}(?=[,;)]*[ \t\r]*$)", re.MULTILINE), rb"\1;}"),
    # A primary constructor below its class's name.
    (
        re.compile(
            rb"(\bclass \w+(?:<[^\n]*>)?[ \t\r]*)((?:\n[ \t]*(?:(?:@[\w.]+(?:\([^\n]*\))?|public|internal|private|"
            rb"protected|actual)[ \t\r]*){0,6}){1,6}constructor\()"
        ),
        lambda found: found[1].rstrip() + b" " + b" ".join(found[2].split()) + b"\n" * found[2].count(b"\n"),
    ),
    (re.compile(rb"\.\.<"), b".."),
    (re.compile(rb"\bactual (?=va[lr] )"), b""),
    # A statement that starts with a parenthesis.
    (re.compile(rb"^([ \t]*)\((\w+)\)(?=\()", re.MULTILINE), rb"\1\2"),
    (re.compile(rb'([\w)"][ \t\r]*\n[ \t]*) (?=\()'), rb"\1;"),
)


def parse_leniently(source: bytes) -> Node:
    """The tree that has the least in error, as one repair after another is made."""
    source += b"\n" * (not source.endswith(b"\n"))
    trees = [parse("kotlin", source)]
    for pattern, replacement in _REPAIRS:
        if trees[-1].has_error and (repaired := pattern.sub(replacement, source)) != source:
            source = repaired
            trees.append(parse("kotlin", source))
    return min(trees, key=_damage)


def _damage(root: Node) -> int:
    damage, pending = 0, [root]
    while pending:
        node = pending.pop()
        damage += node.has_error + (node.end_byte - node.start_byte) * node.is_error
        pending += [child for child in node.children if child.has_error and not node.is_error]
    return damage
