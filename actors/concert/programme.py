"""Takes a directory from what it holds to what its sources, its request and people's mends make."""

import os
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import msgspec

import castoff
from castoff.actors.concert import directories, editions, folders, renumbering, sources
from castoff.actors.concert.binding import Binder
from castoff.actors.concert.folders import REPORT, Contents, pdf_identity
from castoff.actors.concert.holdings import Holdings, Output
from castoff.actors.concert.opening import Entry, Opener
from castoff.actors.concert.options import Choices, Options
from castoff.actors.concert.programme_file import read_programme
from castoff.actors.concert.publishing import Published, Publisher
from castoff.actors.concert.record import Kept, Record, Stored
from castoff.actors.concert.request import Request, Scores, request_of
from castoff.actors.concert.result import Finished, Result, gathered_needs, without_paths
from castoff.actors.concert.run import Run, attempt
from castoff.actors.concert.run_warnings import warnings_of
from castoff.actors.engraver.actor import GetInfo
from castoff.actors.engraver.discovery import stamp_of
from castoff.actors.score.actor import Look
from castoff.actors.score.store import new_id
from castoff.actors.support import paths
from castoff.actors.support.progress import Step
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.concert.copies import check_copies
from castoff.engraving.concert.describing import Listed
from castoff.engraving.concert.dossier import FULL_SCORE, Dossier, Item
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.part_files import within
from castoff.engraving.concert.report import Report, write_report
from castoff.engraving.concert.seating import Seating
from castoff.engraving.concert.version_folders import check_also, seat_with_versions
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.layout import EngineInfo
from castoff.engraving.revising.aligning import paired
from castoff.engraving.score.roster import file_stem


