"""For each check, a small score with that fault, and the same score without it."""

from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.proof.page import (
    audit_checks,
    cue_checks,
    drawn_checks,
    fonts,
    mark_checks,
    page_checks,
    part_checks,
    picture_checks,
    podium_checks,
    reading_checks,
    tempo_checks,
)
from castoff.engraving.score import intake
from castoff.engraving.score.part_edits import AddCue, MoveCueLabel
from tests.engraving.parts.music import busy, key, rehearsal, tacet, with_part
from tests.support.marks import dynamic, line, marked, text
from tests.support.musicxml import musicxml
from tests.support.scores import as_draft, bar, frame, lyric, note, rest, score, tune


class Case(NamedTuple):
    faulty: Draft
    sound: Draft
    # What is found: its severity, its measure and a part of its message.
    severity: str
    measure: int
    message: str


def solo(*measures, **options):
    return as_draft(score(list(measures), **options))


def duo(*measures, **options):
    """With a second staff, so that it is judged as a score and nobody has to turn its pages."""
    second = [bar() for measure in measures if measure.startswith("<Measure")]
    return as_draft(score(list(measures), second, **options))


def _swell(hairpin_y):
    start, end = line(at=(0, hairpin_y))
    return solo(marked(dynamic("mp", at=(0, 4)), start), marked(end))


def _lines(count, *, last="line"):
    return (
        [bar(), bar(), bar(), bar(breaks="line")] * (count - 1) + [bar()] * 3 + [bar(breaks=last)]
    )


def _resting(first, second):
    rests = bar(rest(), breaks=first), bar(rest(), breaks=second)
    return solo(*busy(3), *rests, *busy(3), style={"createMultiMeasureRests": 1})


def _part(second_measure):
    lettered = [bar(), marked(rehearsal("A"))]
    return with_part(score(lettered, busy(2)), score([bar(), second_measure])).parts[0]


def _late(rests):
    waiting = [*tacet(rests), *busy(15 - rests)]
    part = score(waiting, style={"createMultiMeasureRests": 1})
    return with_part(score(waiting, busy(15)), part).parts[0]


def _cued(x, y):
    """A part whose cue's label was dragged."""
    return _late(13).edited([AddCue(12, 13, 2, "Oboe"), MoveCueLabel(12, x, y)])


def _hurried(words):
    measures = [
        bar(),
        marked(text(words, tag="SystemText")),
        marked(text("Lento", tag="Tempo")),
        *tune(2),
    ]
    return with_part(score(measures, busy(5)), score(measures)).parts[0]


def _made(pitch):
    """A part that castoff seems to have made, of a score whose third measure has this pitch."""
    whole, part = (score([bar(), bar(), bar(note(each) * 4)]) for each in (67, pitch))
    return with_part(whole, part).parts[0]


def _trio(lowest_key):
    return as_draft(score(*([marked(key(sharps))] for sharps in (2, 2, lowest_key))))


def imported(original, *staves):
    """A score as if an engine had made it of this MusicXML."""
    return Score.of(intake.recognise(score(*staves)).data, lambda: original).full


def _sung(*second_measure):
    def halves(*words):
        return bar("".join(note(67, "half", lyric(word) if word else "") for word in words))

    return imported(musicxml(measures=2), [halves("la", "la"), halves(*second_measure)])


def _worded(distance):
    sung = "".join(note(inside=lyric(word)) for word in ("have", "been", "away", "long"))
    ragged = {"lyricsMinDistance": distance, "lastSystemFillLimit": 1}
    return solo(*[bar(sung)] * 3, style=ragged)


def _two_systems(distance, *marks):
    style = _UNSPREAD | {"minSystemDistance": distance, "maxSystemDistance": distance}
    return duo(*_lines(1), marked(*marks), *tune(3), style=style)


def _credited(mm):
    credit = f'<Text><style>composer</style><offset x="0" y="{mm}"/><text>Anon</text></Text>'
    return solo(frame().replace("</VBox>", f"{credit}</VBox>"), *tune(4))


def _pictured(width):
    image = f'<Image><size w="{width}" h="8"/><path>verses.svg</path></Image>'
    return solo(*tune(4), f"<VBox><height>10</height>{image}</VBox>")


def ensemble(count, *, bracket=True, measures=4, **style):
    written = score(*[tune(measures)] * count, style=style)
    opening = f'<bracket type="0" span="{count}"/></Staff><trackName>'.encode()
    return as_draft(written.replace(b"</Staff><trackName>", opening, bracket))


_HIGH_TEMPO = text("Presto", tag="Tempo", inside='<offset x="0" y="-5"/>')
_TO_THE_MARGIN = 84
_UNSPREAD = {"enableVerticalSpread": 0}
_SIXTEENTHS = [bar(note(72, "16th") * 16)] * 6

