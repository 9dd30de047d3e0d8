"""Proofreads many files at once. One that cannot be read spoils no other."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import msgspec
import trio

from castoff.actors.engraver.actor import GetInfo, GetPdf
from castoff.actors.frontend.cli.session import Session
from castoff.actors.frontend.tools.findings import Found, Needed
from castoff.actors.frontend.tools.layout_check import Checked
from castoff.actors.frontend.tools.music_check import MusicChecked
from castoff.actors.jobs.drawings import picture_in, picture_of
from castoff.actors.jobs.driver import Driver
from castoff.actors.score.actor import Look
from castoff.actors.services import Services
from castoff.actors.support.paths import user_path
from castoff.actors.support.progress import no_progress
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.concert.places import Places
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import (
    BadFile,
    InvalidArgument,
    NotAScore,
    NotFound,
    Refusal,
    as_refusal,
)
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.proof.checks import KINDS
from castoff.engraving.proof.findings import SEVERITIES, Kind
from castoff.engraving.proof.music.checks import MUSIC_KINDS, MusicKind
from castoff.engraving.proof.music.desk import Level
from castoff.engraving.proof.proofreading import proofread
from castoff.engraving.style.profiles import ProfileName, choose_profile
from castoff.kernel import sole_exception

SUFFIXES = (".mscz", ".mscx", ".musicxml", ".xml", ".mxl")
# Music in the formats of other programs. A search finds these too, to say why it skips them.
_FOREIGN = (
    *(".mid", ".midi", ".kar", ".gp", ".gp3", ".gp4", ".gp5", ".gpx"),
    *(".cap", ".capx", ".mei", ".sib", ".mus", ".musx"),
)
# These belong to an uncompressed score beside them, or are macOS's litter.
_NOT_SEARCHED = ("Excerpts", "META-INF", "__MACOSX", "chordlist.xml")


@dataclass(frozen=True)
class Job:
    """What to check in each file."""

    profile: ProfileName | None
    kinds: list[Kind] | None
    part: str | None
    pictures: bool
    # All the parts, in place of the score.
    parts: bool = False
    # None stands for all, and then the notes are only counted. Like `kinds`, it may be empty.
    music_kinds: list[MusicKind] | None = None
    level: Level = "professional"


def part_names(reply: Any) -> dict[object, str]:
    """Map the positions of the parts that a check or a repair was about to their names."""
    return {state.part: state.name for state in reply.parts or ()}


def _without_a_history(checked: Checked | MusicChecked | None) -> dict[str, Any]:
    """Give a reply, less what names a history that is gone by now."""
    reply: dict[str, Any] = msgspec.to_builtins(checked, enc_hook=str) or {}
    for name in ("score_id", "version"):
        reply.pop(name, None)
    for finding in reply.get("findings", ()):
        if finding["fix"]:
            del finding["fix"]["arguments"]["score_id"]
    return reply


@dataclass
class Verdict:
    """What was found in one file, or why it could not be checked."""

    path: str
    title: str | None = None
    checked: Checked | None = None
    refusal: Refusal | None = None
    # One for each finding, if they were asked for.
    pictures: list[bytes] = field(default_factory=list)
    music: MusicChecked | None = None
    # Those of the music's findings that are listed, and a picture of each that has a place.
    slips: list[Needed] = field(default_factory=list)
    slip_pictures: dict[str, bytes] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return words.printable(self.path)

    def count(self, severity: str) -> int:
        found = [*(self.checked.findings if self.checked else ()), *self.slips]
        return sum(each.severity == severity for each in found)

    @property
    def advice(self) -> str:
        """Say how many notes on the music are not listed, and how to see them."""
        found = self.music.findings if self.music else []
        kinds = Counter(each.kind for each in found[len(self.slips) :])
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
        return counts and f"Advice on the music, which --kind lists: {counts}."

    def place(self, found: Found) -> str:
        """Say where a finding is."""
        part = part_names(self.checked).get(found.part)
        return f"{f'{part}, ' if part else ''}page {found.page}, measure {found.no}"

    @property
    def summary(self) -> str:
        if self.refusal:
            return f"not checked. {self.refusal}"
        counts = [words.count(n, name) for name in SEVERITIES if (n := self.count(name))]
        if self.checked is None:
            return f"{', '.join(counts) or 'no findings'} (the music only)"
        engine, pages = self.checked.engine, words.count(self.checked.page_count or 0, "page")
        return (
            f"{', '.join(counts) or 'no findings'} ({pages}"
            f", {self.checked.profile} profile, {engine.name} {engine.version})"
        )

    def as_json(self) -> dict[str, Any]:
        """Give layout_check's reply, with music_check's in it."""
        reply = _without_a_history(self.checked)
        if self.music:
            reply["music"] = _without_a_history(self.music)
        error = self.refusal and {"code": self.refusal.code, "message": str(self.refusal)}
        return {"path": self.name, "title": self.title, "error": error, **reply}


def check_kinds(kinds: Sequence[str] | None) -> list[Kind] | None:
    """Return the kinds of finding asked for, or refuse one that is unknown."""
    for kind in kinds or ():
        if kind not in KINDS:
            raise InvalidArgument(f"There is no kind {kind!r}. The kinds: {', '.join(KINDS)}.")
    return cast(list[Kind], list(kinds)) if kinds else None


def both_kinds(kinds: Sequence[str] | None) -> tuple[list[Kind] | None, list[MusicKind] | None]:
    """Sort the kinds asked for into the pages' and the music's, or refuse one that is unknown."""
    if not kinds:
        return None, None
    every = (*KINDS, *MUSIC_KINDS)
    for kind in (each for each in kinds if each not in every):
        raise InvalidArgument(f"There is no kind {kind!r}. The kinds: {', '.join(every)}.")
    return [k for k in KINDS if k in kinds], [k for k in MUSIC_KINDS if k in kinds]


def _search(top: Path) -> Iterator[str]:
    """Yield the files under a folder that may be scores."""

    def wanted(name: str) -> bool:
        return not name.startswith(".") and name not in _NOT_SEARCHED

    def fail(error: OSError) -> None:
        raise NotFound(f"{error.filename} cannot be searched: {error.strerror}.")

    for folder, inner, names in os.walk(top, onerror=fail):
        inner[:] = sorted(filter(wanted, inner))
        found = (name for name in sorted(names) if name.lower().endswith(SUFFIXES + _FOREIGN))
        yield from (os.path.join(folder, name) for name in found if wanted(name))


def find_scores(given: Sequence[str]) -> dict[str, bool]:
    """Map each file, once, to whether it was named and not just found in a folder."""
    files: dict[str, bool] = {}
    for path in map(user_path, given):
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        if path.is_dir():
            for found in _search(path):
                files.setdefault(str(Path(found)), False)
        else:
            files[str(path)] = True
    return files


async def _pictures(services: Services, draft: Draft, job: Job) -> list[bytes]:
    """Draw a picture of each of a document's findings."""
    plan = proofread(draft, choose_profile(draft, job.profile), None, job.kinds or KINDS)
    proof = await Driver(services.oracles, no_progress).run(plan)
    layout = proof.evidence.layout
    drawn = await services.engraver.ask(GetPdf(draft)) if proof.findings else b""
    return [await compute(picture_of, drawn, draft, layout, found) for found in proof.findings]


