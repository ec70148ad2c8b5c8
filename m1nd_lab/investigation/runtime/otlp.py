"""OpenTelemetry's JSON export as the flat spans that `runtime_overlay` takes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_ERROR_CODES = (2, "2", "STATUS_CODE_ERROR")
_BATCHES = ("resourceSpans", "batches")  # The second is Grafana Tempo's name.
_SCOPES = ("scopeSpans", "instrumentationLibrarySpans")


def documents_in(text: str) -> list[Any]:
    """One JSON value, or several in a row as a collector's file exporter writes them. Raises `ValueError`."""
    try:
        return [json.loads(text.lstrip("\ufeff"))]
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise ValueError(f"it is not JSON ({error.msg.lower()}, at line {error.lineno})") from None
    return [value for line in text.split("\n") if line.strip() for value in _line(line)]


def flattened(items: Sequence[Any]) -> list[Any]:
    """Each export is replaced by its spans, and whatever is not OTLP stays as it is. Raises `ValueError`."""
    pairs = [pair for item in items for pair in _spans_in(item)]
    names = {_identity(span, "spanId"): span.get("name") for span, service in pairs if service is not None}
    return [
        span if service is None else _flat(span, number, service, names) for number, (span, service) in enumerate(pairs)
    ]


def _line(line: str) -> list[Any]:
    try:
        return [json.loads(line.lstrip("\ufeff"))]
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("it is neither one JSON value nor one on each line") from None


def _spans_in(item: Any) -> Iterator[tuple[Any, str | None]]:
    """Each span with its service's name, which is None if the span is not in OTLP's form."""
    if not isinstance(item, Mapping) or not any(key in item for key in _BATCHES):
        yield item, "" if isinstance(item, Mapping) and "startTimeUnixNano" in item else None
        return
    for batch in _objects(item, *_BATCHES):
        resource = batch.get("resource")
        service = _attributes(resource).get("service.name", "") if isinstance(resource, Mapping) else ""
        for scope in _objects(batch, *_SCOPES):
            yield from ((span, service) for span in _objects(scope, "spans"))


def _objects(holder: Mapping[str, Any], *keys: str) -> list[Mapping[str, Any]]:
    key = next((key for key in keys if key in holder), keys[0])
    found = holder.get(key) or []
    if not isinstance(found, list) or not all(isinstance(item, Mapping) for item in found):
        raise ValueError(f"{key} must be a list of objects")
    return found


def _attributes(holder: Mapping[str, Any]) -> dict[str, str]:
    """Only those that tell where a span belongs. The others may hold users' data, and would reach the journal."""
    return {
        key: str(next(iter(value.values())))
        for entry in _objects(holder, "attributes")
        if (key := str(entry.get("key"))).startswith("code.") or key == "service.name"
        if isinstance(value := entry.get("value"), Mapping) and value
    }


def _identity(span: Mapping[str, Any], key: str) -> tuple[str, str]:
    return str(span.get("traceId")), str(span.get(key))


def _flat(span: Mapping[str, Any], number: int, service: str, names: Mapping[tuple[str, str], Any]) -> dict[str, Any]:
    start, end = (_nanoseconds(span, number, key) for key in ("startTimeUnixNano", "endTimeUnixNano"))
    if end < start:
        raise ValueError(f"spans[{number}].endTimeUnixNano is before its start")
    status = span.get("status")
    return {
        "name": span.get("name"),
        "duration_us": (end - start) // 1000,
        "is_error": isinstance(status, Mapping) and status.get("code") in _ERROR_CODES,
        "attributes": ({"service.name": service} if service else {}) | _attributes(span),
        "parent": names.get(_identity(span, "parentSpanId")) if span.get("parentSpanId") else None,
        "is_sample": True,
    }


def _nanoseconds(span: Mapping[str, Any], number: int, key: str) -> int:
    try:
        return int(span[key])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise ValueError(f"spans[{number}].{key} must be a number of nanoseconds") from None
