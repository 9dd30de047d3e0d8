"""The tool `score_open`."""

import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from castoff.actors.engraver.actor import Normalise
from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    MAX_NAME,
    PartName,
    Summary,
    fields,
    part_names,
    run,
    summarise,
)
from castoff.actors.library import Add
from castoff.actors.score.records import Manifest
from castoff.actors.score.store import now
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.errors import BadFile, TooLarge
from castoff.engraving.score import intake
from castoff.engraving.score.version import Score
from castoff.engraving.seeing import see


class OpenArguments(Arguments, frozen=True, kw_only=True):
    path: Annotated[str, Meta(description="A .mscz, .mscx, .musicxml, .xml or .mxl file")]


class Opened(Summary, frozen=True, kw_only=True):
    title: str | None
    instruments: list[str]
    parts: list[PartName]
    measure_count: int


def _read(path: Path) -> tuple[bytes, intake.Source, str | None]:
    """Read a file: its bytes, the score in them, and the hash of any files that go with it."""
    data, beside = paths.read_file(path), None

    def read_beside() -> dict[str, bytes]:
        nonlocal beside
        beside = paths.fingerprint_all(files := paths.files_beside(path))
        return files

    try:
        source = intake.recognise(data, read_beside)
    except (BadFile, TooLarge) as refusal:
        raise type(refusal)(f"{path}: {refusal}") from None
    return data, source, beside


@tool(
    "Open a score",
    Effect.CHANGES,
    more={"instruments": "score_render to see them", "parts": "score_status"},
)
async def score_open(call: Call, args: OpenArguments) -> Opened:
    """Open a MuseScore or MusicXML file to work on its layout. castoff copies it as version 0 and
    never writes to the original unless score_save is told to. Returns the score_id that every
    other tool needs, the title, instruments and parts, and the measures on each system and page.
    """
    path = paths.user_path(args.path)
    original, source, beside = await compute(_read, path)
    await call.progress("Reading the score")
    base = await call.services.engraver.ask(Normalise(source))
    score = await compute(Score.of, base)
    seen = await run(call, see(score.full))
    outline = score.full.outline
    manifest = Manifest(
        title=outline.title and outline.title[:MAX_NAME],
        path=words.printable(str(path)),
        opened=now(),
        original_sha256=paths.fingerprint(original),
        base_sha256=paths.fingerprint(base),
        converted_by=None if base is source.data else seen.engine,
        beside_sha256=beside,
        path_bytes=None if words.printable(str(path)) == str(path) else os.fsencode(path),
    )
    parts = await compute(part_names, score)
    score_id = await call.services.library.ask(Add(manifest, original, base, score))
    return Opened(
        **fields(summarise(seen, score_id, 0, [])),
        title=manifest.title,
        instruments=[name[:MAX_NAME] for name in outline.instruments],
        parts=parts,
        measure_count=len(outline.measures),
    )