class _Preparation:
    """One run, with the directory's lock held."""

    def __init__(
        self, run: Run, directory: Path, request: Request, own: Stored | None, like: Stored | None
    ) -> None:
        self._run, self._directory, self._request = run, directory, request
        self._options, self._scores = request.options, request.scores
        self._own, self._like, self._alone = own, like, request.scores.alone
        self._old = own.record if own else None
        self._files = [sources.found_again(origin, directory) for origin in request.again]
        self._files = self._files or [paths.user_path(each) for each in request.scores.files]
        self._choices = Choices.of(request.options.choices, like and self._choices_of(like.record))
        self._publisher = Publisher(run.shop.guard, directory)
        self._opener = Opener(run, directory, self._own, self._like)
        self._spare = self._own.spare if self._own else directories.spare_pieces(directory, set())

    def _choices_of(self, model: Record) -> Choices:
        """Give the options that `like` brings. Its `works` go by the places of its own files."""
        same = [sources.name_of(each) for each in model.sources] == [f.name for f in self._files]
        return model.choices if same else msgspec.structs.replace(model.choices, works=None)

    async def _engine(self) -> tuple[EngineInfo, str]:
        """Name the engine, without starting it if it must be the last run's."""
        stamp, old = await compute(stamp_of, self._run.shop.settings), self._old
        if old and old.engine and old.engine_stamp == stamp:
            return old.engine, stamp
        return await self._run.shop.engraver.ask(GetInfo()), stamp

    async def _open(self) -> list[Entry]:
        if self._scores.opened:
            return [await self._opener.opened(self._scores.opened)]
        again, works = self._request.again, self._choices.works
        return await self._opener.files(self._files, again, works, alone=self._alone)

    def _recipe(self, entries: Sequence[Entry], engine: EngineInfo) -> Recipe:
        """Complete the recipe with the one paper and look that the concert's parts share."""
        recipe = replace(self._choices.recipe, salt=f"{castoff.__version__} {engine}")
        headings = [entry.piece.heading for entry in entries if entry.piece]
        parted = [each for each in headings if each.is_ensemble or recipe.parts]
        papers, house = Counter(each.paper for each in parted), recipe.house
        if len(papers) > 1 and not house.styles_parts:
            named = next((paper for paper, _ in papers.most_common() if paper), None)
            house = replace(house, shared_paper=named)
        one_look = len({each.look for each in parted if each.look}) > 1
        return replace(recipe, house=replace(house, one_look=one_look))

    def _folder(self, number: int, count: int, title: str) -> str:
        return "" if self._alone else f"{number:0{max(len(str(count)), 2)}} {file_stem(title)}"

    async def _each(
        self, entries: Sequence[Entry], work: Callable[[Run, Entry], Awaitable[None]]
    ) -> None:
        """Do something to each piece. In a concert, one that fails spoils no other."""
        for number, entry in enumerate(entries):
            if entry.piece and not entry.failure:
                run = _counting(self._run, number, len(entries), entry.title)
                if self._alone:
                    await work(self._run, entry)
                else:
                    entry.failure = (await attempt(partial(work, run, entry)))[1]

    def _seating(self, roles: Sequence[Sequence[Listed | Item]]) -> Seating | None:
        if self._alone:
            return None
        each = [[role for document in piece for role in document.roles] for piece in roles]
        parted = any(not role.version for piece in roles for d in piece[1:] for role in d.roles)
        given, also = self._choices.players or {}, self._choices.also or {}
        return seat_with_versions(each, given, also, in_one_book=not parted)

    async def _vet(self, entries: Sequence[Entry], holdings: Holdings) -> None:
        choices, names = self._choices, list[str]()
        listed = [entry.piece.listed if entry.piece else () for entry in entries]
        seating = self._seating(listed)
        if not any(entry.failure for entry in entries):
            roles = [[role for document in piece for role in document.roles] for piece in listed]
            check_also(roles, choices.players or {}, choices.also or {})
            readers = seating.players if seating else [d.name or FULL_SCORE for d in listed[0]]
            check_copies(choices.copies or {}, readers)
        for number, entry in enumerate(entries, 1):
            if entry.piece:
                folder = self._folder(number, len(entries), entry.title)
                names += folders.names_of_a_piece(folder, entry.piece.listed, choices)
        names += folders.names_of_folders(seating, choices) if seating else ()
        inputs = [Path(origin.path) for entry in entries for origin in entry.origins]
        await self._publisher.vet(names, holdings, inputs, overwrite=self._options.overwrite)

    def _dossier(self, number: int, entries: Sequence[Entry]) -> Dossier:
        entry = entries[number - 1]
        name, title = entry.source, entry.title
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
        contents = Contents(holdings, Binder(self._run.shop, holdings), self._choices)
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
        private = [Path(origin.path).parent for entry in entries for origin in entry.origins]
        report = without_paths(report, [*private, self._directory.parent])
        for number, entry in enumerate(entries, 1):
            if entry.kept and not self._alone:
                page = await compute(write_report, report.of_piece(number))
                name = within(report.pieces[number - 1].folder, REPORT)
                contents.put(name, Output.of(f"{entry.kept.cover.identity}/{REPORT}", page))
        contents.put(REPORT, Output.of(REPORT, await compute(write_report, report)))

    def _holdings(self) -> Holdings:
        hashes = {*map(paths.fingerprint_of, self._files)}
        return Holdings(self._directory, self._old, hashes, overwrite=self._options.overwrite)

    def _take_over(self, holdings: Holdings, entries: Sequence[Entry]) -> None:
        """Take in the PDFs that people have marked in the directory that `like` names."""
        if not (like := self._like) or not like.directory or like is self._own:
            return
        identities: dict[str, str] = {}
        for entry in entries:
            if entry.kept and entry.piece and entry.piece.like:
                identities |= _same_files(entry.piece.like.kept, entry.kept)
        holdings.take_over(Holdings(like.directory, like.record, (), overwrite=False), identities)

    async def prepare(self) -> Result:
        """Do what has changed, and publish it."""
        self._choices.recipe.house.check()
        old, overwrite = self._old, self._options.overwrite
        holdings = await compute(self._holdings)
        await self._publisher.vet((), holdings, self._files, overwrite=overwrite)
        engine, stamp = await self._engine()
        entries = await self._open()
        if self._like and self._choices.players and self._options.choices.players is None:
            players = renumbering.inherited(entries, self._like)
            self._choices = msgspec.structs.replace(self._choices, players=players)
        elif self._own:
            holdings.warnings += renumbering.left_behind(
                entries, self._own, self._choices.players or {}
            )
        for piece in (e.piece for e in entries if e.piece and self._request.like_is_old):
            piece.like = None if piece.own else piece.like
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
        await compute(self._take_over, holdings, entries)
        pieces = [self._dossier(number, entries) for number in range(1, len(entries) + 1)]
        contents, seating = await self._contents(entries, pieces, holdings)
        model = old if (old and old.printed) or not self._like else self._like.record
        reprint = list(contents.reprints(model.printed)) if model and model.printed else None
        earlier = editions.editions_after(model, contents) if model and model.printed else []
        left, quieted = gathered_needs(pieces, entries, seating, holdings, self._accepted())
        report = Report(
            pieces,
            left,
            quieted,
            None if self._alone else contents.folders,
            contents.order,
            editions.since_each(earlier, contents),
            self._choices.title or "",
        )
        await self._add_reports(contents, report, entries)
        whole = Record(
            identity=old.identity if old else new_id(),
            place=words.printable(os.path.realpath(self._directory)),
            concert_file=self._request.programme,
            sources=[origin for entry in entries for origin in entry.origins],
            alone=self._alone,
            choices=self._choices,
            accepted=self._accepted(),
            engine=engine,
            engine_stamp=stamp,
            pieces=[entry.kept.name for entry in entries if entry.kept],
            shelved=[kept.name for kept in await self._shelved(entries)],
            files={name: output.file for name, output in contents.outputs.items()},
            printed=contents.printed,
            when=model.when if model and reprint == [] else editions.now(),
            editions=earlier,
        )
        published, whole = await self._publisher.publish(
            whole, contents.outputs, holdings, old, overwrite=overwrite
        )
        finished = [
            await self._finished(e, piece, whole, engine)
            for e, piece in zip(entries, pieces, strict=True)
        ]
        await self._publisher.conclude(whole)
        warnings = [
            *holdings.warnings,
            *await compute(holdings.strays, contents.outputs),
            *warnings_of(entries, self._own, self._opener.unclaimed),
            *self._opener.warnings,
            *map(str, self._scores.opened.original_warnings() if self._scores.opened else ()),
        ]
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


