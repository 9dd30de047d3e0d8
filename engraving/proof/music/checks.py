"""The table of checks of the music."""

from collections.abc import Callable, Iterable

from castoff.engraving.music.reading import Music
from castoff.engraving.proof.music import measures
from castoff.engraving.proof.music.remarks import Remark

CHECKS: dict[str, Callable[[Music], Iterable[Remark]]] = {
    "measure_length": measures.measure_length,
}


def check_music(music: Music) -> list[Remark]:
    """Proofread a score's music."""
    return [remark for find in CHECKS.values() for remark in find(music)]
