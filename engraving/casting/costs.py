"""What makes one casting-off worse than another.

The unit is the square of a difference in fullness: a system 10% from its aim costs 0.01.
"""

from dataclasses import dataclass

SPARSE = 0.6  # A system under this looks stretched.
# A lock squeezes a system to 106% without harm. Past that, notes begin to crowd.
CRUSHED = 1.065
THIN_PAGE = 0.5


@dataclass(frozen=True)
class Costs:
    """The weight of each thing that a plan is charged for."""

    uneven_system: float = 1.0  # x (fullness - aim)²; a last system pays like any other
    jump: float = 0.15  # x (fullness - that of the system before)², inside a movement
    sparse_system: float = 1.0  # for being under SPARSE, and as much again for each 0.1 under
    squeezed_system: float = 0.02  # for each 0.01 over full
    system: float = 0.0005  # for each, so that music is not spread out for nothing

    # For where a system ends.
    plain_barline: float = 0.0004  # no double bar, repeat, rehearsal mark, new key or tempo
    inside_volta: float = 0.05  # an ending is read in one glance
    after_pickup: float = 0.01

    uneven_page: float = 0.03  # x (fill - aim)²; a last page pays only for being fuller
    thin_last_page: float = 0.2  # x (THIN_PAGE - fill)², if it is under that
    page: float = 0.005  # for each
    bad_turn: float = 0.8  # x the turn's own cost, 0 to 1, after a right-hand page

    # For any squeeze at all, so that one only saves a stranded line or the form.
    squeeze: float = 0.06
    # For each start of a section that falls inside a system.
    buried_section: float = 0.02  # as much as one system that is 14% from the aim
    buried_heading: float = 0.3  # a Trio or a coda, and a chart's double barline or repeat
    buried_in_chart: float = 2.0  # a rehearsal mark is worth a sparse line there
    buried_movement: float = 4.0  # and a break that the author meant
    odd_length: float = 0.08  # a hymn's line that is no multiple of four measures
    inside_hymn_line: float = 0.15  # a break that cuts a line of a strophic song's poem
    overhang: float = 0.6  # a tempo mark or text that would run past the line's end
    widow: float = 0.3  # a movement's last system alone at the top of a page
    odd_in_chart: float = 0.2  # a chart's line of that kind, since its players count in fours
    buried_repeat: float = 0.05  # the eye has to find its way back there
    page_inside_repeat: float = 0.003  # as much as a page that is a third from the aim
    orphan: float = 0.08  # a movement's first system alone at a page's foot; under a tight turn
    thin_page: float = 0.5  # x (THIN_PAGE - fill)², for a page that the music runs on from

    # These are charged only in a part.
    short_last_page: float = 0.0  # x (aim - fill)², if it is under that
    short_movement_end: float = 0.0  # taken off `uneven_page`, for a short one that ends a movement
    page_inside_movement: float = 0.0  # so that a movement that nearly fills a page gets it
    stranded: float = 0.0  # a page break within two lines of a movement's start or end
    heading_at_foot: float = 0.0  # a page break one line after a "Trio"
    unseen_system: float = 0.0  # once a plan has run over, so that the next keeps what held
    stacked_tempo: float = 0.0  # a tempo that would run on past the next, and so lie over it

    def line(self, fullness: float, aim: float, sparse: float = SPARSE) -> float:
        """Charge one system for its fullness. Under `sparse` it looks stretched."""
        cost = self.system + self.uneven_system * (fullness - aim) ** 2
        if fullness < sparse:
            cost += self.sparse_system * (1 + 10 * (sparse - fullness))
        if fullness > 1:
            cost += self.squeeze + self.squeezed_system * 100 * (fullness - 1)
        return cost


# A part's spacing may drift from page to page, to reach a rest or to fill a page, while
# neighbouring lines stay alike. A page is worth 20 lines that are a third closer than usual, a
# tight turn is worth two pages, and a bad turn eight.
IN_A_PART = Costs(
    uneven_system=0.12,
    jump=0.6,
    squeeze=0,
    squeezed_system=0,
    page=0.2,
    bad_turn=2.0,
    uneven_page=1.0,
    short_last_page=0.35,
    thin_last_page=1.0,
    page_inside_repeat=0,
    short_movement_end=0.4,
    page_inside_movement=0.12,
    stranded=0.12,
    orphan=0.3,
    heading_at_foot=0.05,
    unseen_system=0.015,
    stacked_tempo=0.15,
)
