"""An import has its file's breaks, paper and staff size, whatever Studio's preferences are."""

import pytest

from castoff.engraving.drafts.version import Score
from castoff.engraving.quirks.musicxml import mended
from castoff.engraving.score import intake
from tests.support.scores import bar, frame, score, tune

DEFAULTS = """<defaults>
<scaling><millimeters>6.35</millimeters><tenths>40</tenths></scaling>
<page-layout><page-height>1760</page-height><page-width>1360</page-width>
<page-margins type="both"><left-margin>160</left-margin><right-margin>80</right-margin>
<top-margin>40</top-margin><bottom-margin>120</bottom-margin></page-margins></page-layout>
<staff-layout><staff-distance>90</staff-distance></staff-layout></defaults>"""
STARTS = ['<print new-page="yes"/>', "", '<print new-system="yes"/>', '<print new-page="yes"/>']


def file(defaults=DEFAULTS):
    measures = "".join(f"<measure>{start}</measure>" for start in STARTS)
    return f"<score-partwise>{defaults}<part>{measures}</part></score-partwise>".encode()


def imported(measures, original):
    mscz = mended(intake.recognise(score(measures)).data, original, by_studio=True)
    return mscz, Score.of(mscz).full


def test_what_the_preferences_left_out_is_taken_from_the_file():
    mscz, draft = imported(tune(4), file())
    assert [set(draft.breaks(m)) for m in range(1, 5)] == [set(), {"line"}, {"page"}, set()]
    wanted = {"spatium": 1.5875, "pageWidth": 8.5, "pageHeight": 11, "pagePrintableWidth": 7}
    wanted |= {"pageEvenLeftMargin": 1, "pageOddBottomMargin": 0.75, "staffDistance": 9}
    assert {key: draft.number(key) for key in wanted} == pytest.approx(wanted)
    assert mended(mscz, file(), by_studio=True) is mscz


def test_a_page_break_follows_the_frame_at_the_foot_of_its_page():
    _, draft = imported([*tune(3), frame(), bar()], file())
    assert (draft.breaks(3), draft.frames[0].breaks) == (set(), {"page"})


def test_an_import_that_has_breaks_keeps_them_and_a_page_of_no_size_is_passed_over():
    sizeless = DEFAULTS.replace("1360", "wide")
    _, draft = imported([bar(breaks="line"), *tune(3)], file(sizeless))
    assert [m for m in range(1, 5) if draft.breaks(m)] == [1]
    assert draft.number("pageWidth") == imported(tune(4), file(""))[1].number("pageWidth")
