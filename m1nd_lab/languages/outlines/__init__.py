"""Languages whose definitions are found, and whose calls are not."""

from m1nd_lab.languages.language import Language
from m1nd_lab.languages.outlines.tables import OUTLINES

LANGUAGES = tuple(Language(name, tuple(o.extensions.split()), o.extract) for name, o in OUTLINES.items())
