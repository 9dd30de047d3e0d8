"""Says which words of a staff no longer hold in another key, or for another instrument."""

import re
from collections.abc import Callable, Iterator
from string import ascii_uppercase

from castoff.engraving.music import markings
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.directions import Direction, directions_in
from castoff.engraving.music.pitch import C
from castoff.engraving.music.reading import Music
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.versions import StaffVersion
from castoff.engraving.music.vocabulary import folded, is_a, patterns, plain_words

_NOTE = r"(?:[A-H](?:[b♭#♯]|is|e?s)?|(?i:do|ut|r[eé]|mi|fa|sol|la|si))(?!\w)"
_A_NOTE = re.compile(rf"(?<!\w){_NOTE}")
_A_KEY = re.compile(
    rf"\b(?i:in|sul|en|em|key of|key:|concert) {_NOTE}|\b[A-G][b♭#♯] |\bin [a-h]$|"
    rf"\b(?i:{_NOTE}.{{0,7}}(?:major|minor|dur|moll)\b)"
)
_A_PITCH = re.compile(
    r"\b(?i:on|to|from|the|pedal|hold|low|high) [A-G][b♭#♯]?(?!\w)|^\([A-G][b♭#♯]?\)$"
)
_OF_THE_MUSIC = re.compile(r"\b(?:key|modulat\w+)\b", re.IGNORECASE)
_A_CAPO = re.compile(r"(?<![dD]a )\b(?i:capo) *[\dIV]")
_A_CHORD = re.compile(
    r"\(?[A-H](?:maj|min|dim|aug|sus|add|alt|[mMb♭#♯+°ø∆Δ()\d]|[-/]\d)*(?:/[A-H][b♭#♯]?)?\)?"
)
# These end an octave line or a change of speed, and no way of playing.
_ANYONES = re.compile(r"\b(?:loco|normal tempo)\b", re.IGNORECASE)
_SHORT_AND_WHOLE = re.compile("dim|ten|rit|8v[ab]|p+|f+|m[pf]|sfz?|fp")
_IF_ONE_CAN = ("opt", "if ", "ad lib")
_JOINING = re.compile(r"^(?:e|ed|ma|and|but|und|et) | (?:e|ed|ma|and|but|und|et)$")
# Alone, these are only the rest of a direction that has gone.
_LINKS = frozenset(
    {"muta", "mutano", "change", "take", "nimmt", "senza", "with", "without", "sempre", "sulla"}
    | {
        "straight",
        "metal",
        "whisper",
        "practice",
        "poco",
        "coll",
        "remove",
        "quickly",
        "full",
        "whole",
        "down",
    }
)
_SHORTEST = 4


def is_foreign(planned: StaffVersion, said: Direction) -> bool:
    """Whether a direction is for a bow, a string or a mute that a substitute has not."""
    kind, text = planned.holdings[planned.staff.held.first].type, " ".join(plain_words(said.words))
    if kind is None or kind is planned.staff.held.first.type:
        return False
    for able, forms in patterns("only_for").items():
        if {kind.family, kind.kin}.isdisjoint(able.split()) and re.search(
            rf"\b(?:{forms.pattern})\b", text
        ):
            return True
    cancels = said.technique == "" and said.muted is None and not _ANYONES.search(said.words)
    no_mute = said.muted is not None and kind.family not in ("brass", "strings")
    return planned.changes_family and (cancels or no_mute)


def unread_words(staff: Staff) -> list[Sign]:
    """List the directions that castoff cannot tell to be for any instrument."""
    return list(dict.fromkeys(sign for sign, said in staff.directions() if said.may_last))


def _is_to_play(clause: str, said: Direction) -> bool:
    """Whether a clause says who plays, or whether to."""
    words = plain_words(clause)
    return bool(said.plays) or any(is_a(kind, w) for kind in ("tacet", "player") for w in words)


