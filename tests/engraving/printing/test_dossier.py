from castoff.engraving.printing.dossier import said_once


def test_a_warning_about_the_piece_is_not_repeated_for_each_part():
    warnings = ["Oboe: No font.", "No font.", "Oboe: A bad turn.", "Horn: No font.", "No font."]
    assert said_once(warnings) == ["No font.", "Oboe: A bad turn."]
