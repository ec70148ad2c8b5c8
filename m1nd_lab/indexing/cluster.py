"""Connecting to a Dask scheduler, for those who give an address in place of an executor."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from m1nd_lab.refusal import Refusal

SCHEDULER = "M1ND_SCHEDULER"
_CONNECT_SECONDS = 10


def scheduler_address() -> str:
    return os.environ.get(SCHEDULER, "").strip()


@contextmanager
def cluster_at(address: str) -> Iterator[Executor]:
    """The executor of a client of our own, which leaves the user's default client as it is."""
    try:
        from distributed import Client
    except ImportError:
        hint = "Install it with: pip install 'm1nd-lab[dask]'"
        raise Refusal("extra_missing", "A scheduler needs Dask, which is not installed.", hint) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, ImportError) as error:
        hint = f"Give the address that `dask scheduler` prints, or leave out --scheduler and {SCHEDULER}."
        raise Refusal("scheduler_unreachable", f"No Dask scheduler answers at {address!r}: {error}.", hint) from None
    try:
        yield client.get_executor(pure=False)  # Results are cached by content here, so Dask need not hash the files.
    finally:
        client.close()
