"""A repair keeps what a mark or a break means, and what the user asked for."""

import math
from dataclasses import replace

import pytest

from castoff.engraving.casting.every import systems_every
from castoff.engraving.cleaning.reset import reset
from castoff.engraving.drafts.changes import changes
from castoff.engraving.ink.figure import Figure
from castoff.engraving.ink.rules import allowance
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.proof.page import mark_checks, page_checks, reading_checks
from castoff.engraving.repair import by_room
from castoff.engraving.repair.constraints import KEEPS, breaches
from castoff.engraving.repair.cures import Terms
from castoff.engraving.score.edits import BackText, SetBreak, SetLock, SetOffset, SetStyle
from castoff.engraving.score.elements import KINDS, TYPES
from castoff.engraving.style.profiles import default_profile
from tests.engraving.parts.music import rehearsal
from tests.engraving.proof.faulty import CASES, duo, solo
from tests.engraving.repair.test_repair import ON_A_NOTE, faults, moves, repaired
from tests.support.forms import FINAL
from tests.support.marks import dynamic, line, marked, placed, text
from tests.support.scores import as_score, bar, frame, lyric, note, score, tune

LONG_TEMPO = text("Tempo primo, ma poco meno mosso", tag="Tempo")
SUNG = f"<Lyrics>{placed((0, 3))}<text>la</text></Lyrics>"
TWO_TITLES = frame().replace(
    "</VBox>", '<Text><style>composer</style><offset x="0" y="7"/><text>Anon</text></Text></VBox>'
)


def test_every_type_of_mark_has_one_row():
    assert sorted(name for keep in KEEPS for name in keep.types.split()) == sorted(TYPES)


@pytest.mark.parametrize(
    ("draft", "name", "offset", "harm"),
    [
        (solo(bar(), marked(text(at=(0, -2), tag="Tempo"))), "TEMPO_TEXT#0", (-2, -2), "its beat"),
        (solo(marked(dynamic(at=(0, 3)))), "DYNAMIC#0", (0, -6), "changed sides"),
        (solo(marked(dynamic(at=(0, 3)))), "DYNAMIC#0", (0, 12), "too far"),
        (duo(marked(dynamic(at=(0, 2)))), "DYNAMIC#0", (0, 4), "another staff"),
        (solo(bar(note(inside=SUNG) * 4)), "LYRICS#1", (0, 4), "its verse"),
        (solo(bar(), marked(text("dim.", at=(0, -2)))), "STAFF_TEXT#0", (-6, -2), "measure early"),
        (solo(TWO_TITLES, bar()), "TEXT#1", (0, -2), "changed places"),
    ],
)
def test_a_drawing_that_changes_a_marks_meaning_is_caught(toy, draft, name, offset, harm):
    before = toy.engine.sheet(draft, 1)
    after = toy.engine.sheet(draft.edited([SetOffset(name, *offset)]), 1)
    found = {m.id: why for m, why in breaches(draft, before, after, edited=[name])}
    assert harm in found[name]
    assert not list(breaches(draft, before, before, edited=[name]))


@pytest.mark.parametrize(("dx", "dy"), [(1.5, -1), (0, 7)])
def test_a_fingering_stays_on_its_side_of_its_note_and_its_staff(toy, dx, dy):
    draft = solo(marked(text("3", at=(0, -1))))
    sheet = toy.engine.sheet(draft, 1)
    own = sheet.marks["STAFF_TEXT#0"]
    finger = replace(own, element=replace(own.element, kind=KINDS["Fingering"]))
    moved = replace(finger, rect=finger.rect.moved(dx, dy))
    before, after = (replace(sheet, marks={own.id: each}) for each in (finger, moved))
    found = breaches(draft, before, after, edited=[own.id], automatic=[own.id])
    assert "would have changed sides" in [why for _, why in found]


