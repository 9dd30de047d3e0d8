"""From a measure or a rehearsal mark to a DAW's bar."""

import pytest

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music import locating
from castoff.engraving.music.locating import Place
from tests.support.scores import as_draft, bar, note, pickup, score

PLAIN = bar()
OPENS = bar(properties="<startRepeat/>")


def locate(draft, *ends, **options):
    return locating.locate(draft.music, draft.movements, *ends, **options)


def closes(times=2, music=None):
    return bar(music, properties=f"<endRepeat>{times}</endRepeat>")


def lettered(text, beat=1):
    mark = f"<RehearsalMark><text>{text}</text></RehearsalMark>"
    return bar(note() * (beat - 1) + mark + note() * (5 - beat))


def ending(lap):
    """Make the music of a one-measure ending."""
    reach = "<next><location><measures>1</measures></location></next>"
    volta = f"<Volta><endings>{lap}</endings></Volta>"
    return f'<Spanner type="Volta">{volta}{reach}</Spanner>' + note() * 4


def sign(label):
    return bar(properties=f"<Marker><label>{label}</label></Marker>")


def jump(to, until="end", then="", breaks=""):
    where = f"<jumpTo>{to}</jumpTo><playUntil>{until}</playUntil><continueAt>{then}</continueAt>"
    return bar(properties=f"<Jump>{where}</Jump>", breaks=breaks)


def draft(*measures):
    return as_draft(score(list(measures)))


def bars(music, *ends, **options):
    """Give the first bar of a passage, and the bar after it."""
    found = locate(music, *ends, **options)
    return found.start.bar, found.end_bar


def refusal(music, *ends, **options):
    with pytest.raises(InvalidArgument) as caught:
        locate(music, *ends, **options)
    return str(caught.value)


def test_a_loop_runs_up_to_a_mark_but_through_a_measure():
    music = draft(PLAIN, lettered("C"), PLAIN, lettered("D"), PLAIN)
    assert bars(music, "C") == (2, None)
    assert bars(music, "C", "D") == (2, 4)
    assert bars(music, "C", 4) == (2, 5)
    assert bars(music, 5, 5, first_bar=11) == (15, 16)


def test_a_pickup_takes_a_bar_and_the_printed_number_is_given():
    music = draft(pickup(), PLAIN, lettered("A"))
    found = locate(music, "A")
    assert found.start == Place(measure=3, no=2, mark="A", bar=3)
    assert "pickup fills bar 1" in found.assumption
    assert bars(music, "A", first_bar=0) == (2, None)


def test_a_split_measure_counts_as_two_bars_and_is_named_where_it_matters():
    music = draft(PLAIN, bar(note() * 3, length="3/4"), pickup(), PLAIN)
    assert locate(music, 4).start == Place(4, 3, None, 4)
    assert "bars too: 2, 3." in locate(music, 4).assumption
    assert "irregular" not in locate(music, 1).assumption


def test_a_mark_is_found_as_it_is_spoken_and_on_any_staff():
    music = as_draft(
        score([PLAIN, lettered("<b>[A]</b>"), PLAIN], [PLAIN, PLAIN, lettered("Chorus", beat=4)])
    )
    assert locate(music, "a").start.mark == "[A]"
    assert bars(music, "chorus") == (3, None)
    assert "inside its measure" in locate(music, "Chorus").assumption
    assert bars(draft(lettered("A"), lettered("a")), "a") == (2, None)


def test_a_mark_that_comes_twice_may_end_a_passage_but_not_start_one():
    music = draft(lettered("A"), lettered("B"), PLAIN, lettered("A"), lettered("B"))
    assert "measures 1, 4" in refusal(music, "A")
    assert bars(music, 4, "B") == (4, 5)


@pytest.mark.parametrize(
    ("ends", "options", "advice"),
    [
        (["Z"], {}, "The score has A, B"),
        ([0], {}, "1 to 3"),
        ([1, 4], {}, "1 to 3"),
        ([3, 2], {}, "later end"),
        (["B", "A"], {}, "later end"),
        (["A", "A"], {}, "later end"),
        ([1], {"lap": 2}, "played 1 time"),
        ([1], {"lap": 2, "repeats": "written"}, "only pass 1"),
    ],
)
def test_a_place_that_is_not_there_is_refused(ends, options, advice):
    assert advice in refusal(draft(PLAIN, lettered("A"), lettered("B")), *ends, **options)


def test_a_score_without_marks_says_to_send_a_measure():
    assert "Send a measure" in refusal(draft(PLAIN), "A")


def test_repeats_is_asked_for_only_where_it_changes_the_answer():
    music = draft(PLAIN, OPENS, closes(), lettered("B"))
    assert bars(music, 2, 3) == (2, 4)
    assert "at measure 3 comes first" in refusal(music, "B")
    assert "Send repeats" in refusal(music, 2, "B")
    assert bars(music, 2, "B", repeats="written") == (2, 4)
    assert bars(music, 2, "B", repeats="played") == (2, 6)


def test_endings_and_passes():
    # Played as 1 2 3, 1 2 4, 5.
    music = draft(OPENS, PLAIN, closes(music=ending(1)), bar(ending(2)), PLAIN)
    assert [bars(music, m, repeats="played")[0] for m in range(1, 6)] == [1, 2, 3, 6, 7]
    assert bars(music, 2, 4, repeats="played", lap=2) == (5, 7)
    assert "pass 2 of 2" in locate(music, 2, lap=2).assumption
    assert "not played after pass 2" in refusal(music, 2, 3, lap=2)
    assert "no pass 3" in refusal(music, 2, lap=3)


def test_a_long_vamp_is_counted_in_full_and_an_absurd_one_is_refused():
    assert bars(draft(closes(16), PLAIN), 2, repeats="played") == (17, None)
    assert "cannot be followed" in refusal(draft(closes(10**9), PLAIN), 2, repeats="played")


@pytest.mark.parametrize("breaks", ["", "section"])
def test_a_dal_segno_leads_to_its_coda_even_one_that_is_set_apart(breaks):
    # Played as 1 2 3 4, 2 3, 5.
    back = jump("segno", "coda", "codab", breaks)
    music = draft(PLAIN, sign("segno"), sign("coda"), back, sign("codab"))
    assert "Send repeats" in refusal(music, 5)
    assert bars(music, 5, repeats="played") == (7, None)
    assert bars(music, 2, 5, lap=2) == (5, 8)


def test_a_da_capo_returns_to_its_own_movement():
    # Played as 1, 2 3, 2, 4.
    music = draft(bar(breaks="section"), sign("fine"), jump("start", "fine", "", "section"), PLAIN)
    assert bars(music, 2, lap=2) == (4, None)
    assert bars(music, 4, repeats="played") == (5, None)


@pytest.mark.parametrize(
    "obstacle",
    [
        jump("segno"),
        jump("start", "fine"),
        jump("start", "end", "codab"),
        bar("<StaffText><text>Menuetto D.C. al Fine</text></StaffText>" + note() * 4),
    ],
    ids=["no segno", "no fine", "no coda", "only words"],
)
def test_a_jump_that_cannot_be_followed_bars_only_what_lies_beyond_it(obstacle):
    music = draft(PLAIN, obstacle, PLAIN)
    assert bars(music, 1, 2) == bars(music, 1, 2, repeats="played") == (1, 3)
    assert "Send repeats" in refusal(music, 3)
    assert "cannot be followed" in refusal(music, 3, repeats="played")
    assert "cannot be followed" in refusal(music, 1, lap=2)
    assert bars(music, 3, repeats="written") == (3, None)
