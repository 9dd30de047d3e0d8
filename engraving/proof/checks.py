"""The table of checks."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from castoff.engraving.proof.findings import SEVERITIES, Evidence, Finding, Kind
from castoff.engraving.proof.page import (
    audit_checks,
    cue_checks,
    drawn_checks,
    fonts,
    mark_checks,
    page_checks,
    part_checks,
    picture_checks,
    podium_checks,
    reading_checks,
    tempo_checks,
)

# "census" is what is drawn, and "ink" also where.
Need = Literal["ink", "census", "fullness", "fonts"]

KINDS: tuple[Kind, ...] = get_args(Kind)


class Check(NamedTuple):
    """One way to find one kind of fault, and the evidence that it needs."""

    kind: Kind
    find: Callable[[Evidence], Iterable[Finding]]
    needs: tuple[Need, ...] = ()

    def run(self, evidence: Evidence) -> list[Finding]:
        """Find its faults, the first time that this evidence is asked about."""
        if self not in evidence.found:
            evidence.found[self] = list(self.find(evidence))
        return evidence.found[self]


CHECKS = (
    Check("collision", mark_checks.collision, ("ink", "fullness")),
    Check("collision", cue_checks.cue_collision, ("ink",)),
    Check("off_page", cue_checks.label_off_page, ("ink",)),
    Check("off_page", page_checks.staves_off_page),
    Check("off_page", mark_checks.marks_off_page, ("ink",)),
    Check("off_page", picture_checks.pictures_off_page, ("ink",)),
    Check("blank_page", page_checks.blank_page, ("ink",)),
    Check("crowded_system", page_checks.crowded_system, ("ink", "fullness")),
    Check("tight_words", reading_checks.tight_words, ("ink", "fullness")),
    Check("tight_words", tempo_checks.stacked_tempos, ("ink",)),
    Check("close_systems", reading_checks.close_systems, ("ink",)),
    Check("ambiguous_mark", reading_checks.ambiguous_mark, ("ink",)),
    Check("title_block", reading_checks.title_block, ("ink",)),
    Check("stray_system", page_checks.stray_system, ("fullness",)),
    Check("sparse_system", page_checks.sparse_system, ("fullness",)),
    Check("sparse_page", page_checks.sparse_page),
    Check("small_staff", page_checks.small_staff),
    Check("unlabelled", podium_checks.unlabelled),
    Check("ignored_break", page_checks.ignored_break),
    Check("missing_font", fonts.missing_font, ("fonts",)),
    Check("bad_turn", page_checks.bad_turn),
    Check("misaligned", mark_checks.misaligned, ("ink",)),
    Check("far_mark", mark_checks.far_mark, ("ink",)),
    Check("not_drawn", drawn_checks.not_drawn, ("census",)),
    Check("not_drawn", drawn_checks.lost_at_import),
    Check("missing_mark", part_checks.missing_mark),
    Check("missing_mark", part_checks.odd_key),
    Check("wrong_notes", audit_checks.wrong_notes),
    Check("long_rest", cue_checks.long_rest),
)


@dataclass(frozen=True)
class Proof:
    """What proofreading found, and what it went by."""

    evidence: Evidence
    findings: list[Finding]
    # The pages that have not been checked in full.
    pages_remaining: list[int]


def run_checks(evidence: Evidence, kinds: Collection[Kind] = KINDS) -> list[Finding]:
    """Run the checks on evidence. Findings come worst first, then in the order of the score."""
    found = [f for check in CHECKS if check.kind in kinds for f in check.run(evidence)]
    return sorted(found, key=lambda f: (SEVERITIES.index(f.severity), f.page, f.measure))


def run_page_checks(evidence: Evidence) -> list[Finding]:
    """Run only the checks that read ink, on the pages whose sheets the evidence has."""
    return [found for check in CHECKS if "ink" in check.needs for found in check.run(evidence)]
