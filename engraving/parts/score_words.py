"""Takes out the words that are true only of the full score, such as "Score in C"."""

import re
from itertools import chain

from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.score import markup, xml
from castoff.engraving.score.credits import lines_of

# What stands between two clauses of a line: a dash, a comma, a full stop or a bracket. A colon
# is as often a credit's, as in "Score: A. Smith".
_BETWEEN = re.compile(r"(\s[-\u2013\u2014|/]\s|[,.]\s|:\s(?=\S+ [Ss]core$)|\s?[(\[]|[)\]])")
_ANYWHERE = re.compile(r"\b(?:full|conductor(?: ?s)?|transposed|piano) score\b|^score (?:page|p)\b")
# A part's name has no more words than this, and a dedication that is set in its style has.
_A_NAME = 3
# These say no more than the "Score" beside them.
_OF_A_SCORE = re.compile("concert|(?:in )?c|transpos(?:ed|ing)|klingend|sounds as written")


def _plain(words: str) -> str:
    return " ".join(re.findall(r"\w+", folded(words)))


def _names_it(said: str) -> bool:
    return any(patterns("names")[name].fullmatch(said) for name in ("score", "untransposed"))


def speaks_of_concert_pitch(words: str) -> bool:
    """Whether some of a text may say that nothing is transposed."""
    either = "|".join(patterns("names")[name].pattern for name in ("untransposed", "sounding"))
    return re.search(rf"\b(?:{either})\b", _plain(words)) is not None


def _calls_it_a_score(clause: str) -> bool:
    return _names_it(clause) and re.search("score|part[iy]t", clause) is not None


def is_about_the_score(line: str) -> bool:
    """Whether a line names the score anywhere. After a name, "Conductor" is a credit."""
    first, *others = map(_plain, _BETWEEN.split(line)[::2])
    named = _ANYWHERE.search(_plain(line)) is not None
    return named or _names_it(first) or any(map(_calls_it_a_score, others))


def _line_for_a_part(line: str) -> str:
    """Drop a line that says nothing else, or a "Full Score" at the end of one.

    Any other stays whole. What follows "Score" is about the score, and would be false without it.
    """
    pieces = _BETWEEN.split(line)
    places = [at for at in range(0, len(pieces), 2) if _plain(pieces[at])]
    said = [_plain(pieces[at]) for at in places]
    if any(map(_names_it, said)) and all(_names_it(s) or _OF_A_SCORE.fullmatch(s) for s in said):
        return ""
    if said[1:] and _calls_it_a_score(said[-1]):
        return "".join(pieces[: places[-1] - 1])
    return line


def for_a_part(words: str) -> str:
    """Leave out what calls the music a score, or only puts it at concert pitch."""
    lines = words.split("\n")
    if words.strip() and not any(map(_line_for_a_part, lines)):
        return ""
    starts = (following.lstrip()[:1] for following in [*lines[1:], ""])
    goes_on = (start == "(" or start.islower() for start in starts)
    # Under a name, "Conductor" is a credit.
    credits = (at > 0 and _plain(line) == "conductor" for at, line in enumerate(lines))
    kept = (
        line if any(stays) else _line_for_a_part(line)
        for line, *stays in zip(lines, goes_on, credits, strict=True)
    )
    return "\n".join(new for old, new in zip(lines, kept, strict=True) if new or not old)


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
            for run in chain.from_iterable(map(markup.runs_of, text.iterchildren("text"))):
                run.write(for_a_part(run.text))
