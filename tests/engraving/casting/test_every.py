from castoff.engraving.casting.breaks import BreakAt
from castoff.engraving.casting.every import systems_every
from tests.engraving.parts.music import busy, tacet
from tests.support.scores import as_draft, bar, measure_repeat, pickup, score

RESTS = {"createMultiMeasureRests": 1}


def every(toy, draft, count, span=None, *, lock=True, per_page=None, count_pickup=False):
    span = span or (1, draft.measure_count)
    options = {"lock": lock, "systems_per_page": per_page, "count_pickup": count_pickup}
    return toy.run(systems_every(draft, count, span, **options))


def test_old_line_breaks_give_way_to_four_measures_a_line(toy):
    outcome = every(toy, as_draft(score([bar(), bar(breaks="line"), *[bar()] * 8])), 4)
    assert toy.systems(outcome.draft) == [(1, 4), (5, 8), (9, 10)]
    assert outcome.warnings == []


def test_a_pickup_counts_only_on_request(toy):
    draft = as_draft(score([pickup(), *[bar()] * 8]))
    assert toy.systems(every(toy, draft, 4).draft) == [(1, 5), (6, 9)]
    assert toy.systems(every(toy, draft, 4, count_pickup=True).draft)[0] == (1, 4)


def test_the_count_starts_again_after_a_section_break_which_is_kept(toy):
    outcome = every(toy, as_draft(score([bar(), bar(breaks="section"), *[bar()] * 6])), 4)
    assert toy.systems(outcome.draft) == [(1, 2), (3, 6), (7, 8)]
    assert outcome.result == [BreakAt(2, "section")]


def test_a_multimeasure_rest_counts_once(toy):
    draft = as_draft(score([bar(), *tacet(8), *[bar()] * 4], style=RESTS))
    assert toy.systems(every(toy, draft, 3).draft) == [(1, 10), (11, 13)]


def test_a_range_grows_to_hold_the_whole_of_a_rest(toy):
    draft = as_draft(score([bar(), *tacet(8), *[bar()] * 4], style=RESTS))
    outcome = every(toy, draft, 2, (5, 13), lock=False)
    assert toy.systems(outcome.draft) == [(1, 1), (2, 10), (11, 12), (13, 13)]
    assert "The range became 2-13" in str(outcome.warnings[0])


def test_a_measure_repeat_moves_to_the_next_line_whole(toy):
    draft = as_draft(score([*[bar()] * 3, *measure_repeat(2), *[bar()] * 2]))
    assert toy.systems(every(toy, draft, 4).draft) == [(1, 3), (4, 7)]


def test_a_lock_holds_too_much_and_says_that_it_is_crushed(toy):
    outcome = every(toy, as_draft(score(busy(8))), 8)
    assert toy.systems(outcome.draft) == [(1, 8)]
    assert "Locks crush these systems" in str(outcome.warnings[0])


def test_line_breaks_cannot_hold_too_much_and_it_says_so(old_toy):
    no_locks, split = every(old_toy, as_draft(score(busy(8))), 8).warnings
    assert "This engine has no system locks" in str(no_locks)
    assert "could not be held together: 1-8" in split.text


def test_a_file_from_before_locks_gets_line_breaks(toy):
    outcome = every(toy, as_draft(score([bar()] * 4, version="4.20")), 2)
    assert (outcome.draft.locks, outcome.draft.breaks(2)) == ({}, {"line"})
    assert "This score's file version has no system locks" in str(outcome.warnings[0])


def test_pages_get_their_count_of_systems_or_it_says_which_has_no_room(toy):
    draft = as_draft(score(*[[bar()] * 16] * 4))
    assert toy.page_ends(every(toy, draft, 2, per_page=3).draft) == [6, 12, 16]
    assert [*map(str, every(toy, draft, 2, per_page=6).warnings)] == [
        "Page 1 has no room for 6 systems."
    ]
