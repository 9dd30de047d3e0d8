r"""A few measures in a line of text, as a MuseScore file. Pitches are at concert pitch.

piece({"Flutes 1, 2": '"a 2" \\f c5:2 d5 | e5+g5:1 | c5:1 // a4:1', "Cello": "R*3"})

c#5:4. bb4 r:8    a note or rest, with its length; with none, the last length holds
c5+e5   c5~       a chord; a tie                c5( d5)     a slur
R  R*12  %        bar rests; a repeat sign      3{ c5:8 d5 e5 }   a triplet
c5/small c5/diamond c5/muted c5/hidden          c5=la  c5=la-     a syllable
c5/r8  c5/r16     a tremolo of one stroke, or two
"words"  \p       a staff text; a dynamic       \< \> \!    a hairpin, and its end
|  //             a barline; the next voice     |: :| [1 [2       repeats and endings
||                a section break               \fermata  \8va \8end
\key=2 \time=3/4 \len=1/4 \clef=F \tempo=60 \mark=A \chord=Bb7/F \to=English_Horn
\segno \fine \coda \tocoda \dc \ds  \system=Words
"""

import itertools
import re
import shlex
from fractions import Fraction
from xml.sax.saxutils import escape

from castoff.engraving.music import names
from castoff.engraving.music.identity import Clues, identify
from castoff.engraving.music.pitch import C, Interval, Pitch, spelling_of
from castoff.engraving.music.reading import Music
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.lineup import Lineup
from tests.support.release import FILE_VERSION
from tests.support.scores import as_score, frame

_VALUES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 16: "16th", 32: "32nd"}
_LABELS = {"segno": "segno", "fine": "fine", "coda": "codab", "tocoda": "coda"}
_CHORD = re.compile(r"([^:~()/=]+)(?::(\d+)(\.*))?([~()]*)((?:/\w+)*)(?:=(.+))?")


def _fields(**values):
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items())


def _ratio(time):
    return f"{time.numerator}/{time.denominator}"


def transposition_of(name):
    """How an instrument of this name usually transposes."""
    kind, tonic = identify(Clues(name)), names.parse(name).tonic
    if kind is None:
        return Interval()
    own = [each for each in kind.transpositions if tonic is None or C + each.fifths == tonic]
    if own or kind.transpositions or tonic in (None, C):
        return own[0] if own else Interval()
    down = (Interval(-steps, -semis) for steps in range(7) for semis in range(12))
    found = next(each for each in down if C + each.fifths == tonic)
    return (
        found
        if kind.kin == "horn" or found.semitones > -4
        else Interval(*map(sum, zip(found, (7, 12), strict=True)))
    )


def _instrument(name, transposition=None, sound=""):
    steps, semitones = transposition_of(name) if transposition is None else transposition
    own = _fields(longName=escape(name), trackName=escape(name), instrumentId=sound)
    own += _fields(transposeDiatonic=steps, transposeChromatic=semitones)
    return f'<Instrument>{own}<Channel><program value="0"/></Channel></Instrument>'