def _same_files(theirs: Kept, ours: Kept) -> dict[str, str]:
    """Map the identities of a piece's PDFs in another directory to those that they have here."""
    old, new = (kept.cover.dossier.items for kept in (theirs, ours))
    keys = (
        ([getattr(i, k) for i in old], [getattr(i, k) for i in new]) for k in ("identity", "title")
    )
    pairs = paired(*keys).items()
    return {pdf_identity(theirs, old[a]): pdf_identity(ours, new[b]) for a, b in pairs}


def _counting(run: Run, number: int, count: int, title: str) -> Run:
    """Make a piece's run, whose progress counts the pieces."""

    async def progress(text: str) -> None:
        await run.progress(Step(f"{title}: {text}", number, count + 1))

    return replace(run, progress=progress)


async def prepare(run: Run, scores: Scores, asked: Options) -> Result:
    """Prepare a directory."""
    directory = paths.user_path(asked.directory)
    asked.choices.recipe.house.check()
    last = await compute(directories.record_in, directory)
    # Once, so that `like` and the rest are of one file even if it is being edited.
    read = cache(read_programme)
    options = (await compute(request_of, scores, asked, last, read)).options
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
        # Another run may have ended since the record was read.
        request = await compute(request_of, scores, asked, own.record if own else None, read)
        result = await _Preparation(
            run, directory, request, own, own if in_place else like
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
