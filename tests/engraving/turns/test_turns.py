from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castoff.engraving.music import repeats, silence
from castoff.engraving.score import voices, xml
from castoff.engraving.score.edits import SetBreak
from castoff.engraving.turns import planning, rating
from tests.engraving.parts.music import (
    END_REPEAT,
    FINAL_BARLINE,
    START_REPEAT,
    busy,
    jump,
    line,
    marker,
    paged,
    tacet,
    tempo,
    volta,
)
from tests.support.marks import text
from tests.support.scores import as_draft, bar, frame, note, rest, score

QUARTER, BEAT_REST = note(), rest("quarter")
SLOW = tempo(60)  # A quarter note lasts a second.


def found(*staves, pages, min_seconds=2, **options):
    draft = as_draft(score(*staves, **options))
    return rating.find_turns(draft, paged(*pages), min_seconds)


def turn_between(before, after, *more_staves):
    (turn,) = found([bar(SLOW + before), bar(after), bar()], *more_staves, pages=(1, 3))
    return turn


def ways(measures):
    """Every way that does not simply lead on to the next measure."""
    draft = as_draft(score(measures))
    passages = silence.passages(draft.music, draft.movements)
    return {(p.source, p.target) for p in passages if p.target != p.source + 1}


@pytest.mark.parametrize(
    ("before", "after", "seconds", "rating"),
    [
        (QUARTER * 4, QUARTER * 4, 0, "bad"),
        (QUARTER * 3 + note(67, "eighth") + rest("eighth"), QUARTER * 4, 0.5, "bad"),
        (QUARTER * 3 + BEAT_REST, QUARTER * 4, 1, "tight"),
        (QUARTER * 3 + BEAT_REST, BEAT_REST + QUARTER * 3, 2, "good"),
        (note(67, "half", "<dots>1</dots>") + BEAT_REST, rest(), 5, "good"),
        (rest("half") + note(67, "half"), QUARTER + BEAT_REST * 3, 0, "bad"),
    ],
)
def test_seconds_are_the_silence_on_both_sides_of_the_break(before, after, seconds, rating):
    turn = turn_between(before, after)
    assert (turn.page, turn.measure, turn.seconds, turn.rating) == (1, 1, seconds, rating)


def test_the_ratings_follow_min_seconds():
    music = [bar(SLOW + QUARTER + BEAT_REST * 3), bar()]
    ratings = [found(music, pages=(1, 2), min_seconds=least)[0].rating for least in (3, 6, 6.1)]
    assert ratings == ["good", "tight", "bad"]


def test_every_staff_and_voice_must_be_silent():
    left_hand = [bar(QUARTER * 3 + BEAT_REST), bar(), bar()]
    assert turn_between(QUARTER + BEAT_REST * 3, rest(), left_hand).seconds == 1
    second_voice = f"</voice><voice><location><fractions>3/4</fractions></location>{QUARTER}"
    assert turn_between(QUARTER + BEAT_REST * 3 + second_voice, QUARTER * 4).seconds == 0


def test_a_tied_note_is_not_silence():
    start, end = line("Tie", "")
    held = [note(67, "whole").replace("<Note>", f"<Note>{tie}") for tie in (start, end)]
    assert turn_between(*held).seconds == 0


def test_cues_are_silence_but_a_small_ornament_is_played():
    small = note(72, inside="<small>1</small>")
    muted = small.replace("<Note>", "<Note><play>0</play>")
    assert turn_between(QUARTER * 4, text("Vln. I") + small * 4).seconds == 4
    assert turn_between(QUARTER * 4, f"{rest()}</voice><voice>{small * 4}").seconds == 4
    assert turn_between(QUARTER * 4, small * 4).seconds == 0
    assert turn_between(QUARTER * 4, muted * 3 + QUARTER).seconds == 3
    assert turn_between(QUARTER * 4, small * 3 + QUARTER).seconds == 0


def test_a_measure_repeat_is_played():
    sign = "<MeasureRepeat><subtype>1</subtype><duration>4/4</duration></MeasureRepeat>"
    assert turn_between(QUARTER * 4, sign).seconds == 0


