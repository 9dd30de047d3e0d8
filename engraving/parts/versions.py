"""Finds the part that a version is to be made of, and says what a reader should know of it."""

from collections.abc import Iterable, Iterator

import msgspec

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import NotFound
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.version_words import naming_notes, unread_words
from castoff.engraving.music.versions import version_of
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.parts import lineup, version_names
from castoff.engraving.parts.lineup import Lineup, recipe_of
from castoff.engraving.rewriting.versions import LEFT_OUT
from castoff.engraving.score import xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.part_edits import ForReader, MadeFrom


def of_the_whole(score: Score, asked: ForReader) -> MadeFrom:
    """Make the recipe of a version of the whole score."""
    count = len(music_of(score.full.document).instruments)
    whole = msgspec.structs.replace(asked, whole=True)
    return MadeFrom(tuple(range(1, count + 1)), version=whole)


def of_a_part(model: MadeFrom, asked: ForReader) -> MadeFrom:
    """Make the recipe of a version of a part, or of the part that a version was made from."""
    whole = model.version is not None and model.version.whole
    return MadeFrom(
        model.instruments, model.player, version=msgspec.structs.replace(asked, whole=whole)
    )


def model_named(score: Score, name: str | int) -> MadeFrom:
    """Find a part, or else an instrument or a player that has none yet."""
    try:
        return recipe_of(score.draft(name))
    except NotFound:
        if score.parts and isinstance(name, int):
            raise
    players = lineup.wanted(Score(score.full), Lineup(split=True))
    word = str(name).strip().casefold()
    # "Horn 1" will do for "Horn 1 in D".
    found = [p for p in players if p.name.casefold() == word] or [
        p for p in players if p.name.casefold().startswith(f"{word} in ")
    ]
    if len(found) == 1:
        return found[0].recipe
    return MadeFrom((lineup.position_of(score.full.document, name),))


def _left_out(part: Document) -> str:
    return xml.plain_text(part.head().find(f"metaTag[@name='{LEFT_OUT}']"))


def _quoting(part: Draft, what: str, signs: Iterable[Sign]) -> Iterator[Caution]:
    if texts := dict.fromkeys(f"{for_people(sign.text)[:40]!r}" for sign in signs):
        yield Caution("fell_short", f"These {what}: {words.listing(texts)}.", part.name)


def cautions_for(part: Draft) -> Iterator[Caution]:
    """Say what a version has in another octave, and what it has had to leave out."""
    assert part.document.full_score is not None
    music = music_of(part.document.full_score)
    version = version_of(music, recipe_of(part))
    for text in version_names.octave_remarks(music, version):
        yield Caution("adjusted", text, part.name)
    own, staves = music_of(part.document), version.staves.values()
    if any(setting.notes for each in staves for setting in each.settings.values):
        yield from _quoting(
            part, "are mere text, and are still in the old key", naming_notes(own, titles=False)
        )
    if version.main.changes_family and not version.is_whole:
        kept = (sign for staff in own.shown for sign in unread_words(staff))
        yield from _quoting(part, "were written for another instrument, and are kept", kept)
    if left_out := _left_out(part.document):
        said = f"These do not suit its reader, and are left out: {words.one_line(left_out)}."
        yield Caution("fell_short", said, part.name)
