"""A test's handle on the fake `mscore`."""

import json
import shlex
import sys
from pathlib import Path

import psutil
import trio


class Fake:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.binary = folder / "mscore"
        script = Path(__file__).with_name("fake_mscore.py")
        command = shlex.join([sys.executable, "-IS", str(script)])
        self.binary.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self.binary.chmod(0o755)
        self.env = {
            "MSCORE_BIN": str(self.binary),
            "FAKE_MSCORE": str(folder),
            "CASTOFF_ENGINE": "studio",
            "CASTOFF_RESIDENTS": "0",
        }

    def will(self, *behaviours):
        """succeed, fail [LOG TEXT], silent, rubbish, hang [deaf], wait (until `release`),
        crash, crash-after, hang-after or grandchild: one for each of the next launches."""
        (self.folder / "script").write_text("".join(f"{line}\n" for line in behaviours))

    def release(self):
        (self.folder / "go").touch()

    @property
    def launches(self):
        log = self.folder / "launches"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [json.loads(line) for line in lines]

    async def launched(self, count):
        """Waits until there have been this many launches, and returns the last."""
        await until(lambda: len(self.launches) >= count)
        return self.launches[count - 1]


async def until(condition, seconds=60):
    """For real processes. The limit only stops a broken test from hanging."""
    with trio.fail_after(seconds):
        while not condition():  # noqa: ASYNC110
            await trio.sleep(0.02)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
