from castoff.engraving.parts.title_size import for_another_page
from castoff.engraving.score.edits import SetTextSize
from castoff.engraving.score.part_edits import among
from tests.support.scores import as_draft, bar, frame, score


def sizes(title, width):
    draft = as_draft(score([frame(title), bar()]))
    fitted = for_another_page(draft, draft.styled(pagePrintableWidth=width))
    return [edit.points for edit in among(fitted.edits.values(), SetTextSize)]


def test_a_title_is_set_smaller_only_for_a_narrower_page_that_it_would_not_fit():
    long = "Variations on a Theme of the Old Miller"
    assert (sizes(long, 4.5), sizes("Air", 4.5), sizes(long * 2, 9)) == ([14], [], [])


def test_it_has_its_size_again_on_the_wider_page():
    draft = as_draft(score([frame("Variations on a Theme of the Old Miller"), bar()]))
    small = for_another_page(draft, draft.styled(pagePrintableWidth=4.5))
    back = for_another_page(small, small.styled(pagePrintableWidth=8))
    assert [len(among(each.edits.values(), SetTextSize)) for each in (small, back)] == [1, 0]
