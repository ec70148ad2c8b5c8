"""Go."""

from m1nd_lab.languages.go.library import LIBRARY
from m1nd_lab.languages.go.packages import find_module, place_namespace, platform_of
from m1nd_lab.languages.go.syntax import Go
from m1nd_lab.languages.language import Language

LANGUAGES = (
    Language(
        "go",
        (".go",),
        Go.extract,
        LIBRARY,
        find_module,
        place_namespace=place_namespace,
        platform_of=platform_of,
        settings_files=r"(^|/)go\.mod$",
    ),
)
