"""Reads a programme's files, and groups them into pieces."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from castoff.actors.concert import sources, steps
from castoff.actors.concert.record import Kept, Origin
from castoff.actors.concert.run import Run, attempt
from castoff.actors.jobs.opening import converted, made_file
from castoff.actors.score import portable
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.concert import works
from castoff.engraving.concert.describing import Heading
from castoff.engraving.concert.joining import Work
from castoff.engraving.drafts.version import Score
from castoff.engraving.proof.needs import Need


@dataclass(frozen=True)
class Read:
    """A piece's score, as it has just been converted or joined."""

    # Its history, as `portable` has it.
    files: Mapping[str, bytes]
    score: Score
    heading: Heading
    # What was found in joining it.
    needs: Sequence[Need] = ()


@dataclass(eq=False)
class File:
    """One file of a programme. It is converted only if it has to be."""

    path: Path
    origin: Origin
    read: Read | None = None
    failure: str | None = None
    # Whether it is gone, and the directory's copy is to stand in for it.
    gone: bool = False


@dataclass
class Reader:
    """Reads the files of one run."""

    run: Run
    directory: Path
    # The pieces that the directory has, in its programme and on its shelf.
    current: Sequence[Kept]
    shelved: Sequence[Kept]
    warnings: list[str] = field(default_factory=list)
    # A work is looked at before it is joined, and matching its instruments is slow.
    _works: dict[tuple[File, ...], Work] = field(default_factory=dict, init=False)

    async def _converted(self, path: Path) -> tuple[Read, Origin]:
        manifest, original, base, score = await converted(self.run.shop, path)
        crew = self.run.crew.for_score(score)
        heading = await crew.read_in(partial(steps.heading, fallback=path.stem), score)
        origin = sources.read_as(sources.origin_of(path, self.directory), manifest)
        read = Read(portable.fresh(manifest, original, base), score, heading)
        return read, msgspec.structs.replace(origin, label=heading.label)

    async def read(self, file: File) -> Read:
        """Convert a file, unless that has been done."""
        if file.read is None:
            await self.run.progress(f"Reading {sources.name_of(file.origin)}")
            file.read, file.origin = await self._converted(file.path)
        return file.read

    async def file(self, path: Path, again: Origin | None, *, alone: bool) -> File:
        """Find out what a file holds. `again` is what it held, if a request is being repeated."""
        if again and again.sha256 and not os.path.lexists(path):
            return File(path, again, gone=True)
        earlier = [o for kept in (*self.current, *self.shelved) for o in kept.cover.origins]
        known = await compute(sources.known_as, path, earlier)
        file = File(path, sources.origin_of(path, self.directory, known))
        if known is None and alone:
            await self.read(file)
        elif known is None:
            file.failure = (await attempt(partial(self.read, file)))[1]
        if file.failure:  # It still belongs to its work, which must not go on without it.
            label = next((o.label for o in earlier if o.path == file.origin.path), None)
            file.origin = msgspec.structs.replace(file.origin, label=label)
        return file

    async def _work(self, files: Sequence[File]) -> Work:
        scores = [(await self.read(file)).score for file in files]
        names = [sources.name_of(file.origin) for file in files]
        return self._works.setdefault(tuple(files), Work(scores, names))

    async def joined(self, files: Sequence[File]) -> Read:
        """Read a piece, and join it if it has several files."""
        if len(files) == 1:
            return await self.read(files[0])
        work = await self._work(files)
        await self.run.progress(f"Joining {words.listing(work.names)}")
        zipped = await compute(self._works.pop(tuple(files)).zipped)
        await self.run.progress(f"Reading {work.name}, as it is joined")
        read, _ = await self._converted(await made_file(self.run.shop, work.name, zipped))
        self.warnings += (f"{read.heading.title}: {text}" for text in work.warnings)
        return Read(read.files, read.score, read.heading, await compute(work.needs, read.score))

    async def _drawback(self, files: Sequence[File]) -> str | None:
        """Say why some movements are better left apart, if they are."""
        origins = [file.origin for file in files]
        made = any(sources.is_made_of(kept, origins) for kept in (*self.current, *self.shelved))
        if made or any(file.failure or file.gone for file in files):
            return None
        work = await self._work(files)
        return await compute(lambda: work.obstacle or next(iter(work.forces.drawbacks), None))

    async def pieces(
        self, files: Sequence[File], asked: Sequence[Sequence[int]] | None
    ) -> list[list[File]]:
        """Group files into pieces: as `asked`, or else by what they say of themselves."""
        if asked is not None:
            return [[files[at] for at in piece] for piece in works.asked(asked, len(files))]
        alone = [kept.cover.origins[0] for kept in self.current if not kept.cover.origins[1:]]
        were = {key for origin in alone for key in (origin.path, origin.sha256)}
        apart = [at for at, f in enumerate(files) if {f.origin.path, f.origin.sha256} & were]
        labels, found = [file.origin.label for file in files], list[list[File]]()
        for piece in (places := works.found(labels, apart)):
            own = [files[at] for at in piece]
            if own[1:] and (why := await self._drawback(own)):
                self._stay_apart(files, piece, why)
                found += ([file] for file in own)
            else:
                found.append(own)
        for piece in (each for each in works.found(labels) if each not in places):
            self._stay_apart(files, piece, "They were prepared so before.")
        for piece in works.unnamed(labels):
            self._stay_apart(files, piece, "They do not all say which movement they are.")
        return found

    def _stay_apart(self, files: Sequence[File], piece: Sequence[int], why: str) -> None:
        names = words.listing(sources.name_of(files[at].origin) for at in piece)
        self.warnings.append(
            f"{names} seem to be movements of one work, and are separate pieces. {why} To join "
            f"them, send works = [{[at + 1 for at in piece]}]."
        )
