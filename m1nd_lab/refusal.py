"""The one exception that users meet, and the ready-made call that it carries."""

import keyword
from typing import Any, TypedDict


class Call(TypedDict):
    """A verb with its arguments, ready to send."""

    tool: str
    arguments: dict[str, Any]


def call(tool: str, /, **arguments: Any) -> Call:
    """Build a call, leaving out the arguments that are None."""
    return {"tool": tool, "arguments": {name: value for name, value in arguments.items() if value is not None}}


def as_python(step: Call) -> str:
    """Spell a call as a person would type it in a notebook."""
    tool, arguments = step["tool"], step["arguments"]
    if not all(name.isidentifier() and not keyword.iskeyword(name) for name in (tool, *arguments)):
        return f"lab.call({tool!r}, {arguments!r})"
    return f"lab.{tool}({', '.join(f'{name}={value!r}' for name, value in arguments.items())})"


class Refusal(Exception):
    """A call that was not carried out, and changed nothing.

    Attributes:
        code: A stable name for the cause, such as `unknown_node`.
        reason: The cause, in a sentence.
        hint: What to do about it.
        next_call: A call that works as given: `lab.call(next_call["tool"], next_call["arguments"])`.
        details: Further data, such as `candidates` or `request_id`. Each is also an attribute.
    """

    def __init__(self, code: str, reason: str, hint: str, next_call: Call | None = None, **details: Any) -> None:
        super().__init__(code, reason, hint)
        self.code = code
        self.reason = reason
        self.hint = hint
        self.next_call = next_call
        self.details = details
        self._as_python = next_call and as_python(next_call)

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["details"][name]
        except KeyError:
            raise AttributeError(name) from None

    def __str__(self) -> str:
        return f"{self.reason} {self.hint}"

    def to_dict(self) -> dict[str, Any]:
        """Return the refusal as plain JSON data."""
        return {
            "code": self.code,
            "reason": self.reason,
            "hint": self.hint,
            "next_call": self.next_call,
            "proof_state": "blocked",
            **self.details,
        }

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        lines = [f"\x1b[1m{self.reason}\x1b[0m  \x1b[31m[{self.code}]\x1b[0m", self.hint]
        lines += [f"  {candidate}" for candidate in self.details.get("candidates", ())]
        if self._as_python:
            lines.append(f"Try: \x1b[1m{self._as_python}\x1b[0m")
        return lines
