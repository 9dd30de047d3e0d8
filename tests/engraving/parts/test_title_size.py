from castoff.engraving.parts.title_size import for_a_narrower_page
from castoff.engraving.score.edits import SetTextSize
from castoff.engraving.score.part_edits import among
from tests.support.scores import as_draft, bar, frame, score


def sizes(title, width):
    draft = as_draft(score([frame(title), bar()]))
    fitted = for_a_narrower_page(draft, draft.styled(pagePrintableWidth=width))
    return [edit.points for edit in among(fitted.edits.values(), SetTextSize)]


def test_a_title_is_set_smaller_only_for_a_narrower_page_that_it_would_not_fit():
    long = "Variations on a Theme of the Old Miller"
    assert (sizes(long, 4.5), sizes("Air", 4.5), sizes(long * 2, 9)) == ([14], [], [])
