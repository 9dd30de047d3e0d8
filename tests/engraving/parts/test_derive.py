import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import NotFound
from castoff.engraving.parts import derive
from castoff.engraving.rewriting.system_marks import system_marks as marks_on
from castoff.engraving.score import archive, links, outline, roster, xml
from tests.engraving.parts.music import (
    END_REPEAT,
    FINAL_BARLINE,
    busy,
    line,
    marker,
    rehearsal,
    tacet,
    tempo,
    volta,
)
from tests.support.scores import as_score, bar, frame, note, rest, score

QUARTER = note()


def parted(*staves, **options):
    return derive.with_new_parts(as_score(score(*staves, **options)))


def tree(whole, part):
    return whole.draft(part).document.tree()


def system_marks(whole, part):
    found = marks_on(tree(whole, part).find("Score/Staff"))
    return [(mark.measure, mark.at, mark.element.get("type", mark.element.tag)) for mark in found]


def with_eids(mscx):
    numbers = iter(range(1000))
    text = re.sub(
        "<(Chord|Note|Tempo)>", lambda m: f"{m[0]}<eid>n{next(numbers)}_C</eid>", mscx.decode()
    )
    return re.sub(
        r'(<Part id="(\d)"><Staff id="\d">)(?!<eid>)', r"\1<eid>s\2_C</eid>", text
    ).encode()


def test_each_instrument_gets_its_own_notes_and_name():
    whole = parted([bar(note(72) * 4)], [bar(note(48) * 4)], names=["Flute & <Picc>", "Tuba"])
    assert [part.document.name for part in whole.parts] == ["Flute & <Picc>", "Tuba"]
    assert {pitch.text for pitch in tree(whole, "Tuba").iter("pitch")} == {"48"}
    assert tree(whole, 1).findtext(".//Text[style='instrument_excerpt']/text") == "Flute & <Picc>"
    assert derive.with_new_parts(whole) is whole


def test_the_top_staffs_marks_reach_a_resting_player_at_their_beats():
    start, end = volta(1)
    top = [
        bar(tempo(90) + QUARTER * 3 + rehearsal("A") + QUARTER, properties=marker("segno")),
        bar(
            start + "<StaffText><text>solo</text></StaffText>" + QUARTER * 4, properties=END_REPEAT
        ),
        bar(end + QUARTER * 4),
    ]
    whole = parted(top, tacet(3))
    expected = [
        (1, 0, "Tempo"),
        (1, Fraction(3, 4), "RehearsalMark"),
        (2, 0, "Volta"),
        (3, 0, "Volta"),
    ]
    assert system_marks(whole, 2) == system_marks(whole, 1) == expected
    second = tree(whole, 2)
    assert second.findtext(".//Marker/label") == "segno"
    assert second.findtext(".//Measure[2]/endRepeat") == "2"
    assert second.find(".//StaffText") is None


def test_a_mark_repeated_lower_in_the_score_is_not_doubled():
    marked = [bar(rehearsal("A") + QUARTER * 4)]
    assert system_marks(parted(marked, marked), 2) == [(1, 0, "RehearsalMark")]


def test_a_system_line_travels_and_a_staffs_own_line_does_not():
    everyones, own = line("TextLine", "", 1, ' system="1"'), line("TextLine", "", 2)
    top = [bar(everyones[0] + own[0] + rest()), bar(everyones[1] + rest()), bar(own[1] + rest())]
    whole = parted(top, tacet(3))
    assert [len(tree(whole, part).findall(".//Spanner")) for part in (1, 2)] == [4, 2]


def test_the_scores_casting_off_stays_behind_but_its_movements_do_not():
    top = [
        frame("Sonata", breaks="page"),
        bar(breaks="line", properties="<stretch>2</stretch>"),
        bar(breaks="section page"),
        bar(QUARTER * 4 + FINAL_BARLINE, breaks="page"),
        bar(),
    ]
    whole = parted(top, busy(4), locks=[(1, 1)])
    for part in whole.parts:
        assert [set(part.breaks(m)) for m in range(1, 5)] == [
            set(),
            {"section"},
            {"section"},
            set(),
        ]
        assert (part.stretch(1), part.locks, part.outline.title) == (1, {}, "Sonata")
        assert not any(frame.breaks for frame in part.frames)
        assert [m.no for m in part.outline.measures] == [1, 2, 1, 2]


def test_a_part_has_a_players_page_whatever_the_scores():
    tiny = {"spatium": 0.875, "pageWidth": 11, "pageHeight": 17, "lyricsOddFontSize": 24}
    part = parted(busy(1), style=tiny | {"musicalSymbolFont": "Bravura"}).parts[0]
    assert (part.spatium, part.number("pageWidth"), part.number("pageHeight")) == (1.75, 8.5, 11)
    assert part.number("createMultiMeasureRests") == 1
    assert part.raw_style("musicalSymbolFont") == "Bravura"
    assert part.number("lyricsOddFontSize") == 12


def test_what_is_excluded_from_parts_and_placed_by_hand_is_left():
    hidden = "<StaffText><excludeFromParts>1</excludeFromParts><text>a2</text></StaffText>"
    moved = '<Dynamic><subtype>p</subtype><offset x="0" y="9"/></Dynamic>'
    root = tree(parted([bar(hidden + moved + QUARTER * 4)]), 1)
    assert root.find(".//StaffText") is None
    assert [child.tag for child in root.find(".//Dynamic")] == ["subtype"]


