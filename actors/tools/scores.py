"""Opening scores, and moving through their histories."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import trio
from msgspec import Meta

from castoff.actors import paths
from castoff.actors.engraver import Normalise
from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.library import Add, Browse, PutAway
from castoff.actors.score.actor import Discard, Look, Move
from castoff.actors.score.records import Manifest
from castoff.actors.score.store import now
from castoff.actors.threads import compute
from castoff.actors.tools.common import (
    MAX_NAME,
    Count,
    EditArguments,
    Reply,
    ScoreArguments,
    ScoreReply,
    Summary,
    Version,
    fields,
    run,
    see,
)
from castoff.engraving import intake
from castoff.engraving.errors import BadFile, TooLarge
from castoff.engraving.score import Score

VERSIONS_LISTED = 25


class OpenArguments(Arguments, frozen=True, kw_only=True):
    path: Annotated[str, Meta(description="A .mscz, .mscx, .musicxml, .xml or .mxl file")]


class PartName(Reply, frozen=True, kw_only=True):
    name: str


class Opened(Summary, frozen=True, kw_only=True):
    title: str | None
    instruments: list[str]
    parts: list[PartName]
    measure_count: int


def part_names(score: Score) -> list[PartName]:
    return [PartName(name=part.document.name[:MAX_NAME]) for part in score.parts]


def _read(path: Path) -> tuple[bytes, intake.Source]:
    data = paths.read_file(path)
    try:
        return data, intake.recognise(data, lambda: paths.files_beside(path))
    except (BadFile, TooLarge) as refusal:
        raise type(refusal)(f"{path}: {refusal}") from None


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
    original, source = await compute(_read, path)
    await call.progress("Reading the score")
    base = await call.services.engraver.ask(Normalise(source))
    score = await compute(Score.of, base)
    seen = await run(call, see(score.full))
    outline = score.full.outline
    manifest = Manifest(
        title=outline.title and outline.title[:MAX_NAME],
        path=str(path),
        opened=now(),
        original_sha256=paths.fingerprint(original),
        base_sha256=paths.fingerprint(base),
        converted_by=None if base is source.data else seen.engine,
    )
    parts = await compute(part_names, score)
    score_id = await call.services.library.ask(Add(manifest, original, base, score))
    return Opened(
        **fields(seen.summary(score_id, 0, [])),
        title=manifest.title,
        instruments=[name[:MAX_NAME] for name in outline.instruments],
        parts=parts,
        measure_count=len(outline.measures),
    )


class StatusArguments(ScoreArguments, frozen=True, kw_only=True):
    up_to: Annotated[Version | None, Meta(description="List the versions up to this one")] = None


class VersionNote(Reply, frozen=True, kw_only=True):
    version: int
    did: str
    at: str


class Status(ScoreReply, frozen=True, kw_only=True):
    version: int
    title: str | None
    path: str
    original_changed: bool
    parts: list[PartName]
    versions: list[VersionNote]
    earlier_versions: int
    can_undo: int
    can_redo: int
    warnings: list[str]


@tool(
    "Show a score's history",
    Effect.READS,
    more={"versions": "up_to", "parts": "a position as part, which any tool takes"},
)
async def score_status(call: Call, args: StatusArguments) -> Status:
    """The current version of a score, its latest versions with what each did, how far undo and
    redo reach, its parts, and whether the original file has changed since it was opened.
    """
    snapshot = await call.services.ask_score(args.score_id, Look())
    manifest = snapshot.manifest
    notes = [VersionNote(version=0, did="opened", at=manifest.opened)]
    notes += [
        VersionNote(version=record.version, did=record.did[:MAX_NAME], at=record.at)
        for record in snapshot.line
        if args.up_to is None or record.version <= args.up_to
    ]
    earlier = max(len(notes) - VERSIONS_LISTED, 0)
    changed = await compute(snapshot.original.changed)
    warnings = list(snapshot.warnings)
    if changed:
        warnings.append(
            f"{manifest.path} has changed or moved since it was opened, and this copy does not "
            "have those changes. Save under another name, or score_open it again."
        )
    if earlier:
        warnings.append(
            f"{earlier} earlier versions are not listed: send up_to {notes[earlier - 1].version}."
        )
    return Status(
        score_id=args.score_id,
        version=snapshot.version,
        title=manifest.title,
        path=manifest.path,
        original_changed=changed,
        parts=await compute(part_names, snapshot.score),
        versions=notes[earlier:],
        earlier_versions=earlier,
        can_undo=len(snapshot.past),
        can_redo=len(snapshot.line) - len(snapshot.past),
        warnings=warnings,
    )


class MoveArguments(EditArguments, frozen=True, kw_only=True):
    steps: Count = 1


async def _move(call: Call, args: MoveArguments, steps: int) -> Summary:
    move = Move(
        steps, lambda to: see(to.score.draft(args.part)), args.expected_version, call.progress
    )
    done = await call.services.ask_score(args.score_id, move)
    return done.result.summary(args.score_id, done.after.version, done.after.warnings)


@tool("Undo", Effect.CHANGES)
async def score_undo(call: Call, args: MoveArguments) -> Summary:
    """Go back by `steps` versions. The score and its parts share one history; `part` only chooses
    whose pages the reply shows. An edit after an undo drops the versions ahead.
    """
    return await _move(call, args, -args.steps)


@tool("Redo", Effect.CHANGES)
async def score_redo(call: Call, args: MoveArguments) -> Summary:
    """Go forward again by `steps` versions, after score_undo."""
    return await _move(call, args, args.steps)


class ListArguments(Arguments, frozen=True, kw_only=True):
    offset: Annotated[int, Meta(ge=0, description="Skip this many")] = 0


class Listed(ScoreReply, frozen=True, kw_only=True):
    title: str | None
    path: str | None
    last_change: str
    awake: bool
    problem: str | None


class Listing(Reply, frozen=True, kw_only=True):
    scores: list[Listed]


@tool("List scores", Effect.READS, more={"scores": "offset"})
async def score_list(call: Call, args: ListArguments) -> Listing:
    """The scores in the work folder, those of earlier runs included, the latest changed first.
    Any of their score_ids can be used at once, with its whole history.
    """
    shelf = await call.services.library.ask(Browse())
    return Listing(
        scores=[
            Listed(
                score_id=entry.score_id,
                title=entry.manifest.title if entry.manifest else None,
                path=entry.manifest.path if entry.manifest else None,
                last_change=f"{datetime.fromtimestamp(entry.last_change, UTC):%Y-%m-%dT%H:%M:%SZ}",
                awake=entry.awake,
                problem=entry.problem,
            )
            for entry in shelf[args.offset :]
        ]
    )


class CloseArguments(ScoreArguments, frozen=True, kw_only=True):
    discard: Annotated[bool, Meta(description="Delete its history for good")] = False


class Closed(ScoreReply, frozen=True, kw_only=True):
    discarded: bool


@tool("Close a score", Effect.DESTROYS)
async def score_close(call: Call, args: CloseArguments) -> Closed:
    """Put a score away, freeing its memory; its score_id still works later. With `discard`, delete
    its history and every unsaved edit for good. The original and saved files are never touched.
    """
    if args.discard:
        await call.services.ask_score(args.score_id, Discard())
    with trio.CancelScope(shield=args.discard):
        await call.services.library.ask(PutAway(args.score_id, must_exist=not args.discard))
    return Closed(score_id=args.score_id, discarded=args.discard)
