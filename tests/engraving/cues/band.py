"""Small ensembles in which the first player rests, and ways to read a part's cues back."""

import itertools
import re

from castoff.engraving.cues.entries import Patience
from castoff.engraving.cues.planning import Orders, cue_parts
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score import outline, voices
from tests.engraving.parts.music import tacet
from tests.support.scores import as_score, bar, note, score

MELODY = [
    bar(note(72) + note(74, "eighth") + note(76, "eighth") + note(77, "half")),
    bar(note(79, "half") + note(77, "eighth") + note(76, "eighth") + note(71)),
]


def late(rests, entry=None):
    return [*tacet(rests), entry or bar()]


def repeated(measures, count):
    return (measures * count)[:count]


def band(*staves, names=None, change=lambda mscx: mscx, **options):
    """A score with its parts. `change` may rewrite its XML first."""
    return with_new_parts(
        as_score(change(score(*staves, names=names, **options).decode()).encode())
    )


def linkable(mscx):
    """Give every chord an eid, without which a part cannot be linked."""
    numbers = itertools.count()
    return re.sub("<Chord>", lambda _: f"<Chord><eid>C_{next(numbers)}</eid>", mscx)


def finished(plan):
    """Run a plan that asks the engine nothing."""
    try:
        while True:
            next(plan)
    except StopIteration as stop:
        return stop.value


def cued(whole, **orders):
    """The proposal and warnings of parts_cues, with `apply`."""
    return finished(cue_parts(whole, Orders(None, Patience(), True, **orders)))


def measures(root):
    return outline.measures_of(root.find("Score/Staff"))


def small_notes(root):
    """Each cue chord of a part's tree, with its measure, time and length."""
    return [
        (number, at, length, chord)
        for number, measure in enumerate(measures(root), 1)
        for voice in measure.iterchildren("voice")
        for chord, at, length in voices.events(voice)
        if chord.tag == "Chord" and chord.findtext("small") == "1"
    ]
