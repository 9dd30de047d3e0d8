import pytest

from castoff.engraving.quirks.movements import restore_movements, restore_title
from castoff.engraving.score import outline, xml
from tests.support.marks import marked, text
from tests.support.scores import as_draft, bar, score


def restored(numbers, *measures):
    counted = "".join(f'<measure number="{number}"/>' for number in numbers)
    original = xml.parse(f"<score-partwise><part>{counted}</part></score-partwise>".encode())
    root = xml.parse(score(list(measures)))
    restore_movements(outline.score_of(root), original)
    return as_draft(xml.serialise(root)), root


def test_a_numbered_heading_over_fresh_numbers_begins_a_movement():
    first, second = marked(text("I.")), marked(text("II.  Menuetto"))
    draft, root = restored([1, 2, 1, 2], first, bar(), second, bar())
    assert (draft.movements, root.xpath("//StaffText")) == ([(1, 2), (3, 4)], [])
    assert root.xpath("//VBox//b/text()") == ["I.", "II. Menuetto"]


def test_a_trio_and_a_players_number_stay_as_they_are():
    measures = marked(text("I.")), marked(text("II.")), marked(text("Trio")), bar()
    draft, root = restored([1, 2, 1, 2], *measures)
    assert (draft.movements, len(root.xpath("//StaffText"))) == ([(1, 4)], 3)


def test_a_selection_of_movements_keeps_its_numbers_and_a_tempo_stays_a_tempo():
    third = marked(text("III. Presto", tag="Tempo"))
    measures = marked(text("II. Air")), bar(), third, bar(), marked(text("V. Gigue")), bar()
    draft, root = restored([1, 2] * 3, *measures)
    assert (len(draft.section_ends), root.xpath("//VBox//b/text()")) == (2, ["II. Air", "V. Gigue"])
    assert len(root.xpath("//Tempo")) == 1


def test_a_word_to_the_second_player_is_no_heading():
    draft, _ = restored([1, 2, 1, 2], bar(), bar(), marked(text("2. solo")), bar())
    assert not draft.section_ends


def test_a_heading_keeps_its_lines_and_may_be_called_solo():
    measures = marked(text("1. Air\nLento")), bar(), marked(text("2. Solo")), bar()
    _, root = restored([1, 2, 1, 2], *measures)
    assert root.xpath("//VBox//b/text()") == ["1. Air\nLento", "2. Solo"]


def test_a_movement_may_be_numbered_in_words():
    headings = ("1. Solo", "No. 2 Waltz", "3rd movement")
    _, root = restored([1, 2] * 3, *(m for words in headings for m in (marked(text(words)), bar())))
    assert tuple(root.xpath("//VBox//b/text()")) == headings


@pytest.mark.parametrize(("number", "name"), [("II", "Siciliana"), ("2", "II. Siciliana")])
def test_the_works_title_takes_the_place_of_a_numbered_movements(number, name):
    tags = {"workTitle": "Sonata", "movementTitle": name, "movementNumber": number}
    texts = {"title": name, "subtitle": number}
    meta = "".join(f'<metaTag name="{name}">{words}</metaTag>' for name, words in tags.items())
    block = "".join(f"<Text><style>{s}</style><text>{t}</text></Text>" for s, t in texts.items())
    imported = xml.parse(f"<Score>{meta}<Staff><VBox>{block}</VBox></Staff></Score>".encode())
    assert restore_title(imported, xml.new("score-partwise"))
    assert imported.xpath("//text/text()") == ["Sonata", "II. Siciliana"]


def test_each_movement_opens_with_its_time_signature():
    _, root = restored([1, 2, 1, 2], marked(text("I.")), bar(), marked(text("II.")), bar())
    assert [len(m.findall("voice/TimeSig")) for m in root.iter("Measure")] == [1, 0, 1, 0]
