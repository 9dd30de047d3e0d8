"""Windows's counterpart of a process group: a job that is killed when its handle closes.

The system closes the handle when the server ends, however it ends.
"""

import ctypes
import struct
import sys
from collections.abc import Callable

_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101


def confine(pid: int) -> Callable[[], object]:
    """Put a process in a job of its own. Returns what kills the job."""
    if sys.platform != "win32":
        raise OSError("Job objects exist only on Windows")
    handle = ctypes.c_void_p
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = handle
    job = handle(kernel.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits, with only LimitFlags set.
    limits = struct.pack("<16xI124x", _KILL_ON_JOB_CLOSE)
    kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
    process = handle(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
    kernel.AssignProcessToJobObject(job, process)
    kernel.CloseHandle(process)
    return lambda: kernel.CloseHandle(job)
