"""A score that every primitive edit applies to, and where in its XML each of them may write."""

from typing import NamedTuple

from hypothesis import strategies as st

from castoff.engraving.score import edits as e
from castoff.engraving.score import part_edits as p
from tests.support.marks import line
from tests.support.scores import bar, frame, lyric, note, score

COUNT = 6
UNKNOWN = '<Future kind="é &amp; 楽"> a <!-- note --><b/>tail<?keep this?></Future>'


def document(extra=""):
    sung = note(inside=lyric("a & <b>") + UNKNOWN) * 4
    hairpin = line(measures=3, inside=f"<subtype>0</subtype>{UNKNOWN}", at=(1, 2))
    slur = line(
        "Slur", 3, f'<up>up</up><SlurSegment no="0"><o1 x="1" y="1"/>{UNKNOWN}</SlurSegment>'
    )
    words = '<family>Times</family><text><font size="7"/>a <i>b</i> c</text>'
    starts = {0: hairpin[0] + slur[0], 3: hairpin[1] + slur[1]}
    measures = [
        bar(
            f"{starts.get(n, '')}<StaffText>{words}{UNKNOWN}</StaffText>{sung}",
            breaks="line" if n == 2 else "",
            properties=UNKNOWN,
        )
        for n in range(COUNT)
    ]
    picture = f'<Image><path>logo.png</path><size w="4" h="2"/>{UNKNOWN}</Image></VBox>'
    empty = '<VBox empty="1"><Text><text/></Text></VBox>'
    top = [frame().replace("</VBox>", picture), *measures, empty]
    plain = score(top, [bar()] * COUNT, locks=[(4, 5)], extra=extra + UNKNOWN)
    return plain.replace(b"<voice>", b"\n      <voice>")


class Rule(NamedTuple):
    """How to draw an edit, and the XPath of what it may add, change or remove."""

    strategy: st.SearchStrategy
    writes: object


_measure = st.integers(1, COUNT)
_kinds = st.frozensets(st.sampled_from(["line", "page", "section", "nobreak"]), max_size=2)
_eighths = st.integers(1, 80).map(lambda n: n / 8)
_words = st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=8)
_one, _staff, _flag = st.just(1), st.integers(1, 2), st.booleans()
_texts = st.sampled_from(["LYRICS#0", "LYRICS#9", "STAFF_TEXT#2", "TEXT#0"])
_marks = _texts | st.sampled_from(["HAIRPIN#0", "SLUR#0"])
_segment, _picture = st.integers(0, 2), st.just("IMAGE#0")
_TAGS = {"STAFF_TEXT": "StaffText", "HAIRPIN": "HairPin"}
_PLACE = "offset autoplace minDistance o1"
_ADDED = "<StaffText added='1'><text>rit.</text></StaffText>"
_TOP = "Score/Staff[1]"


def _in(edit, tags, segments=""):
    """These children of an edit's element, or of its segments."""
    kind, _, number = edit.element.partition("#")
    node = f"(//{_TAGS.get(kind, kind.title())}[not(@added)])[{int(number) + 1}]"
    owners = [node, f"{node}/*[self::Segment or self::SlurSegment]{segments}"]
    return " | ".join(f"{owner}/{tag}" for owner in owners for tag in tags.split())


def _of_measure(tag):
    return lambda edit: f"{_TOP}/Measure[{edit.measure}]/{tag}"


def _offset(edit):
    own = "" if edit.segment is None else f"[{edit.segment + 1}]"
    return _in(edit, "offset autoplace minDistance snapBefore snapAfter", own)


