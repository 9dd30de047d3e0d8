"""Takes out the words that are true only of the full score, such as "Score in C"."""

import re
from itertools import chain

from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.score import markup, xml
from castoff.engraving.score.credits import lines_of

# What stands between two clauses of a line: a dash, a comma, a full stop or a bracket. A colon
# is as often a credit's, as in "Score: A. Smith".
_BETWEEN = re.compile(r"(\s[-\u2013\u2014|/]\s|[,.]\s|:\s(?=\S+ [Ss]core$)|\s?[(\[]|[)\]])")
# A part's name has no more words than this, and a dedication that is set in its style has.
_A_NAME = 3


def _plain(words: str) -> str:
    return " ".join(re.findall(r"\w+", folded(words)))


def _names_it(said: str) -> bool:
    return any(patterns("names")[name].fullmatch(said) for name in ("score", "untransposed"))


def _mentions(words: str, *lists: str) -> bool:
    either = "|".join(patterns("names")[name].pattern for name in lists)
    return re.search(rf"\b(?:{either})\b", _plain(words)) is not None


def speaks_of_concert_pitch(words: str) -> bool:
    """Whether some of a text may say that nothing is transposed."""
    return _mentions(words, "untransposed", "sounding")


def _calls_it_a_score(clause: str) -> bool:
    return _names_it(clause) and re.search("score|part[iy]t", clause) is not None


def is_about_the_score(line: str) -> bool:
    """Whether a line names the score anywhere. After a name, "Conductor" is a credit."""
    first, *others = map(_plain, _BETWEEN.split(line)[::2])
    return _mentions(line, "any score") or _names_it(first) or any(map(_calls_it_a_score, others))


def _line_for_a_part(line: str) -> str:
    """Drop a line that says nothing else, or a "Full Score" at the end of one.

    Any other stays whole. What follows "Score" is about the score, and would be false without it.
    """
    pieces = _BETWEEN.split(line)
    places = [at for at in range(0, len(pieces), 2) if _plain(pieces[at])]
    said = [_plain(pieces[at]) for at in places]
    beside = patterns("names")["beside score"]
    if any(map(_names_it, said)) and all(_names_it(s) or beside.fullmatch(s) for s in said):
        return ""
    if said[1:] and _calls_it_a_score(said[-1]):
        return "".join(pieces[: places[-1] - 1])
    return line


def for_a_part(words: str) -> str:
    """Leave out a text that only names the score or its pitch, or such words at the end of one.

    An earlier line stays, since those after it may go on from it.
    """
    *first, last = words.split("\n")
    if words.strip() and not any(map(_line_for_a_part, (*first, last))):
        return ""
    if not last or (first and _plain(last) == "conductor"):  # Under a name, that is a credit.
        return words
    return "\n".join([*first, _line_for_a_part(last)]).removesuffix("\n")


def drop_score_words(frame: xml.Element) -> None:
    """Do that in a frame's texts, and remove each that says no more. A title is never emptied."""
    for text in frame.findall("Text"):
        style = text.findtext("style", "").lower()
        whole = "\n".join(lines_of(text))
        kept = for_a_part(whole)
        names_the_part = style == "instrument_excerpt"
        is_a_name = names_the_part and "\n" not in whole and len(whole.split()) <= _A_NAME
        if is_a_name or (whole and not kept and style != "title"):
            frame.remove(text)
            continue
        if names_the_part:  # The part's own name takes that style.
            text.findall("style")[0].text = "frame"
        if kept and kept != whole:
            runs = chain.from_iterable(map(markup.runs_of, text.iterchildren("text")))
            for run in [each for each in runs if each.text.strip()][-1:]:
                run.write(for_a_part(run.text))
