"""Proposes, adds and removes the cues of several parts, as one edit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.cues.choosing import Chooser
from castoff.engraving.cues.entries import Patience, unusable
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import is_cast_off
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.silence import activity_of
from castoff.engraving.plan import Plan, Proposal, Say
from castoff.engraving.score.edits import SetBreak, SetLock
from castoff.engraving.score.part_edits import AddCue, AddTacet, FlipInCue, MoveCueLabel, among


class Asked(NamedTuple):
    """A cue that the user names. To remove one, any of its measures will do."""

    part: str | int
    first: int
    last: int | None = None
    source: int | None = None
    label: str | None = None


@dataclass(frozen=True)
class Orders:
    """What is to be done. With cues to add or remove, none are chosen."""

    parts: Sequence[str | int] | None
    patience: Patience
    apply: bool
    add: Sequence[Asked] = ()
    remove: Sequence[Asked] = ()

    @property
    def by_hand(self) -> bool:
        return bool(self.add or self.remove)


class Listed(NamedTuple):
    """A cue of the part at a position. Only one that was chosen just now has a reason."""

    part: int
    cue: AddCue
    why: str | None
    applied: bool


def _cues(part: Draft) -> list[AddCue]:
    return among(part.edits.values(), AddCue)


def _uncued(part: Draft, gone: Collection[AddCue | AddTacet]) -> Draft:
    """Take out some cues or tacets, and the edits that placed their marks."""
    firsts, placing = {each.first for each in gone}, MoveCueLabel | FlipInCue
    placed = (e for e in part.edits.values() if isinstance(e, placing) and e.first in firsts)
    return part.without([*(each.slot for each in gone), *(each.slot for each in placed)])


def _without(part: Draft, asked: Asked) -> Draft:
    """Take cues out, and the breaks and locks in them, which a multimeasure rest would swallow."""
    first, last = part.check_measures(asked.first, asked.last or asked.first)
    gone = [cue for cue in _cues(part) if cue.first <= last and first <= cue.last]
    if not gone:
        has = words.listing(words.span(cue.first, cue.last) for cue in _cues(part)) or "none"
        raise NotFound(
            f"{part.name} has no cue in measure {words.span(first, last)}. It has {has}."
        )
    inside = {measure for cue in gone for measure in range(max(cue.first - 1, 1), cue.last)}
    locks = [SetLock(a, None) for a, b in part.locks.items() if {a - 1, b} & inside]
    breaks = [SetBreak(measure, part.breaks(measure) & {"section"}) for measure in inside]
    return _uncued(part, gone).edited([*locks, *breaks])


def with_cue(part: Draft, asked: Asked) -> Draft:
    """Add a cue in place of any that it overlaps, or refuse it."""
    assert part.document.full_score is not None
    if problem := unusable(part):
        raise InvalidArgument(problem)
    first, last = part.check_measures(asked.first, asked.last)
    instruments = music_of(part.document.full_score).instruments
    where, measures = f"measure {words.span(first, last)}", set(range(first, last + 1))
    if asked.source is None or not 1 <= asked.source <= len(instruments):
        raise InvalidArgument(
            f"There is no instrument {asked.source}. Send 1 to {len(instruments)}."
        )
    name, activity = instruments[asked.source - 1].name, activity_of(music_of(part.document))
    if instruments[asked.source - 1].leading(first, last) is None:
        sounding = [f"{i.position} {i.name.plain}" for i in instruments if i.leading(first, last)]
        raise InvalidArgument(
            f"{name.plain} has no notes to cue in {where}. "
            f"Those that have are: {words.listing(sounding) or 'none'}."
        )
    if busy := sorted(measures & (activity.plays | activity.cued)):
        raise InvalidArgument(
            f"{part.name} has notes in measure {words.ranges(busy)}. Send whole measures of rest: "
            "a cue runs on to the entry by itself."
        )
    # A cue in a silent movement is of no use unless its measures are shown.
    old: list[AddCue | AddTacet] = [*_cues(part), *among(part.edits.values(), AddTacet)]
    part = _uncued(part, [each for each in old if each.first <= last and first <= each.last])
    return part.edited(
        [
            AddCue(
                first,
                last,
                asked.source,
                asked.label or instruments[asked.source - 1].label(first, last),
            )
        ]
    )


def _by_hand(score: Score, orders: Orders) -> tuple[Score, list[Draft]]:
    for change, cues in ((_without, orders.remove), (with_cue, orders.add)):
        for asked in cues:
            score = score.with_draft(change(score.draft(asked.part), asked))
    return score, score.several(asked.part for asked in (*orders.remove, *orders.add))


def cue_parts(score: Score, orders: Orders) -> Plan[tuple[Proposal[list[Listed]], list[Caution]]]:
    """Carry out the orders. The result lists every cue of the parts concerned."""
    yield Say("Listening for the tune")
    after, parts = (
        _by_hand(score, orders) if orders.by_hand else (score, score.several(orders.parts))
    )
    chooser, listed, warnings = Chooser(music_of(score.full.document), orders.patience), [], []
    for part in parts:
        position = after.position(part) or 0
        listed += [Listed(position, cue, None, True) for cue in _cues(part)]
        if orders.by_hand:
            continue
        if problem := unusable(part):
            warnings.append(Caution("fell_short", problem))
            continue
        choices, silent = chooser.choose(part)
        listed += [Listed(position, *choice, orders.apply) for choice in choices]
        if orders.apply:
            after = after.with_draft(part.edited(choice.cue for choice in choices))
        if silent:
            entries = words.listing(rest.last + 1 for rest in silent)
            warnings.append(
                Caution(
                    "fell_short",
                    f"{part.name}: nothing sounds just before measure {entries} to cue.",
                )
            )
    changed = [new for old, new in zip(score.parts, after.parts, strict=True) if old != new]
    if stale := [part.name for part in changed if is_cast_off(part)]:
        advice = (
            "Cues take room, so call layout_page_turns for these parts, whose breaks may not suit"
        )
        warnings.append(Caution("next_step", f"{advice}: {words.listing(stale)}."))
    listed.sort(key=lambda each: (each.part, each.cue.first))
    return Proposal(after, f"cues of {words.listing(p.name for p in changed)}", listed), warnings
