"""Which characters a file's bytes stand for."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DECLARATION = re.compile(
    rb"""\A(?:[^\r\n]*(?:\r\n?|\n))??[ \t\f]*(?:#|//|/\*|<\?xml)[^\r\n]*?coding[:=][ \t]*["']?([-\w.]+)"""
)
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_SNIFFED_BYTES = 8192
_HIGH_RUN = re.compile(rb"[\x80-\xff](?:[\x40-\x7e]?[\x80-\xff])*")  # Shift JIS and Big5 use ASCII as second bytes.
_SHORTEST_FOREIGN_WORD = 4
_SAMPLED_BYTES = 1024**2
_OTHER_SCRIPTS = ["cp932", "euc_jp", "gb18030", "cp950", "cp949", "cp1251", "koi8_r", "cp1253", "cp1255", "cp1256"]
# Windows reads the five bytes that its code page leaves out as Latin-1 does.
_WESTERN = "".join(bytes([byte]).decode("cp1252", errors="ignore") or chr(byte) for byte in range(256))
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class Characters(NamedTuple):
    content: str
    encoding: str
    doubt: str | None = None  # Why they may not be the ones that were written.
    mark: bytes = b""


def characters_of(data: bytes) -> Characters | None:
    """None if the bytes are not text."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return Characters(data[len(mark) :].decode(encoding, errors="replace"), encoding, mark=mark)
    read = _unmarked(data.removeprefix(codecs.BOM_UTF8))
    return read._replace(mark=codecs.BOM_UTF8) if read and data.startswith(codecs.BOM_UTF8) else read


def declared_encoding(data: bytes) -> str | None:
    """What a coding comment or an XML declaration names, if that could have been read as ASCII."""
    if declared := _DECLARATION.match(data[:_SNIFFED_BYTES]):
        with suppress(UnicodeError, LookupError):
            if "\n# coding".encode(declared[1].decode()) == b"\n# coding":
                return declared[1].decode()
    return None


def _unmarked(data: bytes) -> Characters | None:
    head = data[:_SNIFFED_BYTES]
    if b"\0" in head:
        return _despite_zeros(data, head)
    # Valid UTF-8 is almost never an accident, whereas a declaration often outlives a conversion.
    for encoding in filter(None, ("utf-8", declared_encoding(head))):
        with suppress(UnicodeError):
            return Characters(data.decode(encoding), encoding)
    if len(_CONTROL.findall(head.decode("latin-1"))) > len(head) / 50:
        return None
    return _damaged_utf8(data) or _legacy(data)


def _despite_zeros(data: bytes, head: bytes) -> Characters | None:
    """UTF-16 without its mark has zeros at every other place only. A string literal may hold a few anywhere."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if even + odd < len(head) / 20:
        encoding = "utf-8"
    elif max(even, odd) > 0.15 * len(head) and min(even, odd) < 0.025 * len(head):
        encoding = "utf-16-le" if odd > even else "utf-16-be"
    else:
        return None
    with suppress(UnicodeError):
        content = data.decode(encoding)
        if not _CONTROL.search(content, 0, _SNIFFED_BYTES) and content.count("\0") < len(content) / 20:
            return Characters(content, encoding)
    return None


def _damaged_utf8(data: bytes) -> Characters | None:
    """UTF-8 into which a few bytes were pasted from a Western code page."""
    content = data.decode(errors="surrogateescape")
    stray = len(_STRAY_BYTE.findall(content))
    well_formed = len(content) - len(content.encode("ascii", errors="ignore")) - stray
    if well_formed < stray:
        return None
    return Characters(_STRAY_BYTE.sub(lambda found: _WESTERN[ord(found[0]) - 0xDC00], content), "utf-8")


def _legacy(data: bytes) -> Characters:
    """Western text has an accent here and there. Other scripts fill whole words, and can only be guessed."""
    runs = _HIGH_RUN.findall(data, 0, _SAMPLED_BYTES) or _HIGH_RUN.findall(data)
    words = [run for run in runs if len(set(run)) >= _SHORTEST_FOREIGN_WORD]  # Not a ruled line.
    western = codecs.charmap_decode(data, "strict", _WESTERN)[0]
    if sum(map(len, words)) <= sum(map(len, runs)) / 2:
        return Characters(western, "cp1252")
    from charset_normalizer import from_bytes

    sample = b"\n".join(re.findall(rb"[\x80-\xff][\x40-\x7e\x80-\xff ]*", data)[:2000])
    for guess in from_bytes(sample, cp_isolation=_OTHER_SCRIPTS):
        with suppress(UnicodeError):
            return Characters(data.decode(guess.encoding), guess.encoding, _guessed(guess.encoding))
    return Characters(western, "cp1252", _guessed("cp1252"))


def _guessed(encoding: str) -> str:
    return f"not UTF-8, and read as {encoding} by a guess"
