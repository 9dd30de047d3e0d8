"""For each rule, two things that touch and belong together, and a near miss that collides."""

from typing import NamedTuple

import pytest

from castoff.engraving.ink.rules import GRAZE, RULES
from tests.engraving.ink.pages import Blot, read_page


class Case(NamedTuple):
    mark: Blot
    other: Blot
    # The same two, but for the one difference that makes it a collision.
    near_miss: tuple[Blot, Blot]


def unlike(mark, other, **change):
    """A case that collides once the mark is changed like this."""
    return Case(mark, other, (mark._replace(**change), other))


def against(mark, other, **change):
    """A case that collides once the other thing is changed like this."""
    return Case(mark, other, (mark, other._replace(**change)))


# All are below the staff, so that they touch only each other.
SLUR = Blot("Slur", 10, 10, 8, 0.4)
HAIRPIN = Blot("HairPin", 10, 10, 8, 1)
WORD = Blot("StaffText", 10, 10, 3, 1.5)
BARLINE = Blot("BarLine", 11, 8, 0.2, 6)
LEDGER = Blot("LedgerLine", 10, 10.1, 2, 0.15)

CASES = {
    "A slur follows its notes through the staff.": unlike(SLUR, LEDGER, name="Dynamic"),
    "A slur passes a change of clef, key or time.": unlike(
        SLUR, Blot("Clef", 12, 8, 2, 5), name="HairPin"
    ),
    "A slur ends at a stem, and crosses another voice's.": against(
        SLUR, Blot("Stem", 12, 8, 0.15, 4), name="Rest"
    ),
    "Curves meet at the note that they share.": unlike(
        SLUR, Blot("TieSegment", 17, 10, 4, 0.4), name="Fermata"
    ),
    "The tip of a slur may rest on its note.": against(
        SLUR, Blot("Note", 17.9, 10, 1.3, 1), left=17
    ),
    "A slur may brush the tip of an accidental.": against(
        SLUR, Blot("Accidental", 12, 10.38, 1, 2.5), top=10.3
    ),
    "A slur to another staff crosses what lies between.": unlike(
        SLUR._replace(height=8), Blot("Beam", 12, 10, 4, 0.5), height=2
    ),
    "A line passes through the barlines that join two staves.": unlike(
        HAIRPIN, BARLINE, name="Dynamic"
    ),
    "A swell is two hairpins that meet.": against(HAIRPIN, HAIRPIN.moved(7.9, 0.9), left=17),
    "A swell may close into a diamond.": against(HAIRPIN, HAIRPIN.moved(7.8, 0), top=10.3),
    "A new Ped. stands on the line of the last.": against(
        Blot("Pedal", 10, 10, 8, 1), Blot("Pedal", 16, 9.5, 8, 1.5), top=10.5
    ),
    "One line ends on the hook that starts the next.": against(
        Blot("Volta", 10, 10, 8, 2), Blot("Volta", 17.9, 10, 8, 2), left=16
    ),
    "Two lines at one height read as one.": against(
        Blot("Trill", 10, 10, 8, 1), Blot("Trill", 15, 10, 8, 1), top=10.5
    ),
    "A hyphen or an extender starts at its syllable.": unlike(
        WORD._replace(name="Lyrics"), Blot("LyricsLineSegment", 12, 11, 4, 0.1), name="Dynamic"
    ),
    "These stay by their notes, even in the staff.": unlike(
        Blot("Articulation", 10, 10, 1, 1), LEDGER, name="Fermata"
    ),
    "A finger is read at its own note's height.": unlike(
        Blot("Fingering", 10, 10, 1, 1, style="guitar_fingering_lh"), LEDGER, style=None
    ),
    "A bracket may reach the end of its measure.": unlike(
        Blot("Tuplet", 6, 10, 5.2, 1), BARLINE, name="Lyrics"
    ),
    "A fermata may stand over a barline.": unlike(
        Blot("Fermata", 10, 10, 2.4, 1.3), BARLINE, name="Dynamic"
    ),
    "A mark that was entered twice prints as one.": against(WORD, WORD, left=10.5),
    "A phrase cannot be kept inside one measure.": unlike(
        Blot("StaffText", 5, 10, 12, 1.5), BARLINE, left=10
    ),
    "MuseScore has cut a gap in the barline for it.": against(
        WORD, BARLINE._replace(masked=True), masked=False
    ),
    "Its white patch hides the line.": unlike(WORD._replace(backed=True), LEDGER, backed=False),
}


def allows(rule, a, b):
    kinds = a.type in rule.marks.split() and b.type in rule.others.split()
    overlap = a.ink.intersection(b.ink).area
    return kinds and GRAZE < overlap <= rule.up_to and (rule.when is None or rule.when(a, b))


def test_every_rule_has_a_case():
    assert sorted(CASES) == sorted(rule.reason for rule in RULES)


@pytest.mark.parametrize("reason", CASES)
def test_what_belongs_together_is_no_collision_by_this_rule_alone(reason):
    sheet, drawing = read_page(CASES[reason].mark, CASES[reason].other)
    a, b = (figure for figure in drawing.figures if figure.type != "STAFF_LINES")
    assert [rule.reason for rule in RULES if allows(rule, a, b) or allows(rule, b, a)] == [reason]
    assert sheet.collisions == []


@pytest.mark.parametrize("reason", CASES)
def test_a_near_miss_is_a_collision(reason):
    sheet, _ = read_page(*CASES[reason].near_miss)
    assert len(sheet.collisions) == 1


def test_outlines_that_only_graze_are_no_collision():
    note = Blot("Note", 12.95, 11.45, 1.3, 1)
    assert read_page(WORD, note)[0].collisions == []
    assert len(read_page(WORD, note.moved(-0.1, -0.1))[0].collisions) == 1
