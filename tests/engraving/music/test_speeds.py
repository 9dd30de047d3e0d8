import pytest

from castoff.engraving.music.position import Position
from castoff.engraving.music.silence import clock_of, turn_clock_of
from tests.support.marks import text
from tests.support.notation import music as music_of
from tests.support.scores import as_draft, bar, frame, note, score

PRESTO = "<Tempo><tempo>3</tempo><text>Presto</text></Tempo>"
END = "<BarLine><subtype>end</subtype></BarLine>"


def speeds(*said):
    """Give the speed in each measure. A "|" after its words ends a movement."""
    marks = [each if each == PRESTO else text(each.rstrip("|")) for each in said]
    ends = [END * each.endswith("|") for each in said]
    bars = [bar(mark + note() * 4 + end) for mark, end in zip(marks, ends, strict=True)]
    clock = clock_of(as_draft(score(bars)).music)
    return [round(clock.rate(Position(at)) * 60) for at in range(1, len(said) + 1)]


@pytest.mark.parametrize(
    ("words", "speed"),
    [
        ("Vivace", 172),
        ("Adagio ma non troppo", 71),
        ("Più lento", 180),
        ("dolce", 180),
        ("Allegro moderato (♩ = 96)", 96),
        ("Allegro ♩. = c. 60", 90),
        ("Allegro (M.M. 104)", 104),
        ("Moderato, 88 bpm", 88),
        ("Allegro (h. = 72)", 216),
        ("Andante (e = 120)", 60),
        ("Allegro \U0001d15e = 132", 264),
        ("Allegro \ueca5\uecb7 = 100", 150),
    ],
)
def test_a_typed_tempo_goes_by_its_number_or_else_its_word(words, speed):
    assert speeds(PRESTO, words) == [180, speed]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ((PRESTO, "Adagio", "a tempo", "a tempo"), [180, 71, 180, 180]),
        ((PRESTO, "rit.", "Adagio", "A tempo"), [180, 180, 71, 180]),
        ((PRESTO, "Andante", "rit.", "a tempo"), [180, 92, 92, 92]),
        ((PRESTO, "Andante", "rit.", "Tempo I"), [180, 92, 92, 180]),
        (("Adagio", "Allegro", "Tempo primo"), [71, 144, 71]),
        (("Adagio", "Allegro", "Meno mosso", "Tempo I"), [71, 144, 144, 144]),
        (("Adagio|", "Presto", "Lento", "Tempo I"), [71, 187, 50, 187]),
        (("Lento", "Tempo di Valse", "rit.", "a tempo"), [50, 120, 120, 120]),
        (("Lento", "Meno mosso", "a tempo"), [50, 50, 50]),
        (("Adagio|", "Scherzo"), [71, 120]),
        (("dolce", "dolce", "Adagio", "a tempo"), [120, 120, 71, 120]),
    ],
)
def test_a_typed_tempo_holds_until_it_is_undone_or_its_movement_ends(said, expected):
    assert speeds(*said) == expected


def test_a_new_tempo_with_no_figure_is_unmarked_until_the_next():
    said = ("Vivace", "rit.", "Maestoso", "dolce", "Allegro")
    music = as_draft(score([bar(text(each) + note() * 4) for each in said])).music
    assert clock_of(music).unmarked == {3, 4}


@pytest.mark.parametrize(
    ("words", "speed"),
    [
        *(
            (each, 120)
            for each in (
                "Adagio",
                "With energy",
                "Lively",
                "Più mosso",
                "Bright Swing",
                "Scherzando",
            )
        ),
        *((each, 60) for each in ("Meno mosso", "rit.", "dolce")),
        ("Adagio (♩ = 50)", 50),
        ("Presto", 187),
    ],
)
def test_turns_take_no_time_from_mere_words(words, speed):
    slow = PRESTO.replace("3", "1").replace("Presto", "Lento")
    music = as_draft(score([bar(each + note() * 4) for each in (slow, text(words))])).music
    assert round(turn_clock_of(music).rate(Position(2)) * 60) == speed


@pytest.mark.parametrize(
    ("heading", "speed", "unmarked"), [("2. Presto", 187, set()), ("II. Rondo", 120, {2})]
)
def test_a_movement_with_no_tempo_goes_by_its_heading_and_not_by_the_last(heading, speed, unmarked):
    slow = bar(PRESTO.replace("3", "1") + note() * 4 + END)
    clock = clock_of(as_draft(score([slow, frame(heading), bar()])).music)
    assert (round(clock.rate(Position(2)) * 60), clock.unmarked) == (speed, unmarked)


@pytest.mark.parametrize(
    ("line", "speeds"),
    [(r'\time=3/8 "Allegro" c5:4.', (72, 144)), (r'\time=2/2 "Allegro" c5:1', (144, 216))],
)
def test_a_typed_word_allows_for_another_beat_than_a_quarter(line, speeds):
    clocks = (each(music_of({"Oboe": line})) for each in (clock_of, turn_clock_of))
    assert tuple(round(clock.rate(Position(1)) * 60) for clock in clocks) == speeds


def test_a_tempo_counts_once_on_whichever_staves_it_is_typed():
    lower = 'c4:1 | "Lento" c4 | "a tempo" c4'
    clock = clock_of(music_of({"Flute": '"Presto" c5:1 | R*2', "Violin": lower, "Viola": lower}))
    assert [round(clock.rate(Position(at)) * 60) for at in (1, 2, 3)] == [187, 50, 187]
