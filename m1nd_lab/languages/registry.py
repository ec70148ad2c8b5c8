"""The languages whose calls are resolved."""

from posixpath import splitext

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.python import PYTHON

LANGUAGES: dict[str, Language] = {language.name: language for language in (PYTHON,)}
_BY_EXTENSION = {extension: language for language in LANGUAGES.values() for extension in language.extensions}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(splitext(path)[1].lower())
