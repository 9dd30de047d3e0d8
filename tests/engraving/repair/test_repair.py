"""What a repair must do and keep, whichever way it goes about it."""

import pytest

from castoff.engraving.geometry import Rect
from castoff.engraving.placing.offsets import Hold, travel
from castoff.engraving.proof.checks import CHECKS, KINDS
from castoff.engraving.proof.page import mark_checks, page_checks
from castoff.engraving.proof.proofreading import proofread
from castoff.engraving.repair.moves import Nudger
from castoff.engraving.repair.repairer import repair
from castoff.engraving.repair.table import REPAIRS
from castoff.engraving.score.elements import elements_of
from castoff.engraving.style.profiles import default_profile
from tests.engraving.proof.faulty import CASES, duo, solo
from tests.support.marks import dynamic, line, marked, placed, text
from tests.support.scores import as_draft, bar, note, score, tune

# These are for a person to decide.
LEFT = ("staves_off_page", "small_staff", "missing_font", "bad_turn", "odd_key")
LEFT += ("not_drawn", "lost_at_import", "long_rest", "wrong_notes", "unlabelled")
LEFT += ("cue_collision", "label_off_page")
ON_A_NOTE = marked(dynamic("f", at=(0, -0.5)))


def repaired(toy, draft, kinds=None, **options):
    return toy.run(repair(draft, default_profile(draft), kinds, **options))


def faults(toy, draft):
    return [found.kind for found in toy.run(proofread(draft, default_profile(draft))).findings]


def moves(toy, before, after):
    old, new = toy.marks(before), toy.marks(after)
    return {name: tuple(round(by, 2) for by in travel(old[name], new[name])) for name in old}


def checks(wanted):
    chosen = [check for check in CHECKS if wanted(check.find.__name__)]
    return pytest.mark.parametrize("check", chosen, ids=lambda check: check.find.__name__)


def test_every_kind_of_finding_has_a_row():
    assert set(REPAIRS) == set(KINDS)


@checks(lambda name: name not in LEFT)
def test_a_fault_is_cured_on_no_more_pages_and_a_second_call_does_nothing(toy, check):
    draft = CASES[check.find].faulty
    outcome = repaired(toy, draft, [check.kind])
    assert [found.kind for found in outcome.result.fixed] == [check.kind]
    assert (outcome.result.remaining, faults(toy, outcome.draft)) == ([], [])
    assert toy.page_count(outcome.draft) <= toy.page_count(draft)
    assert repaired(toy, outcome.draft).draft.key == outcome.draft.key


@checks(lambda name: name in LEFT)
def test_a_choice_is_left_to_a_person_with_a_reason(toy, check):
    draft = CASES[check.find].faulty
    outcome = repaired(toy, draft)
    ((found, reason),) = outcome.result.remaining
    assert (outcome.draft.key, found.kind) == (draft.key, check.kind)
    assert reason == REPAIRS[check.kind].left


def test_a_mark_that_was_dragged_away_may_be_meant_and_stays(toy):
    draft = CASES[mark_checks.far_mark].faulty
    outcome = repaired(toy, draft)
    assert outcome.draft.key == draft.key
    assert "It may be meant" in outcome.result.remaining[0][1]


def test_a_moved_mark_keeps_its_beat_and_its_neighbours_stay(toy):
    draft = solo(marked(dynamic("p"), text()), ON_A_NOTE, bar())
    after = repaired(toy, draft).draft
    found = moves(toy, draft, after)
    dx, dy = found.pop("DYNAMIC#1")
    assert abs(dx) < 1 < dy < 4
    assert set(found.values()) == {(0, 0)}
    assert toy.systems(after) == toy.systems(draft)


def test_two_texts_on_one_another_are_parted_and_both_stay_above(toy):
    draft = solo(marked(text("dolce", at=(0, -2)), text("cantabile", at=(1, -2.5))), bar())
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after)) == (["collision"], [])
    assert [mark.below for mark in toy.marks(after).values()] == [False, False]


def test_a_verse_stays_on_one_line_when_a_syllable_must_clear_a_note(toy):
    sung = f"<Lyrics>{placed((0, 3))}<text>love</text></Lyrics>"
    draft = solo(bar(note(inside=sung) * 2 + note(55, inside=sung) + note(inside=sung)))
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after)) == (["collision"], [])
    assert len({round(mark.rect.bottom, 1) for mark in toy.marks(after).values()}) == 1


