"""What a score tells every player, from whichever staff carries it, once each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, TypeAlias

from lxml import etree

from castoff.engraving.form import repeats, wording
from castoff.engraving.form.signs import PLAIN_TEXTS, Sign, reach, signs_of
from castoff.engraving.score import elements, outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.elements import shown_staves

__all__ = ["Instruction", "Instructions", "Kind", "family_of", "held_apart", "instructions_of"]

Kind: TypeAlias = Literal[
    "tempo",
    "rehearsal mark",
    "time signature",
    "start repeat",
    "end repeat",
    "ending",
    "jump",
    "fermata",
    "caesura",
    "general pause",
    "heading",
    "text",
]

_KINDS: dict[str, Kind] = {
    "Tempo": "tempo",
    "GradualTempoChange": "tempo",
    "TripletFeel": "tempo",
    "RehearsalMark": "rehearsal mark",
    "TimeSig": "time signature",
    "startRepeat": "start repeat",
    "endRepeat": "end repeat",
    "Volta": "ending",
    "Marker": "jump",
    "Jump": "jump",
    "Fermata": "fermata",
    "Breath": "caesura",
}
_IN_WORDS = ("tempo", "jump", "general pause", "heading", "text")
_WORDLESS = ("start repeat", "fermata", "caesura")
# A copy belongs to its part alone, and is placed afresh on that part's page.
_NOT_COPIED = (
    *("eid", "linkedTo", "linked", "linkedMain", "positionLinkedToMaster", "track"),
    *("appearanceLinkedToMaster", "offset", "minDistance", "autoplace", "placement", "Segment"),
    *("color", "lineColor", "frameFgColor", "frameBgColor"),
)
# All that plain words take with them: the rest, such as a change of sound, is their own staff's.
_TYPOGRAPHY = ("text", "family", "size", "bold", "italic", "underline", "frameType")


@dataclass(frozen=True)
class Instruction:
    """One thing that every part must show."""

    kind: Kind
    measure: int  # from 1
    at: Fraction
    # Where the note under a fermata ends.
    until: Fraction
    text: str
    tokens: frozenset[str]
    tag: str
    # Its XML, fit to go into any part.
    markup: str
    # For a line: the measure, time and XML of its end.
    end: tuple[int, Fraction, str] | None = None
    # The other time signatures that some staff has in its place.
    others: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        """What a message calls it."""
        if self.kind in (*_WORDLESS, "end repeat"):
            return self.kind
        return f"{self.kind} {wording.for_people(self.text)[: elements.MAX_TEXT]!r}"


@dataclass(frozen=True)
class Instructions:
    """A score's instructions, and the texts that may or may not be such."""

    certain: tuple[Instruction, ...]
    doubtful: tuple[Instruction, ...]


def family_of(sign: Sign | Instruction) -> str:
    """Name what a sign can stand in for. Words can for any others, however they were entered."""
    kind = _KINDS.get(sign.tag, "text")
    return "words" if kind in _IN_WORDS else kind


def held_apart(fermatas: Iterable[Sign]) -> list[Sign]:
    """Keep one of the fermatas, or caesuras, that fall together in a measure."""
    apart: list[Sign] = []
    for sign in sorted(fermatas, key=lambda sign: (sign.until, sign.at)):
        if not apart or (sign.at >= apart[-1].until and sign.at != apart[-1].at):
            apart.append(sign)
    return apart


def _is_excluded(sign: Sign) -> bool:
    """Whether the author has kept it, or its frame, out of the parts."""
    holder = next(sign.element.iterancestors(*outline.FRAME_TAGS), sign.element)
    return "1" in (each.findtext("excludeFromParts") for each in (sign.element, holder))


def _is_plain(sign: Sign) -> bool:
    """Whether MuseScore takes a text or line for one staff's own."""
    everyones = sign.element.get("system") == "1" or sign.element.findtext("systemFlag") == "1"
    return sign.tag in (*PLAIN_TEXTS, "TextLine") and not everyones


def _copy(sign: Sign) -> xml.Element:
    """Copy a sign for a part. Plain words become a system text, which stands above."""
    copy = deepcopy(sign.element)
    copy.tail = None
    if sign.tag in (*PLAIN_TEXTS, "Text"):
        slanted = sign.tag == "Expression" or copy.findtext("style", "").lower() == "expression"
        kept = list(copy.iterchildren(*_TYPOGRAPHY))
        copy = xml.new("SystemText")
        copy.extend([xml.new("italic", "1")] * slanted + kept)
    xml.remove_all(copy, *_NOT_COPIED)
    if sign.tag == "TextLine":
        copy.set("system", "1")
    if sign.tag == "Fermata":
        for subtype in copy.iterchildren("subtype"):
            subtype.text = (subtype.text or "").replace("Below", "Above")
    return copy


def _line_end(line: Sign, way: str, measures: int, beats: Fraction) -> xml.Element:
    spanner = xml.new("Spanner", type=line.tag)
    location = etree.SubElement(etree.SubElement(spanner, way), "location")
    location.append(xml.new("measures", str(measures)))
    location.append(xml.new("fractions", f"{beats.numerator}/{beats.denominator}"))
    return spanner


def _instruction(sign: Sign, kind: Kind) -> Instruction:
    copy, end = _copy(sign), None
    if sign.is_line:
        measures, beats = reach(next(sign.element.iterancestors()), "next")
        closing = etree.tostring(_line_end(sign, "prev", -measures, -beats), encoding="unicode")
        end = (sign.measure + measures, sign.at + beats, closing)
        line, copy = copy, _line_end(sign, "next", measures, beats)
        copy.insert(0, line)
    markup = etree.tostring(copy, encoding="unicode")
    return Instruction(
        kind, sign.measure, sign.at, sign.until, sign.text, sign.tokens, sign.tag, markup, end
    )


