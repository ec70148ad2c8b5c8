"""The steps that call a verb. They know only what the replies' text has told them, as an agent does."""

import json
import re
import time
from string import Template
from typing import Any

from m1nd_lab.investigation.journal import Journal
from m1nd_lab.refusal import Call, call
from m1nd_lab.rounds.client import Session
from m1nd_lab.rounds.scenarios.by_hand import files_named
from m1nd_lab.rounds.scenarios.events import Event
from m1nd_lab.rounds.scenarios.scenario import Step
from m1nd_lab.rounds.scenarios.workspace import Workspace
from m1nd_lab.text.compact import call_text

_NEXT = re.compile(r"^next: (\w+) (\{.*)$", re.MULTILINE)
_QUERIES = ("query", "claim", "intent", "pattern")
_TARGETS = ("node_id", "file_path", "node", "target", "trail_id", "scope")


class Stuck(Exception):
    """A reply lacks what the next step needs."""


class ScriptedAgent:
    def __init__(self, session: Session, journal: Journal, workspace: Workspace) -> None:
        self._session = session
        self._listed = {tool.name for tool in session.tools()}  # A host offers no others.
        self._journal = journal
        self._workspace = workspace
        self._kept: dict[str, str] = {}
        self._last = ""

    def take(self, step: Step) -> tuple[Event, str]:
        tool, arguments = (chosen := self._call_of(step))["tool"], chosen["arguments"]
        before, started = self._journal.last_seq(), time.perf_counter()
        sent = chosen if tool in self._listed else call("call", verb=tool, arguments=arguments)
        self._last, heard = self._session.call(sent["tool"], sent["arguments"])
        elapsed = round(1000 * (time.perf_counter() - started), 1)
        for name, pattern in step.keep.items():
            if found := re.search(pattern, self._last, re.MULTILINE):
                self._kept[name] = found[found.re.groups and 1]
        result = json.loads(self._journal.result(self._journal.last_seq()) or "{}")
        replayed, is_refused = result.get("progress_events"), self._last.startswith("refused (")
        event = Event(
            tool_name=tool,
            payload_chars=len(self._last),
            request_chars=len(call_text(sent)),
            query=next((str(arguments[name]) for name in _QUERIES if name in arguments), None),
            target=next((str(arguments[name]) for name in _TARGETS if name in arguments), None),
            elapsed_ms=elapsed,
            outcome="refused" if is_refused else "empty" if result.get("proof_state") == "blocked" else "ok",
            opened_files=list(dict.fromkeys(read.file_path for read in self._journal.readings(since=before))),
            surfaced_files=files_named(self._last, self._workspace),
            proof_state=result.get("proof_state"),
            next_suggested_tool=(result.get("next_call") or {}).get("tool"),
            next_suggested_target=result.get("next_suggested_target"),
            next_step_hint=result.get("next_step_hint") or result.get("hint"),
            what_is_missing=result.get("what_is_missing", []),
            batch_id=result.get("batch_id"),
            phases=[phase["phase"] for phase in result["phases"]] if "phases" in result else None,
            progress_events=None if replayed is None else heard or len(replayed),
            progress_delivery=None if replayed is None else "live" if heard else "replay" if replayed else "snapshot",
        )
        return event, self._last

    def _call_of(self, step: Step) -> Call:
        if step.call:
            return {"tool": step.call, "arguments": self._filled(step.arguments)}
        if not (suggested := _NEXT.search(self._last)):
            raise Stuck("The reply suggests no next call.")
        return {"tool": suggested[1], "arguments": json.loads(suggested[2])}

    def _filled(self, value: Any) -> Any:
        """`${name}` stands for what a step has kept."""
        if isinstance(value, dict):
            return {name: self._filled(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item) for item in value]
        if not isinstance(value, str) or "${" not in value:
            return value
        filled = Template(value).safe_substitute(self._kept)
        if lacking := re.search(r"\$\{(\w+)\}", filled):
            raise Stuck(f"No reply has given {lacking[1]}.")
        return int(filled) if filled.isdecimal() else filled
