"""Places in the music, and values that hold from one place until the next."""

from bisect import bisect_right
from collections.abc import Iterable
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

from castoff.engraving.score.voices import ZERO

T = TypeVar("T")


class Position(NamedTuple):
    """A measure, from 1, and a time in it."""

    measure: int
    at: Fraction = ZERO

    def plus(self, reach: "Position") -> "Position":
        """Go on by so many measures and so much time, as a file gives the far end of a line."""
        return Position(self.measure + reach.measure, self.at + reach.at)


class Timeline(Generic[T]):
    """A value that changes at some positions. Of two changes at one position, the later holds."""

    def __init__(self, first: T, changes: Iterable[tuple[Position, T]] = ()) -> None:
        self.first = first
        self.changes = sorted(changes, key=lambda change: change[0])
        self._positions = [position for position, _ in self.changes]

    def at(self, position: Position) -> T:
        index = bisect_right(self._positions, position)
        return self.changes[index - 1][1] if index else self.first

    @property
    def values(self) -> list[T]:
        return [self.first, *(value for _, value in self.changes)]
