"""Which code is built: for Linux on x86-64, with every feature on, under `cargo test`."""

import re

from m1nd_lab.languages.language import Platform

_OTHER_SYSTEMS = "windows wasi wasm wasm32 macos darwin apple ios android bsd freebsd netbsd openbsd redox fuchsia"
_OTHER_SYSTEMS += " solaris illumos haiku hermit sgx"
_FOR_ANOTHER_PLATFORM = re.compile(rf"(^|/)({'|'.join(_OTHER_SYSTEMS.split())})(/|\.rs$)")
_OFF_WORDS = frozenset(f"{_OTHER_SYSTEMS} loom miri docsrs".split())
_FLAGS = frozenset({"unix", "test", "debug_assertions", "true"})
_VALUES = {
    "target_os": "linux",
    "target_family": "unix",
    "target_arch": "x86_64",
    "target_env": "gnu",
    "target_vendor": "unknown",
    "target_endian": "little",
    "target_pointer_width": "64",
    "panic": "unwind",
}
_TOKEN = re.compile(r'(\w+)\s*(?:(\()|=\s*"([^"]*)")?|\)')


def platform_of(path: str) -> Platform:
    return Platform.OTHER if _FOR_ANOTHER_PLATFORM.search(path) else Platform.ANY


def holds(condition: str) -> bool:
    """Whether the first predicate in a text, such as `cfg(any(unix, test))`, is true."""
    open_lists: list[tuple[str, list[bool]]] = []
    for token in _TOKEN.finditer(condition):
        name, opens, value = token.groups()
        if opens:
            open_lists.append((name, []))
            continue
        if name is None and open_lists:
            operator, operands = open_lists.pop()
            result = any(operands) if operator == "any" else all(operands) != (operator == "not")
        else:
            result = name in _FLAGS if value is None else _VALUES.get(name, value) == value
        if not open_lists:
            return result
        open_lists[-1][1].append(result)
    return True


def macro_holds(name: str) -> bool:
    """By convention, `cfg_x! { … }` puts its items under the condition `x`, and `cfg_not_x!` under the opposite."""
    first, *words = name.split("_")
    return first != "cfg" or _OFF_WORDS.isdisjoint(words) != (words[:1] == ["not"])
