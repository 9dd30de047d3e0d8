"""Each case lists the instruments of some pieces, and what each player should have of them."""

import random

import pytest

from castoff.engraving.concert.describing import listed
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.forces import choir_of
from castoff.engraving.concert.planning import Pasts, plan_piece
from castoff.engraving.concert.seating import seat_players
from castoff.engraving.concert.seats import Role, Seat, roles_of_parts, seats_named
from castoff.engraving.concert.version_folders import seat_with_versions
from castoff.engraving.parts.added_marks import with_marks
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.wanted_marks import Wanted
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.score.part_edits import SetName
from tests.engraving.parts.music import with_part
from tests.support.driver import Driver
from tests.support.notation import music, piece
from tests.support.scores import as_score


def roles(names, **options):
    sung = ("Soprano", "Alto", "Tenor", "Bass", "Women", "Men", "Voice")
    staves = {
        name: "c4:1=la" if name.split()[0] in sung and "Trom" not in name else "c4:1"
        for name in names.split("; ")
    }
    score = as_score(piece(staves, **options))
    planned = Driver().run(plan_piece(score, Pasts(), Recipe(cues=False), {}))
    documents = listed(planned.after, with_parts=planned.with_parts)
    return [role for each in documents for role in each.roles]


def seated(*pieces, given=None):
    each = [roles(names) if isinstance(names, str) else names for names in pieces]
    seating = seat_players(each, given or {})
    grid = {
        player: " | ".join(
            " + ".join(own[at].name for at in place.roles) or ("?" if place.unassigned else "-")
            for own, place in zip(each, places, strict=True)
        )
        for player, places in seating.players.items()
    }
    return grid, [(doubt.severity, doubt.subject) for doubt in seating.doubts]


@pytest.mark.parametrize(
    ("pieces", "grid"),
    [
        (
            ["E♭ Cornet; B♭ Cornet 1; E♭ Tuba; B♭ Tuba", "B♭ Cornet 1; B♭ Tuba", "Cornet 1; Tuba"],
            {
                "E♭ Cornet": "E♭ Cornet | - | -",
                "E♭ Tuba": "E♭ Tuba | - | Tuba",
                "B♭ Tuba": "B♭ Tuba | B♭ Tuba | Tuba",
            },
        ),
        (
            ["Clarinet in E♭; Clarinet in B♭", "Clarinet in A; Flute"],
            {"E♭ Clarinet": "Clarinet in E♭ | -", "Clarinet": "Clarinet in B♭ | Clarinet in A"},
        ),
        (
            ["Violin I; Violin II", "Violini; Viola"],
            {"Violin 1": "Violin I | Violini", "Violin 2": "Violin II | Violini"},
        ),
        (["Traverso 1; Oboe", "Flutes 1, 2; Oboe"], {"Flute 1": "Traverso 1 | Flute 1"}),
        (
            ["Horn 1 in D; Oboe", "Corno I in F; Oboe"],
            {"Horn 1": "Horn 1 in D | Corno I in F"},
        ),
        (
            ["Alto Trombone; Tenor Trombone; Bass Trombone", "Trombone 1; Trombone 2; Trombone 3"],
            {
                "Trombone 2": "Tenor Trombone | Trombone 2",
                "Trombone 3": "Bass Trombone | Trombone 3",
            },
        ),
        (
            ["Oboe; Continuo", "Oboe; Violoncello e Basso", "Oboe; Cello; Contrabass"],
            {
                "Cello": "Continuo | Violoncello e Basso | Cello",
                "Double Bass": "Continuo | Violoncello e Basso | Contrabass",
            },
        ),
        (
            ["Solo Violin; Violin 1; Violin 2", "Violin 1; Violin 2"],
            {"Solo Violin": "Solo Violin | -", "Violin 1": "Violin 1 | Violin 1"},
        ),
        (
            ["Oboe; Snare Drum; Glockenspiel", "Oboe; Percussion"],
            {"Percussion": "Snare Drum + Glockenspiel | Percussion"},
        ),
    ],
)
def test_players_are_matched_by_what_they_play(pieces, grid):
    found, doubts = seated(*pieces)
    assert ({player: found.get(player) for player in grid}, doubts) == (grid, [])


