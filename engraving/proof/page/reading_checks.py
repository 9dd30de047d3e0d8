"""The checks of what touches nothing, and is hard to read all the same."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, pairwise
from statistics import median, median_high

from castoff.engraving import words
from castoff.engraving.geometry import Rect, around
from castoff.engraving.ink.marks import Mark, Staff
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.spacing import Gap
from castoff.engraving.layout import System
from castoff.engraving.placing import offsets
from castoff.engraving.proof.findings import (
    Evidence,
    Finding,
    Fix,
    Severity,
    by_layout_fix,
    put_back,
)
from castoff.engraving.proof.page.cue_checks import floating_rest
from castoff.engraving.proof.page.fingering_checks import unclear_fingerings
from castoff.engraving.proof.page.hairpin_checks import late_hairpins
from castoff.engraving.proof.page.mark_checks import (
    FOR_THE_SYSTEM,
    SLACK,
    called,
    is_dragged,
    subject_of,
)
from castoff.engraving.proof.page.page_checks import crowded_systems
from castoff.engraving.score.elements import players_of

# What these say would be played wrongly on the next line, or missed on their own.
_FOR_A_PLAYER = frozenset(
    {
        "DYNAMIC",
        "EXPRESSION",
        "HAIRPIN",
        "STAFF_TEXT",
        "PLAYTECH_ANNOTATION",
        "FINGERING",
        "FERMATA",
    }
    | {"VOLTA", "TEXTLINE", "OTTAVA", "TRILL", "PEDAL", "GRADUAL_TEMPO_CHANGE"}
)
_WORDS = ("EXPRESSION", "STAFF_TEXT")
# All in sp. How much more white a repair puts between systems than between their staves.
_CLEARLY = 1.5
# With this much white between them, systems read apart whatever their staves do.
_PLAINLY_APART = 7.0
# A mark reads as another system's when it is this near to that, and this much nearer than its own.
_NEAR, _NEARER, _NEAR_IN_A_PART, _MUCH_NEARER = 3.0, 1.0, 4.5, 2.5
# Chord symbols are printed under a staff too, so their side tells a reader less.
_NEARER_FOR_A_CHORD = 0.3
# Two marks on one level are read together across this much white.
_A_PHRASE = 10.0
# A mark that was dragged this far from its beat may be read in another measure, and a chord
# symbol that was dragged by a note's width.
_ASTRAY, _A_NOTE = 3.0, 1.5
# Tall and low letters move the middle of a syllable by less than this.
_OFF_THE_LINE = 1.6
# The white that a title or credit needs beside it, over another and over the music.
_BESIDE, _A_HAIR, _OVER_MUSIC = 1.0, 0.35, 0.75
# What a repair gives it over the music.
_AIRY = 1.5
# A heading is lower than this, in sp, and this share of a line from its middle at most.
_HEADING_HEIGHT, _CENTRED = 8.0, 0.1
# Letters change sides together, or the one that is left would mislead all the more.
_ALL_ABOVE = Fix("layout_reset", {"what": ["sides"]})


def gaps_of(sheet: Sheet, system: System) -> list[Gap]:
    """List a system's words and chord symbols that run together without touching."""
    touching = {frozenset(hit.ids) for hit in sheet.collisions}
    return [
        gap
        for gap in sheet.tight
        if gap.left.staff and gap.left.staff.system is system
        if {gap.left.id, gap.right.id} not in touching
    ]


def tight_words(evidence: Evidence) -> Iterator[Finding]:
    """Report each system whose words or chord symbols run together. Three as one are an error."""
    for sheet in evidence.sheets:
        crowded = crowded_systems(evidence, sheet) if sheet.tight else {}
        for system in sheet.setting.systems:
            if system in crowded or not (gaps := gaps_of(sheet, system)):
                continue
            runs = [(a, b) for a, b in pairwise(gaps) if a.right is b.left]
            shown = [runs[0][0].left, *runs[0][1][:2]] if runs else [*gaps[0][:2]]
            noun = "words" if shown[0].type == "LYRICS" else "chord symbols"
            quoted = " ".join(mark.element.text or "" for mark in shown)
            more = f", in {words.count(len(gaps), 'place')} in all" * (len(gaps) >= len(shown))
            severity: Severity = "error" if runs else "warning"
            yield Finding(
                "tight_words",
                severity,
                sheet.page,
                shown[0].measure,
                f"The {noun} “{quoted}” run together{more}.",
                around([mark.rect for mark in shown]),
                by_layout_fix("tight_words"),
                subject=str(system.first),
            )


