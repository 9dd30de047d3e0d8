import pytest

from castoff.engraving.music.movement_numbers import movement_number, numbered


@pytest.mark.parametrize(
    ("heading", "number"),
    [
        *(
            (each, 2)
            for each in ("II", "II. Air", "II Air", "2", "2: Air", "2) Air", "2nd Movement")
        ),
        *((each, 2) for each in ("No. 2", "Nr.2 Arie", "Mvt. II - Air", "movement 2, Air")),
        ("I Allegro", 1),
        ("XIV. Finale", 14),
        *((each, None) for each in ("I Got Rhythm", "12 Variations", "1812", "1.5 times", "")),
        *((each, None) for each in ("Vivace", "I'm Here", "2nd time only", "Noël", "X-ray")),
    ],
)
def test_a_number_is_given_only_where_it_is_sure(heading, number):
    assert movement_number(heading) == number


def test_a_doubtful_number_is_read_with_the_words_after_it():
    assert numbered("I Allegro con brio") == (1, "Allegro con brio", False)
