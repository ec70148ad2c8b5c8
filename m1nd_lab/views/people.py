"""How a participant and a moment appear, the same in every view."""

import re
import zlib
from datetime import datetime

from markupsafe import Markup

from m1nd_lab.investigation.callers import OWNER_NAME
from m1nd_lab.views.assets import render

_COLOURS = 5
_TIMESTAMP = re.compile(r"\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$")


def colour(client: str) -> str:
    """The end of the class `m1-who-…`, which sets `--m1-tone`."""
    return OWNER_NAME if client == OWNER_NAME else str(zlib.crc32(client.encode()) % _COLOURS)


def badge(client: str, label: str | None = None) -> Markup:
    return render("card.html", "badge", label or client, colour(client))


def clock(timestamp: str) -> str:
    """In the kernel's time zone, with the day if it is not today."""
    moment = datetime.fromisoformat(timestamp).astimezone()
    return moment.strftime("%H:%M:%S" if moment.date() == datetime.now().date() else "%d %b %H:%M")


def with_plain_time(text: str) -> str:
    """A text that ends in a timestamp, with that as a day and a time in the kernel's zone."""
    try:
        return _TIMESTAMP.sub(lambda found: f"{datetime.fromisoformat(found[0]).astimezone():%d %b %Y, %H:%M}", text)
    except (ValueError, OverflowError, OSError):
        return text
