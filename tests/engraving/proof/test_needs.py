from castoff.engraving.proof.music.remarks import Remark
from castoff.engraving.proof.needs import needs_of_remarks
from tests.support.notation import piece
from tests.support.scores import as_draft


def id_in(music):
    untitled = Remark("missing_text", "warning", "No title.")
    return next(needs_of_remarks(as_draft(piece({"Flute": music})), [untitled])).id


def test_untitled_pieces_are_told_apart_by_their_first_notes():
    assert id_in("R | c5:1 | d5") == id_in("R | c5:1 | e5") != id_in("R | g5:1 | d5")
