"""Writes examples/quartet.musicxml, a minuet and trio for string quartet.

Its breaks are stale on purpose, as if made for a smaller staff: they leave stray systems.
"""

from pathlib import Path

from lxml import etree
from lxml.builder import E

# A note is its pitch, then its length in sixteenths; "(" and ")" slur, and "r" rests.
MINUET = """
D5:4 (G5:4 F#5:2 G5:2) | (A5:6 F#5:2) D5:4 | (B4:2 C5:2 D5:2 G5:2) B5:4 | (A5:8 F#5:4)
(G5:2 F#5:2 E5:2 D5:2) C5:4 | (B4:1 C5:1 D5:1 E5:1) D5:4 G5:4 | (E5:4 C5:2 A4:2) F#4:4 | G4:8 r:4
(B5:4 G5:4) E5:4 | (C#5:1 D5:1 E5:1 F#5:1) (G5:1 A5:1 B5:1 G5:1) E5:4 | (F#5:6 A5:2) D6:4 | A5:12
(B5:2 A5:2 G5:2 F#5:2 E5:2 G5:2) | (F#5:4 D5:4) A5:4 | (G5:1 F#5:1 E5:1 D5:1) C#5:4 E5:4 | D5:8 r:4
"""
TRIO = """
(B4:8 E5:4) | (D#5:2 E5:2 F#5:2 A5:2) F#5:4 | G5:12 | (F#5:8 B4:4)
(C5:1 B4:1 A4:1 B4:1) (C5:2 E5:2) A5:4 | (G5:6 F#5:2) E5:4
(F#5:2 A5:2 F#5:2 D#5:2) B4:4 | E5:8 r:4
"""
# The harmony of each measure: cello, viola, second violin.
CHORDS = {
    "G": ("G2", "D4", "B4"),
    "D": ("D3", "A3", "F#4"),
    "C": ("C3", "G3", "E4"),
    "e": ("E3", "B3", "G4"),
    "A": ("A2", "E4", "C#4"),
    "a": ("A2", "E4", "C4"),
    "B": ("B2", "F#3", "D#4"),
}
MINUET_HARMONY, TRIO_HARMONY = "GDGDCGDGeADDeDAD", "eBeBaeBe"
PLAYERS = (("Violin I", "G", 2), ("Violin II", "G", 2), ("Viola", "C", 3), ("Cello", "F", 4))
LENGTHS = {1: "16th", 2: "eighth", 4: "quarter", 6: "quarter", 8: "half", 12: "half"}
STALE_EVERY = 8


def form():
    """Each measure's tune, chord, and the words and dynamic that stand over it."""
    minuet, trio = (text.strip().replace("\n", "|").split("|") for text in (MINUET, TRIO))
    first, second = (list(zip(minuet, MINUET_HARMONY, strict=True))[i : i + 8] for i in (0, 8))
    middle = list(zip(trio, TRIO_HARMONY, strict=True))
    sections = [(first, "Allegretto", "f"), (second, "", "p"), (first, "", "f")]
    sections += [(middle, "Trio", "p"), (middle, "", "pp")]
    sections += [(first, "Tempo I", "f"), (second, "", "p"), (first, "", "f")]
    for measures, words, dynamic in sections:
        for at, (tune, chord) in enumerate(measures):
            yield tune, chord, "" if at else words, "" if at else dynamic


def accompaniment(player, chord, tune, number):
    pitch = CHORDS[chord][3 - player]
    if "r:" in tune:
        return f"{pitch}:8 r:4"
    if player == 3:
        return f"{pitch}:4 r:4 {pitch}:4" if number % 2 else f"{pitch}:12"
    return f"r:4 {pitch}:4 {pitch}:4" if number % 4 else " ".join([f"{pitch}:2"] * 6)


def note(token):
    name, length = token.strip("()").split(":")
    sound = E.rest()
    if name != "r":
        sound = E.pitch(E.step(name[0]), E.alter(str(name.count("#"))), E.octave(name[-1]))
    element = E.note(sound, E.duration(length), E.type(LENGTHS[int(length)]))
    if length in ("6", "12"):
        element.append(E.dot())
    if token != token.strip("()"):
        element.append(E.notations(E.slur(type="start" if token[0] == "(" else "stop")))
    return element


def direction(mark, placement):
    return E.direction(E("direction-type", mark), placement=placement)


def part(player):
    _, sign, line = PLAYERS[player]
    element = E.part(id=f"P{player + 1}")
    for number, (tune, chord, words, dynamic) in enumerate(form(), 1):
        measure = E.measure(number=str(number))
        if number == 1:
            time = E.time(E.beats("3"), E("beat-type", "4"))
            clef = E.clef(E.sign(sign), E.line(str(line)))
            measure.append(E.attributes(E.divisions("4"), E.key(E.fifths("1")), time, clef))
        elif number % STALE_EVERY == 1:
            measure.append(E.print({"new-system": "yes"}))
        if words and not player:
            measure.append(direction(E.words(words, {"font-weight": "bold"}), "above"))
            measure[-1].append(E.sound(tempo="116"))
        if dynamic:
            measure.append(direction(E.dynamics(E(dynamic)), "below"))
        music = accompaniment(player, chord, tune, number) if player else tune
        measure.extend(map(note, music.split()))
        element.append(measure)
    element[-1].append(E.barline(E("bar-style", "light-heavy")))
    return element


def save(root, name):
    text = etree.tostring(root, xml_declaration=True, encoding="UTF-8")
    target = Path(__file__).parents[1] / f"examples/{name}.musicxml"
    target.write_bytes(text.replace(b"<measure ", b"\n<measure ") + b"\n")


def main():
    names = [E("score-part", E("part-name", p[0]), id=f"P{n}") for n, p in enumerate(PLAYERS, 1)]
    group = E("part-group", E("group-symbol", "bracket"), E("group-barline", "yes"), type="start")
    root = E(
        "score-partwise",
        E.work(E("work-title", "Minuet and Trio")),
        E("part-list", group, *names, E("part-group", type="stop")),
        *map(part, range(len(PLAYERS))),
        version="3.1",
    )
    save(root, "quartet")


if __name__ == "__main__":
    main()
