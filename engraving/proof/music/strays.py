"""Finds marks that should not be there, or not twice, and tracks that nobody plays."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from castoff.engraving.music import markings
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.fermatas import general_pauses
from castoff.engraving.music.players import is_for_two_by_a_slip
from castoff.engraving.music.staff import timed
from castoff.engraving.music.strokes import WHOLE
from castoff.engraving.music.tracks import spare_tracks
from castoff.engraving.proof.findings import Fix, Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names
from castoff.engraving.proof.music.stray_dynamics import stray, stray_dynamics
from castoff.engraving.score import outline
from castoff.engraving.score.elements import is_visible

FERMATA = "fermata"
_SEVERAL = 3
_WORDLESS = (*WINDS, "strings")
# Fewer rehearsal marks than this show no order.
_A_SERIES = 3


def _fermatas(copy: Copy) -> Iterator[Remark]:
    music = copy.music
    every = [sign for each in copy.players for s in each.audible for sign in markings.fermatas(s)]
    strays = sorted({*every} - general_pauses(music, every), key=lambda s: (s.position, s.staff))
    measures = Counter(sign.measure for sign in every)
    # Where there are many, the sign means something else, such as a chorale's phrase.
    few = len({sign.measure for sign in strays}) <= _SEVERAL
    for measure, together in groupby(strays, lambda sign: sign.measure):
        sign, owner = (first := next(together)), music.owner(first.staff)
        start = copy.strokes.time(sign.position)
        end = copy.strokes.time(sign.position._replace(at=sign.until))
        moving = [
            each
            for each, own in copy.players.items()
            if each is not owner and any(s.struck for s in own.between(start + 1, end))
        ]
        if moving:
            said = (
                f"{names(moving)} {'play' if moving[1:] else 'plays'} on through this fermata. Is "
                "it a stray, or does everyone pause?"
            )
            sure = few and measures[measure] == 1 and bool(moving[1:])
            yield stray(copy, sign, sure, said, FERMATA)


def _for_two(copy: Copy) -> Iterator[Remark]:
    """Staves that were split keep their "a 2", so all of these have one cause."""
    for instrument in (each for each in copy.players if is_for_two_by_a_slip(copy.music, each)):
        sign = next(sign for sign, each in instrument.staves[0].directions() if each.together)
        said = (
            f"{sign.text[:40]!r} is the only sign of a second player, who gets no part. Is it left "
            "from a shared staff? If there are two, name the staff for both."
        )
        yield stray(copy, sign, True, said, "second")
    found = [
        sign
        for instrument, own in copy.players.items()
        if len(instrument.name.numbers) == 1 and not any(s.notes[1:] for s in own.strokes)
        for sign, direction in instrument.staves[0].directions()
        if direction.plays == "all" and sign.tokens & {"2", "a2", "zu2", "due"}
    ]
    if found:
        sign = min(found, key=lambda each: each.position)
        said = f"{sign.text[:40]!r} is on a staff for one player. Is it left from a shared staff?"
        if found[1:]:
            owners = names(copy.music.owner(each.staff) for each in found)
            said += f" There are {len(found)} such in all, in {owners}."
        # An orchestra's new parts leave them out.
        yield stray(copy, sign, not copy.music.has_violins, said, "a 2")


def _for_the_other(copy: Copy) -> Iterator[Remark]:
    """Find each "1. solo" on the second's staff, and the like, where both then have that line."""
    for instrument, own in copy.players.items():
        alike = [e for e in copy.players if e.type is instrument.type and e.family in WINDS]
        counts = markings.counts(staff := instrument.staves[0])
        for sign, direction in (each for each in staff.directions() if each[0] not in counts):
            meant = (e for e in alike if e is not instrument and e.name.figures == direction.plays)
            start = copy.strokes.time(sign.position)
            for other in meant:
                ours, theirs = (
                    [(s.start, s.notes[0].sounding) for s in each.between(start, start + 2 * WHOLE)]
                    for each in (own, copy.players[other])
                )
                if ours[1:] and ours == theirs:
                    said = (
                        f"{sign.text[:40]!r} gives this line to {other.name.plain[:60]}, but it is "
                        "on both staves, and so in both parts. Should this player rest?"
                    )
                    yield replace(stray(copy, sign, True, said, "other"), fix=None)


