"""The head of an audit: what the project says of itself, what it is made of, and its grades."""

from markupsafe import Markup

from m1nd_lab.verbs.session.audited import Audit
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page

_MOST_PARTS = 5


def draw(page: Page, number: int, audit: Audit, state: BlockState) -> Markup:
    inventory = audit.inventory
    counts = {"file": inventory.files, "function": inventory.functions, "type": inventory.types}
    counts["test file"] = inventory.test_files
    bars = {
        "Lines by language": _parts({row.language: row.lines for row in inventory.languages}),
        "Lines by role": _parts(inventory.lines_by_role),
    }
    tiles = {noun + "s" * (count != 1): count for noun, count in counts.items()}
    return render("audit.html", "head", audit, tiles, bars)


def _parts(lines: dict[str, int]) -> list[tuple[str, int, float]]:
    """Each part with its lines and its share in percent. The smallest are joined."""
    parts, total = list(lines.items()), sum(lines.values())
    if len(parts) > _MOST_PARTS:
        parts[_MOST_PARTS - 1 :] = [("others", sum(count for _, count in parts[_MOST_PARTS - 1 :]))]
    return [(name, count, 100 * count / total) for name, count in parts if count]
