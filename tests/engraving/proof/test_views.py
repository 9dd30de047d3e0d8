from castoff.engraving.geometry import Rect
from castoff.engraving.proof.page.views import View, crops, whole_pages, with_findings
from tests.support.marks import dynamic, marked
from tests.support.scores import as_draft, bar, score

SIX_PAGES = as_draft(score([bar(), bar(), bar(breaks="page")] * 6))


def test_a_crop_shows_its_measure_with_room_for_its_marks(toy):
    (view,), warnings = toy.run(crops(SIX_PAGES, 5, None))
    layout = toy.engine.layout(SIX_PAGES)
    system, box = layout.system_of(5), layout.box_of(5)
    assert (view.page, warnings) == (2, [])
    assert view.area == Rect(box.x, system.y, box.x + box.w, system.bottom).grown(3, 11)


def test_a_long_range_gets_a_crop_a_page_and_word_of_the_rest(toy):
    views, warnings = toy.run(crops(SIX_PAGES, 3, 17))
    assert [view.page for view in views] == [1, 2, 3, 4]
    assert [*map(str, warnings)] == ["Measures 13-17 are not shown. Ask for them."]


def test_the_first_pages_are_shown_unless_others_are_named(toy):
    layout = toy.engine.layout(SIX_PAGES)
    views, warnings = whole_pages(layout, None)
    assert (len(views), *map(str, warnings)) == (4, "Pages 5 to 6 are not shown. Send pages.")
    assert whole_pages(layout, [6, 2]) == ([View(6), View(2)], [])


def test_a_finding_is_outlined_only_in_the_views_that_show_it(toy):
    draft = as_draft(score([bar(), bar(), marked(dynamic(at=(0, -0.5)))]))
    views = [View(1), *(toy.run(crops(draft, m, m))[0][0] for m in (1, 3))]
    outlined, _ = toy.run(with_findings(draft, views))
    labels = [[mark.label for mark in view.marks] for view in outlined]
    assert labels == [["DYNAMIC#0"], [], ["DYNAMIC#0"]]
