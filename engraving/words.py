"""Small phrases for messages."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], most: int = 12) -> str:
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def span(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"


def printable(text: str) -> str:
    """Replace what cannot be encoded, such as the stray bytes of a file's name."""
    return text.encode(errors="replace").decode()
