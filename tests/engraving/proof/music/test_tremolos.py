"""Tremolo strokes that are missing or stray, beside the plain notes that are meant."""

import pytest

from tests.engraving.proof.music.test_kinds import found, strings

SHAKEN = "c5:2/r8 d5/r8 | e5/r8 f5/r8 | g5/r8 a5/r8"
DROPPED = SHAKEN.replace("f5/r8", "f5")
ENDED = "c5:2/r16 d5/r16 | e5:4 r r:2"


@pytest.mark.parametrize(
    ("staves", "severity", "words"),
    [
        (strings(DROPPED, SHAKEN), "warning", "bar 2: the note on beat 3 has no tremolo strokes"),
        (strings(DROPPED.replace("g5/r8", "g5"), SHAKEN), "warning", "bars 2-3: 2 notes from"),
        ({"Viola": "a3:16 d4 d4 d4 d4:4 d4:2/r16"}, "warning", "the note on beat 2"),
        (strings(SHAKEN.replace("e5/r8", "e5"), SHAKEN, "c4:1 | c4:2 c4 | c4:1"), "note", "beat 1"),
        (strings("c5:2/r8 c5 | d5( e5)", "c5:2/r8 c5/r8 | d5:1"), "note", "after notes that are"),
    ],
)
def test_a_dropped_tremolo_is_found(staves, severity, words):
    (remark,) = found(staves, "odd_note")
    assert (remark.severity, remark.instrument.position, remark.fix) == (severity, 1, None)
    assert words in remark.message


@pytest.mark.parametrize(
    "staves",
    [
        pytest.param(strings(DROPPED), id="everyone holds it"),
        pytest.param(strings(SHAKEN.replace("e5/r8 f5/r8", "e5( f5)"), SHAKEN), id="slurred"),
        pytest.param(strings("c5:2/r8 c5 | R | R", SHAKEN), id="a last note"),
        pytest.param(strings(SHAKEN.replace("/r8", ""), SHAKEN), id="a plain line"),
        pytest.param({"Violin": DROPPED, "Flute": SHAKEN}, id="another family"),
        pytest.param({"Timpani": "d3:2/r32 d3 | d3:1/r32"}, id="a roll"),
        pytest.param({"Viola": "c4:4/r8 c4:8 c4 c4:2/r8"}, id="written out"),
        pytest.param({"Viola": "c4:1/r16 | c4 | c4/r16"}, id="an arrival"),
    ],
)
def test_a_plain_note_may_be_meant(staves):
    assert found(staves, "odd_note") == []


def test_strokes_on_a_last_note_are_a_stray_where_the_others_stop():
    shaken = ENDED.replace("e5:4", "e5:4/r16")
    (remark,) = found(strings(shaken, ENDED), "stray_mark")
    assert (remark.severity, remark.measure, remark.instrument.position) == ("warning", 2, 1)
    assert found(strings(shaken, shaken, ENDED), "stray_mark") == []
    assert found(strings(shaken, ENDED.replace("/r16", "")), "stray_mark") == []
