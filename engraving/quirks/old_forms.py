"""Rewrites the elements of a 4.1 to 4.7 score in the forms that MuseScore 4.0 reads."""

import copy
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import xml
from castoff.engraving.score.signatures import is_trailing

_ROSETTE = "6"
# Since 4.1 an articulation is anchored above, below or where it suits. 4.0 numbers these otherwise.
_ANCHORS = {"0": "3", "1": "4"}
_PEDAL_TEXTS = {"beginText": "pedalText", "continueText": "pedalContinueText"}
# The lines that stand below the staff unless they say otherwise.
_LINES_BELOW = ("Pedal", "HairPin", "LetRing", "PalmMute")
# How far up a rest goes, in sp, to stand with the small notes over a row of slashes.
_OVER_SLASHES = "-3"
_SIDES = {"both": ("Left", "Right"), "left": ("Left",), "right": ("Right",)}


class _Source(NamedTuple):
    """What a rule needs to know of the file, besides its element."""

    version: int
    style: Callable[[str], object]


def _default(node: xml.Element, tag: str, text: str) -> None:
    if node.find(tag) is None:
        node.append(xml.new(tag, text))


def _key_signature(sign: xml.Element, source: _Source) -> None:
    _after_the_barline(sign, source)
    key = sign.findtext("actualKey") or sign.findtext("concertKey")
    if key is not None:
        xml.remove_all(sign, "actualKey", "concertKey")
        sign.append(xml.new("accidental", key))


def _chord_symbol(harmony: xml.Element, _: _Source) -> None:
    for info in harmony.findall("harmonyInfo")[:1]:
        harmony[:0] = list(info)
    xml.remove_all(harmony, "harmonyInfo")
    for bass in harmony.iterchildren("bass", "bassCase"):
        bass.tag = str(bass.tag).replace("bass", "base")


def _expression(text: xml.Element, _: _Source) -> None:
    text.tag = "StaffText"
    if text.find("style") is None:
        text.insert(0, xml.new("style", "expression"))
    if text.find("placement") is None:
        text.insert(1, xml.new("placement", "below"))


def _staff_text(text: xml.Element, _: _Source) -> None:
    """A text of a newer kind keeps its words, and loses only its meaning for playback."""
    text.tag = "StaffText"
    xml.remove_all(text, "style", "string", "pedalState")


def _articulation(sign: xml.Element, _: _Source) -> None:
    sign.tag = "Articulation"
    xml.remove_all(sign, "Chord", "Accidental")
    for anchor in sign.iterchildren("anchor"):
        anchor.text = _ANCHORS.get(anchor.text or "", anchor.text)


def _tremolo(tremolo: xml.Element, _: _Source) -> None:
    tremolo.tag = "Tremolo"


def _above_or_below(mark: xml.Element, _: _Source) -> None:
    """Since 4.4 dynamics and hairpins say `direction` where they said `placement`."""
    side = {"up": "above", "down": "below"}.get(mark.findtext("direction", ""))
    if side and mark.find("placement") is None:
        mark.insert(0, xml.new("placement", side))


