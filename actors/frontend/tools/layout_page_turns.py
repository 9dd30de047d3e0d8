"""The tool `layout_page_turns`."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditArguments,
    EditResult,
    EditSummary,
    InBackground,
    Parts,
    Reply,
    chosen,
    edit_score,
    fields,
    look,
    search,
    see_in_time,
    summarise,
)
from castoff.actors.score.records import set_by_hand
from castoff.actors.support.threads import compute
from castoff.engraving.casting.meant import lines_lost
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.changes import Change
from castoff.engraving.drafts.version import Score
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score.part_edits import Binding
from castoff.engraving.turns import rating
from castoff.engraving.turns.binding import bound
from castoff.engraving.turns.planning import TurnLimits
from castoff.engraving.turns.ranking import Rated
from castoff.engraving.turns.rating import Flaw
from castoff.engraving.turns.several import Results, turn_pages


class TurnArguments(EditArguments, frozen=True, kw_only=True):
    apply: Annotated[bool, Meta(description="Recast, so that turns fall in rests")] = False
    min_seconds: Annotated[float, Meta(gt=0, le=60, description="For a good turn")] = 2
    max_extra_pages: Annotated[int, Meta(ge=0, le=100)] = 1
    binding: Annotated[
        Binding | None,
        Meta(description="Turns follow odd pages (booklet, at first), even ones, or every page"),
    ] = None
    parts: Parts = None
    background: InBackground = False


class PageTurn(Reply, frozen=True, kw_only=True):
    part: int | None
    page: int
    measure: int
    no: int
    to: int
    kind: Literal["page", "repeat", "movement"]
    seconds: float
    rating: rating.Rating
    # How many of the seconds come after the turn, and whether "V.S." says so.
    overleaf: float = 0.0
    signed: bool = False
    flaw: Flaw | None = None


class Tally(Reply, frozen=True, kw_only=True):
    page_count: int
    good: int
    tight: int
    bad: int


class PartTurns(Reply, frozen=True, kw_only=True):
    part: int | None
    name: str | None
    before: Tally
    after: Tally


class PageTurns(EditSummary, frozen=True, kw_only=True):
    turns: list[PageTurn]
    parts: list[PartTurns]
    # The parts that time ran out on.
    unfinished: list[int]
    did: list[Change]


def _tally(rated: Rated) -> Tally:
    bad, tight = rated.faults
    good = len(rated.turns) - bad - tight
    return Tally(page_count=rated.layout.page_count, good=good, tight=tight, bad=bad)


def _rows(position: int | None, rated: Rated) -> Iterator[PageTurn]:
    for turn in rated.turns:
        yield PageTurn(
            part=position,
            page=turn.page,
            measure=turn.measure,
            no=rated.draft.outline.measures[turn.measure - 1].no,
            to=turn.target,
            kind="repeat" if turn.backward else "movement" if turn.ends_movement else "page",
            seconds=turn.seconds,
            rating=turn.rating,
            overleaf=turn.overleaf,
            signed=turn.signed,
            flaw=turn.flaw,
        )


def _lines_lost(edited: EditResult[Results]) -> Iterator[Caution]:
    earlier = {draft.document.id: draft for draft in edited.before.score.drafts}
    for draft in edited.after.score.drafts:
        if (old := earlier.get(draft.document.id)) and old.key != draft.key:
            yield from lines_lost(old, draft, set_by_hand(edited.before.past, draft.document.id))


@tool(
    "Check or place page turns",
    Effect.CHANGES,
    more={"turns": "part", "parts": "fewer parts", "warnings": "part"},
)
async def layout_page_turns(call: Call, args: TurnArguments) -> PageTurns:
    """Rate each page turn by the seconds of silence around it: `good` from min_seconds up or
    between movements, `tight` from half of that, else `bad`. A repeat or jump over a turn is one
    too. `flaw` lowers a rating: the turn parts two `endings`, or a `cue` from its entry, or its
    rest is `overleaf` with no "V.S.". With `apply`, replaces the line and page breaks, for even
    lines on the fewest pages with good turns, and keeps a sent `binding`. It may space notes
    closer, leave a page short, print "V.S.", give the title its own page and add up to
    max_extra_pages, but never shrinks the staff or accepts more bad turns. Send `part`, or `parts`
    for several in one version; while any are `unfinished`, send the same call again.
    """

    def plan(score: Score) -> Plan[tuple[Proposal[Results], list[Caution]]]:
        drafts = chosen(score, args.part, args.parts)
        return turn_pages(
            score,
            [bound(draft, args.binding) if args.binding else draft for draft in drafts],
            TurnLimits(args.min_seconds, args.max_extra_pages, args.binding is None),
            apply=args.apply,
            named=args.parts is not None,
        )

    if args.apply:
        edited = await edit_score(
            call,
            args.score_id,
            args.expected_version,
            args.part,
            plan,
            touches=lambda score: chosen(score, args.part, args.parts),
            searches=True,
        )
        summary, each, did = edited.summary, edited.result, edited.did()
        summary = replace(summary, warnings=[*summary.warnings, *_lines_lost(edited)])
    else:
        snapshot, draft = await look(call, args)
        proposal, warnings = await search(
            call, await compute(plan, snapshot.score), *snapshot.score.drafts
        )
        seen = summarise(await see_in_time(call, draft), args.score_id, snapshot.version, warnings)
        summary, each, did = EditSummary(**fields(seen), changed=False), proposal.result, []
    done = [(position, result) for position, result in each if result]
    return PageTurns(
        **fields(summary),
        turns=[row for position, result in done for row in _rows(position, result.after)],
        parts=[
            PartTurns(
                part=position,
                name=result.after.draft.part_name,
                before=_tally(result.before),
                after=_tally(result.after),
            )
            for position, result in done
        ],
        unfinished=[at for at, result in each if at and not (result and result.finished)],
        did=did,
    )