async def _illustrate(services: Services, checked: Checked, job: Job) -> list[bytes]:
    """Draw a picture of each finding, in the reply's order."""
    score = (await services.ask_score(checked.score_id, Look())).score
    drawn = {}
    for part in {found.part for found in checked.findings}:
        drawn[part] = iter(await _pictures(services, score.draft(part or job.part), job))
    return [next(drawn[found.part]) for found in checked.findings]


async def _illustrate_music(
    services: Services, score_id: str, slips: Sequence[Needed], job: Job
) -> dict[str, bytes]:
    """Picture each finding's bar in the full score, by the finding's id."""
    if not any(slip.measure for slip in slips):
        return {}
    full = (await services.ask_score(score_id, Look())).score.full
    # Any check that reads the ink says where the staves are.
    plan = proofread(full, choose_profile(full, job.profile), None, ["off_page"])
    places = Places.of((await Driver(services.oracles, no_progress).run(plan)).evidence)
    drawn, pictures = await services.engraver.ask(GetPdf(full)), {}
    for slip in slips:
        if slip.measure:
            staves = full.music.instruments[slip.instrument - 1].staves if slip.instrument else ()
            view = places.view(slip.measure, None, [staff.number for staff in staves])
            pictures[slip.id] = await compute(picture_in, drawn, view, places.spatium)
    return pictures


