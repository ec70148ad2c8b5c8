"""The HTTP routes that a repository serves, with the prefixes that routers and controllers put before them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from m1nd_lab.analysis.contracts.constants import is_module
from m1nd_lab.analysis.contracts.model import End, Sources, targets_of
from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.model import Relation
from m1nd_lab.languages.endpoints import MOUNTS, Invocation
from m1nd_lab.languages.strings import HOLE

METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
ANY_METHOD = frozenset(METHODS)

_ROUTER = re.compile(
    r"(?:^|\.)(?:Flask|Blueprint|Quart|Sanic|FastAPI|APIRouter|express|Router|[Ff]astify|Hono|NewRouter|NewServeMux"
    r"|Group|MapGroup)$|^(?:gin|echo|fiber)\.(?:Default|New)$"
)
_ROUTER_NAME = re.compile(r"(?i)(?:^|\.)(?:app|r|e|mux|server|fastify|routes?|\w*router|\w*group|rg)$")
_ANNOTATED = re.compile(rf"(?i)(?:http)?({'|'.join(METHODS)}|route|api_route|request|path|all)(?:mapping)?")
_BASES = ("Controller", "RequestMapping", "Route", "Path")
_CLIENT_TYPES = ("FeignClient", "HttpExchange", "RegisterRestClient")
_DEEPEST_MOUNT = 6


class Route(NamedTuple):
    methods: frozenset[str]
    template: str
    end: End


class Routes:
    """`served` are the routes, and `declared` the requests that an interface's annotations stand for."""

    def __init__(self, sources: Sources) -> None:
        self.served: list[Route] = []
        self.declared: list[Route] = []
        self.defining: set[tuple[str, int]] = set()  # The calls that define a route, by file and position.
        self._sources = sources
        self._mounts: dict[str, list[tuple[str, str, Invocation, str]]] = defaultdict(list)
        for path, calls in sources.invocations.items():
            for call in calls if sources.is_product(path) else ():
                self._note_mount(path, call)
        for path, calls in sources.invocations.items():
            for position, call in enumerate(calls):
                found = self._annotated(path, call) if call.is_annotation else list(self._called(path, call))
                self.served += found
                self.defining |= {(path, position)} if found else set()

    def _annotated(self, path: str, call: Invocation) -> list[Route]:
        receiver, _, name = call.callee.rpartition(".")
        snapshot, word = self._sources.snapshot, _ANNOTATED.fullmatch(name)
        node = self._sources.annotated(path, call) if word else None
        if word is None or node is None or snapshot.nodes[node].kind != "function":
            return []
        template, owner = _template(call), snapshot.owner(node)
        if snapshot.nodes[node].language == "python" and not template.startswith("/") and (template or not receiver):
            return []  # Such as `mock.patch("a.b")`.
        on_owner = [
            other
            for other in self._sources.invocations[path]
            if owner is not None and other.is_annotation and self._sources.annotated(path, other) == owner
        ]
        base = next((_template(other) for other in on_owner if other.callee in _BASES), "")
        if owner is not None:
            base = base.replace("[controller]", snapshot.nodes[owner].name.removesuffix("Controller").lower())
        listed = set(re.findall(r"[a-z]+", call.option("methods", "method").lower()))
        default = {"get"} if name in ("route", "api_route") else ANY_METHOD
        methods = frozenset(ANY_METHOD & {word[1].lower()} or ANY_METHOD & listed or default)
        prefixes = self._prefixes(path, receiver) if receiver else [base]
        routes = [Route(methods, f"{prefix}/{template}", End(node, path, call.line)) for prefix in prefixes]
        is_retrofit = owner is not None and snapshot.nodes[owner].kind == "interface" and name.isupper() and template
        if is_retrofit or any(other.callee in _CLIENT_TYPES for other in on_owner):
            self.declared += routes
            return []
        return routes

    def _called(self, path: str, call: Invocation) -> Iterator[Route]:
        receiver, _, name = call.callee.rpartition(".")
        if not call.arguments or call.arguments[0].form != "string":
            return
        template, has_handler = call.arguments[0].value, len(call.arguments) > 1 or call.has_block
        word = name.lower().removeprefix("map")
        if word in (*METHODS, "all", "any"):
            is_router = self._made(path, receiver) or _ROUTER_NAME.search(receiver)
            is_bare = not receiver and path.endswith(".rb") and (call.has_block or "to" in call.options)
            methods = ANY_METHOD & {word} or ANY_METHOD if (is_router and has_handler) or is_bare else None
        elif name in ("Handle", "HandleFunc") and has_handler:
            method, _, template = template.rpartition(" ")
            methods = ANY_METHOD & {method.strip().lower()} or ANY_METHOD
        elif name in ("route", "add_url_rule") and (has_handler or "view_func" in call.options):
            written = call.option("methods") or (call.arguments[-1].value if name == "route" else "")
            methods = ANY_METHOD & set(re.findall(r"[a-z]+", written.lower())) or frozenset({"get"})
        elif _is_django(path, call) and has_handler and "include(" not in call.arguments[1].value:
            methods, call = ANY_METHOD, call._replace(arguments=call.arguments[:2])
        else:
            return
        if methods:
            for prefix in self._prefixes(path, receiver):
                yield Route(frozenset(methods), f"{prefix}/{template}", self._sources.handler(path, call))

    def _made(self, path: str, name: str) -> Invocation | None:
        """The call that made a router."""
        name = re.sub(r"^(?:self|this)\.", "", name)
        made = (call for call in self._sources.invocations[path] if name and call.kept_as == name)
        return next((call for call in made if _ROUTER.search(call.callee)), None)

    def _prefixes(self, path: str, router: str, depth: int = _DEEPEST_MOUNT) -> list[str]:
        """Each path under which a router is reached."""
        made = self._made(path, router)
        own = made.option("url_prefix", "prefix") if made else ""
        if made and made.callee.endswith("Group") and depth:
            outer = self._prefixes(path, made.callee.rpartition(".")[0], depth - 1)
            return [f"{prefix}/{_template(made)}" for prefix in outer]
        routers = {call.kept_as for call in self._sources.invocations[path] if _ROUTER.search(call.callee)} - {""}
        return [
            # Flask's prefix takes the place of the blueprint's own.
            f"{outer}/{prefix}" + f"/{own}" * (not prefix or not call.callee.endswith("register_blueprint"))
            for name, mounting, call, prefix in (self._mounts[path] if depth else ())
            if name == router or (name not in routers and mounting != path and len(routers) < 2)
            for outer in self._prefixes(mounting, call.callee.rpartition(".")[0], depth - 1)
        ] or [own]

    def _note_mount(self, path: str, call: Invocation) -> None:
        others = [argument.value for argument in call.arguments if argument.form == "other"]
        prefix = call.option("url_prefix", "prefix") or _template(call)
        if others and _is_django(path, call) and (module := re.match(r"""include\(\(?\s*["']([\w.]+)""", others[0])):
            snapshot, root = self._sources.snapshot, self._sources.root_of(path)
            files = (snapshot.nodes[node].file_path for node in matching_nodes(snapshot, module[1]))
            for file in (file for file in files if self._sources.root_of(file) == root):
                self._mounts[file].append(("", path, call, prefix))
        elif others and call.callee.rpartition(".")[2] in MOUNTS:
            for written in others[-1:] if "(" in others[-1] else others[-1].split(","):
                self._mounts[self._home(path, call, written)].append((written.rpartition(".")[2], path, call, prefix))

    def _home(self, path: str, call: Invocation, written: str) -> str:
        """The file that a router comes from, by the line that imports its name."""
        sources, head = self._sources, written.partition(".")[0]
        lines = [call.line] if written.startswith("require(") else []
        if imported := sources.imports[path].get(head.partition("(")[0]):
            head, lines = imported.name or head, list(range(imported.line, imported.last_line + 1))
        elif head.isidentifier() and not self._made(path, written):
            naming = re.compile(rf"\b{head}\b")
            lines = [n for n, text in enumerate(sources.content(path).split("\n"), 1) if naming.search(text)][:1]
        targets = targets_of(sources.snapshot, path, lines, Relation.IMPORTS)
        files = {sources.snapshot.nodes[node].file_path for node in targets}
        modules = {file for file in files if is_module(file, head)}
        named = {file for file in modules if file.rpartition("/")[2].startswith(f"{head}.")} or modules
        return next(iter(found)) if len(found := named or files) == 1 else path


def _is_django(path: str, call: Invocation) -> bool:
    return call.callee in ("path", "re_path") and path.endswith(".py") and "urls" in path


def _template(call: Invocation) -> str:
    first = call.arguments[0] if call.arguments else None
    named = call.option("value", "path")
    return first.value if first and first.form == "string" else HOLE * bool(first and call.is_annotation) or named
