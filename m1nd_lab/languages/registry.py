"""Every language that is parsed."""

import os
import pkgutil
import re
from importlib import import_module
from posixpath import splitext

from m1nd_lab.languages.language import Language

# Each package beside this module lists its languages in `LANGUAGES`.
_PACKAGES = sorted(module.name for module in pkgutil.iter_modules([os.path.dirname(__file__)]) if module.ispkg)

LANGUAGES: dict[str, Language] = {
    language.name: language for name in _PACKAGES for language in import_module(f"{__package__}.{name}").LANGUAGES
}
_BY_EXTENSION = {extension: language for language in LANGUAGES.values() for extension in language.extensions}
_SETTINGS = re.compile("|".join({x.settings_files: None for x in LANGUAGES.values() if x.settings_files}) or "(?!)")


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(splitext(path)[1].lower())


def resolves_calls(path: str) -> bool:
    return (language := language_of(path)) is not None and language.resolves_calls


def is_settings(path: str) -> bool:
    """Whether some language's import rules may read this file."""
    return path.endswith((".json", ".mod", ".toml")) and bool(_SETTINGS.search(path))
