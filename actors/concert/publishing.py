"""Puts a run's files into its directory, so that a kill at any moment can be made good.

All that is to be done goes into `pending.zip` first. While it is done, `UNFINISHED.txt` stands at
the top of the directory. The record is written last. A run that finds `pending.zip` finishes it.
"""

import os
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import filelock
import msgspec
import trio

from castoff.actors.concert import first_format, record
from castoff.actors.concert.holdings import Holdings, Output
from castoff.actors.concert.record import Kept, Record
from castoff.actors.saveguard import TEMPORARY, Rules, Tidy, Vet, Write
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving.errors import BadFile, Busy, SaveRefused, StorageFailed
from castoff.engraving.score import archive
from castoff.kernel import Address

SUPERSEDED, UNFINISHED = "Superseded", "UNFINISHED.txt"
_PENDING, _JOURNAL, _LOCK = "pending.zip", "journal.json", "lock"
_WARNING = (
    b"castoff was stopped while it was writing this directory, so it may hold files of two runs.\n"
    b"Do not print from it. Prepare it again, and this note will go.\n"
)


class _Journal(msgspec.Struct, frozen=True):
    """What is to be done. Names are within the directory, with slashes."""

    record: Record
    # The pages of the last finished run, which stay the measure until one has finished again.
    printed: dict[str, list[str]]
    # The files that leave, each with its hash and its new name. None if it lives on elsewhere.
    leaving: dict[str, tuple[str, str | None]]
    # The hashes of files that may be replaced with no backup.
    ours: list[str]
    overwrite: bool


class Published(NamedTuple):
    backups: list[str]
    superseded: list[str]


def _own_rules(*places: Path) -> Rules:
    """Give the rules for castoff's own records, which are replaced with no backup."""
    return Rules(make_folder=True, ours=frozenset(filter(None, map(paths.fingerprint_of, places))))


