"""Asks about each guess that castoff made in writing the parts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import get_args

from castoff.engraving import words
from castoff.engraving.drafts.version import Score
from castoff.engraving.music import vocabulary
from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.instructions import Instruction, instructions_of
from castoff.engraving.music.markings import opening_texts, texts
from castoff.engraving.music.players import figures_of, shared_staves
from castoff.engraving.music.reading import Instrument, Music, music_of
from castoff.engraving.music.shared_signs import SharedSigns
from castoff.engraving.music.sharing import Doubt, sharing_of
from castoff.engraving.music.who_plays import BOTH, Why
from castoff.engraving.parts import lineup
from castoff.engraving.parts.running_heads import footer_lines
from castoff.engraving.parts.score_words import is_about_the_score, speaks_of_concert_pitch
from castoff.engraving.proof.findings import Fix
from castoff.engraving.proof.music.dragged import dragged_marks
from castoff.engraving.proof.music.leaders import leaders_parts
from castoff.engraving.proof.music.remarks import Remark, bars, names, place
from castoff.engraving.proof.music.versions import substitutes
from castoff.engraving.score.credits import lines_of
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.part_edits import MadeFrom

# Stray fermatas are one question, unless more measures than this lie between them.
_NEIGHBOURING = 4
_REASONS: dict[Why, str] = {
    "words": "castoff is not sure what {words} says of who plays, and gave the line to {who}",
    "wording": "castoff cannot follow {words}, and shared out the notes as if it were not there",
    "crossed": "the first player seems to have the second voice, so the voices were exchanged",
    "change": "{words} has no player's number, so both read it, though only one comes in next",
    "marked": "the line has {words} and no number, so it went to {who}",
    "phrase": "the line has no word on who plays. It goes on a phrase of {who}, who has it",
    "unsaid": "the line has no word on who plays, so it went to {who}",
    "crowded": "more than two notes sound at once, so one player has several",
    "order": "the players come here by a jump, so the line went to {who}, as before it",
    "long ago": "nothing says who comes in, so the line went to {who}, as before the rest",
    "told": "{words} stands where only the other player has notes. {who} is told it too",
    "mute": "at 'a 2', one player has been told {words} and the other has not. {who} plays open",
}


def _of_a_staff(music: Music, instrument: Instrument, doubt: Doubt) -> Remark:
    numbers, why = shared_staves(music)[instrument.position], doubt.guess.why
    called = [instrument.name.of_player(numbers[player]).plain for player in sorted(doubt.who)]
    who = "both" if doubt.who == BOTH else f"{called[0]} alone"
    if why == "mute":
        who = "Each" if doubt.who == BOTH else f"Only {called[0]}"
    elif why == "told":
        who = called[0]
    reason = _REASONS[why].format(words=repr(doubt.guess.words[:MAX_TEXT]), who=who)
    figures = figures_of(music, instrument.position)
    arguments = {"instrument": instrument.position, "from": doubt.first, "to": doubt.last}
    playing = BOTH if why == "mute" else doubt.who
    fix = Fix("parts_assign", {**arguments, "players": [figures[p] for p in sorted(playing)]})
    ask = "Is that right? The fix confirms it; change its players to say otherwise."
    if why == "crowded":
        ask = "Is there a third player, or a wrong note? The fix leaves it as it is."
    elif why == "change":
        ask = "Do both change? If so, accept this. If not, add the number in MuseScore."
    elif why == "crossed":
        ask = "Is that right? The fix confirms it; otherwise exchange the voices in MuseScore."
    elif why == "mute":
        ask = "Is that right? The fix confirms it; otherwise add the word with marks_add."
    elif why == "told":
        off = any(each.muted is False for each in directions_in(doubt.guess.words))
        how = "muted" if off else "open"
        ask = f"Is that right? If so, accept this. The fix lets that player come in {how}."
        mark = {"kind": "text", "measure": doubt.first, "text": how}
        fix = Fix("marks_add", {"part": called[0], "marks": [mark]})
    message = f"{place(music, instrument, doubt.first, doubt.last)}: {reason}. {ask}"
    cure = None if why == "change" else fix
    return Remark(
        "who_plays", "question", message, doubt.first, None, instrument, cure, why, doubt.last
    )


def _of_splits(score: Score) -> Iterator[Remark]:
    """Yield the guesses of the staves that were split, the most doubtful first."""
    music = music_of(score.full.document)
    recipes = [lineup.recipe_of(part) for part in score.parts]
    split: dict[int, MadeFrom] = {r.instruments[0]: r for r in recipes if r.player is not None}
    found = []
    for position, recipe in split.items():
        instrument, shared = (
            music.instruments[position - 1],
            sharing_of(music, position, recipe.who_plays),
        )
        mutes = SharedSigns(instrument.staves[0], shared).doubts
        doubts = [*shared.doubts, *(d for d in mutes if d.first not in recipe.who_plays)]
        found += [(instrument, doubt) for doubt in doubts]
    found.sort(key=lambda each: get_args(Why).index(each[1].guess.why))
    return (_of_a_staff(music, *each) for each in found)


def _of_whole_sections(music: Music) -> Iterator[Remark]:
    """Ask about an "a 4" that calls on more players than its staff has, while the others rest."""
    for position, numbers in shared_staves(music).items():
        own = music.instruments[position - 1]
        fellows = [e for e in music.instruments if e is not own and e.type and e.type is own.type]
        for sign, said in own.staves[0].directions():
            resting = [each for each in fellows if not each.sounds(sign.measure)]
            if said.together > len(numbers) and resting:
                message = (
                    f"{place(music, own, sign.measure)}: {sign.text[:MAX_TEXT]!r} is for more "
                    f"players than this staff has, but {names(resting)} got rests there, as in the "
                    "score. Do they play too? If so, copy the line to them in MuseScore."
                )
                yield Remark("who_plays", "question", message, *sign.position, own, None, "more")


def _of_a_text(music: Music, doubt: Instruction) -> Remark:
    sign, instrument = doubt.sign, music.owner(doubt.sign.staff)
    said = vocabulary.for_people(sign.text)
    mark: dict[str, object] = {
        "kind": "tempo" if doubt.kind == "tempo" else "text",
        "measure": sign.measure,
    }
    mark |= {"beat": music.beat(sign.position), "text": said}
    alike = (s for s in music.signs if (s.measure, s.tokens) == (sign.measure, sign.tokens))
    others = [music.owner(s.staff) for s in alike if s.visible]
    others = [each for each in others if each is not instrument]
    where = f"that part and {names(others)}" if others else "that part"
    message = (
        f"{place(music, instrument, sign.measure)}: {said[:MAX_TEXT]!r} is only in {where}. Is it "
        "meant for everyone? The fix gives it to all."
    )
    fix = Fix("marks_add", {"marks": [mark]})
    return Remark("for_everyone", "question", message, sign.measure, sign.at, instrument, fix, said)


def _of_fermatas(music: Music, run: Sequence[Instruction]) -> Remark:
    first, last = run[0].sign, run[-1].sign
    marks = [
        {"kind": "fermata", "measure": each.sign.measure, "beat": music.beat(each.sign.position)}
        for each in run
    ]
    what = "A fermata in {} is" if len(run) == 1 else "Fermatas in {} are"
    message = (
        f"{what.format(bars(music, first.measure, last.measure))} on some staves only, such as "
        f"{music.owner(first.staff).name.plain[:MAX_TEXT]}'s, and went only into the parts that "
        "have one. Does everyone pause? The fix gives it to all."
    )
    at, fix = first.at, Fix("marks_add", {"marks": marks})
    instrument = music.owner(first.staff)
    return Remark(
        "for_everyone",
        "question",
        message,
        first.measure,
        at,
        instrument,
        fix,
        "fermata",
        last.measure,
    )


def _of_instructions(music: Music) -> Iterator[Remark]:
    runs: list[list[Instruction]] = []
    for doubt in instructions_of(music).doubtful:
        if doubt.kind != "fermata":
            yield _of_a_text(music, doubt)
        elif runs and doubt.sign.measure - runs[-1][-1].sign.measure <= _NEIGHBOURING:
            runs[-1].append(doubt)
        else:
            runs.append([doubt])
    yield from (_of_fermatas(music, run) for run in runs)


def _of_namesakes(score: Score) -> Iterator[Remark]:
    """Ask about each part that has an earlier one's name, so that no player can tell theirs."""
    seen = Counter[str]()
    for at, part in enumerate(score.parts, 1):
        seen[part.name] += 1
        if (nth := seen[part.name]) > 1 and part.is_made:
            name = f"{part.name} {nth}"
            message = (
                f"Two parts are called {part.name[:MAX_TEXT]!r}, as their staves are. Is the later "
                f"one {name[:MAX_TEXT]!r}? The fix calls it so."
            )
            fix = Fix("parts_edit", {"part": at, "name": name})
            yield Remark("who_plays", "question", message, fix=fix, subject=name)


