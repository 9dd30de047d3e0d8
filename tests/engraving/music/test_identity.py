import pytest

from castoff.engraving.music import names
from castoff.engraving.music.catalogue import types
from castoff.engraving.music.identity import Clues, identify, meanings_of
from castoff.engraving.music.pitch import Interval, spelling_of


def named(*clues, **more):
    return getattr(identify(Clues(*clues, **more)), "name", None)


@pytest.mark.parametrize(
    ("instrument", "names"),
    [
        ("Flute", "Flauti I. II.; 2 Große Flöten; Traverso 1; Flûtes; Flauta 2ª; Fl. 1; FLUTE"),
        ("Piccolo Trumpet", "Piccolo Trumpet in A; Picc. Tpt.; Trompette piccolo"),
        ("English Horn", "Cor anglais; Corno inglese; Englisch Horn; E. Hn."),
        (
            "Clarinet",
            "Clarinetti in Sib; Klarinette in B; B♭ Clarinet 2; Clarinete em Lá; Cl. in A",
        ),
        ("E♭ Clarinet", "Clarinet in E♭; Es-Klarinette; Requinto; Eb Clarinet; Clarinette en Mib"),
        ("Bass Clarinet", "Bassklarinette; Bass-Clarinette; Clarinetto basso; B. Cl."),
        ("Contrabass Clarinet", "Contrabass Clarinet in Bb; Kontrabassklarinette"),
        ("Alto Saxophone", "Alto Sax 1; Sax. Alto; Altsaxophon in Es; Eb Alto Saxophone"),
        ("Horn", "Hörner in F; Corni III, IV in Mi♭; Trompa; F Horn 2; Cors en Ré"),
        ("E♭ Tuba", "E♭ Tuba; Tuba in Es; Eb Bass; EEb Bass; Tuba Mib"),
        ("B♭ Tuba", "B♭ Tuba; BBb Bass; Tuba in B; Bb Tuba (T.C.)"),
        ("Euphonium", "Euphonium T.C.; Bombardino; Euphonium (Treble Clef)"),
        ("Timpani", "Pauken in D, A; C, G Timpani; Timpani (in F#, B); Tímpanos"),
        ("Violin", "1st Violins; Violini secondi; Solo Violin; Violinen I; 1er Violon; Vln. II"),
        ("Viola", "Viole; Bratschen; Vla."),
        ("Cello", "Violoncelli; Celli; Violonchelo; Vc."),
        ("Double Bass", "Contrabbassi; Kontrabässe; String Bass; Contrebasses"),
        ("E♭ Clarinet", "Clarinet in E Flat; E Flat Clarinet; CLARINET IN EB; Piccolo Clarinet"),
        ("Alto Flute", "Flûte en Sol; Flute in G"),
        ("Baritone Horn", "Tenorhorn in B; Baritone T.C.; Baritone B.C.; 1st Bb Baritone"),
        ("Timpani", "Timbales en Ré-La; Pauken in C.G.; Timpani in D.A.; Timps"),
        ("Flute", "Flute/Piccolo; Flute 2 / Piccolo"),
        ("Cello", "Violoncello e Basso; Cello/Bass; V.C."),
        ("Viola", "Alto (Viola)"),
        ("Double Bass", "C. Basso; Dbl. Bass"),
        ("Cornet", "Cornetti in Sib; Pistons"),
        ("B♭ Tuba", "Contrebasse Sib"),
        ("Flugelhorn", "Bugle Sib"),
        ("Soprano", "S1; Soprano 2; Soprani"),
        (None, "Theremin; Player 1; Bone; Subcontrabass Flute; Click; "),
    ],
)
def test_an_instrument_under_many_names(instrument, names):
    assert {name: named(name) for name in names.split("; ")} == dict.fromkeys(
        names.split("; "), instrument
    )


def test_every_instrument_is_found_by_its_own_name_and_has_an_ordered_range():
    for kind in types().values():
        assert named(kind.name) == kind.name or kind in [m.type for m in meanings_of(kind.name)]
        if kind.amateur:
            (low, high), (lowest, highest) = kind.amateur, kind.professional
            assert lowest.midi <= low.midi < high.midi <= highest.midi


@pytest.mark.parametrize(
    ("instrument", "clues"),
    [
        ("Trombone", Clues("Bone", "brass.trombone")),
        ("Piccolo", Clues("Piccolo", "wind.flutes.flute")),
        ("Bass Clarinet", Clues("Clarinet", "wind.reed.clarinet.bass", "", Interval(-8, -14))),
        ("Tenor Horn", Clues("Horn", "brass.alto-horn")),
        ("Oboe", Clues("Oboe", "keyboard.piano")),
        ("Viola", Clues("Alto", "strings.viola")),
        ("Viola", Clues("Altos", clef="C3", company={"strings"})),
        ("Alto Saxophone", Clues("Alto", transposition=Interval(-5, -9), clef="G")),
        ("Bass", Clues("Basse", clef="F", sung=True, company={"strings"})),
        (
            "Double Bass",
            Clues("Bassi", transposition=Interval(-7, -12), clef="F", company={"strings"}),
        ),
        ("Tuba", Clues("Basses", transposition=Interval(), clef="F", company={"brass"})),
        ("Double Bass", Clues("Basso", "", "", Interval(), "F", above=types()["Cello"])),
        ("Bass", Clues("Basso", "", "", Interval(), "F", above=types()["Tenor"])),
        ("Tuba", Clues("Bass", "", "", Interval(), "F", above=types()["Euphonium"])),
        ("E♭ Cornet", Clues("Soprano in Eb", transposition=Interval(2, 3))),
        ("Soprano Saxophone", Clues("Soprano", transposition=Interval(-1, -2))),
        ("Soprano", Clues("Soprano", "", "", Interval(), "G", False, {"woodwind", "brass"})),
        ("Tenor Horn", Clues("Solo Horn", "", "", Interval(-5, -9), above=types()["Flugelhorn"])),
        ("Horn", Clues("Horn", "", "", Interval(-5, -9), above=types()["Bassoon"])),
        ("Tenor Drum", Clues("Tenors", clef="PERC")),
        ("E♭ Clarinet", Clues("Clarinet", transposition=Interval(2, 3))),
    ],
)
def test_the_id_comes_first_and_the_clef_and_company_last(instrument, clues):
    assert named(*clues) == instrument


@pytest.mark.parametrize(
    ("printed", "key"),
    [
        ("Horn in E-Flat", "Eb"),
        ("Horn in B natural", "B"),
        ("horn in f", "F"),
        ("Corno in B", "Bb"),
    ],
)
def test_the_key_of_a_name(printed, key):
    assert names.parse(printed).tonic == spelling_of(key)


@pytest.mark.parametrize(
    ("printed", "second"),
    [
        ("Flûtes 1 et 2", "Flûte 2"),
        ("Oboés 1 e 2", "Oboé 2"),
        ("Alto Saxes 1 & 2", "Alto Sax 2"),
        ("2 Hautbois", "Hautbois 2"),
        ("2 Fl.", "Fl. 2"),
        ("2 Flöten", "Flöte 2"),
        ("Hörner 1, 2 in F", "Horn 2 in F"),
    ],
)
def test_the_second_of_two_players(printed, second):
    name = names.parse(printed)
    assert name.figures == (1, 2)
    assert name.of_player("2").plain == second
