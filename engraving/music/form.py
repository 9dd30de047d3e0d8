"""The form of a piece: its movements, sections, repeats and jumps, and the lines of its words."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple, TypeAlias

from castoff.engraving.music import senses, verses, vocabulary
from castoff.engraving.music.reading import Music
from castoff.engraving.music.repeats import Bars
from castoff.engraving.music.signs import PLAIN_TEXTS, Sign
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.outline import Span

# What begins a section, the weightiest first.
SectionKind: TypeAlias = Literal[
    "movement", "heading", "coda", "rehearsal mark", "double barline", "repeat", "fresh start"
]

# In measures. Rehearsal marks that come closer than this are measure numbers.
_SHORTEST_USUAL_SECTION = 3
# A worksheet has a text at the start of this share of its lines, and of at least so many.
_MOSTLY, _SEVERAL = 0.7, 3
_DOUBLE = ("double", "end", "heavy", "double-heavy", "reverse-end")
_CAPTIONS = ("Tempo", "SystemText", *PLAIN_TEXTS)


class Label(NamedTuple):
    """Some words, and the measure that they belong to."""

    measure: int
    text: str


class Caption(NamedTuple):
    """Words over the top staff, which run on to the right of their beat."""

    measure: int
    # How far into the measure they start, 0 to 1.
    share: float
    letters: int
    # Whether it is set as a tempo, and whether it is one, however it is set.
    is_bold: bool
    is_tempo: bool


@dataclass(frozen=True)
class Form:
    """How a piece divides. Measures count from 1."""

    measure_count: int
    marks: tuple[Label, ...]
    headings: tuple[Label, ...]
    # A D.C., D.S., segno, coda or Fine.
    jumps: tuple[Label, ...]
    codas: frozenset[int]
    repeats: tuple[Span, ...]
    # Each of these names the measures that follow the barline.
    double_barlines: frozenset[int]
    repeat_barlines: frozenset[int]
    # The measures that follow a fermata, or begin a new tempo or a line of a worksheet.
    fresh_starts: frozenset[int]
    poem: verses.Poem
    captions: tuple[Caption, ...]
    hidden_staves: tuple[int, ...]
    movement_starts: tuple[int, ...] = (1,)

    @property
    def movements(self) -> list[Span]:
        starts = (*self.movement_starts, self.measure_count + 1)
        return [(first, following - 1) for first, following in pairwise(starts)]

    def is_whole_section(self, first: int, last: int) -> bool:
        """Whether these measures begin where a section does, and end where one does."""
        return {first, last + 1} <= {*self.sections, self.measure_count + 1}

    @cached_property
    def sections(self) -> Mapping[int, SectionKind]:
        """The weightiest thing that begins at each measure where something does."""
        marked = sorted({mark.measure for mark in self.marks})
        apart = [b - a for a, b in pairwise(marked)]
        numbering = len(apart) > 3 and median(apart) < _SHORTEST_USUAL_SECTION
        starts: dict[SectionKind, Sequence[int] | frozenset[int]] = {
            "fresh start": self.fresh_starts,
            "repeat": self.repeat_barlines,
            "double barline": self.double_barlines,
            "rehearsal mark": [] if numbering else marked,
            "coda": self.codas,
            "heading": [heading.measure for heading in self.headings],
            "movement": self.movement_starts,
        }
        count = self.measure_count
        return {m: kind for kind, measures in starts.items() for m in measures if m <= count}


def _label(sign: Sign) -> Label:
    return Label(sign.measure, vocabulary.for_people(sign.text)[:MAX_TEXT])


def _is_heading(sign: Sign) -> bool:
    if sign.tag == "Text":
        return sign.style in ("title", "subtitle")
    if sign.tag not in _CAPTIONS or sign.at or "attacca" in sign.tokens:
        return False
    # "Trio. Meno mosso" is a tempo to the vocabulary, and heads a section all the same.
    phrases = (sign.text, sign.text.partition(".")[0])
    return any(senses.sense_of(each, prominent=True) == ("heading", True) for each in phrases)


def _exercises(starts: Collection[int], signs: Sequence[Sign]) -> list[Sign]:
    """Find the texts that head a worksheet's lines, if most of the author's lines have one."""
    texts = (s for s in signs if s.tag in _CAPTIONS and s.tokens and not s.at)
    heads = {sign.measure: sign for sign in texts if sign.measure in starts}
    return list(heads.values()) if len(heads) >= max(_MOSTLY * len(starts), _SEVERAL) else []


def _repeats(music: Music) -> Iterator[Span]:
    """Yield each repeat. One with no sign at its start goes back to the last, or the movement."""
    bars = music.bars
    starts = _repeat_barlines(bars) | {first for first, _ in music.movements()}
    starts |= {b for a, b in pairwise(bars) if bars[a].ending and not bars[b].ending}
    for number, bar in bars.items():
        if bar.laps:
            yield max(start for start in starts if start <= number), number


def _repeat_barlines(bars: Bars) -> frozenset[int]:
    """Find where a repeat begins or is over. The one between two endings divides nothing."""
    return frozenset(
        number
        for number, (before, bar) in enumerate(pairwise(bars.values()), 2)
        if bar.starts_repeat or (before.laps and not bar.ending)
    )


def _fresh_starts(signs: Sequence[Sign]) -> Iterator[int]:
    for sign in signs:
        if sign.tag == "Fermata":
            yield sign.measure + 1
        # "Meno mosso" has a capital, and "rit." and "a tempo" have none.
        elif sign.tag == "Tempo" and not sign.at and sign.text[:1].isupper():
            yield sign.measure


def _captions(signs: Sequence[Sign], lengths: Sequence[Fraction]) -> Iterator[Caption]:
    for sign in signs:
        gradual = sign.tag == "GradualTempoChange"
        if not (gradual or sign.tag in _CAPTIONS):
            continue
        for text in sign.parsed().findall("beginText" if gradual else "text")[:1]:
            # A note of a metronome mark is about as wide as a letter.
            words = (word if "Note" not in word else "o" for word in sign.text.split())
            lines = 1 + sum(1 for _ in text.iter("br")) + "".join(text.itertext()).count("\n")
            share = min(max(float(sign.at / (lengths[sign.measure - 1] or 1)), 0), 1)
            letters = len(" ".join(words)) // lines
            bold = gradual or sign.tag == "Tempo"
            yield Caption(sign.measure, share, letters, bold, bold or senses.is_a_tempo(sign.text))


def _read(music: Music) -> Form:
    bars, count = music.bars, len(music.bars)
    signs = [
        sign
        for sign in music.staves[0].signs
        if sign.visible and (sign.tag != "Text" or 1 < sign.measure <= count)
    ]
    lines = {1} | {m.index + 1 for m in music.measures[:-1] if m.breaks - {"nobreak"}}
    exercises = _exercises(lines, signs)
    headings = [*filter(_is_heading, signs), *exercises]
    # What follows a D.C. or D.S. is its coda, however the signs are labelled.
    landings = {bar.jump.then for bar in bars.values() if bar.jump} | {"codab"}
    codas = {number + 1 for number, bar in bars.items() if bar.jump}
    barlines = (sign for sign in music.staves[0].signs if sign.tag == "BarLine")
    return Form(
        measure_count=count,
        marks=tuple(_label(sign) for sign in signs if sign.tag == "RehearsalMark" and sign.tokens),
        headings=tuple(sorted(set(map(_label, headings)))),
        jumps=tuple(_label(sign) for sign in signs if sign.tag in ("Marker", "Jump")),
        codas=frozenset(codas | {number for number, bar in bars.items() if bar.labels & landings}),
        repeats=tuple(_repeats(music)),
        double_barlines=frozenset(sign.measure + 1 for sign in barlines if sign.subtype in _DOUBLE),
        repeat_barlines=_repeat_barlines(bars),
        fresh_starts=frozenset(_fresh_starts(signs)).union(lines if exercises else ()),
        poem=verses.read_poem(
            [staff for staff in music.staves if staff.shown and music.has_lyrics]
        ),
        captions=tuple(_captions(signs, music.lengths)),
        hidden_staves=tuple(staff.number for staff in music.staves if not staff.shown),
    )


def form_of(music: Music, movements: Sequence[Span]) -> Form:
    """Read the form of music that has these movements."""
    return replace(music.derived(_read), movement_starts=tuple(first for first, _ in movements))
