"""The paths that a project wants no move to touch without a stated reason."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

from m1nd_lab.editing.plans import bytes_now, text_of
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source import jsonc
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.globs import compile_glob, escaped
from m1nd_lab.source.roots import Root
from m1nd_lab.store.record import Record

ZONES_FILE = "ci/protected-zones.json"
_LISTS = ("zones", "protected_zones", "protected")
_PATHS = ("path", "paths", "glob", "globs", "pattern", "patterns", "prefix")
_REMARKS = ("schema", "$schema", "version", "description", "comment", "_comment", "note")


class Zone(Record, frozen=True):
    """`reason` is the project's own, and `files` are those of the move that lie in it."""

    zone: str
    reason: str | None
    files: list[str]


def zones_entered(root: Root, paths: Iterable[str]) -> list[Zone]:
    """A list that cannot be understood is refused, since it may protect anything."""
    file, inside = root.path / ZONES_FILE, [path.removeprefix(root.prefix) for path in paths]
    if not os.path.lexists(file):
        return []
    try:
        text = text_of(bytes_now(file))
        if not text.strip():
            raise ValueError("it is empty")
        zones = [
            Zone(pattern, reason, _within(pattern, inside, root)) for pattern, reason in _listed(jsonc.parse(text))
        ]
    except (Unreadable, ValueError, RecursionError) as error:
        cause = f"line {error.lineno} is not JSON" if isinstance(error, json.JSONDecodeError) else str(error)
        reason = f"{root.prefix}{ZONES_FILE} cannot be read, so no move is known to be allowed: {cause}."
        hint = 'Mend it, as in {"zones": [{"path": "src/auth/**", "reason": "..."}]}.'
        raise Refusal("unreadable", reason, hint, call("glob", pattern=f"{escaped(root.prefix)}ci/*")) from None
    return [zone for zone in zones if zone.files]


def _within(pattern: str, paths: list[str], root: Root) -> list[str]:
    plain = pattern.strip().replace("\\", "/").removeprefix("./").strip("/")
    tests = [compile_glob(form + ending) for form in (plain, escaped(plain)) for ending in ("", "/**")]
    tests += [compile_glob(f"**/{plain}")] * ("/" not in plain and "*" in plain)
    return [root.prefix + path for path in paths if plain in ("", ".") or any(test(path) for test in tests)]


def _listed(data: Any, reason: str | None = None) -> Iterator[tuple[str, str | None]]:
    if isinstance(data, str) and data.strip():
        yield data, reason
    elif isinstance(data, list):
        for item in data:
            yield from _listed(item, reason)
    elif not isinstance(data, dict):
        raise ValueError(f"{json.dumps(data)[:40]} is not a path")
    elif keys := [key for key in (*_LISTS, *_PATHS) if key in data]:
        said = next((data[key] for key in ("reason", "why", "description", "name") if data.get(key)), reason)
        for key in keys:
            yield from _listed(data[key], None if said is None else str(said))
    else:
        for key in (key for key in data if key not in _REMARKS):
            if not any(mark in key for mark in "/*.") and not (
                isinstance(data[key], dict) and data[key].keys() & _PATHS
            ):
                raise ValueError(f"{json.dumps(key)[:40]} is no known key, and does not look like a path")
            if isinstance(data[key], str):
                yield key, data[key]
            elif isinstance(data[key], dict) and not data[key].keys() & _PATHS:
                yield key, str(data[key].get("reason") or "") or None
            else:
                yield from _listed(data[key], key)
