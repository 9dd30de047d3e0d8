from castoff.engraving.drafts.version import Score
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.turns.binding import bound
from tests.support.notation import piece
from tests.support.scores import as_score


def test_a_new_parts_page_numbers_follow_its_binding_and_come_back():
    part = with_new_parts(as_score(piece({"Oboe": "c5:1", "Tuba": "c3:1"}))).parts[0]
    opened = bound(part, "side_by_side")
    corners = [
        [d.raw_style(f"evenHeader{at}") for at in "LR"] for d in (opened, bound(opened, "booklet"))
    ]
    assert corners == [["", "$p"], ["$p", ""]]


def test_a_binding_is_read_back_from_the_file_and_can_be_changed_again():
    whole = with_new_parts(as_score(piece({"Oboe": "c5:1", "Tuba": "c3:1"})))
    parts = Score.of(whole.with_draft(bound(whole.parts[0], "tablet")).pack()).parts
    assert [part.binding for part in parts] == ["tablet", "booklet"]
    assert bound(parts[0], "booklet").binding == "booklet"
