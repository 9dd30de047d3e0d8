from castoff.engraving.quirks.lost_marks import restore_dashes, restore_rehearsal_marks
from castoff.engraving.score import xml
from tests.support.musicxml import musicxml
from tests.support.scores import bar, score

MARK = b"<direction><direction-type><rehearsal>A &amp; B</rehearsal></direction-type></direction>"


def test_a_rehearsal_mark_that_the_import_dropped_is_put_back_once():
    second = b'<measure number="2">'
    original = xml.parse(musicxml(measures=2).replace(second, second + MARK))
    root = xml.parse(score([bar(), bar()])).find("Score")
    assert [restore_rehearsal_marks(root, original) for _ in range(2)] == [True, False]
    assert root.xpath("Staff/Measure[2]/voice/RehearsalMark/text/text()") == ["A & B"]


def test_a_dashed_line_is_dashed_again():
    kinds = "<direction-type><words>cresc.</words></direction-type>"
    kinds += '<direction-type><dashes type="start"/>'
    direction = f"<direction>{kinds}</direction-type></direction>"
    original = xml.parse(f"<a><part><measure>{direction}</measure></part></a>".encode())
    lines = "".join(f"<TextLine><beginText>{w}</beginText></TextLine>" for w in ("cresc.", "sul G"))
    staff = f"<Staff><Measure><voice><Spanner>{lines}</Spanner></voice></Measure></Staff>"
    imported = xml.parse(f"<Score>{staff}</Score>".encode())
    assert restore_dashes(imported, original)
    assert [line.findtext("lineStyle") for line in imported.iter("TextLine")] == ["dashed", None]
