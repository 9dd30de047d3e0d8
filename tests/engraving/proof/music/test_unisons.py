"""A unison that splits, beside the harmony that looks like it."""

import pytest

from tests.engraving.proof.music.test_kinds import SLIPPED, TUNE, found

A_TONE_OFF = TUNE.replace("g5 a5", "g5 b5")
CHORDS = "c3:1 | d3+f3 | g3 | c3"


def split(odd, usual=TUNE, **more):
    return {"Flute": usual, "Oboe": odd, "Violin": usual, "Viola": odd} | more


def named(remark):
    return [each.name.plain for each in (remark.instrument, *remark.others)]


@pytest.mark.parametrize(
    ("odd", "words"),
    [
        (SLIPPED, "A♭5 on beat 2, which Viola has too, breaks a unison with Flute, Violin and"),
        (A_TONE_OFF, "Should it be A5?"),
        (TUNE.replace("a5 g5", "b5 a5"), "B5 A5 from beat 2"),
    ],
)
def test_a_slip_on_two_staves_is_one_warning_for_the_smaller_side(odd, words):
    (remark,) = found(split(odd, Piccolo=TUNE), "odd_note")
    assert (remark.severity, remark.measure, named(remark)) == ("warning", 2, ["Oboe", "Viola"])
    assert words in remark.message


def test_even_sides_are_both_named():
    (remark,) = found(split(SLIPPED), "odd_note")
    assert sorted(named(remark)) == ["Flute", "Oboe", "Viola", "Violin"]
    assert "or is the slip on the other side?" in remark.message


def test_a_slip_that_was_copied_into_the_reprise_is_a_warning_there_too():
    remarks = found(split(f"{SLIPPED} | {SLIPPED}", f"{TUNE} | {TUNE}"), "odd_note")
    assert [(each.severity, each.measure) for each in remarks] == [("warning", 2), ("warning", 6)]


def test_of_two_players_the_harmony_tells_who_has_lost_an_accidental():
    staves = {"Flute": TUNE, "Clarinet in Bb": SLIPPED, "Cello": "c3:1 | a3 | g3 | c3"}
    (remark,) = found(staves, "odd_note")
    assert (remark.severity, named(remark)) == ("warning", ["Clarinet in Bb"])
    assert "B♭5 on beat 2 breaks a unison with Flute. Should it be B5?" in remark.message


@pytest.mark.parametrize(
    "staves",
    [
        pytest.param(split(TUNE.replace("g5 a5", "g5 f5")), id="a third"),
        pytest.param(split(A_TONE_OFF, Piano=CHORDS), id="a seventh chord"),
        pytest.param(split("c5:4 d5 e5 f5 | g5 b5 d6:2 | R | R"), id="a parting for good"),
        pytest.param(split("c5:4 c5 c5 c5 | c5:1", "c5:4 c5 b4 c5 | c5:1"), id="a pedal"),
    ],
)
def test_harmony_is_no_split(staves):
    assert found(staves, "odd_note") == []
