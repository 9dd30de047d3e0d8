"""Finds the lines for music that a cure has made wider."""

from contextlib import suppress
from dataclasses import replace

from castoff.engraving.casting import breaks, probes
from castoff.engraving.casting.balance import MAX_LAYOUTS, Request, cast_off
from castoff.engraving.casting.choose import CEILING
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.repair.cures import Terms
from castoff.engraving.repair.judging import Entry, SystemJudge
from castoff.engraving.score.edits import SetStretch

# The stretch that gives a line's words the room of its notes. The line is justified again.
_PACKED = 0.7


def _held_together(evidence: Evidence, wider: Draft, terms: Terms) -> Plan[list[Draft]]:
    """Offer the old systems, with the notes packed closer in those that no longer fit."""
    systems = evidence.layout.systems
    fullness = yield from probes.fullness(wider, evidence.layout)
    over = [(s.first, s.last) for s, full in zip(systems, fullness, strict=True) if full > CEILING]
    measures = [m for a, b in over for m in range(a, b + 1) if terms.allows(("stretch", m, 0), ())]
    plain = (m for m in measures if wider.stretch(m) == evidence.draft.stretch(m))
    packed = wider.edited(SetStretch(m, round(wider.stretch(m) * _PACKED, 2)) for m in plain)
    draft = breaks.with_systems(packed, over, lock=False)
    layout = yield from ask(LayOut(draft))
    return [draft] * all(layout.system_of(s.first).last == s.last for s in systems)


def reflowed(evidence: Evidence, wider: Draft, terms: Terms) -> Plan[list[Draft]]:
    """Offer a draft whose music has grown wider: on the same lines if it can be, else on others."""
    layout = yield from ask(LayOut(wider))
    old, new = ({(s.first, s.last) for s in each.systems} for each in (evidence.layout, layout))
    if old == new:
        return [wider] * terms.fit(layout, evidence.layout)
    if held := (yield from _held_together(evidence, wider, terms)):
        return held * terms.fit((yield from ask(LayOut(held[0]))), evidence.layout)
    before = yield from SystemJudge(evidence).faults(evidence.draft, evidence.layout)
    judge = SystemJudge(replace(evidence, fullness={}))
    entry = Entry(wider, layout, (yield from judge.faults(wider, layout)))
    if entry.faults.graded > before.graded or layout.page_count > terms.most_pages:
        span = min(old ^ new)[0], max(last for _, last in old ^ new)
        request = Request(
            *span,
            keeping=Keeping(held=terms.held),
            fewer_pages=terms.most_pages,
            layouts=MAX_LAYOUTS + 1,
        )
        with suppress(InvalidArgument):
            cast = yield from cast_off(wider, request)
            entry = Entry(
                cast.draft, cast.layout, (yield from judge.faults(cast.draft, cast.layout))
            )
    fits = terms.fit(entry.layout, evidence.layout)
    return [entry.draft] * (fits and entry.faults.graded <= before.graded)
