"""The conversation with one resident MuseScore, through the extension in `plugin/extension`."""

import json
import os
import re
import sys
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
import trio

from castoff.actors.engraver import gates, output
from castoff.actors.engraver.copies import Copier
from castoff.actors.pool.failure import BadOutput
from castoff.actors.pool.home import Home
from castoff.actors.pool.residents import Resident
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Measured
from castoff.engraving.quirks import live

ARGUMENTS = ("-j", "job.json", "--extension", "musescore://extensions/castoff")
# The batch's length. A process retires at its end, which also bounds what it may leak.
LOADS = 200
REPLY_BYTES = 8192


def install(home: Home, apps: Iterable[str], first_score: bytes) -> None:
    """Put the extension into a home, under each name that this build's data folder might have."""
    folder = home.path / "extension"
    folder.mkdir()
    if sys.platform != "win32":
        os.mkfifo(folder / "bell.js")
        os.mkfifo(folder / "done.js")
    source = files("castoff.plugin") / "extension"
    for app in apps:
        place = home.app_data / app / "extensions/castoff"
        place.mkdir(parents=True)
        for name in ("manifest.json", "main.js"):
            (place / name).write_bytes((source / name).read_bytes())
        for name in ("bell.js", "done.js", "request.js"):
            (place / name).symlink_to(folder / name)
    (home.cwd / "score.mscz").write_bytes(first_score)
    (home.cwd / "job.json").write_text(
        json.dumps([{"in": "score.mscz", "out": "done.mpos"}] * LOADS)
    )


async def _ring(fifo: Path) -> None:
    """Let through the extension that waits at a FIFO, once it does."""
    await gates.until(lambda: gates.ring(fifo))


class Conversation:
    """One resident, and what it has loaded."""

    def __init__(self, resident: Resident) -> None:
        self._resident = resident
        self._home = resident.child.home
        self._folder = self._home.path / "extension"
        self._copier = Copier()
        self._serial = 0
        self._loads = 0
        self._draft: Draft | None = None
        # Not edited since it was loaded, so its positions are exact.
        self.fresh = True

    @classmethod
    async def of(cls, resident: Resident) -> "Conversation":
        """Get a resident's conversation, waiting for its first load if it is new."""
        if not isinstance(resident.state, Conversation):
            resident.state = session = cls(resident)
            await session._loaded()
            return session
        return resident.state

    async def _send(self, **request: object) -> None:
        # One string literal, which the extension parses as JSON: nothing in it can run.
        text = json.dumps(msgspec.json.encode(request).decode())
        (self._folder / "request.js").write_text(f"exports.json = {text};", encoding="ascii")
        with self._resident.awaiting():
            await _ring(self._folder / "bell.js")

    async def _receive(self) -> dict[str, Any]:
        """Wait for the extension's reply, and read it from the log."""
        with self._resident.awaiting():
            await _ring(self._folder / "done.js")
        log = self._home.logs()[0]
        with log.open("r+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - REPLY_BYTES, 0))
            found = re.findall(rb"castoff-reply:(\S+):end", file.read())
            reply: dict[str, Any] = (
                json.loads(unquote(found[-1])) if found else {"error": "no reply"}
            )
            if "error" in reply:
                raise BadOutput(f"its extension failed ({reply['error']})")
            file.truncate(0)  # It would grow for as long as the process lives.
        return reply

    async def _loaded(self) -> None:
        if not (await self._receive()).get("loaded"):
            raise BadOutput("its extension answered out of turn")
        self._loads += 1
        self._resident.spent = self._loads >= LOADS - 2

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        folder, pages = await self._write(draft, "mpos", fresh=fresh)
        placed = await compute(output.positions, folder / "out.mpos", output.MPOS_UNITS_PER_INCH)
        return Measured(pages, placed, self.fresh)

    async def export(self, draft: Draft, kind: str, *, fresh: bool) -> Path:
        return (await self._write(draft, kind, fresh=fresh))[0]

    async def _write(self, draft: Draft, kind: str, *, fresh: bool) -> tuple[Path, int]:
        """Exports the draft into an empty folder. Returns that, and the page count."""
        edits = live.commands(self._draft, draft) if self._draft else None
        if edits is None or (fresh and (edits or not self.fresh)):
            await trio.Path(self._home.cwd / "score.mscz").write_bytes(
                await compute(self._copier.copy, draft)
            )
            await self._send(reload=True)
            await self._loaded()
            edits, self.fresh = [], True
        self._draft, self.fresh = draft, self.fresh and not edits
        out = output.emptied(self._home.cwd / "out")
        self._serial += 1
        await self._send(serial=self._serial, commands=edits, path=f"out/out.{kind}", format=kind)
        reply = await self._receive()
        if reply.get("serial") != self._serial:
            raise BadOutput("its extension answered out of turn")
        return out, int(reply["pages"])