class Publisher:
    """Writes one directory."""

    def __init__(self, guard: Address, directory: Path) -> None:
        self._guard, self._directory = guard, directory
        self._folder = directory / record.FOLDER

    def _path(self, name: str) -> Path:
        if ".." in name.split("/") or "\\" in name or ":" in name:
            raise BadFile(
                f"{self._folder / _PENDING} names a file outside its directory. Delete it."
            )
        return self._directory.joinpath(*name.split("/"))

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """Hold the directory's lock. A run that leaves nothing takes its empty folders away."""
        place = self._folder / record.RECORD
        await self._guard.ask(Vet([place], await compute(_own_rules, place)))
        made = [p for p in (self._folder, *self._folder.parents) if not os.path.isdir(p)]
        lock = filelock.FileLock(self._folder / _LOCK, thread_local=False)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise Busy(
                f"Another run is preparing {self._directory}. Wait for it to end, and try again."
            ) from None
        except OSError as error:
            raise StorageFailed(f"{self._directory} cannot be written: {error.strerror}.") from None
        try:
            yield
        finally:
            lock.release()
            with suppress(OSError):
                if made and {path.name for path in self._folder.iterdir()} <= {_LOCK}:
                    (self._folder / _LOCK).unlink(missing_ok=True)
                    for folder in made:
                        folder.rmdir()

    async def _write_own(self, place: Path, content: bytes) -> None:
        await self._guard.ask(Write({place: content}, await compute(_own_rules, place)))

    async def store(self, kept: Kept) -> None:
        """Keep a finished piece, so that a run that is stopped need not make it again."""
        place = self._folder / await compute(getattr, kept, "name")
        if await compute(record.read_piece, place, record.Format) is None:
            await self._write_own(place, await compute(kept.zipped))

    async def vet(
        self,
        names: Collection[str],
        holdings: Holdings,
        inputs: Collection[Path],
        *,
        overwrite: bool,
    ) -> None:
        """Refuse now a name that could not be written, or that is one of the run's own sources."""
        for name in {*names, *holdings.found}:
            if any(
                os.path.exists(path := self._path(name))
                and os.path.exists(each)
                and path.samefile(each)
                for each in inputs
            ):
                raise SaveRefused(
                    f"{self._path(name)} is one of the scores to prepare, and also a file that "
                    "preparing writes. Copy it out of the directory, and name the copy."
                )
        kept = (name for name in names if not holdings.is_theirs(name))
        rules = Rules(overwrite, make_folder=True, ours=frozenset(holdings.found.values()))
        await self._guard.ask(Vet([self._path(name) for name in kept], rules))

    def _free_name(self, name: str, sha256: str) -> str:
        stem, suffix = os.path.splitext(f"{SUPERSEDED}/{name}")
        names = (f"{stem} ({n}){suffix}" if n > 1 else stem + suffix for n in count(1))
        return next(
            n
            for n in names
            if not os.path.lexists(self._path(n)) or paths.fingerprint_of(self._path(n)) == sha256
        )

    def _leaving(
        self, outputs: Mapping[str, Output], holdings: Holdings
    ) -> dict[str, tuple[str, str | None]]:
        """Find the files that are no part of the new set, or have another name in it."""
        living = {paths.fingerprint(output.content) for output in outputs.values()}
        names = {output.file.identity: name for name, output in outputs.items()}
        leaving = {}
        for name, sha256 in holdings.found.items():
            theirs, heir = holdings.is_theirs(name), names.get(holdings.identity_of(name))
            if heir == name or (name in outputs and (sha256 in living or not theirs)):
                continue  # It is replaced where it is.
            goes_on = sha256 in living or (heir is not None and not theirs)
            leaving[name] = (sha256, None if goes_on else self._free_name(name, sha256))
        return leaving

    async def publish(
        self,
        whole: Record,
        outputs: Mapping[str, Output],
        holdings: Holdings,
        old: Record | None,
        *,
        overwrite: bool,
    ) -> tuple[Published, Record]:
        """Make the directory hold these files, and set aside what else was its.

        Until the record that comes back is given to `conclude`, the run does not count as finished.
        """
        files = {
            n: o.content
            for n, o in outputs.items()
            if holdings.found.get(n) != paths.fingerprint(o.content)
        }
        leaving = await compute(self._leaving, outputs, holdings)
        moved = {name: to for name, (_, to) in leaving.items() if to}
        staying = {output.file.identity for output in outputs.values()}
        whole = msgspec.structs.replace(whole, set_aside=holdings.set_aside(moved, staying))
        kept = {output.file.theirs.sha256 for output in outputs.values() if output.file.theirs}
        overwritten = {
            sha for name, sha in holdings.found.items() if holdings.is_theirs(name)
        } - kept
        ours = sorted({*holdings.found.values()} - (overwritten if overwrite else set()))
        journal = _Journal(whole, old.printed if old else {}, leaving, ours, overwrite)
        rules = Rules(overwrite, make_folder=True, ours=frozenset(holdings.found.values()))
        await self._guard.ask(Vet([self._path(name) for name in files], rules))
        if files or leaving:
            entries = {f"files/{name}": content for name, content in files.items()}
            entries[_JOURNAL] = msgspec.json.encode(journal)
            zipped = await compute(lambda: archive.zipped(entries, compress=False))
            await self._write_own(self._folder / _PENDING, zipped)
        return await self._carry_out(journal, files), whole

    async def conclude(self, whole: Record) -> None:
        """Make this run's pages the measure of what the next must print again."""
        await self._write_own(self._folder / record.RECORD, msgspec.json.encode(whole))

    async def _put_in_place(self, journal: _Journal, files: Mapping[str, bytes]) -> list[str]:
        """Move the old files and write the new ones. Returns the backups."""
        await self._write_own(self._directory / UNFINISHED, _WARNING)
        moves = {
            self._path(name): self._path(to) if to else None
            for name, (sha256, to) in journal.leaving.items()
            if paths.fingerprint_of(self._path(name)) == sha256
        }
        await self._guard.ask(Tidy(moves, self._directory))
        rules = Rules(journal.overwrite, make_folder=True, ours=frozenset(journal.ours))
        named = {self._path(name): content for name, content in files.items()}
        return (await self._guard.ask(Write(named, rules))).backups

    async def _carry_out(self, journal: _Journal, files: Mapping[str, bytes]) -> Published:
        backups: list[str] = []
        whole = msgspec.structs.replace(journal.record, printed=journal.printed)
        with trio.CancelScope(shield=True):
            if files or journal.leaving:
                backups = await self._put_in_place(journal, files)
            await self._write_own(self._folder / record.RECORD, msgspec.json.encode(whole))
            named = {*whole.pieces, *whole.shelved}
            spent = [path for path in self._folder.glob(record.PIECES) if path.name not in named]
            spent += first_format.zips_in(self._directory)
            spent += [self._directory / UNFINISHED, self._folder / _PENDING]
            await self._guard.ask(Tidy(dict.fromkeys(spent), self._directory))
        return Published(backups, [to for _, to in journal.leaving.values() if to])

    async def finish_pending(self) -> Published:
        """Finish what a run that was killed had begun to write."""
        place = self._folder / _PENDING
        if not os.path.isfile(place):
            return Published([], [])
        entries = await compute(lambda: archive.unzip(place.read_bytes()))
        record.format_of(
            msgspec.json.encode(msgspec.json.decode(entries[_JOURNAL])["record"]), place
        )
        journal = msgspec.json.decode(entries.pop(_JOURNAL), type=_Journal)
        files = {name.removeprefix("files/"): content for name, content in entries.items()}
        # What a person has changed since then is theirs.
        free = (None, *journal.ours, *(sha for sha, _ in journal.leaving.values()))
        files = {
            n: c
            for n, c in files.items()
            if journal.overwrite or paths.fingerprint_of(self._path(n)) in free
        }
        halves = [path for path in self._directory.rglob(TEMPORARY.format("*")) if path.is_file()]
        await self._guard.ask(Tidy(dict.fromkeys(halves), self._directory))
        return await self._carry_out(journal, files)
