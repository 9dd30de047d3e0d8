"""Making the parts, giving them one layout, and writing them out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import trio
from msgspec import Meta

from castoff.actors import paths
from castoff.actors.engraver import GetInfo, GetPdf, GetWarnings
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.saveguard import Rules, Vet, Write
from castoff.actors.score.actor import Look, Proposal
from castoff.actors.threads import compute
from castoff.actors.tools.common import (
    EditSummary,
    ExpectedVersion,
    Reply,
    ScoreArguments,
    edit_score,
    fields,
    part_name,
)
from castoff.actors.tools.saving import Overwrite, Saved, casting_warnings
from castoff.engraving import words, xml
from castoff.engraving.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts import copying, derive, roster
from castoff.engraving.plan import Plan, Say, Sub, Together, ask
from castoff.engraving.score import Score

NOT_LINKED = (
    "The new parts cannot be linked to this score, whose file version is under 4.60 or has no "
    "element ids, so an .mscz will leave them out. Write them with parts_export."
)


class CreateArguments(ScoreArguments, frozen=True, kw_only=True):
    expected_version: ExpectedVersion = None


class PartEntry(Reply, frozen=True, kw_only=True):
    name: str | None
    position: int
    created: bool
    # Whether a saved .mscz holds it.
    linked: bool


class PartsCreated(EditSummary, frozen=True, kw_only=True):
    parts: list[PartEntry]


@tool("Create parts", Effect.SETS, more={"parts": "their positions"})
async def parts_create(call: Call, args: CreateArguments) -> PartsCreated:
    """Make a part for each instrument that has none: at written pitch on 7 mm staves, with
    multimeasure rests, its name on every page, and the score's tempo marks, rehearsal marks and
    repeats. Replies with all the parts; pass a name or position as `part` to the other tools. Next,
    layout_page_turns places their turns and parts_export writes them.
    """

    def plan(score: Score) -> Plan[tuple[Proposal[list[PartEntry]], list[str]]]:
        yield from ask(Say("Copying out the parts"))
        grown = derive.with_new_parts(score)
        unlinked = {part.document for part in grown.left_out}
        entries = [
            PartEntry(
                name=part_name(part),
                position=position,
                created=position > len(score.parts),
                linked=part.document not in unlinked,
            )
            for position, part in enumerate(grown.parts, 1)
        ]
        new = [entry for entry in entries if entry.created]
        did = f"created parts: {words.listing(entry.name for entry in new)}"
        return Proposal(grown, did, entries), [] if all(e.linked for e in new) else [NOT_LINKED]

    edited = await edit_score(call, args.score_id, args.expected_version, None, plan)
    return PartsCreated(**fields(edited.summary), parts=edited.result)


class CopyArguments(ScoreArguments, frozen=True, kw_only=True):
    from_part: Annotated[str | int, Meta(description="A part's name, or its position from 1")]
    to_parts: Annotated[list[str | int], Meta(min_length=1, description="Names or positions")]
    style: Annotated[bool, Meta(description="Carry the page, staff size and style too")] = True
    expected_version: ExpectedVersion = None


class CopiedTo(Reply, frozen=True, kw_only=True):
    name: str | None
    position: int | None
    page_count: int


class NotCarried(Reply, frozen=True, kw_only=True):
    part: int | None
    measure: int
    kind: str
    reason: str


class LayoutCopied(EditSummary, frozen=True, kw_only=True):
    parts: list[CopiedTo]
    not_carried: list[NotCarried]


@tool(
    "Copy a part's layout",
    Effect.SETS,
    more={"notCarried": "fewer to_parts", "parts": "fewer to_parts", "warnings": "fewer to_parts"},
)
async def layout_copy(call: Call, args: CopyArguments) -> LayoutCopied:
    """Give other parts the line breaks, page breaks and locks of `from_part` in place of their own,
    and its style unless `style` is false. A break that falls inside another part's multimeasure
    rest cannot be carried, and is listed in notCarried. The summary is that of the first of
    `to_parts`. Copied page breaks may turn badly for another player: check with layout_page_turns.
    """

    def plan(score: Score) -> Plan[tuple[Proposal[list[copying.Copied]], list[str]]]:
        source, targets = score.draft(args.from_part), score.several(args.to_parts)
        if any(target is source for target in targets):
            raise InvalidArgument("from_part is among to_parts. Send only the other parts there.")
        plans = [Sub(copying.copy_layout(source, t, with_style=args.style)) for t in targets]
        copies = yield from ask(Together(plans))
        for copy in copies:
            score = score.with_draft(copy.draft)
        names = words.listing(map(part_name, targets))
        warnings = [
            f"{part_name(copy.draft)}: too full for the copied systems, so it also breaks after "
            f"measure {words.listing(copy.overflows)}."
            for copy in copies
            if copy.overflows
        ]
        return Proposal(score, f"layout of {part_name(source)} to {names}", copies), warnings

    edited = await edit_score(call, args.score_id, args.expected_version, args.to_parts[0], plan)
    copies = [(edited.before.score.position(copy.draft), copy) for copy in edited.result]
    return LayoutCopied(
        **fields(edited.summary),
        parts=[
            CopiedTo(name=part_name(copy.draft), position=at, page_count=copy.layout.page_count)
            for at, copy in copies
        ],
        not_carried=[
            NotCarried(part=at, measure=skip.measure, kind=skip.kind, reason=skip.reason)
            for at, copy in copies
            for skip in copy.skipped
        ],
    )


class ExportArguments(ScoreArguments, frozen=True, kw_only=True):
    directory: Annotated[str, Meta(description="It is made if it does not exist")]
    format: Literal["pdf", "mscz"] = "pdf"
    overwrite: Overwrite = False


def part_files(score: Score, directory: Path, suffix: str) -> dict[Path, Draft]:
    """In score order. The number keeps that order in a folder, and makes equal names differ."""
    parts = sorted(score.several(None), key=lambda part: roster.place_in_score(part.document))
    digits = max(len(str(len(parts))), 2)
    return {
        directory / f"{number:0{digits}} {roster.file_stem(part.document.name)}.{suffix}": part
        for number, part in enumerate(parts, 1)
    }


def _as_score(part: Draft) -> bytes:
    root, sheet = part.alone()
    return part.pack(xml.serialise(root), xml.serialise(sheet), compress=True)


async def _drawn(call: Call, parts: Sequence[Draft]) -> tuple[list[bytes], list[str]]:
    """Each part's PDF, and what the engine could not draw."""
    engraver = call.services.engraver
    pdfs: dict[int, bytes] = {}
    warnings: dict[int, list[str]] = {}

    async def draw(at: int) -> None:
        pdfs[at] = await engraver.ask(GetPdf(parts[at]))
        warnings[at] = await engraver.ask(GetWarnings(parts[at]))
        await call.progress(f"Drew {len(pdfs)} of {words.count(len(parts), 'part')}")

    async with trio.open_nursery() as nursery:
        for at in range(len(parts)):
            nursery.start_soon(draw, at)
    order = range(len(parts))
    return [pdfs[at] for at in order], list(dict.fromkeys(w for at in order for w in warnings[at]))


