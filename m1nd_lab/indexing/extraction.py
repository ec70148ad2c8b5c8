"""One file's bytes to its facts: a pure function, which any executor can run."""

import json
from collections.abc import Sequence

import msgspec

from m1nd_lab.languages.facts import Facts, Opaque, Scope
from m1nd_lab.languages.language import Language
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.resolve.places import gather_places
from m1nd_lab.source import jsonc
from m1nd_lab.source.decoding import Text, Unreadable, decode
from m1nd_lab.source.minified import MINIFIED, is_minified_script, is_minified_text

MAX_PARSED_CHARACTERS = 4 * 1024**2
MAX_SETTINGS_CHARACTERS = 500_000
NOTEBOOK = "notebook"  # In place of a language: the notebook names its own.
UNUSABLE_SETTINGS = "not used to resolve imports"


class Extraction(msgspec.Struct, array_like=True, gc=False):
    """`language` is None if the file has no text, and `facts.problem` then says why."""

    language: str | None
    facts: Facts
    parsed: bool = False
    line_count: int = 0
    cells: tuple[tuple[int, int], ...] = ()
    places: bytes = b""  # Where the sites of `facts` stand.


_DECODER = msgspec.msgpack.Decoder(Extraction)


def extract_batch(jobs: Sequence[tuple[str, bytes]]) -> list[bytes]:
    return [pack(extract(language, data)) for language, data in jobs]


def extract(language: str, data: bytes, *, refusing: str | None = None) -> Extraction:
    """Never fails: a bad file gives what could be read, and the reason. `refusing` is a reason not to parse."""
    try:
        text = decode(data, notebook=language == NOTEBOOK)
    except Unreadable as error:
        return Extraction(None, _no_facts(str(error)))
    name = text.kernel_language or language
    refusing = refusing or _reason_not_to_parse(name, text.content)
    facts, parsed = _no_facts(refusing), False
    if name in LANGUAGES and not refusing:
        try:
            facts, parsed = LANGUAGES[name].extract(parseable(text, LANGUAGES[name])), True
        except RecursionError:
            facts.problem = "not parsed: nested too deeply"
        except TimeoutError as error:
            facts.problem = f"not parsed: {error}"
        except Exception as error:
            facts.problem = f"not parsed: {type(error).__name__}: {error}"
    if text.doubt and not refusing:
        facts.problem = f"{facts.problem}; {text.doubt}" if facts.problem else text.doubt
    places = gather_places(facts, LANGUAGES[name].library) if parsed else b""
    return Extraction(name, facts, parsed, text.line_count, tuple(text.cells), places)


def extract_settings(data: bytes, *, is_json: bool) -> tuple[Extraction, str | None]:
    """For a file that import rules read: its extraction, which says if they cannot, and the text to give them."""
    extraction = extract("text", data)
    if extraction.language is None:
        return extraction, None
    content = decode(data).content
    is_too_long = len(content) > MAX_SETTINGS_CHARACTERS
    if fault := "it is too long" if is_too_long else is_json and _json_fault(content):
        extraction.facts.problem = f"{UNUSABLE_SETTINGS}: {fault}"
    return extraction, None if is_too_long else content


def pack(extraction: Extraction) -> bytes:
    return msgspec.msgpack.encode(extraction)


def unpack(data: bytes) -> Extraction:
    return _DECODER.decode(data)


def _no_facts(problem: str | None) -> Facts:
    return Facts(scopes=[Scope(parent=-1)], expressions=[Opaque()], problem=problem)


def _reason_not_to_parse(name: str, content: str) -> str | None:
    if name not in LANGUAGES:
        return MINIFIED if name == "text" and is_minified_text(content) else None
    # Only scripts are minified. In other languages long lines come from generators, whose output people call.
    if name in ("javascript", "typescript") and is_minified_script(content):
        return MINIFIED
    if len(content) > MAX_PARSED_CHARACTERS:
        return f"not parsed: longer than {MAX_PARSED_CHARACTERS // 1024**2} MB"
    return None


def _json_fault(content: str) -> str | None:
    try:
        return None if isinstance(jsonc.parse(content), dict) else "it holds no JSON object"
    except json.JSONDecodeError as error:
        return f"invalid JSON at line {error.lineno}, column {error.colno} ({error.msg.removesuffix(' at')})"
    except (ValueError, RecursionError):
        return "its JSON is nested too deeply, or has too long a number"


def parseable(text: Text, language: Language) -> str:
    if not text.cells or language.clean_cell is None:
        return text.content
    lines, starts = text.lines(), [first - 1 for _, first in text.cells]
    cells = ("\n".join(lines[start:stop]) for start, stop in zip(starts, [*starts[1:], None], strict=True))
    return "\n".join(language.clean_cell(cell) for cell in cells) + "\n"
