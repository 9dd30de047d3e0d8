"""Keeps any Studio running, with no extension, by a batch of jobs that goes round and round.

A batch opens each input only when its turn comes, and goes on after a job that fails. One round is

    start.mscz    a gate, at which MuseScore waits for work
    svg.mscz, mpos.mscz, pdf.mscz, mscz.mscz
                  each exported as its name says, or failing at once because it is not there
    end.mscz      a gate, by reaching which MuseScore says that the work is done
"""

import json
from collections.abc import Sequence
from pathlib import Path

import trio

from castoff.actors.engraver import gates, output
from castoff.actors.engraver.copies import Copier
from castoff.actors.pool.home import Home
from castoff.actors.pool.residents import Resident
from castoff.actors.support.cache import Cache
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import EngineFailed
from castoff.engraving.layout import Measured

ARGUMENTS = ("-j", "job.json")
# The batch's length. A process retires at its end, which also bounds what it may leak.
ROUNDS = 200
_KINDS = ("svg", "mpos", "pdf", "mscz")


def install(home: Home) -> tuple[gates.Gate, gates.Gate]:
    """Put the batch and its two gates into a home, with the first gate shut."""
    jobs = [
        {"in": "start.mscz", "out": "never.mpos"},
        *({"in": f"{kind}.mscz", "out": f"out/out.{kind}"} for kind in _KINDS),
        {"in": "end.mscz", "out": "never.mpos"},
    ]
    (home.cwd / "job.json").write_text(json.dumps(jobs * ROUNDS))
    try:
        start, end = (gates.new_gate(home.cwd / f"{name}.mscz") for name in ("start", "end"))
        for gate in (start, end):
            home.held.callback(gate.open)
        start.shut()
    except OSError as error:  # The disk has just taken a file, so a cold process can use it.
        raise EngineFailed(f"No gate can be made in {home.path.parent}: {error}.") from None
    return start, end


class Cycle:
    """One resident that is held by gates. It keeps no score: every export is of a fresh load."""

    def __init__(self, resident: Resident, copies: Cache[bytes]) -> None:
        self._resident = resident
        self._home = resident.child.home
        self._start, self._end = resident.child.prepared
        self._copies = copies
        self._copier = Copier()
        self._rounds = 0

    @classmethod
    def of(cls, resident: Resident, copies: Cache[bytes]) -> "Cycle":
        """Get a resident's cycle. `copies` has the engine's copies of recent drafts."""
        if not isinstance(resident.state, Cycle):
            resident.state = cls(resident, copies)
        return resident.state

    async def _pass(self, gate: gates.Gate, next_gate: gates.Gate) -> None:
        with self._resident.awaiting():
            await gates.until(gate.is_reached)
        next_gate.shut()
        gate.open()

    async def _round(self, draft: Draft, kinds: Sequence[str]) -> Path:
        """Export a draft in these formats, into an empty folder."""
        copy = await self._copies.get(draft.key, lambda: compute(self._copier.copy, draft))
        inputs = [self._home.cwd / f"{kind}.mscz" for kind in kinds]
        for file in inputs:
            await trio.Path(file).write_bytes(copy)
        out = output.emptied(self._home.cwd / "out")
        await self._pass(self._start, self._end)
        await self._pass(self._end, self._start)
        for file in inputs:
            file.unlink()
        self._rounds += 1
        # One round is kept back, or the process would end while it is still being talked to.
        self._resident.spent = self._rounds >= ROUNDS - 1
        return out

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        folder = await self._round(draft, output.kinds_to_measure(draft))
        return await compute(output.measured, draft, folder)

    async def export(self, draft: Draft, kind: str, *, fresh: bool) -> Path:
        return await self._round(draft, [kind])
