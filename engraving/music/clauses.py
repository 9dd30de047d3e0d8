"""The grammar of a text that speaks of players: "a 2", "1. con sord., 2. senza sord.".

Only the forms here are followed. Any other text that speaks of players is printed whole and asked
about, so a wording that nobody foresaw cannot give notes away in silence.

Each phrase becomes a letter, so that a form is a regular expression:

    1 a player's number   2 a bare figure      i an instrument     m its plural     n "No."
    a together            s solo               o only              p player         x tacet
    + with                & and                - without           c comes in       ( an aside
    l how to go on playing, or an effect       e expression        q any other word
    P "players"
    ? what ties a text to a time or to somebody else, such as a lap, a cue or "the others"
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from castoff.engraving.music import names
from castoff.engraving.music.phrases import LASTING, Phrase
from castoff.engraving.music.vocabulary import is_a, patterns

Role = Literal["all", "stops", "joins", "along", "named", "solo", "nobody"]

_LETTERS = {
    **dict.fromkeys(("together", "unison"), "a"),
    "solo": "s",
    "only": "o",
    "player": "p",
    "tacet": "x",
    "joins": "+",
    "enters": "c",
    **dict.fromkeys((*LASTING, "effect", "divided"), "l"),
    **dict.fromkeys(("expression", "manner", "tempo", "speed", "mood"), "e"),
    **dict.fromkeys(("lap", "unit", "cue", "others", "section_name"), "?"),
}
_NUMBERS = "n?[12](?:[&+]?n?[12])*"
_NAMED = f"(?:[impP]?{_NUMBERS}|1i)p?"
_FORMS: dict[Role, str] = {
    "all": "[im]?(?:[12][&+]?[12]|2)?a[as]*[pPm]?|2[mP]|sa",
    "stops": f"{_NAMED}x|[x-]{_NAMED}",
    "joins": f"^[+&c]{_NAMED}|{_NAMED}c$",
    "along": "\\+[im][12]?(?:[&+]?[im12])*|[im]\\?$",
    "named": f"[so]*{_NAMED}[sop]*",
    "solo": "i?s[io]?",
}
# The roles that a text's clauses may have, in order. "told" is a number with other words.
_TEXTS = re.compile(
    r"\w+|(told )+told|all( told)+|(named|solo) (stops|told)|stops named"
    r"|told stops|(all|named|told|solo) along"
)


class Clause(NamedTuple):
    """Some phrases of a text, for one player or group."""

    role: Role
    phrases: Sequence[Phrase]
    # Those among them that say who is meant.
    who: Sequence[Phrase] = ()
    # Whether it has other words than how to play.
    loose: bool = False


def _letter(text: str, phrase: Phrase) -> str:
    printed = text[phrase.start : phrase.end]
    if phrase.kind == "number":
        return "2" if re.fullmatch("[2-8]", printed) else "1"
    if phrase.kind == "instrument":
        return "m" if names.parse(printed).is_plural else "i"
    if printed.casefold() in ("no.", "nr.", "n.", "n°", "#"):
        return "n"
    links = (letter for letter, form in patterns("links").items() if form.fullmatch(phrase.text))
    return next(links, _LETTERS.get(phrase.kind, "q"))


def _spelt(text: str, phrases: Sequence[Phrase]) -> tuple[str, list[Phrase | None]]:
    """Give a text's letters, and the phrase of each. Punctuation has none."""
    letters, each, end = "", list[Phrase | None](), 0
    for phrase in phrases:
        gap = text[end : phrase.start]
        if (end and re.search(r"[(\[]", gap)) or (not end and re.search("[-\u2013]", gap)):
            letters += "(" if end else "-"
            each.append(None)
        letters, end = letters + _letter(text, phrase), phrase.end
        each.append(phrase)
    return letters, each


def _forms(letters: str) -> Iterator[tuple[Role, int, int]]:
    """Find the forms from left to right, and at each place the longest."""
    at = 0
    while at < len(letters):
        found = ((role, re.compile(form).match(letters, at)) for role, form in _FORMS.items())
        ends = {role: match.end() for role, match in found if match}
        if ends:
            role = max(ends, key=ends.__getitem__)
            yield role, at, ends[role]
        at = max(ends.values(), default=at + 1)


def clauses_in(text: str, phrases: Sequence[Phrase]) -> list[Clause] | None:
    """Cut a text into clauses. None if it speaks of players in a form that is not known."""
    letters, each = _spelt(text, phrases)
    forms = list(_forms(letters))
    if not forms:
        return None if re.search("[xopP]", letters) else [Clause("nobody", phrases)]
    starts = [0, *(start for _, start, _ in forms[1:]), len(letters)]
    clauses, roles = [], []
    for (role, first, last), start, stop in zip(forms, starts, starts[1:], strict=False):
        before, after = letters[start:first], letters[last:stop]
        own, who = (list(filter(None, each[a:b])) for a, b in ((start, stop), (first, last)))
        # A change names its instrument after the word for it.
        changes = any(is_a("change", phrase.text) for phrase in own)
        other = before + (re.sub("[im]", "", after) if changes else after)
        loose = re.search("[qnc+-]", other) is not None
        limited = role in ("stops", "joins") or "o" in letters[first:last]
        if re.search("[?xopPim]", other) or (limited and (loose or changes)):
            return None
        # Whose is "open" in "muted 1st open 2nd", and what is "non a 2"?
        if (before and forms[1:]) or re.search("[qnc+-]", before):
            return None
        clauses.append(Clause(role, own, who, loose))
        # An aside after "a 2" says how one plays. With "only" it may take the line away.
        aside = role == "named" and other.strip("(") and not re.search("[so]", letters[first:last])
        roles.append("told" if aside else role)
    return clauses if _TEXTS.fullmatch(" ".join(roles)) else None
