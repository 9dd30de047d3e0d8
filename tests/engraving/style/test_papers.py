import pytest

from castoff.engraving.drafts import compare
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style import papers, sheets
from tests.support.scores import as_draft, bar, score

PAGE = {"pageWidth": 8, "pageHeight": 10, "pagePrintableWidth": 6.5, "pageOddLeftMargin": 1}
DRAFT = as_draft(score([bar(breaks="line"), bar()], style=PAGE | {"spatium": 2}))


@pytest.mark.parametrize(
    ("name", "landscape", "page"),
    [
        ("Letter", None, (8.5, 11, 7)),
        ("9 x 12", True, (12, 9, 10.5)),
        (None, True, (10, 8, 8.5)),
    ],
)
def test_a_paper_keeps_the_margins_and_warns_of_the_old_breaks(name, landscape, page):
    after = DRAFT.edited(papers.on_paper(DRAFT, name, landscape))
    changed = {change.key: change.after for change in compare.style(DRAFT, after)}
    assert changed == dict(zip(PAGE, page, strict=False))
    assert "layout_balance" in str(next(sheets.cautions(DRAFT, after)))


def test_an_unknown_paper_is_refused_with_the_names():
    with pytest.raises(InvalidArgument, match="a4, a5"):
        papers.size_of("foolscap")


def test_a_written_style_reads_back_whole_over_any_other():
    source = DRAFT.edited([SetStyle("oddFooterC", "<a> & b"), SetStyle("staffDistance", "9")])
    sheet = sheets.read_style_sheet(sheets.write_style_sheet(source))
    assert (sheet.unknown, sheet.ignored) == ([], [])
    assert compare.style(source, DRAFT.styled(barWidth=0.5).edited(sheet.edits)) == []
