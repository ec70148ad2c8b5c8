"""The owner's decisions. They are not verbs, so no agent can reach them."""

import difflib
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from m1nd_lab.indexing.update import Progress, no_progress
from m1nd_lab.investigation.authority import Grant, Need, Request
from m1nd_lab.investigation.callers import OWNER, Caller
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.globs import compile_glob, escaped
from m1nd_lab.store.processes import Process
from m1nd_lab.text.answer import Answer
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.dispatch import StaleApproval, dispatch
from m1nd_lab.verbs.engine import Engine
from m1nd_lab.wording import clipped, counted, quoted

Via = Literal["console", "python", "elicitation", "--allow"]

LONGEST_GRANT_MINUTES = 7 * 24 * 60
_HOW: dict[Via, str] = {
    "console": "in the console",
    "python": "in Python",
    "elicitation": "in the agent's host",
    "--allow": "with --allow",
}
# Verbs whose approval is for something else than the text of the paths that they touch.
_APPROVED_FOR = {"mission_close": "the mission's verified claims"}


def approve(
    engine: Engine, request_id: str, progress: Progress = no_progress, *, via: Via = "console"
) -> tuple[str, Answer]:
    """Run a waiting call as the agent that made it, unless what it touches has changed since."""
    request, agent = _claim(engine, request_id)
    authority, need = engine.authority, Need(request.floor, request.effect, request.touches)
    about = {"request_id": request_id}
    try:
        _record(engine, "approve", via, about, f"Approved for {request.agent} {_HOW[via]}: {request.effect}.")
        arguments = {**request.arguments, "agent_id": None if request.author == request.agent else request.author}
        answer = dispatch(engine, agent, request.verb, arguments, progress=progress, approved=need)
    except StaleApproval as stale:
        what = _APPROVED_FOR.get(request.verb) or clipped(", ".join(stale.paths), 500)
        reason = f"{what} changed after the request was made"
        authority.settle(request_id, "stale", reason)
        _record(engine, "approve", via, about, f"Not run: {reason}.")
        hint = "Your version is untouched, and the request keeps the agent's. " * (request.verb not in _APPROVED_FOR)
        hint += "Have the agent ask again."
        step = call("request_status", request_id=request_id)
        raise Refusal("source_modified", f"Nothing ran: {reason}.", hint, step) from None
    except Refusal as refusal:
        authority.settle(request_id, "approved", seq=refusal.details.get("seq"))
        raise
    except BaseException:
        authority.settle(request_id, "pending")
        raise
    authority.settle(request_id, "approved", seq=answer.seq)
    return request.verb, answer


def allow(engine: Engine, request_id: str, minutes: float) -> None:
    """Approve a call, and grant its agent the same verb on the same paths for a while."""
    found = engine.authority.find(request_id)
    if found and (found[0].floor == "sovereign" or not found[1].can_hold_grants):
        cause = (
            "This call needs approval each time" if found[1].can_hold_grants else f"{found[0].agent} keeps no secret"
        )
        raise _invalid(f"{cause}, so there can be no grant.", "Approve this one call instead.")
    approve(engine, request_id)
    if found:
        request, agent = found
        with engine.store.transaction():
            given = engine.authority.grant(agent, [request.verb], [*map(escaped, request.touches)], minutes)
            _record_grant(engine, given, "console")


def deny(engine: Engine, request_id: str, reason: str, *, via: Via = "console") -> None:
    with engine.store.transaction():
        request, _ = _claim(engine, request_id)
        engine.authority.settle(request_id, "denied", reason or None)
        summary = f"Denied to {request.agent} {_HOW[via]}: {request.effect}. {reason}".strip()
        _record(engine, "deny", via, {"request_id": request_id}, summary)


def require_verbs(verbs: Sequence[str]) -> None:
    """Refuse a list of verbs to grant that is empty or misspelled."""
    names = [verb.name for verb in PUBLIC_VERBS]
    grantable = f"These can need approval: {', '.join(verb.name for verb in PUBLIC_VERBS if verb.approval)}."
    if not verbs:
        raise _invalid("No verb is named to grant.", grantable)
    for name in verbs:
        if name not in names:
            close = difflib.get_close_matches(name[:60].lower(), names, 3)
            hint = f"Did you mean {' or '.join(close)}?" if close else grantable
            raise _invalid(f"There is no verb {quoted(name)} to grant.", hint)


def grant(
    engine: Engine,
    agent: str,
    verbs: Sequence[str],
    paths: Sequence[str] | None,
    minutes: float,
    *,
    via: Via = "console",
) -> Grant:
    require_verbs(verbs)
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
    patterns = [_as_touched(engine, path) for path in paths or ()]
    with engine.store.transaction():
        return _record_grant(engine, engine.authority.grant(holder, verbs, patterns, minutes), via)


def grant_to_bridge(engine: Engine, agent: Caller, verbs: Sequence[str], bridge: Process) -> None:
    """Put a bridge's `--allow` into effect, once: a grant that the owner has revoked stays so."""
    with engine.store.transaction():
        if not engine.authority.has_seen_bridge(agent):
            _record_grant(engine, engine.authority.grant_while(agent, verbs, bridge), "--allow")


def revoke(engine: Engine, agent: str, *, via: Via = "console") -> int:
    with engine.store.transaction():
        ended = engine.authority.revoke(engine.agents.bearers(agent))
        _record(engine, "revoke", via, {"agent": agent}, f"Ended {counted(ended, 'grant')} of {agent} {_HOW[via]}.")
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


def _record_grant(engine: Engine, given: Grant, via: Via) -> Grant:
    leave = f"{', '.join(given.verbs)} on {', '.join(given.paths) or 'any path'}"
    summary = f"Granted to {given.agent} {_HOW[via]}: {leave} until {given.expires or 'its bridge ends'}."
    _record(engine, "grant", via, given.to_dict(), summary)
    return given


def _record(engine: Engine, decision: str, via: Via, about: Mapping[str, Any], summary: str) -> None:
    engine.journal.append(OWNER, decision, {**about, "via": via}, summary)


def _invalid(reason: str, hint: str) -> Refusal:
    return Refusal("invalid_params", reason, hint, call("journal"))
