"""Kotlin."""

import re

from m1nd_lab.languages.kotlin.definitions import Kotlin
from m1nd_lab.languages.kotlin.library import LIBRARY
from m1nd_lab.languages.language import Language, Platform

_OTHER_TARGETS = "js|wasm|native|ios|macos|tvos|watchos|apple|linux|mingw|unix|nonJvm"
_OTHER_SOURCES = re.compile(rf"(?:^|/)(?:js|native|(?:{_OTHER_TARGETS})\w*(?:Main|Test))/")
_COMMON_SOURCES = re.compile(r"(?:^|/)common(?:Main|Test)?/")


def _platform_of(path: str) -> Platform:
    """Of a declaration that several targets have, the JVM's is meant unless another is nearer."""
    if _OTHER_SOURCES.search(path):
        return Platform.OTHER
    return Platform.ANY if _COMMON_SOURCES.search(path) else Platform.THIS


LANGUAGES = (Language("kotlin", (".kt", ".kts"), Kotlin.extract, LIBRARY, family="jvm", platform_of=_platform_of),)