def test_a_guitarists_finger_keeps_its_notes_height_and_may_lie_on_the_staff(toy):
    draft = solo(marked(text("3", at=(0, -1))))
    sheet = toy.engine.sheet(draft, 1)
    own = sheet.marks["STAFF_TEXT#0"]
    element = replace(own.element, kind=KINDS["Fingering"], style="guitar_fingering_lh")
    finger = replace(own, element=element)
    moved = replace(finger, rect=finger.rect.moved(0, -1))
    before, after = (replace(sheet, marks={own.id: each}) for each in (finger, moved))
    found = breaches(draft, before, after, edited=[own.id])
    assert [why for _, why in found] == ["would have been too far from its notes"]
    lines = Figure("STAFF_LINES", own.rect, [], None)
    assert allowance(Figure("FINGERING", own.rect, [], finger), lines) == math.inf


@pytest.mark.parametrize("y", [3, 3.9])
def test_f_and_p_are_not_moved_together_into_fp(toy, y):
    draft = solo(marked(dynamic("f", at=(0, 3)), dynamic("p", at=(0, 6))))
    before = toy.engine.sheet(draft, 1)
    after = toy.engine.sheet(draft.edited([SetOffset("DYNAMIC#1", 1.2, y)]), 1)
    found = breaches(draft, before, after, edited=["DYNAMIC#1"])
    assert "would have run into its neighbour" in [why for _, why in found]


def test_a_word_that_was_imported_as_a_dynamic_may_go_beside_its_letters(toy):
    draft = solo(marked(text("più", at=(0, 3), tag="Dynamic"), dynamic("p", at=(0, 6))))
    before = toy.engine.sheet(draft, 1)
    after = toy.engine.sheet(draft.edited([SetOffset("DYNAMIC#1", 1.2, 3)]), 1)
    found = breaches(draft, before, after, edited=["DYNAMIC#1"])
    assert "would have run into its neighbour" not in [why for _, why in found]


def test_a_chord_symbol_is_not_moved_against_the_next(toy):
    chord = f"<Harmony>{placed((0, -2))}<root>14</root><name>maj7</name></Harmony>"
    draft = solo(marked(chord), marked(chord))
    before = toy.engine.sheet(draft, 1)
    first, second = (before.marks[f"HARMONY#{n}"] for n in (0, 1))
    moved = replace(second, rect=second.rect.moved(first.rect.right - second.rect.left + 0.1, 0))
    after = replace(before, marks={**before.marks, second.id: moved})
    found = breaches(draft, before, after, edited=[second.id])
    assert [why for _, why in found] == ["would have run into its neighbour"]


def test_a_tempo_that_runs_off_the_paper_gets_another_line_and_stays_on_its_beat(toy):
    draft = solo(*[bar()] * 5, marked(LONG_TEMPO), *[bar()] * 6)
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after), after.offsets) == (["off_page"], [], [])


def test_a_tempo_that_is_cut_off_may_cost_the_next_system_its_lock(toy):
    draft = solo(*[bar()] * 5, marked(LONG_TEMPO), *[bar()] * 4)
    after = repaired(toy, draft.edited([SetLock(1, 6), SetLock(7, 10)])).draft
    assert (faults(toy, after), after.offsets) == ([], [])
    assert toy.engine.layout(after).system_of(6).last > 6


def test_a_tempo_in_the_last_measure_gets_a_wider_measure(toy):
    draft = solo(*[bar()] * 3, marked(text("Presto ma non troppo, con fuoco", tag="Tempo")))
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after), after.offsets) == (["off_page"], [], [])


def test_a_slur_gets_its_automatic_shape_back(toy):
    segment = f'<SlurSegment no="0">{placed((0, 1))}</SlurSegment>'
    start, end = line("Slur", inside=segment)
    draft = solo(bar(start + note(67) * 4), marked(end))
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after)) == (["collision"], [])
    assert [change.what for change in changes(draft, after)] == ["reset"]


