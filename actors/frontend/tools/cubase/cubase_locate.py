"""`cubase_locate`: move the cursor or set a loop, by Cubase's bars or by a place in a score."""

from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, UnsetType

from castoff.actors.cubase.project import Time, WholeTransport, landed
from castoff.actors.cubase.protocol import BridgeError, Code, Method
from castoff.actors.cubase.remote import Remote
from castoff.actors.frontend.table import Arguments, Call, Effect, Tool, tool
from castoff.actors.frontend.tools.cubase.changes import Beat, beat_of, given
from castoff.actors.support.threads import compute
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.locating import Located, Repeats, locate

# Either way from bar 1, since a project can be offset to start before it. This many bars last
# longer than a day, and the script reads no longer a number.
FURTHEST_BAR = 99_999
# More beats than a time signature can have.
MOST_BEATS = 99

_BY_BAR = ("bar", "beat", "loop_to_bar")
_BY_SCORE = ("mark", "measure", "to_mark", "to_measure", "first_bar", "repeats", "lap")


class _Arguments(Arguments, frozen=True, kw_only=True):
    """A place, and perhaps the end of a loop: in bars, or in a score."""

    bar: int | UnsetType = UNSET
    beat: Annotated[int, Meta(ge=1, le=MOST_BEATS)] | UnsetType = UNSET
    loop_to_bar: int | UnsetType = UNSET
    score_id: str | UnsetType = UNSET
    mark: str | UnsetType = UNSET
    measure: int | UnsetType = UNSET
    to_mark: str | UnsetType = UNSET
    to_measure: int | UnsetType = UNSET
    first_bar: int | UnsetType = UNSET
    repeats: Annotated[Repeats, Meta(extra_json_schema={"type": "string"})] | UnsetType = UNSET
    lap: Annotated[int, Meta(ge=1)] | UnsetType = msgspec.field(name="pass", default=UNSET)


class _Loop(msgspec.Struct, frozen=True):
    """Cubase's left and right locators, and whether it cycles between them."""

    start: Beat | None
    end: Beat | None
    cycle: bool | None


class _Reply(msgspec.Struct, frozen=True):
    """What Cubase shows afterwards, and for a place in a score, how its bar was found."""

    position: Beat | None
    confirmed: bool
    loop: _Loop | UnsetType = UNSET
    score: dict[str, Any] | UnsetType = UNSET
    assumption: str | UnsetType = UNSET


def _in_bars(args: _Arguments) -> tuple[Time, int | None]:
    """Give the place that `args` name in bars, and the bar at which a loop ends."""
    if args.bar is UNSET or given(args, *_BY_SCORE):
        raise InvalidArgument(
            "Send bar (with beat or loop_to_bar), or else score_id with mark or measure."
        )
    start = Time(args.bar, args.beat or 1)
    if args.loop_to_bar is UNSET:
        return start, None
    if args.loop_to_bar < args.bar:
        raise InvalidArgument("loop_to_bar is the loop's last bar, so it cannot be before bar.")
    return start, args.loop_to_bar + 1


async def _in_score(call: Call, score_id: str, args: _Arguments) -> Located:
    """Find the bars of the place that `args` name in a score."""
    # This brings in the whole of engraving, which a server must not wait for when it starts.
    from castoff.actors.frontend.tools.common import PartArguments, look

    starts, ends = given(args, "mark", "measure"), given(args, "to_mark", "to_measure")
    if len(starts) != 1 or len(ends) > 1 or given(args, *_BY_BAR):
        raise InvalidArgument(
            "With score_id, send either mark or measure, and for a loop either to_mark or "
            "to_measure. bar, beat and loop_to_bar are for use without a score."
        )
    options = given(args, "first_bar", "repeats", "lap")
    _, draft = await look(call, PartArguments(score_id=score_id))
    return await compute(
        lambda: locate(draft.music, draft.movements, *starts.values(), *ends.values(), **options)
    )


async def _move(cubase: Remote, start: Time, end_bar: int | None) -> _Reply:
    """Move the cursor to `start`, loop from there to the start of `end_bar`, and read back."""
    if max(abs(start.bars), abs(end_bar or 0)) > FURTHEST_BAR:
        raise InvalidArgument(f"No project has such a bar. Stay within {FURTHEST_BAR:,} of bar 1.")
    before = await cubase.transport()
    if end_bar is not None and not before.can_loop:
        message = "This Cubase does not let a script set the loop, which needs Cubase 13 or later."
        raise BridgeError(Code.NOT_SUPPORTED, message)
    if before.shows_bars is None:
        before = await _find_display(cubase, start)
    arrived = False

    def confirms(now: WholeTransport) -> bool:
        nonlocal arrived
        arrived = arrived or landed(start, before, now)  # A running cursor does not stay.
        looping = end_bar is None or (now.left, now.right, now.cycle) == (
            start,
            Time(end_bar),
            True,
        )
        return arrived and looping

    params = {"bar": start.bars, "beat": start.beats}
    params |= {} if end_bar is None else {"end_bar": end_bar}
    after, confirmed = await cubase.write(Method.LOCATE, params, cubase.transport, confirms)
    loop = _Loop(beat_of(after.left), beat_of(after.right), after.cycle)
    return _Reply(beat_of(after.cursor), confirmed, UNSET if end_bar is None else loop)


async def _find_display(cubase: Remote, target: Time) -> WholeTransport:
    """Move the cursor next to its target, so that a Cubase that reports only changes reports.

    That shows which display counts in bars, before the loop is entrusted to one. The target itself
    would not do, as the cursor may be there already.
    """
    beside = {"bar": target.bars + 1, "beat": 1}
    now, _ = await cubase.write(
        Method.LOCATE, beside, cubase.transport, lambda now: now.shows_bars is not None
    )
    if now.shows_bars is False:
        raise BridgeError(
            Code.NOT_SUPPORTED,
            "Neither of Cubase's time displays shows bars, and the cursor was moved to find that "
            "out. Set the primary or the secondary one to Bars+Beats.",
        )
    return now


def make(cubase: Remote) -> Tool:
    """Make the tool."""

    @tool("Locate or loop in Cubase", Effect.SETS_OUTSIDE)
    async def cubase_locate(call: Call, args: _Arguments) -> _Reply:
        """Move Cubase's cursor to bar and beat, and with loop_to_bar cycle through that bar. Or
        give score_id with a rehearsal mark or a measure (its position from 1), and loop up to
        to_mark or through to_measure. first_bar (1) is the Cubase bar of the score's first measure,
        even a pickup. repeats: "played" if the project plays them out (pass says which time),
        "written" if it has each measure once. Tell the user the reply's assumption.
        """
        if args.score_id is UNSET:
            return await _move(cubase, *_in_bars(args))
        found = await _in_score(call, args.score_id, args)
        reply = await _move(cubase, Time(found.start.bar), found.end_bar)
        places = {"from": found.start, "to": found.end}
        score = {name: place._asdict() for name, place in places.items() if place}
        return msgspec.structs.replace(reply, score=score, assumption=found.assumption)

    return cubase_locate