def test_a_hairpin_goes_along_with_its_dynamic(toy):
    start, end = line(at=(0, 2.25))
    draft = solo(bar(dynamic("mp", at=(0, 3)) + start + note(57) + note() * 3), marked(end))
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after)) == (["collision"], [])
    sign, hairpin = toy.marks(after).values()
    assert sign.rect.y == pytest.approx(hairpin.rect.y, abs=0.3)


@pytest.mark.parametrize("together", [True, False])
def test_lines_that_begin_together_are_not_left_to_automatic_placement(toy, together):
    long, long_end = line(measures=2, at=(0, 4))
    short, short_end = line(inside="<subtype>1</subtype>", at=(0, 4.3))
    first, second = (short, short_end) if together else ("", short)
    third = "" if together else short_end
    draft = solo(marked(long, first), marked(second), marked(long_end, third))
    (found,) = toy.run(proofread(draft, default_profile(draft), kinds=["collision"])).findings
    drawing = toy.engine.sheet(draft, 1).drawing(elements_of(draft.document))
    nudges = Nudger(draft, drawing, Rect(0, 0, 999, 999)).options(found)
    holds = {aim.hold for nudge in nudges for aim in nudge.aims}
    assert holds == ({Hold.OFF} if together else {Hold.OFF, Hold.ON})


def test_a_mark_is_never_left_nearer_to_another_staff(toy):
    draft = as_draft(score([bar(dynamic("ffff", at=(0, 2)) + note(59, "16th") * 16)], [bar()]))
    outcome = repaired(toy, draft)
    after = outcome.draft
    assert faults(toy, draft) == ["collision"]
    assert faults(toy, after) == [found.kind for found, _ in outcome.result.remaining]
    mark, staves = toy.marks(after)["DYNAMIC#0"], toy.engine.sheet(after, 1).staves
    assert min(staves, key=lambda staff: staff.distance(mark.rect)).number == 1


def test_a_repair_of_marks_never_pushes_music_onto_another_page(toy):
    # The staves make room for this dynamic wherever it goes, and the page has none to spare.
    pinned = dynamic("ffff", inside='<minDistance>-999</minDistance><offset x="0" y="2.8"/>')
    low = bar(pinned + note(59, "16th") * 16, breaks="line")
    loose = solo(low, bar(note(100) * 4))
    foot = toy.engine.layout(loose).systems[-1].bottom + loose.number("staffLowerBorder")
    margin = loose.number("pageOddBottomMargin")
    draft = loose.styled(pageHeight=loose.in_inches(foot + 0.2) + margin)
    outcome = repaired(toy, draft, ["collision"])
    assert toy.page_count(draft) == toy.page_count(outcome.draft) == 1
    assert "collision" in faults(toy, draft)
    assert len(outcome.result.remaining) == faults(toy, outcome.draft).count("collision")


def test_only_the_named_marks_are_moved(toy):
    outcome = repaired(toy, solo(ON_A_NOTE, ON_A_NOTE), elements=["DYNAMIC#1"])
    assert [edit.element for edit in outcome.draft.edits.values()] == ["DYNAMIC#1"]
    assert outcome.result.remaining == []


def test_only_the_named_kinds_are_repaired(toy):
    draft = solo(*tune(17), ON_A_NOTE)
    assert faults(toy, repaired(toy, draft, ["collision"]).draft) == ["sparse_system"]
    assert faults(toy, repaired(toy, draft, ["sparse_system"]).draft) == ["collision"]
    assert faults(toy, repaired(toy, draft).draft) == []


def test_earlier_pages_are_left_alone_on_request(toy):
    draft = duo(ON_A_NOTE, bar(breaks="section page"), ON_A_NOTE, bar())
    outcome = repaired(toy, draft, first_page=2)
    assert [edit.element for edit in outcome.draft.edits.values()] == ["DYNAMIC#1"]


def test_systems_far_from_a_fault_keep_their_measures(toy):
    draft = solo(*tune(20, break_every=4), *[bar()] * 6, bar(breaks="line"), *[bar()] * 5)
    outcome = repaired(toy, draft)
    assert (faults(toy, draft), faults(toy, outcome.draft)) == (["stray_system"], [])
    assert toy.systems(outcome.draft)[:3] == toy.systems(draft)[:3]
    assert outcome.cast_off


def test_a_crowded_system_stays_if_its_cure_would_take_another_page(toy):
    draft = CASES[page_checks.crowded_system].faulty.styled(pageHeight=2.5)
    outcome = repaired(toy, draft)
    assert outcome.draft.key == draft.key
    assert [found.kind for found, _ in outcome.result.remaining] == ["crowded_system"]
