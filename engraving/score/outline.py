"""What layout needs to know of a document, small enough to keep when its XML tree is gone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from castoff.engraving.errors import BadFile
from castoff.engraving.score import xml
from castoff.engraving.score.edits import Raw
from castoff.engraving.score.signatures import taking_effect

Span = tuple[int, int]  # first and last measure
# What MuseScore and Finale put in a title or credit for want of anything.
PLACEHOLDERS = (
    *("Untitled score", "Composer / arranger", "Subtitle", "Title", "Composer"),
    *("Unbenannte Partitur", "Komponist / Arrangeur", "Untertitel"),
    *("Partition sans titre", "Compositeur / Arrangeur", "Sous-titre"),
    *("Partitura senza titolo", "Compositore / arrangiatore", "Sottotitolo"),
    *("Partitura sin título", "Compositor / arreglista", "Subtítulo"),
    *("Partitura sem título", "Compositor / arranjador"),
)
FRAME_TAGS = ("VBox", "TBox", "FBox", "HBox")
FIRST_VERSION_WITH_LOCKS = 450
OLD_STYLE_KEYS = {"Spatium": "spatium"} | {
    f"{text}Font{key}": f"{text}TextFont{key}"
    for text in ("staff", "system")
    for key in ("Face", "Size", "Style", "SpatiumDependent")
}
_SIZES = ("spatium", "pageWidth", "pageHeight", "pagePrintableWidth")
_LANDMARKS = ("RehearsalMark", "Tempo", "KeySig")
_PLAIN_BARLINES = (None, "normal", "dashed", "dotted", "tick", "short")
CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


@dataclass(slots=True)
class Measure:
    """What casting off needs to know of a measure."""

    index: int
    # As printed. A measure that is not counted shares the number before it, so a pickup is 0.
    no: int
    breaks: frozenset[str]
    stretch: float
    pickup: bool = False
    # These describe the barline that ends the measure.
    in_measure_repeat: bool = False
    in_volta: bool = False
    landmark: bool = False
    courtesy: bool = False


@dataclass(frozen=True, slots=True)
class Frame:
    """A box of text or empty space among the measures."""

    index: int
    after: int  # how many measures precede it
    vertical: bool
    height: float  # as stored; text can make it taller
    breaks: frozenset[str]
    gap: float | None = None  # under it, where that is not the style's
    fits_text: bool = False  # whether it ignores its stored height


@dataclass
class Outline:
    """A document's measures, frames and other facts, read once from its base."""

    version: int
    title: str | None
    staff_count: int
    measures: list[Measure]
    frames: list[Frame]
    locks: dict[int, int]  # first measure to last
    # The multimeasure rests as they were when the file was written: first measure to last.
    rests: dict[int, int]
    can_lock: bool
    first_page_number: int
    continuous_view: bool
    has_chord_symbols: bool
    # A sample of its Chinese, Japanese or Korean characters, which MuseScore's fonts lack.
    cjk: str
    meta: dict[str, str]
    inline_style: dict[str, Raw]
    # For each staff, the position of its instrument, from 0.
    players: tuple[int, ...] = ()

    def repeat_group(self, measure: int) -> Span:
        """Find the measures that share a repeat sign with this one, or else itself alone."""
        first = last = measure
        while first > 1 and self.measures[first - 2].in_measure_repeat:
            first -= 1
        while self.measures[last - 1].in_measure_repeat:
            last += 1
        return first, last


def score_of(root: xml.Element) -> xml.Element:
    """Find the `<Score>` of a tree, or refuse one that has no measures."""
    score = root.find("Score")
    if score is None or score.find("Staff/Measure") is None:
        raise BadFile("The score has no measures, so there is nothing to lay out.")
    return score


def is_rest_entry(measure: xml.Element) -> bool:
    """Whether this is the extra entry that follows a multimeasure rest's first measure."""
    return next(measure.iterchildren("multiMeasureRest"), None) is not None


def rest_entries(staff: xml.Element) -> set[xml.Element]:
    """Find all of a staff's rest entries at once, which is far quicker than asking each entry."""
    return set(staff.xpath("Measure[multiMeasureRest]"))


def measures_of(staff: xml.Element) -> list[xml.Element]:
    """List a staff's measures, without the entries of multimeasure rests."""
    return list(staff.xpath("Measure[not(multiMeasureRest)]"))


