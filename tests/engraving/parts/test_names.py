import pytest

from castoff.engraving.concert.labels import labels_of
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.names import parse
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.score import intake, outline
from castoff.engraving.score.part_edits import AddTacet, SetName, among
from tests.engraving.cues.band import band, measures
from tests.engraving.parts.music import busy, jump, key, paged, rehearsal, tacet, tempo
from tests.engraving.rewriting.test_cues import IN_B_FLAT, first
from tests.support.marks import text
from tests.support.notation import piece
from tests.support.scores import as_score, bar, frame, note, rest, score


@pytest.mark.parametrize(
    ("printed", "players"),
    [
        ("Flutes 1 & 2", ["Flute 1", "Flute 2"]),
        ("Horns in F 3, 4", ["Horn 3 in F", "Horn 4 in F"]),
        ("2 Clarinets in B♭", ["Clarinet 1 in B♭", "Clarinet 2 in B♭"]),
        ("Corni I. II. in Es", ["Corno I in Es", "Corno II in Es"]),
        ("Hautbois 1/2", ["Hautbois 1", "Hautbois 2"]),
        ("1st and 2nd Oboes", ["Oboe 1", "Oboe 2"]),
        ("12-string Guitar", []),
        ("Violoncello", []),
    ],
)
def test_a_shared_name_gives_each_player_their_own(printed, players):
    name = parse(printed)
    assert [name.of_player(number).full for number in name.numbers] == players


def test_a_bare_number_takes_the_name_of_its_bracket():
    original = (
        b'<score-partwise><part-list><part-group type="start"><group-name>Horns in F</group-name>'
        b'</part-group><score-part id="a"><part-name>1\n2</part-name></score-part>'
        b'<score-part id="b"><part-name>3</part-name></score-part><part-group type="stop"/>'
        b'</part-list><part id="a"><measure/></part></score-partwise>'
    )
    base = intake.recognise(score(busy(1), busy(1), names=["1", "3"])).data
    whole = with_new_parts(Score.of(base, lambda: original))
    assert [part.name for part in whole.parts] == ["Horns 1 & 2 in F", "Horn 3 in F"]


def test_a_name_says_the_key_and_the_doubling_and_the_scores_name_still_finds_it():
    change = (
        "<InstrumentChange><Instrument><longName>Alto Saxophone</longName>"
        "<instrumentId>wind.reed.saxophone.alto</instrumentId></Instrument></InstrumentChange>"
    )
    staff, in_b_flat = (
        [bar(), bar(change + note() * 4)],
        first("<Channel>", IN_B_FLAT + "<Channel>"),
    )
    whole = band(staff, busy(2), names=["Clarinet", "Viola"], change=in_b_flat)
    assert whole.draft("clarinet").name == "Clarinet in B♭ (doubling Alto Saxophone)"


def test_a_new_name_is_printed_as_text():
    part = band(busy(1), busy(1)).parts[0].edited([SetName("<b>A & B</b>")])
    root = part.alone()[0]
    assert root.xpath("//VBox//text/text() | //metaTag[@name='partName']/text()") == [part.name] * 2


def test_numbers_on_every_measure_stay():
    style = {"measureNumberSystem": 0, "measureNumberInterval": 1}
    assert band(busy(2), style=style).parts[0].number("measureNumberSystem") == 0
    assert band(busy(2), style={"measureNumberSystem": 0}).parts[0].number("measureNumberSystem")


def suite(middle):
    opening = [frame("Suite"), bar(tempo(120) + note() * 4), bar(breaks="section")]
    return band(
        [*opening, frame("II. Air"), *middle, *busy(2)],
        busy(4 + len(middle)),
        names=["Tuba", "Oboe"],
    )


