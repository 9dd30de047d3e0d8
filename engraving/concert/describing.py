"""Says what a piece's final version is: its files' names, who reads them, and what is in doubt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.concert.content import digest
from castoff.engraving.concert.forces import is_ensemble
from castoff.engraving.concert.house import look_of, paper_of
from castoff.engraving.concert.part_files import documents_of
from castoff.engraving.concert.past import in_order, is_content
from castoff.engraving.concert.seats import Role, roles_of_a_score, roles_of_parts
from castoff.engraving.concert.works import Label, label_of
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.signs import sign_of
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.parts.part_style import usual_paper
from castoff.engraving.parts.titles import composers_of, movement_of
from castoff.engraving.proof.audit import in_no_part
from castoff.engraving.proof.music.checks import MUSIC_KINDS, check_music
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.proof.music.remarks import Remark, bars
from castoff.engraving.proof.music.strays import FERMATA
from castoff.engraving.proof.music.versions import substitutes
from castoff.engraving.score import xml
from castoff.engraving.score.credits import credits_in
from castoff.engraving.score.edits import is_added

_CAUTIONARY = "a cautionary accidental"


class Heading(NamedTuple):
    """What is known of a score before anything is planned."""

    title: str
    movement: str
    composer: str
    # The paper that its parts have if none is asked for.
    paper: str | None
    is_ensemble: bool
    # See `sample_of`.
    sample: Sequence[str] = ()
    # Its fonts.
    look: str = ""
    label: Label | None = None


def titles_of(full: Draft, fallback: str) -> tuple[str, str, str]:
    """Read a score's title, movement and composer. `fallback` is the title of one that has none."""
    titled = full.shown if credits_in(full.edits.values()) else full.document
    title, *others = map(
        words.one_line, (titled.outline.title or "", movement_of(titled), composers_of(titled))
    )
    return title or fallback, others[0], others[1]


def heading_of(score: Score, fallback: str) -> Heading:
    """Read a score's heading."""
    whole = score.full.document
    own, label = [paper_of(part) for part in score.parts if not part.is_made], label_of(whole)
    return Heading(
        *titles_of(Draft(whole), fallback),
        max(own, key=own.count) if own else usual_paper(score.full),
        is_ensemble(music_of(whole)),
        label.sample,
        look_of(score.full),
        label,
    )


class Listed(NamedTuple):
    """One document among a piece's files."""

    document: str
    name: str | None
    file: str
    position: int | None
    roles: list[Role]


def _of_a_version(part: Draft, parts: Sequence[Draft], readers: int) -> Role:
    """Give a version's role. `readers` have the roles before the parts', and read the score."""
    recipe = recipe_of(part)
    assert recipe.version
    models = [
        at for at, each in enumerate(parts, readers) if recipe_of(each).reader == recipe.model
    ]
    asked = " ".join(filter(None, (recipe.version.to, recipe.version.clef)))
    return Role(part.name, (), asked, tuple(range(readers) if readers else models), readers > 0)


def listed(score: Score, *, with_parts: bool) -> list[Listed]:
    """List a piece's documents, the full score first and the parts in its order."""
    (file, full), *parts = documents_of(score, with_parts=with_parts).items()
    plain = [part for _, part in parts if not part.is_a_version]
    read = [] if plain else roles_of_a_score(full)
    own = iter(roles_of_parts(music_of(full.document), plain))
    every = [part for _, part in parts]
    roles = [_of_a_version(p, every, len(read)) if p.is_a_version else next(own) for p in every]
    return [
        Listed(full.document.id, None, file, None, read),
        *(
            Listed(part.document.id, part.part_name, file, score.position(part), [role])
            for (file, part), role in zip(parts, roles, strict=True)
        ),
    ]


def remarks_key(score: Score, *, with_parts: bool) -> str:
    """Name all of a version that its music's remarks depend on, beside the full score's pages."""
    content = [edit for edit in in_order(score.full) if is_content(edit)]
    return digest(content, [recipe_of(p) for p in score.parts if with_parts or p.is_a_version])


def remarks_on(score: Score, *, with_parts: bool) -> list[Remark]:
    """Proofread a piece's music, and ask about the guesses that its parts rest on."""
    of_the_parts = [*in_no_part(score), *questions(score)] if with_parts else [*substitutes(score)]
    asked = {each.measure for each in of_the_parts if each.subject == FERMATA}
    # A score has dozens of places for a cautionary accidental, and `add` sees to those.
    found = check_music(Copy(score.full), [kind for kind in MUSIC_KINDS if kind != "cautionary"])
    # Where there are parts, a fermata that some lack is a question already.
    return [*(r for r in found if r.subject != FERMATA or r.measure not in asked), *of_the_parts]


def _added(score: Score) -> Iterator[tuple[int, str, str, bool]]:
    """Yield the measure of each mark that was asked for, what it is, whose, and if in a part."""
    music = music_of(score.full.document)
    for draft in score.drafts:
        for mark in (each for each in draft.additions if is_added(each.markup)):
            sign = sign_of(xml.parse(mark.markup.encode()), mark.staff, Position(mark.measure))
            said = sign.subtype if sign.tag == "Dynamic" else for_people(sign.text)
            what = repr(said) if said else "a fermata" if sign.tag == "Fermata" else _CAUTIONARY
            on_a_staff = sign.tag in ("Dynamic", "StaffText", "Accidental")
            owner = music.owner(mark.staff).name.plain if on_a_staff else "everyone"
            yield mark.measure, what, draft.part_name or owner, draft.document.is_part


def added_marks(score: Score) -> list[str]:
    """Describe the titles and marks that were added at somebody's request, each once."""
    music, added = music_of(score.full.document), list(_added(score))
    in_the_score = {(measure, what) for measure, what, _, in_a_part in added if not in_a_part}
    marks: dict[tuple[int, str], list[str]] = {}
    accidentals: dict[str, list[int]] = {}
    for measure, what, whose, in_a_part in added:
        if what == _CAUTIONARY:
            accidentals.setdefault(whose, []).append(measure)
        elif not (in_a_part and (measure, what) in in_the_score):
            marks.setdefault((measure, what), []).append(whose)
    titles = credits_in(score.full.edits.values())
    return [
        *(f"The {role}: {repr(text) if text else 'taken off'}" for role, text in titles.items()),
        *(
            f"In {bars(music, measure)}: {what}, for {', '.join(dict.fromkeys(whose))}"
            for (measure, what), whose in sorted(marks.items())
        ),
        *(
            f"Cautionary accidentals for {whose}, in bar "
            + ", ".join(str(music.number(measure)) for measure in sorted({*measures}))
            for whose, measures in accidentals.items()
        ),
    ]
