from castoff.engraving.cautions import Caution
from castoff.engraving.concert.dossier import said_once


def test_a_warning_about_the_piece_is_not_repeated_for_each_part():
    font, own = Caution("engine", "A font: missing."), Caution("fell_short", "No rest.", "Oboe")
    assert said_once([font.of("Oboe"), font, own, own]) == ["A font: missing.", "Oboe: No rest."]
