"""Every verb. Importing a module of a family's package declares its verbs."""

import pkgutil
from importlib import import_module

from m1nd_lab.verbs.declaration import DECLARED, Verb, public_verbs

# The order in which verbs are listed: by family, and there these modules first and the others by name.
_FAMILIES = {
    "session": ("ingest", "health"),
    "reading": ("search", "glob", "view"),
    "retrieval": ("seek", "why"),
    "change": ("impact",),
    "history": (),
    "editing": (),
    "perspectives": ("moving", "looking", "keeping"),
    "memory": (),
    "missions": (
        "mission_start",
        "mission_event",
        "mission_next",
        "mission_verify",
        "mission_handoff",
        "mission_close",
        "delegate",
    ),
    "coordination": ("locks", "lock_diff", "daemon", "alerts"),
    "documents": ("document_bindings", "document_drift", "document_resolve"),
    "architecture": ("layers", "layer_inspect", "xray_orient", "xray_gate"),
    "risk": (),
    "blocks": ("snapshot", "candidate", "curating", "lifecycle", "reconcile"),
    "together": ("journal", "attention", "show", "request_status"),
}


def _modules_of(family: str) -> list[str]:
    package = import_module(f"{__package__}.{family}")
    names = dict.fromkeys(
        [*_FAMILIES[family], *sorted(module.name for module in pkgutil.iter_modules(package.__path__))]
    )
    return [f"{package.__name__}.{name}" for name in names]


_ORDER = [module for family in _FAMILIES for module in _modules_of(family)]

for _module in _ORDER:
    import_module(_module)
for _name in sorted(DECLARED, key=lambda name: _ORDER.index(DECLARED[name].run.__module__)):
    DECLARED[_name] = DECLARED.pop(_name)

VERBS: dict[str, Verb] = DECLARED
PUBLIC_VERBS: list[Verb] = public_verbs()
