"""From a file's text to its lowered form."""

from m1nd_lab.languages.flows.javascript import ScriptLowering
from m1nd_lab.languages.flows.model import Module
from m1nd_lab.languages.flows.python import PythonLowering
from m1nd_lab.languages.javascript.grammars import parse_javascript, parse_typescript
from m1nd_lab.languages.python.parsing import parse_python

LOWERED_LANGUAGES = ("python", "javascript", "typescript")


def lowered(language: str, content: str) -> Module:
    if language == "python":
        return PythonLowering().lowered(parse_python(content).root)
    return ScriptLowering().lowered((parse_typescript if language == "typescript" else parse_javascript)(content))
