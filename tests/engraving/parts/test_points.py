from fractions import Fraction

from castoff.engraving.parts.derive import with_new_parts
from tests.support.marks import line, marked
from tests.support.scores import as_score, bar, score


def test_a_line_with_no_length_gets_that_of_its_note():
    (start, end), point = line(), line(measures=0, inside="<subtype>2</subtype>")
    whole = as_score(score([marked(start), marked(end), marked(*point), bar()]))
    (part,) = with_new_parts(whole).parts
    assert [sign.end for sign in part.music.staves[0].nuances] == [(2, 0), (3, Fraction(1, 4))]
