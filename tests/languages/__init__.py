"""Test repositories, a module for each language. Each module names its cases in `CASES`."""

import pkgutil
from importlib import import_module


class Case:
    """Files, and for each relation that is named the complete set of its edges, as `repos.edges` spells them.

    `unresolved` lists the names of all calls with no known target, and `nodes` all definitions as 'kind qualname'.
    """

    def __init__(self, files, *, unresolved=None, nodes=None, **relations):
        self.files, self.unresolved, self.nodes = files, unresolved, nodes
        self.relations = {relation: set(edges) for relation, edges in relations.items()}


def cases_by_language():
    return {module.name: import_module(f"{__name__}.{module.name}").CASES for module in pkgutil.iter_modules(__path__)}
