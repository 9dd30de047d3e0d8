import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from castoff.engraving.ink import colours
from castoff.engraving.ink.drawing import CLEARANCE
from castoff.engraving.ink.sheet import pack, read_sheet
from castoff.engraving.score import xml
from tests.engraving.ink.pages import Blot, read_page

DYNAMIC = Blot("Dynamic", 10, 8, 2, 1.5)
NOTE = Blot("Note", 11, 8, 1.3, 1)


def head(left, chord, voice=0):
    return Blot("Note", left, 1, 1.3, 1, colour=colours.CHORD + (voice << 14) + chord)


def test_a_mark_that_lies_on_the_music_is_one_collision_named_for_the_note():
    music = Blot("Stem", 11, 0, 0.15, 3), Blot("Note", 10, 2, 1.3, 1)
    (collision,) = read_page(DYNAMIC._replace(top=1.5), *music)[0].collisions
    assert (collision.ids, collision.other) == (("DYNAMIC#0",), "NOTE")


def test_it_is_the_other_mark_that_gives_way_to_a_slur():
    (collision,) = read_page(Blot("Slur", 8, 8.5, 8, 0.3), DYNAMIC)[0].collisions
    assert collision.ids == ("DYNAMIC#0", "SLUR#0.0")


def test_two_marks_of_a_type_are_named_in_one_order_however_they_are_drawn():
    sheet, _ = read_page(DYNAMIC, DYNAMIC.moved(0.5, 0.5))
    svg = xml.parse(zlib.decompress(sheet.packed_svg))
    svg.append(svg.find("*[@class='Dynamic']"))
    elements = [mark.element for mark in sheet.marks.values()]
    swapped = read_sheet(pack(xml.serialise(svg)), elements, sheet.setting)
    assert [each.collisions[0].ids for each in (sheet, swapped)] == [("DYNAMIC#0", "DYNAMIC#1")] * 2


def test_the_ways_out_are_the_least_that_leave_room():
    up, down, sideways = read_page(DYNAMIC, NOTE)[0].escapes["DYNAMIC#0"]
    assert (up, down) == pytest.approx((-1.5 - CLEARANCE, 1 + CLEARANCE), abs=0.02)
    assert sideways == pytest.approx(-1 - CLEARANCE, abs=0.11)


def test_the_way_up_does_not_end_inside_the_staff():
    small, note = Blot("Dynamic", 10, 4.6, 1, 0.2), Blot("Note", 10, 4.4, 1.3, 1)
    assert read_page(small, note)[0].escapes["DYNAMIC#0"].up < -4.8


def test_there_is_no_way_out_over_the_edge_of_the_paper():
    escapes = read_page(DYNAMIC._replace(top=78), NOTE._replace(top=78.5))[0].escapes["DYNAMIC#0"]
    assert escapes.down is None
    assert escapes.vertical == [escapes.up]


@given(st.lists(st.tuples(st.integers(16, 26), st.integers(0, 24)), max_size=6))
def test_every_way_out_that_is_offered_ends_the_collision(places):
    notes = [NOTE, *(Blot("Note", x / 2, y / 2, 1.3, 1) for x, y in places)]
    up, down, sideways = read_page(DYNAMIC, *notes)[0].escapes["DYNAMIC#0"]
    for way in [(0, up), (0, down), *([(sideways, 0)] if sideways else [])]:
        assert read_page(DYNAMIC.moved(*way), *notes)[0].collisions == []


@pytest.mark.parametrize(
    ("second", "crowded"),
    [(head(11, 2), True), (head(11.5, 2), False), (head(11, 1), False), (head(11, 2, 1), False)],
    ids=["the next note", "with room", "a second in one chord", "another voice"],
)
def test_notes_are_crowded_when_two_chords_of_one_voice_touch(second, crowded):
    assert bool(read_page(head(10, 1), second)[0].crowded) == crowded


def test_words_that_are_drawn_in_black_join_the_line_that_they_start():
    line, words = Blot("Pedal", 14, 10, 10, 0.2), Blot("PedalSegment", 10, 9, 3.5, 1.2)
    stranger = words.moved(40, 0)
    (mark,) = read_page(line, words, stranger)[0].marks.values()
    assert (mark.id, mark.rect.width) == ("PEDAL#0.0", pytest.approx(14))
