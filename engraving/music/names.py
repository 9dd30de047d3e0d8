"""A printed name in its pieces: the instrument, the players' numbers and the key."""

import re
from dataclasses import dataclass, replace

from castoff.engraving.music import catalogue
from castoff.engraving.music.pitch import spelling_of
from castoff.engraving.music.vocabulary import Word, folded, number_of, words_of

_SOLFA = {"do": "C", "ut": "C", "re": "D", "mi": "E", "fa": "F", "sol": "G", "la": "A", "si": "B"}
_SIGN = r"(?: ?[♭♯♮b#]|(?i:[ -]?(?:flat|sharp|natural|b[eé]mol(?:le)?)))"
_LETTER = r"[A-H](?:e?s|is)?|[a-h](?=b?$|\s?\d|[ -]flat)|[ABDE]B|E[Ss]"
_TONIC = rf"(?:{_LETTER}|(?i:d[oó]|r[eé]|mi|f[aá]|sol|l[aá]|si|ut)){_SIGN}?(?![\w'])"
# Timpani are tuned "in G, c, d".
_A_LOW_NOTE = r"[a-h](?:is|e?s|[♭♯b#])?(?![\w'])(?! ?\d)"
_KEY = re.compile(
    rf"\(?\b(?i:in|en|em) {_TONIC}(?: (?:alto|basso))?"
    rf"(?:(?:[,.]| ?[&/+\N{{EN DASH}}-]| et?|,? and| und| u\.) ?(?:{_TONIC}|{_A_LOW_NOTE})"
    r"(?: (?:alto|basso))?)*\.?\)?"
)
# With no "in", as in "B♭ Clarinet", "Es-Klarinette", "Tuba Mib" or "C, G Timpani". A letter with
# a stop is an abbreviation.
_BARE_KEY = re.compile(
    rf"\(?(?<![\w'])(?:[A-H]{{1,2}}{_SIGN}|[A-H]|[AE]s|(?i:mi|si|l[aá]){_SIGN}|F[aá]|D[oó]|Ut)"
    r"(?![\w.'])\)?"
)
_OCTAVE_OF_A_CROOK = re.compile(r"^\(?(?:alto|basso)\)? ")
_LETTERED = re.compile(r"(?<= )([1-4]|I{1,3}|IV)(?: ?[a-d]|[A-D])(?= *$)")
_TUNED = re.compile(r" \(?(?i:in|en|em) (.+)$")
_BETWEEN_NOTES = re.compile(r" *(?:(?:[,.&/+\N{EN DASH}]|-(?!fl|sh)|\b(?:and|und|u|et)\b) *)+")
_BETWEEN_NUMBERS = re.compile(r"(?:[\s,&+/.°–-]|and|und|et?|y|u)*")


def tonic_of(key: str) -> int | None:
    """Give the spelling of the first key in a text such as "in Es". "B" is German, as a rule."""
    words = [word for word in folded(key).replace("-", " ").strip("() ").split() if word]
    text = "".join(words[1:] if words[:1] in (["in"], ["en"], ["em"]) else words)
    text = re.sub("^(?:bb(?=b|♭|flat)|ee)", lambda twice: twice[0][0], text)
    found = re.match(
        rf"({'|'.join(_SOLFA)}|[a-h])(♭|b(?!asso)|flat|e?s(?!harp))?(♯|#|sharp|is)?", text
    )
    if text.startswith("fl") or not found:
        return None
    letter = _SOLFA.get(found[1], found[1].upper().replace("H", "B"))
    flat = found[2] or (found[1] == "b" and not re.search("natural|♮", text))
    return spelling_of(letter + ("b" if flat else "#" if found[3] else ""))


def _singular(kind: str) -> str:
    """Put each word of an instrument's name in the singular."""
    for word in reversed(words_of(kind)):
        printed, one = kind[word.start : word.end], catalogue.singular(word.text)
        if one is None and word.text.endswith("s") and not catalogue.meanings(kind):
            one = printed if word.text.endswith(("ss", "us", "is")) else printed[:-1]
        if one:
            # The stem keeps its own case, and its accents but for the umlaut of a plural.
            stem = sum(word.text[:n] == folded(one)[:n] for n in range(1, len(one) + 1))
            own = one[:stem] if re.search("[äö]", printed.lower()) else printed[:stem]
            one = (
                (own + one[stem:]).upper()
                if printed.isupper()
                else printed[0] + (own + one[stem:])[1:]
            )
            kind = kind[: word.start] + one + kind[word.end :]
    return kind


