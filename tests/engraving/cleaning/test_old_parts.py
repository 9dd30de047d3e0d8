"""What an old file's own parts bring along from their earlier lines, and their headings."""

import pytest

from castoff.engraving.cleaning.restated import restated
from castoff.engraving.concert.house import House
from castoff.engraving.concert.tidying import tidied
from castoff.engraving.parts.running_heads import labelled
from castoff.engraving.score import archive
from castoff.engraving.score.edits import SetOffset
from castoff.engraving.score.slices import slices_of
from tests.engraving.parts.test_additions import titled
from tests.support.scores import as_draft, as_score, bar, note, score

KEY = "<KeySig><concertKey>2</concertKey></KeySig>"


def with_part(full, part):
    return as_score(archive.zipped({"old.mscx": full, "Excerpts/0_Part/0_Part.mscx": part}))


def clef(kind, *, header=False):
    types = f"<concertClefType>{kind}</concertClefType><transposingClefType>{kind}"
    return f"<Clef>{types}</transposingClefType>{'<isHeader>1</isHeader>' * header}</Clef>"


def opening_with(*signs):
    return as_draft(score([bar(sign + note(60, "whole")) for sign in signs]))


def holding(draft, tag):
    measures = draft.edited(restated(draft)).trees()[0].iterfind("Score/Staff/Measure")
    return [at for at, measure in enumerate(measures, 1) if measure.find(f".//{tag}") is not None]


def test_the_clefs_and_keys_that_began_earlier_lines_go():
    draft = opening_with(clef("F") + KEY, "", clef("F") + KEY, "", clef("F"))
    assert (holding(draft, "Clef"), holding(draft, "KeySig")) == ([1], [1])
    assert holding(opening_with("", clef("G")), "Clef") == []


def test_a_change_stays_and_so_does_a_reminder_where_there_are_several():
    draft = opening_with(clef("F"), clef("C4"), clef("C4", header=True), clef("C4"), clef("F"))
    assert holding(draft, "Clef") == [1, 2, 4, 5]


def test_a_movement_keeps_its_own_clef():
    measures = [bar(clef("F") + note(60, "whole"), breaks="section")] * 2
    assert restated(as_draft(score(measures))) == []


def test_an_excerpt_has_the_change_of_clef_however_often_that_is_restated():
    draft = opening_with("", "", clef("F"), *[clef("F", header=True)] * 5, "", "")
    assert 3 in slices_of(draft.document).needed_by(10, 10, 10)


def fingered(name, mark):
    dragged = f'<{mark}><size>16</size><offset x="0" y="-4"/><text>12</text></{mark}>'
    one = note().replace("<Note>", f"<Note>{dragged}") if mark == "Fingering" else dragged + note()
    return with_part(*[score([bar(one * 4)], names=[name])] * 2).parts[0]


@pytest.mark.parametrize("mark", ["Fingering", "StaffText"])
def test_a_brass_parts_fingerings_are_set_anew_on_a_card(mark):
    part = fingered("Trumpet", mark)
    card = House("flip_folder").styled(part)
    marks = card.trees()[0].findall(f".//{mark}")
    assert {(each.findtext("size"), each.find("offset")) for each in marks} == {("9", None)}
    assert card.number("minNoteDistance") > 1
    assert House().styled(part).key == part.key


def test_a_guitars_fingerings_stay_where_they_were_put():
    small = House(paper="a5").styled(fingered("Guitar", "Fingering"))
    assert small.trees()[0].find(".//Fingering/offset") is not None


def frames_of(part):
    return [text.findtext("text") for text in part.trees()[0].iterfind(".//VBox/Text")]


def test_a_new_title_goes_into_the_header_of_a_part_that_is_headed_there():
    whole = with_part(score([bar()]), score([bar()]))
    whole = whole.with_draft(labelled(whole.parts[0], "file name"))
    (part,) = titled(whole, title="Air", composer="Anon").parts
    assert part.raw_style("oddHeaderC") == "$:workTitle: \N{EN DASH} $I"
    assert (frames_of(part), part.trees()[0].findtext(".//VBox/height")) == (["Anon"], "2.5")


def test_a_new_title_takes_the_place_of_a_parts_own_heading_in_any_style():
    heading = "<VBox><Text><style>frame</style><text>AIR</text></Text></VBox>"
    tagged = score([bar()], extra='<metaTag name="workTitle">Air</metaTag>')
    (part,) = titled(with_part(tagged, score([heading, bar()])), title="Aria").parts
    assert frames_of(part) == ["Aria"]


def test_a_card_has_each_mark_at_its_own_measure():
    letter = '<RehearsalMark><offset x="21" y="-7"/><text>C</text></RehearsalMark>'
    (part,) = with_part(*[score([bar(letter + note(60, "whole"))])] * 2).parts
    assert House("flip_folder").styled(part).trees()[0].find(".//RehearsalMark/offset") is None
    moved = part.edited([SetOffset("REHEARSAL_MARK#0", 1, -3)])
    assert House("flip_folder").styled(moved).offsets == moved.offsets


@pytest.mark.parametrize(("words", "shown"), [("Chorus", 1), ("2", 2)])
def test_words_that_stand_twice_at_one_place_are_printed_once(toy, words, shown):
    twice = f"<StaffText><text>{words}</text></StaffText>" * 2
    draft = toy.run(tidied(as_draft(score([bar(twice + note(60, "whole"))])), alone=True))
    assert len(draft.trees()[0].xpath("//StaffText[not(visible='0')]")) == shown


@pytest.mark.parametrize(("breaks", "stays"), [("page", False), ("section page", True)])
def test_a_hymns_last_line_does_not_stand_alone_where_the_page_before_has_room(toy, breaks, stays):
    draft = toy.run(tidied(as_draft(score([bar(), bar(breaks=breaks), bar()])), alone=True))
    assert ("page" in draft.breaks(2)) is stays
