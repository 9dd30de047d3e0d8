from castoff.engraving.proof.findings import Finding
from castoff.engraving.proof.music.remarks import Remark
from castoff.engraving.proof.needs import needs_of_findings, needs_of_remarks
from tests.support.notation import piece
from tests.support.scores import as_draft


def id_in(music):
    untitled = Remark("missing_text", "warning", "No title.")
    return next(needs_of_remarks(as_draft(piece({"Flute": music})), [untitled])).id


def test_untitled_pieces_are_told_apart_by_their_first_notes():
    assert id_in("R | c5:1 | d5") == id_in("R | c5:1 | e5") != id_in("R | g5:1 | d5")


def test_a_staff_of_a_full_score_is_named_by_its_instrument():
    draft = as_draft(piece({"Flute": "c5:1", "Viola": "c4:1"}))
    found = Finding("collision", "error", 1, 1, "The slur on staff 2 collides with a beam.")
    (need,) = needs_of_findings(draft, [found])
    assert need.message == f"{found.message} Staff 2 is Viola."