@pytest.mark.parametrize(
    ("player", "names"),
    [
        ("Violin 1", "Violin I; Vln. 1; Violino primo; 1st Violins; 1er Violon"),
        ("Violin 2", "Violine II; Violini secondi; Second Violin; 2. Violine"),
        ("Horn 2", "Horn 2 in F; Corno II in Es; F Horn 2; Cor 2"),
        ("Flute 2", "Flute 2 (doubling Piccolo); Flöte 2; Flauto II; Fl. 2"),
        ("Clarinet 1", "Clarinet 1 in B♭; B♭ Clarinet 1; Klarinette 1 in A"),
        ("Cello", "Violoncello; Cellos; Vc."),
        ("Timpani", "Timpani; C, G Timpani; E♭-B♭ Timpani; Timpani (in F#, B)"),
        ("Theremin", "Theremin; Theremin"),
    ],
)
def test_one_player_under_many_names(player, names):
    grid, doubts = seated(*([Role(name, seats_named(name))] for name in names.split("; ")))
    assert (grid, doubts) == ({player: names.replace(";", " |")}, [])


def test_equal_names_are_numbered_in_score_order():
    grid, _ = seated("Violin; Violin ", "Violin I; Violin II")
    assert grid == {"Violin 1": "Violin | Violin I", "Violin 2": "Violin | Violin II"}


def test_a_choir_has_one_folder_whatever_its_staves_are_called():
    grid, doubts = seated("Soprano; Alto; Tenor; Bass; Piano", "Women; Men")
    assert (grid, doubts) == ({"Choir": "Choir | Choir"}, [])


def test_a_choir_with_an_orchestra_gets_one_score_and_no_single_lines():
    grid, _ = seated("Violin; Soprano; Alto; Organ")
    assert grid == {"Violin": "Violin", "Choir": "Choir", "Organ": "Organ"}


def test_an_id_tells_the_player_of_a_part_with_a_nickname():
    nicknamed = roles("Trumpet; Bone", sounds={"Bone": "brass.trombone"})
    assert seated("Trumpet; Trombone", nicknamed)[0]["Trombone"] == "Trombone | Bone"


def test_an_unknown_part_makes_nobody_tacet_until_players_says_whose_it_is():
    pieces = ("Trumpet; Flute; Trombone", "Trumpet; Flute; Slider")
    grid, doubts = seated(*pieces)
    assert (grid["Trombone"], grid["Slider"]) == ("Trombone | ?", "? | Slider")
    assert doubts == [("error", "Slider")]
    grid, doubts = seated(*pieces, given={"Trombone": ["Slider"]})
    assert (grid["Trombone"], "Slider" in grid, doubts) == ("Trombone | Slider", False, [])


@pytest.mark.parametrize(
    "pieces",
    [
        ("Trumpet; Flute; Trombone", "Trumpet; Flute; Slider"),
        ("Flute; Euphonium", "Flute; Baritone Horn"),
        ("Flute 1; Flute 2", "Flute; Oboe"),
        ("Violin 1; Violin 2", "Violin; Cello"),
        ("Violin 1; Violin 2; Violin 3", "Violin 1; Violin 2"),
    ],
)
def test_a_doubts_own_fix_settles_it(pieces):
    each = [roles(names) for names in pieces]
    (doubt,) = seat_players(each, {}).doubts
    assert seat_players(each, doubt.players).doubts == []


