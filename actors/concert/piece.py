"""One piece, from an open score to its files. One that was finished before is not made again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

import msgspec

import castoff
from castoff.actors.concert import outputs, record
from castoff.actors.concert.options import Options
from castoff.actors.concert.record import Cover, Kept
from castoff.actors.concert.steps import Run, Steps
from castoff.actors.engraver.actor import GetInfo
from castoff.actors.library import Add
from castoff.actors.saveguard import Rules, Vet, Write
from castoff.actors.score import portable
from castoff.actors.score.actor import Export, Look, Snapshot
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.concert.dossier import Dossier, said_once
from castoff.engraving.concert.forces import is_ensemble, roles_in
from castoff.engraving.concert.report import write_report
from castoff.engraving.concert.seating import Role
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import EngineInfo
from castoff.engraving.parts import derive
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.revising.revision import with_parts_like

_NOT_OF_THE_RESULT = ("directory", "like", "overwrite")


def title_of(snapshot: Snapshot) -> str:
    return words.one_line(snapshot.manifest.title or "") or Path(snapshot.manifest.path).stem


def rules_for_own(path: Path) -> Rules:
    """Give the rules for one of castoff's own records, which is replaced with no backup."""
    return Rules(make_folder=True, ours=frozenset(filter(None, [paths.fingerprint_of(path)])))


def _key(snapshot: Snapshot, options: Options, engine: EngineInfo, earlier: Kept | None) -> str:
    """Name a request by all that its result depends on."""
    asked = [getattr(options, f) for f in Options.__struct_fields__ if f not in _NOT_OF_THE_RESULT]
    edits = [(d.document.id, [d.edits[s] for s in sorted(d.edits)]) for d in snapshot.score.drafts]
    source = snapshot.manifest.original_sha256, snapshot.manifest.beside_sha256
    how = castoff.__version__, engine, earlier.cover.keys if earlier else None
    return paths.fingerprint(
        msgspec.json.encode((source, edits, asked, how), order="deterministic")
    )


