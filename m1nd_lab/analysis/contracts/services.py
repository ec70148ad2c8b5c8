"""Compose files that build services from other repositories, and the settings that they hand to those."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from m1nd_lab.analysis.contracts.model import Contract, Sources

_COMPOSE = re.compile(r"(?:^|/)(?:docker-)?compose(?:\.[\w-]+)?\.ya?ml$")
_LONGEST_FILE = 200_000
_READING = (
    r"""(?:(?:[Gg]etenv|LookupEnv|environ(?:\.get)?|env::var|ENV(?:\.fetch)?|\benv|Variable)\s*[(\[]\s*["']|env\.)"""
)
_SETTING = re.compile(rf"{_READING}([A-Z][A-Z0-9_]+)\b")


def service_contracts(sources: Sources) -> Iterator[Contract]:
    for path, name, service in _services(sources):
        folder = _built_from(sources, path, service)
        if folder is not None and sources.root_of(folder) != sources.root_of(path):
            yield from _deployment(sources, path, name, service, folder)
            yield from _settings(sources, path, service, folder)


def roots_by_host(sources: Sources) -> dict[str, set[str]]:
    """The prefixes of the roots that each host name stands for. What Compose says comes before a root's own name."""
    named: dict[str, set[str]] = defaultdict(set)
    for root in sources.roots.loaded:
        for name in (root.name, root.path.name):
            named[host_key(name)].add(root.prefix)
    declared: dict[str, set[str]] = defaultdict(set)
    for path, name, service in _services(sources):
        entries, folder = _entries(service), _built_from(sources, path, service)
        image = re.split("[:@]", _scalar(entries.get("image")).rpartition("/")[2])[0]
        # An image's name may add to the repository's, as `shop-api` does to `api`.
        imaged = (roots for known, roots in named.items() if f"-{known}-" in f"-{host_key(image or name)}-")
        roots = set().union(*imaged) if folder is None else {sources.root_of(folder)}
        for host in filter(None, (name, _scalar(entries.get("container_name")), _scalar(entries.get("hostname")))):
            declared[host_key(host)] |= roots
    return {**named, **declared}


def host_key(name: str) -> str:
    return name.lower().replace("_", "-")


def _services(sources: Sources) -> Iterator[tuple[str, str, Any]]:
    for path in filter(_COMPOSE.search, sources.snapshot.files):
        if sources.roots.owner_of(path).is_linked:
            services = _entries(_entries(_parsed(sources.content(path))).get("services"))
            yield from ((path, name, service) for name, service in services.items())


def _deployment(sources: Sources, path: str, name: str, service: Any, folder: str) -> Iterator[Contract]:
    build = _entries(service)["build"]
    recipe = folder + _scalar(_entries(build).get("dockerfile"), "Dockerfile")
    if recipe in sources.snapshot.files:
        yield Contract("deployment_dep", name, sources.around(path, _line(build)), sources.around(recipe, 1))


def _settings(sources: Sources, path: str, service: Any, folder: str) -> Iterator[Contract]:
    environment = _entries(service).get("environment")
    items = environment.value if environment and environment.id != "scalar" else ()
    keys = (item[0] if isinstance(item, tuple) else item for item in items)
    given = {_scalar(key).partition("=")[0]: _line(key) for key in keys}
    for file in sources.snapshot.paths_under(folder) if given else ():
        is_own = sources.root_of(file) == sources.root_of(folder)
        if is_own and sources.snapshot.files[file].parsed and sources.is_product(file):
            content = sources.content(file)
            for found in (found for found in _SETTING.finditer(content) if found[1] in given):
                reader = sources.around(file, content.count("\n", 0, found.start()) + 1)
                yield Contract("shared_config", found[1], reader, sources.around(path, given[found[1]]))


def _built_from(sources: Sources, path: str, service: Any) -> str | None:
    """The folder of a service's build, as the graph spells it, if it is in a linked root."""
    build = _entries(service).get("build")
    if not (context := _scalar(_entries(build).get("context", build))) or "\0" in context:
        return None
    place = sources.roots.find(Path(os.path.realpath(sources.roots.absolute(path).parent / context)))
    return place.path + "/" * bool(place.path) if place and place.root.is_linked else None


def _parsed(content: str) -> Any:
    """YAML's nodes, which have lines, and whose aliases are not expanded."""
    import yaml

    try:
        return yaml.compose(content, yaml.SafeLoader) if len(content) <= _LONGEST_FILE else None
    except (yaml.YAMLError, RecursionError):
        return None


def _entries(node: Any) -> dict[str, Any]:
    return {_scalar(key): value for key, value in node.value} if node and node.id == "mapping" else {}


def _scalar(node: Any, default: str = "") -> str:
    return node.value if node and node.id == "scalar" else default


def _line(node: Any) -> int:
    return int(node.start_mark.line) + 1