def test_names_in_players_are_read_like_any_others():
    given = {"Anna": ["Flute 1"], "Flute 2": ["Flute 2", "Piccolo"], "Ben": ["Kazoo"]}
    grid, doubts = seated("Flute 1; Flute 2", "Flute I; Flute II; Piccolo", given=given)
    assert grid == {"Anna": "Flute 1 | Flute I", "Flute 2": "Flute 2 | Flute II + Piccolo"}
    assert doubts == [("error", "Kazoo")]


def test_third_violins_join_the_seconds_and_take_nothing_from_them():
    pieces = ("Violin 1; Violin 2; Violin 3", "Violin 1; Violin 2")
    (doubt,) = seat_players([roles(names) for names in pieces], {}).doubts
    grid, _ = seated(*pieces, given=doubt.players)
    assert (grid["Violin 2"], grid["Violin 3"]) == ("Violin 2 | Violin 2", "Violin 3 | Violin 2")


@pytest.mark.parametrize("more", [{}, {"Oboe 2": ["1: Oboe 2"]}])
def test_a_player_whose_own_part_goes_to_another_is_asked_about(more):
    each = [roles("Oboe 1; Oboe 2; Oboe 3"), roles("Oboe 1; Oboe 2")]
    (doubt,) = seat_players(each, {"Oboe 3": ["2: Oboe 2"], **more}).doubts
    assert doubt.message.startswith("Oboe 2 is tacet, since players gives")
    settled = seat_players(each, doubt.players)
    assert settled.doubts == []
    assert [settled.players[name][1].roles for name in ("Oboe 2", "Oboe 3")] == [(1,), (1,)]


@pytest.mark.parametrize(("fingering", "count"), [("", 0), ("12", 1)])
def test_a_plain_tubas_fingerings_are_asked_about_where_tubas_have_keys(fingering, count):
    mark = f"<Fingering><text>{fingering}</text></Fingering>" if fingering else ""
    content = piece({"Oboe": "c5:1", "Tuba": "c2:1"}).replace(b"<Note>", f"<Note>{mark}".encode())
    score = with_new_parts(as_score(content))
    pieces = [roles("E♭ Tuba; B♭ Tuba"), roles_of_parts(score.full.music, score.parts)]
    assert len(seat_players(pieces, {}).doubts) == count


@pytest.mark.parametrize(
    ("solo", "name", "asked"),
    [
        ("R*5 | e6:1", "Solo Violin & Violin 1", 1),
        ("R | e6:1 | e6 | e6 | e6 | e6", "Solo Violin", 0),
    ],
)
def test_a_leaders_solo_has_the_sections_line_and_a_concertos_has_not(solo, name, asked):
    line = " | ".join(["c5:1"] * 6)
    score = as_score(piece({"Solo Violin": solo, "Violin 1": line, "Violin 2": line}))
    after = Driver().run(plan_piece(score, Pasts(), Recipe(), {})).after
    grid, _ = seated(roles_of_parts(after.full.music, after.parts), "Violin 1; Violin 2")
    assert grid["Solo Violin"] == f"{name} | {'Violin 1' if asked else '-'}"
    assert grid["Violin 1"] == "Violin 1 | Violin 1"
    assert len(questions(after)) == asked
    assert len(after.parts[0].document.tree().xpath("//hideWhenEmpty")) == asked


def test_a_leader_who_leaves_a_plucked_section_is_asked_about_until_the_words_are_there():
    line = '"pizz." ' + " | ".join(["c5:4 r r:2"] * 6)
    score = as_score(piece({"Solo Violin": "R*2 | e6:1 | R*3", "Violin 1": line, "Viola": "R*6"}))
    after = Driver().run(plan_piece(score, Pasts(), Recipe(cues=False), {})).after
    marks = [each.fix.arguments["marks"][0] for each in questions(after) if each.fix]
    assert [(m["staff"], m["measure"], m["text"]) for m in marks] == [
        (1, 3, "arco"),
        (2, 4, "pizz."),
    ]
    wanted = [Wanted("text", m["measure"], m["staff"], text=m["text"]) for m in marks]
    assert [each.subject for each in questions(with_marks(after, 1, wanted))] == ["leader"]


