"""Opens a file as a new score."""

import math
import os
import zlib
from functools import lru_cache, partial
from pathlib import Path

import trio

import castoff
from castoff.actors.engraver.actor import GetInfo, Normalise
from castoff.actors.engraver.sizing import is_long
from castoff.actors.jobs.actor import Finish
from castoff.actors.jobs.driver import Driver
from castoff.actors.jobs.editor import GRACE_SECONDS
from castoff.actors.jobs.work import Caller
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.library import Add, Recall
from castoff.actors.score.records import Manifest
from castoff.actors.score.store import now
from castoff.actors.support import paths
from castoff.actors.support.progress import Progress, Step, no_progress
from castoff.actors.support.threads import compute
from castoff.engraving import limits, words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import BadFile, Busy, StorageFailed, TooLarge
from castoff.engraving.layout import EngineInfo
from castoff.engraving.plan import Plan, Say, Sub, Together
from castoff.engraving.proof.page.inventory import inventory_of
from castoff.engraving.score import intake, roster
from castoff.engraving.score.slices import slices_of
from castoff.engraving.summary import Seen, see

# The folder, in the work folder, of the scores that castoff has made of others.
MADE = "made"


def _recognise(path: Path, data: bytes) -> tuple[intake.Source, str | None]:
    """Find the score in a file's bytes, and the hash of any files that go with it."""
    beside = None

    def read_beside() -> dict[str, bytes]:
        nonlocal beside
        beside = paths.fingerprint_all(files := paths.files_beside(path))
        return files

    try:
        source = intake.recognise(data, read_beside)
    except (BadFile, TooLarge) as refusal:
        raise type(refusal)(f"{path}: {refusal}") from None
    return source, beside


# Or the retry of a long score's open parses it while the conversion does, which doubles the memory.
_recognise_once = lru_cache(maxsize=1)(_recognise)


def _read(path: Path) -> tuple[bytes, intake.Source, str | None]:
    """Read a file: its bytes, the score in them, and the hash of any files that go with it."""
    data = paths.read_file(path)
    whole = data.startswith(b"PK")  # The files beside a bare one may have changed.
    return data, *(_recognise_once if whole else _recognise)(path, data)


def _origin(original: bytes, source: intake.Source, engine: EngineInfo) -> str:
    """Name a file and the way that it is converted. Equal names give the same base."""
    how = f"{castoff.__version__} {engine.name} {engine.version}".encode()
    return paths.fingerprint_all({"original": original, "source": source.data, "how": how})[:32]


def _first_look(draft: Draft) -> Plan[Seen]:
    """Lay a score out. While the engine loads it, read its form and what drawing will need."""
    seen: list[Seen] = []

    def lay_out() -> Plan[None]:
        seen.append((yield from see(draft)))

    def read_ahead() -> Plan[None]:
        _ = draft.document.style  # It comes first, since the engine's load waits for it.
        _ = draft.form
        if is_long(draft):
            slices_of(draft.document)
            if not seen:  # For a check, if the engine is still at work.
                inventory_of(draft.document)
        yield Say("Reading the score")

    yield Together([Sub(lay_out()), Sub(read_ahead())])
    return seen[0]


async def _base(services: Workshop, source: intake.Source, origin: str) -> tuple[bytes, Score]:
    """Get a file's base, from an earlier history if there is one."""
    base = await services.library.ask(Recall(origin))
    base = base or await services.engraver.ask(Normalise(source))
    # Only MusicXML is compared with its import, and it is kept small until then.
    packed = await compute(zlib.compress, source.data if source.format == "musicxml" else b"", 1)
    return base, await compute(Score.of, base, partial(zlib.decompress, packed))


async def _convert(
    services: Workshop, source: intake.Source, origin: str
) -> tuple[bytes, Score, Seen]:
    base, score = await _base(services, source, origin)
    return base, score, await Driver(services.oracles, no_progress).run(_first_look(score.full))


def _manifest(
    path: Path,
    read: tuple[bytes, intake.Source, str | None],
    base: bytes,
    score: Score,
    engine: EngineInfo,
) -> Manifest:
    (original, source, beside), title = read, score.full.outline.title
    return Manifest(
        title=title and title[: limits.NAME],
        path=words.printable(str(path)),
        opened=now(),
        original_sha256=paths.fingerprint(original),
        base_sha256=paths.fingerprint(base),
        converted_by=None if base == source.data else engine,
        beside_sha256=beside,
        path_bytes=None if words.printable(str(path)) == str(path) else os.fsencode(path),
    )


async def converted(services: Workshop, path: Path) -> tuple[Manifest, bytes, bytes, Score]:
    """Convert a file, and store nothing. Returns its manifest, bytes, base and score."""
    read, engine = await compute(_read, path), await services.engraver.ask(GetInfo())
    base, score = await _base(services, read[1], await compute(_origin, read[0], read[1], engine))
    return await compute(_manifest, path, read, base, score, engine), read[0], base, score


async def open_score(
    services: Workshop, path: Path, progress: Progress, deadline: float = math.inf
) -> tuple[str, Seen]:
    """Convert a file, lay it out and store it. Returns its id, and what was seen."""
    original, source, beside = await compute(_read, path)
    await progress(Step("Reading the score", 1, 3))
    engine = await services.engraver.ask(GetInfo())
    origin = await compute(_origin, original, source, engine)
    converting = partial(_convert, services, source, origin)
    if deadline == math.inf:
        base, score, seen = await converting()
    elif done := await services.jobs.ask(
        Finish(converting, Caller(progress, deadline + GRACE_SECONDS, origin))
    ):
        base, score, seen = done
    else:
        raise Busy(
            f"{path} is long, and MuseScore is still reading it. That goes on: send the same call "
            "again to get the score, with background if you would rather wait by job_status."
        )
    manifest = _manifest(path, (original, source, beside), base, score, engine)
    return await services.library.ask(Add(manifest, original, base, score, origin)), seen


async def made_file(services: Workshop, name: str, zipped: bytes) -> Path:
    """Keep an .mscz that castoff has made in the work folder, where it is a score's original."""
    folder = services.settings.work / MADE / paths.fingerprint(zipped)[:16]
    path = folder / f"{roster.file_stem(name)}.mscz"

    def write() -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zipped)

    try:
        await trio.to_thread.run_sync(write)
    except OSError as error:
        raise StorageFailed(f"{folder} cannot be written: {error.strerror}.") from None
    return path


async def open_made(services: Workshop, name: str, zipped: bytes, progress: Progress) -> str:
    """Open an .mscz that castoff has made."""
    return (await open_score(services, await made_file(services, name, zipped), progress))[0]
