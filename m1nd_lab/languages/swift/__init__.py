"""Swift."""

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.swift.definitions import Swift
from m1nd_lab.languages.swift.library import LIBRARY
from m1nd_lab.languages.swift.modules import find_module, place_namespace

LANGUAGES = (Language("swift", (".swift",), Swift.extract, LIBRARY, find_module, place_namespace=place_namespace),)
