"""Finds the lines for music that a cure has made wider."""

from collections.abc import Iterable, Sequence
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
from castoff.engraving.score.outline import Span

# The stretch that gives a line's words the room of its notes. The line is justified again.
_PACKED = 0.7


def _packed(evidence: Evidence, wider: Draft, spans: Iterable[Span], terms: Terms) -> Draft:
    """Pack closer the measures of these systems that have not just been stretched."""
    measures = [m for a, b in spans for m in range(a, b + 1) if terms.allows(("stretch", m, 0), ())]
    plain = (m for m in measures if wider.stretch(m) == evidence.draft.stretch(m))
    return wider.edited(SetStretch(m, round(wider.stretch(m) * _PACKED, 2)) for m in plain)


def within_their_locks(
    evidence: Evidence, edits: Sequence[SetStretch], terms: Terms
) -> Plan[Draft]:
    """Stretch measures, at the cost of the others of a locked system that has no room to spare.

    Where even that is not enough the measure stays as it is, so that the rest may still be kept.
    """
    wider = evidence.draft.edited(edits)
    layout = evidence.layout
    own = dict.fromkeys(layout.system_of(edit.measure) for edit in edits)
    if not (full := (yield from probes.crushed(wider, layout, own))):
        return wider
    lost = yield from probes.crushed(_packed(evidence, wider, full, terms), layout, own)
    kept = [edit for edit in edits if not any(a <= edit.measure <= b for a, b in lost)]
    return _packed(evidence, evidence.draft.edited(kept), sorted({*full} - {*lost}), terms)


def _held_together(evidence: Evidence, wider: Draft, terms: Terms) -> Plan[list[Draft]]:
    """Offer the old systems, with the notes packed closer in those that no longer fit."""
    systems = evidence.layout.systems
    fullness = yield from probes.fullness(wider, evidence.layout)
    over = [(s.first, s.last) for s, full in zip(systems, fullness, strict=True) if full > CEILING]
    draft = breaks.with_systems(_packed(evidence, wider, over, terms), over, lock=False)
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
