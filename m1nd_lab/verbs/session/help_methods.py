"""What a `Lab` does besides its verbs. People ask `help` for these too, but no agent can call them."""

import re
from typing import NamedTuple


class Method(NamedTuple):
    """`asked_by` matches the intents that it meets better than any verb."""

    arguments: str
    purpose: str
    asked_by: str = ""


OWNERS_METHODS = {
    "export": Method(
        '"findings.html"',
        "writes a report as .html, .md or .ipynb, or a trail as .json. In a terminal it is m1nd-lab report",
        r"\b(export|share|send|write|save|make)\b.*\b(report|findings)\b|\b(export|share|send)\b.*\b(investigation|trail)\b"
        r"|\bwrite.{1,12}up\b",
    ),
    "import_trail": Method('"trail.json"', "takes in a colleague's trail", r"\bimport\b.*\btrail\b"),
    "serve": Method("", "lets agents attach over MCP", r"\b(attach|connect)\b.*\bagents?\b"),
    "console": Method("", "shows the agents' calls, notes and requests, live"),
    "requests": Method("", "lists the calls that wait for approval"),
    "approve": Method("request_id", "runs a call that waits", r"\bapprove\b.*\b(edit|request)"),
    "deny": Method("request_id, reason", "refuses a call that waits", r"\bdeny\b.*\b(edit|request)"),
    "grant": Method("agent, verbs", "lets an agent use verbs without asking"),
    "revoke": Method("agent", "ends an agent's grants"),
    "undo": Method("batch_id", "puts back the files of a write", r"\bundo\b.*\b(edit|batch|write|change)"),
    "as_agent": Method("name", "gives every verb with an agent's authority"),
    "record": Method("", "adds to the graph what really runs in a with block"),
    "nodes": Method("", "gives every node as a DataFrame"),
    "edges": Method("", "gives every edge as a DataFrame", r"\b(dataframe|pandas)\b"),
    "unresolved": Method("", "gives the calls whose target is unknown as a DataFrame"),
    "save_explorer": Method('"graph.html"', "writes the graph as a page to click through"),
}


def method_for(intent: str) -> str | None:
    words = intent.lower()[:500]
    return next((name for name, m in OWNERS_METHODS.items() if m.asked_by and re.search(m.asked_by, words)), None)
