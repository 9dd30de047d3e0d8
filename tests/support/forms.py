"""Small pieces that have a form: a hymn, and a chart."""

from tests.engraving.parts.music import rehearsal
from tests.support.scores import bar, note

DOUBLE = "<BarLine><subtype>double</subtype></BarLine>"
FINAL = "<BarLine><subtype>end</subtype></BarLine>"
CHORD = "<Harmony><root>14</root></Harmony>"


def hymn(*, lines, length, verses):
    """Lines of `length` measures, each of which begins with a capital and ends with a comma."""

    def sung(word):
        each = (f"<Lyrics><no>{no}</no><text>{word}</text></Lyrics>" for no in range(verses))
        return note(inside="".join(each))

    words = ["La", *["la"] * (4 * length - 2), "la,"]
    return [bar("".join(map(sung, words[at : at + 4]))) for at in range(0, 4 * length, 4)] * lines


def chart(*lengths):
    """Sections of these lengths, each with a letter, and a chord on every measure."""
    return [
        bar(rehearsal("ABCDEFG"[section]) * (not at) + CHORD + note() * 4)
        for section, length in enumerate(lengths)
        for at in range(length)
    ]
