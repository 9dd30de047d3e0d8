"""A test's hold on a simulated MuseScore."""

from dataclasses import replace

import deno

from tests.actors.engraver.simulation.build import Build
from tests.support.executable import executable


class Simulated:
    def __init__(self, folder):
        folder.mkdir()
        self._build = Build(str(folder), str(deno.find_deno_bin()))
        self._build.save()
        binary = executable(folder / "mscore", f"{__package__}.mscore", str(folder))
        self.env = {"MSCORE_BIN": str(binary), "CASTOFF_ENGINE": "studio"}
        self.env["CASTOFF_RESIDENTS"] = "4"  # A Mac has none unless asked.

    def become(self, **differences):
        """Change fields of its `Build`."""
        self._build = replace(self._build, **differences)
        self._build.save()

    def events(self):
        """What it has done since it was last asked.

        A resident notes "start", "load", "command" and "write FORMAT", one that gates hold
        "gated FORMAT", and any other process "cold FORMAT".
        """
        journal = self._build.journal
        found = journal.read_text().splitlines() if journal.exists() else []
        journal.unlink(missing_ok=True)
        return found
