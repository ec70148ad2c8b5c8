import json
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.boot_values import MOST_ENTRIES, BootEntry
from m1nd_lab.investigation.callers import signed
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE, closest
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.memory.trail_rows import Tags
from m1nd_lab.wording import clipped, counted, quoted

Action = Literal["set", "get", "list", "delete", "status"]

LARGEST_VALUE = 4096  # Bytes of compact JSON.
_LONGEST_KEY = 200
_DEEPEST = 20
_LISTED_CHARACTERS = 160


def _as_json(value: Any, depth: int = 0) -> Any:
    if depth > _DEEPEST:
        raise ValueError(f"it nests deeper than {_DEEPEST} levels")
    if isinstance(value, dict):
        if not all(isinstance(name, str) for name in value):
            raise ValueError("the keys of a JSON object are strings")
        return {_as_json(name): _as_json(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item, depth + 1) for item in value]
    try:
        return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except (TypeError, ValueError):
        raise ValueError("it is not JSON") from None


class _Unfit(str):
    """Stands for a value that cannot be stored, and says why."""


def _json_or_why_not(value: Any) -> Any:
    """A failed validation would offer this call without its value, which does not work either."""
    try:
        return _as_json(value)
    except ValueError as error:
        return _Unfit(error)


class BootMemory(Answer, frozen=True, kw_only=True):
    """`count` is that of all stored entries."""

    paged: ClassVar = {"entries": 1}

    action: Action
    entry: BootEntry | None = None
    entries: list[BootEntry] = []
    count: int
    deleted: bool | None = None

    def blocks(self) -> list[Block]:
        lines = [_line(entry, _LISTED_CHARACTERS) for entry in self.entries]
        lines += [_line(self.entry, LARGEST_VALUE)] if self.entry and self.action == "get" else []
        shown = [self.entry] if self.entry else self.entries
        return [Picture("boot_entries", shown), Prose("\n".join(lines), in_views=False)]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    action, value = arguments["action"], arguments["value"]
    if action not in ("set", "delete"):
        return None
    key = _key(context, action, arguments["key"], value)  # The owner is not asked about a call that would be refused.
    if action == "delete":
        return Need("scoped", f"Deleting {quoted(key, _LONGEST_KEY)} from boot memory")
    return Need("scoped", f"Setting {quoted(key, _LONGEST_KEY)} in boot memory to {_compact(value)}")


@verb(
    example={"action": "list"},
    stages=("orient", "handoff"),
    cues="key value setting remember startup convention small persistent store",
    writes="store",
    needs_graph=False,
    approval=Approval("set and delete", _need),
)
def boot_memory(
    context: Context,
    action: Action,
    *,
    key: str | None = None,
    value: Annotated[Any, AfterValidator(_json_or_why_not)] = None,
    tags: Tags | None = None,
    source_refs: Annotated[list[Annotated[str, Field(max_length=300)]], ONE_OR_MORE, Field(max_length=20)]
    | None = None,
) -> BootMemory:
    """Keep a small value by key, for every later session.

    For such things as the test command or a house rule. It holds 200 entries of up to 4,096 bytes, shared by everyone
    on the project. A finding about code belongs in `memorize`, which notices when that code changes.

    Args:
        action: `status` counts the entries without listing them.
        key: For `set`, `get` and `delete`.
        value: For `set`: any JSON but null.
        tags: For `set`, words to file it under. For `list`, only the entries with any of them.
        source_refs: For `set`, where the value comes from.
    """
    values, listing = context.engine.boot_values, call("boot_memory", action="list")
    if action in ("list", "status"):
        return _overview(values.entries(), action, tags or [])
    key = _key(context, action, key, value)
    before = values.get(key)
    if action == "set":
        entry = values.put(context.caller, key, value, tags or (), source_refs or ())
        if entry is None:
            raise _full()
        summary = f"Set {quoted(key)}" + (f", which was {clipped(_compact(before.value), 80)}." if before else ".")
        return BootMemory(summary=summary, action=action, entry=entry, count=len(values)).then(listing, "List all")
    deleted = values.delete(key) if action == "delete" else None
    if before is None:
        near = closest(key, [entry.key for entry in values.entries()])
        step = call("boot_memory", action="get", key=near) if near else listing
        answer = BootMemory(
            summary=f"Nothing is stored as {quoted(key)}.", action=action, count=len(values), deleted=deleted
        )
        return answer.then(step, "Try the nearest key" if near else "List all")
    summary = (
        f"Deleted {quoted(key)}, which was {clipped(_compact(before.value), 80)}."
        if deleted
        else f"Found {quoted(key)}."
    )
    entry = None if action == "delete" else before
    return BootMemory(summary=summary, action=action, entry=entry, count=len(values), deleted=deleted).then(
        listing, "List all"
    )