class _Staff:
    """Writes one staff. A line's two ends are joined up once all is written."""

    def __init__(self, transposition):
        self.up, self.time, self.length = transposition.inverse, Fraction(1), (4, "")
        self.open, self.ends, self.tied, self.slurred = {}, [], set(), None

    def _line(self, kind, key, inside=None):
        """Start a line, or with no `inside` end it."""
        here = (self.number, self.at)
        if inside is not None:
            self.ends.append([kind, here, here, inside])
            self.open[key] = len(self.ends) - 1
            return f"@{len(self.ends) - 1}next@"
        self.ends[index := self.open.pop(key)][2] = here
        return f"@{index}prev@"

    def _end(self, found):
        kind, start, stop, inside = self.ends[int(found[1])]
        here, there = (start, stop) if found[2] == "next" else (stop, start)
        place = _fields(measures=there[0] - here[0], fractions=_ratio(there[1] - here[1]))
        line = f"<{kind}>{inside}</{kind}>" if found[2] == "next" else ""
        way = _fields(**{found[2]: _fields(location=place)})
        return f'<Spanner type="{kind}">{line}{way}</Spanner>'

    def _head(self, name, marks, flags):
        pitch = Pitch.named(name[0].upper() + name[1:])
        inside = self._line("Tie", ("tie", pitch.midi)) if ("tie", pitch.midi) in self.open else ""
        inside += self._line("Tie", ("tie", pitch.midi), "") if "~" in marks else ""
        inside += _fields(pitch=pitch.midi, tpc=pitch.tpc, tpc2=pitch.moved(self.up).tpc)
        inside += "<play>0</play>" * ("muted" in flags) + "<visible>0</visible>" * (
            "hidden" in flags
        )
        return f"<Note>{inside}</Note>"

    def _chord(self, token):
        heads, value, dots, marks, flags, sung = _CHORD.fullmatch(token).groups()
        self.length = value, dots = (int(value), dots) if value else self.length
        inside = "<small>1</small>" * ("small" in flags) + (_fields(dots=len(dots)) if dots else "")
        inside += _fields(durationType=_VALUES[value])
        for strokes in re.findall(r"/(r\d+)", flags):
            inside += f"<TremoloSingleChord>{_fields(subtype=strokes)}</TremoloSingleChord>"
        inside += self._line("Slur", "slur") if ")" in marks else ""
        inside += self._line("Slur", "slur", "") if "(" in marks else ""
        if sung:
            part = (
                ("middle" if self.slurred else "begin")
                if sung[-1] == "-"
                else "end"
                if self.slurred
                else "single"
            )
            inside += f"<Lyrics>{_fields(syllabic=part, text=escape(sung.rstrip('-')))}</Lyrics>"
            self.slurred = sung[-1] == "-"
        if heads == "r":
            written = f"<Rest>{inside}{'<visible>0</visible>' * ('hidden' in flags)}</Rest>"
        else:
            notes = [self._head(name, marks, flags) for name in heads.split("+")]
            if "diamond" in flags:
                notes[-1] = notes[-1].replace("</Note>", "<head>diamond</head></Note>")
            written = f"<Chord>{inside}{''.join(notes)}</Chord>"
        self.at += Fraction(1, value) * (2 - Fraction(1, 2 ** len(dots))) * self.scale
        return written

    def _command(self, name, value):
        match name:
            case "key":
                written = int(value) + self.up.fifths
                return f"<KeySig>{_fields(concertKey=value, actualKey=written)}</KeySig>"
            case "time":
                self.time = Fraction(value)
                beats, unit = value.split("/")
                return f"<TimeSig>{_fields(sigN=beats, sigD=unit)}</TimeSig>"
            case "len":
                self.len = Fraction(value)
                self.properties += "<irregular>1</irregular>" * (self.number == 1)
            case "clef":
                return f"<Clef>{_fields(concertClefType=value, transposingClefType=value)}</Clef>"
            case "tempo":
                return f"<Tempo>{_fields(tempo=int(value) / 60, text='Tempo ' + value)}</Tempo>"
            case "mark" | "system":
                tag = "RehearsalMark" if name == "mark" else "SystemText"
                return f"<{tag}><text>{escape(value)}</text></{tag}>"
            case "chord":
                root, kind, bass = re.fullmatch(r"([A-G][b#]?)([^/]*)(?:/(.+))?", value).groups()
                notes = {"root": root} | ({"bass": bass} if bass else {})
                spelt = {tag: spelling_of(note) + self.up.fifths for tag, note in notes.items()}
                return (
                    f"<Harmony><harmonyInfo>{_fields(name=kind, **spelt)}</harmonyInfo></Harmony>"
                )
            case "to":
                self.up = transposition_of(value).inverse
                return (
                    f"<InstrumentChange>{_instrument(value)}<text>{value}</text></InstrumentChange>"
                )
            case "fermata":
                return "<Fermata><subtype>fermataAbove</subtype></Fermata>"
            case "<" | ">":
                return self._line("HairPin", "hairpin", _fields(subtype=int(name == ">")))
            case "!":
                return self._line("HairPin", "hairpin")
            case "8va" | "8vb":
                return self._line("Ottava", "octave", _fields(subtype=name))
            case "8end":
                return self._line("Ottava", "octave")
            case "dc" | "ds":
                to = "start" if name == "dc" else "segno"
                fields = _fields(text=name.upper(), jumpTo=to, playUntil=value or "end")
                self.properties += (
                    f"<Jump>{fields}{_fields(continueAt='codab' * (value == 'coda'))}</Jump>"
                )
            case _ if name in _LABELS:
                self.properties += f"<Marker>{_fields(text=name, label=_LABELS[name])}</Marker>"
            case _:
                return f"<Dynamic><subtype>{name}</subtype></Dynamic>"
        return ""

    def _token(self, token):
        if token[0] == '"':
            return f"<StaffText><text>{escape(token[1:-1])}</text></StaffText>"
        if token[0] == "\\":
            name, _, value = token[1:].partition("=")
            return self._command(name, value.replace("_", " "))
        if token in ("R", "%"):
            self.at = whole = self.len or self.time
            lasts = _fields(durationType="measure", duration=_ratio(whole))
            self.properties += "<measureRepeatCount>1</measureRepeatCount>" * (token == "%")
            return (
                f"<Rest>{lasts}</Rest>"
                if token == "R"
                else f"<MeasureRepeat><subtype>1</subtype>{lasts}</MeasureRepeat>"
            )
        if token == "//":
            self.at = Fraction(0)
            return "</voice><voice>"
        if token in ("3{", "}"):
            self.scale = Fraction(2, 3) if token == "3{" else 1
            fields = _fields(normalNotes=2, actualNotes=3, baseNote="eighth")
            return f"<Tuplet>{fields}</Tuplet>" if token == "3{" else "<endTuplet/>"
        if token[0] == "[":
            self.ending = True
            return self._line(
                "Volta", "volta", _fields(beginText=f"{token[1:]}.", endings=token[1:])
            )
        return self._chord(token)

    def measures(self, text):
        text = re.sub(r"R\*(\d+)", lambda many: " | ".join("R" * int(many[1])), text)
        tokens = [*shlex.split(text, posix=False), "|"]
        if not any(
            token.startswith("\\time")
            for token in itertools.takewhile(lambda t: "|" not in t or t == "|:", tokens)
        ):
            tokens.insert(tokens[0] == "|:", "\\time=4/4")
        written, body, self.number, self.properties, self.ending = [], "", 1, "", False
        self.at, self.len, self.scale, closing = Fraction(0), None, 1, False
        for token in tokens:
            if token not in ("|", "||", "|:", ":|"):
                if closing and not body:
                    body, closing = self._line("Volta", "volta"), False
                body += self._token(token)
                continue
            if body:
                self.properties += "<endRepeat>2</endRepeat>" * (token == ":|")
                self.properties += "<LayoutBreak><subtype>section</subtype></LayoutBreak>" * (
                    token == "||"
                )
                size = f' len="{_ratio(self.len)}"' if self.len else ""
                written.append(
                    f"<Measure{size}><eid/>{self.properties}<voice>{body}</voice></Measure>"
                )
                if self.ending and (
                    token == ":|" or "endings>1" not in self.ends[self.open["volta"]][3]
                ):
                    self.ending, closing = False, True
                body, self.properties, self.number = "", "", self.number + 1
                self.at, self.len = Fraction(0), None
            self.properties += "<startRepeat/>" * (token == "|:")
        return re.sub(r"@(\d+)(next|prev)@", self._end, "".join(written))


