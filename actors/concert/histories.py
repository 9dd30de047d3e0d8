"""Keeps a piece's history in the work folder in step with the one in its directory.

The directory has the history as it was printed. The work folder's, under the same `score_id`, is
where people mend it. A note there says which of the directory's epochs it goes on from.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from castoff.actors.concert.record import Kept
from castoff.actors.jobs.opening import made_file
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.library import Add
from castoff.actors.score import portable
from castoff.actors.score.actor import Commit, Export, GetNote, Look, PutNote, Snapshot, Stale
from castoff.actors.score.records import PREPARED, Manifest
from castoff.actors.support.threads import compute
from castoff.engraving.concert.content import digest
from castoff.engraving.concert.past import Made, Past
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import DamagedHistory, NotFound
from castoff.engraving.score.part_edits import MadeFrom

# For so many of its preparations, a piece can tell castoff's layout from mends after an undo.
_REMEMBERED = 8


class _Ledger(msgspec.Struct, frozen=True):
    """What castoff had made of a piece at one version."""

    version: int
    documents: dict[str, Made]
    unwanted: list[MadeFrom]


class _Note(msgspec.Struct, frozen=True):
    epoch: str
    # The version that was printed, and the one that castoff itself last made.
    printed: int
    made: int
    ledgers: list[_Ledger] = []


@dataclass(frozen=True)
class Standing:
    """A piece's history as people have left it."""

    files: Mapping[str, bytes]
    past: Past
    # The work folder's history under its id, and whether that is the one that is meant.
    local: Snapshot | None = None
    in_step: bool = False
    # Set where the work folder's has edits that the directory's has left behind.
    diverged: bool = False
    note: _Note | None = None
    # Whether the last preparation has been undone there.
    undone: bool = False
    # The epoch and the state of that history.
    absorbed: tuple[str, str] | None = None


def state_of(score: Score) -> str:
    """Name a version by its documents and edits."""
    return digest([draft.key for draft in score.drafts])


async def standing_of(shop: Workshop, directory: str, kept: Kept) -> Standing:
    """Find a piece's latest history. `directory` is its directory's identity."""
    cover = kept.cover
    try:
        local = await shop.ask_score(cover.score_id, Look())
        noted = await shop.ask_score(cover.score_id, GetNote(directory))
    except (NotFound, DamagedHistory):
        local, noted = None, None
    note = msgspec.json.decode(noted, type=_Note) if noted else None
    seen = (note.epoch, await compute(state_of, local.score)) if local and note else None
    if local and note and note.epoch == cover.epoch:
        reached = {0, *(each.version for each in local.past)}
        past = Past(local.score, cover.documents, cover.unwanted)
        if undone := note.made not in reached:
            last = [each for each in note.ledgers if each.version in reached][-1:]
            past = Past(local.score, *((last[0].documents, last[0].unwanted) if last else ()))
        files = kept.history
        if seen != (cover.epoch, cover.state):
            files = await shop.ask_score(cover.score_id, Export(local.version))
        return Standing(files, past, local, in_step=True, note=note, undone=undone, absorbed=seen)
    past = Past(await compute(portable.latest, kept.history), cover.documents, cover.unwanted)
    behind = local and note and (local.version == note.printed or seen == cover.absorbed)
    diverged = bool(local and not behind)
    return Standing(kept.history, past, local, diverged=diverged, note=note, absorbed=seen)


@dataclass(frozen=True)
class Step:
    """What preparing did to a history that is in the work folder."""

    local: Snapshot
    after: Score
    engine: str
    # What was noted of it before.
    note: _Note | None = None

    @property
    def ledgers(self) -> list[_Ledger]:
        reached = {each.version for each in self.local.past}
        return [each for each in self.note.ledgers if each.version in reached] if self.note else []

    @property
    def made(self) -> int:
        """The version that castoff last made there, and that has not been undone."""
        return max((each.version for each in self.ledgers), default=0)


async def _commit(shop: Workshop, step: Step) -> tuple[int, int] | None:
    before = step.local.score
    touched = [draft.document.id for draft in before.drafts]
    commit = Commit(before, step.after, touched, PREPARED, step.engine)
    try:
        done = await shop.ask_score(step.local.score_id, commit)
    except Stale:
        return None
    changed = done.after.version != done.before.version
    return (done.after.version, done.after.version) if changed else (step.local.version, step.made)


async def bring_in_step(
    shop: Workshop, directory: str, kept: Kept, step: Step | None, replaced: Snapshot | None
) -> int | None:
    """Give the work folder a published piece's history, and return its version there.

    It takes one `step`, or else takes the place of the history that is `replaced`, if there is one.
    None if a person's edit came in between, which the next run sorts out.
    """
    cover = kept.cover
    if step:
        if (versions := await _commit(shop, step)) is None:
            return None
    else:
        used = max((each.version for each in replaced.line), default=0) if replaced else 0
        history = await compute(portable.renumbered, kept.history, used)
        manifest = msgspec.json.decode(history[portable.MANIFEST], type=Manifest)
        original, base = history[portable.ORIGINAL], history[portable.BASE]
        path = cover.origins[0].path
        if cover.origins[1:]:  # No file of the user's is a joined score's original.
            path = str(await made_file(shop, cover.dossier.title, original))
        manifest = msgspec.structs.replace(manifest, path=path)
        added = await compute(portable.added_to_the_base, history)
        await shop.library.ask(Add(manifest, original, base, None, "", added, cover.score_id))
        version = (await shop.ask_score(cover.score_id, Look())).version
        versions = (version, version)
    ledgers = [each for each in (step.ledgers if step else ()) if each.version != versions[1]]
    ledgers.append(_Ledger(versions[1], cover.documents, cover.unwanted))
    note = msgspec.json.encode(_Note(cover.epoch, *versions, ledgers[-_REMEMBERED:])).decode()
    await shop.ask_score(cover.score_id, PutNote(directory, note))
    return versions[0]
