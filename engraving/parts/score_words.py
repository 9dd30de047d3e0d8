"""Takes out the words that are true only of the full score, such as "Score in C"."""

import re

from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.score import markup, xml

# What sets off a clause: a new line, a dash, a colon, a comma or a full stop.
_LEAD = r"\n|\s[-\u2013\u2014|]\s|[:,.]\s"
# A clause with the sign that leads to it, and a bare "(Concert)" that goes with it.
_CLAUSE = re.compile(
    rf"(?P<lead>^|{_LEAD}|\s?[(\[])(?P<words>[^\n()\[\]]+?)"
    rf"(?:[)\]]|\s?\((?i:concert|in c|c)\)|(?=$|{_LEAD}|\s?[(\[]))"
)


def _names_it(words: str) -> bool:
    said, known = " ".join(re.findall(r"\w+", folded(words))), patterns("names")
    at_pitch = re.search(rf"\b(?:{known['untransposed'].pattern})\b", said)
    return bool(at_pitch or known["score"].fullmatch(said))


def _unless_it_names_it(clause: re.Match[str]) -> str:
    """One word goes only if it begins its line, since "A. Smith, conductor" is a credit."""
    after = clause.string[clause.end() :]
    heads = clause["lead"] in ("", "\n") and after.lstrip(" ")[:1] in ("", "\n", "(")
    several = len(re.findall(r"\w+", clause["words"])) > 1
    goes = _names_it(clause["words"]) and (heads or several or "(" in clause["lead"])
    return "" if goes else clause[0]


def for_a_part(words: str) -> str:
    """Leave out each line or clause that calls the music a score, or puts it at concert pitch."""
    kept = _CLAUSE.sub(_unless_it_names_it, words)
    return words if kept == words else re.sub(f"^(?:{_LEAD})", "", kept).lstrip(" ")


def drop_score_words(frame: xml.Element) -> None:
    """Do that in a frame's texts, and remove each that says no more. A title is never emptied."""
    for text in frame.findall("Text"):
        style = text.findtext("style", "").lower()
        runs = [run for words in text.iterchildren("text") for run in markup.runs_of(words)]
        kept = [for_a_part(run.text) for run in runs]
        emptied = any(run.text.strip() for run in runs) and not "".join(kept).strip()
        whole = any(r.text for r in runs) and not for_a_part("".join(r.text for r in runs))
        if style == "instrument_excerpt" or ((emptied or whole) and style != "title"):
            frame.remove(text)
        elif not emptied:
            for run, words in zip(runs, kept, strict=True):
                run.write(words)