def test_tuplets_and_grace_notes_take_their_true_time():
    triplet = "<Tuplet><normalNotes>2</normalNotes><actualNotes>3</actualNotes></Tuplet>"
    grace = note(69, "eighth", "<acciaccatura/>")
    music = triplet + grace + QUARTER * 3 + "<endTuplet/>" + rest("half")
    assert turn_between(music, QUARTER * 4).seconds == 2


def test_a_tempo_change_inside_the_rest_counts_from_where_it_stands():
    assert turn_between(QUARTER + BEAT_REST + tempo(240) + rest("half"), rest()).seconds == 2.5


def test_a_missing_tempo_is_assumed_and_said():
    music = [bar(note(67, "half") + rest("half")), bar()]
    assert found(music, pages=(1, 2))[0].seconds == 1
    assert "120" in rating.assumption(as_draft(score(music)))
    assert "1-2" in rating.assumption(as_draft(score([*music, bar(SLOW + QUARTER * 4)])))
    assert rating.assumption(as_draft(score([bar(SLOW + QUARTER * 4)]))) is None


def test_turns_follow_the_pages_with_odd_numbers():
    def turned(*pages, **options):
        return [(turn.page, turn.measure) for turn in found(busy(5), pages=pages, **options)]

    assert turned(1, 2, 3, 4, 5) == [(1, 1), (3, 3)]
    assert turned(None, 1, 2, 3, 4, 5) == [(3, 2), (5, 4)]
    assert turned(1, 2, 3, 4, 5, extra="<page-offset>1</page-offset>") == [(2, 2), (4, 4)]
    assert turned(5, None) == []


@pytest.mark.parametrize(
    "ending",
    [
        [bar(breaks="section")],
        [bar(QUARTER * 4 + FINAL_BARLINE)],
        [bar(), frame(breaks="section")],
    ],
)
def test_the_end_of_a_movement_is_good(ending):
    (turn,) = found([*ending, bar()], pages=(1, 2))
    assert (turn.seconds, turn.rating, turn.ends_movement) == (0, "good", True)


def test_a_section_break_that_is_an_edit_counts():
    draft = as_draft(score(busy(2))).edited([SetBreak(1, frozenset({"section"}))])
    assert rating.find_turns(draft, paged(1, 2))[0].rating == "good"


def test_a_fine_is_no_end_the_first_time():
    fine = bar(QUARTER * 4 + FINAL_BARLINE, properties=marker("fine"))
    music = [fine, bar(properties=jump("start", "fine")), bar()]
    assert [(t.measure, t.target, t.rating) for t in found(music, pages=(1, 3))] == [
        (1, 2, "bad"),
        (2, 1, "bad"),
    ]
    assert [t.rating for t in found(music, pages=(None, 1, 2, 3))] == ["good"]


def test_a_repeat_back_across_a_turn_is_a_turn_with_its_own_silence():
    music = [bar(SLOW + BEAT_REST + QUARTER * 3), *tacet(1), bar(properties=END_REPEAT)]
    forward, back = found(music, pages=(2, 3))
    assert (forward.page, forward.seconds, forward.backward) == (1, 4, False)
    assert (back.page, back.measure, back.target, back.seconds, back.backward) == (2, 3, 1, 1, True)
    assert found(music, pages=(None, 2, 3)) == []


def test_a_rest_in_a_first_ending_does_not_help_the_way_to_the_second():
    (one, one_ends), (two, two_ends) = volta(1), volta(2)
    first = bar(one + rest(), properties=END_REPEAT)
    music = [bar(), first, bar(one_ends + two + QUARTER * 4), bar(two_ends + QUARTER * 4)]
    (turn,) = found(music, pages=(2, 4))
    assert (turn.measure, turn.target, turn.rating) == (1, 3, "bad")


def test_the_order_of_playing():
    start, end = bar(properties=START_REPEAT), bar(properties=END_REPEAT)
    assert ways([bar(), start, end, bar(), end]) == {(3, 2), (5, 4)}
    segno, to_coda, coda = (bar(properties=marker(name)) for name in ("segno", "coda", "codab"))
    dal_segno = bar(properties=jump("segno", "coda", "codab"))
    assert ways([bar(), segno, to_coda, dal_segno, coda]) == {(4, 2), (3, 5)}
    short_bracket, second = (bar(volta(lap)[0] + QUARTER * 4) for lap in (1, 2))
    assert ways([bar(), short_bracket, end, second]) == {(3, 1), (1, 4)}


