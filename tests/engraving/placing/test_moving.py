import pytest

from castoff.engraving.placing import naming, offsets
from castoff.engraving.placing.moving import move
from tests.support.marks import dynamic, line, marked, text
from tests.support.scores import as_draft, bar, frame, note, score

START, END = line()
FORTE = as_draft(score([marked(dynamic("f")), bar()]))
# Automatic placement has pushed this dynamic well below where its offset puts it.
PUSHED = as_draft(score([bar(dynamic("f") + note(50) * 4), bar()]))
SWELL = as_draft(score([marked(dynamic("p"), START), marked(END)]))


def moved(toy, draft, name, dx, dy, *, absolute=False, autoplace=None):
    marks = toy.run(naming.by_name(draft, name))
    return toy.run(move(draft, marks, dx, dy, absolute=absolute, autoplace=autoplace))


def travel(toy, before, after, name):
    found = offsets.travel(toy.marks(before)[name], toy.marks(after)[name])
    return pytest.approx(found, abs=offsets.TOLERANCE)


def is_autoplaced(toy, draft, name):
    return offsets.is_autoplaced(draft, toy.marks(draft)[name])


@pytest.mark.parametrize(
    ("draft", "name"),
    [
        (FORTE, "DYNAMIC#0"),
        (PUSHED, "DYNAMIC#0"),
        (as_draft(score([marked(dynamic(at=(1, 4)))])), "DYNAMIC#0"),
        (as_draft(score([marked(START), marked(END)])), "HAIRPIN#0.0"),
        (as_draft(score([frame(), bar()])), "TEXT#0"),
    ],
    ids=["as the style has it", "pushed", "placed by hand", "a line", "a title, in mm"],
)
def test_a_mark_goes_exactly_as_far_as_it_is_sent(toy, draft, name):
    assert travel(toy, draft, moved(toy, draft, name, 1.5, 2).draft, name) == (1.5, 2)


def test_a_move_into_free_space_keeps_automatic_placement(toy):
    outcome = moved(toy, PUSHED, "DYNAMIC#0", 0, 1)
    (edit,) = outcome.draft.offsets
    assert (edit.autoplace, edit.min_distance, outcome.warnings) == (None, None, [])


def test_moves_add_up(toy):
    twice = moved(toy, moved(toy, FORTE, "DYNAMIC#0", 1, 1).draft, "DYNAMIC#0", 1, 0.5).draft
    assert travel(toy, FORTE, twice, "DYNAMIC#0") == (2, 1.5)


def test_a_move_of_nothing_makes_no_edit(toy):
    assert moved(toy, FORTE, "DYNAMIC#0", 0, 0).draft is FORTE


def test_a_mark_that_would_be_pushed_back_is_pinned_and_its_collision_named(toy):
    outcome = moved(toy, PUSHED, "DYNAMIC#0", 0, -1.5)
    assert travel(toy, PUSHED, outcome.draft, "DYNAMIC#0") == (0, -1.5)
    assert is_autoplaced(toy, outcome.draft, "DYNAMIC#0")
    assert "minimum distance was lifted" in str(outcome.warnings[0])
    assert str(outcome.warnings[1]) == "DYNAMIC#0 now collides with NOTE."


def test_with_autoplace_asked_for_the_push_back_is_reported(toy):
    outcome = moved(toy, PUSHED, "DYNAMIC#0", 0, -1.5, autoplace=True)
    assert travel(toy, PUSHED, outcome.draft, "DYNAMIC#0") == (0, 0)
    assert "pushed DYNAMIC#0 back: it is +0.00 sp across and +1.50 sp down" in str(
        outcome.warnings[0]
    )


def test_automatic_placement_can_be_switched_off_without_the_mark_jumping(toy):
    after = moved(toy, PUSHED, "DYNAMIC#0", 0, 0, autoplace=False).draft
    assert travel(toy, PUSHED, after, "DYNAMIC#0") == (0, 0)
    assert not is_autoplaced(toy, after, "DYNAMIC#0")


def test_a_hairpin_is_freed_from_the_dynamic_that_holds_it_level(toy):
    low = moved(toy, SWELL, "DYNAMIC#0", 0, 3).draft
    outcome = moved(toy, low, "HAIRPIN#0", 0, -2)
    assert travel(toy, low, outcome.draft, "HAIRPIN#0.0") == (0, -2)
    assert travel(toy, low, outcome.draft, "DYNAMIC#0") == (0, 0)
    assert "it is now off for this element" in str(outcome.warnings[0])


def test_all_the_segments_of_a_line_move_together_unless_one_is_named(toy):
    start, end = line(measures=2)
    draft = as_draft(score([marked(start, breaks="line"), bar(), marked(end)]))
    for name, first in (("HAIRPIN#0", 2), ("HAIRPIN#0.1", 0)):
        after = moved(toy, draft, name, 0, 2).draft
        assert travel(toy, draft, after, "HAIRPIN#0.0") == (0, first)
        assert travel(toy, draft, after, "HAIRPIN#0.1") == (0, 2)


def test_an_absolute_offset_replaces_the_stored_one_and_can_restore_it(toy):
    draft = as_draft(score([marked(text(at=(1, -3)))]))
    after = moved(toy, draft, "STAFF_TEXT#0", None, -5, absolute=True).draft
    assert travel(toy, draft, after, "STAFF_TEXT#0") == (0, -2)
    assert moved(toy, after, "STAFF_TEXT#0", 1, -3, absolute=True).draft.key == draft.key


def test_an_absolute_offset_that_is_overruled_is_reported(toy):
    (warning,) = moved(toy, PUSHED, "DYNAMIC#0", 0, 2.5, absolute=True).warnings
    assert "Send autoplace false to place it exactly" in str(warning)
