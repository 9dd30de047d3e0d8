"""A search can be asked at any moment for its best so far, and that changes nothing."""

import pytest

from castoff.engraving.casting.balance import Request, balance
from castoff.engraving.casting.fit.fitting import fit
from castoff.engraving.casting.fit.remedies import FitLimits
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.proof.checks import KINDS
from castoff.engraving.proof.proofreading import check, proofread
from castoff.engraving.repair.repairer import repair
from castoff.engraving.style.profiles import default_profile
from castoff.engraving.turns.planning import TurnLimits
from castoff.engraving.turns.several import turn_pages
from tests.support.driver import Driver
from tests.support.marks import dynamic, marked
from tests.support.scores import as_draft, as_score, bar, score, tune

LONG = as_draft(score(tune(120)))
MARKED = as_draft(score([*tune(3), marked(dynamic(at=(0, -0.5)), breaks="page")] * 7))
PROFILE = default_profile(MARKED)


@pytest.mark.parametrize(
    "plan",
    [
        lambda: fit(LONG, FitLimits(1)),
        lambda: balance(LONG, Request()),
        lambda: repair(MARKED, PROFILE, None),
    ],
    ids=["fit", "balance", "repair"],
)
def test_every_offer_says_that_it_is_early_and_the_end_is_the_same(plan):
    offers, result = Driver().offers(plan())
    assert len(offers) > 3
    assert all("unfinished" in {each.kind for each in offer.warnings} for offer in offers)
    assert result.draft.key == Driver().run(plan()).draft.key
    assert "Call again" not in " ".join(result.warnings)


def test_a_fit_offers_only_what_fits():
    driver = Driver()
    offers, _ = driver.offers(fit(LONG, FitLimits(1)))
    assert all(offer.result.stopped_early for offer in offers)
    assert (offers[0].result.fitted, offers[-1].result.fitted) == (False, True)
    assert all(driver.page_count(o.draft) == 1 for o in offers if o.result.fitted)


def test_staves_that_run_off_the_paper_do_not_already_fit():
    driver = Driver()
    outcome = driver.run(fit(as_draft(score(*[[bar()]] * 24)), FitLimits(1)))
    assert outcome.result.fitted
    assert driver.engine.layout(outcome.draft).pages_off_paper == []


def test_a_check_lists_each_page_that_it_has_not_read():
    offers, proof = Driver().offers(check(MARKED, PROFILE, None, ["collision"]))
    assert (offers[0], proof.pages_remaining, len(proof.findings)) == (None, [], 7)
    for offer in filter(None, offers):
        assert {f.page for f in offer.findings} | {*offer.pages_remaining} == {*range(1, 8)}


def test_a_repair_offers_only_what_it_has_cured():
    driver = Driver()
    offers, done = driver.offers(repair(MARKED, PROFILE, ["collision"]))
    assert (len(done.result.fixed), done.result.pages_remaining) == (7, [])
    assert any(0 < len(offer.result.fixed) < 7 for offer in offers)
    for offer in offers:
        left = driver.run(proofread(offer.draft, PROFILE, None, KINDS[:1])).findings
        assert (len(offer.result.fixed) + len(left), bool(offer.result.pages_remaining)) == (
            7,
            True,
        )


def test_turns_keep_nothing_of_a_part_that_is_unfinished():
    whole = with_new_parts(as_score(score(tune(150), tune(150))))
    plan = turn_pages(whole, whole.parts, TurnLimits(), apply=True, named=True)
    offers, _ = Driver().offers(plan)
    for proposal, warnings in offers:
        assert "stopped early" in str(warnings[-1])
        for position, turned in proposal.result:
            assert (turned and turned.finished) or not proposal.score.draft(position).edits
