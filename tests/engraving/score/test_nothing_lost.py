"""A saved .mscz differs from its base by the edits, and by nothing else."""

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from castoff.actors.score import records
from castoff.actors.score.history import History, changes_between
from castoff.engraving.score import archive, intake
from castoff.engraving.score.edits import (
    SetBreak,
    SetFrameBreak,
    SetLock,
    SetOffset,
    SetStretch,
    SetStyle,
)
from castoff.engraving.score.version import Score
from tests.support.scores import bar, frame, lyric, note, score

COUNT = 6
UNKNOWN = '<Future kind="é &amp; 楽"> a <!-- note --><b/>tail<?keep this?></Future>'


def _document(extra):
    sung = note(inside=lyric("a & <b>") + UNKNOWN) * 4
    measures = [
        bar(sung, breaks="line" if n == 2 else "", properties=UNKNOWN) for n in range(COUNT)
    ]
    plain = score([frame(), *measures], locks=[(4, 5)], extra=extra + UNKNOWN)
    return plain.replace(b"<voice>", b"\n      <voice>")


def _base():
    sheet = f'<museScore version="4.70"><Style><spatium>2</spatium>{UNKNOWN}</Style></museScore>'
    files = {
        "a.mscx": _document(""),
        archive.STYLE: sheet.encode(),
        "Excerpts/0_A/0_A.mscx": _document("<name>A</name>"),
        "Excerpts/0_A/0_A.mss": sheet.encode(),
        "Excerpts/0_A/audiosettings.json": b"{}",
        "Pictures/logo.png": bytes(range(256)),
        "audiosettings.json": b'{"master": 1}\r\n',
        "Future/thing.bin": b"\0",
    }
    return intake.recognise(archive.zipped(files)).data


BASE = _base()
_measure = st.integers(1, COUNT)
_kinds = st.frozensets(st.sampled_from(["line", "page", "section", "nobreak"]), max_size=2)
_eighths = st.integers(1, 80).map(lambda n: n / 8)
_words = st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=8)
_edit = st.one_of(
    st.builds(SetBreak, _measure, _kinds),
    st.builds(SetFrameBreak, st.just(1), _kinds),
    st.builds(SetStretch, _measure, _eighths),
    st.sampled_from([SetLock(1, 3), SetLock(1, None), SetLock(4, 6), SetLock(4, None)]),
    st.builds(SetStyle, st.sampled_from(["spatium", "staffDistance"]), _eighths.map(str)),
    st.builds(SetStyle, st.just("oddFooterL"), _words),
    st.builds(SetOffset, st.integers(0, 9).map("LYRICS#{}".format), _eighths, _eighths),
)


def _without(edits, data):
    """The XML with the places that these edits may write to taken out, and no others."""
    root = etree.fromstring(data)
    paths = {
        SetBreak: lambda e: f"Score/Staff/Measure[{e.measure}]/LayoutBreak",
        SetFrameBreak: lambda e: "Score/Staff/VBox/LayoutBreak",
        SetStretch: lambda e: f"Score/Staff/Measure[{e.measure}]/stretch",
        SetLock: lambda e: "Score/SystemLocks",
        SetStyle: lambda e: f"Style/{e.key}",
        SetOffset: lambda e: f"(//Lyrics)[{int(e.element.partition('#')[2]) + 1}]/offset",
    }
    for edit in edits:
        for found in root.xpath(paths[type(edit)](edit)):
            found.getparent().remove(found)
    for node in root.iter():
        if not (node.tail or "").strip():
            node.tail = None
    return etree.tostring(root, method="c14n")


def _facts(draft):
    measures = [(draft.breaks(m), draft.stretch(m)) for m in range(1, COUNT + 1)]
    style = draft.spatium, draft.number("staffDistance"), draft.raw_style("oddFooterL")
    return measures, draft.frames[0].breaks, draft.locks, style


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from([None, 1]), st.lists(_edit, max_size=4)), max_size=5))
def test_over_random_edits_to_the_score_and_its_part(versions):
    edited, history = Score.of(BASE), History(Score.of(BASE), lambda name: None)
    for number, (part, edits) in enumerate(versions, 1):
        before, edited = edited, edited.with_draft(edited.draft(part).edited(edits))
        record = records.Edited(number, number - 1, "", "", changes_between(before, edited))
        history.replay(records.decode(records.encode(record).rstrip()))
    saved = history.score(history.version).pack()

    old, new = archive.unzip(BASE), archive.unzip(saved)
    assert list(new) == list(old)
    for draft, reread in zip(edited.drafts, Score.of(saved).drafts, strict=True):
        assert _facts(reread) == _facts(draft)
        assert new[draft.document.entry].count(b"<offset ") == len(draft.offsets)
        edits = draft.edits.values()
        for name in (draft.document.entry, draft.document.style_entry) if edits else ():
            assert _without(edits, new.pop(name)) == _without(edits, old.pop(name))
    assert new == old
    assert history.score(0).pack() == BASE
