"""Takes out the words that are true only of the full score, such as "Score in C"."""

import re

from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.score import markup, xml

# What stands between two clauses of a line: a dash, a comma, a full stop or a bracket. A colon
# is as often a credit's, as in "Score: A. Smith".
_BETWEEN = re.compile(r"(\s[-\u2013\u2014|/]\s|[,.]\s|:\s(?=\S+ [Ss]core$)|\s?[(\[]|[)\]])")
# Only a capital tells "Fanfare Full Score" from "see the full score".
_AT_THE_END = re.compile(r"(?<!the)(?<!See) (?:Full|Conductor(?:'?s)?|Transposed) Score$")
# These say no more than the "Score" beside them.
_OF_A_SCORE = re.compile("concert|(?:in )?c|transposed")


def _plain(words: str) -> str:
    return " ".join(re.findall(r"\w+", folded(words)))


def _names_it(said: str) -> bool:
    return any(patterns("names")[name].fullmatch(said) for name in ("score", "untransposed"))


def speaks_of_concert_pitch(words: str) -> bool:
    """Whether some of a text may say that nothing is transposed."""
    pattern = patterns("names")["untransposed"].pattern
    return re.search(rf"\b(?:{pattern})\b", _plain(words)) is not None


def _line_for_a_part(line: str) -> str:
    """Drop a line that says nothing else, or a "Full Score" at either end of one.

    Anything more may be a sentence, as "Harmonics (sounding pitch)" is, and stays whole.
    """
    pieces = _BETWEEN.split(line)
    places = [at for at in range(0, len(pieces), 2) if _plain(pieces[at])]
    said = [_plain(pieces[at]) for at in places]
    if any(map(_names_it, said)) and all(_names_it(s) or _OF_A_SCORE.fullmatch(s) for s in said):
        return ""
    calls_it_so = [_names_it(each) and bool(re.search("score|partitur", each)) for each in said]
    if said[1:] and calls_it_so[-1]:
        return "".join(pieces[: places[-1] - 1])
    # What follows "Score in C" may go on with it, as "except the piccolo" does.
    if said[1:] and calls_it_so[0] and not speaks_of_concert_pitch(line):
        return "(" * ("(" in pieces[places[1] - 1]) + "".join(pieces[places[1] :])
    return _AT_THE_END.sub("", line)


def for_a_part(words: str) -> str:
    """Leave out what calls the music a score, or only puts it at concert pitch."""
    lines = words.split("\n")
    goes_on = (following.lstrip(" (")[:1].islower() for following in [*lines[1:], ""])
    kept = (
        line if more and speaks_of_concert_pitch(line) else _line_for_a_part(line)
        for line, more in zip(lines, goes_on, strict=True)
    )
    return "\n".join(new for old, new in zip(lines, kept, strict=True) if new or not old)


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
