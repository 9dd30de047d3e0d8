"""Tells from its words whether a plain staff text is meant for everyone.

MusicXML has no other kind of text, and many people use no other. The vocabulary is Italian,
English, German and French, in lower case and without accents. It is model-labelled.
"""

import re
import unicodedata
from typing import Literal, NamedTuple

from castoff.engraving.score import xml

__all__ = [
    "Role",
    "Sense",
    "for_people",
    "has_manner",
    "is_numeral",
    "jump_role",
    "may_follow",
    "only_qualifies",
    "sense_of",
    "spelt",
    "tokens_of",
]

Role = Literal["segno", "coda", "to coda", "fine", "da capo", "dal segno"]


class Sense(NamedTuple):
    """What kind of instruction a text is, and whether that is beyond doubt."""

    kind: Literal["tempo", "jump", "heading", "general pause"]
    certain: bool


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile("|".join(words.split()))


# Each of these names a speed or a change of speed, and nothing else.
_TEMPO = _any_of(r"""
    tempo tempi rit rall accel allarg string adagi\w+ allegr\w+ allo andant\w+ larg(?:o|hetto)
    larghissimo lent(?:o|e|ement|amente|issimo|ando)? moderato prest(?:o|issimo) vivac\w+ vivo
    mosso moto slentando slarg\w* affrett\w* incalz\w* trattenuto ritenente stretto movimento
    slow(?:er|ly|ing)? fast(?:er)? quick(?:er|ly)? moderate(?:ly)? brisk(?:ly)? broaden(?:ing)?
    langsam\w* schnell\w* rasch\w* lebhaft\w* (?:ge)?massigt? bewegt\w* geschwind\w* zeitmass\w*
    hauptzeitmass zuruckhalten\w* zogernd beschleunig\w* eilen\w* schleppen\w* drangend
    vite vif modere\w* anime[rz]? cede[rz] ret(?:enu|enez|enir) ralenti\w* presse[rz]? serre[rz]
    elargi\w* accelere[rz] mouvt mouvement mouv mvt rapide
""")
# These are a tempo at the head of the score, and one player's manner anywhere else.
_MOOD = _any_of(r"""
    agitato animato animando tranquill\w+ maestoso sostenuto grave rubato calando largamente
    comodo calmo calmato veloce lunga colla suivez lively freely broad(?:ly|er) stately swing
    ruhig\w* breit(?:er)? fliessend\w* gehalten getragen feierlich calme large librement
""")
_HEADING = _any_of(r"""
    trio m[ei]nuet\w* scherzo finale? rond(?:o|eau) var variation variazione variatio t(?:h)?eme
    t(?:h)?ema minore maggiore mineur majeur alternativo introdu[ckz]\w+ marcia fuga fugue
    gavotte sarabande gigue allemande courante bourree musette intermezzo attacca satz movement
""")
# These head a section over the top staff. Lower down they may say who sings, or where to bow.
_SECTION = _any_of(r"""
    intro outro verse chorus refrain bridge interlude vamp strophe couplet ritornello cadenza
    recit\w* vorspiel nachspiel zwischenspiel segue
""")
# These add nothing that would make a tempo or heading one player's own.
_QUALIFIER = _any_of(r"""
    \d+\w{0,3} [ivx]+o? \W+ met\w+ a al alla all e ed con col di del in il l la le les lo ma non
    un una piu meno poco pochiss\w* pochettino molto assai sempre subito sub quasi troppo tanto
    ben primo prima come stesso istesso giusto doppio senza ancora ca c circa m mm bpm voce parte
    funebre brio fuoco spirito grazioso the and but little bit much very more less gradually
    slightly down first half double as before still suddenly than etwas sehr nicht zu immer noch
    mehr wenig ein und aber doch wieder im erstes ziemlich allmahlich nach werdend wie vorher
    peu plus moins tres au du de en et assez trop sans premier meme toujours beaucoup ant
""")
# These often stand beside a tempo word, and say nothing of the tempo.
_MANNER = _any_of(r"""
    dolc\w+ espr\w* cresc\w* decresc\w* dim\w* cantab\w* legato marcato pesante leggier\w+ morendo
    smorz\w* dynamic\w+ p+ f+ mp mf
""")
# These make a text one player's own, whatever else it says.
_TECHNIQUE = _any_of(r"""
    pizz\w* arco sol[oi] sord\w* sourd\w* mute[ds]? dampfer div\w* unis\w* vib\w* trem\w* trill\w*
    gliss\w* arp\w* bow\w* roll\w* strum\w* ped\w* motor cue stick\w* mallet\w* breath\w* fill
""")
# The usual abbreviations, so that one staff's "rit." is another's "ritard.".
_SHORT = (
    (_any_of(r"rit(?:ard\w*|en|enuto)?"), "rit"),
    (_any_of(r"rall(?:ent\w*)?"), "rall"),
    (_any_of(r"accel(?:l|er|erando)?"), "accel"),
    (_any_of(r"allarg\w*"), "allarg"),
    (_any_of(r"stringendo"), "string"),
)
# "string." is short for stringendo only with its stop.
_A_STRING = re.compile(r"\bstring(?![.e])", re.IGNORECASE)
_GENERAL_PAUSE = re.compile(r"g ?p|general ?pause|grand pause|pausa generale|pause generale|vuota")
_NUMERAL = re.compile(r"[ivx]{1,5}")
_CODA, _SEGNO = r"(?:coda|codasquare)", r"(?:segno|segnoserpent\d)"
_NUMBER = r"(?: (?:\d|i{1,3}))?"
_JUMPS: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("da capo", re.compile(r"(?:.* )?(?:d ?c|da ?capo|von (?:vorne?|anfang))(?: .*)?")),
    ("dal segno", re.compile(r"(?:.* )?(?:d ?s(?: ?s)?|d[ae]l segno|vom zeichen)(?: .*)?")),
    ("to coda", re.compile(rf"(?:to|to the|al|alla|a la|zur)(?: {_CODA}){{1,2}}{_NUMBER}")),
    ("coda", re.compile(rf"{_CODA}(?: {_CODA})?{_NUMBER}")),
    ("segno", re.compile(rf"{_SEGNO}(?: {_SEGNO})?{_NUMBER}")),
    ("fine", re.compile(r"(?:il )?fine|fin|ende")),
)
# A longer text is a remark that mentions a jump or a tempo.
_MOST_WORDS = 10
_SIGNS = {"\U0001d10b": " segno ", "\U0001d10c": " coda ", "\ue047": " segno ", "\ue048": " coda "}
_TOKEN = re.compile(r"[^\W_]+|[^\w\s.,;:!?()\[\]'\u2019\"\u2013\u2014-]")


