"""What a reply warns of. A caution has a kind, and becomes text only at the edge."""

from typing import Literal

CautionKind = Literal[
    "no_change",  # the call made no version
    "unfinished",  # time ran out
    "next_step",  # another tool should be called next
    "unlinked",  # what a saved .mscz cannot hold
    "engine",  # what this engine cannot do, or does otherwise
    "assumed",  # what castoff took for granted, or had to guess
    "adjusted",  # what it changed beyond what was asked
    "fell_short",  # what it could not do, or left in a poor state
    "files",  # the user's files, and castoff's own
]


class Caution:
    """One warning, and the parts or piece that it is about.

    It is no Struct, so that msgspec asks `actors/frontend/cutting.py` how to encode it.
    """

    __slots__ = ("about", "kind", "text")

    def __init__(self, kind: CautionKind, text: str, about: str = "") -> None:
        self.kind, self.text, self.about = kind, text, about

    def of(self, about: str | None) -> "Caution":
        """Say what it is about, before whatever it says already. None says nothing."""
        return Caution(self.kind, self.text, ": ".join(filter(None, (about, self.about))))

    def __str__(self) -> str:
        return f"{self.about}: {self.text}" if self.about else self.text

    def __repr__(self) -> str:
        return f"Caution({self.kind!r}, {str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Caution) and (self.kind, str(self)) == (other.kind, str(other))

    def __hash__(self) -> int:
        return hash(str(self))
