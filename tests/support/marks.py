"""Marks for tiny scores. `at` is an offset in sp, and takes the mark out of automatic placement."""

from xml.sax.saxutils import escape

from tests.support.scores import bar, note


def placed(at):
    return "" if at is None else f'<autoplace>0</autoplace><offset x="{at[0]}" y="{at[1]}"/>'


def dynamic(name="mf", at=None, inside=""):
    return f"<Dynamic><subtype>{name}</subtype>{inside}{placed(at)}</Dynamic>"


def text(words="dolce", at=None, inside="", tag="StaffText"):
    return f"<{tag}>{inside}{placed(at)}<text>{escape(words)}</text></{tag}>"


def line(tag="HairPin", measures=1, inside="<subtype>0</subtype>", at=None):
    """Its start and its end. Each goes first in its measure, `measures` apart."""
    segment = f"<Segment><subtype>0</subtype>{placed(at)}</Segment>" if at else ""

    def spanner(body, way, length):
        place = f"<{way}><location><measures>{length}</measures></location></{way}>"
        return f'<Spanner type="{tag}">{body}{place}</Spanner>'

    start = spanner(f"<{tag}>{inside}{segment}</{tag}>", "next", measures)
    return start, spanner("", "prev", -measures)


def marked(*marks, **properties):
    """A measure of four quarters, with these on the first."""
    return bar("".join(marks) + note() * 4, **properties)
