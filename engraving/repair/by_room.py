"""Cures by making room: between words, in a measure, between systems, in a frame or a barline."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.spacing import Gap
from castoff.engraving.ink.survey import ReadPages, batches
from castoff.engraving.placing.setting import points_now
from castoff.engraving.plan import LayOut, Plan, Say, Together, ask
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.proof.page.mark_checks import (
    are_neighbours,
    is_sign,
    runs_into_the_next_tempo,
)
from castoff.engraving.proof.page.reading_checks import gaps_of
from castoff.engraving.proof.page.tempo_checks import BETWEEN_TEMPOS
from castoff.engraving.repair.cures import Redraft, Terms
from castoff.engraving.repair.patching import MASKING, redrawn
from castoff.engraving.repair.reflowing import reflowed, within_their_locks
from castoff.engraving.score.edits import (
    BackText,
    DropReminder,
    SetFrameSize,
    SetScale,
    SetSpacer,
    SetStretch,
    SetTextSize,
    SetVisible,
)
from castoff.engraving.style.legacy import chord_gap_key

# In sp: the range of `lyricsMinDistance` that parts words, and what parts chord symbols.
_WORD_SPACES, _CHORD_SPACE = (0.7, 0.9), 1.0
# In sp: two that start nearer than this are on one beat, and no spacing parts them.
_ON_ONE_BEAT = 0.8
# A measure is stretched at least and at most this much.
_STRETCHES = (1.15, 4.0)
# A multimeasure rest is narrow, and has nothing in it to be pulled apart. MuseScore's limit is 10.
_LONGEST_REST = 10.0
# In sp: a frame that fits its text is never lower, and a crowded one gains at least this.
_LEAST_FRAME, _LEAST_GAIN = 10.0, 1.0
# A picture that had to be smaller than this share of itself could not be read.
_LEAST_SCALE = 0.4
# A title is never set smaller than this, and then fills this share of the line.
_LEAST_POINTS, _TO_SPARE = 10, 0.97
# In sp: how much of a hairpin shows which way it goes, and how near its middle a mark is inside it.
_LEAST_WEDGE, _LEVEL = 2.5, 1.2


def is_about_words(finding: Finding) -> bool:
    """Whether a finding is of words or chord symbols that have too little room on their line."""
    if finding.marks:
        return bool(finding.marks[1:]) and are_neighbours(*finding.marks)
    return finding.kind == "tight_words"


def lacks_width(finding: Finding) -> bool:
    """Whether a finding is of marks that should follow each other on one line, and cannot."""
    tight = finding.kind == "tight_words"
    return tight or is_about_words(finding) or runs_into_the_next_tempo(finding)


def is_about_frames(finding: Finding) -> bool:
    return any(mark.element.frame for mark in finding.marks)


def is_on_a_barline(finding: Finding) -> bool:
    return finding.ink == "BAR_LINE"


def _inside_a_hairpin(finding: Finding) -> Mark | None:
    """Find the dynamic or words that a wedge runs through, if enough of that is left beside."""
    wedges = [mark for mark in finding.marks if mark.type == "HAIRPIN" and is_sign(mark)]
    texts = [mark for mark in finding.marks if mark.type in ("DYNAMIC", "EXPRESSION")]
    if (
        finding.kind != "collision"
        or not (wedges and texts)
        or wedges[0].staff is not texts[0].staff
    ):
        return None
    wedge, text = wedges[0].rect, texts[0].rect
    hidden = min(wedge.right, text.right) - max(wedge.left, text.left)
    level = abs(wedge.y - text.y) < _LEVEL
    return texts[0] if level and wedge.width - hidden >= max(_LEAST_WEDGE, hidden / 2) else None


def is_inside_a_hairpin(finding: Finding) -> bool:
    return _inside_a_hairpin(finding) is not None


def is_a_dynamic_inside_a_hairpin(finding: Finding) -> bool:
    """Whether a hairpin goes on at both sides of a dynamic. Any other is better moved."""
    if (text := _inside_a_hairpin(finding)) is None or not is_sign(text):
        return False
    wedge = next(mark.rect for mark in finding.marks if mark is not text)
    return min(text.rect.left - wedge.left, wedge.right - text.rect.right) >= _LEAST_WEDGE / 2


def is_under_a_reminder(finding: Finding) -> bool:
    """Whether a dynamic lies on the "(cresc.)" with which a system opens."""
    carried = [m for m in finding.marks if m.type == "HAIRPIN" and m.segment and not is_sign(m)]
    dynamics = [mark for mark in finding.marks if mark.type == "DYNAMIC"]
    return finding.kind == "collision" and bool(carried and dynamics)


def is_a_doubled_ending(finding: Finding) -> bool:
    alike = {(mark.type, mark.element.text, mark.element.measure) for mark in finding.marks}
    return len(finding.marks) == 2 and len(alike) == 1 and finding.marks[0].type == "VOLTA"


def _gaps(evidence: Evidence, findings: Sequence[Finding]) -> Iterator[Gap]:
    sheets = {sheet.page: sheet for sheet in evidence.sheets}
    for finding in findings:
        sheet = sheets[finding.page]
        if finding.marks:
            left, right = sorted(finding.marks, key=lambda mark: mark.rect.left)
            if right.rect.left - left.rect.left > _ON_ONE_BEAT:
                gradual = left.type == "GRADUAL_TEMPO_CHANGE"
                yield Gap(left, right, BETWEEN_TEMPOS if gradual else _WORD_SPACES[0])
        else:
            yield from gaps_of(sheet, sheet.system_of(finding.measure))


def word_space(share: float) -> Redraft:
    """Make the cure that raises the least space between words to this share of a full one."""

    def cure(evidence: Evidence, findings: Sequence[Finding], terms: Terms) -> Plan[list[Draft]]:
        draft, values = evidence.draft, {}
        for gap in _gaps(evidence, findings):
            if gap.left.type == "LYRICS":
                key, space = (
                    "lyricsMinDistance",
                    min(max(gap.wanted, _WORD_SPACES[0]), _WORD_SPACES[1]),
                )
            else:
                key, space = chord_gap_key(draft.outline.version), _CHORD_SPACE
            # Words that overlap have escaped the style, and are not parted by raising it.
            if gap.width > -_ON_ONE_BEAT / 4 and space * share > draft.number(key):
                values[key] = round(space * share, 2)
        values = {k: v for k, v in values.items() if terms.allows(("style", k, 0), findings)}
        if not values:
            return []
        yield Say("Parting the words")
        return (yield from reflowed(evidence, draft.styled(**values), terms))

    return cure


def _shortfalls(
    evidence: Evidence, findings: Sequence[Finding]
) -> Iterator[tuple[Mark, float, float]]:
    """Yield each mark that needs room after it: how much more, and how much it has."""
    for gap in _gaps(evidence, [finding for finding in findings if lacks_width(finding)]):
        box = evidence.layout.box_of(gap.left.measure)
        room = min(gap.right.rect.x, box.x + box.w) - gap.left.rect.left
        yield gap.left, gap.wanted - gap.width, room
    for finding in (finding for finding in findings if finding.move):
        mark, right = finding.marks[0], evidence.printable(finding.page).right
        yield mark, mark.rect.right - right, right - mark.rect.left


def wider_measures(times: float) -> Redraft:
    """Make the cure that stretches measures by this many times the room that their marks lack.

    Other measures take back some of what one gains, and only a part of its width stretches.
    """

    def cure(evidence: Evidence, findings: Sequence[Finding], terms: Terms) -> Plan[list[Draft]]:
        draft, values = evidence.draft, dict[int, float]()
        for mark, lack, room in _shortfalls(evidence, findings):
            box = evidence.layout.box_of(mark.measure)
            most = _LONGEST_REST if box.first < box.last else _STRETCHES[1]
            factor = min(max(1 + times * lack / max(room, 1), _STRETCHES[0]), most)
            if (value := round(max(draft.stretch(box.first), 1) * factor, 2)) <= most:
                values[box.first] = max(values.get(box.first, 1), value)
        edits = [SetStretch(measure, value) for measure, value in values.items()]
        edits = [edit for edit in edits if terms.allows(edit.slot, findings)]
        if not edits:
            return []
        yield Say("Widening measures")
        if (wider := (yield from within_their_locks(evidence, edits, terms))).key == draft.key:
            return []
        if (yield from redrawn(evidence, wider)):
            return [wider]
        return (yield from reflowed(evidence, wider, terms))

    return cure


def _if_it_holds(evidence: Evidence, draft: Draft, terms: Terms) -> Plan[list[Draft]]:
    if draft.key == evidence.draft.key:
        return []
    layout = yield from ask(LayOut(draft, to_survey=True))
    return [draft] * terms.fit(layout, evidence.layout)


def _spacers(evidence: Evidence, findings: Sequence[Finding]) -> Iterator[SetSpacer]:
    """Yield the spacer that each finding wants between two systems, the widest last."""
    layout = evidence.layout
    for finding in sorted(findings, key=lambda finding: finding.wants):
        at = layout.systems.index(layout.system_of(finding.measure))
        at += bool(finding.marks and finding.marks[0].below)
        if 0 < at < len(layout.systems) and layout.systems[at - 1].page == layout.systems[at].page:
            gap = layout.systems[at].y - layout.systems[at - 1].bottom + finding.wants
            yield SetSpacer(layout.systems[at].first, round(gap, 1))


def systems_apart(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft with spacers above these systems, on each page that has room for them.

    A style value would part the systems of every page, and take that room from their staves.
    """
    draft, layout = evidence.draft, evidence.layout
    pages: dict[int, list[SetSpacer]] = defaultdict(list)
    for spacer in _spacers(evidence, findings):
        pages[layout.system_of(spacer.measure).page].append(spacer)
    # Pages are tried side by side, and after one that has no room the rest are tried again.
    held: list[SetSpacer] = []
    untried = sorted(pages)
    while untried:
        groups, untried = batches(untried), []
        spaced = draft.edited(edit for group in groups for page in group for edit in pages[page])
        trials = [ReadPages(spaced, group, like=evidence.laid_out) for group in groups]
        for group, sheets in zip(groups, (yield from ask(Together(trials))), strict=True):
            held += (edit for sheet in sheets for edit in pages[sheet.page])
            untried += group[len(sheets) + 1 :]
    return [draft.edited(held)] * bool(held)


