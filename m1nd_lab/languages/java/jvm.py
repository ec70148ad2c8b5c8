"""Java's library as the other languages of the JVM see it."""

from collections.abc import Mapping
from dataclasses import replace

from m1nd_lab.languages.facts import ARRAY
from m1nd_lab.languages.java.library import LIBRARY
from m1nd_lab.languages.library import Library, without_packages

PRIMITIVES = {name: name.lower() for name in ("Byte", "Short", "Int", "Long", "Float", "Double", "Char", "Boolean")}
_COMMON_NAMES = {**PRIMITIVES, "Any": "Object", "Unit": "void", "Array": ARRAY}


def java_library(own_names: Mapping[str, str]) -> Library:
    """For a language that has names of its own for some of Java's types, and constructs without `new`."""
    java_names = {**_COMMON_NAMES, **own_names}

    def in_java(name: str) -> str:
        return java_names.get(name, name)

    return replace(
        LIBRARY,
        builtin=in_java,
        canonical=lambda name: in_java(without_packages(name)),
        is_type=lambda name: name.rpartition(".")[2][:1].isupper(),
    )