def test_a_leader_who_rejoins_a_softer_section_is_offered_its_dynamic():
    line = r"\pp " + " | ".join(["c5:1"] * 6)
    staves = {"Solo Violin": r"R*2 | \mf e6:1 | R*3", "Violin 1": line, "Viola": "R*6"}
    after = Driver().run(plan_piece(as_score(piece(staves)), Pasts(), Recipe(cues=False), {})).after
    (mark,) = (each.fix.arguments["marks"][0] for each in questions(after) if each.fix)
    assert (mark["kind"], mark["staff"], mark["measure"], mark["text"]) == ("dynamic", 2, 4, "pp")


def test_a_typed_tempo_does_not_keep_a_leaders_empty_staff_on_the_page():
    staves = {"Solo Violin": '"Andante" R*5 | "dolce" e6:1', "Violin 1": " | ".join(["c5:1"] * 6)}
    after = Driver().run(plan_piece(as_score(piece(staves)), Pasts(), Recipe(), {})).after
    texts = after.parts[0].document.tree().xpath("//Staff[@id=1]//voice/*[text]")
    assert [each.tag for each in texts] == ["SystemText", "StaffText"]


POOL = [
    *("Flute", "Flutes 1, 2", "Piccolo", "Oboe 1", "Oboe 2", "Clarinet in E♭", "Tuba", "E♭ Tuba"),
    *(
        "Violini",
        "Violin II",
        "Continuo",
        "Cello",
        "Bass Trombone",
        "Trombone 2",
        "Slider",
        "Triangle",
    ),
]


@pytest.mark.parametrize("seed", range(20))
def test_no_part_is_in_no_folder_and_no_tacet_is_beside_the_players_own_part(seed):
    chance = random.Random(seed)
    pieces = [roles("; ".join(chance.sample(POOL, 5))) for _ in range(3)]
    seating = seat_players(pieces, {})
    for at, own in enumerate(pieces):
        assert {r for places in seating.players.values() for r in places[at].roles} == {
            *range(len(own))
        }
        named = {seat.name for role in own for seat in role.seats if not seat.optional}
        assert all(
            places[at].roles for player, places in seating.players.items() if player in named
        )


def test_a_number_after_two_names_is_that_of_both():
    grid, _ = seated("Trumpet 1; Trumpet 2", "Trumpet/Cornet 1; Trumpet/Cornet 2")
    assert grid["Trumpet 2"] == "Trumpet 2 | Trumpet/Cornet 2"


def test_a_part_for_either_of_two_instruments_is_asked_about_where_they_are_numbered():
    _, doubts = seated("Flute 1; Flute 2; Oboe", "Flute/Oboe; Cello")
    assert ("question", "Flute/Oboe") in doubts


def test_two_parts_for_one_chair_are_a_question_and_leave_no_fellow_tacet():
    pieces = [roles("Horn 1; Horn 2; Horn 3"), roles("Horn 1 in F; Horn 2 in F; Horn 1 in D")]
    seating = seat_players(pieces, {})
    assert "Horn 1 in D" in seating.players["Horn 3"][1].maybe
    (doubt,) = seating.doubts
    assert seat_players(pieces, doubt.players).doubts == []


def test_a_violin_beside_the_firsts_and_seconds_is_a_soloist():
    grid, _ = seated("Violin; Violin I; Violin II", "Violins; Cello")
    assert (grid["Solo Violin"], grid["Violin 2"]) == ("Violin | -", "Violin II | Violins")


def test_a_euphonium_plays_the_baritones_share_of_a_combined_part():
    grid, _ = seated("Euphonium; Trombone", "Trombone/Baritone B.C./Bassoon; Flute")
    assert grid["Euphonium"] == "Euphonium | Trombone/Baritone B.C./Bassoon"


