"""Investigate a codebase in JupyterLab, together with your coding agents.

The public API is the three names below, those of `m1nd_lab.rounds`, and `%load_ext m1nd_lab`. The rest is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from m1nd_lab.lab import Lab
    from m1nd_lab.refusal import Refusal
    from m1nd_lab.views.result import Result

__all__ = ["Lab", "Refusal", "Result"]

_HOMES = {"Lab": "lab", "Refusal": "refusal", "Result": "views.result"}


def load_ipython_extension(shell: Any) -> None:
    """Add the `%m1nd` magic. IPython calls this for `%load_ext m1nd_lab`."""
    from m1nd_lab.lab import Lab
    from m1nd_lab.views.magic import register

    # By its type, since `isinstance` would wake a lazy proxy among the notebook's variables.
    register(shell, lambda value: issubclass(type(value), Lab) and not value._engine.is_closed)


def __getattr__(name: str) -> Any:
    # Loaded on first use, because every extraction worker imports this package.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