def transposing(music, steps, semitones, **options):
    interval = f"<transposeDiatonic>{steps}</transposeDiatonic>"
    interval += f"<transposeChromatic>{semitones}</transposeChromatic><Channel>"
    mscx = score(music, style={"concertPitch": 1}, **options)
    return derive.with_new_parts(as_score(mscx.replace(b"<Channel>", interval.encode())))


@pytest.mark.parametrize(
    ("steps", "semitones", "concert", "written"),
    [(-1, -2, -3, -1), (-2, -3, 4, 1), (-4, -7, 0, 1), (-5, -9, 5, -4), (-7, -12, 7, None)],
)
def test_a_concert_score_gives_written_keys(steps, semitones, concert, written):
    key = f"<KeySig><concertKey>{concert}</concertKey></KeySig>"
    whole = transposing([bar(), bar(key + QUARTER * 4)], steps, semitones)
    assert whole.parts[0].number("concertPitch") == 0
    assert tree(whole, 1).findtext(".//Measure[2]//actualKey") == (written and str(written))


def test_an_unwritten_c_major_and_chord_symbols_are_transposed():
    chord = "<Harmony><harmonyInfo><root>14</root><bass>18</bass></harmonyInfo></Harmony>"
    root = tree(transposing([bar(chord + QUARTER * 4)], -1, -2), 1)
    assert [root.findtext(f".//{tag}") for tag in ("actualKey", "root", "bass")] == [
        "2",
        "16",
        "20",
    ]
    old = tree(transposing([bar()], -1, -2, version="4.00"), 1)
    assert old.findtext(".//KeySig/accidental") == "2"


def test_a_linked_part_names_the_scores_elements_and_shares_no_eid():
    whole = derive.with_new_parts(
        as_score(with_eids(score([bar(tempo(90) + QUARTER * 4)], busy(1))))
    )
    owners = {eid.text: eid.getparent().tag for eid in whole.full.document.tree().iter("eid")}
    eids = [eid.text for part in (1, 2) for eid in tree(whole, part).iter("eid")]
    assert len({*eids, *owners}) == len(eids) + len(owners)
    links = [(owners[link.text], link.getparent().tag) for link in tree(whole, 2).iter("linkedTo")]
    assert set(links) == {(tag, tag) for tag in ("Staff", "Tempo", "Chord", "Note")}
    reopened = Score.of(whole.pack())
    assert [roster.held_by(part.document) for part in reopened.parts] == [[1], [2]]


@pytest.mark.parametrize("tag", ["Segment", "SlurSegment", "TieSegment"])
def test_the_segment_of_a_line_belongs_to_its_own_document(tag):
    line = xml.parse(f"<Slur><eid>A_A</eid><{tag}><eid>A_B</eid></{tag}></Slur>".encode())
    links.link(line, "part")
    assert [link.text for link in line.iter("linkedTo")] == ["A_A"]
    assert line.findtext(f"{tag}/eid") != "A_B"


@pytest.mark.parametrize("mscx", [score(busy(1)), with_eids(score(busy(1), version="4.50"))])
def test_parts_that_cannot_be_linked_stay_out_of_the_mscz(mscx):
    whole = derive.with_new_parts(as_score(mscx))
    assert whole.left_out == list(whole.parts) != []
    assert not [name for name in archive.names(whole.pack()) if name.startswith("Excerpts")]


def test_only_instruments_with_no_part_get_one_and_score_order_is_known():
    whole = derive.with_new_parts(as_score(with_eids(score(busy(1), busy(1), busy(1)))))
    only_second = Score.of(Score(whole.full, whole.parts[1:2]).pack())
    again = derive.with_new_parts(only_second)
    assert [roster.place_in_score(part.document) for part in again.parts] == [2, 1, 3]
    assert len({part.document.id for part in again.parts}) == 3


def test_a_piano_keeps_both_staves_and_its_brace():
    mscx = score(busy(1), busy(1), tacet(1)).decode()
    mscx = re.sub(r'<trackName>Player 2</trackName><Instrument>.*?<Part id="3">', "", mscx)
    brackets = '<bracket type="1" span="2"/><bracket type="0" span="3"/>'
    mscx = mscx.replace("</StaffType>", f"</StaffType>{brackets}<barLineSpan>1</barLineSpan>")
    whole = derive.with_new_parts(as_score(mscx.encode()))
    assert [part.outline.staff_count for part in whole.parts] == [1, 2]
    assert [bracket.get("span") for bracket in tree(whole, 2).iter("bracket")] == ["2"]
    assert [len(tree(whole, part).findall(".//barLineSpan")) for part in (1, 2)] == [0, 1]
    assert [s.get("id") for s in outline.score_of(tree(whole, 2)).findall("Staff")] == ["1", "2"]


def test_parts_with_one_name_are_told_apart_by_position():
    whole = parted(busy(1), tacet(1), busy(1), names=["Flute", "Flute", "1"])
    assert [whole.draft(part) for part in (1, 2, "1")] == list(whole.parts)
    with pytest.raises(NotFound, match="Parts 1 and 2 are all called 'Flute'"):
        whole.draft("Flute")
    with pytest.raises(NotFound, match="1 'Flute', 2 'Flute', 3 '1'"):
        whole.draft("Oboe")


@given(st.text(max_size=300))
def test_any_name_makes_a_safe_file_name(name):
    stem = roster.file_stem(name)
    assert 0 < len(stem.encode()) <= 120
    assert stem.isprintable()
    assert not re.search(r'[<>:"/\\|?*]|^[. ]|[. ]$', stem)
