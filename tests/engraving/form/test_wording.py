import pytest

from castoff.engraving.form import wording


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        *((w, "tempo") for w in ("rit.", "poco rall.", "a tempo", "Tempo I", "Meno mosso")),
        *((w, "tempo") for w in ("Slower", "etwas langsamer", "Cédez", "au Mouvt", "rit. e dim.")),
        *((w, "jump") for w in ("D.C. al Fine", "Menuetto da capo", "D.S. al Coda", "Fine")),
        *((w, "heading") for w in ("Trio", "Var. II", "Minore")),
        *((w, "general pause") for w in ("G.P.", "G. P.", "Generalpause")),
    ],
)
def test_these_words_are_for_everyone_on_any_staff(words, kind):
    assert wording.sense_of(words, prominent=False) == (kind, True)


@pytest.mark.parametrize(
    "words", ["pizz.", "solo", "con sord.", "arco", "dolce", "div.", "G string", "Tacet on D.S."]
)
def test_these_words_are_one_players_own_even_over_the_top_staff(words):
    assert wording.sense_of(words, prominent=True) is None


@pytest.mark.parametrize("words", ["slow roll", "fast vibrato", "tranquillo"])
def test_these_words_are_in_doubt_on_a_lower_staff(words):
    assert not wording.sense_of(words, prominent=False).certain


def test_a_mood_is_a_tempo_where_a_tempo_stands():
    assert wording.sense_of("Maestoso", prominent=True) == ("tempo", True)


def test_abbreviations_case_and_accents_make_no_difference():
    assert wording.tokens_of("Più rit.") == wording.tokens_of("piu ritardando")
