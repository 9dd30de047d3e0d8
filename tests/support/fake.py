"""A test's handle on the fake `mscore`."""

import json

import psutil
import trio

from tests.support.executable import executable


class Fake:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.binary = executable(folder / "mscore", "tests.support.fake_mscore")
        self.env = {
            "MSCORE_BIN": str(self.binary),
            "FAKE_MSCORE": str(folder),
            "CASTOFF_ENGINE": "studio",
            "CASTOFF_RESIDENTS": "0",
            "LOCALAPPDATA": str(folder),  # On Windows its logs go there.
        }

    def will(self, *behaviours):
        """succeed, fail [LOG TEXT], silent, rubbish, hang [deaf], wait (until `release`),
        crash, crash-after, hang-after, grandchild, rush or strict: one for each next launch."""
        (self.folder / "script").write_text("".join(f"{line}\n" for line in behaviours))

    def will_between_gates(self, *behaviours):
        """succeed, silent, rubbish, hang or crash: one for each of the next gated exports."""
        (self.folder / "gated-script").write_text("".join(f"{line}\n" for line in behaviours))

    @property
    def is_hanging(self):
        return (self.folder / "hanging").exists()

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
