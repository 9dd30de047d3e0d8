"""Writes examples/ensemble.musicxml, the example minuet scored for five wind players.

It has what makes parts hard: transposing instruments, two horns on a staff, long rests and a D.S.
"""

import re
from typing import NamedTuple

from lxml.builder import E

from scripts.make_example import CHORDS, accompaniment, direction, form, note, save


class Wind(NamedTuple):
    name: str
    short: str
    sound: str
    clef: tuple[str, int] = ("G", 2)
    # How far above its sound it is written, and the sharps of its key.
    steps: int = 0
    semitones: int = 0
    sharps: int = 1


FLUTE, CLARINET, HORNS, BASSOON = WINDS = (
    Wind("Flute", "Fl.", "wind.flutes.flute"),
    Wind("Clarinet in B♭", "Cl.", "wind.reed.clarinet.bflat", ("G", 2), 1, 2, 3),
    Wind("Horns 1, 2 in F", "Hn.", "brass.french-horn", ("G", 2), 4, 7, 2),
    Wind("Bassoon", "Bsn.", "wind.reed.bassoon", ("F", 4)),
)
LETTERS, SEMITONES = "CDEFGAB", (0, 2, 4, 5, 7, 9, 11)
SEGNO, FINE, TRIO, LAST = 9, 24, range(25, 41), 56
RESTS = {FLUTE: TRIO, HORNS: range(25, 49)}
LETTERED = {9: "A", 25: "B", 41: "C", 49: "D"}


def written(token, wind):
    """Transpose a note for its player."""

    def up(found):
        letter, octave = LETTERS.index(found[1]), int(found[3])
        more, new = divmod(letter + wind.steps, 7)
        sharps = SEMITONES[letter] + len(found[2]) + wind.semitones - SEMITONES[new] - 12 * more
        return f"{LETTERS[new]}{'#' * sharps}{octave + more}"

    return re.sub(r"([A-G])(#*)(\d)", up, token)


def notes(wind, tune, chord, number):
    if number in RESTS.get(wind, ()):
        return [E.note(E.rest(measure="yes"), E.duration("12"))]
    if wind is HORNS:
        lengths = ("8", "4") if number % 2 else ("12",)
        pair = CHORDS[chord][1:]
        found = [note(written(f"{pitch}:{length}", wind)) for length in lengths for pitch in pair]
        for upper in found[1::2]:
            upper.insert(0, E.chord())
        return found
    leads = wind is (CLARINET if number in TRIO else FLUTE)
    line = tune if leads else accompaniment(3 if wind is BASSOON else 1, chord, tune, number)
    return [note(written(token, wind)) for token in line.split()]


def attributes(wind):
    time = E.time(E.beats("3"), E("beat-type", "4"))
    clef = E.clef(E.sign(wind.clef[0]), E.line(str(wind.clef[1])))
    found = E.attributes(E.divisions("4"), E.key(E.fifths(str(wind.sharps))), time, clef)
    if wind.steps:
        found.append(E.transpose(E.diatonic(str(-wind.steps)), E.chromatic(str(-wind.semitones))))
    return found


def instruction(mark, **sound):
    found = direction(mark, "above")
    found.extend([E.sound(**sound)] if sound else [])
    return found


def part(position, wind):
    element, top = E.part(id=f"P{position}"), wind is FLUTE
    measures = list(form())
    for number, (tune, chord, words, dynamic) in enumerate(measures[: LAST - 8] + measures[-8:], 1):
        measure = E.measure(*[attributes(wind)] * (number == 1), number=str(number))
        if top and number in LETTERED:
            measure.append(instruction(E.rehearsal(LETTERED[number])))
        if top and words:
            measure.append(instruction(E.words(words, {"font-weight": "bold"}), tempo="116"))
        if top and number == SEGNO:
            measure.append(instruction(E.segno(), segno="segno"))
        if dynamic and number not in RESTS.get(wind, ()):
            measure.append(direction(E.dynamics(E(dynamic)), "below"))
        measure.extend(notes(wind, tune, chord, number))
        if top and number == FINE:
            measure.append(instruction(E.words("Fine"), fine="yes"))
        if top and number == LAST:
            measure.append(instruction(E.words("D.S. al Fine"), dalsegno="segno"))
        if number in (FINE, LAST):
            measure.append(E.barline(E("bar-style", "light-light")))
        element.append(measure)
    return element


def listed(position, wind):
    name = E("instrument-name", wind.name)
    sound = E("score-instrument", name, E("instrument-sound", wind.sound), id=f"I{position}")
    names = E("part-name", wind.name), E("part-abbreviation", wind.short)
    return E("score-part", *names, sound, id=f"P{position}")


def main():
    winds = list(enumerate(WINDS, 1))
    root = E(
        "score-partwise",
        E.work(E("work-title", "Minuet for Winds")),
        E("part-list", *(listed(*each) for each in winds)),
        *(part(*each) for each in winds),
        version="3.1",
    )
    save(root, "ensemble")


if __name__ == "__main__":
    main()
