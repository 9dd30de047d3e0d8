"""A saved .mscz differs from its base by the edits, and by nothing else."""

from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from castoff.actors.score import records
from castoff.actors.score.history import History, changes_between
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import archive, intake
from castoff.engraving.score.edits import Edit
from castoff.engraving.score.part_edits import AddTacet, MadeFrom, RemovePart, SetPlayers, among
from tests.support.every_edit import COUNT, RULES, UNKNOWN, document


def _base():
    sheet = f'<museScore version="4.70"><Style><spatium>2</spatium>{UNKNOWN}</Style></museScore>'
    files = {
        "a.mscx": document(),
        archive.STYLE: sheet.encode(),
        "Excerpts/0_A/0_A.mscx": document("<name>A</name>"),
        "Excerpts/0_A/0_A.mss": sheet.encode(),
        "Excerpts/0_A/audiosettings.json": b"{}",
        "Pictures/logo.png": bytes(range(256)),
        "audiosettings.json": b'{"master": 1}\r\n',
        "Future/thing.bin": b"\0",
    }
    return intake.recognise(archive.zipped(files)).data


BASE = _base()
_edit = st.one_of(rule.strategy for rule in RULES.values())


def _without(edits, data):
    """The XML with the places that these edits may write to taken out, and no others."""
    root = etree.fromstring(data)
    for node in root.iter():
        if not (node.tail or "").strip():
            node.tail = None
    for found in [found for edit in edits for found in root.xpath(RULES[type(edit)].writes(edit))]:
        found.tag = "written"
    etree.strip_elements(root, "written", with_tail=False)
    # A line gains plain segments, as far as the one that was edited.
    for segment in root.xpath("//Segment[not(*)] | //SlurSegment[not(*)]"):
        segment.getparent().remove(segment)
    return etree.tostring(root, method="c14n")


def _facts(draft):
    measures = [(draft.breaks(m), draft.stretch(m)) for m in range(1, COUNT + 1)]
    style = draft.spatium, draft.number("staffDistance"), draft.raw_style("oddFooterL")
    return measures, draft.frames[0].breaks, len(draft.frames), style


def test_every_kind_of_edit_is_among_them():
    # These write into no document.
    assert {*RULES, RemovePart, MadeFrom, SetPlayers} == set(get_args(Edit))


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from([None, 1]), st.lists(_edit, max_size=8)), max_size=5))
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
        edits = draft.edits.values()
        assert reread.locks == draft.locks or among(edits, AddTacet)
        for offset in draft.offsets:
            written = reread.document.tree().xpath(RULES[type(offset)].writes(offset))
            assert {"x": f"{offset.x:g}", "y": f"{offset.y:g}"} in [n.attrib for n in written]
        for name in (draft.document.entry, draft.document.style_entry) if edits else ():
            assert _without(edits, new.pop(name)) == _without(edits, old.pop(name))
    assert new == old
    assert history.score(0).pack() == BASE
