"""Every verb. Importing a verb's module declares it, and this order is the order in which verbs are listed."""

from importlib import import_module

from m1nd_lab.verbs.declaration import DECLARED, Verb, public_verbs

_MODULES = {
    "session": ("ingest", "health", "session_handshake", "trust_selftest", "cross_verify", "persist", "help"),
    "reading": ("search", "glob", "view", "metrics", "type_trace", "diagram"),
    "retrieval": ("seek", "why"),
    "change": ("impact",),
    "together": ("journal", "attention", "show", "request_status"),
}
_ORDER = [f"m1nd_lab.verbs.{family}.{name}" for family, names in _MODULES.items() for name in names]

for _module in _ORDER:
    import_module(_module)
for _name in sorted(DECLARED, key=lambda name: _ORDER.index(DECLARED[name].run.__module__)):
    DECLARED[_name] = DECLARED.pop(_name)

VERBS: dict[str, Verb] = DECLARED
PUBLIC_VERBS: list[Verb] = public_verbs()
