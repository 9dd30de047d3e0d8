"""Gives an import back its movements. MusicXML has no frames or sections, only words over a bar."""

from collections.abc import Sequence
from copy import deepcopy
from difflib import SequenceMatcher
from itertools import pairwise, takewhile

from lxml import etree

from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.movement_numbers import numbered, with_its_number
from castoff.engraving.rewriting.joining import heading
from castoff.engraving.score import links, outline, voices, xml
from castoff.engraving.score.apply import set_breaks
from castoff.engraving.score.credits import is_a_files_name, lines_of
from castoff.engraving.score.outline import PLACEHOLDERS

# Two titles that share more than this are one.
_ALIKE = 0.8
_WORDS = ("StaffText", "SystemText", "Tempo")


def _opening_texts(measure: xml.Element) -> list[tuple[xml.Element, str]]:
    events = (event for voice in measure.iterchildren("voice") for event in voices.events(voice))
    texts = (event.element for event in events if not event.at and event.element.tag in _WORDS)
    return [(text, "\n".join(" ".join(line.split()) for line in lines_of(text))) for text in texts]


def _heading(measure: xml.Element, *, expected: bool = False) -> tuple[int, str] | None:
    """Find the words at a measure's start that begin with a movement's number, and that number.

    One is `expected` where the movement before had such a heading.
    """
    texts = [words for _, words in _opening_texts(measure)]
    trio = any(words.lower().startswith("trio") for words in texts)
    for words in texts:
        found = None if words.isdigit() else numbered(words)
        if found and (found.sure or words.startswith("I")):
            # "2. solo" and "II. con sord." speak to a player, and at a Trio a bare "II." may.
            said = directions_in(found.rest)
            to_a_player = any(each.plays or each.muted is not None for each in said)
            if not ((trio and to_a_player) if expected else (trio or to_a_player)):
                return found.number, words
    return None


def _head(score: xml.Element, column: Sequence[xml.Element], words: str) -> None:
    """Move a heading from the staves into a frame. One that is also the tempo stays that."""
    texts = [text for measure in column for text, said in _opening_texts(measure) if said == words]
    for text in (each for each in texts if each.tag != "Tempo"):
        xml.remove(text)
    if all(text.tag != "Tempo" for text in texts):
        column[0].addprevious(frame := heading(words))
        if score.find("Staff/Measure/eid") is None:
            etree.strip_elements(frame, "eid")
        links.renumber(frame, f"heading {words}")


def _restate_time(measures: Sequence[xml.Element], at: int) -> None:
    """Open a movement with its time signature. The import drops one that changes nothing."""
    earlier = [sign for measure in measures[:at] for sign in measure.iterfind("voice/TimeSig")]
    if earlier and measures[at].find("voice/TimeSig") is None:
        etree.strip_elements(sign := deepcopy(earlier[-1]), "eid")
        voice = measures[at].findall("voice")[0]
        voice.insert(len(list(takewhile(lambda e: e.tag in ("Clef", "KeySig"), voice))), sign)


def restore_movements(score: xml.Element, musicxml: xml.Element) -> bool:
    """Head each movement with a frame, and end a section before it. Say whether there were any.

    One begins where the measures count afresh under its number. A Trio that counts afresh has no
    number, and stays in its movement, where its D.C. leads.
    """
    columns = list(zip(*map(outline.measures_of, score.findall("Staff")), strict=False))
    numbers = [xml.number(m.get("number"), -1) for m in musicxml.iterfind("part[1]/measure")]
    if len(numbers) != len(columns) or not columns:
        return False
    opening = _heading(columns[0][0])
    last, found = opening[0] if opening else 1, dict[int, str]()
    for at, (before, number) in enumerate(pairwise(numbers), 1):
        afresh = 0 <= number <= 1 < before
        headed = _heading(columns[at][0], expected=bool(opening or found)) if afresh else None
        if headed and headed[0] > last:
            last, found[at] = headed
    for at, words in found.items():
        _head(score, columns[at], words)
        xml.remove_all(columns[at][0], "noOffset")
        for measures in zip(*columns, strict=True):
            _restate_time(measures, at)
        ended = columns[at - 1][0]
        set_breaks(ended, outline.breaks_of(ended) - {"line"} | {"section"})
    if found and (opening := _heading(columns[0][0], expected=True)):
        _head(score, columns[0], opening[1])
    return bool(found)


def _says_the_same(work: str, name: str) -> bool:
    """Whether a movement's name only repeats the work's title, perhaps with more or with a slip."""
    work, name = work.casefold(), name.casefold()
    return work in name or SequenceMatcher(None, work, name).ratio() > _ALIKE


def restore_title(score: xml.Element, musicxml: xml.Element) -> bool:
    """Print the work's title where the import has only a movement's name. Say if it did.

    That name then stands under it, unless the movements have headings of their own.
    """
    work, name, number = (
        score.findtext(f"metaTag[@name='{tag}']", "").strip()
        for tag in ("workTitle", "movementTitle", "movementNumber")
    )
    texts = score.xpath("Staff[1]/VBox[not(preceding-sibling::Measure)]/Text")
    styled = {text.findtext("style", "").lower(): text for text in texts}
    title, subtitle = styled.get("title"), styled.get("subtitle")
    printed = tuple("\n".join(lines_of(text)) for text in (title, subtitle))
    if title is None or printed != (name, number) or work in ("", name, *PLACEHOLDERS):
        return False
    # A title that the file itself prints is its author's choice.
    if not number and (musicxml.find("credit") is not None or _says_the_same(work, name)):
        return False
    if subtitle is None:
        title.addnext(subtitle := xml.holding("Text", style="subtitle"))
    for text, words in ((title, work), (subtitle, with_its_number(number, name))):
        xml.remove_all(text, "text")
        text.append(xml.new("text", words))
    if "frame" in styled or is_a_files_name(name):
        xml.remove(subtitle)
    return True
