"""What the graph cannot see of a node's users, and where to look for them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from m1nd_lab.analysis.hiding import Hider
from m1nd_lab.analysis.variables import variable_mentions
from m1nd_lab.refusal import Call, call
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import place_of

BLIND_SPOTS = "The graph is blind to callers in other projects, to variables, and to names in strings or reflection."


def users_of_variables(context: Context, used: Iterable[int], users: Iterable[str]) -> list[Hider]:
    """Where these files spell a variable of the files among `used`. No edge shows such a use."""
    nodes = context.snapshot.nodes
    files = [nodes[node].file_path for node in used if nodes[node].kind == "file"]
    mentions = variable_mentions(context.snapshot, files, users, context.content)
    return [Hider(node, line, None, f"spells the variable {name}") for node, line, name in mentions]


def variable_gaps(context: Context, users: Sequence[Hider]) -> list[str]:
    return [
        f"Variables are not in the graph, and {place_of(context.snapshot.nodes[node].file_path, line)} {reason}."
        for node, line, _, reason in users[:1]
    ]


def search_for(name: str, kind: str) -> tuple[Call, str]:
    """A file is named without its folder and extension, and a symbol without its owner."""
    query = (PurePosixPath(name).stem if kind == "file" else re.split(r"\.|::", name)[-1]) or name
    return call("search", query=query, case_sensitive=True), "Look for uses in strings and text"
