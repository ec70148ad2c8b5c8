"""PHP."""

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.php.includes import find_module
from m1nd_lab.languages.php.library import LIBRARY
from m1nd_lab.languages.php.syntax import Php

LANGUAGES = (Language("php", (".php", ".phtml"), Php.extract, LIBRARY, find_module),)