def _rest_of(clause: str, goes: Callable[[Direction], bool]) -> str:
    """Give what else a clause says than the direction that goes: of "arco cresc.", "cresc."."""
    words, left = clause.split(), [""]
    # A lap, such as "2nd time", was said of that direction.
    if any(each.conditional and not _is_to_play(clause, each) for each in directions_in(clause)):
        return ""
    for cut in range(1, len(words)):
        head, tail = " ".join(words[:cut]), " ".join(words[cut:])
        for kept, gone in ((head, tail), (tail, head)):
            said, last = directions_in(kept), folded(kept.split()[-1]).strip(".")
            lives = not any(goes(each) or each.instrument or each.announces for each in said)
            whole = (len(last) >= _SHORTEST and last not in _LINKS) or _SHORT_AND_WHOLE.fullmatch(
                last
            )
            if lives and whole and any(map(goes, directions_in(gone))):
                left.append(_JOINING.sub("", kept))
    return max(left, key=len)


def without(text: str, goes: Callable[[Direction], bool]) -> str:
    """Give what is left of a text when a direction goes: of "in D, dolce", "dolce"."""
    left, went = list[str](), False
    for mark, clause in re.findall(r"([,;(]?) *([^,;()]+)", text):
        said = directions_in(clause := clause.strip())
        # A condition in brackets, or how to handle a mute, goes with the direction before it.
        lap = mark == "(" and all(d.conditional and not _is_to_play(clause, d) for d in said)
        lap |= mark == "(" and folded(clause).startswith(_IF_ONE_CAN)
        belongs = went and (lap or folded(clause).startswith(("stem ", "quickly")))
        went = any(map(goes, said))
        left.append(_rest_of(clause, goes) if went else "" if belongs else clause)
    return ", ".join(filter(None, left))


def _is_chords(text: str) -> bool:
    """Whether a text is a chord, or a run of them, as "Intro: F - Dm" is."""
    words = [word for word in re.split(r"(?:[\s|,]|-(?!\d))+", text) if word and word != "pedal"]
    count = sum(_A_CHORD.fullmatch(word) is not None for word in words)
    # One with a figure is a chord in any company.
    figured = any(_A_CHORD.fullmatch(word) and re.search(r"\d", word) for word in words)
    return figured or count > 1 or count == len(words) == 1


def typed_chords(staff: Staff) -> list[Sign]:
    """List the capo marks and chords that are mere text, and so cannot be transposed."""
    texts = markings.texts(staff)
    chords = [sign for sign in texts if _is_chords(sign.text)]
    letters = [sign.text for sign in chords]
    # A, B, C are rehearsal letters.
    lettered = letters == list(ascii_uppercase[: len(letters)])
    return [*(sign for sign in texts if _A_CAPO.search(sign.text)), *(() if lettered else chords)]


def naming_notes(music: Music, *, titles: bool = True) -> Iterator[Sign]:
    """Yield the texts that name a key, a note or a chord. Without `titles`, a work's name may."""
    for sign in markings.opening_texts(music):
        said = titles or sign.style not in ("title", "subtitle", "instrument_excerpt")
        if _A_CAPO.search(sign.text) or (_A_KEY.search(sign.text) and said):
            yield sign
    for staff in (each for each in music.shown if each.kind == "pitched"):
        yield from typed_chords(staff)
        kind = staff.held.first.type
        tuned = kind and kind.kin in ("timpani", "harp")
        for sign in markings.texts(staff):
            # An instrument's own key is the same in any music.
            change = any(each.instrument for each in directions_in(sign.text))
            crook = any(each.announces for each in directions_in(sign.text)) and (
                staff.held.first.family in WINDS and not _OF_THE_MUSIC.search(sign.text)
            )
            named = _A_KEY.search(sign.text) or _A_PITCH.search(sign.text)
            if _A_NOTE.search(sign.text) if tuned else named and not (change or crook):
                yield sign


def unmade_changes(staff: Staff) -> Iterator[Sign]:
    """Yield the words that ask for another crook or key where the file makes no such change."""
    if staff.held.first.family not in WINDS:
        return
    for sign, said in (each for each in staff.directions() if each[1].tonic is not None):
        later = [held for position, held in staff.held.changes if position >= sign.position]
        keys = {C + held.transposition.fifths for held in (staff.held.at(sign.position), *later)}
        if said.tonic not in keys and any(m.played for m in staff.measures[sign.measure - 1 :]):
            yield sign
