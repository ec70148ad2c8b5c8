"""C#."""

from m1nd_lab.languages.csharp.definitions import CSharp
from m1nd_lab.languages.csharp.library import LIBRARY
from m1nd_lab.languages.language import Language

LANGUAGES = (Language("csharp", (".cs",), CSharp.extract, LIBRARY),)
