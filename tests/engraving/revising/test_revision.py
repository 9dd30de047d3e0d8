import random
import re

import pytest

from castoff.engraving.drafts.ends import forced_ends
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts import derive
from castoff.engraving.revising.aligning import align
from castoff.engraving.revising.mends import mended_like
from castoff.engraving.revising.revision import Earlier, carry
from castoff.engraving.score.edits import SetBreak, SetLock, SetOffset, SetStretch, SetVisible
from castoff.engraving.score.part_edits import AddCue, SetName, among
from tests.engraving.parts.music import tacet
from tests.support.driver import Driver
from tests.support.scores import as_score, bar, note, score

NAMES = ["Oboe", "Violin"]
LINE = frozenset({"line"})
FORTE = "<Dynamic><subtype>f</subtype></Dynamic>"


def line(count, seed=0):
    rng = random.Random(seed)
    return [bar("".join(note(rng.randrange(60, 80)) for _ in range(4))) for _ in range(count)]


def duo(*staves, names=NAMES):
    return as_score(score(*staves, names=names))


def carried(earlier, revised, copied=None):
    proposal, warnings = Driver().run(carry(Earlier(earlier, copied), revised))
    return proposal.score, proposal.result, warnings


@pytest.mark.parametrize("seed", range(6))
def test_measures_are_found_through_cuts_insertions_and_a_rewritten_staff(seed):
    rng, top, low = random.Random(seed), line(200, 1), line(200, 2)
    cut, added = rng.randrange(5, 40), rng.randrange(120, 190)
    order = [*range(cut), *range(cut + 3, added), None, None, *range(added, 200)]
    revised = [[staff[at] if at is not None else bar() for at in order] for staff in (top, low)]
    revised[1] = line(len(order), 3) if seed % 2 else revised[1]
    match = align(duo(top, low).full.document, duo(*revised).full.document)
    assert match.measures == {at + 1: n for n, at in enumerate(order, 1) if at is not None}


def test_only_the_systems_around_new_measures_are_recast():
    top, low = line(40, 1), line(40, 2)
    old = duo(top, low)
    old = old.with_draft(
        old.full.edited([*(SetBreak(m, LINE) for m in range(4, 40, 4)), SetStretch(38, 1.1)])
    )
    new, _, _ = carried(old, duo(*(s[:18] + line(3, 9) + s[18:] for s in (top, low))))
    ends = forced_ends(new.full)
    assert {end for end in ends if not 12 < end < 27} == {4, 8, 12, 27, 31, 35, 39, 43}
    assert new.full.stretch(41) == 1.1


def test_a_mark_keeps_its_place_only_among_the_same_notes():
    marked = [bar(), bar(FORTE + note(60) * 4), bar(FORTE + note(62) * 4), *line(3)]
    old = duo(marked, line(6, 1))
    old = old.with_draft(old.full.edited(SetOffset(f"DYNAMIC#{n}", n + 1, 0) for n in (0, 1)))
    revised = [bar(), bar(FORTE + note(72) * 4), marked[1], bar(FORTE + note(50) * 4), *line(3)]
    new, each, _ = carried(old, duo(revised, [line(1, 1)[0], bar(), *line(6, 1)[1:]]))
    assert new.full.offsets == [SetOffset("DYNAMIC#1", 1, 0)]
    assert [(s.measure, s.kind) for s in each[0].skipped] == [(4, "offset")]


def cued_duo():
    plain = duo([*tacet(16), *line(4, 1)], line(20, 2))
    old = derive.with_new_parts(plain)
    cued = old.parts[0].edited([AddCue(15, 16, 2, "Vln."), SetName("Solo")])
    return old.with_draft(cued), plain.full


def test_a_cue_follows_its_entry_and_its_source():
    old, copied = cued_duo()
    staves = line(22, 5), [*line(2, 7), *line(20, 2)], [*tacet(18), *line(4, 1)]
    new, each, _ = carried(old, duo(*staves, names=["Flute", "Violin", "Oboe"]), copied)
    assert [part.name for part in new.parts] == ["Flute", "Violin", "Solo"]
    assert among(new.parts[2].edits.values(), AddCue) == [AddCue(17, 18, 2, "Vln.")]
    assert [one.old is None for one in each] == [False, True, False, False]


def test_a_cue_is_dropped_where_the_player_now_plays():
    old, copied = cued_duo()
    new, each, _ = carried(old, duo([*tacet(15), bar(), *line(4, 1)], line(20, 2)), copied)
    assert not among(new.parts[0].edits.values(), AddCue)
    assert [s.kind for s in each[1].skipped] == ["cue"]
    assert [set(one.touched) for one in each] == [{16}, {16}, set()]


def test_a_cue_whose_source_has_changed_is_changed_music():
    old, copied = cued_duo()
    violin = [*line(20, 2)[:14], bar(), *line(20, 2)[15:]]
    _, each, _ = carried(old, duo([*tacet(16), *line(4, 1)], violin), copied)
    assert [set(one.touched) for one in each] == [{15}, {15}, {15}]


def test_a_singer_who_is_given_a_name_and_a_range_is_still_matched():
    def sung(name, sound):
        mscx = score(line(4, 1), line(4, 2), names=[name, "Violin"])
        sound = f"<Instrument><instrumentId>{sound}</instrumentId>".encode()
        return as_score(re.sub(b"<Instrument[^>]*>", sound, mscx, count=1)).full.document

    match = align(sung("Voice", "voice.vocals"), sung("Hazel", "voice.soprano"))
    assert match.instruments == {1: 1, 2: 2}


def test_a_locked_system_that_has_outgrown_its_line_is_recast():
    top, low = line(24, 1), line(24, 2)
    old = duo(top, low)
    old = old.with_draft(old.full.edited(SetLock(m, m + 3) for m in range(1, 24, 4)))
    busy = [bar(note(67, "16th") * 16)] * 4
    new, _, _ = carried(old, duo([*top[:8], *busy, *top[12:]], low))
    assert (new.full.locks[1], new.full.locks[21]) == (4, 24)
    assert new.full.locks.get(9) != 12


def test_a_part_that_is_gone_is_named_and_a_stranger_is_refused():
    old, copied = cued_duo()
    _, _, warnings = carried(old, duo(line(20, 2), names=["Violin"]), copied)
    assert [*map(str, warnings)] == ["The revision has no part for Solo."]
    with pytest.raises(InvalidArgument, match="no instrument in common"):
        carried(old, duo(line(20), names=["Tuba"]), copied)


@pytest.mark.parametrize("other", ["", FORTE])
def test_a_hidden_mark_that_the_revision_lacks_is_no_lost_mend(other):
    before, revised = (
        as_score(score([bar(mark + note() * 2 + other + note() * 2), *line(3)])).full
        for mark in (FORTE, "")
    )
    hidden = before.edited([SetVisible("DYNAMIC#0", False)])
    match = align(before.document, revised.document)
    assert mended_like(before, hidden, revised, match) == (revised, [])
