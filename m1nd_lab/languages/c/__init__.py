"""C and C++. A `.h` file may hold either, and is read as what it looks like."""

from m1nd_lab.languages.c.files import find_module, platform_of
from m1nd_lab.languages.c.library import LIBRARY
from m1nd_lab.languages.c.syntax import C, Cpp
from m1nd_lab.languages.language import Language

_CPP_EXTENSIONS = (".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp", ".tcc")

LANGUAGES = (
    Language("c", (".c",), C.extract, LIBRARY, find_module, family="c", platform_of=platform_of),
    Language("cpp", _CPP_EXTENSIONS, Cpp.extract, LIBRARY, find_module, family="c", platform_of=platform_of),
)
