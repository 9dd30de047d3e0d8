"""Breaks and stretch set by hand, with a word about whatever the engine would ignore."""

from collections.abc import Iterable, Iterator, Sequence

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import ENDING, forced_ends
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Outcome, Plan, ask
from castoff.engraving.score.edits import Edit, SetBreak, SetLock, SetStretch


def _nearest(measure: int, first: int, last: int) -> int:
    """Find the nearest place for a break outside the measures `first` to `last`."""
    return first - 1 if first > 1 and measure - first + 1 < last - measure else last


def _check_breakable(draft: Draft, layout: Layout, measure: int, kind: str) -> None:
    """Refuse a break inside a multimeasure rest or a measure repeat."""
    box = layout.box_of(measure)
    if measure != box.last and kind not in ("section", "none"):  # A section break splits the rest.
        raise InvalidArgument(
            f"Measure {measure} is inside the multimeasure rest {box.first}-{box.last}, where "
            f"MuseScore ignores breaks. The nearest that works is "
            f"{_nearest(measure, box.first, box.last)}."
        )
    first, last = draft.outline.repeat_group(measure)
    if kind in ENDING and measure < last:
        raise InvalidArgument(
            f"Measures {first}-{last} share one repeat sign, which must stay on one system. "
            f"The nearest break that works is after {_nearest(measure, first, last)}."
        )


def check_kept(draft: Draft, layout: Layout, measures: Iterable[int]) -> None:
    """Refuse to keep a break after a measure where there can be none."""
    for measure in sorted(measures):
        _check_breakable(draft, layout, draft.check_measures(measure, measure)[0], "line")


def _joined(old: frozenset[str], kind: str) -> frozenset[str]:
    """Add a break to a measure's. Only a section break can stand beside another."""
    if kind == "section":
        return old & {"page"} | {kind}
    if kind == "nobreak":
        raise InvalidArgument("A nobreak cannot stand beside another break. Leave out add.")
    if kind == "none":
        raise InvalidArgument("add does nothing with kind none. Leave one of them out.")
    kept = old & {"section", "page"}
    return kept if kind == "line" and kept else kept | {kind}


def set_break(
    draft: Draft, measures: Sequence[int], kind: str, *, add: bool = False
) -> Plan[Outcome[None]]:
    """Put one kind of break after these measures, splitting any lock around it.

    It replaces those that are there, unless it is to be added.
    """
    measures = sorted({draft.check_measures(m, m)[0] for m in measures})
    before = yield from ask(LayOut(draft, fresh=False))
    warnings = []
    edited = draft
    for measure in measures:
        _check_breakable(draft, before, measure, kind)
        kinds = frozenset() if kind == "none" else frozenset({kind})
        kinds = _joined(draft.breaks(measure), kind) if add else kinds
        if draft.outline.measures[measure - 1].in_measure_repeat:
            kinds |= draft.breaks(measure) & {"nobreak"}
        edits: list[Edit] = [SetBreak(measure, kinds)]
        for first, last in edited.locks.items():
            if kind in ENDING and first <= measure < last:
                edits += [SetLock(first, measure), SetLock(measure + 1, last)]
                warnings.append(
                    Caution(
                        "adjusted", f"The lock on {first}-{last} was split after measure {measure}."
                    )
                )
        edited = edited.edited(edits)
    if lost := [m for m in measures if "section" in draft.breaks(m) - edited.breaks(m)]:
        warnings.append(
            Caution(
                "fell_short",
                f"This replaced the section break after measure {words.listing(lost)}, so measure "
                "numbers and courtesy signs now run on into the next movement. score_undo "
                "restores it, and add keeps it.",
            )
        )
    after = yield from ask(LayOut(edited, fresh=False))
    warnings += _ignored(edited, after, measures, kind)
    did = "removed breaks" if kind == "none" else f"{kind} break"
    return Outcome(edited, f"{did} after {words.listing(measures)}", None, warnings[:20])


def _ignored(draft: Draft, layout: Layout, measures: Sequence[int], kind: str) -> Iterator[Caution]:
    """Warn of the breaks that did not do what was asked."""
    end = draft.measure_count
    if end in measures and kind != "none" and not any(f.after == end for f in draft.frames):
        yield Caution(
            "fell_short", f"Measure {end} is the last, so a break after it has no effect."
        )
    if kind in ("nobreak", "none"):
        forced = forced_ends(draft) if kind == "none" else measures
        still = [m for m in measures if m != end and m in forced and layout.system_of(m).last == m]
        if still:
            yield (
                Caution(
                    "fell_short",
                    f"A system still ends after measure {words.listing(still)}, because of a lock, "
                    "a frame or lack of room. layout_systems_every and layout_balance replace "
                    "locks.",
                )
            )


def set_stretch(draft: Draft, first: int, last: int, value: float) -> Plan[Outcome[None]]:
    """Set the stretch of a range, and warn if no measure's width changed."""
    draft.check_measures(first, last)
    edited = draft.edited(SetStretch(measure, value) for measure in range(first, last + 1))
    before = yield from ask(LayOut(draft, fresh=False))
    after = yield from ask(LayOut(edited, fresh=False))
    widths = [[round(box.w, 1) for box in layout.boxes] for layout in (before, after)]
    idle = edited.key != draft.key and widths[0] == widths[1]
    warnings = [Caution("fell_short", _why_idle(after, first, last))] if idle else []
    return Outcome(edited, f"stretch {value:g} on {words.span(first, last)}", None, warnings)


def _why_idle(layout: Layout, first: int, last: int) -> str:
    """Say why a stretch had no effect."""
    box = layout.box_of(first)
    plain = [other.first for other in layout.boxes if other.first == other.last]
    if box.first < box.last and last <= box.last and plain:
        return (
            f"The stretch had no effect inside the multimeasure rest {box.first}-{box.last}. The "
            f"nearest measure that stretches is {min(plain, key=lambda m: abs(m - first))}."
        )
    return (
        "The stretch changed no measure's width: a system fills its line however it is "
        "stretched, and notes keep a least distance. Change the breaks to move measures."
    )
