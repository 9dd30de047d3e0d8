"""A new part shows every instruction of its score, and a part that lacks one is told apart."""

import pytest

from castoff.engraving.music.keys import odd_keys
from castoff.engraving.parts import derive, missing_marks
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.proof.music.questions import questions
from tests.engraving.parts.music import (
    END_REPEAT,
    busy,
    jump,
    key,
    rehearsal,
    tacet,
    tempo,
    with_part,
)
from tests.support.marks import line, marked, text
from tests.support.notation import piece
from tests.support.scores import as_score, bar, note, rest, score

FERMATA = "<Fermata><subtype>fermataAbove</subtype></Fermata>"
CAESURA = "<Breath><symbol>caesura</symbol></Breath>"


def part_tree(position, *staves):
    return derive.with_new_parts(as_score(score(*staves))).draft(position).trees()[0]


def measures_with(root, path):
    return [n for n, each in enumerate(root.iter("Measure"), 1) if each.find(path) is not None]


@pytest.mark.parametrize("words", ["rit.", "Trio", "G.P.", "Langsamer"])
@pytest.mark.parametrize("position", [1, 2, 3])
def test_words_for_everyone_are_in_each_part_once_whichever_staves_have_them(words, position):
    worded = [bar(), marked(text(words))]
    root = part_tree(position, busy(2), worded, worded)
    assert root.xpath("//Measure//text/text()") == [words]


def test_a_metre_that_the_score_prints_on_one_staff_alone_is_printed_in_every_part():
    def changing(inside):
        return [bar(), bar(f"<TimeSig>{inside}<sigN>3</sigN><sigD>4</sigD></TimeSig>" + note() * 3)]

    hidden = changing("<visible>0</visible>")
    (sign,) = part_tree(3, changing(""), hidden, hidden).findall(".//Measure[2]//TimeSig")
    assert (sign.findtext("sigN"), sign.findtext("visible")) == ("3", None)


def test_a_players_own_words_stay_in_that_part():
    staves = [marked(text("pizz."))], busy(1)
    found = [part_tree(n, *staves).xpath("//Measure//text/text()") for n in (1, 2)]
    assert found == [["pizz."], []]


@pytest.mark.parametrize(
    ("music", "tag"),
    [
        (note() * 3 + FERMATA + note(), "Fermata"),
        (note() * 4 + FERMATA + "<BarLine/>", "Fermata"),
        (note() * 2 + CAESURA + note() * 2, "Breath"),
    ],
    ids=["on a note", "on a barline", "caesura"],
)
def test_a_pause_reaches_a_resting_player_and_has_a_measure_of_its_own(music, tag):
    root = part_tree(1, tacet(6), [*busy(2), bar(music), *busy(3)])
    assert measures_with(root, f".//{tag}") == [3]
    assert measures_with(root, "breakMultiMeasureRest") == [3, 4]


def test_doubtful_words_stay_with_their_player_and_are_named():
    staves = busy(1), [marked(text("tranquillo"))]
    assert part_tree(1, *staves).xpath("//Measure//text") == []
    (question,) = questions(with_new_parts(as_score(score(*staves))))
    assert "bar 1: 'tranquillo' is only in that part" in question.message


def test_the_question_names_another_player_who_has_the_same_words():
    said = [marked(text("tranquillo"))]
    written = score(*[busy(1)] * 3, said, said, names=["Flute", "Oboe", "Horn", "Viola", "Cello"])
    (question,) = questions(with_new_parts(as_score(written)))
    assert "is only in that part and Cello." in question.message


def faults(part):
    return [
        (s.instruction.kind, s.state) for s in missing_marks.standings(part) if s.state != "there"
    ]


