"""The tool `music_check`."""

from collections import Counter
from pathlib import PurePath
from typing import Annotated

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import Measure, ScoreArguments, ScoreReply
from castoff.actors.frontend.tools.findings import Needed, as_needed
from castoff.actors.score.actor import Look, Snapshot
from castoff.actors.support.threads import compute
from castoff.engraving.parts.lineup import position_of
from castoff.engraving.proof.music.checks import MUSIC_KINDS, MusicKind, check_music
from castoff.engraving.proof.music.desk import Copy, Level
from castoff.engraving.proof.music.remarks import Remark
from castoff.engraving.proof.needs import needs_of_remarks


class MusicArguments(ScoreArguments, frozen=True, kw_only=True):
    instruments: Annotated[list[str | int], Meta(min_length=1)] | None = None
    first: Measure | None = msgspec.field(name="from", default=None)
    last: Measure | None = msgspec.field(name="to", default=None)
    kinds: Annotated[list[MusicKind], Meta(min_length=1)] | None = None
    level: Level = "professional"


class MusicChecked(ScoreReply, frozen=True, kw_only=True):
    version: int
    # Both are complete, even when `findings` is cut.
    counts: dict[str, int]
    severities: dict[str, int]
    findings: list[Needed]


def _check(snapshot: Snapshot, args: MusicArguments) -> MusicChecked:
    full = snapshot.score.full
    first, last = full.check_measures(args.first, args.last)
    chosen = {position_of(full.document, each) for each in args.instruments or ()}

    def is_wanted(remark: Remark) -> bool:
        """One about everyone is each instrument's, and one about the piece is its first bar's."""
        start = remark.measure or 1
        about = (remark.instrument, *remark.others)
        theirs = not chosen or any(each is None or each.position in chosen for each in about)
        return theirs and start <= last and first <= (remark.last or start)

    copy = Copy(full, args.level, PurePath(snapshot.manifest.path).stem)
    remarks = check_music(copy, args.kinds or MUSIC_KINDS)
    # An id counts off the findings that are alike, so they are named before any is left out.
    named = zip(remarks, needs_of_remarks(full, remarks), strict=True)
    needs = [need for remark, need in named if is_wanted(remark)]
    return MusicChecked(
        score_id=args.score_id,
        version=snapshot.version,
        counts=dict(Counter(need.kind for need in needs)),
        severities=dict(Counter[str](need.severity for need in needs)),
        findings=[as_needed(need, None, {"score_id": args.score_id}) for need in needs],
    )


@tool(
    "Proofread the music",
    Effect.READS,
    more={"findings": "music_check with kinds, instruments, or from and to"},
)
async def music_check(call: Call, args: MusicArguments) -> MusicChecked:
    """Is anything wrong with the music itself? Finds likely wrong notes (by the lines that double
    them), notes out of range, bars that do not add up, broken repeats, a missing arco or dynamic,
    stray marks, gaps in lyrics and more, worst first. Needs no layout. An error would stop a
    player, a warning is probably a mistake, and a note is advice. Put each to the user before you
    send its `fix`; a wrong note they must correct in MuseScore. It cannot find every mistake.
    """
    snapshot = await call.services.ask_score(args.score_id, Look())
    return await compute(_check, snapshot, args)
