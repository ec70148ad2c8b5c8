"""Rust."""

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.rust.conditions import platform_of
from m1nd_lab.languages.rust.crates import find_module, place_namespace
from m1nd_lab.languages.rust.library import LIBRARY
from m1nd_lab.languages.rust.macros import Rust

LANGUAGES = (
    Language(
        "rust",
        (".rs",),
        Rust.extract,
        LIBRARY,
        find_module,
        place_namespace=place_namespace,
        platform_of=platform_of,
        settings_files=r"(^|/)Cargo\.toml$",
    ),
)