@dataclass
class Piece:
    """A score, where its files go, and what is there from before."""

    run: Run
    snapshot: Snapshot
    options: Options
    folder: str
    engine: EngineInfo
    earlier: Kept | None
    kept: Kept | None
    # The score as it will be, for the names of its files and players. None if it gets no parts.
    parted: Score | None = None
    key: str = ""
    reused: bool = False
    backups: list[str] = field(default_factory=list)

    @property
    def directory(self) -> Path:
        return paths.user_path(self.options.directory)

    @property
    def roles(self) -> list[tuple[Role, str]]:
        """Who plays in it, each with the file that they read from."""
        if self.parted is None:
            return [(role, outputs.SCORE) for role in roles_in(self.snapshot.score.full)]
        files = outputs.documents_of(self.parted, with_parts=True)
        return [(roles_in(d)[0], file) for file, d in files.items() if d.document.is_part]

    def _target(self, name: str) -> Path:
        return self.directory.joinpath(self.folder, *PurePosixPath(name).parts)

    def _rules(self) -> Rules:
        """Let it replace the untouched files of the same request, or of an unfinished one."""
        kept = self.kept
        free = kept and (self.key in kept.cover.keys or not kept.cover.dossier.is_finished)
        ours = frozenset(map(paths.fingerprint, kept.outputs.values() if kept and free else ()))
        return Rules(self.options.overwrite, self.snapshot.original, make_folder=True, ours=ours)

    def _names(self) -> list[str]:
        files = outputs.documents_of(self.parted or self.snapshot.score, bool(self.parted))
        booklets = map(outputs.booklet_of, files) if self._imposes else ()
        return [*files, *booklets, outputs.MSCZ, outputs.REPORT]

    @property
    def _imposes(self) -> bool:
        """Whether it gets booklets. In a concert, the players' folders do instead."""
        return self.options.impose and not self.folder

    async def vet(self) -> None:
        """Refuse now any name that could not be written."""
        guard, place = self.run.services.guard, record.place_of(self.directory, self.folder)
        targets = [self._target(name) for name in await compute(self._names)]
        await guard.ask(Vet(targets, await compute(self._rules)))
        await guard.ask(Vet([place], await compute(rules_for_own, place)))

    async def _adopt(self, kept: Kept) -> None:
        """Put a kept history in the work folder, so that its versions can be looked at."""
        services, base = self.run.services, kept.history[portable.BASE]
        manifest = msgspec.structs.replace(
            self.snapshot.manifest, base_sha256=paths.fingerprint(base)
        )
        original, added = kept.history[portable.ORIGINAL], portable.added_to_the_base(kept.history)
        score = await compute(Score.of, base, lambda: original)
        score_id = await services.library.ask(Add(manifest, original, base, score, versions=added))
        self.snapshot = await services.ask_score(score_id, Look())

    async def _make(self) -> Kept:
        run, score_id, earlier = self.run, self.snapshot.score_id, self.earlier
        options = earlier.cover.followed_by(self.options) if earlier else self.options
        steps = Steps(run, score_id, options.recipe, self.parted is not None)
        await steps.run(await compute(earlier.earlier) if earlier else None)
        self.snapshot = done = await run.services.ask_score(score_id, Look())
        drawn = await outputs.draw_all(steps, done, earlier, impose=self._imposes)
        dossier = Dossier(
            title=title_of(done),
            source=Path(done.manifest.path).name,
            folder=self.folder,
            engine=self.engine,
            binding=options.binding or "booklet",
            items=drawn.items,
            warnings=said_once([*steps.warnings, *drawn.warnings]),
        )
        cover = Cover(
            keys=[self.key, await compute(_key, done, self.options, self.engine, earlier)],
            dossier=dossier,
            preset=self.options.preset or (earlier.cover.preset if earlier else None),
            paper=self.options.paper or (earlier.cover.paper if earlier else None),
            binding=options.binding,
            reset=options.reset,
        )
        files = drawn.files | {outputs.REPORT: await compute(write_report, [dossier])}
        return Kept(cover, await run.services.ask_score(score_id, Export(done.version)), files)

    async def finish(self) -> Kept:
        """Prepare the piece unless that has been done, and write whatever is not there."""
        guard, kept = self.run.services.guard, self.kept
        if kept and self.key in kept.cover.keys and kept.cover.dossier.is_finished:
            self.reused = True
            if self.key != kept.cover.keys[-1]:
                await self._adopt(kept)
        else:
            kept, place = await self._make(), record.place_of(self.directory, self.folder)
            rules = await compute(rules_for_own, place)
            await guard.ask(Write({place: await compute(kept.zipped)}, rules))
        files = {self._target(name): content for name, content in kept.outputs.items()}
        self.backups = (await guard.ask(Write(files, await compute(self._rules)))).backups
        return kept


def _earlier_of(snapshot: Snapshot, earlier: Sequence[Kept], *, alone: bool) -> Kept | None:
    """Find the piece that a score is a revision of: by its title and file, or else by either."""
    title, name = title_of(snapshot), Path(snapshot.manifest.path).name
    likeness = [
        (kept.cover.dossier.title == title) + (kept.cover.dossier.source == name)
        for kept in earlier
    ]
    if alone and len(earlier) == 1:
        return earlier[0]
    if any(likeness) and likeness.count(max(likeness)) == 1:
        return earlier[likeness.index(max(likeness))]
    if any(likeness) or (alone and earlier):
        raise InvalidArgument(
            f"It is not clear which earlier piece {name} is a revision of. Give it that piece's "
            "title and file name, or prepare it alone with that piece's own folder as like."
        )
    return None


def _parted(score: Score, options: Options, earlier: Kept | None) -> Score | None:
    had_parts = earlier and len(earlier.cover.dossier.items) > 1
    by_default = had_parts if earlier else is_ensemble(score.full.music)
    if not (by_default if options.parts is None else options.parts):
        return None
    if earlier and (like := with_parts_like(earlier.earlier(), score)).parts:
        return like
    return derive.with_new_parts(score, Lineup(options.split))


async def plan_piece(
    run: Run, score_id: str, options: Options, folder: str, earlier: Sequence[Kept]
) -> Piece:
    """Work out what a piece will be made of, and change nothing."""
    snapshot = await run.services.ask_score(score_id, Look())
    engine = await run.services.engraver.ask(GetInfo())
    place = record.place_of(paths.user_path(options.directory), folder)
    like = await compute(partial(_earlier_of, snapshot, earlier, alone=not folder))
    piece = Piece(
        run, snapshot, options, folder, engine, like, await compute(record.read_kept, place)
    )
    return replace(
        piece,
        parted=await compute(_parted, snapshot.score, options, like),
        key=await compute(_key, snapshot, options, engine, like),
    )