def _of_hidden_staves(score: Score) -> Iterator[Remark]:
    """Ask about the parts of instruments that the score hides, which may be old drafts."""
    hidden = {
        e.position for e in score.full.music.instruments if not any(s.shown for s in e.staves)
    }
    made = (part for part in score.parts if part.is_made and not part.is_a_version)
    if own := [part.name for part in made if hidden.issuperset(lineup.recipe_of(part).instruments)]:
        message = (
            f"{words.listing(own)}: the score hides this music, and it got a part all the same. "
            "Is it to be played? If so, accept this. If not, remove the part with parts_edit."
        )
        yield Remark("who_plays", "question", message, subject="hidden")


def _of_concert_pitch(score: Score) -> Iterator[Remark]:
    """Ask about each opening text on the score, or on concert pitch if the part transposes."""
    readers: dict[str, list[str]] = defaultdict(list)
    for part in (each for each in score.parts if each.is_made):
        held = (each for own in part.music.instruments for each in own.held.values)
        transposes = any(each.transposition.fifths for each in held)
        first = (s for staff in part.music.staves for s in texts(staff) if s.measure == 1)
        framed = (line for sign in opening_texts(part.music) for line in lines_of(sign.parsed()))
        for line in dict.fromkeys((*framed, *(s.text for s in first), *footer_lines(part))):
            if is_about_the_score(line) or (transposes and speaks_of_concert_pitch(line)):
                readers[line].append(part.name)
    for text, parts in readers.items():
        message = (
            f"{words.listing(parts)}: the first page says {text[:MAX_TEXT]!r}, which may be meant "
            "for the score alone. Is it true of the part? If so, accept this. If not, hide it "
            "there with element_set, or change the footer with style_set."
        )
        yield Remark("stray_mark", "question", message, subject=text[:MAX_TEXT])


def questions(score: Score) -> list[Remark]:
    """List the guesses that a score's parts rest on, the most doubtful first."""
    if not score.parts:
        return []
    recipes = (lineup.recipe_of(part).version for part in score.parts)
    parted = not all(version and version.whole for version in recipes)
    splits = list(_of_splits(score))
    plain = [each for each in splits if each.subject == "unsaid"]
    doubtful = [each for each in splits if each.subject != "unsaid"]
    return [
        *substitutes(score),
        *(_of_whole_sections(score.full.music) if parted else ()),
        *_of_namesakes(score),
        *_of_hidden_staves(score),
        *leaders_parts(score),
        *doubtful,
        *(_of_instructions(score.full.music) if parted else ()),
        *_of_concert_pitch(score),
        *dragged_marks(score),
        *plain,
    ]
