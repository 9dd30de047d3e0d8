"""Turns a D.C., D.S., segno, coda or Fine that is only a text into MuseScore's own mark.

MuseScore Studio does that on importing MusicXML only with a preference, which also moves texts
into the title, rewrites fractions and drops some words.
"""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

from castoff.engraving.form import wording
from castoff.engraving.form.signs import Sign, signs_of
from castoff.engraving.form.wording import Role
from castoff.engraving.score import outline, voices, xml

__all__ = ["hints_of", "promote"]

_TEXTS = ("StaffText", "SystemText", "Expression")
# MuseScore's labels: a jump plays until "coda", and goes on at "codab".
_LABELS: dict[Role, str] = {"segno": "segno", "coda": "codab", "to coda": "coda", "fine": "fine"}
_AT_THE_START = ("segno", "coda")
_SOUNDS: dict[str, Role] = {
    "dacapo": "da capo",
    "dalsegno": "dal segno",
    "tocoda": "to coda",
    "fine": "fine",
    "segno": "segno",
    "coda": "coda",
}

# What MusicXML says that a text does, by its measure and its tokens.
Hints = Mapping[tuple[int, frozenset[str]], Role]


class _Found(NamedTuple):
    measure: int  # from 1
    role: Role
    sign: Sign


def hints_of(musicxml: xml.Element) -> Hints:
    """Read the jumps that a MusicXML file plays, which may be worded in any way."""
    return {
        (
            number,
            wording.tokens_of(" ".join(w.text or "" for w in sound.iterfind("../*/words"))),
        ): role
        for part in musicxml.iterchildren("part")
        for number, measure in enumerate(part.iterchildren("measure"), 1)
        for sound in measure.iterfind("direction/sound")
        for name, role in _SOUNDS.items()
        if sound.get(name, "no") != "no"
    }


def _find(score: xml.Element, hints: Hints) -> Iterator[_Found]:
    """Yield the texts that are jumps or their targets, each in the measure that it belongs to."""
    top = outline.measures_of(score.findall("Staff")[0])
    meters = list(voices.meters(top))
    for sign in signs_of(score):
        if sign.tag not in _TEXTS or not sign.tokens or sign.measure > len(top):
            continue
        role = hints.get((sign.measure, sign.tokens)) or wording.jump_role(sign.text)
        if role:
            # A target at the very end of a measure is the next one's.
            late = role in _AT_THE_START and sign.at >= meters[sign.measure - 1][0]
            yield _Found(min(sign.measure + late, len(top)), role, sign)


def _sorted_out(found: Sequence[_Found]) -> Iterator[_Found]:
    """Tell the coda sign that leads away, before the jump, from the one that heads the coda."""
    jumps = [f for f in found if f.role in ("da capo", "dal segno")]
    for each in found:
        before = [jump for jump in jumps if jump.measure < each.measure]
        since = before[-1].measure if before else 0
        following = next((jump for jump in jumps if jump.measure >= each.measure), None)
        between = [f for f in found if since < f.measure <= (following or each).measure]
        leads_away = (
            each.role == "coda"
            and following is not None
            and "coda" in following.sign.tokens
            and all(f.role != "to coda" for f in between)
            and each.measure == max(f.measure for f in between if f.role == "coda")
        )
        if leads_away:  # Such a sign stands over the barline at which the player leaves.
            each = _Found(max(each.sign.measure - (not each.sign.at), 1), "to coda", each.sign)
        yield each


def _mark(found: _Found, earlier: Sequence[Role]) -> xml.Element:
    """Make the mark that a text stands for. `earlier` are the roles since the last jump."""
    role, tokens = found.role, found.sign.tokens
    mark = xml.new("Marker" if role in _LABELS else "Jump")
    mark.append(xml.new("style", "repeat_left" if role in _AT_THE_START else "repeat_right"))
    mark.extend(map(deepcopy, found.sign.element.iterchildren("eid", "text", "visible")))
    if role in _LABELS:
        mark.append(xml.new("label", _LABELS[role]))
        # From 4.6 the label no longer tells its type, and one without stands at its measure's end.
        mark.append(xml.new("markerType", _LABELS[role]))
        return mark
    to_coda = "coda" in tokens or ("to coda" in earlier and "fine" not in tokens)
    until = "coda" if to_coda else "fine" if "fine" in (*tokens, *earlier) else "end"
    mark.append(xml.new("jumpTo", "start" if role == "da capo" else "segno"))
    mark.extend([xml.new("playUntil", until), xml.new("continueAt", "codab" * to_coda)])
    return mark


def promote(score: xml.Element, hints: Hints | None = None) -> bool:
    """Replace such texts in a `<Score>` by marks, once each. Returns whether there were any."""
    found = list(_sorted_out(sorted(_find(score, hints or {}), key=lambda f: f.measure)))
    top = outline.measures_of(score.findall("Staff")[0])
    earlier: list[Role] = []
    made: dict[tuple[int, Role], frozenset[str]] = {}
    for each in found:
        measure, tokens = top[each.measure - 1], each.sign.tokens
        if (each.measure, each.role) in made:
            # Another staff's copy goes. Other words, such as "Coda" beside its sign, stay.
            if made[each.measure, each.role] == tokens:
                xml.remove(each.sign.element)
            continue
        mark = _mark(each, earlier)
        label = mark.findtext("label")
        if not any(own.findtext("label") == label for own in measure.findall(str(mark.tag))):
            made[each.measure, each.role] = tokens
            measure.insert(len(measure) - len(measure.findall("voice")), mark)
            xml.remove(each.sign.element)
        earlier = [] if mark.tag == "Jump" else [*earlier, each.role]
    return bool(made)
