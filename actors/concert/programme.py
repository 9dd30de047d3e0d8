"""Takes a directory from what it holds to what its sources, its request and people's mends make."""

import os
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

import castoff
from castoff.actors.concert import directories, folders, sources
from castoff.actors.concert.binding import Binder
from castoff.actors.concert.folders import REPORT, Contents
from castoff.actors.concert.holdings import Holdings, Output
from castoff.actors.concert.opening import Entry, Opener
from castoff.actors.concert.options import Choices, Options
from castoff.actors.concert.publishing import Published, Publisher
from castoff.actors.concert.record import Kept, Record, Stored
from castoff.actors.concert.result import Finished, Result, gathered_needs, without_paths
from castoff.actors.concert.run import Run, attempt
from castoff.actors.engraver.actor import GetInfo
from castoff.actors.engraver.discovery import stamp_of
from castoff.actors.score.actor import Look, Snapshot
from castoff.actors.score.store import new_id
from castoff.actors.support import paths
from castoff.actors.support.progress import Step
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.concert.describing import Listed
from castoff.engraving.concert.dossier import Dossier, Item
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.part_files import within
from castoff.engraving.concert.report import Report, write_report
from castoff.engraving.concert.seating import Seating
from castoff.engraving.concert.version_folders import check_also, seat_with_versions
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.layout import EngineInfo
from castoff.engraving.score.roster import file_stem


@dataclass(frozen=True)
class Scores:
    """What is to be prepared. With no files and no open score, the last request is repeated."""

    files: Sequence[str] = ()
    opened: Snapshot | None = None
    alone: bool = False


