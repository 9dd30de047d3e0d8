"""The steps of a piece that read its whole score. Each takes and gives plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from castoff.actors.jobs.drawings import picture_in
from castoff.actors.jobs.workshop import Bench
from castoff.actors.support.threads import compute
from castoff.engraving.concert import describing
from castoff.engraving.concert.describing import Heading, Listed
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.instrumentation import Instrumentation, instrumentation_of
from castoff.engraving.concert.lost_mends import Lost, each_once, is_made_good, questions_about
from castoff.engraving.concert.past import Made
from castoff.engraving.concert.places import Places
from castoff.engraving.concert.planning import Pasts, Planned, as_mended, plan_piece
from castoff.engraving.drafts.version import Score
from castoff.engraving.proof.needs import Need, needs_of_remarks


async def heading(shop: Bench, score: Score, fallback: str) -> Heading:
    return await compute(describing.heading_of, score, fallback)


async def plan(
    shop: Bench,
    score: Score,
    pasts: Pasts,
    recipe: Recipe,
    known: Mapping[str, Made],
    settled: bool,
) -> tuple[Planned, list[Listed]]:
    """Plan a piece. It is `settled` if its source and options are as they were."""
    past = pasts.mended
    if settled and past and await compute(lambda: past.is_only_mended):
        planned = await compute(as_mended, past)
    else:
        planned = await shop.run(plan_piece(score, pasts, recipe, known))
    names = partial(describing.listed, planned.after.settled(), with_parts=planned.with_parts)
    return planned, await compute(names)


@dataclass(frozen=True)
class Summed:
    """What follows from a piece's final version."""

    listed: list[Listed]
    mscz: bytes
    lost: dict[Lost, Need]
    added: list[str]
    forces: Instrumentation | None
    # None where those with the same key are known.
    needs: list[Need] | None
    proofread: str


def _needs(score: Score, pages: tuple[bytes, Places] | None, *, with_parts: bool) -> list[Need]:
    remarks, needs = describing.remarks_on(score, with_parts=with_parts), []
    for remark, need in zip(remarks, needs_of_remarks(score.full, remarks), strict=True):
        if pages and remark.measure and remark.severity != "note":
            drawn, places = pages
            staves = (
                [staff.number for staff in remark.instrument.staves] if remark.instrument else []
            )
            view = places.view(remark.measure, remark.last, staves)
            picture = picture_in(drawn, view, places.spatium)
            need = msgspec.structs.replace(need, page=view.page, picture=picture)
        needs.append(need)
    return needs


async def sum_up(
    shop: Bench,
    score: Score,
    with_parts: bool,
    pages: tuple[bytes, Places] | None,
    keys: tuple[str, str],
    lost: tuple[Sequence[Lost], Sequence[Lost]],
) -> Summed:
    """Describe a final version.

    `keys` are its full score's, and that of its known needs. `lost` has the mends that earlier runs
    could not keep, and those that this one could not.
    """

    def work() -> Summed:
        proofread = keys[0] + describing.remarks_key(score, with_parts=with_parts)
        gone = each_once([*(e for e in lost[0] if not is_made_good(score, e)), *lost[1]])
        return Summed(
            describing.listed(score, with_parts=with_parts),
            score.pack(),
            dict(zip(gone, questions_about(score, gone), strict=True)),
            describing.added_marks(score),
            instrumentation_of(score) if with_parts else None,
            None if proofread == keys[1] else _needs(score, pages, with_parts=with_parts),
            proofread,
        )

    return await compute(work)
