"""Settings of the whole process that keep its memory small and its engines busy."""

import ctypes
import gc
import platform
import sys

# Reading a page makes objects by the ten thousand, and hardly any cycles among them.
_COLLECT_AFTER = (50_000, 5, 5)
_M_ARENA_MAX = -8
# Each system call of the thread that feeds an engine waits this long for one that computes.
_SWITCH_SECONDS = 0.0005


def tune() -> None:
    """Apply them, before any thread is started."""
    gc.set_threshold(*_COLLECT_AFTER)
    sys.setswitchinterval(_SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":
        # Or each thread keeps for itself the room of the largest tree that it has ever parsed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