def test_a_mark_that_was_dragged_to_another_measure_moves_only_when_it_is_named(toy):
    draft = solo(bar(), bar(), marked(text("rit.", at=(-14, -2), tag="Tempo")), bar())
    ((found, reason),) = repaired(toy, draft).result.remaining
    assert (found.kind, "may be meant" in reason) == ("ambiguous_mark", True)
    after = repaired(toy, draft, **found.fix.arguments).draft
    assert moves(toy, draft, after)["TEMPO_TEXT#0"][0] == pytest.approx(14, abs=0.2)


def test_a_short_section_on_its_own_line_is_no_fault(toy):
    def section(letter, count):
        return [marked(rehearsal(letter), breaks="line" * (count == 1)), *[bar()] * (count - 2)] + [
            bar(breaks="line")
        ] * (count > 1)

    assert faults(toy, solo(*section("A", 4), *section("B", 1), *section("C", 4))) == []


def test_the_page_break_before_a_movement_survives_a_recasting(toy):
    ending = bar(note() * 4 + FINAL, breaks="page")
    draft = duo(*[bar()] * 6, bar(breaks="line"), *[bar()] * 4, ending, *tune(10))
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after)) == (["stray_system"], [])
    assert toy.page_ends(after) == [12, 22]


def test_breaks_that_the_user_set_stay_and_the_fix_offered_is_another(toy):
    draft = solo(*tune(12)).edited([SetBreak(1, frozenset({"line"}))])
    outcome = repaired(toy, draft)
    ((found, reason),) = outcome.result.remaining
    assert (outcome.draft.key, found.fix.tool) == (draft.key, "layout_balance")
    assert "set through castoff" in reason


def test_a_lock_of_the_users_goes_only_if_it_is_the_cause_of_an_error(toy):
    sixteenths = bar(note(72, "16th") * 16)
    draft = solo(*[sixteenths] * 6, *[bar()] * 8)
    draft = draft.edited([SetLock(1, 6), SetLock(7, 10), SetLock(11, 14)])
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), faults(toy, after)) == (["crowded_system"], [])
    assert toy.systems(after)[-2:] == [(7, 10), (11, 14)]


def test_a_line_that_systems_every_calls_crushed_is_one_that_the_check_reports(toy):
    asked = {"lock": True, "systems_per_page": None, "count_pickup": False}
    outcome = toy.run(systems_every(solo(*[bar()] * 7), 7, (1, 7), **asked))
    assert "crush" in str(outcome.warnings[0])
    assert faults(toy, outcome.draft) == ["crowded_system"]


def test_a_mark_that_the_user_placed_is_not_lined_up_unasked(toy):
    sound = CASES[mark_checks.misaligned].sound
    draft = sound.edited([SetOffset("DYNAMIC#0", 0, 6), SetOffset("HAIRPIN#0", 0, 3.3, 0)])
    assert faults(toy, draft) == ["misaligned"]
    assert repaired(toy, draft).draft.key == draft.key


def test_a_fix_that_has_just_failed_is_not_offered_again(toy):
    draft = CASES[page_checks.crowded_system].faulty.styled(pageHeight=2.5)
    assert [found.fix for found, _ in repaired(toy, draft).result.remaining] == [None]


def test_a_page_with_one_line_of_text_is_reported_and_freed(toy):
    draft = solo(bar(), bar(breaks="page"), frame("Notes"))
    after = repaired(toy, draft).draft
    assert (faults(toy, draft), toy.page_count(after)) == (["blank_page"], 1)


def test_each_move_is_told_as_the_engine_drew_it(toy):
    draft = solo(bar(), ON_A_NOTE)
    outcome = repaired(toy, draft)
    (change,) = changes(draft, outcome.draft, outcome.result.travels)
    assert (change.element, change.measure, change.side) == ("DYNAMIC#0", 2, "below")
    assert (change.dx, change.dy) == moves(toy, draft, outcome.draft)["DYNAMIC#0"]


