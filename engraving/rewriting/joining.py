"""Writes one score of several, each as a movement. `concert/joining.py` decides who is who."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import groupby, takewhile
from typing import NamedTuple

from lxml import etree

from castoff.engraving.music.names import Name
from castoff.engraving.music.reading import Instrument
from castoff.engraving.rewriting.joined_staves import InstrumentWriter, Movement, Source
from castoff.engraving.rewriting.staves import FOR_EVERYONE, bracket_together, cut_loose, rename
from castoff.engraving.rewriting.system_marks import marks_of_score, put_marks
from castoff.engraving.score import links, outline, roster, xml
from castoff.engraving.score.apply import set_breaks
from castoff.engraving.score.outline import PLACEHOLDERS

_OF_ONE_FILE = ("Order", "SystemObjects", "SystemLocks", "layoutMode", "Score", "page-offset")
_OF_ONE_MOVEMENT = ("movementNumber", "movementTitle")
_HEADING_HEIGHT, _A_LINE, _HEADING_POINTS = 5, 3, "14"


class Row(NamedTuple):
    """One instrument of the joined score."""

    name: Name
    # For each movement. None where it is tacet.
    sources: tuple[Source | None, ...]
    # The movement whose description of it the joined score begins with.
    home: int


class Setting(NamedTuple):
    """How one movement stands in the joined score."""

    heading: str
    # The words of its title block that the heading, or the work's own block, says already.
    said: frozenset[str]
    # Whether its lines and pages were chosen for the joined score's paper and staff.
    keeps_its_breaks: bool


def _instrument(movements: Sequence[Movement], row: Row, at: int) -> Instrument:
    source = row.sources[at]
    assert source
    return movements[at].music.instruments[source.position - 1]


def _setup(movements: Sequence[Movement], row: Row, main: int) -> xml.Element:
    """Make a row's `<Part>`, with as many staves as it ever has."""
    parts = {
        at: movements[at].score.findall("Part")[source.position - 1]
        for at, source in enumerate(row.sources)
        if source
    }
    widest = max(parts, key=lambda at: (len(parts[at].findall("Staff")), at == main))
    setup = deepcopy(parts[widest])
    for old in setup.findall("Instrument")[:1]:
        setup.replace(old, deepcopy(parts[row.home].findall("Instrument")[0]))
    if any(part.findtext("show") != "0" for part in parts.values()):
        xml.remove_all(setup, "show")
    if row.name.plain != roster.name_of(setup):
        rename(setup, row.name)
    return setup


def _bracket(setups: Sequence[xml.Element], families: Sequence[object]) -> None:
    """Bracket each family anew, and draw its barlines through. A keyboard keeps its brace."""
    for setup in setups:
        cut_loose(setup)
    for family, group in groupby(zip(setups, families, strict=True), lambda each: each[1]):
        own = [setup for setup, _ in group]
        if len(own) > 1 and family not in ("keyboard", None):
            bracket_together(own, barlines=family != "voice")


def heading(words: str) -> xml.Element:
    """Make the frame that heads a movement. Its eids are still to be numbered."""
    text = xml.holding("Text", eid="", style="frame", align="center,center", position="center")
    text.append(printed := xml.new("text"))
    # A size that is no part of the words is lost from a part when MuseScore opens its score.
    printed.extend([xml.new("font", size=_HEADING_POINTS), xml.new("b", words)])
    height = _HEADING_HEIGHT + _A_LINE * words.count("\n")
    frame = xml.holding("VBox", eid="", height=str(height), boxAutoSize="0")
    frame.append(text)
    return frame


def _opening(frames: Sequence[xml.Element], setting: Setting, *, first: bool) -> list[xml.Element]:
    """Give a movement's frames, without what is said already, and its heading.

    The first movement's frames are the work's, and so stand before that.
    """
    kept = []
    for frame in map(deepcopy, frames):
        for text in frame.findall("Text"):
            if xml.plain_text(text.find("text")) in {"", *setting.said, *PLACEHOLDERS}:
                frame.remove(text)
        if frame.find("Text") is not None or (first and frame.find("Image") is not None):
            kept.append(frame)
    return [*kept, heading(setting.heading)] if first else [heading(setting.heading), *kept]


