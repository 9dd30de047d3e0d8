"""A new part's style: the score's typefaces and notation, on a player's page."""

from collections.abc import Iterable, Iterator

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import Staff
from castoff.engraving.parts.running_heads import running_heads
from castoff.engraving.parts.text_sizes import style_sizes
from castoff.engraving.score import xml
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.score.elements import elements_of
from castoff.engraving.style import presets
from castoff.engraving.style.legacy import chord_gap_key

# One side of Letter, Legal, Tabloid, and the 9 by 12 and octavo of American publishers, in inches.
_AMERICAN_SIDES = (8.5, 11, 12, 10.5)
# In sp: the furthest from its staff that each kind of mark starts. MuseScore 3 had them up to 4 sp
# away, which on a part's page is midway to the next line.
_FURTHEST = {
    "dynamicsPosAbove": -1.5,
    "dynamicsPosBelow": 2.5,
    "hairpinPosAbove": -2,
    "hairpinPosBelow": 2,
    "hairpinLinePosAbove": -1.5,
    "hairpinLinePosBelow": 2.5,
    "expressionOffset": 2.5,
    "staffTextPosAbove": -1,
    "staffTextPosBelow": 2.5,
    "systemTextPosAbove": -2,
    "tempoPosAbove": -2,
    "tempoChangePosAbove": -2,
    "pedalPosBelow": 2.5,
    "ottavaPosAbove": -2,
    "ottavaPosBelow": 2,
    "rehearsalMarkPosAbove": -2,
    "measureNumberPosAbove": -2,
    "measureNumberPosBelow": 2,
    "measureNumberAlternatePosAbove": -4,
    "measureNumberAlternatePosBelow": 4,
}
# In sp: the least white between the ink of one line and that of the next. A mark stands up to
# 1.5 from its own ink, and should be twice as far from any other. MuseScore 3 left 0.5.
_BETWEEN_INK = 3.0
# Each is at least this. An old file's segno is the size of a letter, a tempo's tails reach into
# the number of a rest, and marks that are a quarter of a space apart read as one.
_LEAST = {
    "minVerticalDistance": _BETWEEN_INK,
    "repeatLeftMusicalSymbolSize": 18,
    "tempoMinDistance": 1,
    "skylineMinHorizontalClearance": 0.5,
}
# In sp. MuseScore lifts an ending's line over a chord symbol, and leaves its number beside that.
_OVER_AN_ENDINGS_NUMBER = 2
# In sp: the white between two notes that keeps a "12" over one clear of a "23" over the next.
_FOR_VALVES = 1.7
# In sp. A cue's small notes leave its words no more than the least distance.
_A_WORD_SPACE = 0.7
_WORDED_HAIRPINS = ("2", "3")


def usual_paper(score: Draft) -> str:
    """Name the paper of a score's new parts: that of its own part of the world."""
    sides = (score.number("pageWidth"), score.number("pageHeight"))
    american = any(abs(side - inches) < 0.03 for side in sides for inches in _AMERICAN_SIDES)
    return "letter" if american else "a4"


def _numbers_every_measure(score: Draft) -> bool:
    keys = ("showMeasureNumber", "measureNumberSystem", "measureNumberInterval")
    return [score.number(key) for key in keys] == [1, 0, 1]


def _has_wedges_on_lines(staff: Staff) -> bool:
    """Whether a hairpin lies along a "cresc." line, so that the two need their own levels."""
    spans = [(s.subtype, s.position, s.end) for s in staff.nuances if s.tag == "HairPin" and s.end]
    lines = [(start, end) for kind, start, end in spans if kind in _WORDED_HAIRPINS]
    wedges = [(start, end) for kind, start, end in spans if kind not in _WORDED_HAIRPINS]
    return any(a < end and start < b for start, end in lines for a, b in wedges)


def _placement(score: Draft) -> Iterator[SetStyle]:
    """Yield the edits that keep marks near their own staff, and away from the next line."""
    for key, furthest in _FURTHEST.items():
        own = score.raw_style(key)
        if isinstance(own, dict) and xml.number(own.get("y"), 0) / furthest > 1:
            if key.startswith("hairpinLine") and any(map(_has_wedges_on_lines, score.music.staves)):
                continue
            yield SetStyle(key, own | {"y": f"{furthest:g}"})
    least = _LEAST | {chord_gap_key(score.outline.version): 1}
    if any(each.type in ("HARMONY", "FINGERING") for each in elements_of(score.document)):
        least["voltaMinDistance"] = _OVER_AN_ENDINGS_NUMBER
    if score.music.has_lyrics:
        least["lyricsMinDistance"] = _A_WORD_SPACE
    yield from (SetStyle(key, f"{n:g}") for key, n in least.items() if score.number(key) < n)


def for_fingerings(part: xml.Element, instruments: Iterable[Instrument]) -> list[SetStyle]:
    """List the edit that makes room for a wind player's fingerings. MuseScore makes none."""
    chords = part.xpath("Score/Staff/Measure/voice/Chord[Note/Fingering[string-length(text) > 1]]")
    # Some bands type them as staff text, over every note.
    texts = part.iterfind("Score/Staff/Measure/voice/StaffText/text")
    typed = sum(xml.plain_text(text).isdigit() for text in texts)
    many = chords[1:] or 2 * typed > len(part.findall("Score/Staff/Measure/voice/Chord"))
    wind = any(each.family in WINDS for each in instruments)
    return [SetStyle("minNoteDistance", f"{_FOR_VALVES:g}")] if wind and many else []


def part_style(score: Draft, *, titled: bool) -> list[SetStyle]:
    """List the style edits that turn the score's style into a part's."""
    edits = [
        *presets.preset(f"part_{usual_paper(score)}").edits_for(score),
        *(SetStyle(key, "0") for key in ("concertPitch", "rehearsalMarkPlacement")),
        # An import names a solo's instrument on every line, and a part has its name at the top.
        SetStyle("hideInstrumentNameIfOneInstrument", "1"),
        *_placement(score),
        *style_sizes(score),
    ]
    metres = score.raw_style("timeSigNormalScale")
    if isinstance(metres, dict) and xml.number(metres.get("h"), 1) > 1:
        edits.append(SetStyle("timeSigNormalScale", {"w": "1", "h": "1"}))
    if _numbers_every_measure(score):  # A band is rehearsed by those numbers.
        edits = [edit for edit in edits if edit.key != "measureNumberSystem"]
    return [*edits, *running_heads(score, titled=titled)]
