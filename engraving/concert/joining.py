"""Makes one score of a work's movements, and says what a person should know of that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from castoff.engraving import limits, words
from castoff.engraving.concert import opus
from castoff.engraving.concert.joined_players import Forces, forces_of
from castoff.engraving.concert.works import label_of, number_of_movement
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument, TooLarge
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.parts.titles import title_texts
from castoff.engraving.proof import joins
from castoff.engraving.proof.needs import Need, id_of
from castoff.engraving.proof.page.drawn_checks import import_losses
from castoff.engraving.rewriting.joined_staves import Movement
from castoff.engraving.rewriting.joining import Setting, joined
from castoff.engraving.rewriting.written_pitch import to_written_pitch
from castoff.engraving.score import archive, credits, outline, xml
from castoff.engraving.score.document import EXTRAS
from castoff.engraving.score.edits import SetCredit, SetLock
from castoff.engraving.score.outline import PLACEHOLDERS

# Keys and chord symbols are stored otherwise from each of these file versions on.
_NEW_FORMS = (410, 460)
_PAGE = ("pageWidth", "pageHeight", "spatium")
_ENTRY = "score.mscx"


def _title_block(draft: Draft) -> set[str]:
    return {xml.plain_text(text.find("text")) for text in title_texts(draft.document)}


@dataclass(frozen=True)
class Work:
    """Some scores that are to be one."""

    scores: Sequence[Score]
    # The names of their files.
    names: Sequence[str]
    title: str | None = None

    @cached_property
    def _drafts(self) -> list[Draft]:
        return [score.full for score in self.scores]

    @cached_property
    def _music(self) -> list[Music]:
        return [music_of(draft.document) for draft in self._drafts]

    @cached_property
    def _main(self) -> int:
        """The movement whose style the work has: the first of those with the most staves."""
        return max(range(len(self._music)), key=lambda at: len(self._music[at].shown))

    @cached_property
    def _blocks(self) -> list[set[str]]:
        return list(map(_title_block, self._drafts))

    @cached_property
    def _opus(self) -> str:
        return opus.shared_opus(self._blocks)

    @cached_property
    def _titles(self) -> tuple[str, list[str]]:
        """Give the work's title, and each movement's heading."""
        labels = [label_of(draft.document) for draft in self._drafts]
        one_title = len({label.work for label in labels}) == 1
        names = (
            (label.movement,) if one_title else (label.work, label.movement) for label in labels
        )
        named = [
            ": ".join(filter(None, (opus.without(self._opus, name) for name in own)))
            for own in names
        ]
        headings = [
            name if name and named.count(name) == 1 else f"Movement {number}"
            for number, name in enumerate(named, 1)
        ]
        tags = {draft.outline.meta.get("workTitle", "") for draft in self._drafts} - {*PLACEHOLDERS}
        shared = tags.pop() if len(tags) == 1 else ""
        title = labels[0].work if one_title else shared or labels[0].work
        return words.one_line(self.title or title), headings

    @property
    def name(self) -> str:
        """What its file is called."""
        return self._titles[0] or "Joined score"

    @cached_property
    def forces(self) -> Forces:
        return forces_of(self._music, self._titles[1], self._main)

    @property
    def obstacle(self) -> str | None:
        """Say why the files cannot be joined, if they cannot."""
        forms = {sum(d.outline.version >= first for first in _NEW_FORMS) for d in self._drafts}
        if len(forms) > 1:
            return (
                "They were saved by MuseScores whose files differ too much for the embedded "
                "engine to join. Save each in one MuseScore, or install MuseScore Studio."
            )
        return None

    def _settings(self) -> Iterator[Setting]:
        blocks, main = self._blocks, self._drafts[self._main]
        title, headings = self._titles
        for at, (draft, heading) in enumerate(zip(self._drafts, headings, strict=True)):
            rests = {text: opus.without(self._opus, text) for text in blocks[at] - {title}}
            # The number alone stays in the work's own block.
            own = {text for text, rest in rests.items() if rest in heading and (rest or at)}
            own |= {text for text, rest in rests.items() if at and rest == title}
            own |= {
                text for text in rests if text.startswith(title) and heading in text[len(title) :]
            }
            # What every file says is the work's, and stays on the first page.
            shared = set.intersection(*blocks)
            said = {*shared, title, *own} if at else own - shared
            fits = all(math.isclose(draft.number(k), main.number(k), rel_tol=0.01) for k in _PAGE)
            yield Setting(heading, frozenset(said), fits)

    def _movements(self, *, concert: bool) -> Iterator[Movement]:
        for draft, music in zip(self._drafts, self._music, strict=True):
            score = outline.score_of(draft.document.lean_tree())
            if music.concert_pitch and not concert:
                staves = score.findall("Staff")
                for each, part in zip(music.instruments, score.findall("Part"), strict=True):
                    own = [staves[staff.number - 1] for staff in each.staves]
                    to_written_pitch(each, part, own, draft.outline.version)
                music = Music(score)
            yield Movement(score, music)

    def zipped(self) -> bytes:
        """Write the work as an .mscz, or refuse."""
        if self.obstacle:
            raise InvalidArgument(f"{words.listing(self.names)} cannot be joined. {self.obstacle}")
        if sum(draft.measure_count for draft in self._drafts) > limits.MEASURES:
            raise TooLarge(f"The joined score would have over {limits.MEASURES:,} measures.")
        main, settings = self._drafts[self._main], list(self._settings())
        concert = all(music.concert_pitch for music in self._music)
        version = max(draft.outline.version for draft in self._drafts)
        head = xml.new("museScore", version=f"{version / 100:.2f}")
        movements = list(self._movements(concert=concert))
        root = joined(movements, self.forces.rows, settings, self._main, head, concert=concert)
        files: dict[str, bytes] = {}
        for draft in reversed(self._drafts):
            files |= archive.unzip(draft.document.zipped, lambda name: name.startswith(EXTRAS))
        files |= {_ENTRY: xml.serialise(root), archive.STYLE: main.engine_sheet()}
        files[archive.CONTAINER] = archive.container(list(files))
        whole = Score.of(archive.zipped(files))
        draft = whole.full.styled(concertPitch=concert).edited(self._locks(settings))
        if (title := self._titles[0]) and title not in _title_block(draft):
            draft = draft.edited([SetCredit("title", title)])
        texts = [title, *_title_block(draft)]
        if self._opus and all(opus.without(self._opus, text) == text for text in texts):
            lines = (credits.of(draft.document.tree(), "subtitle"), self._opus)
            draft = draft.edited([SetCredit("subtitle", ", ".join(filter(None, lines)))])
        return whole.with_draft(draft).pack()

    def _locks(self, settings: Sequence[Setting]) -> Iterator[SetLock]:
        before = 0
        for draft, setting in zip(self._drafts, settings, strict=True):
            if setting.keeps_its_breaks:
                yield from (SetLock(before + a, before + b) for a, b in draft.locks.items())
            before += draft.measure_count

    @property
    def warnings(self) -> list[str]:
        parted = [name for name, score in zip(self.names, self.scores, strict=True) if score.parts]
        own = (
            f"The parts that are saved in {words.listing(parted)} are no part of the joined "
            "score, which gets new ones."
        )
        return [*self.forces.drawbacks, *([own] if parted else ())]

    def _out_of_order(self) -> list[str]:
        labels = (label_of(draft.document) for draft in self._drafts)
        numbers = [number for label in labels if (number := number_of_movement(label))]
        asked = (
            f"The movements are in the order {words.listing(numbers)}, as their files were given. "
            "Is that meant? If not, name the files in their order."
        )
        return [asked] * (numbers != sorted(numbers))

    def needs(self, result: Score) -> list[Need]:
        """Read the joined score back, and list what is left for a person."""
        music, title, found = music_of(result.full.document), self._titles[0], list[Need]()
        for position, measure in joins.differences(music, self._music, self.forces.rows):
            name = music.instruments[position - 1].name.plain
            message = (
                f"From bar {music.number(measure)}, {name} is not in the joined score as it is in "
                "its file. Prepare the movements as separate pieces, with works = []."
            )
            found.append(
                Need(
                    id=id_of(title, "joined", name, measure),
                    kind="wrong_notes",
                    severity="error",
                    message=message,
                    instrument=position,
                    measure=measure,
                    no=music.number(measure),
                )
            )
        for name, draft in zip(self.names, self._drafts, strict=True):
            found += (
                Need(
                    id=id_of(name, text),
                    kind="not_drawn",
                    severity="error",
                    message=f"{name}: {text}",
                )
                for _, text in import_losses(draft)
            )
        return found + [
            Need(id=id_of(title, text), kind="seating", severity="question", message=text)
            for text in (*self._out_of_order(), *self.forces.questions)
        ]
