"""Marks and layouts for the tests of parts."""

from castoff.engraving.drafts.version import parts_in
from castoff.engraving.layout import Box, Layout, System
from castoff.engraving.score import archive
from tests.support.scores import as_score, bar, note, rest

START_REPEAT = "<startRepeat/>"
END_REPEAT = "<endRepeat>2</endRepeat>"
FINAL_BARLINE = "<BarLine><subtype>end</subtype></BarLine>"


def tempo(quarters_a_minute, text="Allegro"):
    return f"<Tempo><tempo>{quarters_a_minute / 60}</tempo><text>{text}</text></Tempo>"


def rehearsal(letter):
    return f"<RehearsalMark><text>{letter}</text></RehearsalMark>"


def line(kind, inside, measures=1, attributes=""):
    """The start and the end of a line."""
    way = "<{0}><location><measures>{1}</measures></location></{0}>".format
    start = f"<{kind}{attributes}>{inside}</{kind}>{way('next', measures)}"
    return tuple(
        f'<Spanner type="{kind}">{end}</Spanner>' for end in (start, way("prev", -measures))
    )


def volta(laps, measures=1):
    return line("Volta", f"<beginText>{laps}.</beginText><endings>{laps}</endings>", measures)


def marker(label):
    return f"<Marker><text>{label}</text><label>{label}</label></Marker>"


def jump(to, until="end", then=""):
    fields = f"<jumpTo>{to}</jumpTo><playUntil>{until}</playUntil><continueAt>{then}</continueAt>"
    return f"<Jump><text>D.C.</text>{fields}</Jump>"


def busy(count):
    return [bar(note(69, "eighth") * 8)] * count


def tacet(count):
    return [bar(rest())] * count


def paged(*pages):
    """A layout with one system a page. Each argument is a page's last measure, or None."""
    systems, first = [], 1
    for page, last in enumerate(pages, 1):
        if last is not None:
            boxes = tuple(Box(m, m, 0, 1) for m in range(first, last + 1))
            systems.append(System(page, 0, 4, boxes))
            first = last + 1
    return Layout(len(pages), tuple(systems), 100, 100)


def key(sharps):
    return f"<KeySig><concertKey>{sharps}</concertKey></KeySig>"


def with_part(full, part):
    """A score that came with one part, as the bytes of two .mscx files."""
    whole = as_score(full)
    zipped = archive.zipped({"Excerpts/0_Part/0_Part.mscx": part})
    return whole.with_parts(parts_in(zipped, whole.full.document))
