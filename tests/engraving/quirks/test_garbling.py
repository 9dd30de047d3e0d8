import pytest

from castoff.engraving.quirks.garbling import (
    drop_repeated_fermatas,
    join_rights,
    restate_augmented_ninths,
)
from castoff.engraving.score import xml

HELD = "<notations><fermata/></notations>"


def holding(music, head=""):
    return xml.parse(f"<score>{head}<part><measure>{music}</measure></part></score>".encode())


@pytest.mark.parametrize(("main", "on_graces"), [(HELD, 0), ("", 2)])
def test_grace_notes_keep_only_a_fermata_of_their_own(main, on_graces):
    root = holding(f"<note><grace/>{HELD}</note>" * 2 + f"<note>{main}</note>")
    drop_repeated_fermatas(root)
    assert len(root.xpath("//note[grace]//fermata")) == on_graces
    assert len(root.xpath("//note[not(grace)]//fermata")) == bool(main)


def test_every_copyright_notice_is_kept():
    rights = "<rights>Music © 1990</rights><rights>Words © 1985</rights>"
    join_rights(root := holding("", f"<identification>{rights}</identification>"))
    assert root.xpath("//rights/text()") == ["Music © 1990\nWords © 1985"]


def test_an_augmented_ninth_is_a_ninth_with_a_sharp_fifth():
    root = holding('<harmony><root/><kind text="9+">augmented-ninth</kind><bass/></harmony>')
    restate_augmented_ninths(root)
    assert [each.tag for each in root.find(".//harmony")] == ["root", "kind", "bass", "degree"]
    assert root.xpath("//kind/text() | //degree/*/text()") == ["dominant-ninth", "5", "1", "alter"]
