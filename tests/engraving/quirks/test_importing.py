from castoff.engraving.quirks import importing
from castoff.engraving.score import archive, voices, xml
from tests.support.marks import text
from tests.support.musicxml import musicxml
from tests.support.scores import bar, note, score

PART = "Excerpts/Flute/Flute.mscx"


def test_the_mark_that_hides_a_staff_is_taken_out():
    hiding = musicxml().replace(b"</clef>", b'</clef><staff-details print-object="no"/>')
    shown, any_hidden = importing.with_staves_shown(hiding)
    assert any_hidden
    assert b"print-object" not in shown
    assert importing.with_staves_shown(musicxml()) == (musicxml(), False)


def test_a_text_past_the_end_of_its_measure_goes_back_to_the_time_of_the_scores():
    link = "<linked><location><fractions>-19/2</fractions></location></linked>"
    stray = "<location><fractions>9/1</fractions></location>" + text("Verse", inside=link)
    mscz = archive.zipped({PART: score([bar(note() * 4 + stray)])})
    root = xml.parse(archive.unzip(importing.with_texts_in_their_measures(mscz))[PART])
    assert str(list(voices.events(root.find(".//voice")))[-1].at) == "1/2"
    assert root.findtext(".//linked/location/fractions") == "0/1"


def test_sound_parts_are_left_as_they_are():
    mscz = archive.zipped({PART: score([bar()])})
    assert importing.with_texts_in_their_measures(mscz) is mscz
