import pytest

from castoff.engraving.quirks.musicxml import for_import
from castoff.engraving.quirks.tempi import keep_spaces
from castoff.engraving.score import xml
from tests.support.musicxml import METRONOME, directed, direction

SOUND = '<sound tempo="{}"/>'.format
ALLEGRO = direction("<words>Allegro</words>", SOUND(120))
MARK = direction(METRONOME, SOUND(77))


def restated(*directions):
    """What each direction or sound prints, and its tempo."""
    measure = xml.parse(for_import(directed(*directions))).findall("part/measure")[1]
    return [
        ("".join(node.xpath("direction-type//text()")), node.xpath("string(.//@tempo)"))
        for node in measure.iterchildren("direction", "sound")
    ]


@pytest.mark.parametrize(
    "directions",
    [
        (ALLEGRO, MARK),
        (MARK, ALLEGRO),
        (ALLEGRO, direction(METRONOME, "<offset>3</offset>" + SOUND(77))),
    ],
)
def test_words_and_a_metronome_mark_become_one_direction_at_the_printed_tempo(directions):
    assert [each for each in restated(*directions) if any(each)] == [("Allegro quarter77", "77")]


def test_a_tempo_that_only_sounds_goes_to_the_mark():
    assert restated(SOUND(75), direction(METRONOME)) == [("", ""), ("quarter77", "75")]


def test_further_words_stay_as_plain_text():
    more = direction("<words>con brio</words>", SOUND(120))
    assert restated(ALLEGRO, more) == [("Allegro", "120"), ("con brio", "")]


def test_a_jump_that_sounds_with_the_metronome_mark_stays():
    jump = direction(METRONOME, '<sound tempo="77" segno="a"/>')
    assert b'segno="a"' in for_import(directed(ALLEGRO, jump))


@pytest.mark.parametrize(
    "directions",
    [
        (ALLEGRO,),
        (SOUND(60), SOUND(60)),
        (ALLEGRO, "<forward><duration>1</duration></forward>", MARK),
        (ALLEGRO, direction(METRONOME, '<offset sound="yes">2</offset>')),
        (MARK, direction(METRONOME, "<staff>2</staff>")),
    ],
    ids=["alone", "unprinted", "a beat apart", "sounding later", "on two staves"],
)
def test_other_tempi_are_left_as_they_are(directions):
    content = directed(*directions)
    assert for_import(content) is content


def test_the_space_after_bold_words_is_kept():
    tempo = "<Tempo><text><b>Largo</b> <sym>metNoteQuarterUp</sym> = 50</text></Tempo>"
    imported = xml.parse(
        f"<Score><Staff><Measure><voice>{tempo}</voice></Measure></Staff></Score>".encode()
    )
    assert keep_spaces(imported)
    assert imported.find(".//b").tail == "\xa0"


def test_a_numbered_heading_is_not_made_the_tempo_beside_it():
    heading = direction("<words>II. Allegro</words>")
    assert restated(heading, ALLEGRO) == [("II. Allegro", ""), ("Allegro", "120")]
