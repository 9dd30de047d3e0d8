"""Small phrases for messages."""

from collections.abc import Iterable, Sequence
from itertools import groupby


def count(number: int, noun: str) -> str:
    """Give a number with its noun: "1 page", "2 pages"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items with commas, counting those after the first `most`."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def span(first: int, last: int) -> str:
    """Write a range as "3-7", or "3" if it has one number."""
    return str(first) if first == last else f"{first}-{last}"


def printable(text: str) -> str:
    """Replace what cannot be encoded, such as the stray bytes of a file's name."""
    return text.encode(errors="replace").decode()


def one_line(text: str) -> str:
    """Put text on one line, without the control characters that XML cannot hold."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def ranges(numbers: Iterable[int], most: int = 12) -> str:
    """List sorted numbers with their runs joined: "1-4, 9"."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    spans = (span(run[0][1], run[-1][1]) for run in (list(pairs) for _, pairs in runs))
    return listing(spans, most)


def every_page(pages: Sequence[int]) -> str:
    """List pages as `ranges` does, and leave none out, since somebody prints from it."""
    return ranges(pages, len(pages))
