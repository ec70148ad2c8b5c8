"""Panics of Go and Rust, and Java's stack traces."""

import re
from collections.abc import Sequence

from m1nd_lab.analysis.tracebacks.model import Failure, Frame, Report, type_and_message

_GO_PLACE = re.compile(r"(.+?\.(?:go|s)):(\d{1,9})(?: \+0x.*| \(0x.*| fp=.*)?$")
_GO_HEADING = re.compile(r"(?:^|http: )(panic|fatal error)(?: serving \S{1,60})?: (.*)")
_GO_CLOSURE = re.compile(r"(?:func|gowrap|deferwrap)?\d*$")
_RUST_PLACE = re.compile(r"(.+?\.rs):(\d{1,9})(?::\d{1,9})?:?$")
_RUST_FUNCTION = re.compile(r"\d{1,6}: ++(?:0x[0-9a-f]++ - )?(.+)")
_RUST_HASH = re.compile(r"::h[0-9a-f]{16}$|\[[0-9a-f]{8,16}\]")
_JAVA_FRAME = re.compile(r"at ([^\s(]++)\(([^():]*+)(?::(\d{1,9}))?\)")
_JAVA_LEAD = re.compile(r'Exception in thread "[^"]*+" |Caused by: |Suppressed: |')


def parse_go(lines: Sequence[str]) -> list[Report]:
    """Only the first goroutine after a panic is the one that failed."""
    reports: list[Report] = []
    failure, previous, goroutines = Failure(), "", 0
    for line in lines:
        text = line.strip()
        if heading := _GO_HEADING.search(text):
            if failure.frames or not failure.error_type:
                failure, goroutines = Failure(heading[1], heading[2].partition(" [recovered")[0]), 0
        elif text.startswith("goroutine ") and text.endswith(":"):
            goroutines += 1
        elif goroutines <= 1 and (place := _GO_PLACE.match(text)) and (frame := _go_frame(previous, place)):
            if not reports or reports[-1].top is not failure:
                reports.append(Report(failure, [failure]))
            if frame.function in ("panic", "runtime.gopanic"):
                failure.frames.clear()  # What is above it only handles the panic.
            failure.frames.append(frame)
        previous = text or previous
    return reports


def _go_frame(text: str, place: re.Match[str]) -> Frame | None:
    if text.startswith("created by "):
        function = text.removeprefix("created by ").partition(" ")[0]
    else:
        function = text.rpartition("(")[0] if text.endswith(")") else text
    if not function or " " in function:
        return None
    folder, slash, rest = function.replace("[...]", "").rpartition("/")
    package, *words = rest.split(".")
    words = [word.strip("(*)").partition("-")[0] for word in words]
    named = [word for word in words if not _GO_CLOSURE.match(word)]
    # A closure that was inlined carries its callers' names too, and a package's own has no function around it.
    name = named[-1] if named and named[0] not in ("glob", "init") else ""
    owner = named[-2] if len(named) > 1 else ""
    return Frame(place[1], int(place[2]), function, name, owner, (folder + slash + package).replace("%2e", "."))


def parse_rust(lines: Sequence[str]) -> list[Report]:
    failures: list[tuple[Failure, Frame | None]] = []
    function, wants_message = "", False
    for line in lines:
        text = line.strip()
        if "thread '" in text and " panicked at " in text:
            rest, message = text.partition(" panicked at ")[2], ""
            if rest.startswith("'"):  # Before Rust 1.73.
                message, _, rest = rest[1:].rpartition("', ")
            place = _RUST_PLACE.match(rest)
            failures.append((Failure("panic", message or None), Frame(place[1], int(place[2])) if place else None))
            function, wants_message = "", not message
        elif wants_message:
            failures[-1][0].message, wants_message = text or None, False
        elif numbered := _RUST_FUNCTION.match(text):
            function = _RUST_HASH.sub("", numbered[1])
        elif function and text.startswith("at ") and (place := _RUST_PLACE.match(text[3:])):
            failures = failures or [(Failure(), None)]
            words = [word for word in _without_generics(function).split("::") if word.isidentifier()]
            name, owner = words[-1] if words else "", words[-2] if len(words) > 1 else ""
            failures[-1][0].frames.append(Frame(place[1], int(place[2]), function, name, owner))
            function = ""
    for failure, site in failures:
        tail = site.path.replace("\\", "/") if site else ""
        if site and not any(f.line == site.line and f.path.replace("\\", "/").endswith(tail) for f in failure.frames):
            failure.frames.insert(0, site)
    return [Report(failure, [failure]) for failure, _ in failures if failure.frames]


def _without_generics(function: str) -> str:
    """`<a::Cart<T> as Sum>::total::<u8>` becomes `a::Cart::total::`."""
    kept, depth = [], 0
    for character in function.replace("->", ""):
        depth += character == "<"
        kept += [character] * (depth == 0)
        depth -= character == ">" and depth > 0
    owner = function[1:].partition(" as ")[0].partition("<")[0].partition(">")[0] if function.startswith("<") else ""
    return owner + "".join(kept)


def parse_java(lines: Sequence[str]) -> list[Report]:
    reports: list[Report] = []
    heading, current, top_indent = Failure(), None, 0
    chain: Failure | None = None  # The last link of the main chain of causes.
    for line in lines:
        text, indent = line.strip(), len(line.expandtabs()) - len(line.expandtabs().lstrip())
        if found := _JAVA_FRAME.match(text):
            if current is None:
                current = chain = heading
                reports.append(Report(current, [current]))
                heading = Failure()
            current.frames.append(_java_frame(*found.groups()))
            continue
        lead = found[0] if (found := _JAVA_LEAD.match(text)) else ""
        error = type_and_message(text[len(lead) :])
        if error and chain and lead in ("Caused by: ", "Suppressed: "):
            current = Failure(*error)
            reports[-1].failures.append(current)
            if lead == "Suppressed: " or indent > top_indent:
                current.part = "suppressed"
            else:
                chain.part, chain = "wrapper", current
        elif error and (lead or "." in error[0] or error[0].endswith(("Exception", "Error"))):
            heading, current, top_indent = Failure(*error), None, indent
    return reports


def _java_frame(function: str, file: str, line: str | None) -> Frame:
    function = function.partition("/0x")[0].rpartition("/")[2]  # Without its class loader and module.
    qualified, _, method = function.rpartition(".")
    package, _, class_ = qualified.rpartition(".")
    owner = class_.rpartition("$")[2]
    name = method.split("$")[1] if method.startswith("lambda$") else method.partition("$")[0]
    name = owner if name in ("<init>", "new") else name
    is_spelled = name.isidentifier() and name not in ("static", "null", "access")
    return Frame(file, int(line) if line else None, function, name if is_spelled else "", owner, package)