@pytest.mark.parametrize("names", [("S.A.", "T.B."), ("SA", "TB"), ("S. A.", "T. B.")])
def test_a_choir_on_two_staves_is_one_choir_though_only_one_has_the_words(names):
    closed = music(
        {names[0]: "c5:1=la // a4:1", names[1]: r"\clef=F c4:1 // c3:1", "Piano": "c4:1"}
    )
    assert [each.position for each in choir_of(closed)] == [1, 2]


@pytest.mark.parametrize(
    ("first", "second", "player"),
    [
        ("Flutes 1, 2; Oboe", "Flutes/Oboes; Cello", "Oboe"),
        ("Flutes 1, 2; Piccolo", "Flutes & Piccolo; Cello", "Piccolo"),
        ("Bass Trombone; Tuba", "Bass Trombone & Tuba; Cello", "Tuba"),
    ],
)
def test_a_staff_for_two_instruments_goes_to_both(first, second, player):
    assert seated(first, second)[0][player].endswith(second.split("; ")[0])


def test_bassi_with_a_cellos_sound_is_the_basses_part_too():
    grid, _ = seated(
        "Cello; Double Bass", roles("Violin; Bassi", sounds={"Bassi": "strings.cello"})
    )
    assert (grid["Cello"], grid["Double Bass"]) == ("Cello | Bassi", "Double Bass | Bassi")


@pytest.mark.parametrize(
    ("first", "second", "player"),
    [
        ("Clarinet 1; Clarinet 2; Clarinet 3", "Clarinets; Flute", "Clarinet 3"),
        ("Euphonium; Baritone Horn", "Euphonium; Flute", "Baritone Horn"),
        ("Solo Cornet; Cornet 1; Cornet 2", "Cornet 1; Cornet 2", "Solo Cornet"),
        ("Cornet; Trumpet", "Trumpet; Flute", "Cornet"),
        ("Soprano; Alto; Organ; Trumpet", "Soprano; Alto; Piano", "Organ"),
    ],
)
def test_a_player_whom_anothers_part_may_serve_is_asked_about(first, second, player):
    pieces = [roles(first), roles(second)]
    before = seat_players(pieces, {})
    (doubt,) = before.doubts
    after = seat_players(pieces, doubt.players)
    assert after.players.pop(player)[1].roles
    assert not before.players.pop(player)[1].roles
    assert (after.players, after.doubts) == (before.players, [])


def test_a_bass_under_a_piano_is_no_tuba():
    band = music({"Trumpet": "c5:1", "Piano": "c4:1", "Bass": r"\clef=F c2:1"})
    assert band.instruments[2].family != "brass"


def test_a_horn_in_a_high_crook_is_no_alto_horn():
    assert [seat.name for seat in seats_named("B♭ (alto) Horn 1")] == ["Horn 1"]


@pytest.mark.parametrize(
    ("first", "second", "player", "part"),
    [
        ("Flute 1; Flute 2; Piccolo", "Flute 1; Flute 2 (Piccolo)", "Flute 2", "Flute 2"),
        ("Flute; Oboe; Cello", "Flute (or Oboe); Cello", "Oboe", "Flute (or Oboe)"),
        ("Violin; Cello; Double Bass", "Violin; Cello (+ Bass)", "Double Bass", "Cello"),
        ("Violin 1; Viola", "Violin 1; Violin 3 (Viola)", "Viola", "Violin 3"),
        ("Violin; Cello; Double Bass", "Violin; Cello (Bass ad lib.)", "Double Bass", "Cello"),
    ],
)
def test_an_instrument_in_brackets_does_not_make_its_player_tacet(first, second, player, part):
    assert seated(first, second)[0][player].split(" | ")[1].startswith(part)


def test_trombones_that_share_a_staff_and_a_noun_both_get_it():
    grid, _ = seated("Tromboni Alto e Tenore; Violin", "Trombone 1; Trombone 2; Violin")
    assert grid["Trombone 2"] == "Tromboni Alto e Tenore | Trombone 2"
    assert "Tenor" not in grid