def test_a_silent_movement_is_one_rest_that_says_tacet_and_hands_on_its_key():
    silent = [bar(tempo(60, "Lento") + rest()), bar(key(3) + rehearsal("A") + rest())]
    part = suite([*silent, bar(rest(), breaks="section")]).parts[0]
    assert among(part.edits.values(), AddTacet) == [AddTacet(3, 5)]
    root = part.alone()[0]
    said = [["".join(text.itertext()) for text in m.iter("text")] for m in measures(root)[2:5]]
    assert said == [["Tacet", "Lento"], [], []]
    assert float(root.findtext(".//Measure[multiMeasureRest]/stretch")) > 1
    assert [m.findtext(".//concertKey") for m in measures(root)[2:6]] == [None, None, None, "3"]
    numbers = [m.no for m in outline.read_measures(root.find("Score/Staff"))]
    assert numbers == [m.no for m in part.outline.measures]


def test_a_tacet_ends_in_the_clef_of_the_next_movement_and_warns_of_its_instrument():
    own = r"c5:1 || R | \clef=F \to=English_Horn R | R || c4:1"
    whole = with_new_parts(as_score(piece({"Oboe": own, "Flute": "c5:1 || c5 | c5 | c5 || c5"})))
    written = measures(whole.parts[0].alone()[0])
    assert [m.findtext(".//transposingClefType") for m in written[1:]] == [None, None, "F", None]
    assert "".join(written[1].find(".//text").itertext()) == "Tacet (then English Horn)"


def test_a_trio_that_leads_back_is_no_tacet():
    part = suite([*tacet(2), bar(rest(), breaks="section", properties=jump("start"))]).parts[0]
    assert not part.edits


def test_nor_is_a_trio_in_a_file_of_its_own():
    whole = with_new_parts(as_score(piece({"Timpani": r"R | \dc R", "Oboe": "c5:1 | d5"})))
    assert among(whole.parts[0].edits.values(), AddTacet) == []


def test_a_movement_with_words_for_the_player_is_no_tacet():
    spoken = bar(text("Once upon a time") + rest(), breaks="section")
    assert not suite([*tacet(2), spoken]).parts[0].edits


def test_a_pdf_is_labelled_with_its_title_part_and_movements():
    part = suite([bar(), bar(breaks="section")]).parts[0]
    properties, bookmarks = labels_of(part, paged(2, 6))
    assert properties == {"Title": "Suite - Tuba", "Subject": "Tuba"}
    assert bookmarks == [("Allegro", 1), ("II. Air", 2), ("Movement 3", 2)]


def test_a_horn_that_begins_in_c_has_crooks_and_no_doubling():
    whole = as_score(
        piece({"Horn 3": r"c4:1 | \to=Horn_in_E e4"}, transpositions={"Horn 3": (-7, -12)})
    )
    assert with_new_parts(whole).parts[0].name == "Horn 3 in C, E"


def test_a_trumpet_in_f_flat_is_called_one_in_e():
    whole = as_score(piece({"Trumpet": "e4:1"}, transpositions={"Trumpet": (3, 4)}))
    assert with_new_parts(whole).parts[0].name == "Trumpet in E"


def test_two_parts_with_one_name_are_a_question():
    (asked,) = questions(band(busy(2), busy(2), names=["Violin", "Violin"]))
    assert (asked.fix.tool, asked.fix.arguments) == ("parts_edit", {"part": 2, "name": "Violin 2"})


def test_a_horn_in_c_says_so():
    whole = as_score(piece({"Horn 2": "c4:1"}, transpositions={"Horn 2": (-7, -12)}))
    assert with_new_parts(whole).parts[0].name == "Horn 2 in C"


def test_a_da_capo_that_only_one_lower_staff_has_early_is_a_question():
    staves = {"Flute": 'c5:1 | c5 | "D.C." c5', "Cello": 'c3:1 | "D.C." c3 | "D.C." c3'}
    made = with_new_parts(as_score(piece(staves)))
    assert [s.measure for s in made.parts[0].music.signs if s.text == "D.C."] == [3]
    assert [(each.kind, each.measure) for each in questions(made)] == [("for_everyone", 2)]
