import pytest

from castoff.engraving.quirks.wedges import with_hairpins_at_their_notes
from castoff.engraving.score import xml
from tests.support.musicxml import directed, direction, musicxml


def steps(kind, offset, beside=""):
    """The steps around a hairpin's end that is written before a measure of two half notes."""
    content = directed(direction(f'<wedge type="{kind}"/>', f"<offset>{offset}</offset>"))
    third = b'</measure>\n<measure number="3">'
    content = content.replace(third, beside.encode() + third)
    root = xml.parse(with_hairpins_at_their_notes(content))
    assert root.find(".//offset") is None
    return [(step.tag, step.findtext("duration")) for step in root.iter("forward", "backup")]


@pytest.mark.parametrize(
    ("kind", "offset", "beat"),
    [
        ("crescendo", 1, 0),
        ("crescendo", 1.8, 2),
        ("crescendo", 3, 2),
        ("crescendo", -5, 0),
        ("stop", 0.2, 0),
        ("stop", 1, 2),
        ("stop", 99, 4),
    ],
)
def test_a_hairpin_covers_the_notes_that_its_offsets_reach(kind, offset, beat):
    there_and_back = [("forward", str(beat)), ("backup", str(beat))]
    assert steps(kind, offset) == (there_and_back if beat else [])


@pytest.mark.parametrize("other", ["<voice>2</voice>", "<staff>2</staff>"])
def test_a_hairpin_does_not_start_with_a_note_of_another_voice_or_staff(other):
    quarters = f"<note><rest/><duration>1</duration>{other}</note>" * 4
    beside = f"<backup><duration>4</duration></backup>{quarters}"
    assert steps("crescendo", 1, beside) == [("backup", "4")]


def test_a_file_without_such_hairpins_is_left_as_it_is():
    assert with_hairpins_at_their_notes(musicxml()) == musicxml()
