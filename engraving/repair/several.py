"""Repairs several documents of a score, as one edit."""

from collections.abc import Collection, Sequence
from typing import TypeAlias

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.plan import Outcome, Plan, Proposal, converted, side_by_side
from castoff.engraving.proof.findings import Kind
from castoff.engraving.repair.repairer import Repaired, repair
from castoff.engraving.style.profiles import ProfileName, choose_profile

# Each document's repair, in the order asked for. None where time ran out before it began.
Repairs: TypeAlias = list[Repaired | None]

# For the progress: about how many layouts and drawn pages a part's repair takes.
_COST_OF_A_PART = 15


def repair_each(
    score: Score,
    drafts: Sequence[Draft],
    profile: ProfileName | None,
    kinds: Collection[Kind] | None,
    first_page: int = 1,
    elements: Collection[str] | None = None,
) -> Plan[tuple[Proposal[Repairs], list[Caution]]]:
    """Repair these documents side by side. With several, each warning names its own."""

    def joined(each: Sequence[Outcome[Repaired] | None]) -> tuple[Proposal[Repairs], list[Caution]]:
        repaired, did, warnings = score, [], []
        for draft, outcome in zip(drafts, each, strict=True):
            if outcome:
                proposal, own = outcome.proposed(repaired)
                repaired = proposal.score
                did += [proposal.did] * (outcome.draft.key != draft.key)
                warnings += [each.of(draft.name if drafts[1:] else None) for each in own]
        done = [outcome for outcome in each if outcome]
        if len(done) < len(drafts):
            warnings.append(
                Caution(
                    "unfinished", "It stopped before it had begun every part. Call again to go on."
                )
            )
        return Proposal(
            repaired,
            words.listing(did),
            [outcome.result if outcome else None for outcome in each],
            any(outcome.cast_off for outcome in done),
            {outcome.draft.key: outcome.layout for outcome in done if outcome.layout},
        ), warnings

    plans = [repair(d, choose_profile(d, profile), kinds, first_page, elements) for d in drafts]
    if len(plans) == 1:
        return converted(plans[0], lambda outcome: joined([outcome]))
    budget = _COST_OF_A_PART * len(plans)
    return converted(side_by_side(plans, "Repairing the parts", budget), joined)