CASES = {
    tempo_checks.stacked_tempos: Case(
        _hurried("Poco meno mosso, ma non troppo"), _hurried("Presto"), "warning", 2, "runs on past"
    ),
    cue_checks.cue_collision: Case(
        _cued(0, 2), _cued(0, -3), "warning", 12, "The label of the cue from Oboe collides with"
    ),
    cue_checks.label_off_page: Case(
        _cued(_TO_THE_MARGIN, -3), _cued(0, -3), "warning", 12, "stands in the margin"
    ),
    mark_checks.collision: Case(
        solo(bar(), marked(dynamic("f", at=(0, -0.5)))),
        solo(bar(), marked(dynamic("f", at=(0, 3)))),
        "error",
        2,
        "The dynamic “f” on staff 1 collides with a note.",
    ),
    page_checks.staves_off_page: Case(
        solo(*tune(4), style={"pagePrintableWidth": 9}),
        solo(*tune(4), style={"pagePrintableWidth": 7}),
        "error",
        1,
        "The system of measures 1-4 runs off the paper.",
    ),
    mark_checks.marks_off_page: Case(
        solo(marked(text("Allegro", at=(-24, -2))), bar()),
        solo(marked(text("Allegro", at=(-4, -2))), bar()),
        "error",
        1,
        "The text “Allegro” on staff 1 runs off the paper.",
    ),
    picture_checks.pictures_off_page: Case(
        _pictured(140), _pictured(80), "error", 4, "The picture IMAGE#0 runs off the paper."
    ),
    reading_checks.tight_words: Case(
        _worded(0.1), _worded(0.7), "error", 1, "The words “have been away” run together"
    ),
    reading_checks.close_systems: Case(
        _two_systems(5), _two_systems(9), "warning", 5, "between its own staves."
    ),
    reading_checks.ambiguous_mark: Case(
        _two_systems(8, _HIGH_TEMPO),
        _two_systems(12, _HIGH_TEMPO),
        "warning",
        5,
        "“Presto” on staff 1 reads as if it belonged to the system above.",
    ),
    reading_checks.title_block: Case(
        _credited(24), _credited(12), "warning", 1, "The frame text “Anon” crowds the music."
    ),
    page_checks.blank_page: Case(
        solo(bar(), bar(breaks="page"), "<VBox><height>10</height></VBox>"),
        solo(frame(breaks="page"), bar(), bar()),
        "error",
        2,
        "Page 2 has nothing on it.",
    ),
    page_checks.crowded_system: Case(
        solo(*_SIXTEENTHS, locks=[(1, 6)]),
        solo(*_SIXTEENTHS, locks=[(1, 3), (4, 6)]),
        "error",
        1,
        "is squeezed until its notes touch.",
    ),
    page_checks.stray_system: Case(
        solo(*[bar()] * 6, bar(breaks="line"), *[bar()] * 4),
        solo(*[bar()] * 5, bar(breaks="line"), *[bar()] * 5),
        "warning",
        7,
        "An old break leaves measure 7 alone on a system",
    ),
    page_checks.sparse_system: Case(
        solo(*tune(18)),
        solo(*tune(20)),
        "warning",
        18,
        "The last system has only measure 18.",
    ),
    page_checks.sparse_page: Case(
        duo(*_lines(2, last="page"), *_lines(2), style=_UNSPREAD),
        duo(*_lines(2, last="section page"), *_lines(2), style=_UNSPREAD),
        "warning",
        1,
        "of page 1, and goes on overleaf.",
    ),
    cue_checks.long_rest: Case(
        _late(12), _late(11), "note", 13, "follows 12 measures of rest, with no cue."
    ),
    audit_checks.wrong_notes: Case(
        _made(69), _made(67), "error", 3, "In measure 3 the part has a note A4 that is not its own."
    ),
    podium_checks.unlabelled: Case(
        ensemble(9, bracket=False), ensemble(9), "warning", 1, "No bracket sets the families apart."
    ),
    page_checks.small_staff: Case(
        solo(bar(), style={"spatium": 1.5}),
        duo(bar(), style={"spatium": 1.5}),
        "warning",
        1,
        "The staves are 6.0 mm high, and the part profile asks for 7.0 mm.",
    ),
    page_checks.ignored_break: Case(
        _resting("line", ""),
        _resting("", "line"),
        "warning",
        4,
        "has no effect, because it is inside a multimeasure rest.",
    ),
    fonts.missing_font: Case(
        solo(bar(), marked(text(inside="<family>Garamond</family>"))),
        solo(bar(), marked(text(inside="<family>Edwin</family>"))),
        "warning",
        2,
        "The font “Garamond” is not available",
    ),
    page_checks.bad_turn: Case(
        solo(*_lines(7, last="page"), *_lines(2)),
        solo(*_lines(7, last="page"), *tacet(1), *_lines(2)),
        "warning",
        28,
        "The player has no rest to turn page 1.",
    ),
    mark_checks.misaligned: Case(
        _swell(5),
        _swell(3.25),
        "note",
        1,
        "The dynamic “mp” on staff 1 is not level with the hairpin",
    ),
    mark_checks.far_mark: Case(
        duo(marked(dynamic("f", at=(0, 7))), bar(), style={"minStaffSpread": 8}),
        duo(marked(dynamic("f", at=(0, 4.5))), bar(), style={"minStaffSpread": 8}),
        "note",
        1,
        "has been dragged nearer to staff 2 than to its own.",
    ),
    drawn_checks.not_drawn: Case(
        solo(bar(), bar(note(inside="<Arpeggio/>") * 4)),
        solo(bar(), bar(note(inside="<Arpeggio><visible>0</visible></Arpeggio>") * 4)),
        "error",
        2,
        "4 arpeggios in measure 2 on staff 1 are in the file and not on the page.",
    ),
    drawn_checks.lost_at_import: Case(
        _sung("la", ""),
        _sung("la", "la"),
        "error",
        2,
        "1 syllable of Player 1 in measure 2 is in the MusicXML file",
    ),
    part_checks.missing_mark: Case(
        _part(bar()),
        _part(marked(rehearsal("A"))),
        "error",
        2,
        "The part lacks the score's rehearsal mark 'A' in measure 2.",
    ),
    part_checks.odd_key: Case(
        _trio(-1),
        _trio(2),
        "note",
        1,
        "At concert pitch Player 3 has 1 flat where the others have 2 sharps.",
    ),
}
