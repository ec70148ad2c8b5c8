"""Reading a file as it is on disk now, with recent texts kept in memory."""

import os
import stat
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from pathlib import Path

from m1nd_lab.source.decoding import Text, Unreadable, decode, digest, is_notebook, size_limit
from m1nd_lab.source.listing import Stamp, is_settled, stamp_of

_KEPT_CHARACTERS = 64 * 1024**2
_MOST_CONVERTED_BYTES = 50 * 1024**2
# A file may have turned into a link or a pipe since its path was checked.
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def read_bytes(file: Path, limit: int | None = None) -> tuple[bytes, Stamp]:
    """Return a regular file's content with its stamp from before the read, or raise `Unreadable`."""
    limit = limit or size_limit(file.name)
    try:
        with open(os.open(file, _OPEN_FLAGS), "rb", buffering=0) as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("not a regular file")
            if status.st_size > limit:
                raise Unreadable(f"larger than {limit // 1024**2} MB")
            return stream.readall(), stamp_of(status)
    except OSError as error:
        raise Unreadable(f"unreadable: {error.strerror}") from None


class Reader:
    """`converters` give the text of files that are none, by suffix."""

    def __init__(self, converters: Mapping[str, Callable[[bytes], str]] = {}) -> None:
        self._converters = converters
        self._lock = threading.Lock()
        self._texts: OrderedDict[Path, tuple[Stamp, Text]] = OrderedDict()
        self._characters = 0

    def read(self, file: Path) -> Text:
        """Return the file's current text, or raise `Unreadable`."""
        kept = self._texts.get(file)
        if kept and _current_stamp(file) == kept[0]:
            return kept[1]
        if os.path.realpath(file.parent) != str(file.parent):
            raise Unreadable("its folder has become a symbolic link")
        convert = self._converters.get(file.suffix.lower())
        data, stamp = read_bytes(file, _MOST_CONVERTED_BYTES if convert else None)
        text = Text(convert(data)) if convert else decode(data, notebook=is_notebook(file.name))
        text.digest = digest(data)
        if is_settled(stamp):
            self._keep(file, stamp, text)
        return text

    def _keep(self, file: Path, stamp: Stamp, text: Text) -> None:
        with self._lock:
            if replaced := self._texts.pop(file, None):
                self._characters -= len(replaced[1].content)
            self._texts[file] = stamp, text
            self._characters += len(text.content)
            while self._characters > _KEPT_CHARACTERS:
                self._characters -= len(self._texts.popitem(last=False)[1][1].content)


def _current_stamp(file: Path) -> Stamp | None:
    try:
        return stamp_of(os.lstat(file))
    except OSError:
        return None