@tool("Export parts", Effect.DESTROYS, more={"paths": "the folder", "backups": "the folder"})
async def parts_export(call: Call, args: ExportArguments) -> Saved:
    """Write each part to a file of its own in `directory`, numbered in score order: "01 Flute.pdf".
    With format mscz, each is a score that stands alone. Every file name is checked first, and
    either all are written or none. A file that exists is replaced only with `overwrite`, after a
    backup. If the score has no parts, call parts_create first.
    """
    services = call.services
    snapshot = await services.ask_score(args.score_id, Look())
    targets = await compute(
        part_files, snapshot.score, paths.user_path(args.directory), args.format
    )
    rules = Rules(args.overwrite, snapshot.original, make_folder=True)
    await services.guard.ask(Vet(targets, rules))
    if args.format == "pdf":
        contents, warnings = await _drawn(call, list(targets.values()))
    else:
        contents = [await compute(_as_score, part) for part in targets.values()]
        warnings = casting_warnings(snapshot)
    written = await services.guard.ask(Write(dict(zip(targets, contents, strict=True)), rules))
    return Saved(
        score_id=args.score_id,
        version=snapshot.version,
        engine=await services.engraver.ask(GetInfo()),
        paths=written.paths,
        backups=written.backups,
        warnings=warnings,
    )
