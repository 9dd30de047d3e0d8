"""How many of MuseScore's own instrument names castoff identifies, and how many wrongly.

Give the `share` folder of MuseScore's source. Each name is read with its staff's clef and
transposition, and without its id, which then says whether the answer was right.
"""

import sys
from pathlib import Path

from lxml import etree

from castoff.engraving.music.catalogue import by_sound
from castoff.engraving.music.identity import Clues, family_of_sound, identify
from castoff.engraving.music.pitch import Interval
from castoff.engraving.score.roster import spelt

EVERYDAY = {"common", "orchestra", "concertband", "jazz", "choral"}


def entry(node, setup, sound):
    steps = (int(node.findtext(f"transpose{kind}", "0")) for kind in ("Diatonic", "Chromatic"))
    clef = setup.findtext("clef") or setup.findtext("Staff/defaultClef") or "G"
    trait = node.findtext("traitName[@type='transposition']", "").strip("*()")
    name = spelt(node.find("longName")) + (f" in {trait}" if trait else "")
    sung = getattr(by_sound(sound), "family", None) == "voice"
    return Clues(name, transposition=Interval(*steps), clef=clef, sung=sung), sound


def main():
    share = sys.argv[1]
    listed = etree.parse(Path(share, "instruments/instruments.xml")).findall(".//Instrument")
    listed = [node for node in listed if node.findtext("longName") and node.findtext("musicXMLid")]
    everyday = [n for n in listed if EVERYDAY & {genre.text for genre in n.iter("genre")}]
    parts = [
        p for f in Path(share, "templates").rglob("*.mscx") for p in etree.parse(f).iter("Part")
    ]
    groups = {
        "instruments.xml": [entry(n, n, n.findtext("musicXMLid")) for n in listed],
        "its everyday genres": [entry(n, n, n.findtext("musicXMLid")) for n in everyday],
        "templates": [
            entry(p.find("Instrument"), p, p.findtext("Instrument/instrumentId", ""))
            for p in parts
            if p.findtext("Instrument/longName") and p.findtext("Instrument/instrumentId")
        ],
    }
    for title, entries in groups.items():
        found = [(clues, sound, kind) for clues, sound in entries if (kind := identify(clues))]
        wrong = {
            (clues.name, kind.name, sound)
            for clues, sound, kind in found
            if (
                by_sound(sound).kin != kind.kin
                if by_sound(sound)
                else family_of_sound(sound) != kind.family
            )
        }
        print(
            f"{title}: {len(found)} of {len(entries)} identified; against their id: {sorted(wrong)}"
        )
