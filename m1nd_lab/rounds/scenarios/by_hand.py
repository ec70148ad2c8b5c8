"""The steps that need no m1nd Lab. Each costs what it would in a terminal: the command, and its output."""

import re
import shlex
import time
from collections import Counter

from m1nd_lab.refusal import Refusal
from m1nd_lab.rounds.scenarios.events import Event
from m1nd_lab.rounds.scenarios.scenario import Step
from m1nd_lab.rounds.scenarios.workspace import Workspace


def by_hand(step: Step, workspace: Workspace) -> tuple[Event, str]:
    started, path = time.perf_counter(), step.read or step.edit or step.write
    try:
        tool, typed, output = _done(step, workspace)
    except OSError as error:
        raise Refusal("invalid_params", f"{path}: {error.strerror}.", "Mend the scenario.") from None
    is_silent = bool(step.search or step.git) and not output
    event = Event(
        tool_name=tool,
        payload_chars=len(output),
        request_chars=len(typed),
        query=step.search,
        target=path or " ".join(step.paths) or None,
        elapsed_ms=round(1000 * (time.perf_counter() - started), 1),
        outcome="refused" if output.startswith("fatal:") else "empty" if is_silent else "ok",
        opened_files=[step.read] if step.read else [],
        surfaced_files=files_named(output, workspace),
    )
    return event, output


def files_named(text: str, workspace: Workspace) -> list[str]:
    words = dict.fromkeys(re.findall(r"(?<![\w/.-])\w[\w./-]{0,200}\.\w+", text))
    return [word for word in words if (workspace.folder / word).is_file()]


def _done(step: Step, workspace: Workspace) -> tuple[str, str, str]:
    if step.search or step.git:
        arguments = step.git or ["grep", "-E", *step.options, "-e", step.search or "", "--", *step.paths]
        typed, output = (
            shlex.join(["git", *(word for word in arguments if word not in ("-e", "--"))]),
            workspace.git(*arguments),
        )
        if step.tally:
            typed += " | sort | uniq -c"
            output = "".join(f"{count} {line}\n" for line, count in sorted(Counter(output.splitlines()).items()))
        return "grep" if step.search else "git", typed, output
    if step.commit:
        workspace.commit(step.commit)
        return "git", shlex.join(["git", "commit", "-am", step.commit]), ""
    file = workspace.file(path := step.read or step.edit or step.write or "")
    if step.write:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(step.new.encode())
        return "write", path + step.new, ""
    content = file.read_bytes().decode(errors="surrogateescape")
    if step.read:
        first, last = step.lines or (1, content.count("\n") + 1)
        typed = f"sed -n {first},{last}p {path}" if step.lines else f"cat {path}"
        return "read", typed, "\n".join(content.split("\n")[first - 1 : last])
    if content.count(step.old) != 1:
        reason = f"The text to replace is in {path} {content.count(step.old)} times."
        raise Refusal("invalid_params", reason, "Mend the scenario, so that `old` is there once.")
    file.write_bytes(content.replace(step.old, step.new).encode(errors="surrogateescape"))
    return "edit", path + step.old + step.new, ""
