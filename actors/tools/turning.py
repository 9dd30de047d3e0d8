"""Rating page turns, and moving them into rests."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.score.actor import Proposal
from castoff.actors.tools.common import (
    EditArguments,
    EditSummary,
    Reply,
    edit_score,
    fields,
    look,
    part_name,
    run,
    see,
)
from castoff.engraving import words
from castoff.engraving.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts import recast, turns
from castoff.engraving.parts.recast import Limits, Recast
from castoff.engraving.plan import InTime, Plan, Say, Sub, Together, ask
from castoff.engraving.score import Score

# A part is not begun with less of the search's time left than this, in seconds.
RESERVE = 8.0

Parts = Annotated[
    Annotated[list[str | int], Meta(min_length=1)] | Literal["all"] | None,
    Meta(description='Several parts at once, in place of `part`: names or positions, or "all"'),
]


class TurnArguments(EditArguments, frozen=True, kw_only=True):
    apply: Annotated[bool, Meta(description="Recast, so that turns fall in rests")] = False
    min_seconds: Annotated[float, Meta(gt=0, le=60, description="For a good turn")] = 2
    max_extra_pages: Annotated[int, Meta(ge=0, le=100)] = 1
    parts: Parts = None


class PageTurn(Reply, frozen=True, kw_only=True):
    part: int | None
    page: int
    measure: int
    no: int
    to: int
    kind: Literal["page", "repeat", "movement"]
    seconds: float
    rating: turns.Rating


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


def _tally(rated: recast.Rated) -> Tally:
    bad, tight = rated.faults
    good = len(rated.turns) - bad - tight
    return Tally(page_count=rated.layout.page_count, good=good, tight=tight, bad=bad)


def _rows(position: int | None, rated: recast.Rated) -> Iterator[PageTurn]:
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
        )


def _chosen(score: Score, args: TurnArguments) -> Sequence[Draft]:
    if args.parts is None:
        return [score.draft(args.part)]
    return score.several(None if args.parts == "all" else args.parts)


def _one(draft: Draft, args: TurnArguments) -> Plan[Recast]:
    limits = Limits(args.min_seconds, args.max_extra_pages)
    if args.apply:
        return (yield from recast.recast(draft, limits))
    found = yield from recast.rated(draft, limits)
    return Recast(found, found)


def _each(
    score: Score, args: TurnArguments, lanes: int
) -> Plan[list[tuple[int | None, Recast | None]]]:
    """A few parts at a time, so that when time runs out most of what was begun is finished."""
    drafts = _chosen(score, args)
    waiting = deque(enumerate(drafts))
    done: dict[int, Recast] = {}

    def lane() -> Plan[None]:
        while True:
            try:
                at, draft = waiting.popleft()
            except IndexError:
                return
            if at >= lanes and (yield from ask(InTime(Sub(see(draft)), RESERVE))) is None:
                return
            yield from ask(Say(f"Page turns of {draft.document.name}"))
            done[at] = yield from _one(draft, args)

    yield from ask(Together([Sub(lane()) for _ in range(lanes)]))
    return [(score.position(draft), done.get(at)) for at, draft in enumerate(drafts)]


def _warnings(results: Sequence[Recast], args: TurnArguments) -> list[str]:
    assumed = [turns.assumption(result.after.draft) for result in results]
    found = [text for text in dict.fromkeys(assumed) if text]
    for result in results if args.apply else ():
        name = f"{part_name(result.after.draft)}: " if args.parts else ""
        found += [name + text for text in recast.remarks(result, Limits(args.min_seconds))]
    return found


@tool(
    "Check or place page turns",
    Effect.CHANGES,
    more={"turns": "part", "parts": "fewer parts", "warnings": "part"},
)
async def layout_page_turns(call: Call, args: TurnArguments) -> PageTurns:
    """Rate each page turn, which follows every odd-numbered page, by the seconds of silence around
    it: `good` from min_seconds up or between movements, `tight` from half of that, else `bad`. A
    repeat that jumps back over a turn is one too. With `apply`, replaces the line and page breaks
    so that turns fall in rests: it may leave a page short, give the title its own page, and add up
    to max_extra_pages, but never shrinks the staff or accepts more bad turns. Send `part`, or
    `parts` for several in one version; call again for any listed in `unfinished`.
    """
    if args.parts is not None and args.part is not None:
        raise InvalidArgument("Send part or parts, not both.")
    lanes = call.services.settings.max_parallel

    def plan(
        score: Score,
    ) -> Plan[tuple[Proposal[list[tuple[int | None, Recast | None]]], list[str]]]:
        each = yield from _each(score, args, lanes)
        results = [result for _, result in each if result]
        for result in results:
            score = score.with_draft(result.after.draft)
        changed = [r.after.draft.document.name for r in results if r.after is not r.before]
        did = f"page turns of {words.listing(changed)}"
        return Proposal(score, did, each, cast_off=True), _warnings(results, args)

    if args.apply:
        edited = await edit_score(call, args.score_id, args.expected_version, args.part, plan)
        summary, each = edited.summary, edited.result
    else:
        snapshot, draft = await look(call, args)
        proposal, warnings = await run(call, plan(snapshot.score))
        seen = (await run(call, see(draft))).summary(args.score_id, snapshot.version, warnings)
        summary, each = EditSummary(**fields(seen), changed=False), proposal.result
    done = [(position, result) for position, result in each if result]
    return PageTurns(
        **fields(summary),
        turns=[row for position, result in done for row in _rows(position, result.after)],
        parts=[
            PartTurns(
                part=position,
                name=part_name(result.after.draft),
                before=_tally(result.before),
                after=_tally(result.after),
            )
            for position, result in done
        ],
        unfinished=[at for at, result in each if at and not (result and result.finished)],
    )
