import pytest

from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.valves import wrong_fingerings
from tests.support.notation import piece
from tests.support.scores import as_score

B_FLAT = "bb{0}:4 c{1} d{1} eb{1} f{1} g{1} a{1} bb{1}"
VALVES = "0 13 12 1 0 12 2 0"


def messages(name, scale, fingers, *, typed=False):
    notes, fingers = scale.split(), fingers.split()
    if typed:
        notes = [f'"{finger}" {note}' for finger, note in zip(fingers, notes, strict=True)]
    *before, last = piece({name: " ".join([*notes[:4], "|", *notes[4:]])}).decode().split("</Note>")
    marks = ("" if typed else f"<Fingering><text>{n}</text></Fingering>" for n in fingers)
    content = "".join(f"{xml}{mark}</Note>" for xml, mark in zip(before, marks, strict=True)) + last
    return [each.message for each in wrong_fingerings(Copy(as_score(content.encode()).full))]


@pytest.mark.parametrize(
    ("name", "scale", "fingers"),
    [
        ("Trumpet in Bb", B_FLAT.format(3, 4), VALVES),
        ("Trumpet in Bb", B_FLAT.format(3, 4), "0 1-3 3 1 13 3 2 0"),
        ("Euphonium", B_FLAT.format(2, 3), "0 4 12 1 0 12 2 0"),
        ("Tuba", "eb2:4 f2 g2 ab2 bb2 c3 d3 eb3", VALVES),
        ("Trombone", B_FLAT.format(2, 3), "1 6 4 3 1 4 2 1"),
        ("Violin", B_FLAT.format(3, 4), "2 3 0 1 2 3 0 1"),
    ],
)
def test_usual_and_alternative_fingerings_pass_on_any_tube(name, scale, fingers):
    assert messages(name, scale, fingers) == []


@pytest.mark.parametrize("typed", [False, True])
def test_a_fingering_that_gives_another_note_is_named_at_written_pitch(typed):
    (said,) = messages("Trumpet in Bb", B_FLAT.format(3, 4), "0 13 12 2 0 12 2 0", typed=typed)
    assert "bar 1: the fingering 2 does not give F4." in said


def test_wrong_positions_are_counted():
    (said,) = messages("Trombone", B_FLAT.format(2, 3), "1 6 5 3 1 4 3 1")
    assert "the position 5 does not give D3" in said
    assert said.endswith("There are 2 such, in bars 1, 2.")
