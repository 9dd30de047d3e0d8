"""Which of several cures a mark gets."""

from dataclasses import replace

import pytest

from castoff.engraving.ink import colours
from castoff.engraving.ink.sides import over_their_notes
from castoff.engraving.repair.repairer import repair
from castoff.engraving.style.profiles import default_profile
from tests.engraving.ink.pages import Blot, read_page
from tests.engraving.proof.faulty import solo
from tests.engraving.repair.test_repair import faults
from tests.support.marks import dynamic, marked, text
from tests.support.scores import bar


def test_a_mark_that_stays_where_it_is_sent_keeps_its_automatic_placement(toy):
    free = toy.marks(solo(marked(text("dolce")), bar()))["STAFF_TEXT#0"]
    over = free.rect.y - free.staff.rect.top
    draft = solo(marked(text("dolce"), dynamic("f", (0, over), "<placement>above</placement>")))
    assert faults(toy, draft) == ["collision"]
    held = draft.edited(toy.run(repair(draft, default_profile(draft), None)).draft.offsets)
    assert faults(toy, held) == []
    assert [(edit.autoplace, edit.min_distance) for edit in held.offsets] == [(None, None)]


@pytest.mark.parametrize("staff", [1, 2])
def test_a_tuplet_takes_its_side_from_the_notes_of_its_own_staff(staff):
    def head(top, staff):
        return Blot("Note", 10, top, 1.2, 1, colour=colours.CHORD + (4 * staff << 14))

    sheet, _ = read_page(Blot("Tuplet", 10, -4, 1, 1), head(1, 1), head(-6, staff))
    assert sheet.over == {"TUPLET#0": staff == 2}


def test_a_tuplet_does_not_take_its_side_from_the_system_above():
    heads = (Blot("Note", 10, top, 1.2, 1, colour=colours.CHORD + (4 << 14)) for top in (2, -6))
    _, drawing = read_page(Blot("Tuplet", 10, -3, 1, 1), *heads)
    (own,) = drawing.staves
    above = replace(own, rect=own.rect.moved(0, -11))
    assert over_their_notes(drawing.figures, [above, own]) == {"TUPLET#0": True}
