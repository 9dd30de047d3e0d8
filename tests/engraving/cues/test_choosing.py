from itertools import pairwise

import pytest

from castoff.engraving.cues.planning import Asked
from castoff.engraving.errors import InvalidArgument, NotFound
from tests.engraving.cues.band import MELODY, band, cued, late, repeated
from tests.engraving.parts.music import rehearsal, tacet, tempo
from tests.support.marks import text
from tests.support.scores import bar, lyric, note, rest

HELD_HIGH = [bar(note(88, "whole"))]
FIGURE = [bar((note(84, "16th") + note(86, "16th")) * 8)]


def spans(whole, **orders):
    return [(each.cue.first, each.cue.last) for each in cued(whole, **orders)[0].result]


@pytest.mark.parametrize("above", [HELD_HIGH, FIGURE])
def test_the_tune_is_cued_and_not_a_held_note_or_a_figure_above_it(above):
    whole = band(late(12), above * 13, repeated(MELODY, 13), names=["Tuba", "Flute", "Oboe"])
    ((part, cue, why, _),) = cued(whole)[0].result
    assert (part, cue.last, cue.source, cue.label) == (1, 12, 3, "Oboe")
    assert 2 <= cue.last - cue.first + 1 <= 4
    assert why.startswith("After 12 measures of rest. Oboe has the tune: it ")


def test_of_two_like_lines_the_solo_or_the_sung_one_is_cued():
    lower = [
        bar(note(60) + note(62, "eighth") * 2 + note(65, "half")),
        bar(note(64) + note(67) * 3),
    ]
    sung = [each.replace("<Note>", lyric("love") + "<Note>") for each in lower]
    solo = [each.replace("<voice>", "<voice>" + text("solo")) for each in MELODY]

    def source(*lines):
        return cued(band(late(12), *(repeated(x, 13) for x in lines)))[0].result[0].cue.source

    assert [source(MELODY, lower), source(MELODY, sung), source(MELODY, solo)] == [2, 3, 3]


def test_among_doublings_the_players_neighbour_is_taken():
    tune = repeated(MELODY, 13)
    whole = band(late(12), tune, tune, names=["Oboe", "Flute", "Violin"])
    ((_, cue, why, _),) = cued(whole)[0].result
    assert cue.label == "Flute"
    assert "Violin has the tune" in why
    assert "Flute doubles it" in why


def test_a_rest_is_long_by_its_measures_or_by_its_seconds():
    slow = [bar(tempo(40, "Largo") + rest()), *late(5)]
    assert spans(band(late(11), repeated(MELODY, 12))) == []
    assert spans(band(slow, repeated(MELODY, 7))) == [(5, 6)]


def test_a_very_long_rest_has_landmarks_unless_rehearsal_marks_give_them():
    starts = [1, *(first for first, _ in spans(band(late(70), repeated(MELODY, 71))))]
    assert len(starts) > 3
    assert all(b - a <= 24 for a, b in pairwise(starts))
    lettered = [*tacet(19), bar(rehearsal("A") + rest())] * 3 + late(10)
    assert len(spans(band(lettered, repeated(MELODY, 71)))) == 1


def test_one_note_is_no_landmark():
    sparse = [bar(note(length="whole")), *tacet(2)] * 23
    assert [last for _, last in spans(band(late(70), [*sparse, *repeated(MELODY, 2)]))] == [70]


def test_the_count_starts_afresh_with_a_movement():
    resting = [*tacet(9), bar(rest(), breaks="section"), *late(4)]
    assert spans(band(resting, repeated(MELODY, 15))) == []


def test_a_cue_reaches_back_over_a_general_pause_but_silence_is_not_cued():
    assert spans(band(late(12), [*repeated(MELODY, 10), *late(2)])) == [(9, 12)]
    proposal, warnings = cued(band(late(12), [*repeated(MELODY, 4), *late(8)]))
    assert proposal.result == []
    assert "nothing sounds just before measure 13" in str(warnings[0])


def test_an_entry_that_has_a_cue_gets_no_second_one():
    once = cued(band(late(12), repeated(MELODY, 13)))[0].score
    assert cued(once)[0].score == once
    authors = [*tacet(11), bar(note(inside="<small>1</small>") * 4), bar()]
    assert spans(band(authors, repeated(MELODY, 13))) == []


def test_a_cue_by_hand_replaces_one_that_it_overlaps_and_can_be_removed():
    plain = band(late(12), repeated(MELODY, 13), HELD_HIGH * 13)
    mine = cued(cued(plain)[0].score, add=[Asked(1, 12, 12, 3, "Picc.")])[0]
    assert [(c.first, c.source, c.label) for _, c, _, _ in mine.result] == [(12, 3, "Picc.")]
    assert cued(mine.score, remove=[Asked(1, 12)])[0].score == plain


@pytest.mark.parametrize(
    ("orders", "refusal", "message"),
    [
        ({"add": [Asked(1, 12, 13, 2)]}, InvalidArgument, "has notes in measure 13"),
        ({"add": [Asked(1, 2, 3, 1)]}, InvalidArgument, "Those that have are: 2 Player 2"),
        ({"add": [Asked(1, 2, 3, 9)]}, InvalidArgument, "no instrument 9"),
        ({"remove": [Asked(1, 2)]}, NotFound, "has no cue in measure 2"),
    ],
)
def test_a_cue_that_cannot_be_is_refused_with_the_cause(orders, refusal, message):
    with pytest.raises(refusal, match=message):
        cued(band(late(12), repeated(MELODY, 13)), **orders)


def test_a_rest_that_is_over_in_a_moment_needs_no_cue():
    def rests(pace):
        return spans(band([bar(tempo(pace) + rest()), *late(11)], repeated(MELODY, 13)))

    assert (len(rests(120)), rests(300)) == (1, [])


def test_landmarks_are_further_apart_in_quick_music():
    def cues(pace):
        return len(spans(band([bar(tempo(pace) + rest()), *late(99)], repeated(MELODY, 101))))

    assert cues(120) > cues(400) > 1
