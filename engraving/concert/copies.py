"""Says how many numbered copies each player's music gets, and what they are called."""

from collections.abc import Iterable, Iterator, Mapping

from castoff.engraving import words
from castoff.engraving.concert.seats import seats_named
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.vocabulary import folded


def _is_meant(asked: str, name: str) -> bool:
    """Whether a key of `copies` names a player or part, as "Vln. I" does "Violin 1"."""
    chairs = [
        [seat.chair for seat in seats_named(text) if not seat.optional] for text in (asked, name)
    ]
    return folded(asked).split() == folded(name).split() or (
        "(" not in name and chairs[0] == chairs[1]
    )


def check_copies(asked: Mapping[str, int], names: Iterable[str]) -> None:
    """Refuse a key that names none of these."""
    names = list(names)
    for key in asked:
        if not any(_is_meant(key, name) for name in names):
            raise InvalidArgument(
                f"copies names {key!r:.80}. Name one of: {words.listing(names, 60)}."
            )


def copies_of(asked: Mapping[str, int], name: str, file: str) -> Iterator[tuple[str, str]]:
    """Yield each copy's file, and the words that are printed on it. Strings play two to a desk."""
    count = next((number for key, number in asked.items() if _is_meant(key, name)), 0)
    strings = any(seat.type and seat.type.family == "strings" for seat in seats_named(name))
    stem = file.rpartition("/")[2].removesuffix(".pdf")
    for number in range(1, count + 1):
        label = f"{'Desk' if strings else 'Copy'} {number}"
        yield f"Copies/{stem}, {label.lower()}.pdf", label
