"""Asks about the parts that have a leader's solos beside the section's line."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.leaders import leader_among, leaders_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.staff import Staff
from castoff.engraving.parts import lineup
from castoff.engraving.proof.findings import Fix
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, bars, names

# The word for each, by whether the staff that the player comes to has it.
_PLUCKED, _MUTED = {True: "pizz.", False: "arco"}, {True: "con sord.", False: "senza sord."}


def _followed(music: Music, solo: Staff, section: Staff) -> Iterator[tuple[Staff, Position]]:
    """Yield each measure's first note as the leader plays it: the solo's, where there is one."""
    for measure in music.bars:
        staff = solo if solo.played(measure) else section
        yield from ((staff, Position(measure, chord.at)) for chord in staff.played(measure)[:1])


def _untold(part: Draft, solo: Instrument, section: Instrument) -> Iterator[Remark]:
    """Ask where the leader changes staff, and the way of playing with it, with no word on that."""
    music, staves = part.music, (solo.audible[0], section.audible[0])
    for (old, before), (new, here) in pairwise(_followed(music, *staves)):
        if old is new:
            continue
        # The leader has not read the other staff's words while they played from this one.
        left = Position(before.measure, old.played(before.measure)[-1].at)
        was, now = old.state_at(left), new.state_at(here)
        said = [d for sign, d in new.directions() if left < sign.position <= here]
        wanted = []
        if was.plucked != now.plucked and all(each.plucked is None for each in said):
            wanted.append(_PLUCKED[now.plucked])
        if was.muted != now.muted and all(each.muted is None for each in said):
            wanted.append(_MUTED[now.muted])
        marks = [("text", ", ".join(wanted))] * bool(wanted)
        told = any(s.tag == "Dynamic" and left < s.position <= here for s in new.nuances)
        if now.dynamic and now.dynamic != was.dynamic and not told:
            marks.append(("dynamic", now.dynamic))
        for kind, text in marks:
            message = (
                f"{part.name}, {bars(music, here.measure)}: the leader changes staff, and "
                f"nothing says {text!r}. Should it? The fix adds that."
            )
            mark = Copy(part).mark(kind, here, new.number, text)
            fix = Fix("marks_add", {"part": part.name, "marks": [mark]})
            yield Remark("who_plays", "question", message, *here, solo, fix, text)


def leaders_parts(score: Score) -> Iterator[Remark]:
    """Ask whether each such solo is played from the section, and how."""
    music = score.full.music
    for part in (each for each in score.parts if each.is_made and not each.is_a_version):
        if at := leader_among(music, lineup.recipe_of(part).instruments):
            solo, section = (music.instruments[n - 1] for n in (at, leaders_of(music)[at]))
            message = (
                f"{names([solo])} plays only now and then, so its part has the line of "
                f"{names([section])} too. Does that section's leader play it? If so, accept this. "
                "If not, remove the part with parts_edit, and call parts_create."
            )
            yield Remark("who_plays", "question", message, instrument=solo, subject="leader")
            # As the part has them, with any words that were added to it.
            own = part.music.instruments[:: 1 if solo.position < section.position else -1]
            yield from (replace(each, instrument=solo) for each in _untold(part, *own))
