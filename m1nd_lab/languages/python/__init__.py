"""Python, in modules and in notebooks."""

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.python.imports import find_module, find_submodule
from m1nd_lab.languages.python.library import LIBRARY
from m1nd_lab.languages.python.magics import without_magics
from m1nd_lab.languages.python.statements import extract
from m1nd_lab.source.roles import role_of

LANGUAGES = (
    Language(
        "python",
        (".py", ".pyi", ".pyw"),
        extract,
        LIBRARY,
        find_module,
        find_submodule,
        may_publish=lambda path: role_of(path) == "product",
        clean_cell=without_magics,
    ),
)
