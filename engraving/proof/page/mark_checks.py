"""The checks of where marks stand."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving.casting.phrasing import OVERHANG
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.geometry import Rect, around, page_geometry, way_in
from castoff.engraving.ink.marks import Mark, Staff
from castoff.engraving.ink.sheet import Collision, Sheet
from castoff.engraving.ink.sides import BY_NOTES
from castoff.engraving.placing import offsets
from castoff.engraving.proof.findings import Evidence, Finding, Severity, by_layout_fix
from castoff.engraving.score.elements import players_of

NEIGHBOURS = 2.5
OUT_OF_LINE = (0.8, 3.0)  # beyond this they are on two lines on purpose
DRAGGED = 2.0

_INK = {
    "STAFF_LINES": "the staff",
    "BAR_LINE": "a barline",
    "NOTE_DOT": "a dot",
    "HOOK": "a flag",
    "KEY_SIG": "a key signature",
    "TIME_SIG": "a time signature",
    "LYRICS_LINE": "a hyphen or extender",
    "TEXT": "the header or footer",
    "PAGE": "the header or footer",
}
_COVERED = {
    "CLEF": "A beam runs through a clef. Break the beam there, or move the clef, in MuseScore.",
    "TIME_SIG": "A time signature lies on other music. Move it, or make it smaller, in MuseScore.",
}
_QUOTED = ("DYNAMIC", "LYRICS", "HARMONY", "EXPRESSION", "REHEARSAL_MARK", "PLAYTECH_ANNOTATION")
# These speak to every staff of their system, from one beat.
FOR_THE_SYSTEM = frozenset(
    {"TEMPO_TEXT", "REHEARSAL_MARK", "SYSTEM_TEXT", "MARKER", "JUMP", "HARMONY"}
)
SLACK = 0.5  # a staff that is this little into a margin is not seen to be
_UNPRINTED_MM = 2.0
_WEDGE = (0.4, 1.7)  # the height of a hairpin that is neither a plain line nor slanted


def called(mark: Mark) -> str:
    """Name a mark inside a sentence."""
    text = mark.element.text
    if mark.type == "HAIRPIN" and text:
        return f"the “{text}”"
    quoted = text and (mark.type in _QUOTED or mark.type.endswith("TEXT"))
    return f"the {mark.element.kind.noun}" + (f" “{text}”" if quoted else "")


def subject_of(mark: Mark) -> str:
    """Name a mark and its staff at the start of a sentence."""
    return "T" + called(mark)[1:] + (f" on staff {mark.element.staff}" if mark.staff else "")


def ink_called(name: str) -> str:
    """Name some ink by its type, inside a sentence."""
    noun = name.lower().replace("_", " ")
    return _INK.get(name) or f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def are_neighbours(a: Mark, b: Mark) -> bool:
    """Whether two marks follow each other on one line of words or of chord symbols."""
    alike = a.type == b.type and a.type in ("LYRICS", "HARMONY")
    return alike and a.staff is b.staff and a.element.verse == b.element.verse


def runs_into_the_next_tempo(finding: Finding) -> bool:
    """Whether a "rit." or its like is longer than its beats, and meets the tempo that follows."""
    types = [mark.type for mark in sorted(finding.marks, key=lambda mark: mark.rect.left)]
    return finding.kind == "collision" and types in (
        ["GRADUAL_TEMPO_CHANGE", "TEMPO_TEXT"],
        ["GRADUAL_TEMPO_CHANGE", "GRADUAL_TEMPO_CHANGE"],
    )


def is_squeezed(evidence: Evidence, collision: Collision) -> bool:
    """Whether two syllables or chord symbols touch for want of room, which no move would cure."""
    a, b = collision.a, collision.b
    return bool(b and a.staff and are_neighbours(a, b) and evidence.is_squeezed(a.staff.system))


def _covered_signs(sheet: Sheet) -> Iterator[Finding]:
    for kind, said in _COVERED.items():
        signs = (rect for own, _, rect in sheet.unguarded if own == kind)
        for measure, rect in {sheet.measure_at(rect): rect for rect in signs}.items():
            yield Finding("collision", "warning", sheet.page, measure, said, rect)


def collision(evidence: Evidence) -> Iterator[Finding]:
    """Report each mark that lies on other ink, and each clef or time signature that does."""
    for sheet in evidence.sheets:
        yield from _covered_signs(sheet)
        for hit in sheet.collisions:
            if not is_squeezed(evidence, hit):
                other = called(hit.b) if hit.b else ink_called(hit.other)
                message = f"{subject_of(hit.a)} collides with {other}."
                shown = around([hit.rect, *(m.rect for m in hit.marks if m.segment is None)])
                fix = by_layout_fix("collision", hit.marks)
                yield Finding(
                    "collision",
                    "error",
                    sheet.page,
                    hit.measure,
                    message,
                    shown,
                    fix,
                    hit.marks,
                    ink=hit.other,
                )


def _cut_texts(sheet: Sheet, paper: Rect) -> Iterator[Finding]:
    """Report the headers, footers and added titles that the paper does not hold."""
    if cut := [rect for rect in sheet.plain_texts if any(way_in(rect, paper))]:
        severity: Severity = "error"
        said = "A title, header or footer runs off the paper. Shorten, shrink or move it."
        if not any(rect.meets(paper) for rect in cut):
            severity = "warning"
            said = "A header or footer lies beyond the paper, and is not printed. Widen the margin."
        measure = min((system.first for system in sheet.setting.systems), default=1)
        yield Finding("off_page", severity, sheet.page, measure, said, around(cut), subject="text")


def _at_the_edge(evidence: Evidence, sheet: Sheet, paper: Rect) -> Iterator[Finding]:
    """Report the notes that reach so near the top or the foot that a printer would cut them."""
    printed = paper.grown(0, -_UNPRINTED_MM / evidence.draft.spatium)
    for rect in sheet.outermost:
        if dy := way_in(rect, printed)[1]:
            edge = "top" if dy > 0 else "foot"
            said = (
                f"The music reaches the {edge} of the paper, where a printer would cut it. Widen "
                "that margin, or make the staves smaller."
            )
            where = (sheet.page, sheet.measure_at(rect), said, rect)
            yield Finding("off_page", "warning", *where, subject=f"{edge} {sheet.page}")


def marks_off_page(evidence: Evidence) -> Iterator[Finding]:
    """Report each mark that runs off the paper, or stands well into a margin."""
    paper = page_geometry(evidence.draft, 1).paper
    for sheet in evidence.sheets:
        printable = evidence.printable(sheet.page)
        # A narrow margin has less to lend, since no printer reaches the edge of its paper.
        spare = min(printable.left, paper.right - printable.right)
        spare -= _UNPRINTED_MM / evidence.draft.spatium
        margins = printable.grown(min(OVERHANG, max(spare, SLACK)), OVERHANG)
        limits: list[tuple[Rect, Severity, str]] = [
            (paper, "error", "runs off the paper"),
            (margins, "warning", "stands in the margin"),
        ]
        yield from _cut_texts(sheet, paper)
        # Where the staff itself is outside, that is the finding.
        outside = {s for s in sheet.staves if any(way_in(s.rect, printable.grown(SLACK, SLACK)))}
        if not outside:
            yield from _at_the_edge(evidence, sheet, paper)
        for mark in sheet.marks.values():
            for bounds, severity, fault in () if mark.staff in outside else limits:
                if any(way_in(mark.rect, bounds)):
                    move = way_in(mark.rect, printable)
                    yield Finding(
                        "off_page",
                        severity,
                        sheet.page,
                        mark.measure,
                        f"{subject_of(mark)} {fault}.",
                        mark.rect,
                        by_layout_fix("off_page", [mark]) if any(move) else None,
                        (mark,),
                        move,
                    )
                    break


def is_sign(mark: Mark) -> bool:
    """Whether a mark is a wedge or a dynamic in letters, whose middles the eye lines up."""
    if mark.type == "HAIRPIN":
        return mark.element.text is None and _WEDGE[0] < mark.rect.height < _WEDGE[1]
    return mark.type == "DYNAMIC" and set(mark.element.text or "?") <= set("pmfrszn")


def misaligned(evidence: Evidence) -> Iterator[Finding]:
    """Report a hairpin and its neighbour that are nearly level, but not quite."""
    for sheet in evidence.sheets:
        rows: dict[tuple[Staff | None, bool], list[Mark]] = defaultdict(list)
        for mark in filter(is_sign, sheet.marks.values()):
            rows[mark.staff, mark.below].append(mark)
        for (_, below), row in rows.items():
            for a, b in pairwise(sorted(row, key=lambda mark: mark.rect.left)):
                gap, step = b.rect.left - a.rect.right, abs(a.rect.y - b.rect.y)
                joined = -SLACK < gap < NEIGHBOURS and "HAIRPIN" in (a.type, b.type)
                if joined and OUT_OF_LINE[0] < step < OUT_OF_LINE[1]:
                    inner, outer = sorted((a, b), key=lambda mark: mark.rect.y, reverse=not below)
                    move = (0.0, outer.rect.y - inner.rect.y)
                    yield Finding(
                        "misaligned",
                        "note",
                        sheet.page,
                        b.measure,
                        f"{subject_of(a)} is not level with {called(b)} that follows it.",
                        around([a.rect, b.rect]),
                        by_layout_fix("misaligned", [inner, outer]),
                        (inner, outer),
                        move,
                    )


def nearest_staff(sheet: Sheet, rect: Rect) -> Staff | None:
    return min(sheet.staves, key=lambda staff: staff.distance(rect), default=None)


def is_dragged(draft: Draft, mark: Mark, by: float = DRAGGED) -> bool:
    """Whether a mark has been moved up or down by more than so many sp."""
    return abs(offsets.offset_of(draft, mark)[1] - offsets.usual_offset(draft, mark)[1]) > by


def _is_beside_a_dynamic(draft: Draft, sheet: Sheet, words: Mark) -> bool:
    """Whether a mark is read with a dynamic of its staff that has not been dragged."""
    return any(
        other.type == "DYNAMIC" and other.staff is words.staff and not is_dragged(draft, other)
        for other in sheet.marks.values()
        if other.rect.meets(words.rect.grown(NEIGHBOURS, 0))
    )


def far_mark(evidence: Evidence) -> Iterator[Finding]:
    """Report each mark that has been dragged nearer to another player's staff."""
    draft = evidence.draft
    players = players_of(draft.document)
    for sheet in evidence.sheets:
        for mark in sheet.marks.values():
            if mark.staff is None or mark.type in BY_NOTES or not is_dragged(draft, mark):
                continue
            own, other = mark.staff, nearest_staff(sheet, mark.rect) or mark.staff
            # Between the two staves of a piano, a mark belongs to both.
            shared = other.system is own.system and players[own.number] == players[other.number]
            if other.system is not own.system and mark.type in FOR_THE_SYSTEM:
                continue  # That is an ambiguous mark.
            far = own.distance(mark.rect) > other.distance(mark.rect) + 1
            if far and not shared and not _is_beside_a_dynamic(draft, sheet, mark):
                which = (
                    "the next system" if other.system is not own.system else f"staff {other.number}"
                )
                yield Finding(
                    "far_mark",
                    "note",
                    sheet.page,
                    mark.measure,
                    f"{subject_of(mark)} has been dragged nearer to {which} than to its own.",
                    mark.rect,
                    by_layout_fix("far_mark", [mark]),
                    (mark,),
                    doubtful=True,
                )
