import pytest

from castoff.engraving.music import directions, senses


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        *((w, "tempo") for w in ("rit.", "poco rall.", "a tempo", "Tempo I", "Meno mosso")),
        *((w, "tempo") for w in ("Slower", "etwas langsamer", "Cédez", "au Mouvt", "rit. e dim.")),
        *((w, "jump") for w in ("D.C. al Fine", "Menuetto da capo", "D.S. al Coda", "Fine")),
        *((w, "tempo") for w in ("retardando", "En retenant", "Double time", "Hold back")),
        *((w, "tempo") for w in ("rit. al fine", "Más lento", "Mais rápido", "cedendo")),
        *((w, "jump") for w in ("D.S. al Coda (play repeats)", "Fim", "2nd time to Coda", "DC")),
        *((w, "jump") for w in ("To Coda (on D.S.)", "Fine (last time)", "Ao Coda", "Al Segno")),
        *((w, "heading") for w in ("Trio", "Var. II", "Minore")),
        *((w, "general pause") for w in ("G.P.", "G. P.", "Generalpause")),
    ],
)
def test_these_words_are_for_everyone_on_any_staff(words, kind):
    assert senses.sense_of(words, prominent=False) == (kind, True)


@pytest.mark.parametrize(
    "words",
    [
        *("pizz.", "solo", "con sord.", "arco", "dolce", "div.", "G string", "Tacet on D.S."),
        *("muta in D, C", "Change D, C", "D C B / E F G A", "Tune G, D, C", "in D.C."),
        "Quick change to Piccolo",
    ],
)
def test_these_words_are_one_players_own_even_over_the_top_staff(words):
    assert senses.sense_of(words, prominent=True) is None


@pytest.mark.parametrize("words", ["slow roll", "fast vibrato", "tranquillo", "poco meno"])
def test_these_words_are_in_doubt_on_a_lower_staff(words):
    assert not senses.sense_of(words, prominent=False).certain


@pytest.mark.parametrize("words", ["Schnell umblättern", "Fast air", "Fast and furious"])
def test_a_speed_with_other_words_is_a_certain_tempo_only_at_the_head_of_a_movement(words):
    assert senses.sense_of(words, prominent=True) == ("tempo", False)
    assert senses.sense_of(words, prominent=True, opening=True) == ("tempo", True)


def test_a_mood_is_a_tempo_where_a_tempo_stands():
    assert senses.sense_of("Maestoso", prominent=True) == ("tempo", True)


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
            "1.; I; 1º; Imo; 1st only; nur 1.; Fl. 1; primo",
            {"plays": (1,), "words": ""},
        ),
        ("2.; II.; 2nd; Ob. II; secondo", {"plays": (2,), "words": ""}),
        ("II. dolce; dolce 2.", {"plays": (2,), "words": "dolce"}),
        ("solo II dolce; 2° solo dolce", {"plays": (2,), "words": "solo dolce"}),
        ("1. con sord.; 1st muted; I. mit Dämpfer", {"plays": None, "whose": (1,), "muted": True}),
        ("senza sord.; open; ôtez la sourdine; Dämpfer ab; sin sordina", {"muted": False}),
        (
            "cup mute out; st. mute out; Harmon off; take off mute; remove the mute; w/o mute; "
            "via i sordini; si levano i sordini; o. Dpf.; ohne Sord.; Dämpfer abnehmen; "
            "retirez la sourdine; fuera sordina; remove cup mute; 2. open",
            {"muted": False, "stops": (), "unknown": ()},
        ),
        ("to cup mute; w/ mute; St. mute; sord.; mettez les sourdines", {"muted": True}),
        ("open string; Open for solos; open repeat", {"muted": None}),
        ("non pizz.; arco", {"plucked": False}),
        ("div. a 2; div. a 3; div. in 4", {"divided": True, "plays": None}),
        ("senza div.; no div.; zus.; tutti", {"divided": False}),
        ("muta in Si b; changez en Si bémol; to Bb; muta in B", {"tonic": 12}),
        ("to Clarinet in A; muta in La; change to A", {"tonic": 17, "announces": True}),
        ("IV corda; 4 mallets; Play 4; 1/2 valve; end solo; all'ottava", {"plays": None}),
        ("vib.; harm.; flaut.", {"instrument": ()}),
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


@pytest.mark.parametrize("text", ["\u00a8", "\u2026 and so on", "\u00b4"])
def test_a_sign_that_is_no_word_says_nothing(text):
    assert not any(each.plays or each.lasts for each in directions.directions_in(text))


def test_a_mute_that_is_to_come_off_quickly_comes_off():
    assert [each.muted for each in directions.directions_in("ôtez vite la sourdine")] == [False]
