"""Which edits can be made on a score that MuseScore has loaded, with the result of a fresh load.

Stretch and plain breaks can, and cost a few systems' layout. The rest load the XML again: a style
change lays everything out anyway, an offset needs exact geometry, and MuseScore's own commands
for locks and section breaks change more than they are asked to.
"""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score.edits import SetBreak, SetStretch

LiveEdit = SetBreak | SetStretch

# Edits this many measures apart are laid out separately, to skip what lies between.
APART = 32
# More commands than this take longer than a load.
MOST_COMMANDS = 8


def commands(loaded: Draft, wanted: Draft) -> list[list[LiveEdit]] | None:
    """List the live edits that turn one draft into the other, in groups.

    None means that it must be loaded afresh.
    """
    if loaded.subject != wanted.subject:
        return None
    slots = {
        s for s in {*loaded.edits, *wanted.edits} if loaded.edits.get(s) != wanted.edits.get(s)
    }
    # A multimeasure rest copies its measures' breaks, and a retouch may have replaced them.
    if slots and (wanted.retouch or wanted.excerpt or wanted.number("createMultiMeasureRests")):
        return None
    edits: list[LiveEdit] = []
    for kind, measure, _ in slots:
        if not isinstance(measure, int):
            return None
        if kind == "stretch":
            edits.append(SetStretch(measure, wanted.stretch(measure)))
        elif kind == "break" and _plain_break(loaded, wanted, measure):
            edits.append(SetBreak(measure, wanted.breaks(measure)))
        else:
            return None
    groups: list[list[LiveEdit]] = []
    for edit in sorted(edits, key=lambda edit: (edit.measure, edit.slot)):
        if not groups or edit.measure - groups[-1][-1].measure > APART:
            groups.append([])
        groups[-1].append(edit)
    return groups if len(groups) <= MOST_COMMANDS else None


def _plain_break(loaded: Draft, wanted: Draft, measure: int) -> bool:
    locked = any(first <= measure <= last for first, last in wanted.locks.items())
    return not locked and not (loaded.breaks(measure) | wanted.breaks(measure)) - {"line", "page"}
