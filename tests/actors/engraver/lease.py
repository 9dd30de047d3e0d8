"""Linux's counterpart of Windows's opportunistic lock, so that gates of that kind can be tested.

Like that lock, and unlike a FIFO, a lease holds nobody unless it was taken beforehand.
"""

import os
import signal


class Lease:
    def __init__(self, path):
        import fcntl

        path.touch()
        self._path, self._file, self._fcntl = path, None, fcntl

    def shut(self):
        fcntl, self._file = self._fcntl, os.open(self._path, os.O_RDWR)
        fcntl.fcntl(self._file, fcntl.F_SETSIG, signal.SIGURG)  # SIGIO would end the tests.
        fcntl.fcntl(self._file, fcntl.F_SETLEASE, fcntl.F_WRLCK)

    def is_reached(self):
        return self._fcntl.fcntl(self._file, self._fcntl.F_GETLEASE) != self._fcntl.F_WRLCK

    def open(self):
        if self._file is not None:
            os.close(self._file)
            self._file = None
