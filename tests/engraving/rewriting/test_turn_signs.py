"""How "V.S." is written."""

from castoff.engraving.score import voices, xml
from castoff.engraving.score.part_edits import AddTurnSign
from castoff.engraving.turns.rating import turns_between
from tests.support.scores import as_draft, bar, note, rest, score

MUSIC = [bar(), bar(note() * 4, breaks="page"), bar(rest("half") + rest("half")), bar()]
SIGNED = as_draft(score(MUSIC)).edited([AddTurnSign(2, "V.S.")])


def test_it_is_staff_text_that_ends_at_the_last_note_and_no_marker():
    root, _ = SIGNED.alone()
    (sign,) = root.iter("StaffText")
    times = {event.element: event.at for event in voices.events(sign.getparent())}
    assert (str(times[sign]), sign.findtext("align")) == ("3/4", "right,baseline")
    assert root.find(".//Marker") is None


def test_it_is_known_again_in_a_saved_file_as_the_marker_of_the_first_release_is():
    marker = "<Marker><text>V.S.</text><label>turn</label></Marker>"
    old = score([MUSIC[0], bar(note() * 4, breaks="page", properties=marker), *MUSIC[2:]])
    files = (xml.serialise(SIGNED.trees()[0]), old, score(MUSIC))
    turns = [turns_between(as_draft(file), [1, 1, 2, 2], 1.5)[0] for file in files]
    assert [turn.signed for turn in turns] == [True, True, False]