def _arpeggio(arpeggio: xml.Element, source: _Source) -> None:
    """Since 4.2 its span counts voices, and not staves."""
    if source.version >= 420:
        for span in arpeggio.iterchildren("span"):
            span.text = str((max(int(xml.number(span.text, 1)), 1) - 1) // 4 + 1)


def _pedal(pedal: xml.Element, source: _Source) -> None:
    """Since 4.2 its “Ped.” and its rosette come from the style, and are not written down."""
    if source.version < 420:
        return
    texts = dict(_PEDAL_TEXTS) if pedal.findtext("beginHookType", "0") == "0" else {}
    if pedal.findtext("lineVisible") == "0" or pedal.findtext("endHookType") == _ROSETTE:
        texts["endText"] = "pedalRosetteEndText"
        xml.remove_all(pedal, "endHookType")
    for tag, key in texts.items():
        _default(pedal, tag, str(source.style(key)))


def _hook_height(height: xml.Element, source: _Source) -> None:
    """Since 4.6 a hook's height is toward the staff, and before it was downward."""
    line = height.getparent()
    assert line is not None
    below = line.tag in _LINES_BELOW or line.findtext("subtype", "").endswith("b")
    side = line.findtext("placement", "below" if below else "above")
    if source.version >= 460 and side == "below":
        height.text = f"{-xml.number(height.text, 0):g}"


def _bracket(note: xml.Element, sides: Sequence[str] = _SIDES["both"]) -> None:
    for side in sides:
        symbol = xml.new("Symbol")
        symbol.append(xml.new("name", f"noteheadParenthesis{side}"))
        note.append(symbol)


def _parentheses(flag: xml.Element, _: _Source) -> None:
    owner, sides = flag.getparent(), _SIDES.get(flag.text or "", ())
    if owner is not None and owner.tag == "Note":
        _bracket(owner, sides)
    elif owner is not None and owner.tag == "Harmony":
        owner.extend(xml.new(f"{side.lower()}Paren") for side in sides)


def _after_the_barline(sign: xml.Element, _: _Source) -> None:
    """Since 4.5 a change may stand before a repeat barline, where 4.0 takes it for a courtesy."""
    if not is_trailing(sign) or sign.findtext("isCourtesy") == "1":
        return
    following = sign.xpath("../../following-sibling::Measure[not(multiMeasureRest)][1]/voice[1]")
    for voice in cast(list[xml.Element], following):
        if all(map(is_trailing, voice.iterchildren(str(sign.tag)))):
            voice.insert(0, sign)


def _parenthesised(group: xml.Element, _: _Source) -> None:
    notes = group.findall("../Note")
    for index in group.iterfind("Notes/NoteIdx"):
        for note in notes[int(xml.number(index.text, 0)) :][:1]:
            _bracket(note)
    xml.remove(group)


def _laissez_vibrer(tie: xml.Element, _: _Source) -> None:
    """Before 4.5 this was an articulation, of which a chord has one."""
    chord = next(tie.iterancestors("Chord"), None)
    xml.remove(tie)
    if chord is not None and not chord.xpath("Articulation[starts-with(subtype, 'articLaissez')]"):
        sign = xml.new("Articulation")
        sign.append(xml.new("subtype", "articLaissezVibrerAbove"))
        sign.extend(copy.copy(each) for each in tie.iterchildren("color", "visible"))
        chord.findall("Note")[0].addprevious(sign)


def _over_slashes(small: xml.Element, _: _Source) -> None:
    """Later versions lift the rests of a rhythm that is cued over slashes."""
    rest = small.getparent()
    if rest is None or rest.tag != "Rest" or rest.find("offset") is not None:
        return
    if rest.xpath("../preceding-sibling::voice/Chord/Note[head='slash' and fixed='1']"):
        rest.append(xml.new("offset", x="0", y=_OVER_SLASHES))


def _hide_when_empty(flag: xml.Element, _: _Source) -> None:
    """Since 4.6 this is a word, and an instrument can say it for all of its staves."""
    owner, mode = flag.getparent(), {"on": "1", "off": "2"}.get(flag.text or "")
    if owner is not None and mode:
        xml.remove(flag)
        for staff in owner.findall("Staff") or [owner]:
            _default(staff, "hideWhenEmpty", mode)


def _switch(flag: xml.Element, _: _Source) -> None:
    flag.text = {"on": "1", "off": "0", "auto": "0"}.get(flag.text or "", flag.text)


def _line_break(mark: xml.Element, _: _Source) -> None:
    before, parent = mark.getprevious(), mark.getparent()
    assert parent is not None
    rest = "\n" + (mark.tail or "")
    if before is None:
        parent.text = (parent.text or "") + rest
    else:
        before.tail = (before.tail or "") + rest
    parent.remove(mark)


_RULES: dict[str, Callable[[xml.Element, _Source], None]] = {
    "KeySig": _key_signature,
    "TimeSig": _after_the_barline,
    "Harmony": _chord_symbol,
    "Expression": _expression,
    "Capo": _staff_text,
    "HarpPedalDiagram": _staff_text,
    "PlayCountText": _staff_text,
    "Articulation": _articulation,
    "Ornament": _articulation,
    "TremoloSingleChord": _tremolo,
    "TremoloTwoChord": _tremolo,
    "Dynamic": _above_or_below,
    "HairPin": _above_or_below,
    "Arpeggio": _arpeggio,
    "Pedal": _pedal,
    "beginHookHeight": _hook_height,
    "endHookHeight": _hook_height,
    "parentheses": _parentheses,
    "NoteParenGroup": _parenthesised,
    "LaissezVib": _laissez_vibrer,
    "small": _over_slashes,
    "hideWhenEmpty": _hide_when_empty,
    "mergeMatchingRests": _switch,
    "br": _line_break,
}


def restate_elements(score: xml.Element, draft: Draft) -> None:
    """Rewrite every element of the draft's tree that has an older form."""
    source = _Source(draft.outline.version, draft.raw_style)
    for element in list(score.iter(*_RULES)):
        _RULES[str(element.tag)](element, source)
    # Since 4.6 a part's staves go unnumbered, being numbered by their order.
    for number, staff in enumerate(score.iterfind("Part/Staff"), 1):
        staff.set("id", staff.get("id", str(number)))