class _Preparation:
    """One run, with the directory's lock held."""

    def __init__(
        self,
        run: Run,
        directory: Path,
        options: Options,
        scores: Scores,
        stored: tuple[Stored | None, Stored | None],
    ) -> None:
        self._run, self._directory, self._options, self._scores = run, directory, options, scores
        self._own, self._like = stored
        self._old = self._own.record if self._own else None
        self._again = self._old.sources if self._old and not (scores.files or scores.opened) else []
        self._alone = self._old.alone if self._old and self._again else scores.alone
        earlier = (
            self._old.choices if self._old and self._again else None,
            self._like and self._like.record.choices,
        )
        self._choices = Choices.of(options.choices, *earlier)
        self._edited = directories.changed_programme(directory) if self._again else None
        self._publisher = Publisher(run.shop.guard, directory)
        self._opener = Opener(run, directory, self._own, self._like)
        self._spare = self._own.spare if self._own else directories.spare_pieces(directory, set())

    async def _engine(self) -> tuple[EngineInfo, str]:
        """Name the engine, without starting it if it must be the last run's."""
        stamp, old = await compute(stamp_of, self._run.shop.settings), self._old
        if old and old.engine and old.engine_stamp == stamp:
            return old.engine, stamp
        return await self._run.shop.engraver.ask(GetInfo()), stamp

    async def _open(self) -> list[Entry]:
        if self._scores.opened:
            return [await self._opener.opened(self._scores.opened)]
        files = [sources.found_again(origin, self._directory) for origin in self._again]
        files = files or [paths.user_path(each) for each in self._scores.files]
        return await self._opener.files(files, self._again, alone=self._alone)

    def _recipe(self, entries: Sequence[Entry], engine: EngineInfo) -> Recipe:
        """Complete the recipe with the one paper that the concert's parts share."""
        recipe = replace(self._choices.recipe, salt=f"{castoff.__version__} {engine}")
        headings = [entry.piece.heading for entry in entries if entry.piece]
        papers = Counter(each.paper for each in headings if each.is_ensemble or recipe.parts)
        named = next((paper for paper, _ in papers.most_common() if paper), None)
        if len(papers) > 1 and not recipe.house.styles_parts:
            return replace(recipe, house=replace(recipe.house, shared_paper=named))
        return recipe

    def _folder(self, number: int, count: int, title: str) -> str:
        return "" if self._alone else f"{number:0{max(len(str(count)), 2)}} {file_stem(title)}"

    async def _each(
        self, entries: Sequence[Entry], work: Callable[[Run, Entry], Awaitable[None]]
    ) -> None:
        """Do something to each piece. In a concert, one that fails spoils no other."""
        for number, entry in enumerate(entries):
            if entry.piece and not entry.failure:
                run = _counting(self._run, number, len(entries), entry.piece.heading.title)
                if self._alone:
                    await work(self._run, entry)
                else:
                    entry.failure = (await attempt(partial(work, run, entry)))[1]

    def _seating(self, roles: Sequence[Sequence[Listed | Item]]) -> Seating | None:
        if self._alone:
            return None
        each = [[role for document in piece for role in document.roles] for piece in roles]
        return seat_with_versions(each, self._choices.players or {}, self._choices.also or {})

    async def _vet(self, entries: Sequence[Entry], holdings: Holdings) -> None:
        if not any(entry.failure for entry in entries):
            listed = [entry.piece.listed if entry.piece else () for entry in entries]
            roles = [[role for document in piece for role in document.roles] for piece in listed]
            check_also(roles, self._choices.players or {}, self._choices.also or {})
        impose, names = bool(self._choices.impose), list[str]()
        for number, entry in enumerate(entries, 1):
            if entry.piece:
                folder = self._folder(number, len(entries), entry.piece.heading.title)
                names += folders.names_of_a_piece(folder, entry.piece.listed, impose=impose)
        if seating := self._seating(
            [entry.piece.listed if entry.piece else () for entry in entries]
        ):
            names += folders.names_of_folders(seating, impose=impose)
        inputs = [Path(entry.origin.path) for entry in entries]
        await self._publisher.vet(names, holdings, inputs, overwrite=self._options.overwrite)

    def _dossier(self, number: int, entries: Sequence[Entry]) -> Dossier:
        entry = entries[number - 1]
        name = sources.name_of(entry.origin)
        title = entry.piece.heading.title if entry.piece else os.path.splitext(name)[0]
        if entry.kept is None:
            return Dossier(title=title, source=name, folder="", failure=entry.failure)
        cover = entry.kept.cover
        folder, needs = self._folder(number, len(entries), title), cover.dossier.needs + cover.lost
        return msgspec.structs.replace(cover.dossier, folder=folder, needs=needs)

    def _accepted(self) -> list[str]:
        asked = self._options.accept
        earlier = [each.record.accepted for each in (self._own, self._like) if each]
        return [] if asked == [] else sorted({*(asked or ())}.union(*earlier))

    async def _contents(
        self, entries: Sequence[Entry], pieces: Sequence[Dossier], holdings: Holdings
    ) -> tuple[Contents, Seating | None]:
        contents = Contents(holdings, Binder(self._run.shop, holdings), bool(self._choices.impose))
        for number, (entry, dossier) in enumerate(zip(entries, pieces, strict=True), 1):
            if entry.kept:
                await contents.add_piece(number, dossier, entry.kept)
        if seating := self._seating([piece.items for piece in pieces]):
            await self._run.progress(
                Step("Making the players' folders", len(entries), len(entries) + 1)
            )
            await contents.add_folders(pieces, seating)
        return contents, seating

    async def _add_reports(
        self, contents: Contents, report: Report, entries: Sequence[Entry]
    ) -> None:
        private = [Path(entry.origin.path).parent for entry in entries]
        report = without_paths(report, [*private, self._directory.parent])
        for number, entry in enumerate(entries, 1):
            if entry.kept and not self._alone:
                page = await compute(write_report, report.of_piece(number))
                name = within(report.pieces[number - 1].folder, REPORT)
                contents.put(name, Output.of(f"{entry.kept.cover.identity}/{REPORT}", page))
        contents.put(REPORT, Output.of(REPORT, await compute(write_report, report)))

    def _holdings(self) -> Holdings:
        files = (paths.user_path(each) for each in self._scores.files)
        hashes, like = {*map(paths.fingerprint_of, files)}, self._like
        holdings = Holdings(self._directory, self._old, hashes, overwrite=self._options.overwrite)
        if like and like.directory and like is not self._own:
            holdings.take_over(Holdings(like.directory, like.record, (), overwrite=False))
        return holdings

    def _programme(self) -> tuple[str, str] | None:
        if path := self._options.programme:
            return path, paths.fingerprint_of(Path(path)) or ""
        return self._old.programme if self._old and self._again else None

    async def prepare(self) -> Result:
        """Do what has changed, and publish it."""
        self._choices.recipe.house.check()
        old, overwrite = self._old, self._options.overwrite
        holdings = await compute(self._holdings)
        await self._publisher.vet(
            (), holdings, [paths.user_path(f) for f in self._scores.files], overwrite=overwrite
        )
        engine, stamp = await self._engine()
        entries = await self._open()
        recipe = self._recipe(entries, engine)

        async def plan(run: Run, entry: Entry) -> None:
            assert entry.piece
            await entry.piece.plan(run, recipe.at(entries.index(entry) + 1), self._spare)

        async def finish(run: Run, entry: Entry) -> None:
            assert entry.piece
            kept = await entry.piece.finish(run, engine, self._spare)
            await self._publisher.store(kept)
            entry.kept = kept

        await self._each(entries, plan)
        await self._vet(entries, holdings)
        await self._each(entries, finish)
        pieces = [self._dossier(number, entries) for number in range(1, len(entries) + 1)]
        contents, seating = await self._contents(entries, pieces, holdings)
        model = self._like.record if self._like else old
        reprint = list(contents.reprints(model.printed)) if model and model.printed else None
        told = reprint or (old.reprint if old else [])
        left, quieted = gathered_needs(pieces, entries, seating, holdings, self._accepted())
        report = Report(
            pieces,
            left,
            quieted,
            None if self._alone else contents.folders,
            contents.size,
            told,
            bool(self._choices.impose),
        )
        await self._add_reports(contents, report, entries)
        whole = Record(
            identity=old.identity if old else new_id(),
            place=words.printable(os.path.realpath(self._directory)),
            programme=await compute(self._programme),
            sources=[entry.origin for entry in entries],
            alone=self._alone,
            choices=self._choices,
            accepted=self._accepted(),
            engine=engine,
            engine_stamp=stamp,
            pieces=[entry.kept.name for entry in entries if entry.kept],
            shelved=[kept.name for kept in await self._shelved(entries)],
            files={name: output.file for name, output in contents.outputs.items()},
            printed=contents.printed,
            reprint=told,
        )
        published, whole = await self._publisher.publish(
            whole, contents.outputs, holdings, old, overwrite=overwrite
        )
        finished = [
            await self._finished(e, piece, whole, engine)
            for e, piece in zip(entries, pieces, strict=True)
        ]
        await self._publisher.conclude(whole)
        warnings = [*holdings.warnings, *self._warnings(entries)]
        return Result(
            self._directory, engine, finished, report, seating, reprint, published, warnings
        )

    async def _shelved(self, entries: Sequence[Entry]) -> list[Kept]:
        """Keep the pieces that have left the programme or failed, in case they come back."""
        failed = (e.piece.own.kept for e in entries if e.piece and e.piece.own and not e.kept)
        for kept in (shelved := [*self._opener.unclaimed, *failed]):
            await self._publisher.store(kept)
        return shelved

    async def _finished(
        self, entry: Entry, dossier: Dossier, whole: Record, engine: EngineInfo
    ) -> Finished:
        if not (entry.piece and entry.kept):
            return Finished(dossier)
        version = await entry.piece.bring_in_step(self._run, whole.identity, entry.kept, engine)
        return Finished(dossier, entry.kept.cover.score_id, version, entry.piece.reused)

    def _warnings(self, entries: Sequence[Entry]) -> list[str]:
        gone = [sources.name_of(entry.origin) for entry in entries if entry.from_the_copy]
        damaged = self._own.damaged if self._own else []
        new = (entry.piece.heading for entry in entries if entry.piece and not entry.piece.own)
        counts = Counter(entry.origin.path for entry in entries)
        twice = (sources.name_of(e.origin) for e in entries if counts[e.origin.path] > 1)
        old = [(e.piece, e.piece.own.kept) for e in entries if e.piece and e.piece.own]
        return [
            *(
                f"{piece.heading.title} has few of the notes of the earlier piece that it was "
                "taken to revise, and has that one's mends. If it is another work, retitle it."
                for piece, kept in old
                if sources.is_other_music(piece.heading, kept)
            ),
            *(
                f"{piece.heading.title} was prepared here before, so it has no mends or marked "
                "parts from like. To have those, prepare into a new directory."
                for piece, _ in old
                if piece.like and self._like is not self._own
            ),
            *(
                [f"{self._edited.name} has changed, and was not read. Run castoff prepare with it."]
                if self._edited
                else []
            ),
            *(
                f"{name} is in the programme more than once. Each time has its own score_id, mends "
                "and marked parts, so mend each."
                for name in dict.fromkeys(twice)
            ),
            *(
                f"{heading.title} has the notes of {kept.cover.dossier.title}, but another title "
                "and file name, so it has none of that piece's mends or marked parts. If it "
                "should, change only one of the two at a time."
                for heading in new
                for kept in self._opener.unclaimed
                if sources.has_the_notes_of(heading, kept)
            ),
            *(
                f"{name} is no longer where it was, so the directory's own copy was used."
                for name in gone
            ),
            *(
                f".castoff/{name} was damaged, so its piece was prepared afresh, without its mends."
                for name in damaged
            ),
            *map(str, self._scores.opened.original_warnings() if self._scores.opened else ()),
        ]


