"""Which calls see the layers over the code graph: documents, and contracts between repositories."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, get_args

from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import stated_name
from m1nd_lab.investigation.documents import Documents
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.declaration import Verb

_PATHS_TO_SHOW = {"view": "file_path", "batch_view": "files"}
_POINTING = ("select", "show", "learn")  # They write, but nothing that needs the node to be found again.
_DOCUMENT_ID = re.compile(r"(?:^|::)((?:light|memory|universal)::.*)", re.DOTALL)
_CROSSING = ("impact", "why", "diagram", "activate", "select", "layers", "layer_inspect", "panoramic", "counterfactual")


def sees_contracts(verb: Verb) -> bool:
    """Those that follow dependencies. An edit or a comparison goes by the code alone."""
    return verb.name in _CROSSING or verb.family == "perspectives"


def sees_documents(verb: Verb, given: Mapping[str, Any], code: Snapshot, documents: Documents) -> bool:
    """Those that only read, and that name one. Code has the first right to a name.

    With no code at all, the ingested documents are the graph.
    """
    if verb.family == "editing" or (verb.writes != "none" and verb.name not in _POINTING):
        return False
    if not code.files:
        return bool(documents.sources.all())
    unknown = [reference for reference in _references(verb, given) if not matching_nodes(code, reference)]
    wanted = {name for reference in unknown for name in _readings(reference)}
    return bool(wanted) and any(not wanted.isdisjoint(document.names) for document in documents.loaded())


def _references(verb: Verb, given: Mapping[str, Any]) -> Iterator[str]:
    for parameter in verb.parameters:
        value = given.get(parameter.name)
        if value and (_PATHS_TO_SHOW.get(verb.name) == parameter.name or _takes_nodes(parameter.annotation)):
            yield from (item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))


def _takes_nodes(annotation: Any) -> bool:
    return annotation is get_args(NodeRef)[-1] or any(map(_takes_nodes, get_args(annotation)))


def _readings(reference: str) -> list[str]:
    """A reference as a path, as a label and as an id, which a row gives after its file's path."""
    path = re.sub(r":\d+$", "", reference.strip().removeprefix("file::"))
    return [path, stated_name(reference), *_DOCUMENT_ID.findall(reference.strip())]