def by_entry(staff: xml.Element, *tags: str) -> dict[xml.Element, list[xml.Element]]:
    """Find the nodes with these tags in each of a staff's measures and frames that has any.

    One search of the staff is quicker than one of each measure, where the tags are many.
    """
    entries, found = set(staff.iterchildren("Measure", *FRAME_TAGS)), defaultdict(list)
    entry = staff
    for node in staff.iter("Measure", *FRAME_TAGS, *tags):
        if node in entries:
            entry = node
        elif node.tag in tags:
            found[entry].append(node)
    return dict(found)


def spans_of(staff: xml.Element) -> Iterator[tuple[xml.Element, int, int]]:
    """Yield each measure, rest entry and frame, with the first and last measure it stands for."""
    index, rests = 0, rest_entries(staff)
    for entry in staff.iterchildren("Measure", *FRAME_TAGS):
        if entry.tag != "Measure":
            yield entry, index + 1, index
        elif entry in rests:
            yield entry, index, index + int(xml.number(entry.findtext("multiMeasureRest"), 1)) - 1
        else:
            index += 1
            yield entry, index, index


def breaks_of(entry: xml.Element) -> frozenset[str]:
    return frozenset(mark.findtext("subtype", "line") for mark in entry.iterchildren("LayoutBreak"))


def locks_of(score: xml.Element) -> Iterator[tuple[xml.Element, int, int]]:
    """Yield each system lock, with its first and last measure."""
    locks = score.findall("SystemLocks/systemLock")
    if not locks:
        return
    spans = {e.findtext("eid"): (a, b) for e, a, b in spans_of(score.findall("Staff")[0])}
    for lock in locks:
        start, end = lock.findtext("startMeasure", ""), lock.findtext("endMeasure", "")
        if start in spans and end in spans and spans[start][0] <= spans[end][1]:
            yield lock, spans[start][0], spans[end][1]


def read_style(style: xml.Element | None) -> dict[str, Raw]:
    """Read the values of a `<Style>`."""
    return {
        OLD_STYLE_KEYS.get(entry.tag, entry.tag): dict(entry.attrib) or entry.text or ""
        for entry in (() if style is None else style)
        if isinstance(entry.tag, str)
    }


def check_sizes(style: Mapping[str, Raw]) -> None:
    """Refuse a style whose staff or page has no size. Every length is measured by them."""
    for key in _SIZES:
        if xml.number(str(style.get(key, 1)), 1) <= 0:
            raise BadFile(
                f"Its {key} is {style[key]!s:.20}, so nothing can be drawn. Set a size in "
                "MuseScore, under Format > Page settings, and save it again."
            )


def fraction(text: str | None) -> Fraction | None:
    """Parse "3/4". None if it is no fraction."""
    found = re.fullmatch(r"(-?\d{1,9})/([1-9]\d{0,8})", text or "")
    return Fraction(int(found[1]), int(found[2])) if found else None


def read_outline(root: xml.Element) -> Outline:
    """Read the outline of a document's tree."""
    score = score_of(root)
    staves = score.findall("Staff")
    top = measures_of(staves[0])
    measures = read_measures(staves[0])
    _mark_phrasing(measures, top)
    for staff in staves:
        _mark_staff(measures, measures_of(staff))
    frames = [(e, last) for e, _, last in spans_of(staves[0]) if e.tag != "Measure"]
    meta = {tag.get("name", ""): tag.text or "" for tag in score.iterchildren("metaTag")}
    version = file_version(root)
    words = "".join("".join(text.itertext()) for text in score.iter("text", "longName"))
    return Outline(
        version=version,
        title=_title(staves[0], meta),
        staff_count=len(staves),
        measures=measures,
        frames=[
            Frame(
                index,
                after,
                entry.tag != "HBox",
                xml.number(entry.findtext("height"), 10),
                breaks_of(entry),
                xml.number(gap, 0) if (gap := entry.findtext("bottomGap")) else None,
                entry.tag != "VBox" or entry.findtext("boxAutoSize") != "0",
            )
            for index, (entry, after) in enumerate(frames, 1)
        ],
        locks={first: last for _, first, last in locks_of(score)},
        rests={
            first: last
            for entry, first, last in spans_of(staves[0])
            if entry.tag == "Measure" and is_rest_entry(entry)
        },
        can_lock=version >= FIRST_VERSION_WITH_LOCKS and all(m.findtext("eid") for m in top),
        first_page_number=int(xml.number(score.findtext("page-offset"), 0)) + 1,
        continuous_view=score.find("layoutMode") is not None,
        has_chord_symbols=next(score.iter("Harmony"), None) is not None,
        cjk="".join(list(dict.fromkeys(CJK.findall(words)))[:40]),
        meta=meta,
        inline_style=read_style(score.find("Style")),
        players=tuple(
            at
            for at, part in enumerate(score.iterchildren("Part"))
            for _ in part.iterchildren("Staff")
        ),
    )