def _counting(run: Run, number: int, count: int, title: str) -> Run:
    """Make a piece's run, whose progress counts the pieces."""

    async def progress(text: str) -> None:
        await run.progress(Step(f"{title}: {text}", number, count + 1))

    return replace(run, progress=progress)


async def prepare(run: Run, scores: Scores, options: Options) -> Result:
    """Prepare a directory."""
    directory = paths.user_path(options.directory)
    options.choices.recipe.house.check()
    in_place = options.like is not None and os.path.realpath(
        paths.user_path(options.like)
    ) == os.path.realpath(directory)
    like = (
        await compute(directories.earlier_in, options.like)
        if options.like and not in_place
        else None
    )
    publisher = Publisher(run.shop.guard, directory)
    async with publisher.locked():
        recovered = await publisher.finish_pending()
        own = await compute(directories.read_own, directory)
        if own is None and not (scores.files or scores.opened):
            raise NotFound(
                f"{directory} has not been prepared yet, so there is nothing to repeat. Name the "
                "scores."
            )
        if in_place and options.like:
            await compute(directories.earlier_in, options.like)
        result = await _Preparation(
            run, directory, options, scores, (own, own if in_place else like)
        ).prepare()
    both = zip(recovered, result.published, strict=True)
    return replace(result, published=Published(*(a + b for a, b in both)))


async def prepare_open_score(run: Run, score_id: str, options: Options) -> Result:
    """Prepare an open score. A concert's piece is prepared with its concert."""
    snapshot, directory = (
        await run.shop.ask_score(score_id, Look()),
        paths.user_path(options.directory),
    )
    around = await compute(directories.concert_around, directory)
    stored = around or await compute(directories.read, directory)
    if (
        stored
        and not stored.record.alone
        and any(k.cover.score_id == score_id for k in stored.pieces)
    ):
        whole = str(directory.parent if around else directory)
        return await prepare(run, Scores(), msgspec.structs.replace(options, directory=whole))
    if around:
        raise InvalidArgument(
            f"{directory} is a piece of the concert in {directory.parent}, and this score is not "
            "that piece's. Call concert_prepare with that directory: its reply has each piece's "
            "score_id."
        )
    return await prepare(run, Scores(opened=snapshot, alone=True), options)