def _between(upper: Staff, lower: Staff) -> Rect:
    return Rect(lower.rect.left, upper.rect.bottom, lower.rect.right, lower.rect.top)


def close_systems(evidence: Evidence) -> Iterator[Finding]:
    """Report each system that has no more white above it than there is between its staves."""
    framed = {frame.after for frame in evidence.draft.frames if frame.vertical}
    for sheet in evidence.sheets:
        inside: dict[System, list[float]] = defaultdict(list)
        for band in sheet.bands:
            if not band.between_systems:
                inside[band.upper.system].append(band.usual)
        for band in (band for band in sheet.bands if band.between_systems):
            above, system = band.upper.system, band.lower.system
            own = inside[above] + inside[system]
            if own and above.last not in framed and band.usual <= min(median(own), _PLAINLY_APART):
                yield Finding(
                    "close_systems",
                    "warning",
                    sheet.page,
                    system.first,
                    f"The system of {evidence.numbers(system)} has {band.usual:.1f} sp of white "
                    f"above it, and {median(own):.1f} sp between its own staves.",
                    _between(band.upper, band.lower),
                    by_layout_fix("close_systems"),
                    wants=median(own) + _CLEARLY - band.usual,
                )


def _of_another_system(sheet: Sheet, mark: Mark, own: Staff) -> Iterator[Finding]:
    in_a_part = all(staff.system is not own.system for staff in sheet.staves if staff is not own)
    others = [staff for staff in sheet.staves if staff.system is not own.system]
    for other in sorted(others, key=lambda staff: staff.distance(mark.rect))[:1]:
        theirs, ours = other.distance(mark.rect), own.distance(mark.rect)
        # A letter is looked for over its line, so one between two lines is the lower one's.
        hangs = mark.type == "REHEARSAL_MARK" and own.rect.bottom < mark.rect.y < other.rect.top
        # A part's lines are close, and a tempo that is pushed up may stand anywhere between two.
        near = _NEAR_IN_A_PART if in_a_part and mark.type in FOR_THE_SYSTEM else _NEAR
        # The third of a stack may be far from any staff, and is then read with the nearer.
        if in_a_part and theirs < ours - _MUCH_NEARER:
            near = _PLAINLY_APART
        if in_a_part and mark.type in _WORDS and ours > _PLAINLY_APART:
            near = ours
        nearer = _NEARER_FOR_A_CHORD if mark.type == "HARMONY" else _NEARER
        if theirs < (_PLAINLY_APART if hangs else min(near, ours - nearer)):
            which = "above" if other.rect.y < own.rect.y else "below"
            yield Finding(
                "ambiguous_mark",
                "warning",
                sheet.page,
                mark.measure,
                f"{subject_of(mark)} reads as if it belonged to the system {which}.",
                mark.rect,
                _ALL_ABOVE if hangs else by_layout_fix("ambiguous_mark", [mark]),
                (mark,),
                wants=0 if hangs else min(near, ours) + _NEARER - theirs,
            )


def _in_the_row_above(sheet: Sheet, mark: Mark, own: Staff) -> Iterator[Finding]:
    """Report words over a part's staff that stand level with the last line's marks, beside one."""
    if mark.below or mark.type not in _WORDS or len(sheet.staves) > len(sheet.setting.systems):
        return
    beside = mark.rect.grown(_A_PHRASE, 0)
    theirs = (m for m in sheet.marks.values() if m.type in _FOR_A_PLAYER and m.below)
    level = [m.rect.bottom for m in theirs if m.staff is not own and m.rect.meets(beside)]
    if level:
        said = f"{subject_of(mark)} reads as if it belonged to the system above."
        where, fix = (sheet.page, mark.measure), by_layout_fix("ambiguous_mark", [mark])
        wants = max(level) - mark.rect.top + _CLEARLY
        yield Finding(
            "ambiguous_mark", "warning", *where, said, mark.rect, fix, (mark,), wants=wants
        )