@pytest.mark.parametrize(("words", "after"), [("dolce", True), ("sempre", False)])
def test_words_that_lie_on_a_dynamic_are_set_beside_it(toy, words, after):
    both = dynamic("p", at=(0, 4)) + text(words, (0, 4), tag="Expression")
    draft = solo(bar(), bar(note() * 2 + both + note() * 2), bar())
    marks = toy.marks(repaired(toy, draft).draft)
    sign, beside = marks["DYNAMIC#0"].rect, marks["EXPRESSION#0"].rect
    assert (sign, beside.y) == (toy.marks(draft)["DYNAMIC#0"].rect, pytest.approx(sign.y, abs=0.2))
    assert 0 < (beside.left - sign.right if after else sign.left - beside.right) < 1


@pytest.mark.parametrize(("words", "follows"), [("sempre", True), ("più", False)])
def test_a_word_with_no_room_before_its_dynamic_follows_it_only_if_it_can_be_read_so(
    toy, words, follows
):
    both = dynamic("p", at=(0, 4)) + text(words, (0, 4), tag="Expression")
    earlier = text("dolce", (-6.5, 4), tag="Expression")
    draft = solo(bar(), bar(note() * 2 + earlier + both + note() * 2), bar())
    marks = toy.marks(repaired(toy, draft).draft)
    assert (marks["EXPRESSION#1"].rect.left > marks["DYNAMIC#0"].rect.right) == follows


def test_words_that_run_into_the_next_measures_dynamic_stay_in_their_own(toy):
    dying = text("morendo sempre", (0, 4), tag="Expression")
    draft = solo(bar(), bar(note() * 3 + dying + note()), marked(dynamic("p", at=(0, 4))), *tune(3))
    before, after = (toy.marks(each) for each in (draft, repaired(toy, draft).draft))
    assert before["EXPRESSION#0"].rect.meets(before["DYNAMIC#0"].rect)
    assert after["EXPRESSION#0"].rect.left < after["DYNAMIC#0"].rect.left


def test_close_systems_are_parted_on_their_own_page_alone(toy):
    draft = CASES[reading_checks.close_systems].faulty
    assert [change.what for change in changes(draft, repaired(toy, draft).draft)] == ["spacer"]


@pytest.mark.parametrize(("words", "kept"), [(["have", "been"], True), (["have"] * 4, False)])
def test_a_style_value_of_the_users_gives_way_only_to_an_error(toy, words, kept):
    sung = "".join(note(inside=lyric(word)) for word in words) + note() * (4 - len(words))
    draft = solo(bar(sung), bar(), style={"lastSystemFillLimit": 1}).styled(lyricsMinDistance=0.1)
    assert faults(toy, draft) == ["tight_words"]
    assert (repaired(toy, draft).draft.number("lyricsMinDistance") == 0.1) == kept


def _two_movements(lines):
    first = [bar(), bar(), bar(), bar(breaks="line")] * (lines - 1) + [bar()] * 3
    return duo(*first, bar(breaks="section"), frame("II. Adagio", height=4), *[bar()] * 4)


def test_a_heading_at_the_foot_of_a_page_goes_over_to_its_music(toy):
    drafts = map(_two_movements, range(3, 8))
    draft = next(each for each in drafts if toy.engine.layout(each).page_count == 2)
    assert faults(toy, draft) == ["title_block"]
    after = repaired(toy, draft).draft
    assert (toy.marks(draft)["TEXT#0"].page, toy.marks(after)["TEXT#0"].page) == (1, 2)
    assert (faults(toy, after), toy.engine.layout(after).page_count) == ([], 2)


def test_a_dynamic_that_stands_over_the_next_line_is_given_room_if_that_is_asked(toy):
    style = {"enableVerticalSpread": 0, "minSystemDistance": 6, "maxSystemDistance": 6}
    low = SetStyle("dynamicsPosBelow", {"x": "0", "y": "5"})
    lines = marked(dynamic(at=(0, 5))), bar(), bar(), bar(breaks="line"), *tune(4)
    draft = solo(*lines, style=style).edited([low])
    assert faults(toy, draft) == ["ambiguous_mark"]
    assert repaired(toy, draft).draft == draft
    named = repaired(toy, draft, ["ambiguous_mark"], elements=["DYNAMIC#0"]).draft
    assert faults(toy, named) == []


