"""Restates the tempo marks of a MusicXML file, so that MuseScore's import keeps them.

It takes one tempo for each moment, and drops any later direction that sets another, with its words.
So "Allegro" hides the metronome mark beside it, and a tempo that only sounds hides both.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from castoff.engraving.music.movement_numbers import movement_number
from castoff.engraving.music.senses import sense_of
from castoff.engraving.score import partwise, xml

_METRONOME = "direction-type/metronome"


def _sound_of(node: xml.Element) -> xml.Element | None:
    return node if node.tag == "sound" else node.find("sound")


def _tempo_of(node: xml.Element) -> str | None:
    sound = _sound_of(node)
    return None if sound is None else sound.get("tempo")


def _words_of(node: xml.Element) -> str:
    return "".join(words.text or "" for words in node.iterfind("direction-type/words")).strip()


def _has_metronome(node: xml.Element) -> bool:
    return node.find(_METRONOME) is not None


def _sets_one(node: xml.Element) -> bool:
    return bool(_tempo_of(node)) or _has_metronome(node)


def _says_a_tempo(node: xml.Element) -> bool:
    """Whether a direction is only words that are surely a tempo. "II. Andante" is a heading."""
    plain = not node.xpath("direction-type/*[not(self::words)]")
    return (
        plain
        and bool(said := _words_of(node))
        and movement_number(said) is None
        and sense_of(said, prominent=False) == ("tempo", True)
    )


def _rivals(measure: xml.Element) -> Iterator[list[xml.Element]]:
    """Yield each group of directions and sounds that set the tempo at one moment, on one staff."""
    for _, run in groupby(measure, lambda node: node.tag in partwise.TAKING_TIME):
        groups = defaultdict(list)
        for node in run:
            if _sets_one(node) or _says_a_tempo(node):
                # Finale shifts a metronome mark aside with an offset that does not sound.
                later = xml.number(node.findtext("offset[@sound='yes']"), 0)
                groups[node.findtext("staff", "1").strip(), later].append(node)
        yield from (group for group in groups.values() if group[1:] and any(map(_sets_one, group)))


def _move_metronome(source: xml.Element, target: xml.Element) -> None:
    last = target.findall("direction-type/words")[-1]
    last.text = f"{(last.text or '').rstrip()} "  # MuseScore 4.0 leaves no space by itself.
    target.findall("direction-type")[-1].addnext(source.findall(f"{_METRONOME}/..")[0])
    if source.find("direction-type") is None:
        for sound in source.findall("sound"):  # It may hold a jump.
            source.addnext(sound)
        xml.remove(source)


def _join(rivals: list[xml.Element]) -> bool:
    """Leave the tempo to one direction that prints something. Returns whether there was one."""
    printing = [*filter(_words_of, rivals), *filter(_has_metronome, rivals)]
    if not printing:
        return False
    stated = map(_tempo_of, (*filter(_has_metronome, rivals), *rivals))
    main, tempo = printing[0], next(filter(None, stated), None)
    for other in rivals:
        # MuseScore does well to drop the same words said twice.
        if other is main or (_words_of(other) and _words_of(other) == _words_of(main)):
            continue
        if (sound := _sound_of(other)) is not None:
            sound.attrib.pop("tempo", None)
        if _has_metronome(other) and not _words_of(other) and not _has_metronome(main):
            _move_metronome(other, main)
    if tempo:
        if (sound := _sound_of(main)) is None:
            main.append(sound := xml.new("sound"))
        sound.set("tempo", tempo)
    return True


def join_tempi(musicxml: xml.Element) -> bool:
    """Join each tempo's words, metronome mark and sound in one direction. Say if any were apart."""
    measures = musicxml.iterfind("part/measure[direction]")
    joined = [_join(rivals) for measure in measures for rivals in list(_rivals(measure))]
    return any(joined)


def keep_spaces(score: xml.Element) -> bool:
    """Harden each space between an imported tempo's tags, which MuseScore would not draw."""
    tags = score.xpath("Staff/Measure/voice/Tempo/text/*[following-sibling::*]")
    lone = [tag for tag in tags if tag.tail == " "]
    for tag in lone:
        tag.tail = "\N{NO-BREAK SPACE}"
    return bool(lone)
