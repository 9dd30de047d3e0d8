"""What a mark says: its words, or the name of a sign or a chord."""

import re
from copy import deepcopy

from castoff.engraving.score import xml


def words_of(node: xml.Element) -> str | None:
    """Give a mark's words, or its name if it is a sign."""
    if node.tag == "Harmony":
        return chord_name(node)
    if node.tag == "Dynamic":
        words = _spelt(node.find("text")) or node.findtext("subtype", "")
    elif node.tag in ("Articulation", "Ornament", "Fermata"):
        words = node.findtext("subtype", "")
    elif node.tag == "Tuplet":
        words = node.findtext("actualNotes", "")
    else:
        words = xml.plain_text(node.find("text")) or xml.plain_text(node.find("beginText"))
    return words or None


def _spelt(text: xml.Element | None) -> str:
    """Spell a dynamic, whose letters are symbols such as dynamicMezzo and dynamicPPP."""
    if text is None:
        return ""
    text = deepcopy(text)
    for symbol in text.iter("sym"):
        name = (symbol.text or "").removeprefix("dynamic")
        symbol.tag, symbol.text = "letters", re.sub("[^A-Z]", "", name).lower()
    return xml.plain_text(text)


def chord_name(node: xml.Element) -> str | None:
    """Spell a chord symbol, such as "Bbm7/F"."""

    def pitch(*tags: str) -> str:
        """MuseScore counts pitch names along the line of fifths, with F at 13."""
        text = next(filter(None, (node.findtext(f".//{tag}") for tag in tags)), None)
        sharps, letter = divmod(int(xml.number(text, -99)) - 13, 7)
        return "FCGDAEB"[letter] + "#" * sharps + "b" * -sharps if abs(sharps) < 3 else ""

    bass = pitch("bass", "base")
    name = pitch("root") + node.findtext(".//name", "") + (f"/{bass}" if bass else "")
    return name or None
