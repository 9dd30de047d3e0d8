import pytest

from castoff.engraving.concert.seating import Role, seat_players
from castoff.engraving.music.catalogue import types


def cast(*pieces, **given):
    roles = [[Role(*([n] if isinstance(n, str) else n)) for n in piece] for piece in pieces]
    return seat_players(roles, given)


@pytest.mark.parametrize(
    ("player", "names"),
    [
        ("Violin 1", ["Violin I", "Vln. 1", "Violino primo", "1st Violins", "1er Violon"]),
        ("Violin 2", ["Violine II", "Violini secondi", "Second Violin", "2. Violine"]),
        ("Horn 2", ["Horn 2 in F", "Corno II in Es", "F Horn 2", "Cor 2"]),
        ("Flute 2", ["Flute 2 (doubling Piccolo)", "Flöte 2", "Flauto II", "Fl. 2"]),
        ("Clarinet 1", ["Clarinet 1 in B♭", "B♭ Clarinet 1", "Klarinette 1 in A"]),
        ("Cello", ["Violoncello", "Cellos", "Vc."]),
        ("Viola", ["Bratsche", "Violas", ("Alto", types()["Viola"])]),
        ("Double Bass", ["Contrabass", "Kontrabass", ("Basses", types()["Double Bass"])]),
        ("Theremin", ["Theremin", "Theremin"]),
    ],
)
def test_one_player_under_many_names(player, names):
    casting = cast(*([name] for name in names))
    assert (casting.players, casting.unmatched) == ({player: [[0]] * len(names)}, [])


def test_relatives_of_an_instrument_are_other_players():
    names = ["Bass Clarinet", "Clarinet", "Bassoon", "Contrabassoon", "English Horn", "Horn"]
    names += ["Bass Trombone", "Trombone", "Trumpet", "Cornet", "Alto", "Bass", "Alto Saxophone"]
    assert cast(names).players == {name: [[at]] for at, name in enumerate(names)}


def test_a_shared_part_serves_whoever_has_none_of_their_own():
    casting = cast(["Flutes 1, 2", "Flute 1"], ["Flute"], ["Flutes"])
    assert casting.players == {"Flute 1": [[1], [0], [0]], "Flute 2": [[0], [], [0]]}


def test_a_part_for_two_instruments_goes_to_both():
    casting = cast(["Violoncello e Contrabasso"], ["Cello", "Double Bass"])
    assert casting.players == {"Cello": [[0], [0]], "Double Bass": [[0], [1]]}


def test_equal_names_are_numbered_in_score_order():
    casting = cast(["Violin", "Violin"], ["Violin I", "Violin II"])
    assert casting.players == {"Violin 1": [[0], [0]], "Violin 2": [[1], [1]]}


def test_a_player_in_one_piece_alone_is_reported_until_they_are_named():
    pieces = ["Oboe", "Piccolo"], ["Oboe", "Flute"]
    assert [text.split()[0] for text in cast(*pieces).unmatched] == ["Piccolo", "Flute"]
    casting = cast(*pieces, Doubler=["piccolo", "Flute", "Fife"])
    assert casting.players == {"Doubler": [[1], [1]], "Oboe": [[0], [0]]}
    assert casting.unmatched == ["Doubler: no piece has a part called 'Fife'."]


def test_naming_one_of_a_players_parts_keeps_the_others():
    assert cast(["Oboe"], ["Shawm"], Oboe=["Shawm"]).players == {"Oboe": [[0], [0]]}


def test_timpani_are_one_players_however_they_are_tuned():
    names = ("Timpani", "C, G Timpani", "E♭-B♭ Timpani", "Timpani (in F#, B)")
    assert seat_players([[Role(name)] for name in names], {}).players == {"Timpani": [[0]] * 4}