def _overview(entries: list[BootEntry], action: Action, tags: list[str]) -> BootMemory:
    wanted = {tag.casefold() for tag in tags}
    listed = [entry for entry in entries if not wanted or not wanted.isdisjoint(map(str.casefold, entry.tags))]
    stored = counted(len(entries), "entry", "entries")
    if not entries:
        answer = BootMemory(summary="Boot memory is empty; set stores a value.", action=action, count=0)
        return answer.then(call("help", tool_name="boot_memory"), "See how")
    if action == "status" or not listed:
        size = sum(len(_compact(entry.value).encode()) for entry in entries)
        summary = f"{stored} of at most {MOST_ENTRIES}, with {counted(size, 'byte')} of values."
        summary = summary if action == "status" else f"Of {stored}, none has such a tag."
        answer = BootMemory(summary=summary, action=action, count=len(entries))
        return answer.then(call("boot_memory", action="list"), "List all")
    summary = f"{len(listed):,} of " * (len(listed) < len(entries)) + f"{stored} in boot memory."
    answer = BootMemory(summary=summary, action=action, entries=listed, count=len(entries))
    if long := next((entry for entry in listed if len(_compact(entry.value)) > _LISTED_CHARACTERS), None):
        return answer.then(call("boot_memory", action="get", key=long.key), "Read a long value whole")
    return answer.then(call("trail_list"), "See the saved investigations")


def _key(context: Context, action: Action, key: str | None, value: Any) -> str:
    """The key, once the call is known to be complete and within the limits."""
    key = (key or "").strip()
    if not key or len(key) > _LONGEST_KEY:
        raise Refusal(
            "invalid_params",
            f"{action} needs a key of 1 to {_LONGEST_KEY} characters.",
            "list gives the keys.",
            call("boot_memory", action="list"),
        )
    if action != "set":
        return key
    if value is None or isinstance(value, _Unfit):
        reason = "set needs a value." if value is None else f"The value cannot be stored: {value}."
        step = call("boot_memory", action="get", key=key)
        raise Refusal("invalid_params", reason, "Give any JSON but null; delete removes a key.", step)
    if (size := len(_compact(value).encode())) > LARGEST_VALUE:
        reason = f"The value takes {size:,} bytes, and the limit is {LARGEST_VALUE:,}."
        raise Refusal(
            "limit_reached", reason, "Keep longer findings with memorize.", call("help", tool_name="memorize")
        )
    if not context.engine.boot_values.has_room_for(key):
        raise _full()
    return key


def _full() -> Refusal:
    reason = f"Boot memory has {MOST_ENTRIES} entries already."
    return Refusal("limit_reached", reason, "Delete one, or use memorize.", call("boot_memory", action="list"))


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _line(entry: BootEntry, length: int) -> str:
    about = [signed(entry), *entry.tags, *(f"from {source}" for source in entry.source_refs)]
    about_text = clipped(" ".join(", ".join(about).split()), length)
    return f"{_compact(entry.key)} = {clipped(_compact(entry.value), length)} ({about_text})"
