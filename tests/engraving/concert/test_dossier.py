from castoff.engraving.concert.dossier import Dossier, Item


def test_a_warning_that_several_parts_share_is_said_once():
    items = [Item(name=name, file="", warnings=["A font.", f"{name}'s."]) for name in ("A", "B")]
    piece = Dossier(title="Air", source="", folder="", items=items)
    assert piece.all_warnings == ["A, B: A font.", "A: A's.", "B: B's."]
