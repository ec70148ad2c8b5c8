"""Words that the daemon and the watch of documents share."""

from collections.abc import Sequence

from m1nd_lab.wording import one_line


def watched(folders: Sequence[str], backend: str | None = None) -> str:
    """What a watch of code or of documents looks at."""
    return one_line(f"It covers {', '.join(folders)}" + f", through {backend}" * bool(backend) + ".")
