"""Pages that hold only words. An engine draws them, in the type and scripts of the music."""

import textwrap

from lxml import etree
from lxml.builder import E

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import archive

BLANK = ("This page is blank on purpose",)
_MARGIN = 0.6  # inches
_LINE = 36  # characters: a frame's text does not wrap by itself


def _wrapped(line: str) -> str:
    return textwrap.fill(words.one_line(words.printable(line)), _LINE)


def notice(lines: tuple[str, ...], inches: tuple[float, float]) -> Draft:
    """Make a page of this size with some lines of text, and a staff that is not drawn."""
    text = "\n\n".join(map(_wrapped, lines))
    hidden = E.StaffType(E.clef("0"), E.barlines("0"), E.timesig("0"), E.invisible("1"))
    hidden.set("group", "pitched")
    look = E.style("title"), E.size("16"), E.align("center,center")
    score = E.Score(
        E.Division("480"),
        E.showInvisible("0"),
        E.Part(E.Staff(hidden, id="1"), E.Instrument(E.Channel()), id="1"),
        E.Staff(
            E.VBox(E.height("50"), E.boxAutoSize("0"), E.Text(*look, E.text(text))),
            E.Measure(E.voice(E.Rest(E.visible("0"), E.durationType("whole")))),
            id="1",
        ),
    )
    files = {"notice.mscx": etree.tostring(E.museScore(score, version="4.00"), encoding="UTF-8")}
    files[archive.CONTAINER] = archive.container(list(files))
    return Score.of(archive.zipped(files)).full.styled(
        pageWidth=inches[0],
        pageHeight=inches[1],
        pagePrintableWidth=inches[0] - 2 * _MARGIN,
        pageOddLeftMargin=_MARGIN,
        showHeader=False,
        showFooter=False,
    )
