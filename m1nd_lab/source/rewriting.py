"""New text as the bytes of an existing file: in its encoding and line ends, with untouched lines as they were."""

import codecs
import re

from m1nd_lab.source.decoding import DOS_END, Unreadable, with_plain_line_ends
from m1nd_lab.source.encodings import Characters, characters_of, declared_encoding
from m1nd_lab.source.line_changes import changed_regions, with_ends

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class Unwritable(Exception):
    """The file's encoding lacks a character of the new text. The message says which."""


def rewritten(old: bytes | None, content: str) -> bytes:
    """A new file is written as given. Raises `Unreadable` if the old bytes are not text, and `Unwritable`."""
    if not old:
        return _encoded(content, _declared_in(content) or "utf-8", 1)
    read = characters_of(old)
    if read is None:
        raise Unreadable("binary content")
    content = content.removeprefix("\ufeff").removesuffix(DOS_END)
    encoding, lines = _encoding_for(old, read, content), _LINE.findall(read.content.removesuffix(DOS_END))
    kept, tail = _as_bytes(old[len(read.mark) :], read, lines)
    if not old.isascii() and codecs.lookup(encoding) != codecs.lookup(read.encoding):
        kept = [line.encode(encoding, errors="replace") for line in lines]
        _encoded(content, encoding, 1)
    wanted = with_ends(with_plain_line_ends(content))
    parts, at = [read.mark], 0
    for gone, come in changed_regions([*map(with_plain_line_ends, lines)], wanted):
        parts += kept[at : gone.start]
        for offset, number in enumerate(come):
            end = _line_end(lines, min(gone.start + offset, gone.stop - 1))
            parts.append(_encoded(wanted[number].replace("\n", end), encoding, number + 1))
        at = gone.stop
    data = b"".join([*parts, *kept[at:], tail])
    return data if _has_lines(data, len(wanted)) else _with_one_line_end(read, wanted, lines, encoding) + tail


def _encoding_for(old: bytes, read: Characters, content: str) -> str:
    """ASCII fits any declaration, and one that is changed or removed means that the file is to be converted."""
    if read.mark or _is_wide(read.encoding):
        return read.encoding
    was, now = declared_encoding(old), _declared_in(content)
    if now:
        return now if old.isascii() or now != was else read.encoding
    # After `//` or `/*` it only spoke to editors, so a compiler expects the same bytes without it.
    return "utf-8" if was == read.encoding and not old.lstrip().startswith(b"/") else read.encoding


def _declared_in(content: str) -> str | None:
    return declared_encoding(content.encode(errors="replace"))


def _is_wide(encoding: str) -> bool:
    return len("\n".encode(encoding)) > 1


def _as_bytes(body: bytes, read: Characters, lines: list[str]) -> tuple[list[bytes], bytes]:
    """The bytes of each line, and those after the last."""
    tail = DOS_END.encode(read.encoding) * read.content.endswith(DOS_END)
    body = body[: len(body) - len(tail)]
    kept = [line.encode(read.encoding) for line in lines] if _is_wide(read.encoding) else body.splitlines(keepends=True)
    if len(kept) != len(lines) or b"".join(kept) != body:
        raise Unreadable(f"damaged {read.encoding}")
    return kept, tail


def _line_end(lines: list[str], near: int) -> str:
    """That of the line which is replaced or followed. The last line may have none."""
    for line in (*lines[max(0, near) : max(0, near) + 1], *lines[-2:-1]):
        if end := line[len(line.rstrip("\r\n")) :]:
            return end
    return "\n"


def _has_lines(data: bytes, count: int) -> bool:
    """Where line ends are mixed, a CR can come to stand before an LF, and the two then read as one."""
    read = characters_of(data)
    return read is None or len(_LINE.findall(read.content.removesuffix(DOS_END))) == count


def _with_one_line_end(read: Characters, wanted: list[str], lines: list[str], encoding: str) -> bytes:
    return read.mark + _encoded("".join(wanted).replace("\n", _line_end(lines, 0)), encoding, 1)


def _encoded(text: str, encoding: str, first_line: int) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        line, character = first_line + text.count("\n", 0, error.start), text[error.start]
        raise Unwritable(f"line {line} has {character!r} (U+{ord(character):04X}), which {encoding} lacks") from None
