"""Tells which files of a programme are the movements of one work."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

import msgspec

from castoff.engraving import words
from castoff.engraving.concert import content
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.movement_numbers import movement_number, numbered, with_its_number
from castoff.engraving.music.senses import sense_of
from castoff.engraving.music.vocabulary import folded
from castoff.engraving.parts.titles import composer_of, movement_of, title_texts
from castoff.engraving.score import xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.outline import PLACEHOLDERS

# A share of two scores' measures. With more in common, they are two versions of one piece.
_ONE_PIECE = 0.5
_AFTER_THE_WORK = re.compile(r" [-\N{EN DASH}\N{EM DASH}] |[:,] | \(| (?=Mvt|Movement)")
_A_TUNE = re.compile(r"(?i:tune|melod\w+) ?:")
_OF_THE_WORK = ("title", "composer", "lyricist", "poet", "arranger", "translator")


class Label(msgspec.Struct, frozen=True):
    """What a file says of the work that it belongs to. It is stored."""

    # Empty where it has no title.
    work: str
    composer: str
    movement: str
    measures: int
    # See `content.sample_of`.
    sample: Sequence[str]


def _is_a_heading(text: str) -> bool:
    """Whether it begins with a movement's number. "No. 2" is as often the work's own."""
    return bool(movement_number(text)) and not text.casefold().startswith("n")


def _work_and_movement(title: str) -> tuple[str, str] | None:
    """Take a title such as "Duo - II. Andante" apart."""
    cuts = ((title[: at.start()], title[at.end() :]) for at in _AFTER_THE_WORK.finditer(title))
    for work, movement in (each for each in cuts if _is_a_heading(each[1])):
        return work, movement if "(" in movement else movement.removesuffix(")")
    return None


def _numbered_heading(document: Document) -> str:
    """Find a text such as "II. Andante" among the titles, where the subtitle is the work's."""
    texts = title_texts(document)
    others = (t for t in texts if t.findtext("style", "").lower() not in _OF_THE_WORK)
    lines = (words.one_line(xml.plain_text(text.find("text"))) for text in others)
    return next((line for line in lines if _is_a_heading(line)), "")


def label_of(document: Document) -> Label:
    """Read a file's label. Its printed title may be the movement's, such as "II. Andante"."""
    title, tags = words.one_line(document.outline.title or ""), document.outline.meta
    work, movement = title, words.one_line(movement_of(document))
    tagged = words.one_line(tags.get("workTitle", ""))
    of_a_movement = title == tags.get("movementTitle") or numbered(title)
    if of_a_movement and tagged not in ("", title, *PLACEHOLDERS):
        number = tags.get("movementNumber", "").strip()
        work = tagged
        movement = title if numbered(title) else with_its_number(number, title)
    elif both := _work_and_movement(title):
        work, movement = both
    elif not numbered(movement) and (heading := _numbered_heading(document)):
        movement = heading
    elif (number := tags.get("movementNumber", "").strip()) and not numbered(movement):
        named = words.one_line(tags.get("movementTitle", ""))  # "Op. 40" is the work's subtitle.
        if named not in ("", title, number):
            movement = with_its_number(number, named)
    return Label(
        "" if work in PLACEHOLDERS else work,
        words.one_line(composer_of(document)),
        movement,
        len(document.outline.measures),
        content.sample_of(document),
    )


def _plain(text: str) -> list[str]:
    return re.findall(r"\w+", folded(text))


def number_of_movement(label: Label | None) -> int | None:
    """Read the number that a movement's name begins with."""
    return movement_number(label.movement) if label else None


def _of_one_work(a: Label, b: Label) -> bool:
    """Whether two files have one title and composer, whose names may be in any order."""
    same_composer = {*_plain(a.composer)} == {*_plain(b.composer)}
    # Often only the first movement is signed.
    if not (a.composer and b.composer) and all(map(number_of_movement, (a, b))):
        same_composer = True
    return bool(a.work) and _plain(a.work) == _plain(b.work) and same_composer


def are_movements(a: Label | None, b: Label | None) -> bool:
    """Whether two files have one title and composer, and are different movements."""
    if not (a and b and a.movement and b.movement and _of_one_work(a, b)):
        return False
    if _A_TUNE.match(a.movement) or _A_TUNE.match(b.movement):
        return False
    both = numbered(a.movement) and numbered(b.movement)
    senses = (sense_of(each.movement, prominent=True) for each in (a, b))
    named = any(sense and sense.certain for sense in senses)
    # "for high voice" and "for low voice" are no movements, but two dances are often of one length.
    versions = (a.measures == b.measures and not named) or content.likeness(
        a.sample, b.sample
    ) > _ONE_PIECE
    # A number that comes again begins another work.
    again = number_of_movement(a) and number_of_movement(a) == number_of_movement(b)
    different = _plain(a.movement) != _plain(b.movement) and not again
    return different and bool(both or not versions)


def unnamed(labels: Sequence[Label | None]) -> list[list[int]]:
    """Find the runs of different music under one title and composer, with no movements named."""
    runs: list[list[int]] = []
    for at, (a, b) in enumerate(pairwise(labels)):
        if not (a and b) or (a.movement and b.movement and a.movement != b.movement):
            continue
        if _of_one_work(a, b) and content.likeness(a.sample, b.sample) <= _ONE_PIECE:
            runs.append([*(runs.pop() if runs and runs[-1][-1] == at else [at]), at + 1])
    return runs


def found(labels: Sequence[Label | None], apart: Collection[int] = ()) -> list[list[int]]:
    """Group a programme's places, from 0, into pieces. Two that are both `apart` stay so."""
    pieces: list[list[int]] = []
    for at, label in enumerate(labels):
        goes_on = at and all(are_movements(labels[other], label) for other in pieces[-1])
        if goes_on and not (at in apart and at - 1 in apart):
            pieces[-1].append(at)
        else:
            pieces.append([at])
    return pieces


def asked(works: Sequence[Sequence[int]], count: int) -> list[list[int]]:
    """Group a programme's places, from 0, as `works` says, or refuse it."""
    named = [at for work in works for at in work]
    for work in works:
        in_a_row = bool(work) and list(work) == list(range(work[0], work[0] + len(work)))
        if not in_a_row or work[0] < 1 or work[-1] > count or len({*named}) < len(named):
            raise InvalidArgument(
                f"works has {list(work)!s:.80}. Each work must be neighbouring positions in paths, "
                f"in order, from 1 to {count}, and none may be in two works."
            )
    alone = ([at] for at in range(1, count + 1) if at not in named)
    return sorted([at - 1 for at in work] for work in (*works, *alone))
