"""Adding the bridge to an agent host's configuration, and keeping the rest of that file."""

import codecs
import difflib
import os
import shlex
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from m1nd_lab.refusal import Refusal
from m1nd_lab.source import jsonc
from m1nd_lab.store.folders import StateFolder, default_state_path, write_atomically

SERVER_NAME = "m1nd-lab"


@dataclass(frozen=True)
class Host:
    title: str
    file: Callable[[Path], Path]  # Given the repository.
    section: str
    is_per_project: bool = True


HOSTS = {
    "claude-code": Host("Claude Code", lambda root: root / ".mcp.json", "mcpServers"),
    "codex": Host(
        "Codex",
        lambda _: Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml",
        "mcp_servers",
        is_per_project=False,
    ),
    "cursor": Host("Cursor", lambda root: root / ".cursor" / "mcp.json", "mcpServers"),
    "vscode": Host("VS Code", lambda root: root / ".vscode" / "mcp.json", "servers"),
}
_ALIASES = {"claude": "claude-code", "vs-code": "vscode", "code": "vscode"}


@dataclass(frozen=True)
class Change:
    host: Host
    file: Path
    before: str
    after: str
    encode: Callable[[str], bytes]

    def diff(self) -> str:
        lines = difflib.unified_diff(
            self.before.splitlines(), self.after.splitlines(), str(self.file), str(self.file), lineterm=""
        )
        return "\n".join(lines)

    def write(self) -> None:
        try:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            mode = stat.S_IMODE(self.file.stat().st_mode) if self.file.exists() else 0o644
            write_atomically(self.file, self.encode(self.after), mode)
        except OSError as error:
            hint = f"Add the lines above to a configuration of {self.host.title} that you can write."
            raise Refusal("unwritable", f"{self.file} cannot be written: {error.strerror}.", hint) from None


def plan_setup(name: str, root: Path, state: StateFolder, allowed: Sequence[str] = ()) -> Change:
    """Work out the edit without making it."""
    key = name.lower().replace(" ", "-").replace("_", "-")
    host = HOSTS.get(_ALIASES.get(key, key))
    if host is None:
        raise Refusal("invalid_params", f"There is no host {name!r}.", f"Choose one of {', '.join(HOSTS)}.")
    file = host.file(root).resolve()
    # A file for all projects names none: the bridge then takes the folder that the host starts it in.
    command = [*_program(), "mcp", *_options(root if host.is_per_project else None, state)]
    command += ["--allow", ",".join(allowed)] if allowed else []
    entry: dict[str, Any] = {"command": command[0], "args": command[1:]}
    if model := os.environ.get("M1ND_MODEL", "").strip():
        entry["env"] = {"M1ND_MODEL": os.path.abspath(model) if os.path.isdir(model) else model}
    try:
        before, encode = _read(file)
        edit = _edit_toml if file.suffix == ".toml" else _edit_json
        return Change(host, file, before, edit(before, host.section, entry), encode)
    except (OSError, ValueError, TOMLKitError) as error:
        hint = "Nothing was changed. Mend the file or move it away, then run setup again."
        raise Refusal("unreadable", f"{file} cannot be read: {error}.", hint) from None


def setup_command(root: Path | None, state: StateFolder) -> str:
    program = _program()
    short = [SERVER_NAME] if shutil.which(SERVER_NAME) == program[0] else program
    return shlex.join([*short, "setup", "HOST", *_options(root, state)])


def _program() -> list[str]:
    """An absolute command, since a host does not share this shell's environment."""
    script = shutil.which(SERVER_NAME, path=os.path.dirname(sys.executable))
    return [script] if script else [sys.executable, "-P", "-m", "m1nd_lab"]


def _options(root: Path | None, state: StateFolder) -> list[str]:
    options = ["--repo", str(root)] if root else []
    # A host may not pass XDG_DATA_HOME on, and its agent would then work in another journal.
    is_found_anywhere = state.path == default_state_path() and not os.environ.get("XDG_DATA_HOME")
    return options if is_found_anywhere else [*options, "--state-dir", str(state.path)]


def _read(file: Path) -> tuple[str, Callable[[str], bytes]]:
    """The file's text, and how to write a text in the same encoding and line ends."""
    data = file.read_bytes() if file.exists() else b""
    marks = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be", b"": "utf-8"}
    mark, encoding = next(item for item in marks.items() if data.startswith(item[0]))
    text = data[len(mark) :].decode(encoding)
    line_end = "\r\n" if "\r\n" in text else "\n"
    return text.replace("\r\n", "\n"), lambda new: mark + new.replace("\n", line_end).encode(encoding)


def _edit_json(text: str, section: str, entry: dict[str, Any]) -> str:
    known = _known_entry(jsonc.parse(text), section)
    for path, value in _differences(known, {"type": "stdio"} | entry):
        text = jsonc.with_value(text, [section, SERVER_NAME, *path], value)
    return text


def _edit_toml(text: str, section: str, entry: dict[str, Any]) -> str:
    document = tomlkit.parse(text)
    known = _known_entry(document, section)
    servers = document.setdefault(section, tomlkit.table(is_super_table=True))
    if SERVER_NAME not in servers:
        servers[SERVER_NAME] = entry
    else:
        for (*tables, key), value in list(_differences(known, entry)):
            reduce(getitem, tables, servers[SERVER_NAME])[key] = value
    return tomlkit.dumps(document)


def _differences(known: Mapping[str, Any], wanted: Mapping[str, Any]) -> Iterator[tuple[list[str], Any]]:
    """The values to set, each with its keys. The user's own variables in `env` stay."""
    for key, value in wanted.items():
        if isinstance(value, Mapping) and isinstance(known.get(key), Mapping):
            yield from (([key, *path], inner) for path, inner in _differences(known[key], value))
        elif known.get(key) != value:
            yield [key], value


def _known_entry(configuration: Any, section: str) -> Mapping[str, Any]:
    for label, key in (("the file", section), (section, SERVER_NAME), (SERVER_NAME, "")):
        if not isinstance(configuration, Mapping):
            raise ValueError(f"{label} does not hold an object")
        configuration = configuration.get(key, {}) if key else configuration
    return dict(configuration)
