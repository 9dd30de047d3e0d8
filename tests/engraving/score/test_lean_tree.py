from castoff.engraving.score import document, xml
from tests.support.scores import as_draft, bar, note, score

WORDS = "<text><b>poco</b>\n      <i>a poco</i>\n      </text>"


def test_a_long_scores_copy_loses_its_indentation_and_none_of_its_text(monkeypatch):
    monkeypatch.setattr(document, "_LONG_BYTES", 0)
    draft = as_draft(score([bar(f"\n    <StaffText>{WORDS}\n    </StaffText>\n    {note() * 4}")]))
    assert f"><StaffText>{WORDS}</StaffText><Chord>".encode() in xml.serialise(draft.alone()[0])
    assert b"\n    <StaffText>" in xml.serialise(draft.trees()[0])
