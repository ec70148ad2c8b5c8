"""PDF and office files as Markdown. Each is converted in a process of its own, which may hang or crash alone."""

import io
import subprocess
import sys
import zipfile
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.source.decoding import Unreadable, digest
from m1nd_lab.store.cache import Cache

INSTALL_HINT = "pip install 'm1nd-lab[documents]'"
REFUSED = 3  # The converter's exit status when its output is the reason why it gave up.

_MOST_INFLATED_BYTES = 200 * 1024**2
_MOST_SECONDS = 120
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_CONVERTERS = Path(__file__).with_name("converters.py")


class Provider(NamedTuple):
    name: str  # Of the distribution.

    @property
    def version(self) -> str | None:
        try:
            return version(self.name)
        except PackageNotFoundError:
            return None


PROVIDERS = {
    ".pdf": Provider("pdfminer.six"),
    ".docx": Provider("mammoth"),
    ".pptx": Provider("python-pptx"),
    ".xlsx": Provider("openpyxl"),
}
OLD_FORMATS = {".doc": ".docx", ".odt": ".docx", ".rtf": ".docx", ".ppt": ".pptx", ".xls": ".xlsx"}


def converted(cache: Cache, suffix: str, data: bytes) -> str:
    """Raises `Unreadable`. A failure is cached too, so that no call waits for it twice."""
    _check(suffix, data)
    provider = PROVIDERS[suffix]
    if provider.version is None:
        raise Unreadable(f"{provider.name} is not installed: {INSTALL_HINT}")
    key = f"converted {suffix} {provider.version} {digest(_CONVERTERS.read_bytes())} {digest(data)}"
    outcome = cache.get([key]).get(key)
    if outcome is None:
        cache.put({key: (outcome := _run(suffix, data))})
    if outcome.startswith(b"\0"):
        raise Unreadable(outcome[1:].decode())
    return outcome.decode()


def _check(suffix: str, data: bytes) -> None:
    if not data.strip():
        raise Unreadable("empty")
    if suffix == ".pdf":
        return
    if data.startswith(_OLE):
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in data
        raise Unreadable(
            "encrypted: save a copy without a password" if is_encrypted else f"old format: save as {suffix}"
        )
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise Unreadable(f"corrupt: it is no whole {suffix} file") from None
    if size > _MOST_INFLATED_BYTES:
        raise Unreadable(f"larger than {_MOST_INFLATED_BYTES // 1024**2} MB when unpacked")


def _run(suffix: str, data: bytes) -> bytes:
    """The Markdown, or a NUL and the reason."""
    command = [sys.executable, "-P", "-m", f"{__package__}.{_CONVERTERS.stem}", suffix]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        return f"\0not converted within {_MOST_SECONDS} seconds: split it".encode()
    if done.returncode not in (0, REFUSED):  # Not the file's fault, as far as anyone knows.
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200] or f"status {done.returncode}"
        raise Unreadable(f"the converter ended with {cause}")
    return b"\0" * (done.returncode == REFUSED) + done.stdout