def test_a_turn_costs_less_the_longer_its_rest_and_more_inside_a_repeat():
    tails = [QUARTER * 4, QUARTER * 3 + BEAT_REST, QUARTER + BEAT_REST * 3]
    plain = [bar(SLOW + tails[0]), bar(tails[1]), bar(tails[2])]
    costs = planning.turn_costs(as_draft(score([*plain, bar()])), 2)
    assert 1 >= costs[1] > 3 * costs[2] > 3 * costs[3] >= 0
    repeated = planning.turn_costs(as_draft(score([*plain, bar(properties=END_REPEAT)])), 2)
    assert repeated[3] > costs[1]


LABELS = st.sampled_from(["start", "end", "segno", "coda", "codab", "fine", ""])
SIGNS = st.one_of(
    st.sampled_from([START_REPEAT, END_REPEAT, "<endRepeat>9999</endRepeat>", "<endRepeat/>"]),
    LABELS.map(marker),
    st.builds(jump, LABELS, LABELS, LABELS),
)
JUNK = st.sampled_from(["0", "-1", "3", "1/0", "-3/8", "7/4", "x", "", "1e99"])
MUSIC = st.one_of(
    st.sampled_from([QUARTER, BEAT_REST, rest(), "<endTuplet/>", FINAL_BARLINE]),
    st.builds(
        lambda laps, length: volta(laps, length)[0],
        st.sampled_from(["1", "2", "1, 3"]),
        JUNK.map(len),
    ),
    JUNK.map("<Tempo><tempo>{}</tempo></Tempo>".format),
    JUNK.map("<location><fractions>{}</fractions></location>".format),
    JUNK.map("<Tuplet><normalNotes>2</normalNotes><actualNotes>{}</actualNotes></Tuplet>".format),
    JUNK.map("<TimeSig><sigN>{0}</sigN><sigD>4</sigD><stretchN>{0}</stretchN></TimeSig>".format),
    st.builds(
        note, st.just(60), st.sampled_from(["half", "?"]), JUNK.map("<dots>{}</dots>".format)
    ),
)
BARS = st.builds(
    lambda music, signs: bar("".join(music), properties="".join(signs)),
    st.lists(MUSIC, max_size=4),
    st.lists(SIGNS, max_size=2),
)


@given(st.lists(BARS, min_size=2, max_size=10), st.data())
def test_any_music_has_a_turn_forward_over_each_break(measures, data):
    last = data.draw(st.integers(1, len(measures) - 1))
    rated = found(measures, pages=(last, len(measures)))
    assert {turn.page for turn in rated if not turn.backward} == {1}
    assert all(turn.seconds >= 0 for turn in rated)
    assert set(planning.turn_costs(as_draft(score(measures)), 2)) == set(range(1, len(measures)))


@given(st.lists(st.sampled_from(["whole", "half", "quarter", "16th"]), max_size=8))
def test_events_follow_one_another(lengths):
    voice = xml.parse(f"<voice>{''.join(note(60, length) for length in lengths)}</voice>".encode())
    value = {"whole": 1, "half": Fraction(1, 2), "quarter": Fraction(1, 4), "16th": Fraction(1, 16)}
    starts = [sum(value[length] for length in lengths[:at]) for at in range(len(lengths))]
    assert [event.at for event in voices.events(voice)] == starts


def test_a_jump_waits_for_its_repeat_and_then_skips_it():
    bars = [
        repeats.Bar(),
        repeats.Bar(laps=2, jump=repeats.Jump("start", "end", "", repeats=False)),
    ]
    assert list(repeats.playing_orders(bars, 0, 1)) == [[0, 1, 0, 1, 0, 1]]


@pytest.mark.parametrize(
    ("link", "finale", "expected"), [(1, 40, {41}), (8, 40, set()), (1, 8, set())]
)
def test_a_movement_of_a_bar_or_two_runs_on_into_a_long_one(link, finale, expected):
    music = as_draft(score(busy(40 + link + finale))).music
    movements = [(1, 40), (41, 40 + link), (41 + link, 40 + link + finale)]
    assert silence.running_on(music, movements) == expected
