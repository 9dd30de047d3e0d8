"""The readers of positions and ink, on what MuseScore 4.7 really wrote."""

import csv
from collections import Counter
from functools import cache

import pytest

from castoff.engraving.geometry import page_geometry
from castoff.engraving.ink.survey import unmatched
from tests.support.recordings import Recording

LEAD_SHEET = "leadsheet-sabatella-unclaimed-gift"
QUARTET = "quartet-mozart-k464-2"
SONG = "song-zumsteeg-guitar"
# The recordings have no colour on these, or not on all of them.
UNTAGGED = {"TEXT", "FINGERING", "TUPLET"}

_read = cache(Recording)


@pytest.fixture
def recorded(shared):
    folder = shared / "musescore47/recordings"
    if not folder.is_dir():
        pytest.skip("needs the recordings of MuseScore 4.7 in ../shared")
    return lambda name: _read(folder / name)


@pytest.fixture(params=[LEAD_SHEET, QUARTET, SONG])
def name(request):
    return request.param


def marks_of(recording):
    return [mark for sheet in recording.sheets for mark in sheet.marks.values()]


def test_measures_fall_on_the_systems_and_pages_that_musescore_gave_them(shared, recorded, name):
    table = (shared / "musescore47/layouts.tsv").read_text().splitlines()
    (row,) = (r for r in csv.DictReader(table, delimiter="\t") if r["file"].startswith(name))
    layout = recorded(name).layout
    pages = (layout.on_page(page + 1) for page in range(layout.page_count))
    found = " | ".join(" ".join(str(len(system.boxes)) for system in page) for page in pages)
    assert found == row["measures_per_system_by_page"]


def test_full_systems_end_at_the_right_margin(recorded, name):
    recording = recorded(name)
    for system in recording.layout.systems[:-1]:
        margin = page_geometry(recording.draft, system.page).printable.right
        assert system.right == pytest.approx(margin, abs=0.05)


def test_the_staves_in_the_ink_are_where_the_positions_say(recorded, name):
    recording = recorded(name)
    staves = [staff for sheet in recording.sheets for staff in sheet.staves]
    for system in recording.layout.systems:
        own = [staff.rect for staff in staves if staff.system == system]
        heights = [4] * recording.draft.outline.staff_count
        assert [rect.height for rect in own] == pytest.approx(heights, abs=0.01)
        assert (own[0].top, own[-1].bottom) == pytest.approx((system.y, system.bottom), abs=0.1)


def test_every_visible_mark_is_found_in_the_ink(recorded, name):
    recording = recorded(name)
    lost = unmatched(recording.draft, recording.layout, recording.sheets)
    assert [element.id for element in lost if element.type not in UNTAGGED] == []
    assert len(marks_of(recording)) > 60


def test_a_mark_stands_by_its_own_measure_and_staff(recorded, name):
    recording = recorded(name)
    for mark in marks_of(recording):
        if mark.type in ("DYNAMIC", "LYRICS", "HARMONY", "ARTICULATION"):
            box = recording.layout.box_of(mark.measure)
            assert mark.rect.left < box.x + box.w, mark.id
            assert box.x < mark.rect.right, mark.id
            assert mark.staff.number == mark.element.staff


def test_verses_stand_in_order_below_the_voice(recorded):
    syllables = [m for m in marks_of(recorded(SONG)) if m.type == "LYRICS" and m.measure == 2]
    verses = [mark.element.verse for mark in sorted(syllables, key=lambda mark: mark.rect.y)]
    assert verses == sorted(verses)
    assert len(Counter(verses)) >= 5
    assert all(mark.below for mark in syllables)


@pytest.mark.parametrize("name", [LEAD_SHEET, SONG])
def test_a_clean_page_raises_no_alarm(recorded, name):
    (sheet,) = recorded(name).sheets
    assert (sheet.collisions, sheet.crowded, sheet.blank) == ([], [], False)


def test_of_the_quartets_many_marks_only_two_measures_of_triplets_collide(recorded):
    sheets = recorded(QUARTET).sheets
    assert {hit.measure for sheet in sheets for hit in sheet.collisions} == {84, 101}
    hits = {(hit.ids, hit.other) for hit in sheets[3].collisions}
    assert {(("TUPLET#19",), "NOTE"), (("TUPLET#20", "SLUR#143.0"), "SLUR")} <= hits
    assert sheets[3].escapes["TUPLET#19"].vertical
