"""What indexing asks of the process's memory."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MALLOC_TRIM = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


@contextmanager
def collector_paused() -> Iterator[None]:
    """Indexing makes millions of objects that all stay alive, and the collector would walk them again and again."""
    if was_enabled := gc.isenabled():  # Or else a thread could turn it off for good, just as another turns it on.
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def release_free_memory() -> None:
    """Glibc keeps what each thread has freed, and any thread may build a snapshot, so a server would grow for hours."""
    if _MALLOC_TRIM:
        _MALLOC_TRIM(ctypes.c_size_t(0))
