"""Which file an `#include` means, and which platform a path names."""

import re
from posixpath import basename, commonprefix, normpath, splitext

from m1nd_lab.languages.language import FoundModule, Layout, ModuleAnswer, Platform, folder_of, offered_by_siblings

OTHER_PLATFORMS = (
    r"win|win32|win64|windows|winnt|wince|winrt|uwp|msvc|mingw|cygwin|msdos|darwin|apple|macos|macosx|osx|ios|cocoa"
    r"|(?:free|net|open)?bsd|dragonfly|kqueue|aix|ibmi|os390|os400|zos|os2|sunos|solaris|illumos|hpux|irix|haiku|beos"
    r"|hurd|qnx|vms|vxworks|amiga|plan9|fuchsia|android|emscripten|wasm|wasi"
    r"|arm|arm64|aarch64|neon|mips|mips64|ppc|ppc64|powerpc|riscv|riscv64|s390|s390x|sparc|loongarch"
)
# A file such as `no-threads.c` or `compat/strsep.c` stands in where a feature is missing.
_FOR_ANOTHER = re.compile(rf"(?<![a-z0-9])(?:{OTHER_PLATFORMS})(?![a-z0-9])|(?:^|/)(?:no-[^/]*$|compat/|missing/)")
_FOR_THIS = re.compile(r"(?<![a-z0-9])(?:linux|epoll|x86_64|amd64)(?![a-z0-9])")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SYSTEM_HEADER = re.compile(
    r"(?:sys|linux|arpa|netinet|net|asm)/.*|(?:assert|ctype|dirent|dlfcn|endian|err|errno|error|fcntl|features|float"
    r"|glob|inttypes|io|limits|link|locale|malloc|math|memory|netdb|poll|process|pthread|regex|sched|search|semaphore"
    r"|setjmp|signal|std(?:arg|atomic|bool|def|int|io|lib)|strings?|syslog|termios|threads|time|unistd|wchar|windows)\.h"
)


def platform_of(path: str) -> Platform:
    words = _WORD_START.sub("_", path).lower()
    if _FOR_ANOTHER.search(words):
        return Platform.OTHER
    return Platform.THIS if _FOR_THIS.search(words) else Platform.ANY


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    """A module is spelled with its quotes or brackets. The build's search path is unknown, so any folder counts."""
    name, is_quoted = module[1:-1], module.startswith('"')
    beside = normpath(folder_of(importer) + name)
    suffix = "/" + re.sub(r"^(?:\.\./)+", "", normpath(name))
    stem = splitext(basename(name))[0]
    paths = [path for path in layout.named(stem, importer) if f"/{path}".endswith(suffix)]
    if is_quoted and beside in paths and beside != importer:
        return FoundModule(beside)
    paths = [path for path in paths if path != importer]
    # Another repository offers only its public headers.
    paths = paths or [p for p in offered_by_siblings(stem, importer, layout) if f"/{p}".endswith(f"/include{suffix}")]
    if not paths or (not is_quoted and _SYSTEM_HEADER.fullmatch(name)):
        return "outside"

    def rank(path: str) -> tuple[bool, bool, int, bool]:
        searched = f"/{path}".removesuffix(suffix) + "/"
        suits = bool(platform_of(path)) or not platform_of(importer)
        nearness = commonprefix([path, importer]).count("/")
        return suits, f"/{importer}".startswith(searched), nearness, searched.endswith("/include/")

    best = max(map(rank, paths))
    nearest = [path for path in paths if rank(path) == best]
    return FoundModule(nearest[0]) if len(nearest) == 1 else "unknown"
