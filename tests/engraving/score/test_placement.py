"""The edits that place and size things write what they say, and come back from a history."""

import pytest

from castoff.actors.score import records
from castoff.engraving.drafts import compare
from castoff.engraving.score.edits import (
    BendSlur,
    ResetElement,
    SetFrameSize,
    SetOffset,
    SetScale,
    SetSide,
    SetSpacer,
)
from tests.support.marks import dynamic, line, marked
from tests.support.scores import as_draft, frame, score

START, END = line("Slur", inside='<SlurSegment no="0"><o2 x="1" y="1"/></SlurSegment>')
PICTURE = '<Image><autoScale>1</autoScale><size w="40" h="10"/></Image></VBox>'
DRAFT = as_draft(
    score([frame().replace("</VBox>", PICTURE), marked(dynamic(at=(1, 5)), START), marked(END)])
)


@pytest.mark.parametrize(
    ("edit", "path", "expected"),
    [
        (ResetElement("DYNAMIC#0"), "//Dynamic/offset/@y | //Dynamic/autoplace", []),
        (ResetElement("SLUR#0"), "//o2", []),
        (SetSide("DYNAMIC#0", "above"), "//Dynamic/placement/text() | //offset", ["above"]),
        (SetSide("SLUR#0", "below"), "//Slur/up/text()", ["down"]),
        (BendSlur("SLUR#0", 0, -0.5, 0), "//o2/@* | //o3/@*", ["1", "0.5", "0", "-0.5"]),
        (SetScale("IMAGE#0", 0.5), "//autoScale/text() | //size/@*", ["0", "20", "5"]),
        (SetFrameSize(1, 14), "//VBox/height/text() | //boxAutoSize/text()", ["14", "0"]),
        (SetFrameSize(1, gap=9), "//bottomGap/text() | //VBox/height/text()", ["9", "10"]),
        (SetSpacer(2, 12), "//Measure[2]/vspacerUp/text()", ["12"]),
    ],
)
def test_an_edit_is_written_compared_and_stored(edit, path, expected):
    edited = DRAFT.edited([edit])
    assert edited.trees()[0].xpath(path) == expected
    assert [change.before for change in compare.settings(DRAFT, edited)] == [None]
    record = records.Edited(1, 0, "", "", (records.Delta("score", (edit,)),))
    assert records.decode(records.encode(record).rstrip()) == record


def test_an_offset_goes_on_top_of_a_reset():
    edited = DRAFT.edited([SetOffset("DYNAMIC#0", 0, 4), ResetElement("DYNAMIC#0")])
    assert edited.trees()[0].xpath("//Dynamic/offset/@y | //Dynamic/autoplace") == ["4"]
