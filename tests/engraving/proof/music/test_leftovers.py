from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.reading import music_of
from castoff.engraving.proof.music.remarks import bars
from tests.engraving.proof.music.test_kinds import found
from tests.support.notation import piece
from tests.support.scores import as_score

PAIRS = {f"{name} {n}": "c5:1 | c5" for name in ("Oboe", "Bassoon") for n in (1, 2)}


def music(staves):
    return music_of(as_score(piece(staves)).full.document)


def test_one_a_2_makes_no_second_player_where_the_others_have_a_staff_each():
    once, twice = {"Flute": '"a 2" c5:1 | c5'}, {"Flute": '"a 2" c5:1 | "1." c5'}
    shared = [bool(shared_staves(music(each))) for each in (once | PAIRS, twice | PAIRS, once)]
    assert shared == [False, True, True]
    horns = {f"Horn {number}": "c5:1 | c5" for number in range(1, 5)}
    assert shared_staves(music(once | horns))
    (remark,) = (r for r in found(once | PAIRS, "stray_mark") if "second player" in r.message)
    assert (remark.severity, remark.measure) == ("warning", 1)


def test_one_fix_hides_a_stray_on_every_staff():
    (remark,) = found(dict.fromkeys(("Flute", "Oboe", "Violin"), 'c5:1 | "?" c5'), "stray_mark")
    assert len({remark.fix.arguments["id"], *remark.fix.arguments["also"]}) == 3


def test_a_range_of_bars_into_another_movement_names_both_ends():
    named = bars(music({"Flute": "c5:1 | c5 | c5 || c5 | c5"}), 3, 4)
    assert (named.startswith("bar 3"), " to bar 1" in named) == (True, True)
