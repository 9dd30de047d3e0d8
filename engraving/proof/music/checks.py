"""The table of checks of the music."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, cast, get_args

from castoff.engraving.proof.findings import SEVERITIES, Fix
from castoff.engraving.proof.music import (
    barlines,
    changes,
    company,
    dragged,
    dynamics,
    edition,
    editorial,
    fragments,
    lost_ties,
    lyrics,
    measures,
    odd_notes,
    playing,
    repeats,
    signatures,
    strays,
    ties,
    transpositions,
    tremolos,
    unclosed,
    valves,
)
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, names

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

_Find = Callable[[Copy], Iterable[Remark]]


def _all(*finds: _Find) -> _Find:
    return lambda copy: (remark for find in finds for remark in find(copy))


class Check(NamedTuple):
    """The way to find one kind of fault."""

    find: _Find
    # Whether it only ever gives notes, so that whoever shows none need not run it.
    advises: bool = False
    # The kinds that it would be a mere symptom of, on the same instrument or in the same bar.
    of_the_staff: tuple[MusicKind, ...] = ()
    of_the_bar: tuple[MusicKind, ...] = ()


CHECKS: dict[MusicKind, Check] = {
    "measure_length": Check(_all(measures.measure_length, barlines.hidden_barlines)),
    "broken_repeat": Check(repeats.broken_repeat),
    "odd_key": Check(signatures.odd_key, of_the_staff=("wrong_transposition",)),
    "odd_clef": Check(signatures.odd_clef),
    "wrong_transposition": Check(transpositions.wrong_transposition),
    "out_of_range": Check(playing.out_of_range, of_the_staff=("wrong_transposition",)),
    "unplayable": Check(playing.unplayable, of_the_staff=("wrong_transposition",)),
    "odd_note": Check(
        _all(odd_notes.odd_note, tremolos.dropped_tremolos),
        of_the_staff=("wrong_transposition",),
        of_the_bar=("out_of_range", "bad_tie", "measure_length"),
    ),
    "bad_tie": Check(_all(ties.bad_tie, lost_ties.lost_ties), of_the_bar=("measure_length",)),
    "unclosed": Check(_all(unclosed.unclosed, company.missing_pizzicato)),
    "no_time": Check(changes.no_time),
    "missing_dynamic": Check(_all(dynamics.missing_dynamic, company.missing_swell)),
    "stray_mark": Check(
        _all(
            strays.stray_mark,
            fragments.fragments,
            editorial.printed_notes,
            tremolos.stray_tremolos,
            dragged.stretched_octave_lines,
            valves.wrong_fingerings,
        )
    ),
    "lyrics": Check(lyrics.lyrics),
    "missing_text": Check(edition.missing_text),
    "cautionary": Check(edition.cautionary, advises=True, of_the_bar=("odd_note",)),
    "no_letters": Check(edition.no_letters, advises=True),
}
# A remark with one of these subjects leaves the pitches as they are, and so explains no other.
_NO_CAUSES = ("muta", "lost", "tremolo")


def _is_a_symptom(remark: Remark, check: Check, causes: Sequence[Remark]) -> bool:
    return any(
        cause.kind in check.of_the_staff or cause.measure == remark.measure
        for cause in causes
        if cause.instrument is remark.instrument and cause.subject not in _NO_CAUSES
    )


def _folded(remarks: Sequence[Remark]) -> Iterator[Remark]:
    """Make one remark of those that say the same of several instruments at one place."""
    alike: dict[object, list[Remark]] = defaultdict(list)
    for each in remarks:
        said = each.message.partition(": ")[2] if each.measure else each.message
        alike[each.severity, each.measure, each.at, said].append(each)
    for first, *rest in alike.values():
        owners = (each.instrument for each in rest if each.instrument is not first.instrument)
        if not (others := tuple(filter(None, owners))):
            yield first
            continue
        fix, message = first.fix, f"{first.message} The same goes for {names(others)}."
        if fix and fix.tool == "marks_add":
            lists = (each.fix.arguments["marks"] for each in (first, *rest) if each.fix)
            fix = Fix(fix.tool, {"marks": [m for own in lists for m in cast(list[object], own)]})
        elif fix and fix.tool == "element_set":
            ids = [each.fix.arguments["id"] for each in rest if each.fix]
            fix = Fix(fix.tool, {**fix.arguments, "also": ids})
        elif fix:
            message += " The fix is for the first: check again for the next."
        yield replace(first, message=message, fix=fix, others=others)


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
    remarks = [r for kind in wanted for r in _folded(run(kind)) if notes or r.severity != "note"]
    return sorted(remarks, key=lambda r: (SEVERITIES.index(r.severity), r.measure or 0))
