"""Finds sung notes with no syllable, words that are left open, and verses that run short."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from castoff.engraving.music import markings
from castoff.engraving.music.notes import Syllable
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import Stroke, ticks
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place

# A staff with fewer syllables to a note than this reads its words from another.
_WORDED = 0.4
# So many bare notes are no melisma that merely lacks its slur.
_A_PHRASE = 4
# With more gaps than this, they are how the staff is written.
_FEW = 3
_AN_INTERLUDE = 16
_WORDLESS = re.compile(r"\b(?:hum\w*|bocca|bouche|summ\w+|o+h?|a+h|m{2,})\b", re.IGNORECASE)


def _is_open(syllable: Syllable) -> bool:
    return syllable.syllabic in ("begin", "middle")


def _remark(
    copy: Copy, who: Instrument, sure: bool, stroke: Stroke, said: str, subject: str
) -> Remark:
    severity: Severity = "warning" if sure else "note"
    return at_a_place(copy.music, "lyrics", severity, who, stroke.position, said, None, subject)


def _bare(copy: Copy, line: Sequence[Stroke], worded: set[int]) -> Iterator[list[Stroke]]:
    """Yield each run of notes that have no syllable, and that carry none on."""
    covered, in_a_word = -1, False
    run: list[Stroke] = []
    for stroke in line:
        if syllables := stroke.chord.syllables:
            in_a_word = any(map(_is_open, syllables))
            covered = max(covered, *(stroke.start + ticks(each.melisma) for each in syllables))
        sung = stroke.start in worded or in_a_word or stroke.start <= covered
        if not sung and stroke.struck and not stroke.chord.small:
            run.append(stroke)
        elif run and stroke.start in worded:
            yield run
            run = []
        for reach in stroke.chord.slurs if sung else ():
            covered = max(covered, copy.strokes.time(stroke.position.plus(reach)))
    if run:
        yield run


def _unworded(copy: Copy, who: Instrument, line: Sequence[Stroke]) -> Iterator[Remark]:
    # Another voice, or the instrument's other staff, may have the words.
    worded = {stroke.start for stroke in copy.players[who].strokes if stroke.chord.syllables}
    ends = {stroke.end for stroke in line}
    runs = [r for r in _bare(copy, line, worded) if r[0].start not in ends or len(r) >= _A_PHRASE]
    texts = (sign for staff in who.audible for sign in markings.texts(staff))
    hummed = {sign.measure for sign in texts if _WORDLESS.search(sign.text)}
    runs = [run for run in runs if run[0].measure not in hummed]
    for run in runs[:_FEW]:
        what = f"{len(run)} notes have" if run[1:] else "a note has"
        said = f"{what} no syllable, and no slur or extender carries one on. Are words missing?"
        # Short notes may be a melisma that only its beam shows.
        beamed = run[0].start in ends and all(s.chord.value not in ("quarter", "half") for s in run)
        # Before the first word or after the last, an instrument may have the singer's staff.
        outside = len(run) > _AN_INTERLUDE and (run[0] is line[0] or run[-1] is line[-1])
        sure = len(runs) <= _FEW and not outside and not beamed and who.family == "voice"
        yield _remark(copy, who, sure, run[0], said, "bare")


def _open_words(
    copy: Copy, who: Instrument, verse: Sequence[tuple[Stroke, Syllable]]
) -> Iterator[Remark]:
    bars = copy.music.bars
    for at, (stroke, syllable) in enumerate(verse):
        following = verse[at + 1][1] if at + 1 < len(verse) else None
        # A hyphen is drawn to the next syllable, whatever that says of itself. So only a stop, or
        # the end of the verse, shows that the word is over.
        stops = syllable.text.rstrip().endswith(tuple(".,;:!?"))
        ended = following is None or (stops and following.syllabic not in ("middle", "end"))
        # A word may go on at the start of a repeat, or in another ending.
        near = (bars[m] for m in range(stroke.measure, stroke.measure + 3) if m in bars)
        if _is_open(syllable) and ended and not any(b.laps or b.ending or b.jump for b in near):
            said = f"{syllable.text[:30]!r} has a hyphen after it, but its word does not go on."
            yield _remark(copy, who, True, stroke, said, f"open {syllable.verse}")


def _short_verses(
    copy: Copy, who: Instrument, verses: dict[int, list[tuple[Stroke, Syllable]]]
) -> Iterator[Remark]:
    """Compare each verse with the others. Where only one goes on, that is a refrain."""
    times = {verse: {stroke.start for stroke, _ in own} for verse, own in verses.items()}
    longest = max(verses, key=lambda verse: len(verses[verse]))
    for verse, own in verses.items():
        if verse == longest or 2 * len(own) < len(verses[longest]):
            continue
        others = [each for number, each in times.items() if number != verse]
        model = [s for s, _ in verses[longest] if s.start > own[0][0].start]
        model = [s for s in model if not copy.music.bars[s.measure].ending]
        sung = [(stroke.start in times[verse], stroke) for stroke in model]
        for has_words, together in groupby(sung, lambda each: each[0]):
            gap = [stroke for _, stroke in together]
            shared = [s for s in gap if sum(s.start in each for each in others) > 1]
            sure, inside = len(shared) >= _A_PHRASE, gap[-1].start < own[-1][0].start
            if not has_words and (sure or (inside and len(gap) >= _A_PHRASE)):
                gap = shared if sure else gap
                said = (
                    f"verse {verse + 1} has no words for {len(gap)} notes, where verse "
                    f"{longest + 1} has."
                )
                yield _remark(copy, who, sure, gap[0], said, f"short {verse}")
                break


def lyrics(copy: Copy) -> Iterator[Remark]:
    """Report what leaves a singer without words."""
    for instrument in copy.players if copy.music.has_lyrics else ():
        for staff in (each for each in instrument.audible if each.has_syllables):
            strokes, verses = copy.strokes.on[staff].strokes, defaultdict(list)
            for stroke in strokes:
                for syllable in stroke.chord.syllables:
                    verses[syllable.verse].append((stroke, syllable))
            line = [stroke for stroke in strokes if not stroke.chord.voice]
            if not verses or sum(bool(s.chord.syllables) for s in line) < _WORDED * len(line):
                continue
            yield from _unworded(copy, instrument, line)
            yield from _short_verses(copy, instrument, verses)
            for verse in verses.values():
                yield from _open_words(copy, instrument, verse)
