"""Sets a wind or string player's line as one line, without what the score's page left on it."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy

from lxml import etree

from castoff.engraving.music import markings
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.vocabulary import spelt
from castoff.engraving.score import elements, voices, xml
from castoff.engraving.score.placement import rows_of, side_of

_UNDER_THE_STAFF = ("Dynamic", "Expression")


def _is_one_line(measure: xml.Element, *, stops: bool) -> bool:
    """With `stops`, a chord is one player's double stop, and else it may be two players'."""
    in_parts = measure.xpath("voice[position() > 1]/Chord | voice/Chord/Lyrics")
    return not in_parts and (stops or not measure.xpath("voice/Chord/Note[2]"))


def _said(mark: xml.Element) -> str:
    words = markings.spelt_out(spelt(mark.find("text")))
    return words or mark.findtext("subtype", "")


def _is_a_swell(line: xml.Element) -> bool:
    return markings.swell_in(xml.plain_text(line.find("beginText"))) is not None


def _is_for_two(text: xml.Element) -> bool:
    return (
        re.fullmatch(r"(?:[aà]|zu)\.? ?2\.?", xml.plain_text(text.find("text")), re.I) is not None
    )


def _beats(measure: xml.Element) -> Iterator[list[xml.Element]]:
    """Yield the dynamics and expressions of each beat, the dynamics first."""
    in_turn = {mark for row in rows_of(measure) for mark in row}
    for marks in voices.by_time(measure, *_UNDER_THE_STAFF):
        shown = (mark for mark in marks if elements.is_visible(mark) and mark not in in_turn)
        yield sorted(shown, key=lambda mark: str(mark.tag))


def _once(marks: Sequence[xml.Element]) -> list[xml.Element]:
    """Take out each mark that says what an earlier one does, and give the others."""
    kept = {_said(mark): mark for mark in reversed(marks)}
    for mark in marks:
        if kept[_said(mark)] is not mark:
            xml.remove(mark)
    return [mark for mark in marks if kept[_said(mark)] is mark]


def _as_one_phrase(marks: Sequence[xml.Element]) -> None:
    """Join a dynamic that was typed as an expression to its words. MuseScore would stack them."""
    texts = [text for mark in marks if mark.tag == "Expression" for text in mark.findall("text")]
    signs = [t for t in texts if t.findall("sym") and not "".join(t.xpath("text()")).strip()]
    if len(marks) == len(texts) == 2 and len(signs) == 1:
        (sign,), (words,) = signs, (text for text in texts if text not in signs)
        symbols = [deepcopy(symbol) for symbol in sign.iterchildren("sym")]
        symbols[-1].tail, words.text = f" {words.text or ''}", None
        words[:0] = symbols
        xml.remove(next(sign.iterancestors()))
        # With no id it is the part's own, and MuseScore does not link it to the score's words.
        xml.remove_all(next(words.iterancestors()), "eid")


def _tells_nothing(text: xml.Element, instrument: Instrument) -> bool:
    """Whether a text only says which of a pair plays: a bare "1.", or the other's "1. solo"."""
    said = directions_in(xml.plain_text(text.find("text")))
    if len(said) != 1 or not isinstance(players := said[0].plays, tuple):
        return False
    is_the_others = {*players}.isdisjoint(instrument.name.figures)
    return not said[0].words or (is_the_others and said[0].words.lower() == "solo")


def _show_rests(measure: xml.Element) -> None:
    """Show the rests that were hidden beside another player's, or the measure would look short."""
    notes = measure.findall("voice/Chord/Note")
    plain = measure.get("len") is None and not measure.xpath("voice[position() > 1]/Rest")
    if plain and notes and all(map(elements.is_visible, notes)):
        for rest in measure.findall("voice/Rest"):
            etree.strip_elements(rest, "visible", with_tail=False)


def drop_unread_dynamics(staff: xml.Element) -> None:
    """Take out the name that an import prints for a dynamic which it could not read."""
    unread = "Measure/voice/Dynamic[text = $name or (subtype = $name and not(text))]"
    for mark in staff.xpath(unread, name=markings.UNREAD):
        xml.remove(mark)


def set_as_one_line(staff: xml.Element, instrument: Instrument, whole: Music) -> None:
    """Put a staff's dynamics under it, once each. A wind's stems and fingers go by the notes.

    A measure in two parts, or with words to sing, stays as it is: a side says something there.
    """
    if instrument.family not in (*WINDS, "strings") or instrument.staves[1:]:
        return
    one_wind = instrument.family in WINDS and instrument.position not in shared_staves(whole)
    alone = one_wind and all(_is_one_line(each, stops=False) for each in staff.iter("Measure"))
    # A band's "Clarinet 1" is a section, whose "solo" or "1." an "a 2" ends.
    soloed = any(said.plays not in (None, "all") for _, said in instrument.staves[0].directions())
    soloed &= not whole.has_violins
    numbered = len(instrument.name.numbers) == 1
    # A piper's stems all point down, and only those of grace notes up.
    for_pipes = instrument.type is not None and instrument.type.kin == "bagpipes"
    counts = {sign.text for sign in markings.counts(instrument.staves[0])}
    # A side tells two players apart only on a staff that uses both.
    stops = all(side_of(mark) == "above" for mark in staff.iter("Dynamic"))
    for measure in (m for m in staff.iterchildren("Measure") if _is_one_line(m, stops=stops)):
        _show_rests(measure)
        hairpins = measure.findall("voice/Spanner/HairPin")
        for hairpin in hairpins if all(side_of(each) == "above" for each in hairpins) else ():
            xml.remove_all(hairpin, "placement", "direction")
        for line in filter(_is_a_swell, measure.iterfind("voice/Spanner/TextLine")):
            xml.remove_all(line, "placement")
            line.append(xml.new("placement", "below"))
        for marks in map(_once, _beats(measure)):
            if sum(mark.tag == "Dynamic" for mark in marks) <= 1:
                for mark in (each for each in marks if side_of(each) == "above"):
                    xml.remove_all(mark, "placement", "direction")
                _as_one_phrase(marks)
        if instrument.family in WINDS:
            for fingering in measure.iter("Fingering"):
                xml.remove_all(fingering, "offset", "autoplace", "minDistance")
        # On a staff for two, the stems may say whose a note is.
        if alone and not for_pipes:
            etree.strip_elements(measure, "StemDirection", "Fragment", with_tail=False)
        if alone:
            for text in measure.findall("voice/StaffText") if numbered and not soloed else ():
                is_a_count = xml.plain_text(text.find("text")) in counts
                if _is_for_two(text) or (_tells_nothing(text, instrument) and not is_a_count):
                    xml.remove(text)
