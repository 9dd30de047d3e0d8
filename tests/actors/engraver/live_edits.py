"""Checks that a score which is edited while loaded is laid out as a fresh load is."""

import random

from castoff.actors.engraver.actor import GetEngine
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import intake
from castoff.engraving.score.edits import SetBreak, SetStretch


def shape(measured):
    """Pages, and which measures start a system."""
    rows = [(box.page, box.y) for box in measured.placed]
    starts = [(i, row[0]) for i, row in enumerate(rows) if not i or row != rows[i - 1]]
    return measured.page_count, starts


def random_edit(rng, count):
    measure = rng.randint(1, count)
    if rng.random() < 0.5:
        return [SetBreak(measure, frozenset(rng.choice([[], ["line"], ["line"], ["page"]])))]
    value = rng.choice((0.5, 0.8, 1, 1.5, 3))
    return [
        SetStretch(m, value) for m in range(measure, min(measure + rng.randint(1, 6), count + 1))
    ]


async def check_live_edits(agent, content, seed, steps):
    engine = await agent.services.engraver.ask(GetEngine())
    assert await engine.resident.extension.problem() is None
    rng = random.Random(seed)
    drafts = [Score.of(await engine.normalise(intake.recognise(content))).full]
    await engine.measure(drafts[0], fresh=True)
    seen = []
    for _ in range(steps):
        edited = drafts[-1].edited(random_edit(rng, drafts[0].measure_count))
        drafts.append(rng.choice(drafts) if rng.random() < 0.25 else edited)  # an undo, or an edit
        seen.append(await engine.measure(drafts[-1], fresh=False))
    assert sum(not measured.fresh for measured in seen) > steps / 2
    for draft, live in zip(drafts[1:], seen, strict=True):
        loaded = await engine.measure(draft, fresh=True)
        assert loaded.fresh
        assert shape(live) == shape(loaded)