def _of_the_next_staff(evidence: Evidence, sheet: Sheet) -> Iterator[Finding]:
    """Report the marks that are pushed onto another player's music, a staff of a line at a time."""
    draft, players = evidence.draft, players_of(evidence.draft.document)
    pushed: dict[tuple[int, Staff], list[Mark]] = defaultdict(list)
    for mark in sheet.marks.values():
        stray, own = sheet.strays.get(mark.id), mark.element.staff
        if not (stray and mark.staff and stray.staff.system is mark.staff.system):
            continue
        if players[own] != players[stray.staff.number] and not is_dragged(draft, mark):
            pushed[own, stray.staff].append(mark)
    for (_, other), (first, *more) in pushed.items():
        said = f"{subject_of(first)} reads as if it belonged to staff {other.number}"
        said += f", like {words.count(len(more), 'more mark')} on that line." if more else "."
        where = (sheet.page, first.measure, said, around([m.rect for m in (first, *more)]))
        white = max(_NEAR, *(math.ceil(sheet.strays[m.id].wants) for m in (first, *more)))
        apart = Fix("style_set", {"values": {"minVerticalDistance": white}})
        fix = apart if draft.number("minVerticalDistance") < white else None
        yield Finding("ambiguous_mark", "warning", *where, fix, subject=first.id)


def _of_another_measure(evidence: Evidence, mark: Mark, own: Staff) -> Iterator[Finding]:
    astray = offsets.astray(evidence.draft, mark)
    box = next(box for box in own.system.boxes if box.last >= mark.measure)
    # A jump ends at its barline, and the rest begin at their beats.
    x = mark.rect.right if mark.type == "JUMP" else mark.rect.left
    early = x < box.x - _ASTRAY and box is not own.system.boxes[0]
    late = x > box.x + box.w + _ASTRAY and box is not own.system.boxes[-1]
    # A jump that lies wholly beyond its barline is taken after the next measure.
    beyond = mark.type == "JUMP" and mark.rect.left > box.x + box.w - SLACK
    beyond &= box is not own.system.boxes[-1]
    # A chord is played in the measure that has most of its symbol.
    if mark.type == "HARMONY" and abs(astray) > _A_NOTE:
        inner = own.system.boxes[0].x < mark.rect.x < own.system.right
        within = (box.x <= x <= box.x + box.w for x in (mark.rect.x, mark.rect.x - astray))
        beyond = inner and [*within] == [False, True]
    if beyond or (astray < -_ASTRAY and early) or (astray > _ASTRAY and late):
        number = evidence.draft.outline.measures[mark.measure - 1].no
        yield Finding(
            "ambiguous_mark",
            "warning" if beyond else "note",
            mark.page,
            mark.measure,
            f"{subject_of(mark)} belongs to measure {number}, and has been dragged to another.",
            mark.rect,
            by_layout_fix("ambiguous_mark", [mark]),
            (mark,),
            (-astray, 0.0),
            doubtful=True,
        )


def _of_another_verse(evidence: Evidence, sheet: Sheet) -> Iterator[Finding]:
    """Report each syllable that stands where another verse would be, or further off."""
    verses: dict[tuple[object, ...], list[Mark]] = defaultdict(list)
    for mark in (each for each in sheet.marks.values() if each.type == "LYRICS"):
        verses[mark.staff, mark.element.verse, mark.below].append(mark)
    for verse in verses.values():
        line = median_high(mark.rect.y for mark in verse)
        off = [each for each in verse if abs(each.rect.y - line) > _OFF_THE_LINE]
        dragged = [each for each in off if is_dragged(evidence.draft, each)]
        for mark in (each for each in off if each not in dragged[1:]):
            said, fix = f"{subject_of(mark)} is off the line of its verse.", None
            if mark in dragged:
                said += " It was dragged there, which may be meant."
                fix = put_back(dragged)
            where = (sheet.page, mark.measure, said, mark.rect)
            yield Finding("ambiguous_mark", "warning", *where, fix, subject=mark.id)


