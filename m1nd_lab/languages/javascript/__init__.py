"""JavaScript and TypeScript, with JSX."""

from m1nd_lab.languages.javascript.grammars import parse_javascript, parse_typescript
from m1nd_lab.languages.javascript.library import LIBRARY
from m1nd_lab.languages.javascript.modules import Script
from m1nd_lab.languages.javascript.resolution import SETTINGS_FILES, find_module
from m1nd_lab.languages.language import Language

LANGUAGES = (
    Language(
        "javascript",
        (".js", ".jsx", ".mjs", ".cjs"),
        lambda content: Script(content).walk(parse_javascript(content)),
        LIBRARY,
        find_module,
        settings_files=SETTINGS_FILES,
    ),
    Language(
        "typescript",
        (".ts", ".tsx", ".mts", ".cts"),
        lambda content: Script(content).walk(parse_typescript(content)),
        LIBRARY,
        find_module,
        family="javascript",
    ),
)