@dataclass(frozen=True)
class Name:
    """A name such as "Horns", 1 and 2, and "in F"."""

    kind: str
    numbers: tuple[str, ...] = ()  # as they are printed
    key: str = ""
    # As the score has it, where that says enough.
    printed: str = ""
    doubles: tuple[str, ...] = ()
    abbreviation: str = ""
    # The keys in which the same instrument is played, if there are several, as a horn's crooks.
    keys: tuple[str, ...] = ()

    @property
    def figures(self) -> tuple[int, ...]:
        return tuple(number_of(folded(number)) or int(number) for number in self.numbers)

    @property
    def is_plural(self) -> bool:
        own = re.sub(r"\(.*?\)", "", self.kind).strip() or self.kind
        return _singular(own) != own

    @property
    def keyless(self) -> str:
        """The instrument's own words, without a key that stands among them."""
        return " ".join(_BARE_KEY.sub(" ", self.kind).strip(" ,&-").split())

    @property
    def tonic(self) -> int | None:
        """The spelling of the key that the name says."""
        bare = _BARE_KEY.search(self.kind)
        return tonic_of(self.key or (bare[0] if bare else ""))

    @property
    def tuning(self) -> str:
        """All the keys that the name says, which for timpani are their notes: "D, A"."""
        bare = (found.strip("()") for found in _BARE_KEY.findall(self.kind))
        found = _TUNED.search(self.plain)
        said = _BETWEEN_NOTES.split(found[1].strip("().")) if found else []
        return ", ".join(filter(None, said)) or ", ".join(bare)

    @property
    def is_lettered(self) -> bool:
        """Whether it is one division of a section, such as "Violin Ia"."""
        return _LETTERED.search(_KEY.sub("", self.printed)) is not None

    @property
    def plain(self) -> str:
        """The name without its doublings."""
        kind = _singular(self.kind) if len(self.numbers) == 1 else self.kind
        return self.printed or " ".join(filter(None, (kind, " & ".join(self.numbers), self.key)))

    @property
    def full(self) -> str:
        name = self.plain
        if self.keys:
            untuned = parse(_TUNED.sub("", name)) if self.tuning in self.keys else self
            kind = _OCTAVE_OF_A_CROOK.sub("", untuned.keyless)
            between = "; " if any(re.search(",| [A-H]\\b", key) for key in self.keys) else ", "
            key = f"in {between.join(self.keys)}" * all(self.keys)
            name = replace(self, kind=kind, key=key, printed="").plain
        return f"{name} (doubling {', '.join(self.doubles)})" if self.doubles else name

    @property
    def short(self) -> str:
        """What a cue is labelled with."""
        return self.abbreviation or replace(self, key="", printed="").plain or self.plain

    def of_player(self, number: str) -> "Name":
        """Name one of the players who share this name."""
        return replace(self, numbers=(re.sub(r"(?<=\d)(?:st|nd|rd|th)$", "", number),), printed="")


def _numbers_in(text: str) -> list[Word]:
    """Find the first run of players' numbers. "12-string" has none, and "V. 1" only one."""
    run: list[Word] = []
    for word in words_of(text):
        number = number_of(word.text) or (word.text.isdigit() and len(word.text) < 3)
        compound = re.match(r"-[^\W\dIV]", text[word.end :])
        abbreviation = word.text in ("v", "vi") and not text[: word.start].strip()
        if number and not compound and not abbreviation:
            if run and not _BETWEEN_NUMBERS.fullmatch(text[run[-1].end : word.start]):
                break
            run.append(word)
    return run


def parse(printed: str) -> Name:
    """Take a printed name apart."""
    printed = " ".join(printed.split())
    key = _KEY.search(printed)
    text = _LETTERED.sub(r"\1", _KEY.sub("", printed))
    text = re.sub(r"(?:(?<=[a-z]{2})|(?<=^[SATB]))(?=\d\b)", " ", text)  # "Violin1"
    run = _numbers_in(text)
    numbers, kind = tuple(text[word.start : word.end] for word in run), text
    if run:
        kind = text[: run[0].start] + text[run[-1].end :].lstrip(".°")
    name = Name(
        " ".join(kind.replace("()", "").strip(" ,&").split()), numbers, key[0] if key else ""
    )
    # "2 Flutes", "2 Fl." and "2 Hautbois" count their players.
    several = name.is_plural or name.keyless.endswith((".", "is"))
    counted = len(run) == 1 and re.match(r"[2-8] \D", text) and several
    if counted or (len(run) == 2 and text[run[0].end : run[1].start].strip(" .") in ("-", "–")):
        first, last = 1 if counted else name.figures[0], name.figures[-1]
        if counted or last - first > 1:
            name = replace(name, numbers=tuple(map(str, range(first, last + 1))))
    return replace(name, printed=printed)