def piece(staves, *, title=None, composer=None, transpositions=None, sounds=None, style=None):
    """The bytes of an .mscx. `staves` maps each name to its line, or to a list of its staves'."""
    parts, music, numbers = "", "", itertools.count(1)
    for position, (name, lines) in enumerate(staves.items(), 1):
        transposition = Interval(*(transpositions or {}).get(name, transposition_of(name)))
        kind, setups = identify(Clues(name)), ""
        for at, line in enumerate([lines] if isinstance(lines, str) else lines):
            number = next(numbers)
            clef = "F" if at else kind.clefs[0] if kind else "G"
            group = "percussion" if clef == "PERC" else "pitched"
            setups += f'<Staff id="{number}"><eid/><StaffType group="{group}"/>'
            setups += f"<defaultClef>{clef}</defaultClef></Staff>"
            body = _Staff(transposition).measures(line)
            if number > 1:
                body = re.sub(r"<eid/>|<LayoutBreak>.*?</LayoutBreak>", "", body)
            elif title:
                by = (
                    f"<Text><style>composer</style><text>{composer}</text></Text>"
                    if composer
                    else ""
                )
                body = frame(title).replace("</VBox>", f"{by}</VBox>") + body
            music += f'<Staff id="{number}">{body}</Staff>'
        instrument = _instrument(name, transposition, (sounds or {}).get(name, ""))
        parts += (
            f'<Part id="{position}">{setups}{_fields(trackName=escape(name))}{instrument}</Part>'
        )
    eids = (
        f"<eid>{''.join('ABCDEFGHIJ'[int(d)] for d in str(n))}B_B</eid>" for n in itertools.count()
    )
    body = re.sub(
        "<eid/>", lambda _: next(eids), (parts + music).replace("<Chord>", "<Chord><eid/>")
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<museScore version="{FILE_VERSION}"><Score>'
        f"<Division>480</Division><Style>{_fields(**style or {})}</Style>{body}</Score></museScore>"
    ).encode()


def music(staves, **options):
    """The reading of a `piece`."""
    return as_score(piece(staves, **options)).full.music


def sounded(staff):
    """Each measure's played chords as text, such as "c5 e5+g5". Silence is "-"."""
    spelt = str.maketrans("♯♭", "#b")
    return [
        " ".join(
            "+".join(note.sounding.name.translate(spelt).lower() for note in chord.notes)
            for chord in sorted(measure.played, key=lambda chord: chord.at)
        )
        or "-"
        for measure in staff.measures
    ]


def read_back(draft):
    """The reading of a draft as it would be drawn."""
    return Music(draft.alone()[0].find("Score"))


def marked(staff):
    """A staff's visible words and dynamics, each after its measure: "3 con sord."."""
    signs = sorted((*staff.signs, *staff.nuances), key=lambda sign: (sign.position, sign.tag))
    tags = ("Dynamic", "StaffText", "SystemText", "Tempo", "Fermata", "HairPin", "RehearsalMark")
    return [
        f"{s.measure} {s.subtype if s.tag == 'Dynamic' else s.text or s.tag.lower()}"
        for s in signs
        if s.tag in tags and s.visible
    ]


def with_parts(staves, **options):
    """A `piece`, with a part for each player."""
    return with_new_parts(as_score(piece(staves, **options)), Lineup(split=True))
