"""What a mark means by where it stands, which no repair may change.

A mark belongs to a beat, a staff and a side, and has its place among its like. A search that is
only asked to stop ink touching would slide a tempo onto another measure. So each move is tested
here when it is planned, and again on what the engine drew, whatever fault it cures.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import Mark, Staff
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.sides import BY_NOTES
from castoff.engraving.music.directions import says
from castoff.engraving.music.senses import jump_role
from castoff.engraving.placing import offsets
from castoff.engraving.proof.page.mark_checks import NEIGHBOURS
from castoff.engraving.rewriting.new_marks import DYNAMIC
from castoff.engraving.score.elements import players_of


class Keep(NamedTuple):
    """How far some types of mark may go, in sp, and why."""

    types: str
    # From its beat. One that stood further off may come nearer.
    aside: float
    # Up or down, from where it stood.
    reach: float
    reason: str


KEEPS = (
    Keep("TEMPO_TEXT REHEARSAL_MARK MARKER JUMP SYSTEM_TEXT", 1.0, 7.0, "It acts from its beat."),
    Keep("HARMONY", 1.0, 4.0, "A chord changes on its beat."),
    Keep("DYNAMIC EXPRESSION", 1.5, 7.0, "It stays at its note, which it is wider than."),
    Keep("STAFF_TEXT PLAYTECH_ANNOTATION INSTRUMENT_CHANGE", 1.5, 7.0, "It starts at its note."),
    Keep("HAIRPIN TEXTLINE GRADUAL_TEMPO_CHANGE", 1.0, 7.0, "Both its ends are beats."),
    Keep("OTTAVA PEDAL TRILL VOLTA", 0.5, 7.0, "It says exactly which notes it covers."),
    Keep("SLUR", 0.6, 1.2, "It keeps both its ends, and only moves away from its notes."),
    Keep("FINGERING STICKING", 0.2, 3.0, "It stays over its note, and a chord's in one column."),
    Keep("ARTICULATION ORNAMENT", 0.2, 2.5, "It is read with the note that it is centred on."),
    Keep("FERMATA BREATH", 0.5, 4.0, "It stays over its note or barline."),
    Keep("TUPLET", 0.5, 3.0, "It stays in the middle of its notes."),
    Keep("LYRICS", 0.3, 4.0, "A verse has one baseline, and each syllable its note."),
    Keep("TEXT", 2.0, 6.0, "Titles and credits keep their order and their corners."),
)
_BY_TYPE = {name: keep for keep in KEEPS for name in keep.types.split()}
_AT_ITS_HEAD = Keep("FINGERING", 0.5, 0.4, "Its height tells which note of a chord it is for.")

# In sp. A mark that was dragged further than this may have been meant for the note that it is at.
RESTORING = 2.5
# In sp: what a drawing may be out by, and how far apart two marks must be to have an order.
_SLACK, _IN_ORDER = 0.15, 0.5
# A mark over its notes may come this much nearer to them.
_INWARD = 0.5
# In sp: automatic placement may push a mark this far to make room, and the next staff with it.
_GIVING_WAY = 1.0
# Away from its notes is sideways for a slur that rises by this share of its width.
_STEEP = 0.4
# In sp: a fingering that goes further sideways has gone round its note.
_ROUND_A_NOTE = 0.8
# In sp: how far a mark may begin before its measure's barline.
_OVER_THE_BARLINE = 0.75
# In sp: two dynamics on one line that are nearer than this are read as one.
_A_LETTER = 0.8
_ON_A_BEAT = ("DYNAMIC", "EXPRESSION", "STAFF_TEXT", "HAIRPIN", "TEXTLINE", "TEMPO_TEXT")
_PLAIN_WORDS = ("STAFF_TEXT", "SYSTEM_TEXT", "EXPRESSION")
_STACKED = ("LYRICS", "FINGERING", "ARTICULATION", "TEXT")


def keep_of(mark: Mark) -> Keep:
    return _AT_ITS_HEAD if mark.element.is_beside_its_note else _BY_TYPE[mark.type]


def strays(
    staves: Sequence[Staff], before: Mark, after: Mark, slack: float = offsets.TOLERANCE
) -> bool:
    """Whether a move leaves a mark nearer to another staff than to its own.

    One that was already may stay so, as a third verse must, but goes no further from its own.
    """
    if before.staff is None or after.staff is None or after.type in BY_NOTES:
        return False
    own = after.staff.distance(after.rect)
    if own <= min(staff.distance(after.rect) for staff in staves):
        return False
    return own > before.staff.distance(before.rect) + slack


def _ends_its_bar(mark: Mark, dx: float) -> bool:
    """Whether a "D.C." or the like in words still reaches its barline, by which it is read."""
    said = (mark.element.text or "") if mark.type in _PLAIN_WORDS else ""
    leaves = jump_role(said) in ("da capo", "dal segno", "to coda", "fine") or says(said, "attacca")
    if mark.staff is None or not leaves:
        return False
    ends = (box.x + box.w for box in mark.staff.system.boxes if box.last >= mark.measure)
    return mark.rect.right + dx > next(ends, 0) - RESTORING


def _leaves_its_beat(draft: Draft, mark: Mark, dx: float, *, lost: bool) -> bool:
    """Whether a move sideways is too far. A `lost` mark may go all the way back to its beat."""
    if dx < 0 and _ends_its_bar(mark, dx):
        return False
    aside, astray = keep_of(mark).aside + _SLACK, offsets.astray(draft, mark)
    near = min(astray - _SLACK, -aside) <= astray + dx <= max(astray + _SLACK, aside)
    return not near or (abs(dx) > RESTORING + _SLACK and not lost)


def _changes_side(before: Mark, after: Mark) -> bool:
    """Whether a mark has crossed its staff. One that stood in the staff had no side."""
    if before.staff is None or before.type in BY_NOTES - {"FINGERING"}:
        return False
    inside = before.staff.rect.top < before.rect.y < before.staff.rect.bottom
    return not inside and before.below != after.below


def begins_early(mark: Mark, dx: float) -> bool:
    """Whether a move to the left would start a mark in the measure before its own."""
    if mark.staff is None or mark.type not in _ON_A_BEAT or dx >= -_SLACK:
        return False
    if _ends_its_bar(mark, dx):
        return False
    own = (box.x for box in mark.staff.system.boxes if box.last >= mark.measure)
    return mark.rect.left + dx < next(own, 0) - _OVER_THE_BARLINE <= mark.rect.left


def _runs_on(before: Mark, after: Mark) -> bool:
    """Whether a hairpin has grown, as one does that no longer stops short of its dynamics."""
    return after.rect.width - before.rect.width > _OVER_THE_BARLINE


def _run_together(before: Sheet, after: Sheet, edited: Collection[str]) -> Iterator[Mark]:
    """Yield each moved word or chord symbol that now reads as one with its neighbour."""
    known = {(gap.left.id, gap.right.id) for gap in before.tight}
    for gap in after.tight:
        if (pair := (gap.left.id, gap.right.id)) not in known:
            yield from (before.marks[name] for name in pair if name in edited)


def _fused(pairs: Mapping[Mark, Mark], edited: Collection[str]) -> Iterator[Mark]:
    """Yield each moved dynamic that now spells one word with another, as f and p spell fp."""

    def is_one_word(a: Mark, b: Mark) -> bool:
        gap = max(a.rect.left - b.rect.right, b.rect.left - a.rect.right)
        level = min(a.rect.bottom, b.rect.bottom) - max(a.rect.top, b.rect.top)
        return a.staff is b.staff and level > _A_LETTER / 2 and gap < _A_LETTER

    # An import makes dynamics of "più" and the like, and those belong beside their letters.
    dynamics = {
        old: new
        for old, new in pairs.items()
        if old.type == "DYNAMIC" and DYNAMIC.fullmatch(old.element.text or "")
    }
    for old, new in ((old, new) for old, new in dynamics.items() if old.id in edited):
        others = (b for a, b in dynamics.items() if a.element.text != old.element.text)
        if any(is_one_word(new, other) for other in others):
            yield old


def _is_out_of_order(before: Mark, dy: float, others: Mapping[Mark, float]) -> bool:
    """Whether a mark has passed one of its like. `others` has how far each has moved down."""
    for other, theirs in others.items() if before.type in _STACKED else ():
        beside = before.rect.right < other.rect.left or other.rect.right < before.rect.left
        alike = other.type == before.type and other.staff is before.staff
        apart = before.rect.y - other.rect.y
        ordered = alike and abs(apart) > _IN_ORDER and (before.type == "TEXT" or not beside)
        if ordered and apart * (apart + dy - theirs) <= 0:
            return True
    return False


def may_move(
    draft: Draft,
    before: Mark,
    after: Mark,
    over: bool | None,
    around: Mapping[Mark, float],
    *,
    lost: bool = False,
) -> bool:
    """Whether a planned move keeps a mark's beat, side and order. `over` is as a sheet gives it."""
    dx, dy = after.rect.left - before.rect.left, after.rect.top - before.rect.top
    inward = 0 if over is None else dy if over else -dy
    return not (
        (dx and _leaves_its_beat(draft, before, dx, lost=lost))
        or (abs(dy) > keep_of(before).reach and not lost)
        or (dx and before.type == "SLUR" and before.rect.height < _STEEP * before.rect.width)
        or inward > _INWARD * (before.type != "SLUR")
        or begins_early(before, dx)
        or _changes_side(before, after)
        or _is_out_of_order(before, dy, around)
    )


