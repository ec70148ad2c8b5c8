"""The owner's decisions. They are not verbs, so no agent can reach them."""

import math
import os
from collections.abc import Sequence

from m1nd_lab.indexing.update import Progress, no_progress
from m1nd_lab.investigation.authority import Grant, Need, Request
from m1nd_lab.investigation.callers import OWNER, Caller
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.globs import compile_glob
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.wording import counted
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.dispatch import StaleApproval, dispatch
from m1nd_lab.verbs.engine import Engine

LONGEST_GRANT_MINUTES = 7 * 24 * 60


def approve(engine: Engine, request_id: str, progress: Progress = no_progress) -> tuple[str, Answer]:
    """Run a waiting call as the agent that made it, unless what it touches has changed since."""
    request, agent = _claim(engine, request_id)
    authority, need = engine.authority, Need(request.floor, request.effect, request.touches)
    try:
        _record(engine, "approve", request, f"Approved for {request.agent}: {request.effect}.")
        answer = dispatch(engine, agent, request.verb, request.arguments, progress=progress, approved=need)
    except StaleApproval:
        reason = f"{', '.join(request.touches)} changed after the request was made"
        authority.settle(request_id, "stale", reason)
        _record(engine, "approve", request, f"Not run: {reason}.")
        raise Refusal(
            "source_modified", f"Nothing ran: {reason}.", "Have the agent ask again.", call("journal")
        ) from None
    except Refusal as refusal:
        authority.settle(request_id, "approved", seq=refusal.details.get("seq"))
        raise
    except BaseException:
        authority.settle(request_id, "pending")
        raise
    authority.settle(request_id, "approved", seq=answer.seq)
    return request.verb, answer


def deny(engine: Engine, request_id: str, reason: str) -> None:
    request, _ = _claim(engine, request_id)
    engine.authority.settle(request_id, "denied", reason or None)
    _record(engine, "deny", request, f"Denied to {request.agent}: {request.effect}. {reason}".strip())


def grant(engine: Engine, agent: str, verbs: Sequence[str], paths: Sequence[str] | None, minutes: float) -> Grant:
    known = {verb.name: verb for verb in PUBLIC_VERBS}
    grantable = ", ".join(name for name, verb in known.items() if verb.approval)
    if not verbs or not set(verbs) <= known.keys():
        raise _invalid(f"{list(verbs)} is not a list of verbs.", f"These can need approval: {grantable}.")
    if not isinstance(minutes, int | float) or math.isnan(minutes) or not 0 < minutes <= LONGEST_GRANT_MINUTES:
        raise _invalid(
            f"A grant cannot last {minutes!r} minutes.", f"Give more than 0 and at most {LONGEST_GRANT_MINUTES}."
        )
    if paths is not None and not all([paths, *paths]):
        raise _invalid("The paths are empty.", "Name files, folders or globs, or pass paths=None for any path.")
    holder = engine.agents.bearers(agent)[0]
    if not holder.can_hold_grants:
        raise _invalid(
            f"{agent} keeps no secret, so a grant would go to any client that takes its name.",
            "Attach it through `m1nd-lab mcp`, or approve its requests one by one.",
        )
    given = engine.authority.grant(holder, verbs, [_as_touched(engine, path) for path in paths or ()], minutes)
    summary = f"{agent} may use {', '.join(verbs)} on {', '.join(given.paths) or 'any path'} until {given.expires}."
    engine.journal.append(OWNER, "grant", given.to_dict(), summary)
    return given


def revoke(engine: Engine, agent: str) -> int:
    ended = engine.authority.revoke(engine.agents.bearers(agent))
    engine.journal.append(OWNER, "revoke", {"agent": agent}, f"Ended {counted(ended, 'grant')} of {agent}.")
    return ended


def _claim(engine: Engine, request_id: str) -> tuple[Request, Caller]:
    found = engine.authority.find(request_id)
    if found is None:
        raise _invalid(f"There is no request {request_id!r}.", "lab.requests() lists those that wait.")
    if not engine.authority.claim(request_id):
        state = "being decided" if found[0].state == "pending" else found[0].state
        raise _invalid(f"Request {request_id} is already {state}.", "lab.requests() lists those that wait.")
    return found


def _as_touched(engine: Engine, path: str) -> str:
    """Spell a path or pattern as needs do: as in the graph inside a root, and absolute outside."""
    roots = engine.indexer.current.roots
    try:
        compile_glob(path)
    except ValueError as error:
        raise _invalid(f"The path pattern {path!r} is malformed: {error}.", "Use one like 'build/**'.") from None
    real = roots.resolve(path)
    place = roots.find(real)
    return os.fspath(real) if place is None else place.path or "[!/]**"


def _record(engine: Engine, decision: str, request: Request, summary: str) -> None:
    engine.journal.append(OWNER, decision, {"request_id": request.request_id}, summary)


def _invalid(reason: str, hint: str) -> Refusal:
    return Refusal("invalid_params", reason, hint, call("journal"))
