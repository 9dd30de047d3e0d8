"""What makes one casting-off worse than another.

The unit is the square of a difference in fullness: a system 10% from its aim costs 0.01.
"""

from dataclasses import dataclass

SPARSE = 0.6  # A system under this looks stretched.
THIN_PAGE = 0.5


@dataclass(frozen=True)
class Costs:
    """The weight of each thing that a plan is charged for."""

    uneven_system: float = 1.0  # x (fullness - aim)²; a last system pays like any other
    jump: float = 0.15  # x (fullness - that of the system before)², inside a movement
    sparse_system: float = 1.0  # for being under SPARSE, and as much again for each 0.1 under
    squeezed_system: float = 0.02  # for each 0.01 over full; only an exact count allows it
    system: float = 0.0005  # for each, so that music is not spread out for nothing

    # These only choose between plans that are nearly equal.
    plain_barline: float = 0.0004  # no double bar, repeat, rehearsal mark, new key or tempo
    inside_volta: float = 0.002
    after_pickup: float = 0.01

    uneven_page: float = 0.03  # x (fill - aim)², but for a last page
    thin_last_page: float = 0.2  # x (THIN_PAGE - fill)², if it is under that
    page: float = 0.005  # for each
    bad_turn: float = 0.8  # x the turn's own cost, 0 to 1, after a right-hand page

    def line(self, fullness: float, aim: float) -> float:
        """Charge one system for its fullness."""
        cost = self.system + self.uneven_system * (fullness - aim) ** 2
        if fullness < SPARSE:
            cost += self.sparse_system * (1 + 10 * (SPARSE - fullness))
        return cost + self.squeezed_system * 100 * max(fullness - 1, 0)
