"""Ruby."""

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.ruby.library import LIBRARY
from m1nd_lab.languages.ruby.requires import find_module
from m1nd_lab.languages.ruby.syntax import Ruby

LANGUAGES = (Language("ruby", (".rb", ".rake", ".gemspec", ".ru"), Ruby.extract, LIBRARY, find_module),)