def _title(staff: xml.Element, meta: dict[str, str]) -> str | None:
    titles = [
        xml.plain_text(text.find("text"))
        for text in staff.iterfind("VBox/Text")
        if text.findtext("style", "").lower() == "title"
    ]
    tags = (meta.get(tag) for tag in ("workTitle", "movementTitle"))
    return next(filter(None, [*titles, *(tag for tag in tags if tag not in PLACEHOLDERS)]), None)


def read_measures(staff: xml.Element) -> list[Measure]:
    """Read the top staff's measures, and work out their printed numbers."""
    measures: list[Measure] = []
    counted = 0
    for entry, index, _ in spans_of(staff):
        if entry.tag == "Measure":
            if is_rest_entry(entry):
                continue
            counted += int(xml.number(entry.findtext("noOffset"), 0))
            counted += entry.findtext("irregular", "0") == "0"
            stretch = xml.number(entry.findtext("stretch"), 1.0)
            measures.append(Measure(index, counted, breaks_of(entry), stretch))
        if restarts_numbers(entry):
            counted = 0
    return measures


def restarts_numbers(entry: xml.Element) -> bool:
    """Whether the measure after this measure or frame is counted as the first."""
    return any(
        mark.findtext("subtype") == "section" and mark.findtext("startWithMeasureOne") != "0"
        for mark in entry.iterchildren("LayoutBreak")
    )


def _mark_phrasing(measures: list[Measure], entries: list[xml.Element]) -> None:
    """Note the pickups, landmarks and voltas that the top staff shows."""
    time = Fraction(1)
    starts_phrase = True
    metres = list(taking_effect(entries, "TimeSig"))
    for at, (measure, entry) in enumerate(zip(measures, entries, strict=True)):
        for sign in metres[at]:
            time = fraction(f"{sign.findtext('sigN')}/{sign.findtext('sigD')}") or time
        starts_phrase |= entry.find("startRepeat") is not None
        measure.pickup = starts_phrase and (fraction(entry.get("len")) or time) < time
        measure.landmark = entry.find("endRepeat") is not None or any(
            line.findtext("subtype") not in _PLAIN_BARLINES
            for line in entry.iterfind("voice/BarLine")
        )
        starts_phrase = measure.landmark or "section" in measure.breaks
        if at and next(entry.iter("startRepeat", *_LANDMARKS), None) is not None:
            measures[at - 1].landmark = True
        for volta in entry.iterfind("voice/Spanner[@type='Volta']/next/location"):
            length = int(xml.number(volta.findtext("measures"), 0))
            length += (fraction(volta.findtext("fractions")) or 0) > 0
            for inside in measures[at : at + max(length - 1, 0)]:
                inside.in_volta = True


def _mark_staff(measures: list[Measure], entries: list[xml.Element]) -> None:
    changes = list(taking_effect(entries, "KeySig", "TimeSig"))
    for before, entry, signs in zip(measures, entries[1:], changes[1:], strict=False):
        if xml.number(entry.findtext("measureRepeatCount"), 0) > 1:
            before.in_measure_repeat = True
        if signs:
            before.courtesy = True


def file_version(root: xml.Element) -> int:
    """Read a tree's file version as a number: 470 for "4.70"."""
    found = re.fullmatch(r"(\d{1,3})\.(\d{1,2})(?:\.\d+)?", root.get("version", ""))
    if found is None:
        raise BadFile("The score does not say which MuseScore file version it has.")
    return int(found[1]) * 100 + int(found[2].ljust(2, "0"))
