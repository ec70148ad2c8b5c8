"""One file's bytes to its facts: a pure function, which any executor can run."""

from collections.abc import Sequence

import msgspec

from m1nd_lab.languages.facts import Facts, Scope
from m1nd_lab.languages.language import Language
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.source.decoding import Text, Unreadable, decode

MAX_PARSED_CHARACTERS = 4 * 1024**2
NOTEBOOK = "notebook"  # In place of a language: the notebook names its own.


class Extraction(msgspec.Struct, array_like=True, gc=False):
    """`language` is None if the file has no text, and `facts.problem` then says why."""

    language: str | None
    facts: Facts
    parsed: bool = False
    line_count: int = 0
    cells: tuple[tuple[int, int], ...] = ()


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
    facts, parsed = _no_facts(refusing), False
    if name in LANGUAGES and not refusing:
        if len(text.content) > MAX_PARSED_CHARACTERS:
            facts.problem = f"not parsed: longer than {MAX_PARSED_CHARACTERS // 1024**2} MB"
        else:
            try:
                facts, parsed = LANGUAGES[name].extract(_parseable(text, LANGUAGES[name])), True
            except Exception as error:
                facts.problem = f"not parsed: {type(error).__name__}: {error}"
    return Extraction(name, facts, parsed, text.line_count, tuple(text.cells))


def pack(extraction: Extraction) -> bytes:
    return msgspec.msgpack.encode(extraction)


def unpack(data: bytes) -> Extraction:
    return _DECODER.decode(data)


def _no_facts(problem: str | None) -> Facts:
    return Facts(scopes=[Scope(parent=-1)], problem=problem)


def _parseable(text: Text, language: Language) -> str:
    if not text.cells or language.clean_cell is None:
        return text.content
    lines, starts = text.lines(), [first - 1 for _, first in text.cells]
    cells = ("\n".join(lines[start:stop]) for start, stop in zip(starts, [*starts[1:], None], strict=True))
    return "\n".join(language.clean_cell(cell) for cell in cells) + "\n"
