"""Takes out the words that are true only of the full score, such as "Score in C"."""

import re

from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.score import markup, xml

# A line, or what a dash, a colon or brackets set off in one, with the sign that leads to it.
_CLAUSE = re.compile(
    r"(?P<lead>^|\n|\s[-\u2013\u2014|]\s|[:,]\s|\s?[(\[])"
    r"(?P<words>[^\n()\[\]]+?)(?:[)\]]|(?=$|\n|\s[-\u2013\u2014|]\s|[:,]\s|\s?[(\[]))"
)
_A_LEAD = re.compile(r"^(?:\n|\s[-\u2013\u2014|]\s|[:,]\s)")


def _names_it(words: str) -> bool:
    said = " ".join(re.findall(r"\w+", folded(words)))
    return patterns("names")["score"].fullmatch(said) is not None


def _unless_it_names_it(clause: re.Match[str]) -> str:
    """One word goes only with its line, since "A. Smith, conductor" is a credit."""
    line = clause["lead"] in ("", "\n") and clause.string[clause.end() :][:1] in ("", "\n")
    return "" if _names_it(clause["words"]) and (line or " " in clause["words"]) else clause[0]


def for_a_part(words: str) -> str:
    """Leave out each line or clause that calls the music a score, or puts it at concert pitch."""
    kept = _CLAUSE.sub(_unless_it_names_it, words)
    return words if kept == words else _A_LEAD.sub("", kept).lstrip(" ")


def drop_score_words(frame: xml.Element) -> None:
    """Do that in a frame's texts, and remove each that says no more. A title is never emptied."""
    for text in frame.findall("Text"):
        style = text.findtext("style", "").lower()
        runs = [run for words in text.iterchildren("text") for run in markup.runs_of(words)]
        kept = [for_a_part(run.text) for run in runs]
        emptied = any(run.text.strip() for run in runs) and not "".join(kept).strip()
        whole = _names_it("".join(run.text for run in runs))
        if style == "instrument_excerpt" or ((emptied or whole) and style != "title"):
            frame.remove(text)
        elif not emptied:
            for run, words in zip(runs, kept, strict=True):
                run.write(words)