def test_percussion_that_is_tacet_beside_a_marchs_drums_is_asked_about():
    _, doubts = seated("Flute; Drum Set; Percussion", "Flute; Drums")
    assert doubts == [("question", "Percussion left out")]


def test_a_tuba_that_shares_the_bass_trombones_staff_has_a_folder():
    grid, _ = seated("Flute; Bass Trombone & Tuba", "Flute; Bass Trombone")
    assert grid["Tuba"] == "Bass Trombone & Tuba | -"


def test_a_numbered_percussion_part_that_lists_its_instruments_is_that_players():
    listed = "Percussion 1 (Snare Drum, Bass Drum); Percussion 2 (Timpani, Triangle)"
    grid, doubts = seated("Flute; Percussion 1; Percussion 2", f"Flute; {listed}")
    assert (list(grid), doubts) == (["Flute", "Percussion 1", "Percussion 2"], [])
    assert grid["Percussion 2"] == "Percussion 2 | Percussion 2 (Timpani, Triangle)"


def test_a_part_for_one_player_with_two_names_does_not_show_that_they_are_two():
    flutes = "Flute 1; Flute 2"
    _, doubts = seated(f"{flutes}; Flute 3", f"{flutes}; Piccolo", f"{flutes}; Piccolo/Flute 3")
    assert [severity for severity, _ in doubts] == ["question"]


def test_a_treble_clef_euphonium_is_asked_about_where_there_is_only_the_other_part():
    bass, treble = (Role(f"Euphonium {t}", (Seat("Euphonium", title=t),)) for t in ("", "T.C."))
    doubts = seat_players([[bass, treble], [bass]], {}).doubts
    assert [doubt.subject for doubt in doubts] == ["Euphonium T.C. left out"]


def test_a_bass_trombone_is_not_taken_for_the_third_of_four():
    two = "Trombone 1; Trombone 2"
    _, doubts = seated(f"{two}; Trombone 3; Trombone 4", f"{two}; Bass Trombone")
    assert {severity for severity, _ in doubts} == {"question"}


def test_numbered_percussionists_do_not_get_the_mallet_part_too():
    grid, _ = seated("Flute; Percussion 1; Percussion 2; Mallet Percussion")
    assert (grid["Percussion 1"], grid["Percussion"]) == ("Percussion 1", "Mallet Percussion")


def test_a_madrigals_quinto_is_one_of_the_choir():
    voices = dict.fromkeys(("Canto", "Quinto", "Alto", "Tenor", "Basso"), "g4:1=la")
    music = as_score(piece(voices, sounds={"Quinto": "voice.vocals"})).full.music
    assert len(choir_of(music)) == 5


def test_lead_sheets_for_anyone_have_a_book_in_c_whatever_they_were_typed_for():
    sheets = [[Role("Piano", (Seat("Piano"),), whole=True)]] * 2
    assert list(seat_with_versions(sheets, {}, {"*": ["Bb"]}, in_one_book=True).players) == ["Book"]


def test_a_files_own_part_goes_to_the_wind_that_it_is_named_for():
    staff = piece({"Trumpet in Bb": "c5:1"})
    whole = with_part(staff, staff)
    named = [whole.parts[0].edited([SetName(name)]) for name in ("SAX TENOR", "Trumpet")]
    found = roles_of_parts(whole.full.music, named)
    assert [role.seats[0].instrument for role in found] == ["Tenor Saxophone", "Trumpet"]


def test_a_book_that_is_not_all_in_c_is_a_question():
    pieces = [roles("Alto Saxophone"), roles("Flute")]
    (doubt,) = seat_with_versions(pieces, {}, {"*": ["Bb"]}, in_one_book=True).doubts
    assert (doubt.piece, "not at concert pitch" in doubt.message) == (1, True)
