"""Finding and reading the manifest, and the rows that tell where the code breaks it."""

import json
import os
import sys
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

import msgspec
from pydantic import Field, StrictBool, StringConstraints, ValidationError, model_validator

from m1nd_lab.analysis.dependencies import Binding
from m1nd_lab.analysis.manifest import Breach, Conformance, Manifest, Rule
from m1nd_lab.graph.model import file_id
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Row
from m1nd_lab.verbs.arguments import closest
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Fields
from m1nd_lab.verbs.reading.access import need_to_read
from m1nd_lab.wording import clipped, counted, quoted

MANIFEST_FILE = "xray.manifest.json"
_WEAKER = {"deferred": ", in a function", "types": ", for types only"}
Source = Literal["inline", "manifest_path", "root", "none"]
ModuleName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


class ManifestFields(Fields):
    forbid: Annotated[list[Annotated[list[ModuleName], Field(min_length=2, max_length=2)]], Field(max_length=2000)] = []
    layer_order: Annotated[list[ModuleName], Field(max_length=500)] = []
    require_exists: Annotated[list[ModuleName], Field(max_length=500)] = []

    @model_validator(mode="after")
    def _has_each_layer_once(self) -> "ManifestFields":
        if twice := next((name for name in self.layer_order if self.layer_order.count(name) > 1), None):
            raise ValueError(f"layer_order names {quoted(twice)} twice")
        return self


class _ManifestFile(ManifestFields):
    ratified: StrictBool = False


class Erosion(Record, frozen=True):
    """One file's dependence on a module. The rest is of the firmest of its `sites`: `to` is the file that it uses."""

    from_module: str
    to_module: str
    rule: Rule
    via: str
    from_: str = msgspec.field(name="from")
    to: str
    file_path: str
    line: int
    text: str
    binding: Binding
    sites: int

    def row(self) -> Row:
        note = f"{self.from_module} → {self.to_module}, {in_words(self.rule)}"
        note += _WEAKER.get(self.binding, "") + f", {self.sites} lines" * (self.sites > 1)
        return Row("", self.file_path, self.line, self.from_, note, self.text)


def in_words(rule: Rule) -> str:
    return "forbidden" if rule == "forbid" else "a higher layer"


def manifest_of(
    context: Context, inline: ManifestFields | None = None, path: str | None = None, *, ratified: bool = False
) -> tuple[Manifest, Source]:
    """The manifest in force. Refuses one that cannot be read, since no rules would pass everything."""
    if inline is not None:
        return Manifest(inline.forbid, inline.layer_order, inline.require_exists, ratified), "inline"
    if not path and not (context.roots.loaded and os.path.lexists(context.roots.absolute(MANIFEST_FILE))):
        return Manifest(), "none"
    place = context.roots.locate(path or MANIFEST_FILE)
    step = call("view", file_path=place.path)
    try:
        data = json.loads(context.engine.reader.read(place.absolute).content)
        read = _ManifestFile.model_validate(data)
        found = Manifest(read.forbid, read.layer_order, read.require_exists, read.ratified)
        return found, "manifest_path" if path else "root"
    except Unreadable as error:
        cause, step = str(error), call("glob", pattern="**/*.json", top_k=50)
    except json.JSONDecodeError as error:
        cause = f"it is no JSON at line {error.lineno} ({error.msg})"
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        where = ".".join(map(str, first["loc"]))
        cause = f"{where}: {first['msg']}" if where else first["msg"].partition(" or instance")[0]
    except (RecursionError, ValueError):
        cause = "it is nested too deeply, or holds too long a number"
    hint = "It holds forbid ([[from, to]]), layer_order (lowest first), require_exists and ratified, each optional."
    raise Refusal("unreadable", f"The manifest {place.path} cannot be used: {clipped(cause, 200)}.", hint, step)


def need_for_manifest(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    path = arguments["manifest_path"]
    return need_to_read(context, context.roots.locate(path)) if path and arguments["manifest"] is None else None


def conformance_of(context: Context, manifest: Manifest) -> Conformance:
    return Conformance(context.snapshot, manifest, lambda path: context.lines(path, 1, sys.maxsize))


def erosion_of(snapshot: Snapshot, breach: Breach) -> Erosion:
    first = breach.lines[0]
    return Erosion(
        breach.from_module, breach.to_module, breach.rule, first.relation,
        snapshot.nodes[snapshot.innermost(first.source, first.line)].id, file_id(first.target), first.source,
        first.line, clipped(first.text, 160), first.binding, len(breach.lines),
    )  # fmt: skip


def unmatched_names(conformance: Conformance) -> list[str]:
    """A misspelt module would switch its rules off without a sound."""
    absent = conformance.absent
    if not absent:
        return []
    folders = sorted(map(conformance.place_of, {path.rpartition("/")[0] for path in conformance.module_by_file}))
    said = [
        quoted(name) + (f" (did you mean {near}?)" if (near := closest(name, folders)) else "") for name in absent[:5]
    ]
    return [f"No folder or file is named {', '.join(said)}{', …' * (len(absent) > 5)}, so those rules met no code."]


def unchecked_files(conformance: Conformance, paths: Collection[str]) -> list[str]:
    """The files under a rule whose dependencies the graph does not hold in full."""
    snapshot, ruled = conformance.snapshot, set(conformance.modules.values())
    blind = [
        path
        for path in paths
        if conformance.module_by_file.get(path) in ruled
        if snapshot.level(path) != "calls" or snapshot.files[path].problem
    ]
    reason = "for a syntax error or a language without resolved imports"
    return [f"Not checked in full, {reason}: {counted(len(blind), 'file')}, such as {blind[0]}."] if blind else []