def _off_their_baseline(falls: Mapping[Mark, float], automatic: Collection[str]) -> Iterator[Mark]:
    verses: dict[tuple[object, ...], list[Mark]] = defaultdict(list)
    for mark in falls:
        if mark.type == "LYRICS":
            verses[mark.staff, mark.element.verse, mark.below].append(mark)
    for verse in verses.values():
        each = [falls[mark] for mark in verse]
        if max(each) - min(each) > _SLACK and not any(mark.id in automatic for mark in verse):
            yield max(verse, key=lambda mark: abs(falls[mark]))


def _out_of_line(before: Sequence[Mark], falls: Mapping[Mark, float]) -> Iterator[Mark]:
    """Yield each hairpin that has left its swell, or has come to stand on another."""
    hairpins = [mark for mark in before if mark.type == "HAIRPIN"]
    for a, b in product([mark for mark in hairpins if abs(falls[mark]) > _IN_ORDER], hairpins):
        if a.staff is b.staff and abs(falls[a]) > abs(falls[b]) + _IN_ORDER:
            gap = max(a.rect.left - b.rect.right, b.rect.left - a.rect.right)
            old, new = abs(a.rect.y - b.rect.y), abs(a.rect.y + falls[a] - b.rect.y - falls[b])
            parted = -1 < gap < NEIGHBOURS and old < _IN_ORDER and new > 2 * _IN_ORDER
            if parted or (gap < -1 and new < NEIGHBOURS < old):
                yield a


