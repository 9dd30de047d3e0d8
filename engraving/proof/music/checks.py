"""The table of checks of the music."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple, get_args

from castoff.engraving.proof.findings import SEVERITIES
from castoff.engraving.proof.music import (
    changes,
    dynamics,
    edition,
    lyrics,
    measures,
    odd_notes,
    playing,
    repeats,
    signatures,
    strays,
    ties,
    transpositions,
    unclosed,
)
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark

MusicKind = Literal[
    "measure_length",
    "broken_repeat",
    "odd_key",
    "odd_clef",
    "wrong_transposition",
    "out_of_range",
    "unplayable",
    "odd_note",
    "bad_tie",
    "unclosed",
    "no_time",
    "missing_dynamic",
    "stray_mark",
    "lyrics",
    "missing_text",
    "cautionary",
    "no_letters",
]
MUSIC_KINDS: tuple[MusicKind, ...] = get_args(MusicKind)


class Check(NamedTuple):
    """The way to find one kind of fault."""

    find: Callable[[Copy], Iterable[Remark]]
    # Whether it only ever gives notes, so that whoever shows none need not run it.
    advises: bool = False
    # The kinds that it would be a mere symptom of, on the same instrument or in the same bar.
    of_the_staff: tuple[MusicKind, ...] = ()
    of_the_bar: tuple[MusicKind, ...] = ()


CHECKS: dict[MusicKind, Check] = {
    "measure_length": Check(measures.measure_length),
    "broken_repeat": Check(repeats.broken_repeat),
    "odd_key": Check(signatures.odd_key, of_the_staff=("wrong_transposition",)),
    "odd_clef": Check(signatures.odd_clef),
    "wrong_transposition": Check(transpositions.wrong_transposition),
    "out_of_range": Check(playing.out_of_range, of_the_staff=("wrong_transposition",)),
    "unplayable": Check(playing.unplayable, of_the_staff=("wrong_transposition",)),
    "odd_note": Check(
        odd_notes.odd_note,
        of_the_staff=("wrong_transposition",),
        of_the_bar=("out_of_range", "bad_tie", "measure_length"),
    ),
    "bad_tie": Check(ties.bad_tie, of_the_bar=("measure_length",)),
    "unclosed": Check(unclosed.unclosed),
    "no_time": Check(changes.no_time),
    "missing_dynamic": Check(dynamics.missing_dynamic),
    "stray_mark": Check(strays.stray_mark),
    "lyrics": Check(lyrics.lyrics),
    "missing_text": Check(edition.missing_text),
    "cautionary": Check(edition.cautionary, advises=True, of_the_bar=("odd_note",)),
    "no_letters": Check(edition.no_letters, advises=True),
}


def _is_a_symptom(remark: Remark, check: Check, causes: Sequence[Remark]) -> bool:
    return any(
        cause.kind in check.of_the_staff or cause.measure == remark.measure
        for cause in causes
        if cause.instrument is remark.instrument
    )


def check_music(
    copy: Copy, kinds: Collection[MusicKind] = MUSIC_KINDS, *, notes: bool = True
) -> list[Remark]:
    """Proofread a score's music. Remarks come worst first, then in the order of the score."""
    found: dict[MusicKind, list[Remark]] = {}

    def run(kind: MusicKind) -> list[Remark]:
        if kind not in found:
            check = CHECKS[kind]
            own = list(check.find(copy))
            others = (*check.of_the_staff, *check.of_the_bar) if own else ()
            causes = [each for other in others for each in run(other) if each.severity != "note"]
            found[kind] = [each for each in own if not _is_a_symptom(each, check, causes)]
        return found[kind]

    wanted = (kind for kind in CHECKS if kind in kinds and (notes or not CHECKS[kind].advises))
    remarks = [each for kind in wanted for each in run(kind) if notes or each.severity != "note"]
    return sorted(remarks, key=lambda r: (SEVERITIES.index(r.severity), r.measure or 0))
