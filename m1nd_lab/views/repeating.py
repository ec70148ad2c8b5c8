"""A step of the journal as the Python that repeats it."""

from datetime import datetime

from m1nd_lab.investigation.journal import Event, Journal
from m1nd_lab.refusal import as_python, call
from m1nd_lab.verbs.catalog import VERBS

_ABOUT_THE_CODE = ("reading", "retrieval", "change", "history", "architecture", "risk", "editing")
_AUDITS = ("audit", "short_audit")
_ABOUT_THE_STORE = ("xray_ledger", "antibody_list")


def only_reads(name: str) -> bool:
    """Whether a verb changes nothing and asks about the code, so that it means the same in another clone."""
    verb = VERBS.get(name)
    if verb is None or verb.writes != "none" or verb.reach != "all" or name in _ABOUT_THE_STORE:
        return False
    return verb.family in _ABOUT_THE_CODE or name in _AUDITS


def python_of(journal: Journal, event: Event) -> str | None:
    """None if no call makes that step, or its arguments are no longer retained."""
    arguments = journal.arguments(event)
    if arguments is None or event.verb == "record":  # The journal does not hold a recorded block's code.
        return None
    if event.outcome == "ok" and set(arguments) == {"cursor"}:  # It was its caller's alone, so repeat the first call.
        first = journal.event(int(arguments["cursor"].partition(".")[0]))
        return python_of(journal, first) if first else None
    if event.verb not in VERBS:  # The owner's decisions also say how they were made.
        arguments = {name: value for name, value in arguments.items() if name != "via"}
    if event.verb == "grant" and arguments.get("expires"):
        lasting = datetime.fromisoformat(arguments["expires"]) - datetime.fromisoformat(event.time)
        given = {name: arguments[name] or None for name in ("agent", "verbs", "paths")}
        return as_python(call("grant", **given, minutes=max(1, round(lasting.total_seconds() / 60))))
    if event.verb not in (*VERBS, "approve", "deny", "revoke"):
        return None
    return as_python({"tool": event.verb, "arguments": arguments})
