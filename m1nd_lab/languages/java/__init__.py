"""Java."""

from m1nd_lab.languages.java.library import LIBRARY
from m1nd_lab.languages.java.syntax import Java
from m1nd_lab.languages.language import Language

LANGUAGES = (Language("java", (".java",), Java.extract, LIBRARY, family="jvm"),)