def _unread(copy: Copy) -> Iterator[Remark]:
    for staff in (each for instrument in copy.players for each in instrument.audible):
        for sign in (
            s for s in staff.nuances if s.visible and (s.text or s.subtype) == markings.UNREAD
        ):
            said = f"an import has left {markings.UNREAD!r} in the score, for a word that it lost."
            yield stray(copy, sign, True, said, "unread")


def _letters_as_lyrics(copy: Copy) -> Iterator[Remark]:
    """An analyst's labels have one cause, and an "f" among them reads as a dynamic."""
    found = []
    for instrument in (each for each in copy.players if each.family in _WORDLESS):
        sung = [
            (s, each.text) for s in copy.players[instrument].strokes for each in s.chord.syllables
        ]
        if sung and all(re.fullmatch(r"[a-z]\W*", text) for _, text in sung):
            found += [(instrument, stroke.position) for stroke, _ in sung]
    if found:
        instrument, position = min(found, key=lambda each: each[1])
        said = (
            f"single letters are typed as lyrics, {len(found)} in all, in "
            f"{names(each for each, _ in found)}. They print in the parts, where they may read as "
            "dynamics. If they are not for the players, delete them in MuseScore."
        )
        yield at_a_place(
            copy.music, "stray_mark", "warning", instrument, position, said, None, "abc"
        )


def _stacked_chords(copy: Copy) -> Iterator[Remark]:
    charts = [
        s for s in copy.music.staves if s.shown and any(m.has_chord_symbols for m in s.measures)
    ]
    staves = outline.score_of(copy.draft.document.tree()).findall("Staff") if charts else []
    for read in charts:
        chords = timed(outline.measures_of(staves[read.number - 1]), "Harmony")
        plain = (at for at, each in chords if each.find("offset") is None and is_visible(each))
        if twice := sorted(at for at, count in Counter(plain).items() if count > 1):
            said = "two chord symbols stand on one beat. Does one belong later in the bar?"
            said += f" It is so at {len(twice)} places." * (len(twice) > 1)
            who, first = copy.music.owner(read.number), twice[0]
            yield at_a_place(copy.music, "stray_mark", "warning", who, first, said, None, "chords")


def _rank(text: str) -> tuple[bool, int] | None:
    """Give a rehearsal mark's place among letters or numbers. None for a word."""
    if re.fullmatch(r"\d{1,4}", text):
        return False, int(text)
    if re.fullmatch(r"([A-Z])\1{0,2}", text):
        return True, 26 * (len(text) - 1) + ord(text[0]) - ord("A") + 1
    return None


def _letters(copy: Copy) -> Iterator[Remark]:
    marks = markings.rehearsal_marks(copy.music)
    for _, within in groupby(marks, lambda sign: copy.movement(sign.measure)):
        ranked = [(sign, rank) for sign in within if (rank := _rank(sign.text.strip(". ")))]
        pairs = [(a, b) for a, b in pairwise(ranked) if a[1][0] == b[1][0]]
        back = [(a[0], b[0]) for a, b in pairs if b[1] <= a[1] and a[0].measure != b[0].measure]
        # Marks that go back often name the sections of a form: A, B, A.
        if len(back) == 1 and len(ranked) >= _A_SERIES:
            before, sign = back[0]
            said = (
                f"rehearsal mark {sign.text} follows {before.text}, in "
                f"{bars(copy.music, before.measure)}. Is one of them wrong?"
            )
            again = _rank(sign.text.strip(". ")) == ranked[0][1] and before.text != sign.text
            tune = any(m.has_chord_symbols for s in copy.music.staves for m in s.measures)
            severity: Severity = "note" if again or tune else "warning"
            yield at_a_place(
                copy.music, "stray_mark", severity, None, sign.position, said, None, "order"
            )


def _tracks(copy: Copy) -> Iterator[Remark]:
    for instrument, why in spare_tracks(copy.music).items():
        for staff in instrument.audible[:1]:
            what = "a click track" if why == "click" else "an empty track"
            said = (
                f"{instrument.name.plain[:60]} is {what}, so it gets no part. Hide it in the score?"
            )
            fix = Fix("staff_set", {"staff": staff.number, "visible": False})
            yield Remark("stray_mark", "warning", said, None, None, instrument, fix, why)


def stray_mark(copy: Copy) -> Iterator[Remark]:
    """Report each mark that misleads by being there."""
    for find in (
        stray_dynamics,
        _for_two,
        _for_the_other,
        _unread,
        _letters_as_lyrics,
        _stacked_chords,
        _fermatas,
        _letters,
        _tracks,
    ):
        yield from find(copy)
