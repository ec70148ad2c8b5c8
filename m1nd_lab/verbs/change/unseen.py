"""What the graph cannot see of a node's users, and where to look for them."""

import re
from pathlib import PurePosixPath

from m1nd_lab.refusal import Call, call

BLIND_SPOTS = "The graph is blind to callers in other projects, to variables, and to names in strings or reflection."


def search_for(name: str, kind: str) -> tuple[Call, str]:
    """A file is named without its folder and extension, and a symbol without its owner."""
    query = (PurePosixPath(name).stem if kind == "file" else re.split(r"\.|::", name)[-1]) or name
    return call("search", query=query, case_sensitive=True), "Look for uses in strings and text"
