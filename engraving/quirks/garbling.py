"""Restates the small things of a MusicXML file that MuseScore's import would garble.

Each function says whether it changed anything.
"""

from castoff.engraving.score import xml

_ON_A_GRACE = "note[grace][following-sibling::note[not(grace)][1]/*/fermata]/notations/fermata"


def drop_repeated_fermatas(musicxml: xml.Element) -> bool:
    """Leave a note's fermata off its grace notes. MuseScore's export writes it on each."""
    measures = musicxml.iterfind("part/measure")
    repeated = [fermata for measure in measures for fermata in measure.xpath(_ON_A_GRACE)]
    for fermata in repeated:
        xml.remove(fermata)
    return bool(repeated)


def join_rights(musicxml: xml.Element) -> bool:
    """Make one copyright notice of several, since the import keeps only the last."""
    notices = musicxml.findall("identification/rights")
    for notice in notices[1:]:
        notices[0].text = "\n".join(filter(None, (notices[0].text, notice.text)))
        xml.remove(notice)
    return bool(notices[1:])


def restate_augmented_ninths(musicxml: xml.Element) -> bool:
    """Spell out a chord that MuseScore 1 wrote and MusicXML lacks, or its name is printed."""
    kinds = [
        k for k in musicxml.iterfind("part/measure/harmony/kind") if k.text == "augmented-ninth"
    ]
    for kind in kinds:
        kind.text = "dominant-ninth"
        kind.set("text", "9")
        fields = {"degree-value": "5", "degree-alter": "1", "degree-type": "alter"}
        [kind, *kind.itersiblings("inversion", "bass")][-1].addnext(xml.holding("degree", **fields))
    return bool(kinds)
