from castoff.engraving.drafts import compare
from castoff.engraving.drafts.compare import BreakChange, Offset, OffsetChange
from castoff.engraving.score.edits import SetBreak, SetFrameBreak, SetOffset, SetStretch
from tests.support.marks import line, marked
from tests.support.scores import as_draft, bar, frame, score

START, END = line()
OPENED = as_draft(score([frame(), marked(START, breaks="line"), marked(END), bar()]))
PAGE = frozenset({"page"})
EDITED = OPENED.styled(spatium=2).edited(
    [SetBreak(1, PAGE), SetFrameBreak(1, PAGE), SetStretch(2, 1.5), SetOffset("HAIRPIN#0", 0, 3, 0)]
)


def test_each_change_is_listed_with_what_stood_before():
    assert compare.breaks(OPENED, EDITED) == [
        BreakChange(0, [], ["page"], frame=1),
        BreakChange(1, ["line"], ["page"]),
    ]
    assert compare.stretch(OPENED, EDITED) == [compare.StretchChange(2, 1, 1.5)]
    assert compare.style(OPENED, EDITED) == [compare.StyleChange("spatium", 1.75, 2)]
    assert compare.offsets(EDITED, OPENED) == [
        OffsetChange("HAIRPIN#0.0", Offset(0, 3, None), None)
    ]


def test_what_both_versions_share_is_no_change():
    later = EDITED.edited([SetStretch(3, 2)])
    kinds = (compare.breaks, compare.stretch, compare.style, compare.offsets)
    assert [len(changes(EDITED, later)) for changes in kinds] == [0, 1, 0, 0]