def gaps_in_barlines(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose barlines are broken for text, as those of a new score are."""
    draft = evidence.draft
    if draft.number(MASKING) or not terms.allows(("style", MASKING, 0), ()):
        return []
    masked = draft.styled(**{MASKING: True})
    return [masked] if (yield from redrawn(evidence, masked)) else []


def _lies_on(text: Mark, other: Mark) -> bool:
    """Whether a text covers the middle of another."""
    beside = text.page == other.page and text.id != other.id
    across = text.rect.left < other.rect.x < text.rect.right
    return beside and across and abs(text.rect.y - other.rect.y) < _LEVEL


def gaps_in_hairpins(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose hairpins stop at these marks and go on after them. Nothing moves."""
    texts = filter(None, map(_inside_a_hairpin, findings))
    # The white behind one would wipe out any words that it lies on.
    words = [
        m
        for sheet in evidence.sheets
        for m in sheet.marks.values()
        if m.type in ("DYNAMIC", "EXPRESSION")
    ]
    clear = (t for t in texts if not any(_lies_on(t, other) for other in words))
    gapped = evidence.draft.edited(BackText(text.element.id) for text in clear)
    return [gapped] if (yield from redrawn(evidence, gapped)) else []


def no_reminders(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft in which these lines go on to their next system as dashes alone."""
    lines = (mark for finding in findings for mark in finding.marks if mark.type == "HAIRPIN")
    draft = evidence.draft.edited(DropReminder(mark.element.id) for mark in lines)
    layout = yield from ask(LayOut(draft, to_survey=True))
    return [draft] * terms.fit(layout, evidence.layout)


def endings_once(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft that hides the shorter of each two endings that say the same."""
    shorter = (min(each.marks, key=lambda mark: mark.rect.width) for each in findings)
    draft = evidence.draft.edited(SetVisible(mark.element.id, False) for mark in shorter)
    return (yield from _if_it_holds(evidence, draft, terms))


def taller_frames(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose frames are taller, or further from the music, for their texts."""
    draft = evidence.draft
    marks = [mark for sheet in evidence.sheets for mark in sheet.marks.values()]
    for frame in (frame for frame in draft.frames if frame.vertical):
        own = [f for f in findings if frame.index in {mark.element.frame for mark in f.marks}]
        tallest = max((m.rect.height for m in marks if m.element.frame == frame.index), default=0)
        height = max(tallest, _LEAST_FRAME) if frame.fits_text else frame.height
        gap = draft.number("frameSystemDistance") if frame.gap is None else frame.gap
        inside = [_depth(f) for f in own if f.marks[1:] and all(m.type == "TEXT" for m in f.marks)]
        under = [_depth(f) for f in own if not f.marks[1:] or any(m.staff for m in f.marks)]
        if own:
            size = SetFrameSize(
                frame.index,
                round(height + max(inside), 1) if inside else None if frame.fits_text else height,
                round(gap + max(under), 1) if under else frame.gap,
            )
            draft = draft.edited([size])
    return (yield from _if_it_holds(evidence, draft, terms))


def _depth(finding: Finding) -> float:
    """Give how much further apart a frame text and what it crowds should be."""
    if finding.wants:
        return finding.wants
    rects = sorted((mark.rect for mark in finding.marks), key=lambda rect: rect.y)
    return max(rects[0].bottom - rects[-1].top, 0) + _LEAST_GAIN


def is_a_wide_title(finding: Finding) -> bool:
    return finding.kind == "off_page" and is_about_frames(finding)


def smaller_titles(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose titles are just small enough to stand between the margins."""
    draft = evidence.draft
    for finding in findings:
        title, slot = finding.marks[0], SetTextSize(finding.marks[0].element.id, 0).slot
        share = _TO_SPARE * evidence.printable(finding.page).width / title.rect.width
        points = points_now(draft, title.element)
        if points and _LEAST_POINTS <= points * share < points and terms.allows(slot, [finding]):
            draft = draft.edited([SetTextSize(title.element.id, round(points * share, 1))])
    return (yield from _if_it_holds(evidence, draft, terms))


def smaller_pictures(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose pictures are just small enough to end at the margins."""
    draft = evidence.draft
    for finding in findings:
        if finding.subject and (rect := finding.area):
            room = evidence.printable(finding.page)
            share = min(
                (room.right - rect.left) / rect.width, (room.bottom - rect.top) / rect.height
            )
            scale = math.floor(draft.scale(finding.subject) * share * 100) / 100
            if scale >= _LEAST_SCALE and share < 1:
                draft = draft.edited([SetScale(finding.subject, scale)])
    return (yield from _if_it_holds(evidence, draft, terms))