@pytest.mark.parametrize(
    ("measure", "kind"),
    [
        (marked(tempo(60, "Adagio")), "tempo"),
        (marked(rehearsal("B")), "rehearsal mark"),
        (marked("<TimeSig><sigN>2</sigN><sigD>2</sigD></TimeSig>"), "time signature"),
        (bar(properties=END_REPEAT), "end repeat"),
        (bar(properties=jump("start")), "jump"),
        (marked(FERMATA), "fermata"),
    ],
    ids=lambda value: "" if "<" in value else value,
)
def test_what_a_part_lacks_is_found_and_its_cure_completes_it(measure, kind):
    part = with_part(score([bar(), measure]), score([bar(), bar()])).draft(1)
    assert faults(part) == [(kind, "absent")]
    cure = [mark for standing in missing_marks.standings(part) for mark in standing.marks]
    assert faults(part.edited(cure)) == []


@pytest.mark.parametrize(
    ("own", "state"),
    [
        (rehearsal("C"), "differs"),
        (text("B", None, "<visible>0</visible>", "RehearsalMark"), "hidden"),
    ],
)
def test_a_mark_that_a_part_has_otherwise_is_not_called_absent(own, state):
    part = with_part(score([marked(rehearsal("B"))]), score([marked(own)])).draft(1)
    assert faults(part) == [("rehearsal mark", state)]


@pytest.mark.parametrize(
    ("name", "odd"),
    [("Oboe", True), ("English Horn", True), ("Horn in F", False), ("Timpani", False)],
)
def test_only_some_instruments_may_go_without_the_key_signature(name, odd):
    staves = [[marked(key(sharps))] for sharps in (2, 2, 0)]
    music = as_score(score(*staves, names=["Flute", "Viola", name])).full.music
    assert [found.instrument.name.plain for found in odd_keys(music)] == [name] * odd


def test_a_lower_staffs_stale_endings_are_not_added_to_the_top_staffs():
    top, stale = "|: c5:1 | c5 | [1 c5 :| [2 c5 | c5", "c5:1 | [1 c5 :| [2 c5 | c5 | c5"
    for part in with_new_parts(as_score(piece({"Flute": top, "Oboe": stale}))).parts:
        assert [sign.measure for sign in part.music.signs if sign.tag == "Volta"] == [3, 4]


def test_a_short_chord_before_a_cadenza_is_not_held():
    unseen = "<Rest><visible>0</visible><durationType>quarter</durationType></Rest>"
    tutti = bar(note() + unseen * 2 + FERMATA + rest("quarter"))
    solo = bar(FERMATA + note(72, "half") + note(74, "eighth") * 3 + FERMATA + note(71, "eighth"))
    made = with_new_parts(as_score(score([tutti], [tutti], [solo])))
    fermatas = (sign for sign in made.parts[0].music.signs if sign.tag == "Fermata")
    assert [sign.at * 4 for sign in fermatas] == [3]
    assert not [each for each in questions(made) if "fermata" in each.message]


@pytest.mark.parametrize(("count", "end"), [(3, (3, 0)), (2, (2, 1))])
def test_an_ending_that_stops_inside_a_measure_goes_on_to_the_barline(count, end):
    start, stop = line("Volta", inside="<beginText>2.</beginText><endings>2</endings>")
    start = start.replace("</measures>", "</measures><fractions>1/2</fractions>")
    stop = stop.replace("</measures>", "</measures><fractions>-1/2</fractions>")
    top = [marked(start), bar(note() * 2 + stop + note() * 2), bar()][:count]
    part = with_new_parts(as_score(score(top, busy(count)))).parts[1]
    assert [sign.end for sign in part.music.signs if sign.tag == "Volta"] == [end]


def test_endings_that_are_parted_inside_a_measure_stay_so():
    start, stop = line("Volta", inside="<beginText>1.</beginText><endings>1</endings>")
    top = [bar(note() * 2 + start + note() * 2), bar(note() * 2 + stop + note() * 2), bar()]
    part = with_new_parts(as_score(score(top, busy(3)))).parts[1]
    assert [sign.end for sign in part.music.signs if sign.tag == "Volta"] == [(2, 0.5)]
