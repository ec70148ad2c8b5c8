"""The `lens` argument: checking it, and saying what it does."""

from typing import Annotated

from pydantic import Field

from m1nd_lab.refusal import Refusal
from m1nd_lab.retrieval.activation import Dimension
from m1nd_lab.retrieval.leads import Family
from m1nd_lab.retrieval.routing import DIMENSION_OF, FAMILIES, PART_WEIGHTS, PARTS, Lens, Part
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeTypes
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Fields
from m1nd_lab.wording import clipped

_Names = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=50), ONE_OR_MORE]
_TOLERANCE = 0.011  # Three thirds, written as 0.33.


class GivenLens(Fields):
    dimensions: Annotated[list[Dimension], ONE_OR_MORE] = []
    route_families: Annotated[list[Family], ONE_OR_MORE] = []
    xlr: bool = True
    include_ghost_edges: bool = True
    include_structural_holes: bool = True
    top_k: Annotated[int, Field(ge=1, le=100)] = 8
    namespaces: _Names = []
    tags: _Names = []
    node_types: NodeTypes = []
    ranking_weights: dict[Part, Annotated[float, Field(ge=0, le=1)]] | None = None


def checked_lens(context: Context, given: GivenLens) -> Lens:
    def refusal(field: str, reason: str, hint: str) -> Refusal:
        rest = {name: value for name, value in context.given["lens"].items() if name != field}
        mended = context.retry(lens=rest or None)
        return Refusal("invalid_params", f"lens.{reason}", hint, mended)

    weights = given.ranking_weights or PART_WEIGHTS
    if abs(sum(weights.values()) - 1) > _TOLERANCE:
        reason = f"ranking_weights sum to {sum(weights.values()):.3g}, not to 1."
        raise refusal("ranking_weights", reason, f"Share 1 among {', '.join(PARTS)}. One left out counts for 0.")
    try:
        kinds = context.kinds(given.node_types)
    except Refusal as unknown:
        raise refusal("node_types", unknown.reason, unknown.hint) from None
    switches = {"ghost": given.include_ghost_edges, "hole": given.include_structural_holes}
    families = [
        family
        for family in FAMILIES
        if family in (given.route_families or FAMILIES)
        and (not given.dimensions or DIMENSION_OF[family] in given.dimensions)
        and switches.get(family, True)
    ]
    return Lens(families, given.xlr, given.top_k, given.namespaces, given.tags, kinds, dict(weights))


def lens_summary(lens: Lens) -> str:
    families = "all families" if len(lens.families) == len(FAMILIES) else ", ".join(lens.families) or "no family"
    filters = {"namespaces": lens.namespaces, "tags": lens.tags, "node_types": lens.node_types}
    parts = [families, *(f"{name} {', '.join(values)}" for name, values in filters.items() if values)]
    parts += ["own weights"] * (lens.weights != PART_WEIGHTS) + ["hubs not discounted"] * (not lens.xlr)
    return clipped("; ".join([*parts, f"top {lens.top_k}"]), 300)