def ambiguous_mark(evidence: Evidence) -> Iterator[Finding]:
    """Report each mark that reads as another system's, and each tempo or the like that strays."""
    yield from floating_rest(evidence)
    for sheet in evidence.sheets:
        yield from _of_the_next_staff(evidence, sheet)
        yield from _of_another_verse(evidence, sheet)
        yield from unclear_fingerings(evidence, sheet)
        yield from late_hairpins(evidence, sheet)
        for mark in sheet.marks.values():
            if mark.staff and mark.type in FOR_THE_SYSTEM:
                yield from _of_another_system(sheet, mark, mark.staff)
                yield from _of_another_measure(evidence, mark, mark.staff)
            elif mark.staff and mark.type in _FOR_A_PLAYER:
                # A full score's page seldom has room, so it is drawn again only if someone asks.
                finds = (_of_another_system, _in_the_row_above)
                for found in islice(
                    (f for find in finds for f in find(sheet, mark, mark.staff)), 1
                ):
                    if not is_dragged(evidence.draft, mark):  # That is a far mark.
                        yield replace(found, doubtful=not evidence.draft.document.is_part)


def _stranded_heading(evidence: Evidence, sheet: Sheet) -> Iterator[Finding]:
    """Report a heading that ends a page, with its music on the next."""
    draft, last = evidence.draft, max((s.last for s in sheet.setting.systems), default=0)
    frames = [frame for frame in draft.frames if frame.after == last and frame.vertical]
    # A frame that has a break of its own closes what went before.
    if not 0 < last < draft.measure_count or not frames or any(f.breaks - {"line"} for f in frames):
        return
    room = evidence.printable(sheet.page)
    texts = [mark for mark in sheet.marks.values() if mark.element.frame == frames[-1].index]
    centred = [m for m in texts if abs(m.rect.x - room.x) < _CENTRED * room.width]
    if centred and all(mark.rect.height < _HEADING_HEIGHT for mark in texts):
        yield Finding(
            "title_block",
            "warning",
            sheet.page,
            last,
            f"{subject_of(centred[0])} is at the foot of the page before its music.",
            centred[0].rect,
            by_layout_fix("title_block"),
            subject=centred[0].id,
        )


def title_block(evidence: Evidence) -> Iterator[Finding]:
    """Report the titles and credits that crowd each other or the music, or are parted from it."""
    for sheet in evidence.sheets:
        yield from _stranded_heading(evidence, sheet)
        texts = [mark for mark in sheet.marks.values() if mark.type == "TEXT"]
        touching = {name for hit in sheet.collisions for name in hit.ids}
        texts = sorted((m for m in texts if m.id not in touching), key=lambda mark: mark.rect.y)
        faults: list[tuple[tuple[Mark, ...], str, float]] = [
            ((low, high), called(high), high.rect.bottom - low.rect.top + _AIRY / 2)
            for high, low in combinations(texts, 2)
            if high.rect.grown(_BESIDE, _A_HAIR).meets(low.rect)
            if high.element.text != low.element.text
        ]
        faults += [
            ((text,), "the music", _AIRY - white)
            for text in texts
            if (white := sheet.over_music.get(text.id, _AIRY)) < _OVER_MUSIC
        ]
        for marks, other, wants in faults:
            yield Finding(
                "title_block",
                "warning",
                sheet.page,
                marks[0].measure,
                f"{subject_of(marks[0])} crowds {other}.",
                around([mark.rect for mark in marks]),
                by_layout_fix("title_block", marks),
                marks,
                (0.0, wants if marks[1:] else -wants),
                wants=wants,
            )
