"""What each movement of a score is called."""

from collections.abc import Sequence

from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.score.outline import Span

# The texts of these styles belong to the whole work where they stand over its first measure.
_OF_THE_WORK = ("title", "composer", "lyricist", "poet", "instrument_excerpt", "translator")


def _name(music: Music, first: int) -> str:
    here = [s for s in music.signs if s.position == Position(first) and s.visible and s.tokens]
    framed = [s for s in here if s.tag == "Text" and s.style not in _OF_THE_WORK[first > 1 :]]
    # The work's own subtitle comes before its first movement's heading.
    headings = [s for s in framed if first > 1 or s.style != "subtitle"]
    tempos = (s.text.partition("metNote")[0].partition("=")[0] for s in here if s.tag == "Tempo")
    texts = (*(sign.text for sign in headings[:: 1 if first > 1 else -1]), *tempos)
    return next(filter(None, (text.strip(" ([") for text in texts)), "")


def movement_names(music: Music, movements: Sequence[Span]) -> list[str]:
    """Name each movement by its heading, or else its tempo, or else its number."""
    return [_name(music, first) or f"Movement {n}" for n, (first, _) in enumerate(movements, 1)]