def spelt(text: xml.Element | None) -> str:
    """Give a MuseScore text on one line, with each symbol as its name."""
    if text is None:
        return ""

    def pieces(node: xml.Element) -> str:
        if node.tag in ("sym", "br"):
            return f" {node.text or ''} "
        inner = (pieces(child) + (child.tail or "") for child in node)
        return (node.text or "") + "".join(inner) if isinstance(node.tag, str) else ""

    return " ".join(pieces(text).translate(str.maketrans(_SIGNS)).split())


def for_people(text: str) -> str:
    """Write the notes of a metronome mark as a message should: "quarter = 60"."""
    notes = re.sub(r"\bmetNote(\w+?)(?:Up|Down)?\b", lambda note: note[1].lower(), text)
    return notes.replace(" metAugmentationDot", ".")


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    found = _TOKEN.findall("".join(c for c in letters if not unicodedata.combining(c)))
    return [next((short for long, short in _SHORT if long.fullmatch(w)), w) for w in found]


def tokens_of(text: str) -> frozenset[str]:
    """Reduce a text to what it says, whatever its case, accents, stops and abbreviations."""
    words = _words(text)
    if any(map(_TEMPO.fullmatch, words)):
        words = [word for word in words if not _MANNER.fullmatch(word) and word not in ("e", "ed")]
    return frozenset(words)


def has_manner(text: str) -> bool:
    """Whether a text also says how to play, which its tokens leave out."""
    return any(map(_MANNER.fullmatch, _words(text)))


def only_qualifies(text: str) -> bool:
    """Whether a text is such as "più" or "sempre", and so goes before what it is said of."""
    return all(map(_QUALIFIER.fullmatch, _words(text)))


def may_follow(text: str) -> bool:
    """Whether a text can stand after a dynamic: "pp sempre" is read, and "f più" is not."""
    return not only_qualifies(text) or {*_words(text)} <= {"sempre", "subito", "sub"}


def is_numeral(text: str) -> bool:
    """Whether a text is only a Roman numeral, which may number a movement, player or string."""
    return _NUMERAL.fullmatch(" ".join(_words(text))) is not None


def jump_role(text: str) -> Role | None:
    """Give the part that a text plays in a D.C. or D.S., if it plays one."""
    words = _words(text)
    if len(words) > _MOST_WORDS or {"tacet", "only", "on", "play"} & {*words}:
        return None  # "Tacet on D.S." is one player's.
    return next((role for role, form in _JUMPS if form.fullmatch(" ".join(words))), None)


def sense_of(text: str, *, prominent: bool) -> Sense | None:
    """Say what a text tells everyone. None if it is one player's own.

    It is `prominent` if it stands where a tempo does: over the top staff.
    """
    words = _words(_A_STRING.sub("cord", text))
    if not words or len(words) > _MOST_WORDS:
        return None
    if jump_role(text):
        return Sense("jump", True)
    if _GENERAL_PAUSE.fullmatch(" ".join(words)):
        return Sense("general pause", True)
    headline = prominent and text.lstrip("([ ")[:1].isupper()
    known = (_TEMPO, _MOOD, _HEADING, _SECTION, _QUALIFIER, _MANNER)
    plain = all(any(group.fullmatch(word) for group in known) for word in words)
    own = any(map(_TECHNIQUE.fullmatch, words))
    leading = next((word for word in words if not _QUALIFIER.fullmatch(word)), "")

    def has(group: re.Pattern[str]) -> bool:
        return any(map(group.fullmatch, words))

    def sure(group: re.Pattern[str]) -> bool:
        return not own and (plain or (headline and group.fullmatch(leading) is not None))

    if has(_TEMPO) or ("=" in words and words[0].startswith(("metnote", "\u2669", "\u266a"))):
        return Sense("tempo", sure(_TEMPO))
    if has(_HEADING):
        return Sense("heading", sure(_HEADING))
    if plain and (has(_MOOD) or has(_SECTION)):
        return Sense("tempo" if has(_MOOD) else "heading", headline)
    return None
