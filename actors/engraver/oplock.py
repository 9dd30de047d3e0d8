"""Windows's gate: an ordinary file under an exclusive opportunistic lock.

The system tells the holder when another process opens the file, and makes that process wait until
the holder has closed it. A disk that grants no such lock raises `OSError`.
"""

import ctypes
import sys
from contextlib import ExitStack
from ctypes import c_size_t, c_uint32, c_void_p
from functools import cache
from pathlib import Path

_READ_AND_WRITE = 0xC0000000
# Or MuseScore's open would be refused, where it should wait.
_SHARE_ALL = 7
_OPEN_EXISTING = 3
_FLAG_OVERLAPPED = 0x40000000
_FSCTL_REQUEST_OPLOCK_LEVEL_1 = 0x00090000
# The request stays pending for as long as the lock is held and unchallenged.
_IO_PENDING = 997
_SIGNALLED = 0
_CLOSING_MILLISECONDS = 1000
_NO_HANDLE = (None, c_void_p(-1).value)


class _Overlapped(ctypes.Structure):
    _fields_ = (
        ("status", c_size_t),
        ("transferred", c_size_t),
        ("offset", ctypes.c_uint64),
        ("event", c_void_p),
    )


@cache
def _kernel() -> ctypes.CDLL:
    if sys.platform != "win32":
        raise OSError("Opportunistic locks exist only on Windows")
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    for call in (kernel.CreateFileW, kernel.CreateEventW, kernel.CreateIoCompletionPort):
        call.restype = c_void_p
    return kernel


def _last_error() -> int:
    if sys.platform != "win32":
        return 0
    return ctypes.get_last_error()


class Oplock:
    """A `Gate` that is shut while its lock is held."""

    def __init__(self, path: Path) -> None:
        path.touch()
        self._path = path
        self._request = _Overlapped()
        self._held = ExitStack()

    def _refused(self) -> OSError:
        return OSError(f"Windows would not lock {self._path.name}: error {_last_error()}")

    def _owned(self, handle: int | None, stack: ExitStack) -> c_void_p:
        if handle in _NO_HANDLE:
            raise self._refused()
        stack.callback(_kernel().CloseHandle, c_void_p(handle))
        return c_void_p(handle)

    def shut(self) -> None:
        kernel = _kernel()
        with ExitStack() as stack:
            event = self._owned(kernel.CreateEventW(None, True, False, None), stack)
            self._request = _Overlapped(event=event)
            granted = stack.enter_context(ExitStack())
            access, flags = c_uint32(_READ_AND_WRITE), _FLAG_OVERLAPPED
            file = self._owned(
                kernel.CreateFileW(
                    str(self._path), access, _SHARE_ALL, None, _OPEN_EXISTING, flags, None
                ),
                stack,
            )
            # Without a port the request would be cancelled when the thread that made it ends.
            self._owned(kernel.CreateIoCompletionPort(file, None, None, 0), stack)
            request = ctypes.byref(self._request)
            done = kernel.DeviceIoControl(
                file, _FSCTL_REQUEST_OPLOCK_LEVEL_1, None, 0, None, 0, None, request
            )
            if done or _last_error() != _IO_PENDING:
                raise self._refused()
            # Closing the file ends the request, which Windows writes to until then.
            granted.callback(kernel.WaitForSingleObject, event, _CLOSING_MILLISECONDS)
            self._held = stack.pop_all()

    def is_reached(self) -> bool:
        state: int = _kernel().WaitForSingleObject(c_void_p(self._request.event), 0)
        return state == _SIGNALLED

    def open(self) -> None:
        self._held.close()