def test_a_parts_mark_that_is_much_nearer_the_next_line_gets_room_though_it_is_far_from_both(toy):
    lines = [marked(dynamic()), bar(), bar(), bar(), *tune(4)]
    part = (
        with_new_parts(as_score(score(lines, tune(8))))
        .parts[0]
        .edited([SetBreak(4, frozenset({"line"}))])
    )
    part = part.styled(enableVerticalSpread=0, minSystemDistance=15, maxSystemDistance=15)
    part = part.edited([SetStyle("dynamicsPosBelow", {"x": "0", "y": "11"})])
    assert "ambiguous_mark" in faults(toy, part)
    assert "ambiguous_mark" not in faults(toy, repaired(toy, part).draft)


def test_a_parts_words_that_stand_in_the_last_lines_row_of_dynamics_are_found(toy):
    lines = [
        marked(dynamic()),
        bar(),
        bar(),
        bar(),
        bar(note() + text("dolce") + note() * 3),
        *tune(3),
    ]
    part = with_new_parts(as_score(score(lines, tune(8)))).parts[0]
    part = part.styled(enableVerticalSpread=0, minSystemDistance=14, maxSystemDistance=14)
    far = {"dynamicsPosBelow": "7.5", "staffTextPosAbove": "-6.5"}
    part = part.edited(
        [
            SetBreak(4, frozenset({"line"})),
            *(SetStyle(k, {"x": "0", "y": y}) for k, y in far.items()),
        ]
    )
    sheet = toy.engine.sheet(part, 1)
    words, layout = sheet.marks["STAFF_TEXT#0"], toy.engine.layout(part)

    def found(dx, dy):
        moved = replace(words, rect=words.rect.moved(dx, dy))
        sheets = [replace(sheet, marks=sheet.marks | {moved.id: moved})]
        evidence = Evidence(part, default_profile(part), layout, sheets)
        return [f.wants > 0 for f in reading_checks.ambiguous_mark(evidence) if moved in f.marks]

    assert (found(6, -1.3), found(6, 0), found(30, -1.3)) == ([True], [], [])
    # With no dynamic beside them, words must be nearer to that line than to their own.
    assert found(30, -2) == [True]


def test_a_letter_that_hangs_between_two_lines_is_reported_and_a_reset_puts_it_above(toy):
    style = {"enableVerticalSpread": 0, "minSystemDistance": 6, "maxSystemDistance": 6}
    letter = text("A", tag="RehearsalMark", inside="<placement>below</placement>")
    draft = solo(marked(letter), bar(), bar(), bar(breaks="line"), *tune(4), style=style)
    ((found, _),) = repaired(toy, draft).result.remaining
    assert (found.kind, found.fix.tool) == ("ambiguous_mark", "layout_reset")
    after = toy.run(reset(draft, found.fix.arguments["what"], None, None)).draft
    assert faults(toy, after) == []
    assert not toy.marks(after)["REHEARSAL_MARK#0"].below


@pytest.mark.parametrize(("beside", "backed"), [("", 1), (dynamic("p", at=(0.2, 2.5)), 0)])
def test_the_white_behind_a_dynamic_in_a_hairpin_wipes_out_no_other_mark(toy, beside, backed):
    start, end = line(measures=2, at=(0, 2))
    draft = solo(marked(start), marked(dynamic("sf", at=(0, 2.5)) + beside), marked(end))
    sheets = [toy.engine.sheet(draft, 1)]
    evidence = Evidence(draft, default_profile(draft), toy.engine.layout(draft), sheets)
    inside = [*filter(by_room.is_inside_a_hairpin, mark_checks.collision(evidence))]
    assert inside
    drafts = toy.run(by_room.gaps_in_hairpins(evidence, inside, Terms(1)))
    assert sum(isinstance(e, BackText) for d in drafts for e in d.edits.values()) == backed
