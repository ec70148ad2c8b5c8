"""Learning what changed on disk without looking at every file."""

import logging
import os
import secrets
import shutil
import sys
import tempfile
import time
import weakref
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil
import watchfiles

# Only these report every write. Network and virtual-machine mounts do not, so they are swept instead.
_LOCAL_FILE_SYSTEMS = frozenset(
    {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"},
)
_BARRIER_SECONDS = 1.0
# The kernel drops events once its queue is full, so a flood is not taken as the whole story.
_MOST_TRUSTED_EVENTS = 1000

# It logs each batch, and so would report every cookie in a notebook that has logging turned up.
logging.getLogger("watchfiles.main").setLevel(logging.ERROR)


class Watcher:
    """An inotify watch on a fixed set of folders.

    `changes` writes a cookie file and waits to hear of it. Inotify delivers in order, so by then every
    earlier write has been heard too. Other platforms promise no such order, and get no watcher.
    """

    def __init__(self, folders: Collection[str], cookies: Path) -> None:
        # A folder of its own, or it would hear the cookies of every other lab.
        self._cookies = tempfile.mkdtemp(prefix="watch-", dir=cookies)
        self._clean_up = weakref.finalize(self, shutil.rmtree, self._cookies, ignore_errors=True)
        self._events = watchfiles.watch(
            self._cookies,
            *folders,
            watch_filter=None,
            recursive=False,
            debounce=1,
            step=1,
            rust_timeout=1,
            yield_on_timeout=True,
            force_polling=False,
            ignore_permission_denied=False,
        )

    @classmethod
    def start(cls, folders: Collection[str], cookies: Path) -> "Watcher | None":
        """Watch the folders, or return None where events cannot be trusted or the system has no watches left."""
        if sys.platform != "linux" or not _all_local([*folders, str(cookies)]):
            return None
        try:
            watcher = cls(folders, cookies)
            next(watcher._events)  # The first step of the generator sets the watches.
        except (OSError, RuntimeError):
            return None
        return watcher

    def changes(self) -> dict[str, bool] | None:
        """Map each path touched since the last call to whether it was only modified. None means unknown."""
        touched: dict[str, bool] = {}
        cookie = os.path.join(self._cookies, secrets.token_hex(8))
        deadline = time.monotonic() + _BARRIER_SECONDS
        try:
            os.close(os.open(cookie, os.O_CREAT | os.O_WRONLY))
            while cookie not in touched:
                if time.monotonic() > deadline:
                    return None
                for change, path in next(self._events):
                    touched[path] = touched.get(path, True) and change == watchfiles.Change.modified
        except (OSError, RuntimeError, StopIteration):
            return None
        finally:
            with suppress(OSError):
                os.unlink(cookie)
        if len(touched) > _MOST_TRUSTED_EVENTS:
            return None
        return {path: modified for path, modified in touched.items() if os.path.dirname(path) != self._cookies}

    def close(self) -> None:
        self._events.close()
        self._clean_up()


def _all_local(folders: Collection[str]) -> bool:
    mounts = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    prefixes = sorted(((f"{point.rstrip('/')}/", kind) for point, kind in mounts.items()), reverse=True)
    return all(
        next((kind for prefix, kind in prefixes if f"{folder}/".startswith(prefix)), None) in _LOCAL_FILE_SYSTEMS
        for folder in folders
    )