RULES = {
    e.SetBreak: Rule(st.builds(e.SetBreak, _measure, _kinds), _of_measure("LayoutBreak")),
    e.SetFrameBreak: Rule(
        st.builds(e.SetFrameBreak, _one, _kinds), lambda _: f"{_TOP}/VBox[1]/LayoutBreak"
    ),
    e.SetStretch: Rule(st.builds(e.SetStretch, _measure, _eighths), _of_measure("stretch")),
    e.SetSpacer: Rule(st.builds(e.SetSpacer, _measure, _eighths), _of_measure("vspacerUp")),
    e.SetLock: Rule(
        st.sampled_from([e.SetLock(*span) for span in ((1, 3), (1, None), (4, 6), (4, None))]),
        lambda _: "Score/SystemLocks",
    ),
    e.SetStyle: Rule(
        st.builds(e.SetStyle, st.sampled_from(["spatium", "staffDistance"]), _eighths.map(str))
        | st.builds(e.SetStyle, st.just("oddFooterL"), _words),
        lambda edit: f"Style/{edit.key}",
    ),
    e.SetOffset: Rule(
        st.builds(e.SetOffset, _texts, _eighths, _eighths, st.none(), st.none() | _flag)
        | st.builds(
            e.SetOffset, st.sampled_from(["HAIRPIN#0", "SLUR#0"]), _one, _eighths, _segment, _flag
        ),
        _offset,
    ),
    e.ResetElement: Rule(st.builds(e.ResetElement, _marks), lambda edit: _in(edit, _PLACE)),
    e.SetSide: Rule(
        st.builds(e.SetSide, _marks, st.sampled_from(["above", "below", "auto"])),
        lambda edit: _in(edit, f"{_PLACE} placement up"),
    ),
    e.BendSlur: Rule(
        st.builds(e.BendSlur, st.just("SLUR#0"), _eighths, _eighths, _segment),
        lambda edit: _in(edit, "o2 o3", f"[{edit.segment + 1}]"),
    ),
    e.SetScale: Rule(
        st.builds(e.SetScale, _picture, _eighths), lambda edit: _in(edit, "size autoScale")
    ),
    e.MovePicture: Rule(
        st.builds(e.MovePicture, _picture, _eighths, _eighths), lambda edit: _in(edit, "offset")
    ),
    e.SetFrameSize: Rule(
        st.builds(e.SetFrameSize, _one, _eighths, _eighths),
        lambda _: f"{_TOP}/VBox[1]/*[self::height or self::boxAutoSize or self::bottomGap]",
    ),
    e.RemoveFrame: Rule(st.just(e.RemoveFrame(2)), lambda _: "//VBox[@empty]"),
    e.SetVisible: Rule(
        st.builds(e.SetVisible, _marks | _picture, _flag), lambda edit: _in(edit, "visible")
    ),
    e.SetStaffVisible: Rule(
        st.builds(e.SetStaffVisible, _staff, _flag), lambda edit: f"Score/Part[{edit.staff}]/show"
    ),
    e.SetHideWhenEmpty: Rule(
        st.builds(e.SetHideWhenEmpty, _staff, _flag),
        lambda edit: f"Score/Part[{edit.staff}]/Staff/hideWhenEmpty",
    ),
    e.DropRestated: Rule(
        st.builds(e.DropRestated, _staff, _measure, st.just("Clef")),
        lambda edit: f"Score/Staff[{edit.staff}]/Measure[{edit.measure}]/voice/Clef",
    ),
    e.DropLeadingSpace: Rule(st.just(e.DropLeadingSpace()), lambda _: "//leadingSpace"),
    e.TitleInHeader: Rule(st.just(e.TitleInHeader()), lambda _: "nothing"),
    e.ResetFonts: Rule(
        st.builds(e.ResetFonts, _measure), _of_measure("/*[self::family or self::font]")
    ),
    e.SetRole: Rule(
        st.builds(e.SetRole, st.just("TEXT#0"), st.just("poet"), st.just("left,top")),
        lambda edit: _in(edit, "style align"),
    ),
    e.SetTextSize: Rule(
        st.builds(e.SetTextSize, _texts, _eighths), lambda edit: _in(edit, "size text/font")
    ),
    e.DropReminder: Rule(
        st.builds(e.DropReminder, st.just("HAIRPIN#0")), lambda edit: _in(edit, "continueText")
    ),
    e.BackText: Rule(
        st.builds(e.BackText, st.just("DYNAMIC#0")),
        lambda edit: _in(edit, "frameType frameWidth framePadding z frameFgColor frameBgColor"),
    ),
    e.TrimText: Rule(
        st.builds(e.TrimText, st.just("LYRICS#1"), _one, _segment.map(lambda n: n + 2)),
        lambda edit: _in(edit, "text"),
    ),
    e.SetCredit: Rule(
        st.builds(e.SetCredit, st.just("copyright"), _words),
        lambda _: "Score/metaTag[@name='copyright']",
    ),
    e.AddMark: Rule(
        st.builds(e.AddMark, _measure, st.sampled_from(["0", "1/4"]), st.just(_ADDED)),
        _of_measure("voice/*[@added or self::location]"),
    ),
    p.AddCue: Rule(
        st.just(p.AddCue(2, 3, 1, "Fl.")), lambda _: f"{_TOP}/Measure/breakMultiMeasureRest"
    ),
    p.MoveCueLabel: Rule(
        st.builds(p.MoveCueLabel, _measure, _eighths, _eighths), lambda _: "nothing"
    ),
    p.FlipInCue: Rule(st.builds(p.FlipInCue, _measure, st.just("Slur")), lambda _: "nothing"),
    p.AddTacet: Rule(st.just(p.AddTacet(6, 6)), lambda _: "Score/SystemLocks"),
    p.AddTurnSign: Rule(
        st.builds(p.AddTurnSign, _measure, _words), _of_measure("voice/StaffText[position]")
    ),
    p.SetBinding: Rule(st.just(p.SetBinding("tablet")), lambda _: "Score/metaTag[@name='binding']"),
    p.SetName: Rule(st.builds(p.SetName, _words), lambda _: "Score/name"),
}
