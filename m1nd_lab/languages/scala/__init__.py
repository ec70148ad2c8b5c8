"""Scala 2 and 3."""

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.scala.definitions import Scala
from m1nd_lab.languages.scala.library import LIBRARY

LANGUAGES = (Language("scala", (".scala", ".sc"), Scala.extract, LIBRARY, family="jvm"),)