def _by_staff(signs: Iterable[Sign]) -> list[list[Sign]]:
    staves = defaultdict(list)
    for sign in signs:
        staves[sign.staff].append(sign)
    return list(staves.values())


def _pauses(signs: Sequence[Sign], kind: Kind) -> Iterator[Instruction]:
    """Yield one measure's fermatas, or its caesuras: as many as the staff with the most has.

    Staves often mark one pause on different beats, so theirs are never added up.
    """

    def together(sign: Sign) -> list[Sign]:
        return [s for s in signs if s.at == sign.at or (s.at < sign.until and sign.at < s.until)]

    staves = [held_apart(own) for own in _by_staff(signs)]
    for sign in max(staves, key=lambda own: (len(own), sum(len(together(s)) for s in own))):
        # The shortest note that is held tells best when the music stops.
        alone = (s for s in together(sign) if sign.at <= s.at and s.until <= sign.until)
        yield _instruction(min(alone, key=lambda s: s.until - s.at), kind)


def _metre(
    signs: Sequence[Sign], hidden: Sequence[Sign], staff_count: int
) -> Iterator[Instruction]:
    """Yield a measure's time signature, unless it is only a few staves' own.

    A score may print it on one staff and hide it on the rest.
    """
    usual = Counter(sign.text for sign in signs)
    if 2 * len(_by_staff([*signs, *(h for h in hidden if h.text in usual)])) > staff_count:
        sign = next(sign for sign in signs if sign.text == usual.most_common(1)[0][0])
        yield replace(_instruction(sign, "time signature"), others=frozenset(usual))


def _once_each(found: Sequence[tuple[Sign, Kind]]) -> Iterator[Instruction]:
    """Yield one measure's texts, lines and signs, without those that another staff repeats."""
    kept: list[Sign] = []
    # A proper mark before plain words, and the fuller wording first.
    for sign, kind in sorted(found, key=lambda f: (_is_plain(f[0]), -len(f[0].tokens))):
        if not any(
            family_of(other) == family_of(sign)
            and (sign.tokens <= other.tokens if _is_plain(sign) else sign.tokens == other.tokens)
            and (other.staff != sign.staff or other.at == sign.at)
            for other in kept
        ):
            kept.append(sign)
            yield _instruction(sign, kind)


def _sense(sign: Sign, top: int, numbered: set[int]) -> tuple[Kind, bool] | None:
    """Give the kind of instruction that a sign is, and whether that is certain."""
    if sign.tag in _KINDS:
        kind = _KINDS[sign.tag]
        return (kind, True) if sign.tokens or kind in _WORDLESS else None
    if sign.tag == "Text":
        titled = sign.element.findtext("style", "").lower() in ("title", "subtitle")
        is_heading = titled or wording.is_numeral(sign.text) or _says_heading(sign.text)
        return ("heading", True) if is_heading and sign.tokens else None
    above = sign.element.findtext("placement") != "below" and sign.tag != "Expression"
    sense = wording.sense_of(sign.text, prominent=above and sign.staff == top)
    if not _is_plain(sign):
        return (sense.kind if sense else "text", True) if sign.tokens else None
    if wording.is_numeral(sign.text) and sign.staff == top and sign.measure in numbered:
        # Alone, a "I." over the first measure may be for the first player.
        return ("heading", len(numbered) > 1) if above and not sign.at else None
    return sense


def _says_heading(text: str) -> bool:
    return wording.sense_of(text, prominent=True) == ("heading", True)


def _numbered_movements(document: Document, score: xml.Element, signs: Iterable[Sign]) -> set[int]:
    """Find the first measures of the movements that open with a Roman numeral."""
    bars = repeats.read_bars(outline.measures_of(score.findall("Staff")[0]))
    starts = {1, *(end + 1 for end in repeats.movement_ends(Draft(document), bars))}
    starts |= {measure.index for measure in document.outline.measures if measure.no <= 1}
    texts = (sign for sign in signs if sign.measure in starts and sign.tag in PLAIN_TEXTS)
    return {sign.measure for sign in texts if wording.is_numeral(sign.text.partition(" ")[0])}


def _read(document: Document) -> Instructions:
    score = outline.score_of(document.tree())
    shown = shown_staves(score) or [1]
    every = list(signs_of(score))
    hidden_metres = [sign for sign in every if sign.tag == "TimeSig" and not sign.visible]
    signs = [
        sign
        for sign in every
        if sign.visible and not _is_excluded(sign)
        # MuseScore prints a hidden staff's system marks over the next staff.
        if sign.staff in shown or not (_is_plain(sign) or sign.tag in ("Fermata", "Breath"))
    ]
    numbered = _numbered_movements(document, score, signs)
    groups: dict[tuple[int, str, bool], list[tuple[Sign, Kind]]] = defaultdict(list)
    for sign in signs:
        if sense := _sense(sign, shown[0], numbered):
            groups[sign.measure, family_of(sign), sense[1]].append((sign, sense[0]))
    found: dict[bool, list[Instruction]] = {True: [], False: []}
    for (measure, family, certain), group in sorted(groups.items()):
        own, kind = [sign for sign, _ in group], group[0][1]
        if family in ("fermata", "caesura"):
            found[certain] += _pauses(own, kind)
        elif family == "time signature":
            hidden = [sign for sign in hidden_metres if sign.measure == measure]
            found[certain] += _metre(own, hidden, document.outline.staff_count)
        else:
            found[certain] += _once_each(group)
    return Instructions(tuple(found[True]), tuple(found[False]))


def instructions_of(full_score: Document) -> Instructions:
    """Read a score's instructions, in the order of its measures."""
    return full_score.derived(_read)