async def _check_pages(session: Session, score_id: str, verdict: Verdict, job: Job) -> None:
    verdict.checked = checked = await session.call(
        "layout_check",
        score_id=score_id,
        profile=job.profile,
        kinds=job.kinds,
        part=job.part,
        parts="all" if job.parts else None,
    )
    if job.pictures:
        verdict.pictures = await _illustrate(session.toolbox.services, checked, job)


async def _check_music(session: Session, score_id: str, verdict: Verdict, job: Job) -> None:
    services, instruments = session.toolbox.services, None
    if job.part is not None:
        score = (await services.ask_score(score_id, Look())).score
        instruments = list((await compute(recipe_of, score.draft(job.part))).instruments) or None
    verdict.music = music = await session.call(
        "music_check",
        score_id=score_id,
        instruments=instruments,
        kinds=job.music_kinds,
        level=job.level,
    )
    verdict.slips = [each for each in music.findings if job.music_kinds or each.severity != "note"]
    if job.pictures:
        verdict.slip_pictures = await _illustrate_music(services, score_id, verdict.slips, job)


async def _check(session: Session, verdict: Verdict, job: Job) -> None:
    """Open one file, check it, and throw its history away."""
    opened = await session.call("score_open", path=verdict.path)
    score_id, verdict.title = opened.score_id, opened.title
    if job.kinds != []:
        await _check_pages(session, score_id, verdict, job)
    if job.music_kinds != []:
        await _check_music(session, score_id, verdict, job)
    await session.call("score_close", score_id=score_id, discard=True)


def _is_no_score(verdict: Verdict) -> bool:
    foreign = verdict.path.lower().endswith(_FOREIGN)
    return isinstance(verdict.refusal, BadFile if foreign else NotAScore)


async def check_all(
    session: Session,
    files: dict[str, bool],
    job: Job,
    skip: Callable[[Verdict], None] = lambda _: None,
) -> list[Verdict]:
    """Check the files, several at a time. `skip` hears of each that a search found, if no score."""
    services = session.toolbox.services
    verdicts = [Verdict(path) for path in files]
    waiting = iter(verdicts)

    async def worker() -> None:
        for verdict in waiting:
            try:
                await _check(session, verdict, job)
            except Exception as error:  # Even a bug spoils only the file that met it.
                verdict.refusal = as_refusal(sole_exception(error))
                verdict.checked, verdict.music, verdict.slips = None, None, []
            session.advance(f"Checked {verdict.name}")

    session.count_to(len(verdicts))
    await services.engraver.ask(GetInfo())  # With no engine, say so once and not for every file.
    async with trio.open_nursery() as nursery:
        for _ in range(services.settings.max_parallel):
            nursery.start_soon(worker)
    scores = []
    for verdict in verdicts:
        if not files[verdict.path] and _is_no_score(verdict):
            skip(verdict)
        else:
            scores.append(verdict)
    if not scores:
        raise NotFound(f"There are no scores there: no file ends in {', '.join(SUFFIXES)}.")
    return scores
