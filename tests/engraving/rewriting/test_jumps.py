from castoff.engraving.rewriting import jumps
from castoff.engraving.score import xml
from tests.support.marks import marked, text
from tests.support.scores import bar, score


def promoted(*staves):
    """The marks that these texts become, by measure, and the texts that are left."""
    music = [[marked(text(words)) if words else bar() for words in staff] for staff in staves]
    root = xml.parse(score(*music)).find("Score")
    jumps.promote(root)
    marks = [
        (number, *(field.text or "" for field in mark.iter("label", "jumpTo", "playUntil")))
        for number, measure in enumerate(root.find("Staff").iter("Measure"), 1)
        for mark in measure.iterchildren("Marker", "Jump")
    ]
    return marks, root.xpath(".//StaffText/text/text()")


def test_a_da_capo_plays_until_the_fine_before_it():
    assert promoted(["", "Fine", "dolce", "Menuetto D.C."]) == (
        [(2, "fine"), (4, "start", "fine")],
        ["dolce"],
    )


def test_a_dal_segno_leaves_for_the_coda():
    marks, _ = promoted(["\U0001d10b", "To Coda", "D.S. al Coda", "Coda"])
    assert marks == [(1, "segno"), (2, "coda"), (3, "segno", "coda"), (4, "codab")]


def test_of_two_coda_signs_the_first_leads_away():
    marks, _ = promoted(["", "\U0001d10c", "D.C. al Coda", "\U0001d10c"])
    assert marks == [(1, "coda"), (3, "start", "coda"), (4, "codab")]


def test_a_jump_on_every_staff_is_made_once():
    assert promoted(["", "D.C."], ["", "D.C."]) == ([(2, "start", "end")], [])