def _entries(
    movement: Movement, setting: Setting, measures: Iterator[xml.Element], *, first: bool
) -> list[xml.Element]:
    """Give the joined top staff's measures one movement's frames, repeats, numbers and breaks."""
    source = list(movement.score.findall("Staff")[0].iterchildren("Measure", *outline.FRAME_TAGS))
    frames = list(takewhile(lambda entry: entry.tag in ("VBox", "TBox"), source))
    entries = _opening(frames, setting, first=first)
    for entry in source[len(frames) :]:
        entries.append(own := next(measures) if entry.tag == "Measure" else deepcopy(entry))
        if entry.tag == "Measure":
            own[:0] = map(deepcopy, entry.iterchildren(*FOR_EVERYONE))
        if not setting.keeps_its_breaks:
            set_breaks(own, outline.breaks_of(own) - {"line", "page"})
            xml.remove_all(own, "stretch")
    return entries


def _end(entries: Sequence[xml.Element]) -> None:
    """End a movement, so that the next begins a page and counts its measures from 1."""
    last = [entry for entry in entries if entry.tag == "Measure"][-1]
    set_breaks(last, frozenset())
    set_breaks(last, frozenset({"section"}))
    set_breaks(entries[-1], outline.breaks_of(entries[-1]) - {"line"} | {"page"})


def _top(staff: xml.Element, movements: Sequence[Movement], settings: Sequence[Setting]) -> None:
    """Give the joined top staff what each movement holds for everyone."""
    measures, entries = iter(staff.findall("Measure")), list[xml.Element]()
    for at, (movement, setting) in enumerate(zip(movements, settings, strict=True)):
        own = xml.new("Staff")
        own.extend(_entries(movement, setting, measures, first=not at))
        put_marks(own, marks_of_score(movement.score.findall("Staff")))
        if at < len(movements) - 1:
            _end(list(own))
        entries += own
    staff[:] = entries


def _number(setups: Sequence[xml.Element], staves: Sequence[xml.Element]) -> None:
    for number, setup in enumerate(setups, 1):
        setup.set("id", str(number))
    described = (staff for setup in setups for staff in setup.iterchildren("Staff"))
    for number, (setup, staff) in enumerate(zip(described, staves, strict=True), 1):
        staff.set("id", str(number))
        if "id" in setup.attrib:
            setup.set("id", str(number))


def _tags(movements: Sequence[Movement]) -> Iterator[xml.Element]:
    """Yield the first movement's properties, with the copyright notices of all."""
    tags = movements[0].score.iterchildren("metaTag")
    yield from (deepcopy(t) for t in tags if t.get("name") not in (*_OF_ONE_MOVEMENT, "copyright"))
    notices = (each.score.findtext("metaTag[@name='copyright']", "").strip() for each in movements)
    once = {"".join(notice.casefold().split()): notice for notice in notices if notice}
    yield xml.new("metaTag", "\n".join(once.values()), name="copyright")


def joined(
    movements: Sequence[Movement],
    rows: Sequence[Row],
    settings: Sequence[Setting],
    main: int,
    head: xml.Element,
    *,
    concert: bool,
) -> xml.Element:
    """Write the joined score's tree. It has the style of the movement `main`.

    `head` is an empty `<museScore>` of the version that it is to have.
    """
    version = outline.file_version(head)
    for movement in movements:
        for entry in movement.score.findall("Staff/Measure[multiMeasureRest]"):
            xml.remove(entry)
    setups, staves = [_setup(movements, row, main) for row in rows], list[xml.Element]()
    models = [_instrument(movements, row, row.home) for row in rows]
    for row, setup, model in zip(rows, setups, models, strict=True):
        writer = InstrumentWriter(setup, model, version, concert=concert)
        for movement, source in zip(movements, row.sources, strict=True):
            writer.add(movement, source)
        staves += writer.staves
    as_there = [Source(each.position) for each in movements[main].music.instruments]
    if [row.sources[main] for row in rows] != as_there:
        _bracket(setups, [model.family for model in models])
    _top(staves[0], movements, settings)
    _number(setups, staves)
    head.append(score := xml.new("Score"))
    others = ("Part", "Staff", "metaTag", *_OF_ONE_FILE)
    score.extend(deepcopy(each) for each in movements[main].score if each.tag not in others)
    score.extend(_tags(movements))
    score.extend([*setups, *staves])
    links.renumber(head, "joined")
    if version < outline.FIRST_VERSION_WITH_LOCKS:
        etree.strip_elements(head, "eid", with_tail=False)
    return head
