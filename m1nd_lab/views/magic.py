"""`%m1nd`, which asks the notebook's lab a quick question."""

import inspect
import re
from collections.abc import Callable
from tokenize import TokenInfo
from typing import Any

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
from IPython.core.inputtransformer2 import EscapedCommand, MagicAssign, TokenTransformBase
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import no_var_expand

from m1nd_lab.refusal import Refusal
from m1nd_lab.verbs.arguments import closest
from m1nd_lab.verbs.catalog import PUBLIC_VERBS
from m1nd_lab.verbs.declaration import Verb
from m1nd_lab.views.magic_line import arguments_of
from m1nd_lab.views.methods import VerbMethods
from m1nd_lab.views.result import Result
from m1nd_lab.wording import clipped

_VERBS = {verb.name: verb for verb in PUBLIC_VERBS}
_START = r"\s*(?:[^=#'\"]+=\s*)?%%?m1nd[ \t]+"
_HEAD = re.compile(r"\s*(?:(\w+)\.)?(\S*)\s*(.*)", re.DOTALL)


def register(shell: InteractiveShell, is_open_lab: Callable[[Any], bool]) -> None:
    """Add the magic and its completions. Doing so again changes nothing."""

    def m1nd(line: str, cell: str | None = None) -> Result | None:
        """Ask the notebook's open Lab a question, and return the Result.

        %m1nd seek where are passwords hashed?     The words are the question, as typed.
        %m1nd impact Cart.total direction=reverse  Options come last, as name=value.
        %m1nd why checkout Cart.total              Words fill the required arguments in order.
        %m1nd trace                                Explains the last exception.
        %%m1nd trace                               The rest of the cell is the traceback.
        hits = %m1nd other.seek retries            Asks the lab in the variable `other`.
        %m1nd help                                 Lists the verbs. For one of them: %m1nd seek?
        """
        if not line.strip() and cell is None:
            print(inspect.getdoc(m1nd))
            return None
        return _ask(shell.user_ns, is_open_lab, line, cell)

    shell.register_magic_function(no_var_expand(m1nd), "line_cell", "m1nd")
    transformers: list[Any] = shell.input_transformer_manager.token_transformers
    for installed, ours in ((transformers, _WholeLine), (shell.Completer.custom_matchers, _MATCHER)):
        if ours not in installed:
            installed.append(ours)


def _ask(variables: dict[str, Any], is_open_lab: Callable[[Any], bool], line: str, cell: str | None) -> Result:
    chosen, name, rest = _parts(line)
    if name.endswith("?") and not rest:
        name, rest = "help", name.rstrip("?")
    verb = _verb_named(name, line)
    arguments = arguments_of(verb, rest, cell)
    # IPython keeps earlier outputs in `_`, `_3` and the like, so those may hold a lab that has been replaced.
    labs = {key: value for key, value in variables.items() if not re.fullmatch(r"_+\d*", key) and is_open_lab(value)}
    variable = _choose(labs, chosen, f"{name} {rest}".strip(), "%m1nd" if cell is None else "%%m1nd")
    try:
        result: Result = getattr(labs[variable], verb.name)(**arguments)
    except Refusal as refusal:
        refusal._as_python = refusal._as_python and re.sub(r"^lab\.", f"{variable}.", refusal._as_python)
        raise
    return result


def _parts(line: str) -> tuple[str, ...]:
    """The lab's variable, if one is named, the verb's name and the rest."""
    found = _HEAD.match(line)
    assert found
    return found.groups("")


def _verb_named(name: str, line: str) -> Verb:
    if name in _VERBS:
        return _VERBS[name]
    if not name:
        raise Refusal("invalid_params", "No verb is named.", "For a traceback, start the cell with: %%m1nd trace")
    meant = closest(name, list(_VERBS))
    reason = f"{clipped(name, 40)!r} is not a verb." + f" Did you mean {meant}?" * bool(meant)
    hint = f"%m1nd help lists the verbs. To look for code by these words: %m1nd seek {clipped(line.strip(), 80)}"
    raise Refusal("invalid_params", reason, hint)


def _choose(labs: dict[str, VerbMethods], chosen: str, question: str, magic: str) -> str:
    if chosen in labs:
        return chosen
    if not labs:
        raise Refusal("no_lab", "No variable of this notebook holds an open Lab.", 'Open one: lab = Lab("path")')
    first = next(iter(labs))
    if not chosen and all(lab is labs[first] for lab in labs.values()):
        return first
    hint = f"Put the lab's variable before the verb: {magic} {first}.{clipped(question, 80)}"
    candidates = [f"{variable} = {lab!r}" for variable, lab in labs.items()]
    if chosen:
        raise Refusal("no_lab", f"{clipped(chosen, 40)} does not hold an open Lab.", hint, candidates=candidates)
    raise Refusal("several_labs", "This notebook has several open labs.", hint, candidates=candidates)


class _WholeLine(TokenTransformBase):
    """Claims a `%m1nd` line before IPython can read its final `?` as a request for help on the last word."""

    priority = 0

    def __init__(self, start: tuple[int, int], magic: TokenTransformBase) -> None:
        super().__init__(start)
        self._magic = magic

    @classmethod
    def find(cls, tokens_by_line: list[list[TokenInfo]]) -> "_WholeLine | None":
        for tokens in tokens_by_line:
            first = next((token for token in tokens if token.string.strip()), None)
            is_ours = first and re.match(_START, first.line)
            if first and is_ours and (magic := EscapedCommand.find([tokens]) or MagicAssign.find([tokens])):
                return cls(first.start, magic)
        return None

    def transform(self, lines: list[str]) -> list[str]:
        return self._magic.transform(lines)


def _complete(context: CompletionContext) -> SimpleMatcherResult:
    """Verbs for the first word, and the verb's options after that."""
    start = re.match(_START, context.text_until_cursor)
    if not start:
        return {"completions": []}
    line = context.text_until_cursor[start.end() :]
    chosen, name, _ = _parts(line)
    if " " not in line:
        words = [f"{chosen}.{verb}" if chosen else verb for verb in _VERBS]
    else:
        words = [f"{parameter.name}=" for parameter in _VERBS[name].parameters] if name in _VERBS else []
    completions = [SimpleCompletion(word, type="keyword") for word in words if word.startswith(context.token)]
    return {"completions": completions, "suppress": bool(completions)}


_MATCHER = context_matcher(identifier="m1nd_lab.magic")(_complete)