def breaches(
    draft: Draft,
    before: Sheet,
    after: Sheet,
    *,
    edited: Collection[str],
    automatic: Collection[str] = (),
    free: Collection[str] = (),
) -> Iterator[tuple[Mark, str]]:
    """Yield each mark whose meaning a drawing has changed, and how. `before` is of `draft`.

    Marks that were not `edited` may follow their notes sideways. Those that are `automatic` again
    may go any distance up or down, and those that are `free` are meant to go far: see `Nudge`.
    """
    pairs = {old: new for name, old in before.marks.items() if (new := after.marks.get(name))}
    moves = {old: offsets.travel(old, new) for old, new in pairs.items()}
    falls = {old: dy for old, (_, dy) in moves.items()}
    players = players_of(draft.document)

    def others(mark: Mark) -> list[Staff]:
        """Between the two staves of a piano, a mark belongs to both."""
        own = mark.staff and (mark.staff.system, players[mark.staff.number])
        return [s for s in after.staves if s is mark.staff or (s.system, players[s.number]) != own]

    for old, new in pairs.items():
        name, dy = old.id, falls[old]
        dx = (moves[old][0] or 0) * (name in edited and old.type not in ("LYRICS", "HARMONY"))
        if max(abs(dx), abs(dy)) <= offsets.UNSEEN and name not in edited:
            continue
        crossed = _changes_side(old, new) or before.over.get(name) != after.over.get(name)
        crossed |= old.type == "FINGERING" and abs(dx) > _ROUND_A_NOTE
        if begins_early(old, dx):
            yield old, "would have begun a measure early"
        elif old.type == "SLUR" and name in automatic and name not in free:
            if max(abs(dx), abs(new.rect.width - old.rect.width + dx)) > RESTORING:
                yield old, "would have ended on other notes"
        elif (
            old.type == "HAIRPIN"
            and name in edited
            and name not in automatic
            and _runs_on(old, new)
        ):
            yield old, "would have run on past its end"
        elif name not in free and _leaves_its_beat(draft, old, dx, lost=False):
            yield old, "would have left its beat"
        if crossed and name not in free:
            yield old, "would have changed sides"
        elif strays(after.staves if name in edited else others(new), old, new, _SLACK) and (
            name in edited or abs(dy) > _GIVING_WAY
        ):
            yield old, "would have been nearer to another staff"
        elif abs(dy) > keep_of(old).reach + _SLACK and name not in (*automatic, *free):
            yield old, "would have been too far from its notes"
        elif _is_out_of_order(old, dy, falls):
            yield old, "would have changed places with another"
    for mark in (*_run_together(before, after, edited), *_fused(pairs, edited)):
        yield mark, "would have run into its neighbour"
    for mark in _off_their_baseline(falls, automatic):
        yield mark, "would have left the line of its verse"
    for mark in _out_of_line(list(pairs), falls):
        yield mark, "would have been read with the wrong hairpin"
