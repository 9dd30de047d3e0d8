"""Makes the versions of parts that are asked for, singly or through a preparation's `also`."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.concert import finishing
from castoff.engraving.concert.assignment import EVERYONE, roles_meant
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.seats import roles_of_a_score, roles_of_instruments, roles_of_parts
from castoff.engraving.cues.entries import Patience
from castoff.engraving.cues.planning import Orders, cue_parts
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.readers import names_an_instrument
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.versions import has_pitches, version_of
from castoff.engraving.parts import derive, lineup, versions
from castoff.engraving.parts.copying import style_of
from castoff.engraving.parts.lineup import PartPlan, recipe_of
from castoff.engraving.plan import Plan, Proposal, Say, Sub, ask
from castoff.engraving.score.part_edits import ForReader, MadeFrom
from castoff.engraving.turns.binding import bound


def _models(score: Score, key: str, recipe: Recipe, *, with_parts: bool) -> list[MadeFrom | None]:
    """Find the parts that a key of `also` means. None stands for the whole score."""
    parts = [part for part in score.parts if not part.is_a_version]
    music = music_of(score.full.document)
    roles = roles_of_parts(music, parts) if with_parts else roles_of_a_score(score.full)
    meant = roles_meant(key, recipe.players, recipe.number, roles)
    return [recipe_of(parts[at]) for at in meant] if with_parts else [None] * bool(meant)


def _of_the_whole(score: Score, key: str, recipe: Recipe, asked: ForReader) -> MadeFrom:
    """Make the recipe of a whole score's version. A key or clef is for the named staves."""
    music = music_of(score.full.document)
    named = roles_meant(key, recipe.players, recipe.number, roles_of_instruments(music))
    if named and len(named) < len(music.instruments) and not names_an_instrument(asked.to):
        asked = msgspec.structs.replace(asked, only=tuple(at + 1 for at in named))
    return versions.of_the_whole(score, asked)


def asked_by_also(score: Score, recipe: Recipe, *, with_parts: bool) -> Iterator[PartPlan]:
    """Plan the versions that `also` asks for, but for those that would read as their models do."""
    music, there = music_of(score.full.document), {recipe_of(part).reader for part in score.parts}
    # A score in C does not show what its transposing players read.
    held = (h for each in music.instruments for h in each.held.values)
    in_c = music.concert_pitch and any(h.transposition.fifths for h in held)
    for key, readers in recipe.also.items():
        for model in _models(score, key, recipe, with_parts=with_parts):
            for asked in map(ForReader, readers):
                made = (
                    versions.of_a_part(model, asked)
                    if model
                    else _of_the_whole(score, key, recipe, asked)
                )
                own = (music.instruments[at - 1] for at in made.instruments)
                pitched = any(has_pitches(each, whole=not model) for each in own)
                if made.reader in there or (key == EVERYONE and not pitched):
                    continue
                there.add(made.reader)
                if (in_c and not model) or not version_of(music, made).is_unchanged:
                    yield lineup.plan_for(score.full, made)


def _like_its_model(score: Score, part: Draft) -> Draft:
    """Give a version the paper, style and binding of the part that it was made from."""
    model = next((p for p in score.parts if recipe_of(p).reader == recipe_of(part).model), None)
    return bound(part.edited(style_of(model, part)), model.binding) if model else part


def _plan_for(score: Score, part: str | int | None, asked: ForReader, name: str) -> PartPlan:
    made = versions.of_the_whole(score, asked)
    if part is not None:
        made = versions.of_a_part(versions.model_named(score, part), asked)
    plan = lineup.plan_for(score.full, made)
    return replace(plan, name=name or plan.name)


def transpose_part(
    score: Score, part: str | int | None, asked: ForReader, name: str | None
) -> Plan[tuple[Proposal[Draft], list[Caution]]]:
    """Add a finished version of a part, or of the whole score. The result is the new part."""
    yield Say("Transposing")
    plan = _plan_for(score, part, asked, words.one_line(name or ""))
    if there := [each for each in score.parts if recipe_of(each).reader == plan.recipe.reader]:
        return Proposal(score, "", there[0]), []
    version = version_of(music_of(score.full.document), plan.recipe)
    same, clef = version.is_unchanged, version.reader.clef
    if same and clef and not any(c.startswith(clef) for c in version.main.staff.written_clefs):
        raise InvalidArgument(
            "Nothing would change: a keyboard's staves keep their clefs. Send one staff's part."
        )
    if any(each.name.casefold() == plan.name.casefold() for each in score.parts):
        raise InvalidArgument(
            f"{plan.name} is written so already."
            if same
            else f"Another part is called {plan.name!r}. Send a name of its own."
        )
    grown = derive.with_planned_parts(score, [plan])
    if not (plan.recipe.version and plan.recipe.version.whole):
        grown = grown.with_draft(_like_its_model(score, grown.parts[-1]))
        cued, _ = yield from cue_parts(grown, Orders([len(grown.parts)], Patience(), apply=True))
        grown = cued.score
    done = yield from ask(Sub(finishing.finished(grown.parts[-1], Recipe(), alone=False)))
    warnings = [*versions.cautions_for(done.draft), *done.warnings]
    proposal = Proposal(grown.with_draft(done.draft), f"made {plan.name}", done.draft, True)
    return proposal, warnings
