import pytest

from castoff.engraving.music import directions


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
    assert directions.sense_of(words, prominent=False) == (kind, True)


@pytest.mark.parametrize(
    "words", ["pizz.", "solo", "con sord.", "arco", "dolce", "div.", "G string", "Tacet on D.S."]
)
def test_these_words_are_one_players_own_even_over_the_top_staff(words):
    assert directions.sense_of(words, prominent=True) is None


@pytest.mark.parametrize("words", ["slow roll", "fast vibrato", "tranquillo"])
def test_these_words_are_in_doubt_on_a_lower_staff(words):
    assert not directions.sense_of(words, prominent=False).certain


def test_a_mood_is_a_tempo_where_a_tempo_stands():
    assert directions.sense_of("Maestoso", prominent=True) == ("tempo", True)


def test_abbreviations_case_and_accents_make_no_difference():
    assert directions.tokens_of("Più rit.") == directions.tokens_of("piu ritardando")


@pytest.mark.parametrize(
    ("said", "fields"),
    [
        (
            "a 2; à 2; zu 2; a2; a due; unis.; Both; +2; à deux; tutti",
            {"plays": "all", "words": ""},
        ),
        (
            "1.; I; 1º; Solo I; 1° solo; Imo; 1st only; nur 1.; Fl. 1; primo",
            {"plays": (1,), "words": ""},
        ),
        ("2.; II.; Solo II; 2nd; Ob. II; secondo", {"plays": (2,), "words": ""}),
        ("II. dolce; 2. solo dolce", {"plays": (2,), "words": "dolce"}),
        ("1. con sord.; 1st muted; I. mit Dämpfer", {"plays": None, "whose": (1,), "muted": True}),
        ("senza sord.; open; ôtez la sourdine; Dämpfer ab; sin sordina", {"muted": False}),
        ("a 2 con sord.", {"plays": "all", "muted": True, "words": "con sord."}),
        (
            "2. muta in Picc.; 2nd to Piccolo; 2. Fl. nimmt kl. Flöte",
            {"whose": (2,), "plays": None, "announces": True},
        ),
        ("muta in Es; change to Eb; en Mib", {"tonic": 11}),
        (
            "2nd time only; 2x only; tacet 1st time; 2da volta",
            {"whose": (), "plays": None, "conditional": True},
        ),
        ("Tempo I; in 2; 4 bars; Var. II", {"whose": (), "plays": None}),
        ("2. tacet", {"stops": (2,), "plays": None}),
        ("pizz.; Pizzicato", {"plucked": True}),
        ("div.; geteilt; divisi", {"divided": True}),
        ("non div.", {"divided": False}),
        ("sul pont.", {"technique": "sul pont"}),
        ("ord.; nat.", {"technique": ""}),
        ("první", {"unknown": ("prvni",)}),
    ],
)
def test_a_direction_in_many_wordings(said, fields):
    for text in said.split("; "):
        (direction,) = directions.directions_in(text)
        assert {name: getattr(direction, name) for name in fields} == fields, text


def test_each_clause_is_for_its_own_player():
    clauses = directions.directions_in("1. con sord., 2. senza sord.")
    assert [(each.whose, each.muted, each.words) for each in clauses] == [
        ((1,), True, "con sord."),
        ((2,), False, "senza sord."),
    ]
