"""JavaScript and TypeScript, with JSX."""

from m1nd_lab.languages.facts import Facts
from m1nd_lab.languages.javascript.library import LIBRARY
from m1nd_lab.languages.javascript.modules import Script
from m1nd_lab.languages.javascript.resolution import SETTINGS_FILES, find_module
from m1nd_lab.languages.language import Language
from m1nd_lab.languages.trees import parse


def _extract(content: str, *grammars: str) -> Facts:
    """With the first grammar that fits: extraction knows no file name, and `<T>x` may be a cast or JSX."""
    source, roots = content.encode(errors="replace"), []
    for grammar in grammars:
        roots.append(parse(grammar, source))
        if not roots[-1].has_error:
            return Script(content).walk(roots[-1])
    return Script(content).walk(roots[0])


def _javascript(content: str) -> Facts:
    return _extract(content, "javascript", "tsx")


def _typescript(content: str) -> Facts:
    has_tags = "/>" in content or "</" in content
    return _extract(content, "tsx", "typescript") if has_tags else _extract(content, "typescript")


LANGUAGES = tuple(
    Language(name, extensions, extract, LIBRARY, find_module, family="javascript", settings_files=SETTINGS_FILES)
    for name, extensions, extract in (
        ("javascript", (".js", ".jsx", ".mjs", ".cjs"), _javascript),
        ("typescript", (".ts", ".tsx", ".mts", ".cts"), _typescript),
    )
)
