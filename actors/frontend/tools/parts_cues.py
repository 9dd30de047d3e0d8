"""The tool `parts_cues`."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    ExpectedVersion,
    InBackground,
    Measure,
    PartArguments,
    Reply,
    ScoreArguments,
    edit_score,
    fields,
    look,
    run,
    see_in_time,
    summarise,
)
from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.cues.entries import Patience
from castoff.engraving.cues.planning import Asked, Listed, Orders, cue_parts
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.plan import Plan, Proposal


class CueToRemove(Arguments, frozen=True, kw_only=True):
    part: Annotated[str | int, Meta(description="A part's name, or its position from 1")]
    first: Measure = msgspec.field(name="from")
    last: Measure | None = msgspec.field(name="to", default=None)
    # These are ignored, so that a cue can be sent back as it came.
    source: int | None = None
    label: str | None = None
    why: str | None = None
    applied: bool | None = None


class CueToAdd(CueToRemove, frozen=True, kw_only=True):
    last: Measure = msgspec.field(name="to")
    source: Annotated[int, Meta(description="An instrument's position in the score, from 1")]
    label: Annotated[
        Annotated[str, Meta(max_length=60)] | None,
        Meta(description="By default the source's short name"),
    ] = None


class CueArguments(ScoreArguments, frozen=True, kw_only=True):
    parts: Annotated[
        Annotated[list[str | int], Meta(min_length=1)] | Literal["all"],
        Meta(description='Names or positions, or "all"'),
    ] = "all"
    part: Annotated[str | int | None, Meta(description="One part, in place of `parts`")] = None
    apply: Annotated[bool, Meta(description="Put the proposed cues in")] = False
    min_measures: (
        Annotated[int, Meta(ge=1, description="A rest this long needs a cue. Default: 12 and 15 s")]
        | None
    ) = None
    min_seconds: Annotated[float, Meta(gt=0, description="So does one that lasts this long")] = 30
    add: Annotated[list[CueToAdd] | None, Meta(description="Cues to put in")] = None
    remove: Annotated[list[CueToRemove] | None, Meta(description="Cues to take out")] = None
    expected_version: ExpectedVersion = None
    background: InBackground = False


class Cue(Reply, frozen=True, kw_only=True):
    part: int
    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")
    source: int
    label: str
    # Null for one that the part already had, or that was added by hand.
    why: str | None
    applied: bool


class Cues(EditSummary, frozen=True, kw_only=True):
    cues: list[Cue]


def _asked(cue: CueToRemove) -> Asked:
    label = words.one_line(cue.label or "")
    return Asked(cue.part, cue.first, cue.last, cue.source, label)


def _row(listed: Listed) -> Cue:
    part, cue, why, applied = listed
    return Cue(part=part, **msgspec.structs.asdict(cue), why=why, applied=applied)


@tool(
    "Choose, add or remove cues",
    Effect.CHANGES,
    more={"cues": "fewer parts", "warnings": "fewer parts"},
)
async def parts_cues(call: Call, args: CueArguments) -> Cues:
    """Propose a cue for each entry after a long rest, from the instrument that has the tune, and
    landmarks in longer rests; `why` gives the reason. With `apply`, puts them in as small silent
    notes, transposed for the player. `from` and `to` are whole measures of rest, and a cue runs on
    to the entry's first note. `add` and `remove` take cues as the reply lists them, act at once and
    propose nothing; one that is added replaces any that it overlaps. Cues are in every drawn or
    exported part, but not in the linked parts of a saved .mscz. The full score never changes. Call
    parts_create first, and layout_page_turns afterwards.
    """
    if args.part is not None and args.parts != "all":
        raise InvalidArgument("Send part or parts, not both.")
    several = None if args.parts == "all" else args.parts
    orders = Orders(
        several if args.part is None else [args.part],
        Patience(args.min_measures, args.min_seconds, brief=0)
        if args.min_measures
        else Patience(seconds=args.min_seconds),
        args.apply,
        [_asked(cue) for cue in args.add or ()],
        [_asked(cue) for cue in args.remove or ()],
    )

    def plan(score: Score) -> Plan[tuple[Proposal[list[Listed]], list[Caution]]]:
        return cue_parts(score, orders)

    if orders.apply or orders.by_hand:
        edited = await edit_score(call, args.score_id, args.expected_version, args.part, plan)
        summary, listed = edited.summary, edited.result
    else:
        snapshot, draft = await look(call, PartArguments(score_id=args.score_id, part=args.part))
        proposal, warnings = await run(call, plan(snapshot.score))
        seen = summarise(await see_in_time(call, draft), args.score_id, snapshot.version, warnings)
        summary, listed = EditSummary(**fields(seen), changed=False), proposal.result
    return Cues(**fields(summary), cues=[_row(each) for each in listed])
