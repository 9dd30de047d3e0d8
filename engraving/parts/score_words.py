"""Takes out the words that are true only of the full score, such as "Score in C"."""

import re

from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.score import markup, xml

# What sets off a clause: a new line, a dash, a colon, a comma or a full stop.
_LEAD = r"\n|\s[-\u2013\u2014|]\s|[:,.]\s"
# A clause with the sign that leads to it, and a bare "(Concert)" that goes with it.
_CLAUSE = re.compile(
    rf"(?P<lead>^|{_LEAD}|\s?[(\[])(?P<words>[^\n()\[\]]+?)"
    rf"(?:[)\]]|\s?\((?i:concert|in c|c|transposed)\)|(?=$|{_LEAD}|\s?[(\[]))"
)
# After more words than this, "(sounding pitch)" explains those words and not the score.
_A_TITLE = 4


def _names_it(words: str) -> bool:
    said, known = " ".join(re.findall(r"\w+", folded(words))), patterns("names")
    return any(known[name].fullmatch(said) for name in ("score", "untransposed"))


def speaks_of_concert_pitch(words: str) -> bool:
    """Whether some of a text may say that nothing is transposed."""
    said = " ".join(re.findall(r"\w+", folded(words)))
    return re.search(rf"\b(?:{patterns('names')['untransposed'].pattern})\b", said) is not None


def _unless_it_names_it(clause: re.Match[str]) -> str:
    """Keep one that is a part of a sentence or a credit, as in "A. Smith, conductor"."""
    before, after = clause["lead"].strip(), clause.string[clause.end() :][:1]
    in_a_sentence = before in (",", ":") or (after in (",", ":") and before != "(")
    in_a_sentence &= " score" not in clause["words"].casefold()  # as in "Full Score, revised"
    qualifies = before == "(" and "score" not in clause["words"].casefold()
    qualifies &= len(clause.string[: clause.start()].rpartition("\n")[2].split()) > _A_TITLE
    return clause[0] if in_a_sentence or qualifies or not _names_it(clause["words"]) else ""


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
