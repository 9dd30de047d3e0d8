"""Settings of the whole process that keep its memory small and its collector out of the way."""

import ctypes
import gc
import platform

__all__ = ["tune"]

# Reading a page makes objects by the ten thousand, and hardly any cycles among them.
_COLLECT_AFTER = (50_000, 5, 5)
_M_ARENA_MAX = -8


def tune() -> None:
    """Apply them, before any thread is started."""
    gc.set_threshold(*_COLLECT_AFTER)
    if platform.libc_ver()[0] == "glibc":
        # Or each thread keeps for itself the room of the largest tree that it has ever parsed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
